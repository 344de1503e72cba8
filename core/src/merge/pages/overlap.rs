//! A live list shifts while it is read, so the last rows of one page come again as the first of the next.
//!
//! Equal rows may also be data that repeats, such as two like fees on a statement. So two rows are one only on
//! evidence of identity, and both are kept without it.

use foldhash::HashSet;

use crate::dom::{Element, Summary};
use crate::list::key;
use crate::merge::tree::{Item, SHORT, are_distinct, each_has_own};

/// With fewer rows than this around the run, it says little that none of them repeats.
const WITNESSES: usize = 4;
/// A heading of fewer bytes is a label, which many rows may carry.
const TITLE: usize = 8;

/// How many rows at the start of `new` are the last rows of `old`. `repeats` says that the list is known to have
/// equal rows elsewhere.
pub fn length(old: &[Item], new: &[Item], repeats: bool) -> usize {
    let Some(first) = new.first() else { return 0 };
    let keys: HashSet<u64> = old.iter().filter_map(key).collect();
    // Keys that only number the places on a page are used again, and tell nothing.
    let is_same = |a: &Item, b: &Item| match key(a).zip(key(b)) {
        Some((was, now)) if was == now => a.wording == b.wording && is_unchanged_or_named(a, b),
        Some((_, now)) => keys.contains(&now) && a.content == b.content,
        None => a.content == b.content,
    };
    let Some(start) = old.iter().rposition(|row| is_same(row, first)).filter(|&start| start > 0) else { return 0 };
    let length = old.len() - start;
    if length > new.len() || !old[start..].iter().zip(new).all(|(a, b)| is_same(a, b)) {
        return 0;
    }
    // Each row of both pages, with the run once. A row may span several elements, and its first speaks for it.
    let rows: Vec<&Item> = old.iter().chain(&new[length..]).filter(|row| is_same_kind(row, first)).collect();
    let has_own_key = key(first) == key(&old[start]) && each_has_own(rows.iter().copied(), key);
    let run: Vec<&Item> = new[..length].iter().filter(|row| is_same_kind(row, first)).collect();
    let is_long = run.len() > 2 || run.len() == 2 && run.iter().all(|row| row.size > SHORT);
    let links = |row: &Item| key::links(row.element()?);
    let is_named = || rows.len() > WITNESSES && (each_has_own(rows.iter().copied(), links) || are_titled(&rows));
    let is_evident = has_own_key || !repeats && are_distinct(rows.iter().copied()) && (is_long || is_named());
    if is_evident { length } else { 0 }
}

/// Whether two rows of one page say the same, so that equal content proves nothing in this list.
pub fn has_twins(rows: &[Item]) -> bool {
    !are_distinct(rows.iter().filter(|row| is_same_kind(row, &rows[0])))
}

/// Whether each has a heading that no other has, and these are long enough to be names.
pub fn are_titled(rows: &[&Item]) -> bool {
    let size: usize = rows.iter().filter_map(|row| title(row)).map(|title| title.size).sum();
    size >= TITLE * rows.len() && each_has_own(rows.iter().copied(), |row| Some(title(row)?.words))
}

/// Not the description after a term, the byline after a story, or a gap.
fn is_same_kind(row: &Item, first: &Item) -> bool {
    let opens_alike = row.spine == first.spine || row.classes == first.classes;
    row.size > 0 && row.tag() == first.tag() && opens_alike
}

/// A rank or an age may have moved on meanwhile. Only an `id` promises that it is still the same row.
fn is_unchanged_or_named(a: &Item, b: &Item) -> bool {
    a.words == b.words || a.attr("id").is_some()
}

fn key(row: &Item) -> Option<u64> {
    key::declared(row.element()?)
}

fn title(row: &Item) -> Option<&Summary> {
    key::title(row.element()?).map(Element::summary)
}
