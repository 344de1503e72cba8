//! A view as the merge reads it, and the tree of everything that the views have held.

mod item;
mod kept;
mod names;
pub mod order;
pub mod places;
mod summary;

pub(crate) use self::item::Item;
pub use self::item::{are_distinct, each_has_own, items, items_within, main_list, rows, size, with_a_like_sibling};
pub use self::kept::{Children, Entry, Fate, Gain, Intake, closing_trivia, entry_of, is_unchanged};
pub use self::names::{Names, mentions_page};
pub use self::summary::{SHORT, hash, holds, summarize};
