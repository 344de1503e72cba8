//! The order in which a reader sees rows and cards that are placed by hand.

use super::item::Item;
use super::places::{DECLARED, MEASURED, STYLED};

/// A placeholder has no place yet, but an empty cell holds its column.
pub fn rank(item: &Item, scale: usize) -> Option<i64> {
    item.places.on[scale].filter(|_| item.size > 0 || item.is_cell()).map(i64::from)
}

/// The items that have content and a place on a scale, in that scale's order. Cards on one line share a measured place.
pub fn ranked(items: &[Item], scale: usize) -> Option<Vec<(i64, usize)>> {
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
    let on_board =
        spots(items).filter(|_| !is_numbered()).map(|spots| spots.into_iter().map(|(_, at)| at).collect::<Vec<_>>());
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

/// Down, then across.
type Spot = (i32, i32);

pub fn spot(item: &Item) -> Option<Spot> {
    item.places.on[STYLED].zip(item.places.across).filter(|_| item.size > 0)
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
