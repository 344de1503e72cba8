//! A host's check at the network, for requests that the gate in the page did not see: those of workers, and those
//! that went around the tracker. The tracker vouches for each request that it lets go.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::{Channel, Request};
use crate::protocol::Voucher;

/// A request that a cache answers never claims its voucher, which must not then cover another.
const VALID_MS: f64 = 5000.0;

/// Times are milliseconds on any steady clock.
#[derive(Default)]
pub struct Backstop(VecDeque<(f64, Voucher)>);

impl Channel {
    /// By DevTools' name for the type of a request.
    pub fn of_resource(resource_type: &str, is_main_frame: bool) -> Self {
        match resource_type {
            "Ping" => Self::Beacon,
            "Document" if is_main_frame => Self::Navigation,
            "XHR" | "Fetch" | "EventSource" | "Other" => Self::Data,
            _ => Self::Resource,
        }
    }
}

impl Backstop {
    /// Which requests DevTools is to pause. A page may have hundreds of scripts, and only one with a query can be a call.
    pub fn patterns() -> Value {
        let types = ["XHR", "Fetch", "EventSource", "Other", "Ping", "Document", "Image"];
        let patterns = types.map(|name| json!({ "resourceType": name }));
        patterns.into_iter().chain([json!({ "resourceType": "Script", "urlPattern": "*\\?*" })]).collect()
    }

    pub fn add(&mut self, voucher: Voucher, now: f64) {
        while self.0.pop_front_if(|(given, _)| now - *given > VALID_MS).is_some() {}
        self.0.push_back((now, voucher));
    }

    /// Uses up the voucher for this request, if there is one.
    pub fn claim(&mut self, request: &Request, now: f64) -> Option<Voucher> {
        let is_for = |(given, voucher): &(f64, Voucher)| {
            let is_same_url = voucher.url.split('#').next() == request.url.split('#').next();
            now - given <= VALID_MS && voucher.method == request.method && is_same_url
        };
        self.0.remove(self.0.iter().rposition(is_for)?).map(|(_, voucher)| voucher)
    }
}
