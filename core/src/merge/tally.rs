//! Holds the merged document against the page's own count of its rows.

use foldhash::{HashMap, HashSet};

use super::gist::{Gist, SHORT, holds};
use super::item::{self, Item};
use super::statement::Statement;
use super::words;
use crate::dom::{Element, Node};
use crate::outcome::{Shortfall, StopReason};

/// How many levels above a statement its list is looked for.
const REACH: usize = 6;

/// `first` and `latest` are views of the first page and the last.
pub fn shortfall(first: &Element, latest: &Element, merged: &Element) -> Option<Shortfall> {
    let opening = claims(first);
    // A run that starts in the middle of a list does not go back.
    let skipped = opening.iter().map(|(statement, _)| statement.first - 1).max().unwrap_or(0);
    let closing = claims(latest);
    // A total may change on the way, so the last page has the last word.
    let mut counts: Vec<(usize, usize)> = Vec::new();
    for (statement, model) in if closing.is_empty() { &opening } else { &closing } {
        counts.push((rows_like(model, merged), statement.total.saturating_sub(skipped)));
    }
    let mut sets = HashMap::default();
    declared(merged, skipped, &mut counts, &mut sets);
    counts.extend(sets.into_values().map(|set: Set| (set.held, set.size.saturating_sub(set.first.saturating_sub(1)))));
    let (held, expected) = counts.into_iter().filter(|(held, expected)| held < expected).max_by_key(|&(_, all)| all)?;
    Some(Shortfall::new(StopReason::LoadFailed, format!("the page counts {expected} rows, but only {held} were found")))
}

/// Parts whose counts are not a promise of content.
fn is_aside(element: &Element) -> bool {
    element.is_unrendered()
        || element.hints.overlay
        || element.attr("hidden").is_some()
        || matches!(element.attr("role"), Some("menu" | "combobox" | "tablist" | "radiogroup" | "tree" | "treegrid"))
        || !matches!(element.tag.as_str(), "html" | "body" | "main") && words::is_named_carousel(element)
}

/// The statements of a view that agree with a list near them, each with a row of that list.
fn claims(root: &Element) -> Vec<(Statement, Item)> {
    fn visit<'a>(element: &'a Element, above: &mut Vec<&'a Element>, found: &mut Vec<(Statement, Item)>) {
        let gist = Gist::of(element);
        if gist.size == 0 || is_aside(element) || found.len() >= 8 {
            return;
        }
        let is_line = gist.size <= 3 * SHORT && gist.controls == 0 && gist.loose <= 7;
        if let Some(statement) = is_line.then(|| Statement::read(&spaced(element))).flatten() {
            let is_in_row = above.last().into_iter().chain([&element]).any(|e| matches!(e.tag.as_str(), "li" | "td"));
            let mut near =
                above.iter().rev().take(REACH).filter(|e| statement.is_worded || Gist::of(e).holds(holds::PAGER));
            let is_pager = || above.iter().rev().take(3).any(|e| words::is_named_pager(e) || e.tag == "tfoot");
            if !is_in_row || is_pager() {
                found.extend(near.find_map(|scope| list_of(scope, &statement)).map(|row| (statement, row)));
            }
            return;
        }
        above.push(element);
        element.elements().for_each(|child| visit(child, above, found));
        above.pop();
    }
    let mut found = Vec::new();
    visit(root, &mut Vec::new(), &mut found);
    found
}

/// Its text, with a space wherever an element starts or ends.
fn spaced(element: &Element) -> String {
    let pieces = element.children.iter().map(|child| match child {
        Node::Text(text) => text.to_string(),
        other => other.element().filter(|e| !e.is_unrendered()).map(|e| format!(" {} ", spaced(e))).unwrap_or_default(),
    });
    pieces.collect()
}

/// A row of a list below `scope` that is as long as the statement says.
fn list_of(scope: &Element, statement: &Statement) -> Option<Item> {
    if is_aside(scope) || Gist::of(scope).size == 0 {
        return None;
    }
    let items = item::items(scope);
    let is_header =
        |row: &Item| row.tag() == "tr" && row.element().is_some_and(|e| e.elements().all(|cell| cell.tag == "th"));
    let rows: Vec<&Item> =
        items.iter().filter(|row| row.row && !is_header(row) && !row.is_inline() && row.tag() != "option").collect();
    let is_prose = rows.iter().all(|row| row.tag() == "p" && row.gist.classes == 0);
    if rows.len() == statement.last - statement.first + 1 && !is_prose {
        return rows.last().map(|&row| row.clone());
    }
    let below = items.iter().filter(|item| !(item.is_pager() || item.is_landmark() || item.row && item.is_list_item()));
    below.filter_map(Item::element).find_map(|child| list_of(child, statement))
}

/// How many rows could belong to the model's list. Counting too many is safer than a false alarm.
fn rows_like(model: &Item, element: &Element) -> usize {
    let items = item::items(element);
    let is_kin =
        |item: &Item| item.tag() == model.tag() && (item.is_like(model) || item.gist.classes & model.gist.classes != 0);
    let is_list = items.iter().any(is_kin);
    let count = |item: &Item| {
        let own = usize::from(is_list && item.tag() == model.tag());
        let inner = item.element().filter(|_| !item.is_pager() && !item.is_landmark() && item.tag() != "thead");
        own.max(inner.filter(|child| Gist::of(child).elements > 1).map_or(0, |child| rows_like(model, child)))
    };
    items.iter().map(count).sum()
}

/// Elements that give the size of their set.
struct Set {
    held: usize,
    size: usize,
    first: usize,
}

fn number(element: &Element, name: &str) -> Option<usize> {
    element.attr(name)?.trim().parse().ok()
}

fn declared<'a>(
    element: &'a Element,
    skipped: usize,
    counts: &mut Vec<(usize, usize)>,
    sets: &mut HashMap<&'a str, Set>,
) {
    if is_aside(element) {
        return;
    }
    if let Some(total) = number(element, "aria-rowcount") {
        let mut grid = Grid::default();
        grid.count(element);
        counts.extend(grid.against(total, skipped));
    }
    if let Some(size) = number(element, "aria-setsize") {
        let first = number(element, "aria-posinset").unwrap_or(1);
        let set = sets.entry(&element.tag).or_insert(Set { held: 0, size, first });
        *set = Set { held: set.held + 1, size: set.size.max(size), first: set.first.min(first) };
    }
    element.elements().for_each(|child| declared(child, skipped, counts, sets));
}

#[derive(Default)]
struct Grid {
    headers: usize,
    rows: usize,
    indices: HashSet<usize>,
    /// Some row has no index, or each page numbers its rows afresh.
    is_unindexed: bool,
}

impl Grid {
    fn count(&mut self, element: &Element) {
        let mut siblings = HashSet::default();
        for child in element.elements() {
            // The box around the rows may have their role too.
            let is_box = || child.elements().any(|inner| inner.attr("role") == Some("row") && inner.tag != "th");
            if child.tag != "tr" && (child.attr("role") != Some("row") || is_box()) {
                self.count(child);
            } else if element.tag == "thead" || child.find(&|cell| cell.attr("role") == Some("columnheader")).is_some()
            {
                self.headers += 1;
            } else {
                let index = number(child, "aria-rowindex");
                self.rows += 1;
                self.indices.extend(index);
                self.is_unindexed |= !index.is_some_and(|index| siblings.insert(index));
            }
        }
    }

    /// Rows held and rows expected. Pages differ on whether their count includes the header, so both are allowed.
    fn against(&self, total: usize, skipped: usize) -> Option<(usize, usize)> {
        // A grid with pinned columns shows each row in parts.
        let held = if self.is_unindexed { self.rows } else { self.indices.len() };
        let headers = self.headers.max(1);
        let before = self.indices.iter().min().map_or(0, |first| first.saturating_sub(headers + 1)).max(skipped);
        let expected = total.saturating_sub(before);
        (held > 0 && held + headers < expected).then_some((held, expected - self.headers.min(expected)))
    }
}
