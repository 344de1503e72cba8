//! How much text each element of a page holds, and how much of that is in links.

use std::ptr;

use foldhash::HashMap;

use crate::dom::{Element, Node};
use crate::output::prune::is_never_read;

/// By the elements' addresses, so it holds only while their document does.
pub struct Weights(HashMap<*const Element, (usize, usize)>);

impl Weights {
    pub fn of(root: &Element) -> Self {
        let mut weights = Self(HashMap::with_capacity_and_hasher(root.size(), Default::default()));
        weights.add(root);
        weights
    }

    fn add(&mut self, element: &Element) -> (usize, usize) {
        let (mut text, mut links) = (0, 0);
        for child in &element.children {
            let inner = match child {
                Node::Element(child) if !is_never_read(child) => self.add(child),
                Node::Text(own) => (own.trim().len(), 0),
                _ => (0, 0),
            };
            (text, links) = (text + inner.0, links + inner.1);
        }
        let weight = (text, if element.tag == "a" { text } else { links });
        self.0.insert(element, weight);
        weight
    }

    pub fn text(&self, element: &Element) -> usize {
        self.0.get(&ptr::from_ref(element)).map_or(0, |weight| weight.0)
    }

    pub fn links(&self, element: &Element) -> usize {
        self.0.get(&ptr::from_ref(element)).map_or(0, |weight| weight.1)
    }
}
