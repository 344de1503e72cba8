//! Places the rows of a virtual list by an index or an offset.

use foldhash::{HashMap, HashSet};

use super::columns;
use crate::merge::align::Labels;
use crate::merge::tree::order::{rank, ranked};
use crate::merge::tree::places::{COUNTED, DECLARED, STYLED};
use crate::merge::tree::{Children, Entry, Fate, Item, are_distinct, rows};

/// Whether a row has taken the index of another, as when one above it came or went.
pub fn is_renumbered(old: &[Item], new: &[Item]) -> bool {
    fn indexed(items: &[Item]) -> impl Iterator<Item = (i32, u64)> {
        rows(items).filter_map(|row| Some((row.places.on[DECLARED].or(row.places.on[COUNTED])?, row.content)))
    }
    let before: HashMap<i32, u64> = indexed(old).collect();
    let known: HashSet<u64> = before.values().copied().collect();
    let has_moved = |(index, row)| known.contains(&row) && before.get(&index).is_some_and(|&was| was != row);
    indexed(new).any(has_moved) && are_distinct(rows(old)) && are_distinct(rows(new))
}

/// The held rows from just before `low` to just after `high`. The walk starts at the rows last seen, so it costs as
/// much as the list moved.
pub fn held_around(children: &Children, scale: usize, low: i64, high: i64) -> Option<Vec<(i64, usize)>> {
    let entries = &children.entries;
    let rank = |entry: &Entry| rank(&entry.item, scale);
    let seen = children.live.iter().copied().filter(|&at| rank(&entries[at]).is_some()).min();
    let mut start = seen.or_else(|| entries.iter().rposition(|entry| !entry.sealed && rank(entry).is_some()))?;
    for at in (0..start).rev().take_while(|&at| !entries[at].sealed) {
        if rank(&entries[start]) < Some(low) {
            break;
        }
        start = if rank(&entries[at]).is_some() { at } else { start };
    }
    let mut held = Vec::new();
    for (at, entry) in entries.iter().enumerate().skip(start).filter(|(_, entry)| !entry.sealed) {
        held.extend(rank(entry).map(|rank| (rank, at)));
        if rank(entry) > Some(high) {
            break;
        }
    }
    Some(held)
}

pub fn place(
    scale: usize,
    children: &Children,
    old: &[Item],
    new: &[Item],
    known: &[(usize, Fate)],
) -> Option<Vec<(usize, Fate)>> {
    let ranks = ranked(new, scale)?;
    let slack = if scale >= STYLED { 1 } else { 0 };
    let held = held_around(children, scale, ranks[0].0 - slack, ranks[ranks.len() - 1].0 + slack)?;
    let pitch = ranks.windows(2).map(|pair| pair[1].0 - pair[0].0).filter(|&gap| gap > 0).min().unwrap_or(0);
    let labels = Labels::new(old, new);
    let is_sticky = |at: usize| {
        children.entries[at].item.places.is_sticky
            || new.iter().any(|now| now.places.is_sticky && children.entries[at].shows(now))
    };
    let (mut agreed, mut clashed, mut next) = (0, 0, 0);
    let mut fates = Vec::new();
    for &(rank, at) in &ranks {
        let passed = held[next..].iter().take_while(|&&(other, _)| other < rank - slack).count();
        // A row that was just on show is missing from the middle, so the rows have shifted.
        if scale >= STYLED
            && !fates.is_empty()
            && held[next..][..passed].iter().any(|&(_, at)| children.entries[at].live && !is_sticky(at))
        {
            return None;
        }
        next += passed;
        if let Some(&(_, entry)) = held.get(next).filter(|&&(other, _)| other <= rank + slack) {
            let is_same = labels.is_same_row(&children.entries[entry].item, &new[at])
                || known.contains(&(at, Fate::Continues(entry)))
                || children.has_slid && columns::was_shown(&children.entries[entry], &new[at]);
            *(if is_same { &mut agreed } else { &mut clashed }) += 1;
            let fate = if is_same || scale == DECLARED { Fate::Continues(entry) } else { Fate::Before(entry + 1) };
            fates.push((at, fate));
            next += 1;
            continue;
        }
        let mut neighbours = held[next.saturating_sub(1)..].iter().take(2).map(|&(other, _)| (other - rank).abs());
        if scale >= STYLED && neighbours.any(|distance| distance > slack && 2 * distance < pitch) {
            return None;
        }
        fates.push((at, Fate::Before(held.get(next).map_or(held[held.len() - 1].1 + 1, |&(_, entry)| entry))));
    }
    // Places that drifted or were renumbered show as rows that clash, or as known rows at unknown places.
    let fresh: Vec<_> =
        fates.iter().filter(|(_, fate)| matches!(fate, Fate::Before(_))).map(|&(at, _)| &new[at]).collect();
    let adjoins =
        held.iter().any(|&(other, _)| other + pitch == ranks[0].0 || other - pitch == ranks[ranks.len() - 1].0);
    let is_moved = |item: &&Item| children.times_held(item) == 1;
    let drifted = scale >= STYLED && agreed == 0 && !adjoins && fresh.iter().any(is_moved) && are_distinct(rows(new));
    (scale == DECLARED || !drifted && 4 * clashed <= agreed).then_some(fates)
}
