//! HTML text to a [`Document`](crate::dom::Document) and back.

mod arena;
mod parse;
mod serialize;

pub use parse::parse;
pub use serialize::serialize;
