//! What the end-to-end tests and the benchmark stand on: a [`Site`] on loopback, the real binary behind a [`Cli`],
//! and a [`Fetched`] result read as a scraper reads it. `docs/testing.md` shows how they go together.

mod api;
mod cli;
mod extension;
mod fetched;
mod meter;
pub mod mix;
mod pages;
mod process;
mod server;
mod site;
pub mod soak;

pub use cli::{Cli, Run, binary};
pub use extension::scene;
pub use fetched::Fetched;
pub use meter::Meter;
pub use process::Process;
pub use server::{Answer, Call, Server, eventually};
pub use site::{Hit, Site};

/// Fetches `tests/pages/PAGE` in headless Chrome on default settings, and fails if that sprang a trap.
#[track_caller]
pub fn browse(page: &str) -> Fetched {
    browse_with(page, &[])
}

/// As [`browse`], with more flags.
#[track_caller]
pub fn browse_with(page: &str, flags: &[&str]) -> Fetched {
    let site = Site::new();
    let fetched = Cli::new().browse(&site.url(page), flags);
    site.unharmed();
    fetched
}
