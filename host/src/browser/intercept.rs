//! Requests that Chrome has paused: documents once their headers are in, and what the backstop is to see.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    ContinueRequestParams, EnableParams, FailRequestParams, FulfillRequestParams, GetResponseBodyParams,
    GetResponseBodyReturns, HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use domloader_core::effects::{self, Backstop, Channel, STAND_IN};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::cdp::{Session, command};
use super::csp;
use crate::identity::Identity;

/// A player may wait for a film's length or its first frame, and takes a refusal for an error. So a film is fetched in
/// pieces of this size, and the request for a piece after the last of these is never answered.
const MEDIA_PIECE: u64 = 256 << 10;
pub const MEDIA_PIECES: u32 = 4;

/// Which requests a page's session pauses. `is_raised`: those for the backstop too.
pub fn patterns(identity: &Identity, is_raised: bool) -> EnableParams {
    let mut patterns = vec![json!({ "resourceType": "Document", "requestStage": "Response" })];
    if identity.headers.is_empty() {
        patterns.push(json!({ "resourceType": "Media" }));
        patterns.extend(Backstop::patterns().as_array().into_iter().flatten().filter(|_| is_raised).cloned());
    } else {
        patterns.push(json!({}));
    }
    command!(EnableParams, { "patterns": patterns })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    request_id: String,
    redirected_request_id: Option<String>,
    pub network_id: Option<String>,
    request: Request,
    #[serde(default)]
    pub frame_id: String,
    resource_type: String,
    response_error_reason: Option<String>,
    response_status_code: Option<u16>,
    #[serde(default)]
    response_headers: Vec<HeaderEntry>,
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
        }
    }
}

impl Paused {
    /// Whether it has yet to be sent, rather than having been answered.
    pub fn is_outgoing(&self) -> bool {
        self.response_status_code.is_none() && self.response_error_reason.is_none()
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

    /// Lets a document's response go on, or not. Gives it if it is a navigation's last.
    pub fn resolve(self, session: &Session) -> Option<Response> {
        let go_on = || session.post(ContinueRequestParams::new(self.request_id.clone()));
        let (url, request) = (self.request.url.clone(), self.network_id.clone());
        let Some(status) = self.response_status_code else {
            go_on();
            let has_failed = self.response_error_reason.is_some_and(|reason| reason != "Aborted");
            return has_failed.then(|| Response { url, request, ..Response::default() });
        };
        if (300..400).contains(&status) && self.header("location").is_some() {
            go_on();
            return None;
        }
        let response = Response::new(url, request, status, &|name| self.header(name).map(String::from));
        if !response.is_shown {
            session.post(FailRequestParams::new(self.request_id, ErrorReason::Aborted));
        } else if let Some(headers) = self.headers_allowing_wasm() {
            tokio::spawn(replace_headers(session.clone(), self.request_id, status, headers));
        } else {
            go_on();
        }
        Some(response)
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
        let mut extra: Vec<_> = url.iter().flat_map(|url| identity.headers_for(url)).collect();
        extra.extend(piece.as_deref().map(|piece| ("Range", piece)));
        let kept =
            self.sent_headers().filter(|(name, _)| !extra.iter().any(|(extra, _)| extra.eq_ignore_ascii_case(name)));
        let headers = kept.chain(extra.iter().copied()).map(|(name, value)| HeaderEntry::new(name, value)).collect();
        session.post(ContinueRequestParams {
            headers: (!extra.is_empty()).then_some(headers),
            ..ContinueRequestParams::new(self.request_id.clone())
        });
    }

    fn headers_allowing_wasm(&self) -> Option<Vec<HeaderEntry>> {
        let relaxed = |header: &HeaderEntry| {
            header.name.eq_ignore_ascii_case("content-security-policy").then(|| csp::allow_wasm(&header.value))?
        };
        self.response_headers.iter().find_map(relaxed)?;
        // The body comes to us decoded.
        let describes_encoding = |header: &&HeaderEntry| {
            ["content-encoding", "content-length"].contains(&header.name.to_ascii_lowercase().as_str())
        };
        let headers = self.response_headers.iter().filter(|header| !describes_encoding(header));
        Some(
            headers
                .map(|header| HeaderEntry::new(&header.name, relaxed(header).unwrap_or(header.value.clone())))
                .collect(),
        )
    }
}

/// Chrome has parsed the policy by now, and only a whole new response makes it do so again.
async fn replace_headers(session: Session, request: String, status: u16, headers: Vec<HeaderEntry>) {
    match session.ask::<GetResponseBodyReturns>(GetResponseBodyParams::new(request.clone())).await {
        Ok(GetResponseBodyReturns { body, base64_encoded }) => {
            let body = if base64_encoded { body } else { STANDARD.encode(body) };
            session.post(command!(FulfillRequestParams, {
                "requestId": request, "responseCode": status, "responsePhrase": "OK", "responseHeaders": headers, "body": body,
            }));
        }
        Err(_) => session.post(FailRequestParams::new(request, ErrorReason::Failed)),
    }
}
