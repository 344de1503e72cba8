//! What may differ from one fetch to the next.

use std::sync::Arc;
use std::time::Duration;

use domloader_core::output::{Content, Extract};
use domloader_core::tuning::Tuning;
use serde::{Deserialize, Serialize};

use crate::event::Steps;
use crate::identity::Identity;

/// The settings of one fetch. Cloning is cheap.
#[derive(Clone)]
pub struct Options {
    pub fetcher: Fetcher,
    pub content: Content,
    pub extract: Extract,
    /// Whether Markdown opens with the URL, the time and the verdict.
    pub front_matter: bool,
    pub tuning: Tuning,
    /// One deadline for the whole fetch, not counting time in a queue.
    pub timeout: Duration,
    /// Further tries after a failure that may pass.
    pub retries: u32,
    /// The most bytes that an HTTP body may have, once decompressed.
    pub max_body: usize,
    /// Whether to replay and learn A3Node recipes.
    pub a3node: bool,
    pub screenshot: bool,
    pub identity: Arc<Identity>,
    pub steps: Steps,
}

impl Options {
    pub const TIMEOUT: Duration = Duration::from_secs(60);
    pub const RETRIES: u32 = 2;
    pub const MAX_BODY: usize = 64 << 20;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fetcher: Fetcher::default(),
            content: Content::default(),
            extract: Extract::default(),
            front_matter: false,
            tuning: Tuning::DEFAULT,
            timeout: Self::TIMEOUT,
            retries: Self::RETRIES,
            max_body: Self::MAX_BODY,
            a3node: false,
            screenshot: false,
            identity: Arc::default(),
            steps: Steps::default(),
        }
    }
}

/// Which tiers a fetch may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fetcher {
    /// Plain HTTP, then headless Chrome, then visible Chrome, as far as the page needs
    #[default]
    Waterfall,
    /// Plain HTTP only
    Simple,
    /// Headless Chrome only
    Headless,
    /// Visible Chrome only
    Headful,
}

/// A way to get a page, from the cheapest to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Simple,
    Headless,
    Headful,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Simple => "simple",
            Self::Headless => "headless",
            Self::Headful => "headful",
        }
    }
}
