//! Requests that Chrome has paused: documents once their headers are in, and what the backstop is to see.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    ContinueRequestParams, EnableParams, FulfillRequestParams, HeaderEntry,
};
use domloader_core::effects::{self, Backstop, Channel, STAND_IN};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::cdp::{Session, command};
use super::traces::NEVER_SHARED;
use crate::identity::Identity;

/// A player may wait for a film's length or its first frame, and takes a refusal for an error. So a film is fetched in
/// pieces of this size, and the request for a piece after the last of these is never answered.
const MEDIA_PIECE: u64 = 256 << 10;
pub const MEDIA_PIECES: u32 = 4;

/// Which requests a page's session pauses.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Patterns {
    /// All, to give them the user's headers.
    pub has_headers: bool,
    /// Documents before they leave, since Chrome asks for the relay's password only for such a request.
    pub has_relay: bool,
    /// Documents and data, so that none comes from what an earlier visit has left in the cache.
    pub has_cache: bool,
}

impl Patterns {
    /// `is_raised`: those for the backstop too.
    pub fn command(self, is_raised: bool) -> EnableParams {
        let mut patterns = vec![json!({ "resourceType": "Document", "requestStage": "Response" })];
        if self.has_headers {
            patterns.push(json!({}));
        } else {
            patterns.push(json!({ "resourceType": "Media" }));
            let is_paused = |kind: &&str| self.has_cache || self.has_relay && *kind == "Document";
            patterns.extend(NEVER_SHARED.into_iter().filter(is_paused).map(|kind| json!({ "resourceType": kind })));
            patterns.extend(Backstop::patterns().as_array().into_iter().flatten().filter(|_| is_raised).cloned());
        }
        command!(EnableParams, { "patterns": patterns, "handleAuthRequests": self.has_relay })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    pub request_id: String,
    redirected_request_id: Option<String>,
    pub network_id: Option<String>,
    request: Request,
    #[serde(default)]
    pub frame_id: String,
    resource_type: String,
    response_error_reason: Option<String>,
    response_status_code: Option<u16>,
    #[serde(default)]
    pub response_headers: Vec<HeaderEntry>,
    /// The cache may hold an earlier visit's answer to it.
    #[serde(skip)]
    pub must_reload: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    url: String,
    method: String,
    headers: serde_json::Map<String, serde_json::Value>,
    /// `postData` may hold a lone surrogate, which would fail the whole message.
    #[serde(default)]
    post_data_entries: Vec<PostData>,
}

#[derive(Deserialize)]
struct PostData {
    #[serde(default)]
    bytes: String,
}

/// How a frame's navigation was answered.
#[derive(Clone, Default)]
pub struct Response {
    pub url: String,
    /// Its id in the Network domain.
    pub request: Option<String>,
    /// 0 when no answer came.
    pub status: u16,
    pub content_type: String,
    pub retry_after: Option<String>,
    pub refresh: Option<String>,
    /// Whether it is HTML, and so was let through to replace the document.
    pub is_shown: bool,
    /// A service worker gave it, so it did not pass through here.
    pub is_from_worker: bool,
    /// The bytes of one that is not shown, if the visit takes files.
    pub file: Option<Vec<u8>>,
}

impl Response {
    pub fn new(url: String, request: Option<String>, status: u16, header: &dyn Fn(&str) -> Option<String>) -> Self {
        let content_type = header("content-type").unwrap_or_default();
        let is_download =
            header("content-disposition").is_some_and(|value| value.to_ascii_lowercase().starts_with("attachment"));
        let is_html = content_type.is_empty() || content_type.to_ascii_lowercase().contains("html");
        let is_shown = is_html && !is_download && !matches!(status, 204 | 205);
        Self {
            url,
            request,
            status,
            content_type,
            retry_after: header("retry-after"),
            refresh: header("refresh"),
            is_shown,
            is_from_worker: false,
            file: None,
        }
    }
}

impl Paused {
    /// Whether it has yet to be sent, rather than having been answered.
    pub fn is_outgoing(&self) -> bool {
        self.response_status_code.is_none() && self.response_error_reason.is_none()
    }

    pub fn url(&self) -> &str {
        &self.request.url
    }

    pub fn is_link(&self) -> bool {
        self.resource_type == "Document" && self.request.method == "GET" && !self.is_redirected()
    }

    pub fn is_redirected(&self) -> bool {
        self.redirected_request_id.is_some()
    }

    /// Whether it is meant to end, and is more than another's preflight.
    pub fn is_finite(&self) -> bool {
        self.resource_type != "EventSource" && self.request.method != "OPTIONS"
    }

    /// The address of the sound or film that it asks for.
    pub fn media(&self) -> Option<&str> {
        (self.resource_type == "Media").then_some(&self.request.url)
    }

    pub fn as_request(&self, is_main_frame: bool) -> effects::Request {
        let parts = self.request.post_data_entries.iter().filter_map(|part| STANDARD.decode(&part.bytes).ok());
        effects::Request {
            channel: Channel::of_resource(&self.resource_type, is_main_frame),
            method: self.request.method.clone(),
            url: self.request.url.clone(),
            headers: self.sent_headers().map(|(name, value)| format!("{name}: {value}\n")).collect(),
            body: String::from_utf8_lossy(&parts.flatten().take(1 << 18).collect::<Vec<_>>()).into_owned(),
        }
    }

    /// Answers in the server's place. A frame that is answered with 204 keeps its document.
    pub fn stand_in(&self, session: &Session, status: u16) {
        let (status, body) =
            if self.resource_type == "Document" && status < 400 { (204, "") } else { (status, STAND_IN) };
        let origin = self.sent_header("origin").unwrap_or("*");
        let headers = [
            ("content-type", "application/json"),
            ("access-control-allow-origin", origin),
            ("access-control-allow-credentials", "true"),
        ];
        session.post(command!(FulfillRequestParams, {
            "requestId": self.request_id, "responseCode": status, "body": STANDARD.encode(body),
            "responseHeaders": headers.map(|(name, value)| HeaderEntry::new(name, value)),
        }));
    }

    /// How a document's request ended; none for a redirect, or if it was called off.
    pub fn response(&self) -> Option<Response> {
        let (url, request) = (self.request.url.clone(), self.network_id.clone());
        let Some(status) = self.response_status_code else {
            let has_failed = self.response_error_reason.as_ref().is_some_and(|reason| reason != "Aborted");
            return has_failed.then(|| Response { url, request, ..Response::default() });
        };
        let is_redirect = (300..400).contains(&status) && self.header("location").is_some();
        (!is_redirect).then(|| Response::new(url, request, status, &|name| self.header(name).map(String::from)))
    }

    fn sent_headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.request.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }

    fn sent_header(&self, wanted: &str) -> Option<&str> {
        self.sent_headers().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.response_headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| header.value.as_str())
    }

    /// Sends it, with the user's headers. Chrome asks again after each redirect, so none follows one to another origin.
    pub fn go_on(&self, session: &Session, identity: &Identity) {
        let url = Url::parse(&self.request.url).ok().filter(|_| !identity.headers.is_empty());
        let open_range = self.media().and(self.sent_header("range")).and_then(|range| range.strip_suffix('-'));
        let start = open_range.and_then(|range| range.strip_prefix("bytes=")?.parse::<u64>().ok());
        let piece = start.map(|start| format!("bytes={start}-{}", start.saturating_add(MEDIA_PIECE - 1)));
        let stored = self.sent_header("cookie").unwrap_or_default();
        let cookies = url.as_ref().map(|url| identity.cookie_header(url, stored)).filter(|cookies| cookies != stored);
        let given = url.iter().flat_map(|url| identity.headers_for(url));
        let mut extra: Vec<_> = given.filter(|(name, _)| !name.eq_ignore_ascii_case("cookie")).collect();
        extra.extend(cookies.as_deref().map(|cookies| ("Cookie", cookies)));
        // Chrome itself asks for a service worker's script, and knows of no override then.
        let user_agent = identity.user_agent.as_deref().filter(|&ours| Some(ours) != self.sent_header("user-agent"));
        extra.extend(user_agent.map(|ours| ("User-Agent", ours)));
        extra.extend(piece.as_deref().map(|piece| ("Range", piece)));
        extra.extend((self.must_reload && self.request.method == "GET").then_some(("Cache-Control", "no-cache")));
        // A request may have begun while the headers were on for a socket.
        let is_lent = |(name, value): (&str, &str)| {
            identity.headers.iter().any(|header| header.value == value && header.name.eq_ignore_ascii_case(name))
        };
        let is_replaced = |name: &str| extra.iter().any(|(extra, _)| extra.eq_ignore_ascii_case(name));
        let kept = self.sent_headers().filter(|&header| !is_replaced(header.0) && !is_lent(header));
        let headers = kept.chain(extra.iter().copied()).map(|(name, value)| HeaderEntry::new(name, value)).collect();
        session.post(ContinueRequestParams {
            headers: (!extra.is_empty() || self.sent_headers().any(is_lent)).then_some(headers),
            ..ContinueRequestParams::new(self.request_id.clone())
        });
    }
}
