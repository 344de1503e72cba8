//! Give it a URL and get the whole page.

pub mod browser;
mod error;
pub mod event;
pub mod identity;

pub use error::{Error, ErrorKind};
