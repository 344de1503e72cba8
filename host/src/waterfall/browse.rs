//! The browser tiers of a fetch.

use domloader_core::triage::Block;
use domloader_core::tuning::Tuning;
use tokio::time::Instant;

use super::fetch::Fetch;
use super::retry::is_transient;
use super::tier_result::TierResult;
use crate::browser::{self, Files, Gathered, Visit};
use crate::http::{Body, retry_delay};
use crate::{Error, ErrorKind, Tier, politeness, target};
use domloader_core::verdict::Fault;

/// What a gathered page is taken to weigh for each of its elements.
const BYTES_PER_ELEMENT: usize = 64;

impl Fetch {
    /// Visits in `first`, and then in a window if headless Chrome was blocked, stayed empty or failed.
    pub(super) async fn browse(&self, first: Tier) -> Result<Option<TierResult>, Error> {
        let earlier = self.visit(first, self.options.tuning, Files::Left).await;
        let window_may_help = match &earlier {
            Ok(Some(visited)) => match visited.fault() {
                Some(Fault::Blocked(Block::Refused)) => visited.status != 429,
                Some(Fault::Blocked(Block::Challenge) | Fault::Empty) => true,
                _ => false,
            },
            Ok(None) => false,
            Err(error) => error.kind == ErrorKind::Browser,
        };
        if first == Tier::Headful || !window_may_help || self.clock.remaining().is_zero() {
            return earlier;
        }
        match (earlier, self.visit(Tier::Headful, self.options.tuning, Files::Left).await) {
            (Ok(Some(earlier)), Ok(Some(later))) if later.fault().is_none() => {
                Ok(Some(earlier.or_better(later, &self.shared.rules)))
            }
            (Err(_), later @ Ok(_)) => later,
            (earlier, Ok(_)) => earlier,
            (earlier, Err(error)) => {
                self.warn(format!("visible Chrome could not be tried: {error}"));
                earlier
            }
        }
    }

    /// One tier, tried again after a failure that may pass. None where the answer is a file that is left.
    pub(super) async fn visit(&self, tier: Tier, tuning: Tuning, files: Files) -> Result<Option<TierResult>, Error> {
        let browser = if tier == Tier::Headful { &self.shared.headful } else { &self.shared.headless };
        let plan = self.recall_recipe().await;
        let mut attempt = 0;
        loop {
            // The answer that sent us to a browser may also have asked for a pause.
            match self.host.pause_left() {
                Some(pause) if pause >= self.clock.remaining() => return Err(politeness::paused(pause)),
                Some(pause) => tokio::time::sleep(pause).await,
                None => {}
            }
            self.log(|| format!("opening {} in {} Chrome", self.url, tier.name()));
            let visit = Visit {
                url: self.url.clone(),
                clock: self.clock.clone(),
                hosts: self.shared.hosts.clone(),
                browser_slots: self.shared.browser_slots.clone(),
                tuning,
                rules: self.shared.rules.clone(),
                plan: plan.clone(),
                identity: self.session.identity.clone(),
                max_body: self.options.max_body,
                files,
                screenshot: self.options.screenshot,
                steps: self.options.steps.clone(),
            };
            let (started, mut asked_delay) = (Instant::now(), None);
            // Boxed, so that a fetch that never needs a browser does not carry the room for one.
            let outcome = match Box::pin(browser.visit(visit)).await {
                Ok(gathered) => {
                    asked_delay = gathered.retry_after.as_deref().and_then(retry_delay);
                    let learned = gathered.record.learned();
                    let visited = self.judge(tier, gathered);
                    if let Some(visited) = visited.as_ref().filter(|visited| visited.document().is_some()) {
                        self.record_recipe(visited, learned).await;
                    }
                    Ok(visited)
                }
                Err(error) => {
                    Err(self.proxy_failure(error.reached.as_deref().unwrap_or(&self.url), &error).unwrap_or(error))
                }
            };
            let trouble = match &outcome {
                Ok(Some(visited)) if visited.fault() != Some(Fault::Blocked(Block::Challenge)) => {
                    is_transient(visited.status).then(|| format!("the answer was {}", visited.status))
                }
                Ok(_) => None,
                Err(error) => {
                    matches!(error.kind, ErrorKind::Browser | ErrorKind::Connection).then(|| error.to_string())
                }
            };
            let Some(trouble) = trouble else { return outcome };
            self.log(|| trouble);
            // Any of its pages may have brought Chrome down, so this one does not pay for it with its time.
            if outcome.as_ref().is_err_and(|error| *error == browser::gone()) && attempt < self.options.retries {
                self.clock.refund_since(started);
            }
            let status = outcome.as_ref().ok().and_then(Option::as_ref).map(|visited| visited.status);
            if !self.wait_to_retry(attempt, status, asked_delay).await {
                return outcome;
            }
            self.host.turn(&self.clock).await?;
            attempt += 1;
        }
    }

    fn judge(&self, tier: Tier, mut gathered: Gathered) -> Option<TierResult> {
        let (weight, page) = match (gathered.record.document, gathered.file) {
            (Some(document), _) => (document.root.size() * BYTES_PER_ELEMENT, Body::Page(document)),
            (None, Some(bytes)) => (bytes.len(), Body::file(&gathered.content_type, bytes)),
            (None, None) => return None,
        };
        target::strip_credentials(&mut gathered.final_url);
        let visited = TierResult {
            ledger: gathered.record.ledger,
            acts: gathered.record.acts,
            pages: gathered.record.pages,
            abandoned: gathered.record.abandoned,
            refused: gathered.record.refused,
            replayed: gathered.replayed,
            is_dynamic: gathered.asked_for_data || gathered.record.ending.reacts_to_scroll,
            screenshot: gathered.screenshot,
            ..TierResult::new(tier, gathered.final_url, gathered.status, gathered.content_type, page, weight)
        };
        Some(visited.judged(&self.url, &self.shared.rules))
    }
}
