//! What a wait is for, and what earlier waits have shown about the page.

use domloader_core::patience::Failure;
use domloader_core::protocol::Change;

use super::element::Live;
use super::snapshot::Totals;

/// How sure to be. Each level also waits for what those before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Depth {
    /// The action's own requests, timers and tasks: enough to take the next step.
    Prompt,
    /// Also what takes a frame to show, intervals, scripts on their way, and visible signs of loading.
    Thorough,
    /// Also the requests that the page made by itself: needed before leaving, or ending.
    Drained,
}

/// One wait.
pub struct Wait {
    pub depth: Depth,
    /// How the action may have changed the page.
    pub change: Change,
    /// The totals before a press that is expected to bring content.
    pub expects: Option<Totals>,
}

#[derive(Default)]
pub struct Waits {
    /// Signs of loading that stayed with nothing pending.
    pub(super) stale_signs: Vec<Live>,
    pub(super) waited_while_empty: bool,
    /// The page has work that the tracker cannot see, so only silence shows that it is done.
    pub(super) has_unseen_work: bool,
    /// Set if the tracker came after the page's scripts.
    pub lateness: Option<Lateness>,
    /// Names of controls that were waited for in vain.
    pub(super) silent_names: Vec<String>,
    pub reacts_to_scroll: bool,
    /// The page's own requests for content that failed or were given up on.
    pub unanswered: Vec<Failure>,
}

/// What a run has found out about how much its tracker misses.
#[derive(Clone, Copy, Default)]
pub struct Lateness {
    pub(super) has_acted: bool,
    pub(super) sees_requests: bool,
    /// What the page held after the last action or wait.
    pub(super) before: Option<Totals>,
    /// A wait before leaving brought nothing, so the later pages and tabs of this document are spared it.
    pub(super) waited_in_vain: bool,
}

impl Wait {
    /// For whatever is pending, with no press to wait for.
    pub fn of(depth: Depth) -> Self {
        Self { depth, change: Change::InPlace, expects: None }
    }
}
