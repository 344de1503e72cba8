//! Numbered pages that need a browser, loaded side by side in further tabs of the same context.
//!
//! No agent runs in such a tab until the pager turns to its page. Then that navigation is withheld, the run moves to
//! the tab, and the one that it leaves loads a later page.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use domloader_core::effects::MOST_AHEAD;
use tokio::task::JoinSet;
use url::Url;

use super::Visit;
use super::cdp::command;
use super::events::Watched;
use super::tab::Tab;
use crate::politeness::Slot;

/// A further tab costs more than it gains where a page takes less than this.
pub const SLOW_PAGE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct PagesAhead {
    /// A set for each, because dropping one aborts its task.
    loading: Vec<(Url, JoinSet<Option<Watched>>)>,
    /// The tabs that the run has left.
    vacant: Vec<Watched>,
    /// One for each further tab.
    slots: Vec<Slot>,
    is_given_up: bool,
}

impl PagesAhead {
    /// Whether the run has had more than one tab.
    pub fn has_begun(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn has(&self, url: &Url) -> bool {
        self.loading.iter().any(|(page, _)| page == url)
    }

    /// Begins to load the first few of `pages`, as if by a link on `referrer`, while `current` shows the one before them.
    pub fn load(&mut self, pages: Vec<Url>, referrer: &str, current: &Watched, visit: &Visit) {
        let host = visit.hosts.get(&visit.url);
        for url in pages.into_iter().take(MOST_AHEAD) {
            if self.is_given_up || self.has(&url) || self.loading.len() >= MOST_AHEAD {
                continue;
            }
            let vacant = self.vacant.pop();
            if vacant.is_none() {
                let Some(slot) = host.spare_slot(&visit.browser_slots) else { break };
                self.slots.push(slot);
            }
            let (context, cached) = (current.tab.context.clone(), current.tab.cached.clone());
            let (host, visit, mut task) = (host.clone(), visit.clone(), JoinSet::new());
            let navigate =
                command!(NavigateParams, { "url": url.as_str(), "referrer": referrer, "transitionType": "link" });
            task.spawn(async move {
                let watched = match vacant {
                    Some(watched) => watched,
                    None => {
                        let mut tab = Tab::open(context).await.ok()?;
                        tab.cached = cached;
                        tab.assume(&visit.identity);
                        // In a tab whose backstop is up, the request takes its turn there.
                        host.request_turn(None).await;
                        Watched::new(tab, &visit).ok()?
                    }
                };
                watched.backstop.note_act();
                watched.backstop.withhold(Vec::new());
                watched.tab.session.post(navigate);
                Some(watched)
            });
            self.loading.push((url, task));
        }
        // Whatever is left has a withheld navigation and a page whose clock is ahead.
        self.vacant.drain(..).for_each(|left| left.tab.session.post(NavigateParams::new("about:blank")));
        current.backstop.withhold(self.loading.iter().map(|(url, _)| url.clone()).collect());
    }

    /// Puts the tab that has loaded `url` in the place of `current`. If its server has minded being asked so soon,
    /// `current` loads the page after all, and no other is loaded ahead.
    pub async fn turn_to(&mut self, url: &Url, current: &mut Watched) {
        let mut task =
            self.loading.extract_if(.., |(page, _)| page == url).last().map(|(_, task)| task).unwrap_or_default();
        let loaded = task.join_next().await.and_then(Result::ok).flatten();
        match loaded.filter(|loaded| !loaded.backstop.is_strained()) {
            Some(loaded) => self.vacant.push(std::mem::replace(current, loaded)),
            None => {
                (self.is_given_up, self.loading) = (true, Vec::new());
                current.backstop.withhold(Vec::new());
                current.tab.session.post(NavigateParams::new(url.as_str()));
            }
        }
    }
}
