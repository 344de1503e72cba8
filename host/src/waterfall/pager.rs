//! Linked pagination over HTTP.
//!
//! The next request leaves before the page in hand is merged, and pages that the pager links to by number are
//! requested side by side. They are still merged only in the order in which each names the next.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use domloader_core::dom::Document;
use domloader_core::list::{self, Evidence, Link, Views};
use domloader_core::markup::Page;
use domloader_core::merge::{Gain, MEMORY_BUDGET, Merge};
use domloader_core::outcome::{Act, Kind, StopReason};
use domloader_core::protocol::Change;
use domloader_core::rules::Rules;
use domloader_core::triage::{self, Links, Need, Reason};
use domloader_core::verdict::Lead;
use tokio::task::JoinSet;
use url::Url;

use super::fetch::Fetch;
use super::request::Landing;
use super::retry::is_transient;
use super::tier_result::TierResult;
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
    /// The page and all that follow it, and whether a browser may get more.
    pub(super) async fn follow_pager(self: &Arc<Self>, first: Landing) -> (TierResult, bool) {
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
        let is_scripted = first.need != Need::Nothing;
        let (mut page, ends) = pager.follow(first).await;
        if let Some(reason) = &pager.unmet {
            let lead = Lead::new(StopReason::LoadFailed, format!("the page needs a browser: {reason}"));
            page.ledger.open(lead.advising("use the waterfall or a browser tier"));
        }
        if page.ledger.is_clear() {
            let (rules, skip) = (self.shared.rules.clone(), self.options.tuning.skip);
            page = compute(page.weight, move || {
                let Some(merged) = page.document().cloned() else { return page };
                let (first, latest) = ends.as_ref().map_or((&merged, &merged), |(first, latest)| (first, latest));
                page.ledger.check_counts(
                    Views { first, latest, merged: &merged, batches: page.pages as usize - 1 },
                    &rules,
                    skip,
                );
                page
            })
            .await;
            pager.unchecked |= is_scripted && !page.ledger.is_clear();
        }
        let has_time = !self.clock.remaining().is_zero();
        (page, has_time && (pager.unmet.is_some() || pager.unchecked))
    }
}

impl Pager {
    /// Gives the first page and the last too, if there are several.
    async fn follow(&mut self, first: Landing) -> (TierResult, Option<(Document, Document)>) {
        let (mut page, mut links) = (first.page, first.links);
        let Some(mut latest) = page.document().cloned() else { return (page, None) };
        let mut midway = None;
        if links.opens_midway {
            match self.rewind(&links).await {
                Ok(Some((start, its_links))) => {
                    (midway, links) = (Some(std::mem::replace(&mut latest, start)), its_links);
                }
                Ok(None) => {}
                Err(lead) => page.ledger.open(lead),
            }
        }
        let mut next = weigh(&latest, links.next, false, &self.fetch.shared.rules);
        if next.is_empty() && midway.is_none() {
            return (page, None);
        }
        self.request_ahead(&latest, &next, self.pages);
        let has_link = next.iter().any(|link| !link.is_guess() && self.is_unseen(link));
        let scripts = triage::scripts(&latest);
        let (mut merge, opening, mut repeats) = (None, latest.clone(), 0);
        let lead = loop {
            let Some((url, link)) = self.unseen(&next) else { break None };
            let is_guess = link.is_guess();
            let cap = self.cap(merge.as_ref(), &url);
            if cap.as_ref().is_some_and(|cap| !is_guess || cap.reason != StopReason::MaxPages) {
                break cap;
            }
            self.seen.insert(url.clone());
            let landing = match self.arrival(&url, is_guess && self.pages == 1).await {
                Ok(Some(landing)) => landing,
                Ok(None) => continue,
                Err(lead) => break Some(lead),
            };
            let landed = without_fragment(&landing.page.final_url);
            if landed != url && !self.seen.insert(landed)
                || is_guess && !self.continues(&latest, &landing, link.evidence).await
            {
                continue;
            } else if cap.is_some() {
                break cap;
            }
            let foreign = || Lead::new(StopReason::LoadFailed, format!("{url} is not a page of the same list"));
            let Some(document) = landing.page.document().cloned() else { break Some(foreign()) };
            let onward = weigh(&document, landing.links.next.clone(), true, &self.fetch.shared.rules);
            self.request_ahead(&document, &onward, self.pages + 1);
            self.unchecked |= !triage::scripts(&document).is_subset(&scripts);
            // Lets the requests leave before this thread turns to merging.
            tokio::task::yield_now().await;
            let view = document.clone();
            let gain = self
                .merged(&mut merge, &opening, landing.page.weight, move |merge| merge.add(&view, Change::Page))
                .await;
            if gain.foreign {
                self.note(&landing.need);
                break Some(foreign());
            }
            if gain.repeat {
                self.fetch.log(|| format!("{url} repeats a page that is already held"));
                // Two pages of a list may be equal, so it ends only if the one after them is equal too.
                repeats += 1;
                if repeats == 1 && list::are_twins(&latest, &document, &self.fetch.shared.rules) {
                    next.splice(..0, onward);
                }
                continue;
            }
            self.count(&landing, gain.rows);
            (next, latest, repeats) = (onward, document, 0);
        };
        self.requested.clear();
        if let Some(midway) = midway {
            let gain = self.merged(&mut merge, &opening, page.weight, move |merge| merge.catch_up(&midway)).await;
            self.pages += u32::from(gain.rows > 0);
        }
        // Where scripts turn the pages, the server may answer a link with page 1 again, or with nothing of use.
        let has_failed = lead.as_ref().is_none_or(|lead| lead.reason == StopReason::LoadFailed);
        if self.pages == 1 && has_link && has_failed && !scripts.is_empty() {
            self.unmet.get_or_insert(Reason::Trigger(Kind::Pagination, "next page".into()));
        }
        lead.into_iter().for_each(|lead| page.ledger.open(lead));
        if let Some(merge) = merge.filter(|_| self.pages > 1) {
            if let Some(document) = compute(self.weight, move || merge.document()).await {
                page.body = Body::Page(document);
            }
            page.acts.push(Act { kind: Kind::Pagination, cycles: self.pages - 1, target: None, rows: self.rows });
        }
        (TierResult { pages: self.pages, weight: self.weight, ..page }, (self.pages > 1).then_some((opening, latest)))
    }

    /// The list's first page, for one that has opened further on. None if the way there needs a browser.
    async fn rewind(&mut self, links: &Links) -> Result<Option<(Document, Links)>, Lead> {
        let (mut start, mut way) = (None, links.first.clone());
        for _ in 1..self.fetch.options.tuning.max_pages {
            let Some(url) = way.take().and_then(|url| url.parse().ok()).map(|url| without_fragment(&url)) else {
                break;
            };
            let landing = self.arrival(&url, false).await.map_err(|lead| Lead {
                seen: format!("the list opens past its first page, and {url} could not be loaded"),
                ..lead
            })?;
            let Some((document, landing)) =
                landing.and_then(|landing| Some((landing.page.document()?.clone(), landing)))
            else {
                break;
            };
            self.note(&landing.need);
            // The way forward leads through the page that was asked for.
            self.seen = HashSet::from([url]);
            way.clone_from(&landing.links.first);
            start = Some((document, landing.links));
        }
        match way {
            Some(_) => Err(Lead::new(StopReason::MaxPages, "the list has earlier pages than --max-pages allows")),
            None => Ok(start),
        }
    }

    /// Merges a later page. The merge is made only then, from the `opening` page, since most lists have just that.
    async fn merged(
        &self,
        merge: &mut Option<Merge>,
        opening: &Document,
        weight: usize,
        add: impl FnOnce(&mut Merge) -> Gain + Send + 'static,
    ) -> Gain {
        let (held, opening, rules) = (merge.take(), opening.clone(), self.fetch.shared.rules.clone());
        let add = move || {
            let mut merge = held.unwrap_or_else(|| {
                let mut merge = Merge::new(rules);
                merge.add(&opening, Change::InPlace);
                merge
            });
            (add(&mut merge), Some(merge))
        };
        let gain;
        (gain, *merge) = compute(weight, add).await;
        gain
    }

    async fn continues(&self, page: &Document, landing: &Landing, evidence: Evidence) -> bool {
        let (page, rules, url) = (page.clone(), self.fetch.shared.rules.clone(), landing.page.final_url.clone());
        let Some(next) = landing.page.document().cloned() else { return false };
        let continues = compute(landing.page.weight, move || list::continues(&page, &next, evidence, &rules)).await;
        self.fetch
            .log(|| format!("probe: {url} {} the list", if continues { "continues" } else { "does not continue" }));
        continues
    }

    fn is_unseen(&self, link: &Link) -> bool {
        self.unseen(std::slice::from_ref(link)).is_some()
    }

    /// The first of these that has not been asked for, and its address without a fragment.
    fn unseen(&self, next: &[Link]) -> Option<(Url, Link)> {
        let mut links = next.iter().filter_map(|link| Some((without_fragment(&link.url.parse().ok()?), link.clone())));
        links.find(|(url, _)| !self.seen.contains(url))
    }

    /// The limit that forbids going on to `next`.
    fn cap(&self, merge: Option<&Merge>, next: &Url) -> Option<Lead> {
        let (reason, what) = if self.pages >= self.fetch.options.tuning.max_pages {
            (StopReason::MaxPages, "--max-pages")
        } else if merge.is_some_and(|merge| merge.retained_bytes() > MEMORY_BUDGET) {
            (StopReason::MaxMemory, "the memory budget")
        } else if self.fetch.clock.remaining().is_zero() {
            (StopReason::Timeout, "--timeout")
        } else {
            return None;
        };
        Some(Lead::new(reason, format!("{what} was reached after {} pages; the next is {next}", self.pages)))
    }

    /// Requests what follows `document`, which is page `number`.
    fn request_ahead(&mut self, document: &Document, next: &[Link], number: u32) {
        let room = self.fetch.options.tuning.max_pages.saturating_sub(number) as usize;
        let (Some((next, _)), 1..) = (self.unseen(next), room) else { return };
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

    /// The page at `url`, or why the list ends before it. None if it `is_doubtful` and turns out to be no page for us.
    async fn arrival(&mut self, url: &Url, is_doubtful: bool) -> Result<Option<Landing>, Lead> {
        let early = match self.requested.remove(url) {
            Some(mut task) => task.join_next().await,
            None => None,
        };
        let outcome = match early {
            Some(outcome) => joined(outcome).await,
            None => self.fetch.load(url).await,
        };
        let lead = match outcome {
            Ok(landing) => match landing.page.ledger.leads().first().cloned() {
                None => return Ok(Some(landing)),
                Some(_) if is_doubtful && !is_transient(landing.page.status) => return Ok(None),
                Some(lead) => {
                    self.note(&landing.need);
                    lead
                }
            },
            Err(Failure { error, transient, .. }) => match error.kind {
                ErrorKind::Timeout => Lead::new(StopReason::Timeout, error.message),
                _ if is_doubtful && !transient => return Ok(None),
                ErrorKind::Robots => Lead::new(StopReason::Blocked, error.message),
                _ => Lead::new(StopReason::LoadFailed, error.message),
            },
        };
        Err(Lead {
            seen: format!("page {} is missing: {}", self.pages + 1, lead.seen),
            url: Some(url.to_string()),
            ..lead
        })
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

/// The links of a page that are to be followed, once its list has or has not been `paged`.
fn weigh(page: &Document, links: Vec<Link>, paged: bool, rules: &Rules) -> Vec<Link> {
    links.into_iter().filter_map(|link| link.weighed(&Page { url: page.base.as_str(), rules }, paged)).collect()
}

fn without_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}
