//! What the agent in the page and its hosts both need, written once and built for native and WASM targets.
//!
//! Nothing here touches a browser, a socket or a file. The `host` feature adds what only a host needs.

pub mod effects;
pub mod judge;
pub mod list;
pub mod markup;
pub mod outcome;
pub mod pace;
pub mod party;
pub mod patience;
pub mod protocol;
pub mod recipe;
pub mod rules;
mod target;
pub mod tuning;
pub mod verdict;

#[cfg(feature = "host")]
pub mod dom;
#[cfg(feature = "host")]
pub mod html;
#[cfg(feature = "host")]
pub mod journal;
#[cfg(feature = "host")]
pub mod merge;
#[cfg(feature = "host")]
pub mod output;
#[cfg(feature = "host")]
pub mod session;
#[cfg(feature = "host")]
pub mod site;
#[cfg(feature = "host")]
pub mod triage;
#[cfg(feature = "host")]
pub mod view;
