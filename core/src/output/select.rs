//! A page narrowed by the user's CSS selectors.

use dom_query::{Matcher, NodeRef};
use foldhash::HashSet;

use super::prune::{Keep, prune_body};
use crate::dom::Document;
use crate::html;

pub fn is_valid(css: &str) -> bool {
    Matcher::new(css).is_ok()
}

/// What is selected keeps the elements around it, so that a row is still in its table.
pub fn narrow(document: &Document, select: Option<&str>, drop: Option<&str>) -> Result<Document, String> {
    // Markup cannot say what an overlay is.
    let bare = prune_body(document, &mut |element| if element.hints.overlay { Keep::Nothing } else { Keep::Some });
    let page = dom_query::Document::from(html::serialize_document(&bare.root));
    let matches = |css| page.try_select(css).map(|found| found.nodes().to_vec()).unwrap_or_default();
    if let Some(css) = select {
        let found = matches(css);
        let chosen: HashSet<_> = found.iter().map(|node| node.id).collect();
        let mut around = HashSet::default();
        for node in &found {
            node.ancestors_it(None).all(|above| around.insert(above.id));
        }
        if found.is_empty() {
            return Err(format!("nothing on the page matches {css:?}"));
        }
        let mut open = vec![page.root()];
        while let Some(parent) = open.pop() {
            let is_head = |child: &NodeRef| child.node_name().as_deref() == Some("head");
            for child in parent.children().into_iter().filter(|child| !chosen.contains(&child.id) && !is_head(child)) {
                if around.contains(&child.id) { open.push(child) } else { child.remove_from_parent() }
            }
        }
    }
    drop.into_iter().flat_map(matches).for_each(|node| node.remove_from_parent());
    Ok(Document { base: document.base.clone(), ..html::parse(&page.html(), &document.base) })
}
