//! The user's headers on a WebSocket's handshake.
//!
//! Chrome pauses no handshake, and its extra headers go to every origin. So a document announces each socket by a
//! prompt, which blocks it, and the headers are on only until the prompt that follows.

use chromiumoxide_cdp::cdp::browser_protocol::network::SetExtraHttpHeadersParams;
use serde_json::{Map, Value};
use url::Url;

use super::cdp::{Session, command};
use crate::identity::Identity;

/// For the page's own world.
pub const ANNOUNCE: &str = include_str!("sockets.js");
/// As in that script. The socket's address follows it.
pub const PROMPT: &str = "domloader:socket ";

/// Turns on the headers for the socket at `address`, or turns all off if that is none.
pub fn lend_headers(session: &Session, identity: &Identity, address: &str) {
    let url = address.strip_prefix("ws").and_then(|rest| Url::parse(&format!("http{rest}")).ok());
    let headers = url.iter().flat_map(|url| identity.headers_for(url));
    let headers: Map<_, _> = headers.map(|(name, value)| (name.to_owned(), Value::from(value))).collect();
    session.post(command!(SetExtraHttpHeadersParams, { "headers": headers }));
}
