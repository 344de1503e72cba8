//! The commands of `js/tracker`, which follows the page's work from inside the page's own world.

use domloader_core::effects::Request;
use domloader_core::list::Exchange;
use domloader_core::outcome::Kind;
use domloader_core::patience::{Failure, Work};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsValue, UnwrapThrowExt};

use super::glue::ask_tracker;

#[derive(Default, Deserialize)]
pub struct Status {
    pub work: Vec<Work>,
    /// Made since the last action began.
    pub requests: u32,
    pub failures: Vec<Failure>,
    /// The error that a script has thrown since then, if the action led to it.
    pub threw: Option<String>,
    /// The page listens to the window's scrolling.
    pub scrolling: bool,
    /// It has intersection or resize observers.
    pub observing: bool,
    /// It has a short interval, which may be looking at the scroll position.
    pub looping: bool,
}

impl Status {
    /// The failures that probably carried content for an act of this kind, or for the page's loading.
    pub fn losses(self, act: Option<Kind>, url: String) -> impl Iterator<Item = Failure> {
        self.failures.into_iter().filter(move |failure| failure.costs_content(act, &url))
    }
}

pub fn status() -> Status {
    serde_wasm_bindgen::from_value(ask_tracker("status", JsValue::NULL)).unwrap_or_default()
}

/// The page's latest requests for data that were answered, oldest first.
pub fn exchanges() -> Vec<Exchange> {
    serde_wasm_bindgen::from_value(ask_tracker("exchanges", JsValue::NULL)).unwrap_or_default()
}

/// The answer that this request got, if it is among those.
pub fn answer_to(request: &Request) -> Option<Exchange> {
    serde_wasm_bindgen::from_value(ask_tracker("answerTo", serde_wasm_bindgen::to_value(request).unwrap_throw())).ok()
}

/// The latest requests for data that the page has made by itself since this was last asked.
pub fn take_own_requests() -> Vec<Request> {
    serde_wasm_bindgen::from_value(ask_tracker("takeOwnRequests", JsValue::NULL)).unwrap_or_default()
}

/// Has these `guesses` sent once `request` has left, in the way that the page sends that.
pub fn send_after(request: &Request, guesses: &[Request]) {
    ask_tracker("sendAfter", serde_wasm_bindgen::to_value(&(request, guesses)).unwrap_throw());
}

pub fn drop_guesses() {
    ask_tracker("dropGuesses", JsValue::NULL);
}

/// Whether a timer that is too far off to count as work is due `within_ms`.
pub fn has_far_timers(within_ms: u32) -> bool {
    ask_tracker("hasFarTimers", within_ms.into()).is_truthy()
}

/// Has those timers count as work.
pub fn heed_far_timers(within_ms: u32) {
    ask_tracker("heedFarTimers", within_ms.into());
}

/// Without a pointer of the host's, real input is a person's.
pub fn start(may_hurry: bool, has_pointer: bool) {
    ask_tracker("start", js_sys::Array::of2(&may_hurry.into(), &has_pointer.into()).into());
}

/// Has the gate asked about what a press would send where the host cannot check it: to `shared` workers, or to `any`
/// worker and through a `fetch` that the tracker came too late for.
pub fn guard_hidden(shared: bool, any: bool) {
    ask_tracker("guardHidden", js_sys::Array::of2(&shared.into(), &any.into()).into());
}

/// Whether it came after the page's scripts, and so may miss work.
pub fn is_late() -> bool {
    ask_tracker("isLate", JsValue::NULL).is_truthy()
}

/// The run is over, though that of the document around this frame may go on.
pub fn stand_by() {
    ask_tracker("standBy", JsValue::NULL);
}

pub fn release() {
    ask_tracker("release", JsValue::NULL);
}

/// Starts the count of requests and failures afresh.
pub fn act() {
    ask_tracker("act", JsValue::NULL);
}

/// What follows is the doing of this press.
pub fn blame(press: &impl Serialize) {
    ask_tracker("blame", serde_wasm_bindgen::to_value(press).unwrap_throw());
}

/// For how many more milliseconds a timer that was run early would still have been waiting.
pub fn early_for() -> f64 {
    ask_tracker("earlyFor", JsValue::NULL).as_f64().unwrap_or_default()
}

/// How many requests to this origin that our acts caused are under way.
pub fn in_flight(origin: &str) -> usize {
    ask_tracker("inFlight", origin.into()).as_f64().unwrap_or_default() as usize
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

/// Moves the page's clock forward for a throttle, and says whether it could. `for_this_task`: only what is done next,
/// with no wait in between, may be what the throttle had dropped.
pub fn skip(ms: u32, for_this_task: bool) -> bool {
    ask_tracker("skip", js_sys::Array::of2(&ms.into(), &for_this_task.into()).into()).is_truthy()
}
