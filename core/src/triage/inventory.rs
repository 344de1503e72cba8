//! What a page holds for a reader, to tell whether a browser added anything to it.

use std::collections::HashMap;

use super::hash;
use crate::dom::{Document, Element, Node};

/// How often each word occurs, and which media and links there are. Markup and order do not count, since hydration reshuffles both.
pub struct Inventory(HashMap<u64, usize>);

impl Inventory {
    pub fn of(document: &Document) -> Self {
        let mut inventory = Self(HashMap::new());
        inventory.add(&document.root, document, true);
        inventory
    }

    pub fn size(&self) -> usize {
        self.0.values().sum()
    }

    pub fn lacks_some_of(&self, document: &Document) -> bool {
        Self::of(document).0.iter().any(|(item, count)| self.0.get(item).is_none_or(|held| held < count))
    }

    fn add(&mut self, element: &Element, document: &Document, counts_numbers: bool) {
        if element.tag == "head" || element.is_unrendered() || element.hints.overlay || is_closed_menu(element) {
            return;
        }
        let is_speck = ["width", "height"].iter().all(|side| matches!(element.attr(side), Some("0" | "1")));
        let source = if element.tag == "img" { element.attr("src") } else { element.media_source() };
        if let Some(source) = source.filter(|_| !is_speck && element.tag != "iframe") {
            self.0.insert(hash(document.base.join(source.trim_matches(['"', '\'', ' '])).ok()), 1);
        }
        // Trackers add to the query of links, and a fragment or a script leads nowhere new.
        let href = element.attr("href").filter(|href| element.tag == "a" && !href.is_empty() && !href.starts_with('#'));
        if let Some(link) =
            href.and_then(|href| document.base.join(href).ok()).filter(|url| url.scheme() != "javascript")
        {
            self.0.insert(hash(&link[..url::Position::AfterPath]), 1);
        }
        for child in &element.children {
            match child {
                Node::Element(child) => {
                    // The page's own footer may say how long it took to make, which differs on every load.
                    let is_footer = element.tag == "body" && child.tag == "footer";
                    self.add(child, document, counts_numbers && !is_footer);
                }
                Node::Text(text) => {
                    let counts =
                        |word: &&str| !word.is_empty() && (counts_numbers || !word.starts_with(char::is_numeric));
                    for word in text.split(|c: char| !c.is_alphanumeric()).filter(counts) {
                        *self.0.entry(hash(word)).or_default() += 1;
                    }
                }
                Node::Comment(_) => {}
            }
        }
    }
}

/// A hidden menu of commands, such as "Sort ascending": all its words are in links that lead nowhere.
fn is_closed_menu(element: &Element) -> bool {
    fn is_commands(element: &Element) -> bool {
        let is_command = |node: &Node| match node {
            Node::Element(child) => child.tag != "img" && is_commands(child),
            Node::Text(text) => text.trim().is_empty(),
            Node::Comment(_) => true,
        };
        element.tag == "a" && element.attr("href") == Some("#") || element.children.iter().all(is_command)
    }
    element.attr("class").is_some_and(|class| class.contains("menu"))
        && element.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"))
        && is_commands(element)
}
