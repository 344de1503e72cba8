//! Whether a page is complete. Every sign of more content opens a lead, and the page is complete only if none is left
//! open. Every tier and every host takes its verdict from a [`Ledger`].

#[cfg(feature = "host")]
mod fault;
mod lead;
#[cfg(feature = "host")]
mod ledger;

#[cfg(feature = "host")]
pub use fault::Fault;
pub use lead::Lead;
#[cfg(feature = "host")]
pub use ledger::{Ledger, Verdict};
