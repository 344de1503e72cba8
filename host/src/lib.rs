//! Give it a URL and get the whole page: over plain HTTP where that suffices, and through Chrome where it does not.
//!
//! ```no_run
//! # async fn example() -> Result<(), domloader::Error> {
//! let loader = domloader::Loader::builder().build()?;
//! let result = loader.fetch("https://example.com/shop", &domloader::Options::default()).await;
//! if result.complete {
//!     println!("{}", result.html.unwrap_or_default());
//! }
//! loader.close().await;
//! # Ok(()) }
//! ```

pub mod browser;
pub mod cli;
mod clock;
mod error;
pub mod event;
mod http;
pub mod identity;
mod loader;
mod mcp;
mod options;
mod overrides;
mod politeness;
mod proxy;
mod result;
pub mod service;
pub mod state;
mod target;
mod tasks;
mod waterfall;

pub use domloader_core::outcome::{Act, Kind, Refusal, StopReason};
pub use domloader_core::output::{Content, Extract, ListSummary, Metadata};
pub use domloader_core::recipe::{Plan, Recipe};
pub use domloader_core::rules::Rules;
pub use domloader_core::tuning::{Settle, Skip, Tuning};
pub use domloader_core::verdict::Lead;
pub use error::{Error, ErrorKind};
pub use loader::{Builder, Loader};
pub use options::{Fetcher, Options, Tier};
pub use overrides::Overrides;
pub use politeness::Politeness;
pub use proxy::{Guard, Upstream};
pub use result::FetchResult;
pub use state::{A3NodeStorage, RecipeSummary};
pub(crate) use tasks::{compute, joined, lock};

/// The settings of every property test: quick and repeatable. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(128) }
}
