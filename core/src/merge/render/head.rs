//! The `<head>` of the merged document: the first page's, with the styles and data that later pages added.

use std::sync::Arc;

use foldhash::HashSet;
use url::Url;

use crate::dom::{Document, Element, Node};
use crate::html::links;

/// How far back a style sheet that grew is looked for. Some libraries add thousands, a rule in each.
const RECENT_STYLES: usize = 32;

#[derive(Clone, Default)]
pub struct Head {
    first: Option<Arc<Element>>,
    added: Vec<Arc<Element>>,
    seen: HashSet<u64>,
}

impl Head {
    /// Takes in the head of a page or tab that is being left. Returns the bytes that this retains.
    pub fn keep(&mut self, view: &Document, base: &Url) -> usize {
        let Some(head) = view.part("head") else { return 0 };
        let is_first = self.first.is_none();
        self.first.get_or_insert_with(|| head.clone());
        let mut bytes = 0;
        for element in head.elements().filter(|element| element.is_style() || element.is_json()) {
            if !self.seen.insert(element.digest()) && (view.base == *base || element.tag != "link") {
                continue;
            }
            let resolved = links::absolute(element, &view.base);
            let is_new = resolved.digest() == element.digest() || self.seen.insert(resolved.digest());
            if is_new && !is_first {
                // A style sheet that scripts append to is held in its longest form.
                let text = resolved.text();
                let recent = self.added.len().saturating_sub(RECENT_STYLES)..;
                let is_outgrown = |held: &mut Arc<Element>| held.tag == "style" && text.starts_with(&held.text());
                self.added.extract_if(recent, is_outgrown).for_each(drop);
                self.added.push(resolved);
                bytes += text.len();
            }
        }
        bytes
    }

    pub fn render(mut self, latest: &Document, base: &Url) -> Option<Arc<Element>> {
        self.keep(latest, base);
        let first = self.first?;
        let children = first.children.iter().cloned().chain(self.added.into_iter().map(Node::Element));
        Some(first.rebuilt(first.attrs.clone(), children.collect()))
    }
}
