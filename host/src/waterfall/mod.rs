//! One fetch: which tiers it tries, in which order, and which result it keeps.

mod browse;
mod pager;
mod replay;
mod request;
mod yields;

use std::sync::Arc;

use domloader_core::outcome::{Shortfall, StopReason};
use domloader_core::site;
use domloader_core::triage::{self, Inventory, Need};
use request::Landing;
use url::Url;
use yields::{Fault, Yield};

use crate::clock::Clock;
use crate::http::{Failure, Response, Session};
use crate::loader::Shared;
use crate::politeness::{Host, Slot};
use crate::target::Target;
use crate::{Error, ErrorKind, FetchResult, Fetcher, Options, Tier, compute, lock};

/// What the steps of one fetch share.
struct Fetch {
    shared: Arc<Shared>,
    options: Options,
    url: Url,
    domain: String,
    shape: String,
    host: Arc<Host>,
    session: Session,
    clock: Clock,
    warnings: std::sync::Mutex<Vec<String>>,
}

pub(crate) async fn fetch(shared: Arc<Shared>, target: Target, options: &Options) -> Result<FetchResult, Error> {
    let start = |url: Url, timeout| {
        Arc::new(Fetch {
            domain: site::domain(&url),
            shape: site::shape(&url),
            host: shared.hosts.get(&url),
            session: Session::new(options.identity.bound_to(&url, target.authorization.clone())),
            clock: Clock::new(timeout),
            shared: shared.clone(),
            options: options.clone(),
            warnings: Default::default(),
            url,
        })
    };
    let fetch = start(target.url.clone(), options.timeout);
    let outcome = fetch.run().await;
    // A guessed `https:` falls back as an address bar does, but never with something to give away.
    let identity = &fetch.session.identity;
    let may_fall_back = target.guessed_https && identity.headers.is_empty() && identity.cookies.is_empty();
    match outcome {
        Err(error) if may_fall_back && error.kind == ErrorKind::Connection => {
            let mut url = target.url.clone();
            _ = url.set_scheme("http");
            let plain = start(url, fetch.clock.remaining());
            plain.warn(format!("fetched over http, because {error}"));
            plain.run().await.map_err(|_| error)
        }
        outcome => outcome,
    }
}

impl Fetch {
    async fn run(self: &Arc<Self>) -> Result<FetchResult, Error> {
        let best = match self.options.fetcher {
            Fetcher::Simple => self.simple().await,
            Fetcher::Headless => self.browser_only(Tier::Headless).await,
            Fetcher::Headful => self.browser_only(Tier::Headful).await,
            Fetcher::Waterfall if self.shared.attached => self.browser_only(Tier::Headless).await,
            Fetcher::Waterfall => self.waterfall().await,
        }?;
        match &best.shortfall {
            Some(shortfall) => self.log(|| format!("partial ({}): {}", shortfall.reason.name(), shortfall.detail)),
            None => self.log(|| format!("complete, on the {} tier", best.tier.name())),
        }
        let content = self.options.content;
        let result = compute(best.weight, move || best.into_result(content)).await;
        Ok(FetchResult { warnings: std::mem::take(&mut lock(&self.warnings)), ..result })
    }

    async fn simple(self: &Arc<Self>) -> Result<Yield, Error> {
        let _slot = self.http_slot().await;
        let landing = self.load(&self.url).await.map_err(|failure| failure.error)?;
        Ok(self.follow_pager(landing).await.0)
    }

    async fn browser_only(self: &Arc<Self>, tier: Tier) -> Result<Yield, Error> {
        let slot = self.browser_turn().await?;
        let visited = self.visit(tier, self.options.tuning).await?;
        drop(slot);
        match visited {
            Some(visited) => Ok(visited),
            None => self.simple().await,
        }
    }

    async fn waterfall(self: &Arc<Self>) -> Result<Yield, Error> {
        let known = self.shared.tiers.recall(&self.domain, &self.shape);
        known.warning.iter().for_each(|warning| self.warn(warning.clone()));
        if known.start != Tier::Simple
            && let Some(visited) = self.cached_browser(known.start).await?
        {
            return Ok(visited);
        }
        let slot = self.http_slot().await;
        let landing = match self.load(&self.url).await {
            Ok(landing) => landing,
            Err(Failure { error, hung_up: true, .. }) => {
                drop(slot);
                self.log(|| format!("{error}; trying a browser"));
                return self.browser_only(Tier::Headless).await.map_err(|_| error);
            }
            Err(failure) => return Err(failure.error),
        };
        let assumed_static = match &landing.need {
            Need::Nothing => false,
            Need::Check { template: Some(template) } if known.http_suffices_for(template) => true,
            _ => {
                drop(slot);
                return self.escalate(landing).await;
            }
        };
        self.stay_on_http(landing, slot, assumed_static).await
    }

    /// None where the cached tier is of no use for this URL, or on this machine.
    async fn cached_browser(self: &Arc<Self>, tier: Tier) -> Result<Option<Yield>, Error> {
        self.log(|| format!("the {} tier is cached for {}", tier.name(), self.domain));
        let _slot = self.browser_turn().await?;
        let visited = match self.browse(tier).await {
            Ok(Some(visited)) => visited,
            Ok(None) => return Ok(None),
            Err(error) if matches!(error.kind, ErrorKind::NoChrome | ErrorKind::NoDisplay) => {
                self.warn(format!("the cached {} tier is not available: {error}", tier.name()));
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        if visited.fault.is_none() && visited.tier > tier {
            self.shared.tiers.browser_won(&self.domain, &self.shape, None, visited.tier);
        } else if visited.shortfall.is_none() && visited.document().is_some_and(triage::is_inert) {
            self.shared.tiers.http_sufficed(&self.domain, &self.shape, None);
        }
        Ok(Some(visited))
    }

    /// Finishes over HTTP, unless a later page of the list turns out to need a browser.
    async fn stay_on_http(
        self: &Arc<Self>,
        landing: Landing,
        slot: Slot,
        assumed_static: bool,
    ) -> Result<Yield, Error> {
        let (mut gathered, wants_browser) = self.follow_pager(landing).await;
        drop(slot);
        gathered.assumed_static = assumed_static;
        if !wants_browser {
            if gathered.fault.is_none() {
                self.shared.tiers.http_sufficed(&self.domain, &self.shape, None);
            }
            return Ok(gathered);
        }
        let _slot = self.browser_slot().await;
        Ok(match self.browse(Tier::Headless).await {
            Ok(Some(visited)) => gathered.or_better(visited),
            Ok(None) => gathered,
            Err(error) => {
                self.warn(error.message);
                gathered
            }
        })
    }

    /// The page needs a browser, or only a browser can tell whether it does.
    async fn escalate(self: &Arc<Self>, landing: Landing) -> Result<Yield, Error> {
        self.shared.headless.warm();
        let template = match &landing.need {
            Need::Check { template } => template.clone(),
            _ => None,
        };
        self.log(|| match &landing.need {
            Need::Browser(reason) => format!("a browser is needed: {reason}"),
            _ => "the page has scripts, and its template has not been checked in a browser".into(),
        });
        let has_pager = !landing.next.is_empty();
        let document = landing.page.document().filter(|_| landing.page.fault.is_none()).cloned();
        // The tree is let go, since many fetches may be waiting for a browser, and the bytes are far smaller.
        let Landing { response, .. } = { landing };
        let before = compute(response.body.len(), move || document.map(|document| Inventory::of(&document))).await;

        let slot = self.browser_slot().await;
        if let Some(template) = &template {
            let is_known = self.shared.tiers.recall(&self.domain, &self.shape).http_suffices_for(template);
            if is_known || has_pager && self.first_page_is_static(before.as_ref()).await {
                if !is_known {
                    self.shared.tiers.http_sufficed(&self.domain, &self.shape, Some(template));
                }
                drop(slot);
                let slot = self.http_slot().await;
                return self.stay_on_http(self.land(response).await?, slot, is_known).await;
            }
        }
        let visited = self.browse(Tier::Headless).await;
        drop(slot);
        match visited {
            Ok(Some(visited)) if visited.fault.is_none() && !visited.is_behind(before.as_ref()) => {
                self.remember(&visited, before.as_ref(), template.as_deref());
                Ok(visited)
            }
            visited => self.fall_back(response, visited).await,
        }
    }

    /// Checks one page of a linked list in the browser, so that the others can come over HTTP.
    async fn first_page_is_static(&self, before: Option<&Inventory>) -> bool {
        let tuning = domloader_core::tuning::Tuning { max_pages: 1, ..self.options.tuning };
        let Ok(Some(visited)) = self.visit(Tier::Headless, tuning).await else { return false };
        let is_finished = visited.shortfall.as_ref().is_none_or(|shortfall| shortfall.reason == StopReason::MaxPages);
        is_finished && !visited.reacts_to_scroll && !visited.adds_to(before)
    }

    fn remember(&self, visited: &Yield, before: Option<&Inventory>, template: Option<&str>) {
        if visited.adds_to(before) {
            self.shared.tiers.browser_won(&self.domain, &self.shape, template, visited.tier);
        } else if visited.shortfall.is_none() && visited.abandoned.is_empty() && !visited.reacts_to_scroll {
            self.log(|| "the browser added nothing".into());
            self.shared.tiers.http_sufficed(&self.domain, &self.shape, template);
        }
    }

    /// The browser gave no good page, so what HTTP brought may be the best there is.
    async fn fall_back(
        self: &Arc<Self>,
        response: Response,
        visited: Result<Option<Yield>, Error>,
    ) -> Result<Yield, Error> {
        let _slot = self.http_slot().await;
        let (mut plain, _) = self.follow_pager(self.land(response).await?).await;
        let unchecked =
            |reason, why: &str| Shortfall::new(reason, format!("this is the page without its scripts: {why}"));
        match visited {
            Err(error) if plain.fault == Some(Fault::Empty) => return Err(error),
            Err(error) => {
                let reason =
                    if error.kind == ErrorKind::Timeout { StopReason::Timeout } else { StopReason::LoadFailed };
                plain.shortfall.get_or_insert_with(|| unchecked(reason, &error.message));
                self.warn(error.message);
            }
            Ok(Some(visited)) if plain.fault.is_some() => return Ok(plain.or_better(visited)),
            Ok(Some(visited)) => {
                plain.shortfall = visited.shortfall.map(|shortfall| unchecked(shortfall.reason, &shortfall.detail));
            }
            Ok(None) => {}
        }
        Ok(plain)
    }

    async fn http_slot(&self) -> Slot {
        self.clock.queued(self.host.http_slot(&self.shared.http_slots)).await
    }

    async fn browser_slot(&self) -> Slot {
        self.clock.queued(self.host.browser_slot(&self.shared.browser_slots)).await
    }

    /// A slot for a fetch that begins in the browser, and so has not been through robots.txt and the host's pace.
    async fn browser_turn(&self) -> Result<Slot, Error> {
        let slot = self.browser_slot().await;
        self.obey_robots(&self.url).await?;
        self.host.turn(&self.clock).await;
        Ok(slot)
    }

    fn log(&self, text: impl FnOnce() -> String) {
        if self.options.steps.is_logging() {
            self.options.steps.log(text());
        }
    }

    fn warn(&self, text: String) {
        self.log(|| text.clone());
        lock(&self.warnings).push(text);
    }

    /// Behind our proxy a client sees only a closed connection, and the proxy knows why.
    fn proxy_failure(&self, url: &Url, error: &Error) -> Option<Error> {
        self.shared.proxy.as_ref().filter(|_| error.kind == ErrorKind::Connection)?.failure(url)
    }
}
