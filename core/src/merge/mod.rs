//! One document out of many views of a page.

use std::collections::HashMap;

use crate::dom::Document;
use crate::outcome::Shortfall;
use crate::protocol::Change;

/// The most that one merge should retain, in bytes.
pub const MEMORY_BUDGET: usize = 1 << 30;

/// What a view added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gain {
    pub rows: u32,
    /// Bytes of content.
    pub text: usize,
    /// A pager led to a list that is already held. Nothing was appended.
    pub repeat: bool,
    /// A pager led to something other than the list, such as an error or sign-in page. Nothing was appended.
    pub foreign: bool,
}

#[derive(Default)]
pub struct Merge {
    latest: Option<Document>,
}

impl Merge {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, view: &Document, _change: Change) -> Gain {
        let before = self.latest.replace(view.clone()).map_or(0, |old| old.root.text().len());
        Gain { text: view.root.text().len().abs_diff(before), ..Gain::default() }
    }

    pub fn document(&self) -> Option<Document> {
        self.latest.clone()
    }

    pub fn shortfall(&self) -> Option<Shortfall> {
        None
    }

    pub fn retained_bytes(&self) -> usize {
        0
    }
}

pub fn stitch(document: &Document, _frames: &HashMap<u32, Document>) -> Document {
    document.clone()
}
