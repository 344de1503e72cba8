//! Virtual lists: where the rows now on show belong among those already held.

use foldhash::{HashMap, HashSet};

use super::item::Item;
use super::kept::{Children, Entry, Fate};
use super::pairing::{Labels, Pairing};
use super::places::{COUNTED, DECLARED, MEASURED, STYLED};
use super::{board, columns, overlap};

/// A placeholder has no place yet, but an empty cell holds its column.
fn rank(item: &Item, scale: usize) -> Option<i64> {
    item.places.on[scale].filter(|_| item.gist.size > 0 || item.is_cell()).map(i64::from)
}

/// The items that have content and a place on a scale, in that scale's order. Cards on one line share a measured place.
fn ranked(items: &[Item], scale: usize) -> Option<Vec<(i64, usize)>> {
    let mut ranks: Vec<_> = items.iter().zip(0..).filter_map(|(item, at)| Some((rank(item, scale)?, at))).collect();
    ranks.sort_unstable();
    let is_distinct = scale == MEASURED || ranks.windows(2).all(|pair| pair[0].0 < pair[1].0);
    let covers_rows = 2 * ranks.len() > items.iter().filter(|item| item.row).count();
    // A wrapper or a panel may be positioned or numbered too.
    let are_rows = scale == DECLARED || 2 * ranks.iter().filter(|&&(_, at)| items[at].row).count() > ranks.len();
    (is_distinct && covers_rows && are_rows).then_some(ranks)
}

/// The order in which a reader sees the items, which for pooled rows is not the order of the markup.
pub fn visual_order(items: &[Item]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    // Numbered cards are placed by their numbers, which need not run across each line.
    let is_numbered = || (DECLARED..STYLED).any(|scale| ranked(items, scale).is_some());
    let on_board = board::spots(items)
        .filter(|_| !is_numbered())
        .map(|spots| spots.into_iter().map(|(_, at)| at).collect::<Vec<_>>());
    let on_scale = |scale| Some(ranked(items, scale)?.into_iter().map(|(_, at)| at).collect());
    if let Some(placed) = on_board.or_else(|| [MEASURED, DECLARED, STYLED].into_iter().find_map(on_scale)) {
        let mut slots = placed.clone();
        slots.sort_unstable();
        for (slot, at) in slots.into_iter().zip(placed) {
            order[slot] = at;
        }
    }
    order
}

/// Places the new rows by the first scale that agrees with what is held. Those in `known` are the same rows, whatever
/// they now hold.
pub fn place(
    children: &Children,
    old: &[Item],
    new: &[Item],
    scrolled: bool,
    known: &[(usize, Fate)],
) -> Option<Vec<(usize, Fate)>> {
    let best = if children.is_renumbered { STYLED } else { DECLARED };
    let on_scale = |scale| place_on(scale, children, old, new, known);
    let on_board = || scrolled.then(|| board::place(children, old, new)).flatten();
    (best..STYLED).find_map(on_scale).or_else(on_board).or_else(|| (STYLED..=MEASURED).find_map(on_scale))
}

/// Whether a row is the one that was held at its place.
pub fn is_same_row(was: &Item, now: &Item, labels: &Labels) -> bool {
    was.gist.words == now.gist.words || labels.agree(was, now) || now.covers(was)
}

/// Whether a row has taken the index of another, as when one above it came or went.
pub fn is_renumbered(old: &[Item], new: &[Item]) -> bool {
    fn indexed(items: &[Item]) -> impl Iterator<Item = (i32, u64)> {
        let rows = items.iter().filter(|item| item.row);
        rows.filter_map(|row| Some((row.places.on[DECLARED].or(row.places.on[COUNTED])?, row.gist.content)))
    }
    let before: HashMap<i32, u64> = indexed(old).collect();
    let known: HashSet<u64> = before.values().copied().collect();
    let has_moved = |(index, row)| known.contains(&row) && before.get(&index).is_some_and(|&was| was != row);
    indexed(new).any(has_moved) && are_distinct(old) && are_distinct(new)
}

fn place_on(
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
            let is_same = is_same_row(&children.entries[entry].item, &new[at], &labels)
                || known.contains(&(at, Fate::Continues(entry)))
                || children.has_slid && columns::was_shown(&children.entries[entry], &new[at]);
            *(if is_same { &mut agreed } else { &mut clashed }) += 1;
            fates.push((
                at,
                if is_same || scale == DECLARED { Fate::Continues(entry) } else { Fate::Before(entry + 1) },
            ));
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
    let drifted = scale >= STYLED && agreed == 0 && !adjoins && fresh.iter().any(is_moved) && are_distinct(new);
    (scale == DECLARED || !drifted && 4 * clashed <= agreed).then_some(fates)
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

pub fn are_distinct(items: &[Item]) -> bool {
    overlap::are_distinct(items.iter().filter(|item| item.row))
}

/// The mean distance between measured rows, and the place of the first.
fn pitch_and_start<'a>(rows: impl Iterator<Item = &'a Item>) -> Option<(i64, i64)> {
    let offsets: Vec<i64> = rows.filter_map(|item| item.places.on[MEASURED].map(i64::from)).collect();
    let pitch = (offsets.last()? - offsets[0]).checked_div(offsets.len() as i64 - 1)?;
    (pitch > 0).then_some((pitch, offsets[0]))
}

/// The rows of the first view were never measured. Gives them the places that those after them imply.
pub fn measure_earlier(entries: &mut [Entry]) {
    let mut rows: Vec<_> =
        entries.iter_mut().filter(|entry| entry.item.row && !entry.sealed && !entry.item.places.is_sticky).collect();
    let Some((pitch, start)) = pitch_and_start(rows.iter().map(|entry| &entry.item)) else { return };
    let unmeasured = rows.iter().take_while(|entry| entry.item.places.on[MEASURED].is_none()).count();
    for (back, entry) in (1..).zip(rows[..unmeasured].iter_mut().rev()) {
        entry.item.places.on[MEASURED] = i32::try_from(start - back * pitch).ok();
    }
}

/// Pairs the rows that two windows share, by content alone. Returns false if the list does not look like a window
/// that moved, such as a feed that merely lost a row.
pub fn pair_overlap(pairing: &mut Pairing, labels: &Labels) -> bool {
    let (old, new) = (pairing.old, pairing.new);
    let rows = |items: &[Item]| {
        visual_order(items).into_iter().filter(|&at| items[at].row && !items[at].places.is_sticky).collect::<Vec<_>>()
    };
    let (olds, news) = (rows(old), rows(new));
    let run_agrees = |olds: &[usize], news: &[usize]| {
        olds.iter().zip(news).all(|(&a, &b)| {
            let (a, b) = (&old[a], &new[b]);
            a.gist.content == b.gist.content || olds.len() > 1 && a.gist.opening == b.gist.opening && labels.agree(a, b)
        })
    };
    let forward = |length: usize| (&olds[olds.len() - length..], &news[..length]);
    let backward = |length: usize| (&olds[..length], &news[news.len() - length..]);
    let most = olds.len().min(news.len());
    // Identical rows fit at many shifts. The measured distance from the top says which one it is.
    let expected = pitch_and_start(news.iter().map(|&at| &new[at])).and_then(|(pitch, start)| {
        let origin = olds.first().and_then(|&at| old[at].places.on[MEASURED]).map_or(0, i64::from);
        olds.len().checked_sub(usize::try_from((start - origin) / pitch).ok()?).filter(|&length| length <= most)
    });
    // A header above the list makes it seem to have moved further, and then distinct rows are the better guide.
    let least = if pitch_and_start(news.iter().map(|&at| &new[at])).is_some_and(|(pitch, start)| start % pitch == 0) {
        2
    } else {
        1
    };
    let overlaps =
        || are_distinct(old) && are_distinct(new) && (least..=most).map(forward).any(|(a, b)| run_agrees(a, b));
    let expected = expected.filter(|&length| length > 0 || !overlaps());
    let longest_first = (1..=most).rev().flat_map(|length| [forward(length), backward(length)]);
    let shared = expected.map(forward).into_iter().chain(longest_first).find(|(a, b)| run_agrees(a, b));
    let (a, b) = shared.unwrap_or_default();
    let before: HashSet<u64> = olds.iter().map(|&at| old[at].gist.content).collect();
    let common = news.iter().map(|&at| new[at].gist.content).filter(|content| before.contains(content));
    let common = common.collect::<HashSet<_>>().len();
    if expected != Some(a.len()) && 2 * common > most && common > 2 * a.len() {
        return false;
    }
    a.iter().zip(b).for_each(|(&old, &new)| pairing.join(old, new));
    true
}
