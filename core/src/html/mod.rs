//! HTML text to a [`Document`](crate::dom::Document) and back.

mod arena;
mod drafts;
mod freeze;
pub(crate) mod links;
mod parse;
pub mod pictures;
mod serialize;

pub use parse::{Parsed, parse, read};
pub use serialize::serialize;
pub(crate) use serialize::serialize_document;
