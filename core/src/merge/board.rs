//! Virtual boards: cards or cells that are each set at a spot of their own, in several columns.
//!
//! What is on show is no unbroken run of the whole, because a tall card outlasts its neighbours and columns come and go.

use foldhash::HashMap;

use super::item::Item;
use super::kept::{Children, Fate};
use super::pairing::Labels;
use super::places::STYLED;
use super::window;

/// Down, then across.
type Spot = (i32, i32);

fn spot(item: &Item) -> Option<Spot> {
    item.places.on[STYLED].zip(item.places.across).filter(|_| item.gist.size > 0)
}

/// The cards in reading order, if the items are a board.
pub fn spots(items: &[Item]) -> Option<Vec<(Spot, usize)>> {
    let mut spots: Vec<_> = items.iter().zip(0..).filter_map(|(item, at)| Some((spot(item)?, at))).collect();
    spots.sort_unstable();
    // Slides are shifted backwards, or onto one spot.
    let are_apart = spots.windows(2).all(|pair| pair[0].0 < pair[1].0) && spots.iter().all(|&((_, x), _)| x >= 0);
    let has_columns = spots.windows(2).any(|pair| pair[0].0.1 != pair[1].0.1);
    let cards = spots.iter().filter(|&&(_, at)| items[at].row).count();
    let are_rows = 2 * cards > spots.len().max(items.iter().filter(|item| item.row).count());
    (are_apart && has_columns && are_rows).then_some(spots)
}

/// Places the new cards among those held, unless the board has been laid out afresh.
pub fn place(children: &Children, old: &[Item], new: &[Item]) -> Option<Vec<(usize, Fate)>> {
    let spots = spots(new)?;
    let (top, bottom) = (spots[0].0.0, spots[spots.len() - 1].0.0);
    let near = window::held_around(children, STYLED, top.into(), bottom.into())?;
    let mut held: Vec<_> = near.iter().filter_map(|&(_, at)| Some((spot(&children.entries[at].item)?, at))).collect();
    held.sort_unstable();
    let end = near.last()?.1 + 1;
    // A card moves when one above it turns out taller. Among equal cards, a pooled node that moved is another card.
    let key = |item: &Item| item.identity().zip(item.fingerprint());
    let live = old.iter().zip(&children.live).filter_map(|(item, &at)| Some((key(item)?, at)));
    let live: HashMap<_, _> = if window::are_distinct(new) { live.collect() } else { HashMap::default() };
    let stayed: HashMap<usize, usize> =
        spots.iter().filter_map(|&(_, at)| Some((*live.get(&key(&new[at])?)?, at))).collect();

    let labels = Labels::new(old, new);
    let (mut agreed, mut clashed, mut known) = (0, 0, 0);
    let mut fates = Vec::new();
    for &(spot, at) in &spots {
        let next = held.get(held.partition_point(|&(other, _)| other < spot));
        let there = next.filter(|&&(other, entry)| other == spot && !stayed.contains_key(&entry)).map(|&(_, at)| at);
        let same = there.filter(|&entry| window::is_same_row(&children.entries[entry].item, &new[at], &labels));
        if let Some(entry) = key(&new[at]).and_then(|key| live.get(&key).copied()).or(same) {
            agreed += 1;
            fates.push((at, Fate::Continues(entry)));
        } else {
            clashed += usize::from(there.is_some());
            known += usize::from(children.times_held(&new[at]) == 1);
            fates.push((at, Fate::Before(next.map_or(end, |&(_, entry)| entry))));
        }
    }
    let drifted = agreed == 0 && 2 * known > spots.len() && window::are_distinct(new);
    (!drifted && 4 * clashed <= agreed).then_some(fates)
}
