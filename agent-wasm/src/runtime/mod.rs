//! The plumbing beneath the tree: waiting, JavaScript, the tracker and the host.

pub mod executor;
pub mod glue;
pub mod host;
pub mod tracker;
