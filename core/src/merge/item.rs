//! The children of an element as the merge sees them, and which of them are the rows of a list.

use std::sync::Arc;

use foldhash::HashMap;

use super::gist::{Gist, SHORT, hash, holds};
use super::places::{self, Places, STYLED};
use super::words;
use crate::dom::{Element, Node};

/// A child that is neither white space nor a comment.
#[derive(Clone)]
pub struct Item {
    pub node: Node,
    /// Its index among all the children.
    pub at: usize,
    pub gist: Gist,
    /// It has a sibling like itself.
    pub row: bool,
    pub places: Places,
}

pub fn is_trivia(node: &Node) -> bool {
    match node {
        Node::Element(_) => false,
        Node::Text(text) => text.trim().is_empty(),
        Node::Comment(_) => true,
    }
}

pub fn items(parent: &Element) -> Vec<Item> {
    let mut offsets = parent.hints.offsets.iter().flatten().copied();
    let children = parent.children.iter().enumerate().filter(|(_, node)| !is_trivia(node));
    let mut items: Vec<Item> = children
        .map(|(at, node)| {
            let places = node.element().map(|element| Places::of(element, offsets.next())).unwrap_or_default();
            Item { node: node.clone(), at, gist: Gist::of_node(node), row: false, places }
        })
        .collect();
    places::sift(&mut items);
    let rows = with_a_like_sibling(&items.iter().collect::<Vec<_>>());
    for (item, row) in items.iter_mut().zip(rows) {
        item.row = row || item.gist.size > 0 && item.places.is_measured();
    }
    items
}

/// Each item is compared with the last few of its tag, which allows for rows of alternating kinds.
pub fn with_a_like_sibling(items: &[&Item]) -> Vec<bool> {
    let mut rows = vec![false; items.len()];
    let mut by_tag: HashMap<&str, Vec<usize>> = HashMap::default();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| item.can_be_row()) {
        let earlier = by_tag.entry(item.tag()).or_default();
        for &other in earlier.iter().rev().take(4) {
            if !(rows[index] && rows[other]) && item.is_like(items[other]) {
                (rows[index], rows[other]) = (true, true);
            }
        }
        earlier.push(index);
    }
    rows
}

/// The rows of the list with most content at or below an element.
pub fn main_list(element: &Element) -> Vec<Item> {
    let (rows, others): (Vec<_>, Vec<_>) = items(element).into_iter().partition(|item| item.row);
    let below = others.iter().filter(|item| item.gist.size > 0).filter_map(Item::element).map(|child| main_list(child));
    below.chain([rows]).max_by_key(|rows| size(rows)).unwrap_or_default()
}

pub fn size<'a>(items: impl IntoIterator<Item = &'a Item>) -> usize {
    items.into_iter().map(|item| item.gist.size).sum()
}

impl Item {
    pub fn element(&self) -> Option<&Arc<Element>> {
        self.node.element()
    }

    /// Empty for text.
    pub fn tag(&self) -> &str {
        self.element().map_or("", |element| &element.tag)
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        self.element()?.attr(name)
    }

    pub fn role(&self) -> &str {
        self.attr("role").unwrap_or_default()
    }

    pub fn identity(&self) -> Option<u32> {
        self.element()?.hints.identity
    }

    pub fn text(&self) -> String {
        match &self.node {
            Node::Element(element) => element.text(),
            Node::Text(text) | Node::Comment(text) => text.to_string(),
        }
    }

    /// Its texts one by one, outside controls.
    pub fn texts(&self) -> Vec<String> {
        match self.element() {
            None => vec![self.text()],
            Some(_) if self.gist.loose == 0 => Vec::new(),
            Some(element) if self.is_text_block() => vec![element.text()],
            Some(element) => items(element).iter().flat_map(Self::texts).collect(),
        }
    }

    /// A hash of its tag and classes.
    pub fn signature(&self) -> u64 {
        hash((self.tag(), self.gist.classes))
    }

    /// What it is recognised by: its content, or for a script or a style its markup.
    pub fn fingerprint(&self) -> Option<u64> {
        match self.element() {
            Some(element) if self.is_resource() => Some(element.digest()),
            _ => (self.gist.size > 0).then(|| hash((self.tag(), self.gist.content))),
        }
    }

    /// A style or embedded data.
    pub fn is_resource(&self) -> bool {
        self.element().is_some_and(|element| element.is_style() || element.is_json())
    }

    /// One field of a row. The cards of a board may be marked as cells too.
    pub fn is_cell(&self) -> bool {
        self.places.on[STYLED].is_none() && self.is_marked_as_cell()
    }

    pub fn is_marked_as_cell(&self) -> bool {
        matches!(self.tag(), "td" | "th") || matches!(self.role(), "cell" | "gridcell" | "columnheader" | "rowheader")
    }

    pub fn is_inline(&self) -> bool {
        matches!(self.tag(), "" | "span" | "b" | "i" | "em" | "strong" | "small" | "code" | "time" | "sup" | "label")
    }

    /// Whether its markup alone says that it is one of a list.
    pub fn is_list_item(&self) -> bool {
        matches!(self.tag(), "li" | "tr" | "dt" | "dd" | "article" | "option")
            || matches!(self.role(), "row" | "listitem" | "article" | "option")
    }

    /// Whether it holds running text of its own, rather than only other elements.
    pub fn is_text_block(&self) -> bool {
        let is_text = |node: &Node| matches!(node, Node::Text(_)) && !is_trivia(node);
        self.element().is_none_or(|element| element.children.is_empty() || element.children.iter().any(is_text))
    }

    /// A pager or a part of one, and nothing else.
    pub fn is_pager(&self) -> bool {
        let gist = &self.gist;
        let Some(element) = self.element() else { return gist.holds(holds::PAGER) };
        if gist.size > 10 * SHORT || gist.prose > 2 * SHORT {
            return false;
        }
        // A list of linked numbers beside a Next button is not part of the pager.
        let is_list = |child: &Arc<Element>| {
            let gist = Gist::of(child);
            let is_rows = gist.controls + gist.loose > 1 || matches!(child.tag.as_str(), "ul" | "ol" | "dl" | "table");
            !gist.holds(holds::PAGER) && is_rows
        };
        if element.tag == "nav" && gist.holds(holds::PAGER) || words::is_named_pager(element) {
            // The name may be on a wrapper around the list as well.
            let is_content = |row: &Item| {
                let is_entry = row.is_list_item() || row.gist.holds(holds::LINK) && !words::mentions_page(&row.text());
                row.gist.prose > 0 && !row.gist.holds(holds::PAGER) && is_entry
            };
            let is_numbers = gist.prose == 0 || self.is_text_block() || gist.controls > 2;
            let holds_table = element.find(&|inner| inner.tag == "tbody" && inner.elements().count() > 1).is_some();
            return is_numbers
                && gist.controls > 0
                && gist.loose <= 4
                && !holds_table
                && !main_list(element).iter().any(is_content);
        }
        gist.prose == 0 && gist.loose <= 2 && gist.holds(holds::PAGER) && !element.elements().any(is_list)
    }

    /// A site's header, footer, menu or sidebar, unless it has a paged list of its own.
    pub fn is_landmark(&self) -> bool {
        let is_aside = self.tag() == "aside"
            || self.role() == "complementary"
            || self.element().is_some_and(|element| words::is_named_sidebar(element));
        matches!(self.tag(), "header" | "footer" | "nav")
            || matches!(self.role(), "banner" | "contentinfo" | "navigation")
            || is_aside && !self.gist.holds(holds::PAGER)
    }

    pub fn can_be_row(&self) -> bool {
        let is_field = self.is_inline() && self.gist.elements <= 1 && self.gist.classes == 0;
        self.gist.size > 0 && !is_field && !self.is_cell() && self.role() != "tabpanel"
    }

    /// Whether the two could be rows of one list.
    pub fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.gist, &other.gist);
        let (small, large) = (a.elements.min(b.elements), a.elements.max(b.elements));
        if self.tag() != other.tag() || self.spans_table() != other.spans_table() {
            return false;
        }
        let shares_class = a.classes & b.classes != 0;
        let is_kin = shares_class || a.classes | b.classes == 0 || self.tag() == "a" || self.tag().contains('-');
        // Cards open alike, whatever extras some of them carry.
        let opens_alike = is_kin && a.opening != 0 && a.spine == b.spine;
        if self.is_list_item() || self.tag() == "p" || opens_alike {
            // Rows of a layout table differ wildly in size.
            return large <= 8 * small + 30;
        }
        let shared = (a.parts & b.parts).count_ones();
        let all = (a.parts | b.parts).count_ones();
        if shares_class {
            (2 * shared >= all || a.classes == b.classes && (shared > 0 || large <= 4)) && large <= 4 * small + 4
        } else {
            a.classes | b.classes == 0 && 3 * shared >= 2 * all && large <= 2 * small + 2
        }
    }

    /// A row of one wide cell: a group's heading, or a message in place of the rows.
    fn spans_table(&self) -> bool {
        let is_wide =
            |row: &Arc<Element>| row.elements().all(|cell| cell.attr("colspan").is_some_and(|span| span != "1"));
        self.tag() == "tr" && self.element().is_some_and(is_wide)
    }

    /// Whether it says all that `other` says, outside controls, and perhaps more. Text that `other` cuts short counts.
    pub fn covers(&self, other: &Self) -> bool {
        let mut pieces = Vec::new();
        stems(&other.node, &mut pieces);
        let text: String = self.text().split_whitespace().collect();
        let mut rest = text.as_str();
        let is_next = |piece: &String| {
            // "Row 1" is not the start of "Row 17".
            let splits_number = |after: &str| piece.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
            let after = rest.split_once(piece.as_str()).map(|(_, after)| after);
            after.inspect(|after| rest = after).is_some_and(|after| !splits_number(after) || piece.len() > SHORT)
        };
        !pieces.is_empty() && pieces.iter().all(is_next)
    }
}

/// The texts below a node, without white space or a closing ellipsis.
fn stems(node: &Node, out: &mut Vec<String>) {
    let gist = Gist::of_node(node);
    match node {
        _ if gist.substance == 0 || gist.opening == 0 => {}
        Node::Element(link) if link.tag == "a" && !gist.holds(holds::LINK) && gist.size <= SHORT / 2 => {}
        Node::Element(element) => element.children.iter().for_each(|child| stems(child, out)),
        Node::Text(text) | Node::Comment(text) => {
            out.push(text.trim_end_matches(|c: char| !c.is_alphanumeric()).split_whitespace().collect());
        }
    }
}
