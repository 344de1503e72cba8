//! Chrome, and the agent in its pages.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use domloader_core::dom::Document;
use domloader_core::outcome::{Act, Shortfall};
use domloader_core::recipe::Plan;
use domloader_core::rules::Rules;
use domloader_core::tuning::Tuning;
use tokio::time::Instant;
use url::Url;

use crate::event::Steps;
use crate::identity::Identity;
use crate::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Headless,
    Headful,
}

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub chrome: Option<PathBuf>,
    /// The DevTools address of a Chrome that the user already runs.
    pub cdp: Option<String>,
    /// Our own in-process HTTP proxy.
    pub proxy: Option<SocketAddr>,
}

pub struct Visit {
    pub url: Url,
    pub deadline: Instant,
    pub tuning: Tuning,
    pub rules: Arc<Rules>,
    pub plan: Option<Plan>,
    pub identity: Arc<Identity>,
    pub screenshot: bool,
    pub steps: Steps,
}

pub struct Gathered {
    pub final_url: Url,
    pub status: u16,
    pub content_type: String,
    /// None when the answer is not HTML, or is a download.
    pub document: Option<Document>,
    /// None when nothing was left to do.
    pub shortfall: Option<Shortfall>,
    pub acts: Vec<Act>,
    pub pages: u32,
    /// Requests that were given up on.
    pub abandoned: Vec<String>,
    pub replayed: bool,
    pub learned: Plan,
    pub reacts_to_scroll: bool,
    pub screenshot: Option<Vec<u8>>,
}

/// One Chrome, started on first use and shared by concurrent fetches.
pub struct Browser {}

impl Browser {
    pub fn new(_mode: Mode, _launch: Launch) -> Self {
        Self {}
    }

    /// Dropping the future cancels the visit.
    pub async fn visit(&self, _visit: Visit) -> Result<Gathered, Error> {
        Err(Error::new(ErrorKind::NoChrome, "no Chrome was found"))
    }

    /// Starts Chrome in the background.
    pub fn warm(&self) {}

    pub async fn close(&self) {}
}
