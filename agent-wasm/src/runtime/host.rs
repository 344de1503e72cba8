//! The line to the host.

use std::cell::{Cell, RefCell};

use domloader_core::outcome::StopReason;
use domloader_core::protocol::{Answer, Question, ToHost};
use domloader_core::verdict::Lead;
use serde::Serialize;
use wasm_bindgen::{JsValue, UnwrapThrowExt};

use super::{executor, glue};

/// A view's nodes go from the survey to the host without passing through WASM memory.
#[derive(Serialize)]
pub struct Nodes(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

thread_local! {
    static ANSWER: RefCell<Option<Answer>> = const { RefCell::new(None) };
    static STOPPED: Cell<bool> = const { Cell::new(false) };
    static LOGGING: Cell<bool> = const { Cell::new(false) };
}

pub fn tell(message: ToHost<Nodes>) {
    glue::send(message.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_throw());
}

pub async fn ask(question: Question) -> Answer {
    tell(ToHost::Ask(question));
    executor::until(|| ANSWER.with_borrow(Option::is_some)).await;
    ANSWER.take().unwrap_or_default()
}

pub fn fall_short(reason: StopReason, seen: String) {
    report(Lead::new(reason, seen));
}

/// Leaves a lead open for good.
pub fn report(lead: Lead) {
    log!("incomplete: {}", lead.seen);
    tell(ToHost::Lead(lead));
}

pub fn deliver(answer: Answer) {
    ANSWER.set(Some(answer));
}

pub fn stop() {
    STOPPED.set(true);
}

pub fn is_stopped() -> bool {
    STOPPED.get()
}

/// Starts afresh: in an extension, one document may be run more than once.
pub fn begin(logging: bool) {
    ANSWER.set(None);
    STOPPED.set(false);
    LOGGING.set(logging);
}

pub fn is_logging() -> bool {
    LOGGING.get()
}

/// Adds a line to the step log. The arguments are evaluated only if somebody reads it.
macro_rules! log {
    ($($line:tt)*) => {
        if $crate::runtime::host::is_logging() {
            $crate::runtime::host::tell(domloader_core::protocol::ToHost::Log(format!($($line)*)));
        }
    };
}
pub(crate) use log;
