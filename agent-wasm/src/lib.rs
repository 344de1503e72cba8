//! The agent: a behavior tree that runs inside a page, in a world of its own, and reveals what the page holds.
//!
//! `tree` is the place to start reading. Each file under `branches` handles one kind of trigger, `page` is what they
//! act through, and `runtime` is the plumbing to JavaScript and to the host.

mod branches;
pub mod inspect;
mod leads;
mod page;
mod replay;
mod run;
mod runtime;
mod tree;

use domloader_core::protocol::ToAgent;
use wasm_bindgen::prelude::*;

use crate::page::{gate, guard};
use crate::runtime::{executor, host};

/// Takes a message from the host.
#[wasm_bindgen]
pub fn receive(message: JsValue) -> Result<(), JsValue> {
    match serde_wasm_bindgen::from_value(message)? {
        ToAgent::Start(start) => executor::spawn(run::run(*start)),
        ToAgent::Answer(answer) => host::deliver(answer),
        ToAgent::Go(url) => page::document().location().map_or(Ok(()), |location| location.assign(&url))?,
        ToAgent::Stayed => guard::stayed(),
        ToAgent::Nudge => {}
        ToAgent::Stop => host::stop(),
    }
    executor::poll();
    Ok(())
}

/// Something happened that the run may be waiting for.
#[wasm_bindgen]
pub fn wake() {
    executor::poll();
}

/// Asked before the page loads another document.
#[wasm_bindgen]
pub fn may_navigate(url: String, is_post: bool, is_reload: bool) -> bool {
    guard::vet(guard::Attempt { url, is_post, is_reload })
}

/// A navigation ended without replacing this document.
#[wasm_bindgen]
pub fn stayed() {
    guard::stayed();
}

/// Asked before a request leaves. Gives 0 if it may go at once, and 1 if its ticket is resolved instead.
#[wasm_bindgen]
pub fn judge(ticket: u32, request: JsValue, origin: JsValue, own: JsValue) -> Result<u32, JsValue> {
    let (request, origin) = (serde_wasm_bindgen::from_value(request)?, serde_wasm_bindgen::from_value(origin)?);
    let own: Vec<_> = serde_wasm_bindgen::from_value(own)?;
    Ok(u32::from(!gate::judge(ticket, request, origin, &own)))
}

/// An answer has asked for a pause.
#[wasm_bindgen]
pub fn pause(url: String, ms: f64) {
    gate::pause(url, ms);
}

/// A request may have waited long enough.
#[wasm_bindgen]
pub fn tend_gate() {
    gate::tend();
}
