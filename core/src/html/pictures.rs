//! Pictures that a script would load, from an address that is already in the markup.

use crate::dom::{Document, Element};

/// Whether a lazy loader can use it as it is, where it is not a pattern, a key or data for that loader.
pub fn is_address(source: &str) -> bool {
    source.contains(['.', '/']) && !source.contains(['{', '<']) && !source.trim_ascii_start().starts_with("javascript:")
}

/// The document with each lazy picture's address in its `src`, as it would be once it had been scrolled through.
pub fn loaded(document: Document) -> Document {
    Document { root: document.root.with_attrs(&sourced).unwrap_or(document.root), base: document.base }
}

fn sourced(image: &Element) -> Option<Vec<(String, String)>> {
    let source = (image.tag == "img").then(|| image.lazy_source())?;
    let source = source.filter(|&source| is_address(source) && Some(source) != image.attr("src"))?;
    // A `srcset` would win over it, and holds a stand-in too.
    let set = image.attr("data-srcset").or(image.attr("data-lazy-srcset"));
    let kept = image.attrs.iter().filter(|(name, _)| name != "src" && name != "srcset").cloned();
    let sources = [("src", Some(source)), ("srcset", set)];
    let sources = sources.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
    Some(sources.chain(kept).collect())
}
