//! Starting in a page that is already running, as in a tab that a person had open, where the tracker comes late.
//!
//! Most new work is still seen, since pages look `fetch` and the timers up when they use them. What was under way
//! already is not, nor what goes through a reference that was taken earlier, so for those time has to pass.

use super::window;
use domloader_core::outcome::StopReason;
use domloader_core::patience::{GRACE_MS, Mood};
use domloader_core::protocol::Change;

use super::state::Page;
use super::waits::{Depth, Wait};
use crate::runtime::executor::{doze, frame};
use crate::runtime::{glue, host, tracker};

/// For a request that cannot be seen, while the page shows that it is waiting for one.
const UNSEEN_REQUEST_MS: f64 = 10_000.0;

impl Page {
    /// Undoes a person's scrolling, so that a virtual list is first seen from its start. A pane that stands at its
    /// end may be a chat, which starts there.
    pub async fn rewind_if_late(&mut self) {
        let Some(window) = window::document().scrolling_element().filter(|_| self.waits.lateness.is_some()) else {
            return;
        };
        self.snapshot.survey(Change::InPlace);
        let panes = self.snapshot.scrollers.iter().map(|pane| pane.node());
        let midway = panes.filter(|pane| pane.scroll_top() + pane.client_height() + 4 < pane.scroll_height());
        let scrolled: Vec<_> = midway.chain([&window]).filter(|pane| pane.scroll_top() > 0).collect();
        scrolled.iter().for_each(|pane| glue::scroll_to(pane, 0.0, 0.0));
        if !scrolled.is_empty() {
            frame().await;
        }
    }

    /// Notes that an action is over, and how many requests it was seen to make.
    pub fn note_action(&mut self, requests: u32) {
        if let Some(lateness) = &mut self.waits.lateness {
            (lateness.has_acted, lateness.before) = (true, Some(self.snapshot.totals));
            lateness.sees_requests |= requests > 0;
        }
    }

    /// With nothing seen to be pending, gives what may have been missed a moment. Says whether to look again.
    pub async fn await_missed_work(&mut self, mood: Mood, wait: &Wait, is_loading: bool, started: f64) -> bool {
        let Some(lateness) = &mut self.waits.lateness else { return false };
        let (quiet, totals) = (f64::from(mood.quiet_ms), self.snapshot.totals);
        let is_unexplained = !lateness.sees_requests && tracker::status().requests == 0;
        let hangs = is_loading && is_unexplained && (lateness.has_acted || mood.fruitless);
        // Once a feed has turned out to be unseen, it is waited for where it is scrolled, so that its cap counts.
        let is_last_chance = match wait.change {
            Change::Scrolled => self.waits.has_unseen_work && wait.depth == Depth::Thorough,
            _ => wait.depth == Depth::Drained && (!lateness.waited_in_vain || self.waits.reacts_to_scroll),
        };
        // The clock starts with the document, so a page that has been open for a while is not given time to load.
        let waits = [
            (mood.empty && (is_loading || window::is_top()), UNSEEN_REQUEST_MS),
            (is_loading, f64::from(GRACE_MS)),
            (hangs, started + UNSEEN_REQUEST_MS),
            (mood.fruitless && is_unexplained, started + quiet),
            (is_last_chance, self.acting.since + quiet),
        ];
        let has_gained = is_last_chance && totals.gain_since(*lateness.before.get_or_insert(totals)) > 0;
        if !has_gained && waits.iter().any(|(applies, end)| *applies && glue::now() < *end) {
            doze(16.0).await;
            return true;
        }
        lateness.before = lateness.before.map(|before| if is_last_chance { totals } else { before });
        lateness.waited_in_vain |= is_last_chance && !has_gained && !self.waits.has_unseen_work;
        self.waits.has_unseen_work |= has_gained;
        if has_gained && lateness.has_acted && wait.depth == Depth::Drained {
            self.snapshot.send_view(Change::InPlace);
            self.credit();
        } else if hangs && !has_gained {
            host::fall_short(StopReason::LoadFailed, "the page still shows that it is loading".into());
        }
        false
    }
}
