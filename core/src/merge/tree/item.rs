//! The children of an element as the merge sees them, and which of them are the rows of a list.

use std::ops::{Deref, Range};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::names::mentions_page;
use super::places::{COUNTED, Places, STYLED};
use super::summary::{SHORT, hash, holds};
use crate::dom::{Element, Node, Summary};
use crate::list::Make;
use crate::rules::{Mark, Rules};

/// A child that is neither white space nor a comment. It derefs to its summary.
#[derive(Clone)]
pub(crate) struct Item {
    pub node: Node,
    /// Its index among all the children.
    pub at: usize,
    pub summary: Summary,
    /// It has a sibling like itself.
    pub row: bool,
    pub places: Places,
}

impl Deref for Item {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

pub fn is_trivia(node: &Node) -> bool {
    match node {
        Node::Element(_) => false,
        Node::Text(text) => text.trim().is_empty(),
        Node::Comment(_) => true,
    }
}

pub fn items(parent: &Element) -> Vec<Item> {
    items_within(parent, 0..parent.children.len())
}

/// Those among these children. A parent that has offsets has to be read whole.
pub fn items_within(parent: &Element, stretch: Range<usize>) -> Vec<Item> {
    let mut offsets = parent.hints.offsets.iter().flatten().copied();
    let children = parent.children.iter().enumerate().take(stretch.end).skip(stretch.start);
    let children = children.filter(|(_, node)| !is_trivia(node));
    let mut items: Vec<Item> = children
        .map(|(at, node)| {
            let places = node.element().map(|element| Places::of(element, offsets.next())).unwrap_or_default();
            Item { node: node.clone(), at, summary: parent.summary_at(at), row: false, places }
        })
        .collect();
    sift_places(&mut items);
    let rows = with_a_like_sibling(&items.iter().collect::<Vec<_>>());
    for (item, row) in items.iter_mut().zip(rows) {
        item.row = row || item.size > 0 && item.places.is_measured();
    }
    items
}

/// Takes away the places that, seen beside those of the siblings, say nothing.
fn sift_places(items: &mut [Item]) {
    for item in items.iter_mut().filter(|item| item.places.is_sticky) {
        if item.is_marked_as_cell() {
            item.places.is_sticky = false;
        } else {
            // Headings may be counted apart from the rows.
            item.places.on[COUNTED..].fill(None);
        }
    }
    level_cells(items);
    blank_parked(items);
}

/// Cells on one line are placed by their row. Those set at several heights are cards, and keep their places.
fn level_cells(items: &mut [Item]) {
    let mut heights = items.iter().filter(|item| item.is_marked_as_cell()).filter_map(|item| item.places.on[STYLED]);
    if heights.next().is_some_and(|first| heights.all(|height| height == first)) {
        items.iter_mut().filter(|item| item.is_marked_as_cell()).for_each(|item| item.places.on[STYLED] = None);
    }
}

/// A parked row says nothing. Where no row like it is placed on screen, it is no part of a pool but hidden content.
fn blank_parked(items: &mut [Item]) {
    if !items.iter().any(|item| item.places.is_parked()) {
        return;
    }
    let is_placed = |item: &&Item| item.places.on[STYLED].is_some() && !item.places.is_parked();
    let pools: HashSet<u64> = items.iter().filter(is_placed).map(Item::signature).collect();
    for item in items.iter_mut().filter(|item| item.places.is_parked()) {
        let is_moved = item.attr("style").is_some_and(|style| style.contains("translate"));
        if pools.contains(&item.signature()) || is_moved && !item.holds(holds::RECYCLER) {
            item.summary = Summary::default();
        } else {
            item.places.on[STYLED] = None;
        }
    }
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

/// The rows of the list with most content, among some items or inside those of them that `may_hold` one.
pub fn main_list(items: Vec<Item>, may_hold: impl Fn(&Item) -> bool) -> Vec<Item> {
    let (rows, others): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.row);
    let below = others.iter().filter(|item| may_hold(item)).map(Item::main_list);
    below.chain([rows]).max_by_key(|rows| size(rows)).unwrap_or_default()
}

pub fn size<'a>(items: impl IntoIterator<Item = &'a Item>) -> usize {
    items.into_iter().map(|item| item.size).sum()
}

/// The items that have a sibling like themselves.
pub fn rows(items: &[Item]) -> impl Iterator<Item = &Item> {
    items.iter().filter(|item| item.row)
}

/// Whether no two of them have the same content.
pub fn are_distinct<'a>(rows: impl IntoIterator<Item = &'a Item>) -> bool {
    each_has_own(rows, |row| Some(row.content))
}

/// Whether each row has a `value`, and no two have the same.
pub fn each_has_own<'a>(rows: impl IntoIterator<Item = &'a Item>, value: impl Fn(&Item) -> Option<u64>) -> bool {
    let mut seen = HashSet::default();
    rows.into_iter().all(|row| value(row).is_some_and(|value| seen.insert(value)))
}

impl Item {
    pub fn children(&self) -> Vec<Item> {
        self.element().map(|element| items(element)).unwrap_or_default()
    }

    /// The rows of the list with most content at or below it.
    pub fn main_list(&self) -> Vec<Item> {
        main_list(self.children(), |item| item.size > 0)
    }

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
            Some(_) if self.loose == 0 => Vec::new(),
            Some(element) if self.is_text_block() => vec![element.text()],
            Some(_) => self.children().iter().flat_map(Self::texts).collect(),
        }
    }

    /// A hash of its tag and classes.
    pub fn signature(&self) -> u64 {
        hash((self.tag(), self.classes))
    }

    /// What it is recognised by: its content, or for a script or a style its markup.
    pub fn fingerprint(&self) -> Option<u64> {
        match self.element() {
            Some(element) if self.is_resource() => Some(element.digest()),
            _ => (self.size > 0).then(|| hash((self.tag(), self.content))),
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

    /// Whether its own markup keeps it out of sight.
    pub fn is_hidden(&self) -> bool {
        self.element().is_some_and(|element| element.is_hidden())
    }

    pub fn is_inline(&self) -> bool {
        matches!(self.tag(), "" | "span" | "b" | "i" | "em" | "strong" | "small" | "code" | "time" | "sup" | "label")
    }

    /// Whether its markup alone says that it is one of a list.
    pub fn is_list_item(&self) -> bool {
        Make { tag: self.tag(), role: self.role(), ..Make::default() }.is_list_item()
    }

    /// Whether its markup alone says that it holds a list.
    pub fn is_list(&self) -> bool {
        matches!(self.tag(), "ul" | "ol" | "dl" | "table" | "tbody")
    }

    /// Whether it holds running text of its own, rather than only other elements.
    pub fn is_text_block(&self) -> bool {
        let is_text = |node: &Node| matches!(node, Node::Text(_)) && !is_trivia(node);
        self.element().is_none_or(|element| element.children.is_empty() || element.children.iter().any(is_text))
    }

    /// A pager or a part of one, and nothing else.
    pub fn is_pager(&self, rules: &Rules) -> bool {
        let Some(element) = self.element() else { return self.holds(holds::PAGER) };
        if self.size > 10 * SHORT || self.prose > 2 * SHORT {
            return false;
        }
        // A list of linked numbers beside a Next button is not part of the pager.
        let is_list = |child: &Arc<Element>| {
            let summary = child.summary();
            let is_rows =
                summary.controls + summary.loose > 1 || matches!(child.tag.as_str(), "ul" | "ol" | "dl" | "table");
            !summary.holds(holds::PAGER) && is_rows
        };
        if element.tag == "nav" && self.holds(holds::PAGER) || self.names.has(Mark::PAGER_BOX) {
            // The name may be on a wrapper around the list as well.
            let is_content = |row: &Item| {
                let is_entry = row.is_list_item() || row.holds(holds::LINK) && !mentions_page(&row.text(), rules);
                row.prose > 0 && !row.holds(holds::PAGER) && is_entry
            };
            let is_numbers = self.prose == 0 || self.is_text_block() || self.controls > 2;
            let holds_table = element.find(&|inner| inner.tag == "tbody" && inner.elements().count() > 1).is_some();
            return is_numbers
                && self.controls > 0
                && self.loose <= 4
                && !holds_table
                && !self.main_list().iter().any(is_content);
        }
        self.prose == 0 && self.loose <= 2 && self.holds(holds::PAGER) && !element.elements().any(is_list)
    }

    /// A site's header, footer, menu or sidebar, unless it has a paged list of its own.
    pub fn is_landmark(&self) -> bool {
        let is_aside = self.tag() == "aside" || self.role() == "complementary" || self.names.has(Mark::SIDEBAR);
        matches!(self.tag(), "header" | "footer" | "nav")
            || matches!(self.role(), "banner" | "contentinfo" | "navigation")
            || is_aside && !self.holds(holds::PAGER)
    }

    pub fn can_be_row(&self) -> bool {
        let is_field = self.is_inline() && self.elements <= 1 && self.classes == 0;
        self.size > 0 && !is_field && !self.is_cell() && self.role() != "tabpanel"
    }

    /// Whether the two could be rows of one list.
    pub fn is_like(&self, other: &Self) -> bool {
        self.tag() == other.tag() && self.make().is_like(other.make())
    }

    fn make(&self) -> Make<'_> {
        let is_wide = |cell: &Arc<Element>| cell.attr("colspan").is_some_and(|span| span != "1");
        let spans_table = self.element().is_some_and(|row| row.tag == "tr" && row.elements().all(is_wide));
        let Summary { classes, parts, elements, .. } = self.summary;
        let spine = if self.opening == 0 { 0 } else { self.spine };
        Make { tag: self.tag(), role: self.role(), spans_table, classes, parts, spine, elements }
    }

    /// Whether it says all that `other` says, outside controls, and perhaps more. Text that `other` cuts short counts.
    pub fn covers(&self, other: &Self) -> bool {
        let mut pieces = Vec::new();
        stems(&other.node, other, &mut pieces);
        self.says(&pieces)
    }

    /// Whether it has gained parts, and still says what `other` said but for its counts.
    pub fn has_grown_from(&self, other: &Self) -> bool {
        let mut pieces = Vec::new();
        stems(&other.node, other, &mut pieces);
        let all = pieces.len();
        pieces.retain(|piece| piece.len() > SHORT / 4 || !piece.contains(char::is_numeric));
        self.elements > other.elements + 2 && 2 * pieces.len() > all && self.says(&pieces)
    }

    fn says(&self, pieces: &[String]) -> bool {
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
fn stems(node: &Node, summary: &Summary, out: &mut Vec<String>) {
    match node {
        _ if summary.substance == 0 || summary.opening == 0 => {}
        Node::Element(link) if link.tag == "a" && !summary.holds(holds::LINK) && summary.size <= SHORT / 2 => {}
        Node::Element(element) => {
            (0..).zip(&element.children).for_each(|(at, child)| stems(child, &element.summary_at(at), out))
        }
        Node::Text(text) | Node::Comment(text) => {
            out.push(text.trim_end_matches(|c: char| !c.is_alphanumeric()).split_whitespace().collect());
        }
    }
}
