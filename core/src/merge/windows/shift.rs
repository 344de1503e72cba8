//! Virtual lists whose places are missing or cannot be trusted: content alone says how far the window moved.

use foldhash::HashSet;

use crate::merge::align::{Labels, Pairing};
use crate::merge::tree::order::visual_order;
use crate::merge::tree::places::MEASURED;
use crate::merge::tree::{Entry, Item, are_distinct, rows};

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
    let in_order = |items: &[Item]| {
        visual_order(items).into_iter().filter(|&at| items[at].row && !items[at].places.is_sticky).collect::<Vec<_>>()
    };
    let (olds, news) = (in_order(old), in_order(new));
    let run_agrees = |olds: &[usize], news: &[usize]| {
        olds.iter().zip(news).all(|(&a, &b)| {
            let (a, b) = (&old[a], &new[b]);
            a.content == b.content || olds.len() > 1 && a.opening == b.opening && labels.agree(a, b)
        })
    };
    let forward = |length: usize| (&olds[olds.len() - length..], &news[..length]);
    let backward = |length: usize| (&olds[..length], &news[news.len() - length..]);
    let most = olds.len().min(news.len());
    // Identical rows fit at many shifts. The measured distance from the top says which one it is.
    let measured = pitch_and_start(news.iter().map(|&at| &new[at]));
    let expected = measured.and_then(|(pitch, start)| {
        let origin = olds.first().and_then(|&at| old[at].places.on[MEASURED]).map_or(0, i64::from);
        olds.len().checked_sub(usize::try_from((start - origin) / pitch).ok()?).filter(|&length| length <= most)
    });
    // A header above the list makes it seem to have moved further, and then distinct rows are the better guide.
    let least = if measured.is_some_and(|(pitch, start)| start % pitch == 0) { 2 } else { 1 };
    let overlaps = || {
        are_distinct(rows(old)) && are_distinct(rows(new)) && (least..=most).map(forward).any(|(a, b)| run_agrees(a, b))
    };
    let expected = expected.filter(|&length| length > 0 || !overlaps());
    let longest_first = (1..=most).rev().flat_map(|length| [forward(length), backward(length)]);
    let shared = expected.map(forward).into_iter().chain(longest_first).find(|(a, b)| run_agrees(a, b));
    let (a, b) = shared.unwrap_or_default();
    let before: HashSet<u64> = olds.iter().map(|&at| old[at].content).collect();
    let common = news.iter().map(|&at| new[at].content).filter(|content| before.contains(content));
    let common = common.collect::<HashSet<_>>().len();
    if expected != Some(a.len()) && 2 * common > most && common > 2 * a.len() {
        return false;
    }
    a.iter().zip(b).for_each(|(&old, &new)| pairing.join(old, new));
    true
}
