//! Who may call: a program with the token, or without one a program on this machine, but never another site's page.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use url::Url;

use super::{Reason, Refusal, Service};
use crate::target;

/// Stands before every route.
pub async fn screen(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let mut response = match fault(request.headers(), request.uri().path(), service.token.is_some()) {
        Some(fault) => Refusal::new(Reason::CrossSite, fault).into_response(),
        None => next.run(request).await,
    };
    service.metrics.answered(response.status());
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn fault(headers: &HeaderMap, path: &str, has_token: bool) -> Option<&'static str> {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(HOST.as_str()).unwrap_or_default();
    // A page can point its own name at 127.0.0.1, and so be of the same origin. It cannot know a token.
    if !has_token && !Url::parse(&format!("http://{host}")).is_ok_and(|url| target::is_loopback(&url)) {
        return Some("without a token, the service answers only to localhost and loopback addresses in Host");
    }
    let is_foreign = match text("sec-fetch-site") {
        Some("same-origin" | "none") => false,
        // Any site may link to the page.
        Some(_) => path != "/" || text("sec-fetch-dest") != Some("document"),
        // Browsers send that header only to loopback and over TLS.
        None => text(ORIGIN.as_str())
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, name)| !name.eq_ignore_ascii_case(host))),
    };
    is_foreign.then_some("a web page from another origin may not call the service")
}

pub async fn require_token(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let sent = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let sent = sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    let fault = match (&service.token, sent) {
        (Some(_), None) => "send the service's token, as `Authorization: Bearer TOKEN`",
        (Some(token), Some(sent)) if bool::from(token.as_bytes().ct_ne(sent.as_bytes())) => "the token is wrong",
        _ => return next.run(request).await,
    };
    Refusal::new(Reason::Unauthorized, fault).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(lines: &str, path: &str, has_token: bool) -> bool {
        let pairs = lines.split(", ").filter_map(|line| line.split_once(' '));
        let headers = pairs.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        fault(&headers, path, has_token).is_none()
    }

    #[test]
    fn without_a_token_the_host_is_loopback() {
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:8642", "[::1]:9", "a.localhost"] {
            assert!(passes(&format!("host {host}"), "/v1/fetch", false), "{host}");
        }
        for host in ["", "site.example", "localhost.site.example", "127.0.0.1.site.example:8642", "10.0.0.1"] {
            assert!(!passes(&format!("host {host}"), "/v1/fetch", false), "{host}");
            assert!(passes(&format!("host {host}"), "/v1/fetch", true), "{host}");
        }
    }

    #[test]
    fn another_origin_may_only_link_to_the_page() {
        for (headers, path, expected) in [
            ("origin http://localhost:1", "/v1/fetch", true),
            ("origin https://proxy.example, sec-fetch-site same-origin", "/v1/fetch", true),
            ("origin http://localhost:2", "/v1/fetch", false),
            ("origin null", "/v1/fetch", false),
            ("sec-fetch-site same-site", "/metrics", false),
            ("sec-fetch-site cross-site, sec-fetch-dest document", "/", true),
            ("sec-fetch-site cross-site, sec-fetch-dest iframe", "/", false),
            ("sec-fetch-site cross-site, sec-fetch-dest document", "/v1/recipes", false),
        ] {
            assert_eq!(passes(&format!("host localhost:1, {headers}"), path, false), expected, "{headers}");
        }
    }
}
