//! Finding a page's lists. Only the ends of each are looked at, so a long list costs no more than a short one.

use std::iter::successors;

use super::make::Make;
use crate::markup::walk::{after, attr, before, children, is_heading, is_landmark, marks};
use crate::markup::{Element, PIECE_SIZE};
use crate::rules::{Mark, Rules};

/// Children that are looked at from each end of an element.
const END: usize = 8;
/// Children that are searched for lists further in.
const MAX_CHILDREN: usize = 40;
/// A list that makes up less than this part of a page is not what the page is about.
const SMALLEST_SHARE: usize = 25;
const MAX_LISTS: usize = 6;
const MAX_VISITS: usize = 400;
/// A row is known by this much of its text.
const KEY_CHARS: usize = 300;

/// Siblings of one make.
#[derive(Clone)]
pub struct List<E> {
    pub holder: E,
    /// A row that stands for all of them.
    pub model: E,
    pub first: E,
    pub last: E,
    /// It is the largest, and a good part of the page's content.
    pub is_main: bool,
}

fn is_like<E: Element>(a: &E, b: &E) -> bool {
    Make::of(a).is_like(Make::of(b))
}

/// Whether an element is of a kind that rows are.
fn may_be_row(e: &impl Element) -> bool {
    match e.tag() {
        "p" | "a" | "span" => e.attr("class").is_some() && e.text(12).len() >= 12,
        "li" => e.text(5).len() >= 5,
        tag => !matches!(tag, "br" | "button" | "script" | "option" | "path" | "label" | "input" | "td"),
    }
}

/// Whether three of these siblings are of one make.
pub fn are_rows<E: Element>(siblings: &[E]) -> bool {
    let has_fellows = |model: &E| siblings.iter().filter(|row| is_like(*row, model)).count() >= 3;
    // A toolbar's buttons are of one make too, and show nothing but icons.
    siblings.get(1).is_some_and(|model| has_fellows(model) && may_be_row(model) && model.size() > 0)
}

impl<E: Element> List<E> {
    /// The list that the children of `holder` make, if they do. Its end counts most, since that is where lists grow.
    pub fn of(holder: &E) -> Option<Self> {
        let is_shown = |child: &E| child.size() > 0;
        let tail: Vec<E> =
            successors(holder.last_child(), E::previous_sibling).take(3 * END).filter(is_shown).take(END).collect();
        let weight = |model: &E| {
            let rows = tail.iter().filter(|row| is_like(*row, model));
            let (count, size, largest) =
                rows.fold((0, 0, 0), |all, row| (all.0 + 1, all.1 + row.size(), row.size().max(all.2)));
            // Like boxes of which one holds nearly everything are a layout.
            let is_layout = !Make::of(model).is_list_item() && 4 * largest > 3 * size;
            if count > 1 && !is_layout { size } else { 0 }
        };
        let is_kind = |e: &&E| match e.tag() {
            "p" | "li" => true,
            "a" => e.first_child().is_some() || may_be_row(*e),
            tag => may_be_row(*e) && !is_heading(*e) && !matches!(tag, "th" | "b" | "i" | "em" | "strong" | "code"),
        };
        let model = tail.iter().filter(is_kind).max_by_key(|model| weight(model)).filter(|model| weight(model) > 0)?;
        let last = tail.iter().find(|row| is_like(*row, model))?;
        let first = children(holder).take(3 * END).find(|row| is_shown(row) && is_like(row, model));
        let (holder, model, last) = (holder.clone(), model.clone(), last.clone());
        Some(Self { holder, first: first.unwrap_or(model.clone()), model, last, is_main: false })
    }

    pub fn rows(&self) -> impl Iterator<Item = E> {
        self.rows_in(&self.holder)
    }

    /// The children of `holder` that could be its rows.
    pub fn rows_in<'a, H: Element>(&'a self, holder: &H) -> impl Iterator<Item = H> + use<'a, E, H> {
        let is_header = |row: &H| row.tag() == "tr" && children(row).take(3).all(|cell| cell.tag() == "th");
        children(holder).filter(move |row| self.has_make_of(row) && row.size() > 0 && !is_header(row))
    }

    pub fn has_make_of(&self, row: &impl Element) -> bool {
        Make::of(&self.model).is_like(Make::of(row))
    }

    /// What each row on show is known by, in order. `holder` is its own, or one that has taken its place. A batch
    /// may come in a holder of its own beside that, or in a wrapper inside.
    pub fn keys_in<H: Element>(&self, holder: &H) -> Vec<String> {
        let is_batch = |other: &H| is_like(other, holder) && attr(other, "class") == attr(holder, "class");
        let wrappers =
            successors(holder.last_child(), H::previous_sibling).take(END).filter(|child| !self.has_make_of(child));
        let batches = after(holder).take(END).chain(before(holder).take(END)).filter(is_batch);
        let holders: Vec<H> = [holder.clone()].into_iter().chain(wrappers).chain(batches).collect();
        holders.iter().flat_map(|holder| self.rows_in(holder)).filter(H::is_visible).map(|row| key(&row)).collect()
    }

    /// Paragraphs rather than records.
    pub fn is_prose(&self) -> bool {
        self.model.tag() == "p" && self.model.attr("class").is_none()
    }

    /// Whether its rows are records, which are about as long as one another, rather than the sections of a page.
    pub fn has_records(&self) -> bool {
        let sizes: Vec<_> = self.rows().take(END).map(|row| row.size()).collect();
        let (least, most) = (sizes.iter().min().unwrap_or(&0), sizes.iter().max().unwrap_or(&0));
        !self.is_prose()
            && sizes.len() > 2
            && (*most <= 4 * least || sizes.len() > 4 && Make::of(&self.model).is_list_item())
    }

    /// Two like boxes may as well be two columns.
    pub fn is_plain(&self) -> bool {
        Make::of(&self.model).is_list_item() || self.rows().nth(2).is_some()
    }
}

/// Its text, or for a picture its address.
fn key<E: Element>(row: &E) -> String {
    let text = row.text(KEY_CHARS);
    let source =
        || successors(Some(row.clone()), E::first_child).take(5).find_map(|part| part.attr("src").map(String::from));
    if text.is_empty() { source().unwrap_or_default() } else { text }
}

/// Parts of a page whose lists and counts are no promise of content.
pub(super) fn is_aside(e: &impl Element, rules: &Rules) -> bool {
    matches!(attr(e, "role"), "menu" | "combobox" | "listbox" | "tablist" | "radiogroup" | "tree" | "treegrid")
        || matches!(e.tag(), "select" | "svg" | "pre")
        || !matches!(e.tag(), "html" | "body" | "main") && marks(e, rules).has(Mark::CAROUSEL)
}

/// The lists that are shown in the content at or below `root`, largest first.
pub fn lists<E: Element>(root: &E, rules: &Rules) -> Vec<List<E>> {
    let least = (root.size() / SMALLEST_SHARE).max(2 * PIECE_SIZE);
    let mut found: Vec<(usize, List<E>)> = Vec::new();
    let (mut waiting, mut content) = (vec![root.clone()], root.size());
    for _ in 0..MAX_VISITS {
        let Some(e) = waiting.pop() else { break };
        if is_landmark(&e) || is_aside(&e, rules) || !e.is_visible() {
            content = content.saturating_sub(e.size());
            continue;
        }
        let list = List::of(&e);
        // What a row holds is that row's, unless the rows are the page's sections.
        let is_row = |child: &E| {
            list.as_ref().is_some_and(|list| list.has_make_of(child))
                && (5 * child.size() < e.size() || Make::of(child).is_list_item() && 2 * child.size() < e.size())
        };
        let tail = successors(e.last_child(), E::previous_sibling).take(MAX_CHILDREN);
        waiting.extend(tail.filter(|child| child.size() >= least && !is_row(child)));
        if let Some((size, list)) = list.map(|list| (list.size(), list)) {
            found.insert(found.partition_point(|(other, _)| *other >= size), (size, list));
        }
    }
    if let Some((size, list)) = found.first_mut() {
        list.is_main = 3 * *size >= content;
    }
    found.into_iter().take(MAX_LISTS).map(|(_, list)| list).collect()
}

impl<E: Element> List<E> {
    /// The size of its holder, less what stands around the rows.
    fn size(&self) -> usize {
        let around = before(&self.first).take(END).chain(after(&self.last).take(END));
        self.holder.size().saturating_sub(around.map(|other| other.size()).sum())
    }
}
