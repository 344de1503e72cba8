//! What a response shows: a block, a sign-in page, or a page that does or does not need a browser.

mod block;

pub use block::{Block, block, is_sign_in};

use crate::dom::{Element, Node};

/// The letters and digits that a reader sees below `element`. Counting stops soon after `limit`.
fn letters(element: &Element, limit: usize) -> usize {
    let mut count = 0;
    for child in &element.children {
        count += match child {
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

/// The source text of an inline script.
fn code(script: &Element) -> &str {
    match script.children.first() {
        Some(Node::Text(text)) => text,
        _ => "",
    }
}
