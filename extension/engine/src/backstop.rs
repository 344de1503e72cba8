//! The check at the network, for a host that has a DevTools session.

use domloader_core::effects::{self, Channel, Request, STAND_IN};
use domloader_core::rules::Rules;
use wasm_bindgen::prelude::*;

use crate::to_json;

#[wasm_bindgen]
#[derive(Default)]
pub struct Backstop(effects::Backstop);

#[wasm_bindgen]
impl Backstop {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// The patterns for `Fetch.enable`, as JSON.
    pub fn patterns() -> String {
        effects::Backstop::patterns().to_string()
    }

    /// The body of the answer to a refused request.
    #[wasm_bindgen(js_name = standIn)]
    pub fn stand_in() -> String {
        STAND_IN.into()
    }

    /// A paused request as the gate reads it, in JSON; nothing if it is plainly a read.
    pub fn suspect(resource_type: &str, method: String, url: String, headers: String, body: String) -> Option<String> {
        let request = Request { channel: Channel::of_resource(resource_type, false), method, url, headers, body };
        (!request.is_plain_read(&Rules::default())).then(|| to_json(&request))
    }

    pub fn add(&mut self, voucher: &str, now: f64) -> Result<(), JsError> {
        self.0.add(serde_json::from_str(voucher)?, now);
        Ok(())
    }

    /// Uses up the voucher for a request, and says whether there was one.
    pub fn claim(&mut self, method: String, url: String, now: f64) -> bool {
        self.0.claim(&Request { method, url, ..Request::default() }, now).is_some()
    }
}
