//! What a page holds for a reader, to tell whether a browser added anything to it.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::walk::hash;
use crate::dom::{Document, Element, Node};
use crate::list::{self, List};
use crate::markup::Parsed;
use crate::rules::Rules;

/// How often each word occurs, and which media and links there are. Markup and order do not count, since hydration reshuffles both.
pub struct Inventory {
    items: HashMap<u64, usize>,
    /// For each row of its main list, an item that only that row has.
    in_rows: Vec<u64>,
}

impl Inventory {
    pub fn of(document: &Document, rules: &Rules) -> Self {
        let mut inventory = Self::of_part(&document.root, document);
        let lists = list::lists(&Parsed::root(document), rules);
        for row in lists.iter().filter(|list| list.is_main && !list.is_prose()).flat_map(List::rows) {
            let own = Self::of_part(row.element(), document).items.into_keys();
            inventory.in_rows.extend(own.filter(|item| inventory.items.get(item) == Some(&1)).min());
        }
        inventory
    }

    fn of_part(part: &Element, document: &Document) -> Self {
        let mut inventory = Self { items: HashMap::new(), in_rows: Vec::new() };
        inventory.add(part, document, true);
        inventory
    }

    /// Whether `document` is smaller, and lacks a good part of the rows that are held here. Rows that merely differ
    /// from one load to the next leave it as large.
    pub fn has_rows_missing_from(&self, document: &Document) -> bool {
        let other = LazyCell::new(|| Self::of_part(&document.root, document));
        let missing = self.in_rows.iter().filter(|item| !other.items.contains_key(item)).count();
        missing > 1 && 10 * missing > self.in_rows.len() && 20 * other.size() < 19 * self.size()
    }

    pub fn size_of(document: &Document) -> usize {
        Self::of_part(&document.root, document).size()
    }

    pub fn size(&self) -> usize {
        self.items.values().sum()
    }

    pub fn lacks_some_of(&self, document: &Document) -> bool {
        Self::of_part(&document.root, document)
            .items
            .iter()
            .any(|(item, count)| self.items.get(item).is_none_or(|held| held < count))
    }

    fn add(&mut self, element: &Element, document: &Document, counts_numbers: bool) {
        if element.tag == "head"
            || element.is_unrendered()
            || element.hints.overlay
            || is_closed_menu(element)
            || is_hidden_label(element)
        {
            return;
        }
        let is_speck = ["width", "height"].iter().all(|side| matches!(element.attr(side), Some("0" | "1")));
        let source = if element.tag == "img" { element.attr("src") } else { element.media_source() };
        if let Some(source) = source.filter(|_| !is_speck && element.tag != "iframe") {
            self.items.insert(hash(document.base.join(source.trim_matches(['"', '\'', ' '])).ok()), 1);
        }
        // Trackers add to the query of links, and a fragment or a script leads nowhere new.
        let href = element.attr("href").filter(|href| element.tag == "a" && !href.is_empty() && !href.starts_with('#'));
        if let Some(link) =
            href.and_then(|href| document.base.join(href).ok()).filter(|url| url.scheme() != "javascript")
        {
            self.items.insert(hash(&link[..url::Position::AfterPath]), 1);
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
                        *self.items.entry(hash(word)).or_default() += 1;
                    }
                }
                Node::Comment(_) => {}
            }
        }
    }
}

/// A word that nobody sees, such as the heading of a screen reader's live region.
fn is_hidden_label(element: &Element) -> bool {
    element.attr("hidden").is_some()
        && element.height() <= 1
        && element.text().trim().chars().all(char::is_alphabetic)
        && element.tag == "p"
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
