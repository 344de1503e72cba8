//! The library's front door.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use domloader_core::rules::Rules;
use futures_util::FutureExt;
use tokio::sync::Semaphore;

use crate::browser::{Browser, Launch, Mode};
use crate::politeness::{Hosts, Robots};
use crate::proxy::Proxy;
use crate::state::{A3NodeStorage, Tiers};
use crate::target::{self, Target};
use crate::waterfall::{Room, Scouts, Shared};
use crate::{Error, ErrorKind, FetchResult, Guard, Options, Politeness, Upstream, http, state, waterfall};

const HTTP_CONCURRENCY: usize = 64;

/// The settings that all fetches of a [`Loader`] share.
#[derive(Default)]
pub struct Builder {
    state_dir: Option<PathBuf>,
    chrome: Option<PathBuf>,
    cdp: Option<String>,
    concurrency: Option<usize>,
    upstream: Upstream,
    guard: Option<Guard>,
    politeness: Politeness,
    rules: Option<Rules>,
}

impl Builder {
    /// Where the tier cache and recipes are kept; `.yosoi` by default.
    pub fn state_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { state_dir: Some(folder.into()), ..self }
    }

    /// The browser to start, rather than the one that `CHROME` names or that is found in the usual places.
    pub fn chrome(self, program: impl Into<Option<PathBuf>>) -> Self {
        Self { chrome: program.into(), ..self }
    }

    /// The DevTools address of a running Chrome to use. The waterfall then skips HTTP, which lacks its session.
    pub fn cdp(self, address: impl Into<Option<String>>) -> Self {
        Self { cdp: address.into(), ..self }
    }

    /// Fetches at once over HTTP, and as many again in the browser. By default it suits the machine.
    pub fn concurrency(self, fetches: impl Into<Option<usize>>) -> Self {
        Self { concurrency: fetches.into(), ..self }
    }

    pub fn proxy(self, upstream: Upstream) -> Self {
        Self { upstream, ..self }
    }

    /// Forbids connections to addresses that are not public, on every tier.
    pub fn guard(self, guard: impl Into<Option<Guard>>) -> Self {
        Self { guard: guard.into(), ..self }
    }

    pub fn politeness(self, politeness: Politeness) -> Self {
        Self { politeness, ..self }
    }

    pub fn rules(self, rules: impl Into<Option<Rules>>) -> Self {
        Self { rules: rules.into(), ..self }
    }

    /// Needs no runtime, and starts no browser.
    pub fn build(self) -> Result<Loader, Error> {
        if self.cdp.is_some() && (self.guard.is_some() || matches!(self.upstream, Upstream::Url(_))) {
            let message = "a running Chrome (--cdp) would go around a proxy or guard; start it with --proxy-server";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let proxy = Proxy::if_needed(&self.upstream, self.guard)?;
        let relay = proxy.as_ref().map(Proxy::access);
        let attached = self.cdp.is_some();
        let launch = Launch { chrome: self.chrome, cdp: self.cdp, relay, is_for_intranet: false };
        let slots = |default| Arc::new(Semaphore::new(self.concurrency.unwrap_or(default).clamp(1, 1 << 16)));
        let state_dir = self.state_dir.unwrap_or_else(|| state::DEFAULT_DIR.into());
        Ok(Loader(Arc::new(Shared {
            client: http::Client::new(relay),
            headless: Browser::new(Mode::Headless, launch.clone()),
            headful: Browser::new(Mode::Headful, launch),
            attached,
            http_slots: slots(HTTP_CONCURRENCY),
            browser_slots: slots(browser_concurrency()),
            room: Room::default(),
            scouts: Scouts::default(),
            hosts: Arc::new(Hosts::new(self.politeness)),
            robots: self.politeness.respect_robots.then(Robots::default),
            tiers: Tiers::new(&state_dir),
            recipes: A3NodeStorage::new(&state_dir),
            rules: Arc::new(self.rules.unwrap_or_default()),
            proxy,
        })))
    }
}

/// Pages spend much of their time waiting, so a core can serve several.
fn browser_concurrency() -> usize {
    (3 * std::thread::available_parallelism().map_or(1, usize::from)).clamp(4, 24)
}

/// Fetches pages. Clones share the browsers, the connections and the limits, and any number of fetches may run at once.
#[derive(Clone)]
pub struct Loader(Arc<Shared>);

impl Loader {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Fetches one page. A failure is a result too, with its `error` set. Dropping the future cancels the fetch.
    pub async fn fetch(&self, url: &str, options: &Options) -> FetchResult {
        let started = Instant::now();
        let fetch = async {
            let target = Target::parse(url)?;
            options.extract.check().map_err(|fault| Error::new(ErrorKind::Usage, fault))?;
            self.0.proxy.iter().for_each(Proxy::start);
            // Boxed, so that a queue of fetches is small whatever the caller keeps them in.
            Box::pin(waterfall::fetch(self.0.clone(), target, options)).await
        };
        let outcome = AssertUnwindSafe(fetch).catch_unwind().await.unwrap_or_else(|_| {
            Err(Error::new(ErrorKind::Internal, "domloader failed on this page; please report it with the URL"))
        });
        let result = outcome.unwrap_or_else(|error| {
            options.steps.log(format!("failed: {error}"));
            FetchResult::failed("", error)
        });
        FetchResult { url: target::shown(url), elapsed_ms: started.elapsed().as_millis() as u64, ..result }
    }

    /// The bytes of a file, under the same identity, proxy and limits as a page.
    pub(crate) async fn download(&self, url: &str, options: &Options) -> Result<Vec<u8>, Error> {
        self.0.proxy.iter().for_each(Proxy::start);
        waterfall::download(self.0.clone(), Target::parse(url)?, options).await
    }

    /// Starts headless Chrome in the background, for a caller who expects to need it.
    pub fn warm(&self) {
        self.0.proxy.iter().for_each(Proxy::start);
        self.0.headless.warm();
    }

    /// Starts headless Chrome if need be, and returns its name and version if it can open a tab.
    pub async fn check_chrome(&self) -> Result<String, Error> {
        self.0.proxy.iter().for_each(Proxy::start);
        self.0.headless.check().await
    }

    pub fn recipes(&self) -> &A3NodeStorage {
        &self.0.recipes
    }

    /// Ends the browsers and finishes writing state. Returns a warning if some of it could not be saved.
    pub async fn close(&self) -> Option<String> {
        tokio::join!(self.0.headless.close(), self.0.headful.close(), self.0.tiers.flush()).2
    }
}
