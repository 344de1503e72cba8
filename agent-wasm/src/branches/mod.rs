//! One file for each branch of the tree: a condition, and an action that exhausts the triggers of its kind. A branch
//! that has to remember something has a type of its own for that, which the tree holds.

pub mod accordion;
pub mod frame;
pub mod load_more;
pub mod obstacle;
pub mod pagination;
pub mod probe;
pub mod scroll;
mod status;
pub mod tab;

pub use status::Status;
