//! The commands of `js/tracker`, which follows the page's work from inside the page's own world.

use domloader_core::outcome::Kind;
use domloader_core::patience::{Failure, Work};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use super::glue::ask_tracker;

#[derive(Default, Deserialize)]
pub struct Status {
    pub work: Vec<Work>,
    /// Made since the last action began.
    pub requests: u32,
    pub failures: Vec<Failure>,
    /// The page listens to the window's scrolling.
    pub scrolling: bool,
    /// It has intersection or resize observers.
    pub observing: bool,
    /// It has a short interval, which may be looking at the scroll position.
    pub looping: bool,
}

impl Status {
    /// The failures that probably carried content for an act of this kind, or for the page's loading.
    pub fn losses(self, act: Option<Kind>) -> impl Iterator<Item = Failure> {
        let url = crate::page::url();
        self.failures.into_iter().filter(move |failure| failure.costs_content(act, &url))
    }
}

pub fn status() -> Status {
    serde_wasm_bindgen::from_value(ask_tracker("status", JsValue::NULL)).unwrap_or_default()
}

pub fn start(may_hurry: bool) {
    ask_tracker("start", may_hurry.into());
}

/// Whether it came after the page's scripts, and so may miss work.
pub fn is_late() -> bool {
    ask_tracker("isLate", JsValue::NULL).is_truthy()
}

pub fn release() {
    ask_tracker("release", JsValue::NULL);
}

/// What follows is the agent's doing. A `read_only` action cannot send DELETE, PUT or PATCH.
pub fn act(read_only: bool) {
    ask_tracker("act", read_only.into());
}

pub fn rest() {
    ask_tracker("rest", JsValue::NULL);
}

/// Runs the next timer now, if it can be, and is due `within_ms`. `only_ours`: of those that our actions caused.
pub fn hurry(within_ms: u32, only_ours: bool) -> bool {
    ask_tracker(if only_ours { "hurryOurs" } else { "hurry" }, within_ms.into()).is_truthy()
}

/// Gives an extra round to a loop that has not had one since the last action.
pub fn nudge(max_period_ms: u32) -> bool {
    ask_tracker("nudge", max_period_ms.into()).is_truthy()
}

/// Moves the page's date forward.
pub fn skip(ms: u32) {
    ask_tracker("skip", ms.into());
}
