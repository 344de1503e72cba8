//! Virtual boards: cards or cells that are each set at a spot of their own, in several columns.
//!
//! What is on show is no unbroken run of the whole, because a tall card outlasts its neighbours and columns come and go.

use foldhash::HashMap;

use super::scale::held_around;
use crate::merge::align::Labels;
use crate::merge::tree::order::{spot, spots};
use crate::merge::tree::places::STYLED;
use crate::merge::tree::{Children, Fate, Item, are_distinct, rows};

/// Places the new cards among those held, unless the board has been laid out afresh.
pub fn place(children: &Children, old: &[Item], new: &[Item]) -> Option<Vec<(usize, Fate)>> {
    let spots = spots(new)?;
    let (top, bottom) = (spots[0].0.0, spots[spots.len() - 1].0.0);
    let near = held_around(children, STYLED, top.into(), bottom.into())?;
    let mut held: Vec<_> = near.iter().filter_map(|&(_, at)| Some((spot(&children.entries[at].item)?, at))).collect();
    held.sort_unstable();
    let end = near.last()?.1 + 1;
    // A card moves when one above it turns out taller. Among equal cards, a pooled node that moved is another card.
    let key = |item: &Item| item.identity().zip(item.fingerprint());
    let live = old.iter().zip(&children.live).filter_map(|(item, &at)| Some((key(item)?, at)));
    let live: HashMap<_, _> = if are_distinct(rows(new)) { live.collect() } else { HashMap::default() };
    let stayed: HashMap<usize, usize> =
        spots.iter().filter_map(|&(_, at)| Some((*live.get(&key(&new[at])?)?, at))).collect();

    let labels = Labels::new(old, new);
    let (mut agreed, mut clashed, mut known) = (0, 0, 0);
    let mut fates = Vec::new();
    for &(spot, at) in &spots {
        let next = held.get(held.partition_point(|&(other, _)| other < spot));
        let there = next.filter(|&&(other, entry)| other == spot && !stayed.contains_key(&entry)).map(|&(_, at)| at);
        let same = there.filter(|&entry| labels.is_same_row(&children.entries[entry].item, &new[at]));
        if let Some(entry) = key(&new[at]).and_then(|key| live.get(&key).copied()).or(same) {
            agreed += 1;
            fates.push((at, Fate::Continues(entry)));
        } else {
            clashed += usize::from(there.is_some());
            known += usize::from(children.times_held(&new[at]) == 1);
            fates.push((at, Fate::Before(next.map_or(end, |&(_, entry)| entry))));
        }
    }
    let drifted = agreed == 0 && 2 * known > spots.len() && are_distinct(rows(new));
    (!drifted && 4 * clashed <= agreed).then_some(fates)
}
