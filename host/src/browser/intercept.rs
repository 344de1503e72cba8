//! Requests that Chrome has paused: documents once their headers are in, media, and all when we add headers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    ContinueRequestParams, FailRequestParams, FulfillRequestParams, GetResponseBodyParams, GetResponseBodyReturns,
    HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use serde::Deserialize;
use url::Url;

use super::cdp::{Session, command};
use super::csp;
use crate::identity::Identity;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    request_id: String,
    network_id: Option<String>,
    request: Request,
    pub frame_id: String,
    resource_type: String,
    response_error_reason: Option<String>,
    response_status_code: Option<u16>,
    #[serde(default)]
    response_headers: Vec<HeaderEntry>,
}

#[derive(Deserialize)]
struct Request {
    url: String,
    headers: serde_json::Map<String, serde_json::Value>,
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
    /// Whether it is HTML, and so was let through to replace the document.
    pub is_shown: bool,
}

impl Paused {
    /// Lets the request go on, or not. Gives the response if it is a navigation's last.
    pub fn resolve(self, session: &Session, identity: &Identity) -> Option<Response> {
        let go_on = || session.post(ContinueRequestParams::new(self.request_id.clone()));
        let abort = || session.post(FailRequestParams::new(self.request_id.clone(), ErrorReason::Aborted));
        let mut response =
            Response { url: self.request.url.clone(), request: self.network_id.clone(), ..Response::default() };
        match (self.response_status_code, &self.response_error_reason) {
            // Sound and film cannot change the document.
            (None, None) if self.resource_type == "Media" => abort(),
            (None, None) => self.send_with_headers(session, identity),
            (Some(300..400), _) if self.header("location").is_some() => go_on(),
            (None, Some(reason)) => {
                go_on();
                return (reason != "Aborted").then_some(response);
            }
            (Some(status), _) => {
                response.status = status;
                response.content_type = self.header("content-type").unwrap_or_default().into();
                response.retry_after = self.header("retry-after").map(String::from);
                let is_download = self
                    .header("content-disposition")
                    .is_some_and(|value| value.to_ascii_lowercase().starts_with("attachment"));
                let is_html =
                    response.content_type.is_empty() || response.content_type.to_ascii_lowercase().contains("html");
                response.is_shown = is_html && !is_download && !matches!(status, 204 | 205);
                if !response.is_shown {
                    abort();
                } else if let Some(headers) = self.headers_allowing_wasm() {
                    tokio::spawn(replace_headers(session.clone(), self.request_id, status, headers));
                } else {
                    go_on();
                }
                return Some(response);
            }
        }
        None
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.response_headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| header.value.as_str())
    }

    /// Chrome asks again after each redirect, so a header never follows one to another origin.
    fn send_with_headers(&self, session: &Session, identity: &Identity) {
        let url = Url::parse(&self.request.url).ok();
        let extra: Vec<_> = url.iter().flat_map(|url| identity.headers_for(url)).collect();
        let own = self.request.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        let kept = own.filter(|(name, _)| !extra.iter().any(|(extra, _)| extra.eq_ignore_ascii_case(name)));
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
