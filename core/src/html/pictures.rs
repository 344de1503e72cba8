//! Pictures that a script would load, from an address that is already in the markup.

use std::sync::Arc;

use crate::dom::{Document, Element, Node};

/// Whether a lazy loader can use it as it is, where it is not a pattern, a key or data for that loader.
pub fn is_address(source: &str) -> bool {
    source.contains(['.', '/']) && !source.contains(['{', '<']) && !source.trim_ascii_start().starts_with("javascript:")
}

/// The document with each lazy picture's address in its `src`, as it would be once it had been scrolled through.
pub fn loaded(document: Document) -> Document {
    Document { root: rewrite(&document.root).unwrap_or(document.root), base: document.base }
}

/// None if nothing in it changes.
fn rewrite(element: &Element) -> Option<Arc<Element>> {
    if element.tag == "img" {
        let source =
            element.lazy_source().filter(|&source| is_address(source) && Some(source) != element.attr("src"))?;
        // A `srcset` would win over it, and holds a stand-in too.
        let set = element.attr("data-srcset").or(element.attr("data-lazy-srcset"));
        let kept = element.attrs.iter().filter(|(name, _)| name != "src" && name != "srcset").cloned();
        let sources = [("src", Some(source)), ("srcset", set)];
        let sources = sources.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
        return Some(element.rebuilt(sources.chain(kept).collect(), Vec::new()));
    }
    let mut children = None;
    for (at, child) in element.children.iter().enumerate() {
        if let Some(changed) = child.element().and_then(|child| rewrite(child)) {
            children.get_or_insert_with(|| element.children.clone())[at] = Node::Element(changed);
        }
    }
    Some(element.rebuilt(element.attrs.clone(), children?))
}
