//! Linked pagination over HTTP.
//!
//! The next request leaves before the page in hand is merged, and pages that the pager links to by number are
//! requested side by side. They are still merged only in the order in which each names the next.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use domloader_core::merge::{MEMORY_BUDGET, Merge};
use domloader_core::outcome::{Act, Kind, Shortfall, StopReason};
use domloader_core::protocol::Change;
use domloader_core::triage::{self, Need, Reason};
use tokio::task::JoinSet;
use url::Url;

use super::Fetch;
use super::request::Landing;
use super::yields::Yield;
use crate::event::Progress;
use crate::http::{Body, Failure};
use crate::politeness::Slot;
use crate::{ErrorKind, compute, joined};

/// Pages requested ahead of the next, where the host's limit allows as many.
const LOOKAHEAD: usize = 5;

struct Pager {
    fetch: Arc<Fetch>,
    seen: HashSet<Url>,
    /// A set for each request, because dropping one aborts its task.
    requested: HashMap<Url, JoinSet<Result<Landing, Failure>>>,
    pages: u32,
    rows: u32,
    weight: usize,
    /// What a page that was merged shows to need script.
    unmet: Option<Reason>,
    /// A later page has scripts that the first has not, so nothing is known about them.
    unchecked: bool,
}

impl Fetch {
    /// The page and all that follow it, and whether a browser may get more of the later ones.
    pub(super) async fn follow_pager(self: &Arc<Self>, first: Landing) -> (Yield, bool) {
        let mut pager = Pager {
            fetch: self.clone(),
            seen: [&self.url, &first.page.final_url].into_iter().map(without_fragment).collect(),
            requested: HashMap::new(),
            pages: 1,
            rows: 0,
            weight: first.page.weight,
            unmet: None,
            unchecked: false,
        };
        pager.note(&first.need);
        let mut page = if first.next.is_empty() { first.page } else { pager.follow(first).await };
        if let Some(reason) = &pager.unmet {
            let detail = format!("the page needs a browser: {reason}");
            page.shortfall.get_or_insert(Shortfall::new(StopReason::LoadFailed, detail));
        }
        let has_time = !self.clock.remaining().is_zero();
        (page, has_time && (pager.unmet.is_some() || pager.unchecked))
    }
}

impl Pager {
    async fn follow(&mut self, first: Landing) -> Yield {
        self.request_ahead(&first, self.pages);
        let Landing { mut page, mut next, .. } = first;
        let Some(document) = page.document().cloned() else { return page };
        let (scripts, seen_at_first) = (triage::scripts(&document), self.seen.len());
        let mut merge = compute(page.weight, move || {
            let mut merge = Merge::new();
            merge.add(&document, Change::InPlace);
            merge
        })
        .await;
        let shortfall = loop {
            let Some(url) = self.unseen(&next) else { break merge.shortfall_unless(self.fetch.options.tuning.skip) };
            if let Some(cap) = self.cap(&merge, &url) {
                break Some(cap);
            }
            self.seen.insert(url.clone());
            let landing = match self.arrival(&url).await {
                Ok(landing) => landing,
                Err(shortfall) => break Some(shortfall),
            };
            let landed = without_fragment(&landing.page.final_url);
            if landed != url && !self.seen.insert(landed) {
                continue;
            }
            let foreign = || Shortfall::new(StopReason::LoadFailed, format!("{url} is not a page of the same list"));
            let Some(document) = landing.page.document().cloned() else { break Some(foreign()) };
            self.request_ahead(&landing, self.pages + 1);
            self.unchecked |= !triage::scripts(&document).is_subset(&scripts);
            // Lets the requests leave before this thread turns to merging.
            tokio::task::yield_now().await;
            let gain;
            (gain, merge) = compute(landing.page.weight, move || (merge.add(&document, Change::Page), merge)).await;
            if gain.foreign {
                self.note(&landing.need);
                break Some(foreign());
            }
            if gain.repeat {
                self.fetch.log(|| format!("{url} repeats a page that is already held"));
                continue;
            }
            self.count(&landing, gain.rows);
            next = landing.next;
        };
        self.requested.clear();
        // Where scripts turn the pages, the server may answer a link with page 1 again, or with nothing of use.
        let has_failed = shortfall.as_ref().is_none_or(|shortfall| shortfall.reason == StopReason::LoadFailed);
        if self.pages == 1 && self.seen.len() > seen_at_first && has_failed && !scripts.is_empty() {
            self.unmet.get_or_insert(Reason::Trigger(Kind::Pagination, "next page".into()));
        }
        if self.pages > 1 {
            if let Some(document) = compute(self.weight, move || merge.document()).await {
                page.body = Body::Page(document);
            }
            page.acts.push(Act { kind: Kind::Pagination, cycles: self.pages - 1, target: None, rows: self.rows });
        }
        Yield { shortfall, pages: self.pages, weight: self.weight, ..page }
    }

    fn unseen(&self, next: &[Url]) -> Option<Url> {
        next.iter().map(without_fragment).find(|url| !self.seen.contains(url))
    }

    /// The limit that forbids going on to `next`.
    fn cap(&self, merge: &Merge, next: &Url) -> Option<Shortfall> {
        let (reason, what) = if self.pages >= self.fetch.options.tuning.max_pages {
            (StopReason::MaxPages, "--max-pages")
        } else if merge.retained_bytes() > MEMORY_BUDGET {
            (StopReason::MaxMemory, "the memory budget")
        } else if self.fetch.clock.remaining().is_zero() {
            (StopReason::Timeout, "--timeout")
        } else {
            return None;
        };
        Some(Shortfall::new(reason, format!("{what} was reached after {} pages; the next is {next}", self.pages)))
    }

    /// Requests what follows `landing`, which is page `number`.
    fn request_ahead(&mut self, landing: &Landing, number: u32) {
        let room = self.fetch.options.tuning.max_pages.saturating_sub(number) as usize;
        let (Some(next), Some(document), 1..) = (self.unseen(&landing.next), landing.page.document(), room) else {
            return;
        };
        let later = triage::numbered_after(document, &next);
        self.request(next, None);
        for url in later.iter().take(LOOKAHEAD.min(room - 1)).map(without_fragment) {
            if !self.seen.contains(&url) && !self.requested.contains_key(&url) && self.requested.len() <= LOOKAHEAD {
                let Some(slot) = self.fetch.host.spare_slot(&self.fetch.shared.http_slots) else { break };
                self.request(url, Some(slot));
            }
        }
    }

    fn request(&mut self, url: Url, slot: Option<Slot>) {
        let fetch = self.fetch.clone();
        self.requested.entry(url.clone()).or_insert_with(|| {
            let mut task = JoinSet::new();
            task.spawn(async move {
                let _slot = slot;
                fetch.load(&url).await
            });
            task
        });
    }

    /// The page at `url`, or why the list ends before it.
    async fn arrival(&mut self, url: &Url) -> Result<Landing, Shortfall> {
        let early = match self.requested.remove(url) {
            Some(mut task) => task.join_next().await,
            None => None,
        };
        let outcome = match early {
            Some(outcome) => joined(outcome).await,
            None => self.fetch.load(url).await,
        };
        let shortfall = match outcome {
            Ok(landing) => {
                let Some(shortfall) = landing.page.shortfall.clone() else { return Ok(landing) };
                self.note(&landing.need);
                shortfall
            }
            Err(Failure { error, .. }) => match error.kind {
                ErrorKind::Timeout => Shortfall::new(StopReason::Timeout, error.message),
                ErrorKind::Robots => Shortfall::new(StopReason::Blocked, error.message),
                _ => Shortfall::new(StopReason::LoadFailed, error.message),
            },
        };
        Err(Shortfall::new(shortfall.reason, format!("page {} is missing: {}", self.pages + 1, shortfall.detail)))
    }

    fn count(&mut self, landing: &Landing, rows: u32) {
        self.pages += 1;
        self.rows += rows;
        self.weight += landing.page.weight;
        self.note(&landing.need);
        self.fetch.options.steps.progress(Progress { step: "pagination".into(), rows: self.rows, pages: self.pages });
    }

    fn note(&mut self, need: &Need) {
        if let Need::Browser(reason) = need {
            self.unmet.get_or_insert_with(|| reason.clone());
        }
    }
}

fn without_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}
