//! A DOM as the judge and the list model read it, whether it is a live page or parsed HTML.

mod element;
#[cfg(feature = "host")]
mod parsed;
pub mod walk;

pub use element::{Element, PIECE_SIZE, Page};
#[cfg(feature = "host")]
pub use parsed::Parsed;
