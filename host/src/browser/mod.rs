//! Chrome, and the agent in its pages.
//!
//! `chrome` starts the browser and `cdp` speaks to it. A visit takes a `tab` from the `pool`, and `events` listens to it.
//! `run` drives the core's session with what it hears, and the `backstop` checks what leaves the tab.

mod agent;
mod backstop;
mod cdp;
mod chrome;
mod context;
mod csp;
mod documents;
mod events;
mod frames;
mod intercept;
mod pages_ahead;
mod pending_scripts;
mod pointer;
mod pool;
mod profile;
mod run;
mod scripts;
mod sockets;
mod tab;
mod tab_event;
mod traces;
mod traffic;
mod wipe;

use std::sync::{Arc, Weak};
use std::time::Duration;

use base64::Engine;
use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::CaptureScreenshotParams;
use domloader_core::html;
use domloader_core::journal::Record;
use domloader_core::outcome::StopReason;
use domloader_core::protocol::Brief;
use domloader_core::recipe::Plan;
use domloader_core::rules::Rules;
use domloader_core::tuning::Tuning;
use domloader_core::verdict::Lead;
use tokio::sync::Semaphore;
use tokio::time::{timeout, timeout_at};
use url::Url;

pub(crate) use self::cdp::gone;
pub use self::chrome::{Launch, Mode, has_display, has_sandbox, locate};
use self::events::Watched;
use self::pool::{Pool, User};
pub use self::scripts::AGENT_WASM;
use self::tab::Tab;
use crate::clock::Clock;
use crate::event::Steps;
use crate::identity::Identity;
use crate::politeness::Hosts;
use crate::{Error, ErrorKind};

/// Visits after the first, each without the controls whose probe changed the page.
const MAX_FRESH_STARTS: usize = 4;
const CHECK_TIME: Duration = Duration::from_secs(20);
const SCREENSHOT_TIME: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Visit {
    pub url: Url,
    pub clock: Arc<Clock>,
    pub hosts: Arc<Hosts>,
    pub browser_slots: Arc<Semaphore>,
    pub tuning: Tuning,
    pub rules: Arc<Rules>,
    pub plan: Option<Plan>,
    pub identity: Arc<Identity>,
    pub max_body: usize,
    pub files: Files,
    pub screenshot: bool,
    pub steps: Steps,
}

/// What becomes of an answer that is no web page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Files {
    /// HTTP has it, or can get it.
    Left,
    Taken,
}

pub(crate) struct Gathered {
    pub final_url: Url,
    pub status: u16,
    pub content_type: String,
    /// The value of the header of that name.
    pub retry_after: Option<String>,
    /// Its document is none when the answer is not HTML, or is a download.
    pub record: Record,
    pub file: Option<Vec<u8>>,
    pub replayed: bool,
    /// A script asked for data or made a frame.
    pub asked_for_data: bool,
    pub screenshot: Option<Vec<u8>>,
}

/// One Chrome, started on first use and shared by concurrent fetches.
pub struct Browser {
    usual: Arc<Pool>,
    /// For the local pages that the usual one would keep from their own servers.
    intranet: Arc<Pool>,
}

impl Browser {
    pub fn new(mode: Mode, launch: Launch) -> Self {
        let intranet = Pool::new(mode, Launch { is_for_intranet: true, ..launch.clone() });
        Self { usual: Pool::new(mode, launch), intranet }
    }

    /// Dropping the future cancels the visit.
    pub(crate) async fn visit(&self, mut visit: Visit) -> Result<Gathered, Error> {
        let length =
            |gathered: &Gathered| gathered.record.document.as_ref().map_or(0, |document| document.root.text().len());
        let mut gathered = self.attempt(&visit, false).await?;
        let must_consent = gathered.record.ending.needs_consent;
        if must_consent {
            visit.steps.log("the page stayed empty without consent; trying again, and accepting");
            match self.attempt(&visit, true).await {
                Ok(accepted) if length(&accepted) > length(&gathered) => gathered = accepted,
                Ok(accepted) if accepted.record.ledger.is_clear() => {}
                _ => gathered
                    .record
                    .ledger
                    .open(Lead::new(StopReason::Obstacle, "the page is empty without consent, and failed with it")),
            }
        }
        for _ in 0..MAX_FRESH_STARTS {
            if !gathered.record.ending.needs_fresh_start {
                break;
            }
            visit.steps.log("a probe changed the page; starting afresh without that control");
            visit.plan.get_or_insert_default().duds.clone_from(&gathered.record.duds);
            match self.attempt(&visit, must_consent).await {
                Ok(fresh) if fresh.record.ledger.is_clear() || length(&fresh) >= length(&gathered) => {
                    gathered = Gathered { replayed: false, ..fresh }
                }
                _ => break,
            }
        }
        Ok(gathered)
    }

    async fn attempt(&self, visit: &Visit, must_consent: bool) -> Result<Gathered, Error> {
        let (mut pool, mut bypass) = (&self.usual, false);
        loop {
            match run_tab(pool, visit, must_consent, bypass).await {
                Err(error) if error == run::shut_out_by_worker() && !bypass => {
                    visit.steps.log(format!("{error}; trying again without it"));
                    bypass = true;
                }
                Err(error) if error == run::shut_out_of_intranet() => {
                    visit.steps.log(format!("{error}; trying again in a Chrome for local pages"));
                    pool = &self.intranet;
                }
                outcome => return outcome,
            }
        }
    }

    /// Starts Chrome in the background.
    pub fn warm(&self) {
        self.usual.warm();
    }

    /// Opens a tab, to see that Chrome works, and returns Chrome's name and version.
    pub async fn check(&self) -> Result<String, Error> {
        let ask = async {
            let user = User { site: String::new(), host: Weak::new(), identity: Arc::default() };
            let tab = self.usual.take(&user).await?;
            let version = tab.session.ask::<serde_json::Value>(GetVersionParams::default()).await?;
            self.usual.warm();
            Ok(version["product"].as_str().unwrap_or("Chrome").to_owned())
        };
        timeout(CHECK_TIME, ask).await.map_err(|_| Error::new(ErrorKind::Browser, "Chrome does not answer"))?
    }

    /// Ends Chrome once the visits under way have.
    pub async fn close(&self) {
        tokio::join!(self.usual.close(), self.intranet.close());
    }
}

async fn run_tab(pool: &Arc<Pool>, visit: &Visit, must_consent: bool, bypass: bool) -> Result<Gathered, Error> {
    let late =
        |_| Error::new(ErrorKind::Timeout, "Chrome was not ready before the deadline; a longer --timeout may help");
    let user = User {
        site: domloader_core::party::site_of(visit.url.as_str()).into(),
        host: Arc::downgrade(&visit.hosts.get(&visit.url)),
        identity: visit.identity.clone(),
    };
    let tab = timeout_at(visit.clock.deadline(), pool.take(&user)).await.map_err(late)??;
    visit.steps.log(if tab.visits == 0 { "tab ready" } else { "tab ready, wiped after an earlier visit" });
    let shares_workers = pool.launch.cdp.is_some();
    // What a service worker of the user's own sends is not ours to pause, so it would lack the headers.
    if bypass || shares_workers && !visit.identity.headers.is_empty() {
        tab.bypass_service_workers();
    }
    let brief = Brief {
        tuning: visit.tuning,
        rules: Rules::clone(&visit.rules),
        plan: visit.plan.clone(),
        logging: visit.steps.is_logging(),
        must_consent,
        shares_workers,
        time_ms: visit.clock.remaining().as_millis().try_into().ok(),
        ..Brief::default()
    };
    let run::Ended { response, record, asked_for_data, watched, is_reusable } =
        run::drive(Watched::new(tab, visit)?, visit, brief).await?;
    let screenshot = if visit.screenshot { screenshot(&watched.tab).await } else { None };
    pool.retire((is_reusable && !bypass).then_some(watched), user);
    Ok(Gathered { asked_for_data, ..Gathered::new(visit, response, record, screenshot) })
}

impl Gathered {
    fn new(visit: &Visit, response: intercept::Response, mut record: Record, screenshot: Option<Vec<u8>>) -> Self {
        let final_url = Url::parse(&response.url).unwrap_or_else(|_| visit.url.clone());
        record.document =
            response.is_shown.then(|| record.document.take().unwrap_or_else(|| html::parse("", &final_url)));
        Self {
            replayed: response.status < 400 && visit.plan.as_ref().is_some_and(|plan| record.followed(plan)),
            final_url,
            status: response.status,
            content_type: response.content_type,
            retry_after: response.retry_after,
            file: response.file,
            record,
            asked_for_data: false,
            screenshot,
        }
    }
}

async fn screenshot(tab: &Tab) -> Option<Vec<u8>> {
    let shot = timeout(SCREENSHOT_TIME, tab.session.ask::<serde_json::Value>(CaptureScreenshotParams::default())).await;
    base64::engine::general_purpose::STANDARD.decode(shot.ok()?.ok()?["data"].as_str()?).ok()
}
