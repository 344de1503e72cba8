//! The nodes of a document that is being parsed. They are linked by number, so that none needs an allocation.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use html5ever::LocalName;
use html5ever::tendril::StrTendril;

pub type Id = NonZeroU32;
pub const DOCUMENT: Id = Id::MIN;
/// Drafts are kept in blocks of this many, since one growing vector would be copied and then held twice.
const BLOCK: usize = 1 << 12;

#[derive(Default)]
pub enum Data {
    #[default]
    Empty,
    Element(LocalName, Vec<(String, String)>),
    Text(StrTendril),
    Comment(StrTendril),
}

/// How far down an element was inserted.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    pub elements: u16,
    /// Ancestors such as `<b>`, all of which the parser opens again in each block that follows.
    pub formatting: u16,
}

#[derive(Default)]
pub struct Draft {
    pub data: Data,
    pub depth: Depth,
    pub parent: Option<Id>,
    last_child: Option<Id>,
    previous: Option<Id>,
    next: Option<Id>,
}

pub struct Drafts {
    blocks: Vec<Vec<Draft>>,
    next: Id,
}

impl Drafts {
    pub fn new() -> Self {
        // No draft has the number 0.
        Self { blocks: vec![vec![Draft::default(), Draft::default()]], next: DOCUMENT.saturating_add(1) }
    }

    pub fn add(&mut self, data: Data) -> Id {
        let id = self.next;
        if (id.get() as usize).is_multiple_of(BLOCK) {
            self.blocks.push(Vec::with_capacity(BLOCK));
        }
        self.blocks[id.get() as usize / BLOCK].push(Draft { data, ..Draft::default() });
        self.next = id.saturating_add(1);
        id
    }

    /// The child of `parent` that stands before `next`, or else its last.
    pub fn before(&self, parent: Id, next: Option<Id>) -> Option<Id> {
        next.map_or(self[parent].last_child, |next| self[next].previous)
    }

    /// Moves `child` before `next`, or else to the end of `parent`.
    pub fn insert(&mut self, parent: Id, next: Option<Id>, child: Id) {
        self.detach(child);
        self[child].parent = Some(parent);
        self.link(parent, self.before(parent, next), Some(child));
        self.link(parent, Some(child), next);
    }

    pub fn detach(&mut self, child: Id) {
        if let Some(parent) = self[child].parent.take() {
            self.link(parent, self[child].previous, self[child].next);
        }
    }

    /// Detaches the children, and gives them in order.
    pub fn take_children(&mut self, parent: Id) -> Vec<Id> {
        let last = self[parent].last_child.take();
        let mut children: Vec<_> = std::iter::successors(last, |&child| self[child].previous).collect();
        children.iter().for_each(|&child| self[child].parent = None);
        children.reverse();
        children
    }

    fn link(&mut self, parent: Id, previous: Option<Id>, next: Option<Id>) {
        if let Some(previous) = previous {
            self[previous].next = next;
        }
        match next {
            Some(next) => self[next].previous = previous,
            None => self[parent].last_child = previous,
        }
    }
}

impl Index<Id> for Drafts {
    type Output = Draft;

    fn index(&self, id: Id) -> &Draft {
        &self.blocks[id.get() as usize / BLOCK][id.get() as usize % BLOCK]
    }
}

impl IndexMut<Id> for Drafts {
    fn index_mut(&mut self, id: Id) -> &mut Draft {
        &mut self.blocks[id.get() as usize / BLOCK][id.get() as usize % BLOCK]
    }
}
