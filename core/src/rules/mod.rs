//! Words, names in markup, addresses and requests, frame addresses and consent platforms, as data.
//!
//! The build script compiles `core/rules/` into static tables. A user's file has the same format and adds to them.

#[cfg(feature = "host")]
mod file;
mod fold;
mod reading;
mod sense;
mod tables;

#[cfg(feature = "host")]
pub use file::RulesError;
pub(crate) use fold::{digit, numbers};
pub(crate) use reading::Reading;
pub(crate) use sense::{Literal, Mark, Note, Sense, Term, UrlWord};
pub use tables::{Platform, Rules};
