//! Walks over a whole document.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::dom::{Element, Node};

/// The letters and digits that a reader sees below `element`. Counting stops soon after `limit`.
pub fn letters(element: &Element, limit: usize) -> usize {
    let mut count = 0;
    for child in &element.children {
        count += match child {
            // Counting bytes is many times faster, but cannot stop early.
            Node::Text(text) if text.len() <= limit && text.is_ascii() => {
                text.bytes().filter(u8::is_ascii_alphanumeric).count()
            }
            Node::Text(text) => text.chars().filter(|c| c.is_alphanumeric()).take(limit).count(),
            Node::Element(child) if child.tag != "head" && !child.is_unrendered() => letters(child, limit - count),
            _ => 0,
        };
        if count >= limit {
            break;
        }
    }
    count
}

/// Calls `visit` on `element` and all below it, but not on what templates and `<noscript>` hold.
pub fn walk<'a>(element: &'a Element, visit: &mut impl FnMut(&'a Element)) {
    visit(element);
    if !element.is_unrendered() {
        element.elements().for_each(|child| walk(child, visit));
    }
}

/// Whether any element that [`walk`] would visit passes `test`.
pub fn any(element: &Element, test: &impl Fn(&Element) -> bool) -> bool {
    test(element) || !element.is_unrendered() && element.elements().any(|child| any(child, test))
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
