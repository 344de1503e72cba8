//! The texts, links and pictures of one row or cell, each with a key for its place in the markup.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use crate::dom::{Element, Node};
use crate::output::prune::{has_class, is_button, is_never_read, is_unseen, one_line};
use crate::rules::{Literal, Rules};

/// White space that stands for a `<br>`.
const BREAK: char = '\u{2028}';

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Text,
    Link,
    Picture,
}

pub struct Field<'d> {
    /// Equal for the fields of two rows that stand in the same place.
    pub key: u64,
    pub kind: Kind,
    pub value: String,
    /// Its element, and then those around it within the row.
    pub path: Vec<&'d Element>,
}

impl Field<'_> {
    /// Whether it is an item of a list within its row, such as a tag.
    pub fn is_in_list(&self) -> bool {
        self.path[..self.path.len() - 1]
            .iter()
            .take(2)
            .any(|element| element.tag == "li" || element.has_token("rel", "tag"))
    }

    pub fn is_in_control(&self) -> bool {
        self.path.iter().any(|element| is_button(element) || matches!(element.tag.as_str(), "a" | "label"))
    }
}

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Its tag and first class. Later classes and numbers tend to say which one it is, or in which state.
pub fn signature(element: &Element) -> (&str, &str) {
    let class = element.attr("class").and_then(|all| all.split_ascii_whitespace().next()).unwrap_or_default();
    (&element.tag, class.trim_end_matches(|letter: char| letter.is_ascii_digit()))
}

pub fn fields<'d>(row: &'d Element, rules: &Rules) -> Vec<Field<'d>> {
    let mut reader = Reader { rules, path: Vec::new(), fields: Vec::new() };
    reader.read(row, 0, false);
    reader.fields
}

struct Reader<'d, 'r> {
    rules: &'r Rules,
    path: Vec<&'d Element>,
    fields: Vec<Field<'d>>,
}

impl<'d> Reader<'d, '_> {
    /// `is_in_text`: an element around it has given its text already.
    fn read(&mut self, element: &'d Element, key: u64, mut is_in_text: bool) {
        self.path.push(element);
        let stated = element.attr("itemprop").and(element.attr("content"));
        let is_running_text = element
            .children
            .iter()
            .any(|node| matches!(node, Node::Text(text) if text.contains(char::is_alphanumeric)));
        // What the page names as a property is a field, also within a sentence.
        let is_property = element.attr("itemprop").is_some() && element.attr("itemscope").is_none();
        if is_property || !is_in_text && (is_running_text || element.height() == 1) {
            let mut text = String::new();
            self.write_text(element, &mut text);
            let text = stated.filter(|_| text.trim().is_empty()).unwrap_or(&text);
            let has_labelled_lines = text.split(BREAK).skip(1).any(|line| line.contains(": "));
            for line in text.split(|letter| has_labelled_lines && letter == BREAK) {
                self.add(key, Kind::Text, &one_line(line));
            }
            is_in_text = true;
        }
        match element.tag.as_str() {
            "a" if !is_button(element) => self.add(key, Kind::Link, element.link_target().unwrap_or_default()),
            "img" => self.add(
                key,
                Kind::Picture,
                element.media_source().and_then(|source| source.split(' ').next()).unwrap_or_default(),
            ),
            _ => {}
        }
        for child in element.elements() {
            if self.is_shown(child) {
                // A field that has a name of its own is the same field, whatever some rows wrap it in.
                let name = child.attr("itemprop").map(|name| ("", name)).unwrap_or(signature(child));
                let is_emphasis =
                    matches!(child.tag.as_str(), "b" | "strong" | "i" | "em" | "mark") && element.children.len() == 1;
                let key = if !name.1.is_empty() {
                    hash(name)
                } else if is_emphasis {
                    key
                } else {
                    hash((key, name))
                };
                self.read(child, key, is_in_text);
            }
        }
        self.path.pop();
    }

    fn is_shown(&self, element: &Element) -> bool {
        !is_never_read(element)
            && !is_unseen(element, self.rules)
            && !has_class(element, Literal::ICON_CLASS, self.rules)
    }

    fn write_text(&self, element: &Element, text: &mut String) {
        match (element.tag.as_str(), element.attr("type")) {
            ("input", Some("checkbox")) => return text.push_str(element.attr("checked").map_or("", |_| "✓")),
            ("input", None | Some("text" | "number" | "date" | "email")) => {
                return text.push_str(element.attr("value").unwrap_or_default());
            }
            ("br", _) => return text.push(BREAK),
            ("option", _) if element.attr("selected").is_none() => return,
            _ => {}
        }
        for node in &element.children {
            match node {
                Node::Text(own) => text.push_str(own),
                Node::Element(child) if self.is_shown(child) && !is_button(child) => {
                    let gap = if matches!(child.tag.as_str(), "div" | "p" | "li" | "ul" | "td") { " " } else { "" };
                    text.push_str(gap);
                    self.write_text(child, text);
                    text.push_str(gap);
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, key: u64, kind: Kind, value: &str) {
        if !value.is_empty() && (kind == Kind::Text || !value.starts_with("data:")) {
            let path = self.path.iter().rev().copied().collect();
            self.fields.push(Field { key: hash((key, kind)), kind, value: value.into(), path });
        }
    }
}
