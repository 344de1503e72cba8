//! Grids that recycle their columns without numbering them: the rows stay, and a window of cells moves along each.

use foldhash::HashMap;

use crate::merge::tree::places::DECLARED;
use crate::merge::tree::{Children, Entry, Fate, Item};

/// The most leading columns that are looked for as frozen ones.
const MAX_FROZEN: usize = 4;

fn cells(row: &Item) -> Vec<Item> {
    Some(row.children()).filter(|cells| are_unnumbered(cells)).unwrap_or_default()
}

fn are_unnumbered(items: &[Item]) -> bool {
    items.len() > 1 && items.iter().all(|item| item.is_cell() && item.places.on[DECLARED].is_none())
}

/// The rows that are the same nodes as before, each with its entry, if their cells have moved sideways.
pub fn slid_rows(children: &Children, old: &[Item], new: &[Item]) -> Option<Vec<(usize, Fate)>> {
    let live: HashMap<u32, usize> =
        old.iter().zip(&children.live).filter_map(|(item, &entry)| Some((item.identity()?, entry))).collect();
    let rows = new.iter().enumerate().filter(|(_, item)| item.row && item.is_list_item());
    let pairs: Vec<_> = rows.filter_map(|(at, row)| Some((at, *live.get(&row.identity()?)?))).collect();
    let has_changed = |&&(at, entry): &&(usize, usize)| children.entries[entry].item.content != new[at].content;
    let changed: Vec<_> =
        pairs.iter().filter(has_changed).map(|&(at, entry)| (&children.entries[entry], cells(&new[at]))).collect();
    // A value that many rows have does not show which row this is.
    let mut counts: HashMap<u64, usize> = HashMap::default();
    for fingerprint in changed.iter().flat_map(|(_, cells)| cells).filter_map(Item::fingerprint) {
        *counts.entry(fingerprint).or_default() += 1;
    }
    let has_slid = |(entry, now): &&(&Entry, Vec<Item>)| {
        let before: Vec<_> =
            if now.is_empty() { Vec::new() } else { cells(&entry.item).iter().map(Item::fingerprint).collect() };
        now.iter().enumerate().any(|(column, cell)| {
            let value = cell.fingerprint();
            let is_held =
                || before.contains(&value) || entry.children.as_ref().is_some_and(|held| held.times_held(cell) > 0);
            value.is_some_and(|value| counts[&value] == 1) && before.get(column) != Some(&value) && is_held()
        })
    };
    let slid = changed.iter().filter(has_slid).count();
    (slid > 1 && 2 * slid > changed.len())
        .then(|| pairs.into_iter().map(|(at, entry)| (at, Fate::Continues(entry))).collect())
}

/// Lays a row's new cells over those held, where they agree best.
pub fn align(children: &Children, new: &[Item]) -> Option<Vec<Fate>> {
    if !are_unnumbered(new) {
        return None;
    }
    let entries = children.entries.iter().enumerate().filter(|(_, entry)| !entry.duplicate);
    let held: Vec<_> = entries.map(|(at, entry)| (at, &entry.item)).collect();
    let leading = held.iter().zip(new).take_while(|((_, was), now)| was.content == now.content).count();
    let layouts =
        (0..=leading.min(MAX_FROZEN)).flat_map(|frozen| (0..held.len() - frozen).map(move |shift| (frozen, shift)));
    let column = |(frozen, shift): (usize, usize), at: usize| if at < frozen { at } else { at + shift };
    // Equal values fit in many ways. Cells that are still the same nodes say which one it is.
    let score = |layout: (usize, usize)| {
        let (mut same_nodes, mut agreed) = (0, 0);
        for (at, now) in new.iter().enumerate().skip(layout.0) {
            let Some(&(_, was)) = held.get(column(layout, at)) else { break };
            // An empty cell at either end may stand for all the columns that are not drawn.
            let is_spacer = now.size == 0 && (at == layout.0 || at + 1 == new.len())
                || was.size == 0 && column(layout, at) + 1 == held.len();
            if was.content == now.content && now.size > 0 {
                agreed += 1;
                same_nodes += usize::from(now.identity().is_some() && was.identity() == now.identity());
            } else if was.content != now.content && !is_spacer {
                return None;
            }
        }
        (agreed > 0).then_some((same_nodes, agreed))
    };
    let (_, layout) =
        layouts.filter_map(|layout| Some((score(layout)?, layout))).rev().max_by_key(|&(score, _)| score)?;
    let fate = |(at, now): (usize, &Item)| match held.get(column(layout, at)) {
        Some(&(entry, was)) if was.content == now.content => Fate::Continues(entry),
        Some(&(entry, _)) if now.size > 0 => Fate::Replaces(entry),
        Some(_) => Fate::Duplicate,
        None => Fate::New,
    };
    Some(new.iter().enumerate().map(fate).collect())
}

/// Whether a row that comes back shows only cells that its entry holds.
pub fn was_shown(entry: &Entry, row: &Item) -> bool {
    let mut shown = cells(row).into_iter().filter(|cell| cell.size > 0).peekable();
    entry.children.as_ref().is_some_and(|held| shown.peek().is_some() && shown.all(|cell| held.times_held(&cell) > 0))
}
