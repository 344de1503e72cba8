//! One file for each branch of the tree: a condition, and an action that exhausts the triggers of its kind.

pub mod accordion;
pub mod frame;
pub mod load_more;
pub mod obstacle;
pub mod pagination;
pub mod scroll;
pub mod tab;
