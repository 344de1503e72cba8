//! Settling where the tracker came after the page's scripts, as in a tab that a person already had open.
//!
//! Most new work is still seen, since pages look `fetch` and the timers up when they use them. What was under way
//! already is not, nor what goes through a reference that was taken earlier, so for those time has to pass.

use domloader_core::outcome::StopReason;
use domloader_core::patience::{GRACE_MS, Mood};
use domloader_core::protocol::Change;

use super::settle::{Depth, Wait};
use crate::run::Run;
use crate::runtime::executor::doze;
use crate::runtime::{glue, host, tracker};

/// For a request that cannot be seen, while the page shows that it is waiting for one.
const UNSEEN_REQUEST_MS: f64 = 10_000.0;
/// For an interval that looks at the scroll position, on a page whose requests are seen.
const UNSEEN_INTERVAL_MS: f64 = 250.0;

/// What a run has found out about how much its tracker misses.
#[derive(Clone, Copy, Default)]
pub struct Lateness {
    has_acted: bool,
    sees_requests: bool,
    /// How much the page held when the wait that is under way began.
    pieces_before: Option<u32>,
    /// A wait before leaving brought nothing, so the later pages and tabs of this document are spared it.
    waited_in_vain: bool,
}

impl Run {
    /// Notes that an action is over, and how many requests it was seen to make.
    pub fn note_action(&mut self, requests: u32) {
        if let Some(lateness) = &mut self.lateness {
            lateness.has_acted = true;
            lateness.sees_requests |= requests > 0;
        }
    }

    /// With nothing seen to be pending, gives what may have been missed a moment. Says whether to look again.
    pub async fn await_missed_work(&mut self, mood: Mood, wait: &Wait, is_loading: bool, started: f64) -> bool {
        let Some(lateness) = &mut self.lateness else { return false };
        let (quiet, pieces) = (f64::from(mood.quiet_ms), self.sights.totals.pieces);
        let is_unexplained = !lateness.sees_requests && tracker::status().requests == 0;
        let hangs = is_loading && is_unexplained && (lateness.has_acted || mood.fruitless);
        let is_leaving = wait.depth == Depth::Drained && wait.change != Change::Scrolled && !lateness.waited_in_vain;
        // The clock starts with the document, so a page that has been open for a while is not waited for.
        let end = if hangs {
            started + UNSEEN_REQUEST_MS
        } else if mood.empty && (is_loading || is_top()) {
            UNSEEN_REQUEST_MS
        } else if is_loading {
            f64::from(GRACE_MS)
        } else {
            0.0
        };
        let end = end.max(match (mood.fruitless && is_unexplained, is_leaving) {
            (true, _) => started + quiet,
            (_, true) if lateness.sees_requests => self.acted_at + quiet.min(UNSEEN_INTERVAL_MS),
            (_, true) => self.acted_at + quiet,
            _ => 0.0,
        });
        let has_gained = is_leaving && pieces > *lateness.pieces_before.get_or_insert(pieces);
        if glue::now() < end && !has_gained {
            doze(16.0).await;
            return true;
        }
        lateness.pieces_before = None;
        lateness.waited_in_vain |= is_leaving && !has_gained && !self.has_unseen_work;
        self.has_unseen_work |= has_gained;
        if hangs && !has_gained {
            host::fall_short(StopReason::LoadFailed, "the page still shows that it is loading".into());
        }
        false
    }
}

fn is_top() -> bool {
    let window = super::window();
    window.top().ok().flatten().is_none_or(|top| top == window)
}
