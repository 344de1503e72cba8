//! Virtual lists, boards and grids: where the rows now on show belong among those already held.

mod board;
pub mod columns;
pub mod pinned;
mod scale;
mod shift;

pub use self::scale::is_renumbered;
pub use self::shift::{measure_earlier, pair_overlap};
use super::tree::places::{DECLARED, MEASURED, STYLED};
use super::tree::{Children, Fate, Item};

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
    let on_scale = |scale| scale::place(scale, children, old, new, known);
    let on_board = || scrolled.then(|| board::place(children, old, new)).flatten();
    (best..STYLED).find_map(on_scale).or_else(on_board).or_else(|| (STYLED..=MEASURED).find_map(on_scale))
}
