//! One fetch: which tiers it tries, in which order, and which result it keeps.

mod browse;
mod fetch;
mod pager;
mod replay;
mod request;
mod retry;
mod room;
mod scouts;
mod shared;
mod tier_result;

use std::sync::Arc;

use domloader_core::outcome::StopReason;
use domloader_core::triage::{self, Inventory, Need, Reason};
use domloader_core::tuning::Skip;
use domloader_core::verdict::{Fault, Lead, Ledger};
use fetch::Fetch;
use request::Landing;
pub(crate) use room::Room;
pub(crate) use scouts::Scouts;
pub(crate) use shared::Shared;
use tier_result::TierResult;

use crate::browser::Files;
use crate::http::{Failure, Response};
use crate::politeness::Slot;
use crate::state::Recollection;
use crate::target::Target;
use crate::{Error, ErrorKind, FetchResult, Fetcher, Options, Tier, compute, lock};

pub(crate) async fn fetch(shared: Arc<Shared>, target: Target, options: &Options) -> Result<FetchResult, Error> {
    let fetch = Fetch::new(shared.clone(), &target, options.clone());
    let outcome = fetch.run().await;
    // A guessed `https:` falls back as an address bar does, but never with something to give away.
    let may_fall_back = target.guessed_https && fetch.session.identity.is_anonymous();
    match outcome {
        Err(error) if may_fall_back && error.kind == ErrorKind::Connection => {
            let mut target = target;
            _ = target.url.set_scheme("http");
            let plain = Fetch::new(shared, &target, Options { timeout: fetch.clock.remaining(), ..options.clone() });
            plain.warn(format!("fetched over http, because {error}"));
            plain.run().await.map_err(|_| error)
        }
        outcome => outcome,
    }
}

/// The bytes of a file such as a sitemap, over HTTP and whatever type they are served as.
pub(crate) async fn download(shared: Arc<Shared>, target: Target, options: &Options) -> Result<Vec<u8>, Error> {
    let fetch = Fetch::new(shared, &target, options.clone());
    let _slot = fetch.http_slot().await;
    let Landing { response, page, .. } = fetch.load(&fetch.url).await.map_err(|failure| failure.error)?;
    page.ledger.leads().first().map_or(Ok(response.body), |lead| Err(Error::new(ErrorKind::Connection, &lead.seen)))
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
        match best.ledger.leads().first() {
            Some(lead) => self.log(|| format!("partial ({}): {}", lead.reason.name(), lead.seen)),
            None => self.log(|| format!("complete, on the {} tier", best.tier.name())),
        }
        let fetch = self.clone();
        self.admit(best.weight).await;
        let mut result = compute(best.weight, move || best.into_result(&fetch.options, &fetch.shared.rules)).await;
        result.warnings.splice(..0, lock(&self.warnings).drain(..));
        Ok(result)
    }

    async fn simple(self: &Arc<Self>) -> Result<TierResult, Error> {
        let _slot = self.http_slot().await;
        let landing = self.load(&self.url).await.map_err(|failure| failure.error)?;
        Ok(self.follow_pager(landing).await.0)
    }

    async fn browser_only(self: &Arc<Self>, tier: Tier) -> Result<TierResult, Error> {
        let _slot = self.browser_turn().await?;
        let visited = self.visit(tier, self.options.tuning, Files::Taken).await?;
        visited.ok_or_else(|| {
            Error::new(ErrorKind::Browser, format!("{} led to a file, which Chrome did not hand over", self.url))
        })
    }

    async fn waterfall(self: &Arc<Self>) -> Result<TierResult, Error> {
        let known = self.shared.tiers.recall(&self.domain, &self.shape);
        known.warning.iter().for_each(|warning| self.warn(warning.clone()));
        let party = self.shared.scouts.join(&self.domain, &self.shape);
        let is_new = known.start == Tier::Simple && !known.knows_shape();
        let start = if is_new && self.clock.queued(party.needs_browser()).await { Tier::Headless } else { known.start };
        if start != Tier::Simple
            && let Some(visited) = self.cached_browser(start).await?
        {
            return Ok(visited);
        }
        let slot = self.http_slot().await;
        let loaded = self.load(&self.url).await;
        // A block may be that one request's, and says nothing of the pages.
        let need = loaded.as_ref().ok().map(|landing| &landing.need);
        party.report(matches!(need, Some(Need::Browser(reason)) if !matches!(reason, Reason::Blocked)));
        let landing = match loaded {
            Ok(landing) => landing,
            Err(Failure { error, browser_may_cope: true, .. }) => {
                drop(slot);
                self.log(|| format!("{error}; trying a browser"));
                return self.browser_only(Tier::Headless).await.map_err(|_| error);
            }
            Err(failure) => return Err(failure.error),
        };
        let assumed_static = match &landing.need {
            Need::Nothing => false,
            Need::Check { template: Some(template) } if self.is_spared_a_check(&known, template) => true,
            _ => {
                drop(slot);
                return self.escalate(landing).await;
            }
        };
        self.stay_on_http(landing, slot, assumed_static).await
    }

    /// None where the cached tier is of no use for this URL, or on this machine.
    async fn cached_browser(self: &Arc<Self>, tier: Tier) -> Result<Option<TierResult>, Error> {
        use ErrorKind::{Browser, Certificate, NoChrome, NoDisplay};
        self.log(|| format!("the {} tier is cached for {}", tier.name(), self.domain));
        let _slot = self.browser_turn().await?;
        let visited = match self.browse(tier).await {
            Ok(Some(visited)) => visited,
            Ok(None) => return Ok(None),
            // HTTP may do better, and it trusts other certificates than Chrome.
            Err(error) if matches!(error.kind, NoChrome | NoDisplay | Browser | Certificate) => {
                self.warn(format!("the cached {} tier is not available: {error}", tier.name()));
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        if visited.fault().is_none() && visited.tier > tier {
            self.shared.tiers.browser_won(&self.domain, &self.shape, visited.tier);
        } else if visited.ledger.is_clear() && visited.document().is_some_and(triage::is_inert) {
            self.http_sufficed(None);
        }
        Ok(Some(visited))
    }

    /// Finishes over HTTP, unless a later page of the list turns out to need a browser.
    async fn stay_on_http(
        self: &Arc<Self>,
        landing: Landing,
        slot: Slot,
        assumed_static: bool,
    ) -> Result<TierResult, Error> {
        let (mut gathered, wants_browser) = self.follow_pager(landing).await;
        drop(slot);
        gathered.assumed_static = assumed_static;
        if !wants_browser {
            if gathered.fault().is_none() {
                self.http_sufficed(None);
            }
            return Ok(gathered);
        }
        let _slot = self.browser_slot().await;
        Ok(match self.browse(Tier::Headless).await {
            Ok(Some(visited)) => gathered.unchecked(&visited.ledger).or_better(visited, &self.shared.rules),
            Ok(None) => gathered,
            Err(error) => self.without_browser(gathered, error),
        })
    }

    /// The page needs a browser, or only a browser can tell whether it does.
    async fn escalate(self: &Arc<Self>, landing: Landing) -> Result<TierResult, Error> {
        self.shared.headless.warm();
        let template = match &landing.need {
            Need::Check { template } => template.clone(),
            _ => None,
        };
        self.log(|| match &landing.need {
            Need::Browser(reason) => format!("a browser is needed: {reason}"),
            _ => "the page has scripts, and its template has not been checked in a browser".into(),
        });
        let has_pager = !landing.links.next.is_empty() || landing.links.opens_midway;
        let has_link = landing.links.next.iter().any(|link| !link.is_guess());
        let is_proven =
            |template: &str| self.shared.tiers.recall(&self.domain, &self.shape).http_suffices_for(template);
        let is_sample = template.as_deref().is_some_and(is_proven);
        let document = landing.page.document().filter(|_| landing.page.fault().is_none()).cloned();
        // The tree is let go, since many fetches may be waiting for a browser, and the bytes are far smaller.
        let Landing { response, .. } = { landing };
        let rules = self.shared.rules.clone();
        let before =
            compute(response.body.len(), move || document.map(|document| Inventory::of(&document, &rules))).await;

        let slot = self.browser_slot().await;
        if let Some(template) = &template {
            // Another fetch may have checked the template while this one waited.
            let is_known = !is_sample && is_proven(template);
            if is_known || has_pager && self.first_page_is_static(before.as_ref()).await {
                if !is_known {
                    self.http_sufficed(Some(template));
                }
                drop(slot);
                let slot = self.http_slot().await;
                return self.stay_on_http(self.land(response).await?, slot, is_known).await;
            }
        }
        let visited = self.browse(Tier::Headless).await;
        drop(slot);
        match visited {
            Ok(Some(visited)) if visited.fault().is_none() && !visited.is_behind(before.as_ref()) => {
                self.remember(&visited, before.as_ref(), template.as_deref());
                // The scripts may have taken the way to the other pages away.
                let has_turned = visited.acts.iter().any(|act| act.kind.extends_list() && act.rows > 0);
                if has_link && !has_turned { self.fall_back(response, Ok(Some(visited))).await } else { Ok(visited) }
            }
            visited => self.fall_back(response, visited).await,
        }
    }

    /// Checks one page of a linked list in the browser, so that the others can come over HTTP.
    async fn first_page_is_static(&self, before: Option<&Inventory>) -> bool {
        let tuning = domloader_core::tuning::Tuning { max_pages: 1, ..self.options.tuning };
        let Ok(Some(visited)) = self.visit(Tier::Headless, tuning, Files::Left).await else { return false };
        let is_finished = visited.ledger.leads().iter().all(|lead| lead.reason == StopReason::MaxPages);
        is_finished && !visited.is_dynamic && !visited.adds_to(before)
    }

    /// Whether HTTP is known to suffice for this template, and this page is not one of those that are checked anyway.
    fn is_spared_a_check(&self, known: &Recollection, template: &str) -> bool {
        known.http_suffices_for(template) && !self.shared.tiers.is_sample_due(&self.domain, &self.shape, template)
    }

    /// Only what the visit has proved is remembered, and what it has not proved is forgotten.
    fn remember(&self, visited: &TierResult, before: Option<&Inventory>, template: Option<&str>) {
        let adds = visited.adds_to(before);
        if !adds && visited.ledger.is_clear() && visited.refused.is_empty() && !visited.is_dynamic {
            self.log(|| "the browser added nothing, and the page asked for nothing".into());
            return self.http_sufficed(template);
        }
        template.into_iter().for_each(|template| self.shared.tiers.revoke(&self.domain, &self.shape, template));
        if adds {
            self.shared.tiers.browser_won(&self.domain, &self.shape, visited.tier);
        }
    }

    /// A visit that left something alone has not shown that there is nothing behind it.
    fn http_sufficed(&self, template: Option<&str>) {
        if self.options.tuning.skip == Skip::NOTHING {
            self.shared.tiers.http_sufficed(&self.domain, &self.shape, template);
        }
    }

    /// The browser gave no good page, so what HTTP brought may be the best there is.
    async fn fall_back(
        self: &Arc<Self>,
        response: Response,
        visited: Result<Option<TierResult>, Error>,
    ) -> Result<TierResult, Error> {
        let _slot = self.http_slot().await;
        let landing = self.land(response).await?;
        // The browser has had its turn at what the first page needs.
        let need = if matches!(visited, Ok(Some(_))) { Need::Nothing } else { landing.need.clone() };
        let (plain, _) = self.follow_pager(Landing { need, ..landing }).await;
        match visited {
            Err(error) if plain.fault() == Some(Fault::Empty) => Err(error),
            Err(error) => Ok(self.without_browser(plain, error)),
            Ok(Some(visited)) if plain.fault().is_some() => Ok(plain.or_better(visited, &self.shared.rules)),
            Ok(Some(visited)) => Ok(self.larger(plain, visited)),
            Ok(None) => Ok(plain),
        }
    }

    /// What HTTP brought, unless the browser has all its rows. If each has what the other lacks, neither is whole.
    fn larger(&self, plain: TierResult, visited: TierResult) -> TierResult {
        let held = plain.document().map(|document| Inventory::of(document, &self.shared.rules));
        let lacks_pages = plain.pages > visited.pages && held.as_ref().is_some_and(|held| held.size() > visited.size());
        if visited.fault().is_none() && !lacks_pages && !visited.is_behind(held.as_ref()) {
            return visited;
        }
        let mut plain = TierResult { refused: visited.refused.clone(), ..plain };
        // Where only the pager failed in the browser, its links have made up for that.
        let is_made_up_for = |lead: &Lead| lead.is_of_pager && lead.reason == StopReason::LoadFailed;
        if !lacks_pages || !visited.ledger.leads().iter().all(is_made_up_for) {
            plain = plain.unchecked(&visited.ledger);
        }
        if visited.fault().is_none() && visited.is_dynamic && visited.adds_to(held.as_ref()) {
            let lead = Lead::new(StopReason::Unverified, "the page's scripts take rows away, and add other content");
            plain
                .ledger
                .open(lead.advising("this is the page without its scripts; --fetcher headless gives it with them"));
        }
        plain
    }

    fn without_browser(&self, plain: TierResult, error: Error) -> TierResult {
        let reason = match error.kind {
            ErrorKind::Timeout => StopReason::Timeout,
            ErrorKind::TooLarge => StopReason::MaxMemory,
            _ => StopReason::LoadFailed,
        };
        self.warn(error.message.clone());
        let mut browser = Ledger::default();
        browser.open(Lead::new(reason, error.message));
        plain.unchecked(&browser)
    }

    /// A slot for a fetch that begins in the browser, and so has not been through robots.txt and the host's pace.
    async fn browser_turn(&self) -> Result<Slot, Error> {
        let slot = self.browser_slot().await;
        self.obey_robots(&self.url).await?;
        self.host.turn(&self.clock).await?;
        Ok(slot)
    }
}
