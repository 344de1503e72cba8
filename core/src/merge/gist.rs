//! What a subtree amounts to, summed up once so that any two can be compared in constant time.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::words;
use crate::dom::{Element, Node};

/// Text up to this many bytes is a label, a value or a counter rather than prose.
pub const SHORT: usize = 40;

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

#[derive(Clone, Copy, Debug, Default)]
pub struct Gist {
    /// A hash of its text and media, whatever the markup around them.
    pub words: u64,
    /// As `words`, with the targets of links.
    pub content: u64,
    /// A hash of its text with every number alike.
    pub wording: u64,
    /// A hash of its first text.
    pub opening: u64,
    /// A hash of the tags that lead down to its first text.
    pub spine: u64,
    /// A hash of the hints that matter although the markup is the same.
    pub marks: u64,
    /// A bit for each kind of element below it.
    pub parts: u64,
    /// A bit for each of its own classes.
    pub classes: u64,
    /// Bytes of content. An image counts as a short text; overlays and placeholders count for nothing.
    pub size: usize,
    /// The part of `size` that is neither a number nor a pager's label.
    pub prose: usize,
    /// The part of `size` outside buttons.
    pub substance: usize,
    pub memory: usize,
    pub elements: u32,
    pub controls: u32,
    /// Texts outside controls.
    pub loose: u32,
    holds: u8,
}

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Zero stands for nothing, so a wrapper hashes as what it wraps.
fn chain(before: u64, next: u64) -> u64 {
    if before == 0 || next == 0 { before | next } else { hash((before, next)) }
}

fn bit(name: &str) -> u64 {
    1 << (hash(name.trim_end_matches(|c: char| c.is_ascii_digit())) % 64)
}

/// Where a link leads, if that is away from the page.
pub fn target(element: &Element) -> Option<&str> {
    element.attr("href").filter(|href| element.tag == "a" && !href.starts_with('#'))
}

impl Gist {
    pub fn of(element: &Element) -> &Self {
        element.gist.get_or_init(|| Self::of_element(element))
    }

    pub fn of_node(node: &Node) -> Self {
        match node {
            Node::Element(element) => *Self::of(element),
            Node::Text(text) => Self::of_text(text),
            Node::Comment(text) => Self { memory: text.len(), ..Self::default() },
        }
    }

    pub fn holds(&self, kinds: u8) -> bool {
        self.holds & kinds != 0
    }

    /// Nothing is lost with it: it is empty, a placeholder, an overlay or a lone button.
    pub fn is_disposable(&self) -> bool {
        self.size == 0 || self.substance == 0 && self.controls <= 1
    }

    fn of_text(raw: &str) -> Self {
        let text = raw.trim();
        let blank = Self { memory: raw.len() + size_of::<Node>(), ..Self::default() };
        if text.is_empty() || words::is_loading_label(text) {
            return blank;
        }
        let words = text.split_whitespace().fold(0, |all, word| chain(all, hash(word)));
        let letters = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let wording = letters.fold(0, |all, word| chain(all, hash(word)));
        let speaks = text.contains(char::is_alphanumeric);
        let turns_page = words::is_pager_label(text);
        Self {
            words,
            content: words,
            wording,
            opening: if speaks { words } else { 0 },
            size: text.len(),
            substance: text.len(),
            prose: if wording == 0 || turns_page { 0 } else { text.len() },
            loose: u32::from(speaks && !turns_page),
            holds: if turns_page { holds::PAGER } else { 0 },
            ..blank
        }
    }

    fn of_element(element: &Element) -> Self {
        let mut gist = Self::default();
        for child in &element.children {
            gist.absorb(&Self::of_node(child));
        }
        let hints = &element.hints;
        let is_linked = gist.holds(holds::LINK) || target(element).is_some();
        let spins = gist.size <= 2 * SHORT && gist.loose <= 1 && !is_linked && words::is_named_spinner(element);
        if element.is_unrendered() || hints.overlay || spins {
            gist = Self { memory: gist.memory, marks: gist.marks, ..Self::default() };
        } else {
            gist.note_sources(element);
            gist.note_role(element);
        }
        if hints.overlay || hints.pressed || hints.frame.is_some() || hints.offsets.is_some() {
            gist.marks = hash((gist.marks, hints.overlay, hints.pressed, hints.frame, &hints.offsets));
        }
        gist.parts |= element.elements().fold(0, |all, child| all | bit(&child.tag) | Self::of(child).classes);
        gist.classes =
            element.attr("class").unwrap_or_default().split_ascii_whitespace().fold(0, |all, c| all | bit(c));
        gist.spine = hash((&element.tag, gist.spine));
        gist.elements += 1;
        let attrs = element.attrs.iter().map(|(name, value)| name.len() + value.len() + size_of::<(String, String)>());
        gist.memory += size_of::<Element>() + attrs.sum::<usize>();
        gist
    }

    fn absorb(&mut self, child: &Self) {
        self.words = chain(self.words, child.words);
        self.content = chain(self.content, child.content);
        self.wording = chain(self.wording, child.wording);
        if child.marks != 0 {
            // With its place, so that a hint which moves to a sibling counts as a change.
            self.marks = hash((self.marks, self.elements, child.marks));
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
        if let Some(href) = target(element) {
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
        let is_named = self.controls > 1 && self.size <= 10 * SHORT && words::is_named_pager(element);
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
