//! The stretch of a long list within which two views of it differ, so that a step costs what it changed.

use std::ops::Range;
use std::sync::Arc;

use crate::dom::{Element, Node};

/// A shorter list is aligned whole.
const LONG: usize = 400;
/// The unchanged children on each side that tell what a row is here, and that few have changed.
const MARGIN: usize = 40;

/// The indices of children of `old` and `new` outside which both are the same nodes in the same places. It runs to the
/// end if they differ in number. None where all are to be aligned.
pub fn changed_stretch(old: &Element, new: &Element) -> Option<Range<usize>> {
    let is_same = |pair: &(&Node, &Node)| match pair {
        (Node::Element(a), Node::Element(b)) => Arc::ptr_eq(a, b),
        (Node::Text(a), Node::Text(b)) | (Node::Comment(a), Node::Comment(b)) => a == b,
        _ => false,
    };
    let (pairs, length) = (|| old.children.iter().zip(&new.children), old.children.len().max(new.children.len()));
    if length < LONG || old.hints.offsets.is_some() || new.hints.offsets.is_some() {
        return None;
    }
    let start = pairs().take_while(is_same).count();
    let after = if old.children.len() == new.children.len() { pairs().rev().take_while(is_same).count() } else { 0 };
    let end = (length - after).max(start);
    let margin = MARGIN + end - start;
    Some(start.saturating_sub(margin)..length.min(end + margin)).filter(|stretch| stretch.len() < length / 2)
}
