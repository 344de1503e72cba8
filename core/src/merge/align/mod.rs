//! Matches the children of a new view with those that are on the page, and with those that once were.

mod pairing;
mod reappeared;
mod stretch;

pub use self::pairing::{Labels, Pairing};
pub use self::reappeared::find_reappeared;
pub use stretch::changed_stretch;
