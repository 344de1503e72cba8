//! The page as the branches see it: what is on it, how to act on it, and when it has finished reacting.
//!
//! `state` holds the [`Page`]. The files after it in this list each add methods to it, and use only those before them.

pub mod window;

pub mod element;
pub mod guard;
pub mod target;

mod ahead;
pub mod controls;
pub mod gate;
pub mod snapshot;
mod subject;
pub mod waits;

pub mod acting;
pub mod obstacles;
mod regions;

mod state;

mod batch;
mod held;
mod late;

mod settle;

pub mod act;

mod load;
pub mod press;
pub mod probe;

pub use state::Page;
pub use window::{document, known_length, length, url};
