//! Works out the [`Summary`] of each element, once.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::names::{Names, trails_off_loading};
use crate::dom::{Element, Node, Summaries, Summary};
use crate::list::Make;
use crate::rules::{Mark, Note, Rules};

/// Text up to this many bytes is a label, a value or a counter rather than prose.
pub const SHORT: usize = 40;
/// No longer text is looked up in the rules.
const LONGEST_LABEL: usize = 48;

/// Kinds of thing that a subtree holds.
pub mod holds {
    pub const MEDIA: u8 = 1;
    pub const LINK: u8 = 1 << 1;
    pub const TAB: u8 = 1 << 2;
    pub const TAB_PANEL: u8 = 1 << 3;
    /// A control that leads to another page.
    pub const PAGER: u8 = 1 << 4;
    pub const RECYCLER: u8 = 1 << 5;
    pub const TICKER: u8 = 1 << 6;
}

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Zero stands for nothing, so a wrapper hashes as what it wraps.
fn chain(before: u64, next: u64) -> u64 {
    if before == 0 || next == 0 { before | next } else { hash((before, next)) }
}

/// Sums up each element of a view that an earlier view did not have.
pub fn summarize<'a>(element: &'a Element, names: &mut Names<'a>) -> Summary {
    let read = || {
        let (mut own, mut labels) = (Summary::default(), Vec::new());
        for (at, child) in element.children.iter().enumerate() {
            let label = Summary::of_label(child, names.rules).inspect(|&label| labels.push((at, label)));
            let inner = child.element().map(|child| summarize(child, names));
            own.absorb(&inner.or(label).unwrap_or_else(|| Summary::of_node(child)));
        }
        (own.classes, own.names) = names.read(element);
        own.close(element);
        Box::new(Summaries { own, labels: labels.into() })
    };
    element.summaries.get_or_init(read).own
}

impl Element {
    pub(crate) fn summary(&self) -> &Summary {
        &self.summaries.get().expect("a view is summarized when it comes in").own
    }

    /// The summary of the child at this index.
    pub(crate) fn summary_at(&self, at: usize) -> Summary {
        let labels = self.summaries.get().map_or(&[][..], |summaries| &summaries.labels);
        let label = labels.binary_search_by_key(&at, |&(at, _)| at);
        label.map_or_else(|_| Summary::of_node(&self.children[at]), |label| labels[label].1)
    }
}

impl Summary {
    pub fn holds(&self, kinds: u8) -> bool {
        self.holds & kinds != 0
    }

    /// Nothing is lost with it: it is empty, a placeholder, an overlay or a lone button.
    pub fn is_disposable(&self) -> bool {
        self.size == 0 || self.substance == 0 && self.controls <= 1
    }

    fn of_node(node: &Node) -> Self {
        let raw = match node {
            Node::Element(element) => return *element.summary(),
            Node::Comment(text) => return Self { memory: text.len(), ..Self::default() },
            Node::Text(raw) => raw,
        };
        let text = raw.trim();
        let words = text.split_whitespace().fold(0, |all, word| chain(all, hash(word)));
        let letters = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let wording = letters.fold(0, |all, word| chain(all, hash(word)));
        let speaks = text.contains(char::is_alphanumeric);
        Self {
            words,
            content: words,
            wording,
            opening: if speaks { words } else { 0 },
            size: text.len(),
            substance: text.len(),
            prose: if wording == 0 { 0 } else { text.len() },
            loose: u32::from(speaks),
            memory: raw.len() + size_of::<Node>(),
            ..Self::default()
        }
    }

    /// None unless the node is a pager's label, or stands in for content that is loading.
    fn of_label(node: &Node, rules: &Rules) -> Option<Self> {
        let Node::Text(raw) = node else { return None };
        let text = Some(raw.trim()).filter(|text| (1..=LONGEST_LABEL).contains(&text.len()))?;
        let note = rules.note(text);
        if note.has(Note::PLACEHOLDER) || trails_off_loading(text, rules) {
            return Some(Self { memory: Self::of_node(node).memory, ..Self::default() });
        }
        note.has(Note::PAGER_LABEL).then(|| Self { prose: 0, loose: 0, holds: holds::PAGER, ..Self::of_node(node) })
    }

    /// Adds what the element itself says to the sum of its children.
    fn close(&mut self, element: &Element) {
        let hints = &element.hints;
        let is_linked = self.holds(holds::LINK) || element.link_target().is_some();
        let is_named = self.names.has(Mark::SPINNER | Mark::SKELETON);
        let spins = is_named && self.size <= 2 * SHORT && self.loose <= 1 && !is_linked;
        if element.is_unrendered() || hints.overlay || spins {
            let Self { memory, hints, classes, names, .. } = *self;
            *self = Self { memory, hints, classes, names, ..Self::default() };
        } else {
            self.note_sources(element);
            self.note_role(element);
        }
        if hints.overlay || hints.pressed || hints.frame.is_some() || hints.offsets.is_some() {
            self.hints = hash((self.hints, hints.overlay, hints.pressed, hints.frame, &hints.offsets));
        }
        self.parts |= element.elements().fold(0, |all, child| all | Make::bit(&child.tag) | child.summary().classes);
        self.spine = hash((&element.tag, self.spine));
        self.elements += 1;
        let attrs = element.attrs.iter().map(|(name, value)| name.len() + value.len() + size_of::<(String, String)>());
        self.memory += size_of::<Element>() + attrs.sum::<usize>();
    }

    fn absorb(&mut self, child: &Self) {
        self.words = chain(self.words, child.words);
        self.content = chain(self.content, child.content);
        self.wording = chain(self.wording, child.wording);
        if child.hints != 0 {
            // With its place, so that a hint which moves to a sibling counts as a change.
            self.hints = hash((self.hints, self.elements, child.hints));
        }
        if self.opening == 0 {
            (self.opening, self.spine) = (child.opening, child.spine);
        }
        self.parts |= child.parts;
        self.size += child.size;
        self.prose += child.prose;
        self.substance += child.substance;
        self.memory += child.memory;
        self.elements += child.elements;
        self.controls += child.controls;
        self.loose += child.loose;
        self.holds |= child.holds;
    }

    /// Content that is not text: an image, a frame, a field's value, the target of a link.
    fn note_sources(&mut self, element: &Element) {
        let source = match element.tag.as_str() {
            "input" if element.attr("type").is_none_or(|kind| matches!(kind, "text" | "number")) => {
                element.attr("value")
            }
            _ => element.media_source(),
        };
        if let Some(source) = source.filter(|source| !source.is_empty()) {
            let (words, size) = (hash(source), SHORT / 2);
            let media = Self { words, content: words, size, prose: size, substance: size, ..Self::default() };
            self.absorb(&Self { holds: holds::MEDIA, ..media });
        }
        if let Some(href) = element.link_target() {
            self.content = chain(self.content, hash(href));
            self.holds |= holds::LINK;
            if self.size == 0 {
                (self.size, self.substance) = (1, 1);
            }
        }
    }

    fn note_role(&mut self, element: &Element) {
        let role = element.attr("role").unwrap_or_default();
        let is_label = self.size <= SHORT + SHORT / 2;
        let discloses = role == "tab" || element.tag == "summary" || element.attr("aria-expanded").is_some();
        let pressed = element.hints.pressed && is_label && !discloses;
        let is_button = element.tag == "button" || role == "button";
        if is_button || pressed || element.tag == "a" {
            (self.controls, self.loose) = (self.controls.max(1), 0);
        }
        if pressed || is_button && is_label && !discloses {
            self.substance = 0;
        }
        let turns_page = is_label && ["next", "prev"].iter().any(|rel| element.has_token("rel", rel));
        if pressed || turns_page {
            self.prose = 0;
        }
        let is_current = self.prose == 0 && element.attr("aria-current").is_some();
        let is_named = self.controls > 1 && self.size <= 10 * SHORT && self.names.has(Mark::PAGER_BOX);
        let kinds = [
            (pressed || turns_page || is_current || is_named, holds::PAGER),
            (role == "tab", holds::TAB),
            (role == "tabpanel", holds::TAB_PANEL),
            (element.hints.offsets.is_some(), holds::RECYCLER),
            (element.hints.ticking, holds::TICKER),
        ];
        self.holds |= kinds.iter().filter(|(found, _)| *found).fold(0, |all, (_, kind)| all | kind);
    }
}
