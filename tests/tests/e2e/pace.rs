//! The requests that presses cause keep within a host's limits, and to the pauses that it asks for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::extract::{RawQuery, Request};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};
use axum::{Json, Router};
use domloader_tests::{Cli, Server, Site};
use serde_json::json;

#[test]
fn after_a_burst_requests_keep_to_the_rate_and_the_wait_costs_no_time() {
    let site = Site::new();
    let flags = ["--host-rate", "2", "--timeout", "12"];
    Cli::new().browse(&site.url("effects/sections.html?by=none&count=50"), &flags).complete().rows(".item", 1..=50);
    let hits = site.hits("/api/rows");
    assert!(hits[49].at - hits[0].at >= Duration::from_secs(14), "{:?}", site.gaps("/api/rows"));
}

#[test]
fn requests_keep_to_the_concurrency() {
    let (now, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let rows = async move |RawQuery(query): RawQuery| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        tokio::time::sleep(Duration::from_millis(100)).await;
        now.fetch_sub(1, SeqCst);
        let id = query.unwrap().split('&').find_map(|pair| pair.strip_prefix("from=").map(String::from));
        Json(json!({ "rows": [{ "id": id, "name": "stool", "note": "" }] }))
    };
    let site = Site::with(Router::new().route("/api/rows", get(rows)));
    let page = Cli::new().browse(&site.url("effects/sections.html?by=none&count=12"), &["--host-concurrency", "2"]);
    page.complete().rows(".item", 1..=12);
    assert!(most.load(SeqCst) <= 2);
}

/// Its API answers the first request with a 429.
fn site_that_asks_for(seconds: &'static str) -> Site {
    let asked = Arc::new(AtomicUsize::new(0));
    let rows = async move |request: Request| match asked.fetch_add(1, SeqCst) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds)]).into_response(),
        _ => Redirect::temporary(&request.uri().to_string().replace("/rows", "/batch")).into_response(),
    };
    Site::with(Router::new().route("/api/rows", get(rows)))
}

#[test]
fn the_retry_after_of_a_pages_api_is_waited_out() {
    let site = site_that_asks_for("3");
    Cli::new().browse(&site.url("shared/catalogue.html"), &[]).complete().rows(".item", 1..=30);
    assert!(site.gaps("/api/rows")[0] >= Duration::from_secs(3));
}

#[test]
fn a_long_pause_in_a_feed_is_not_taken_for_its_end() {
    let site = site_that_asks_for("17");
    Cli::new().browse(&site.url("triggers/scroll-listener.html"), &[]).complete().rows(".item", 1..=80);
    assert!(site.gaps("/api/rows")[0] >= Duration::from_secs(17));
}

#[test]
fn a_retry_after_beyond_the_deadline_ends_the_fetch_and_pauses_the_host() {
    let (server, site) = (Server::start(&["--allow-private"]), site_that_asks_for("4000"));
    server.fetch(&json!({ "url": site.url("shared/catalogue.html") })).stopped("load_failed").rows(".item", 1..=10);
    let second = server.fetch(&json!({ "url": site.url("shared/list.html") }));
    assert!(second["error"]["message"].as_str().unwrap().contains("Retry-After"), "{second:?}");
    assert_eq!((site.hits("/api/rows").len(), site.hits("/shared/list").len()), (1, 0));
}

#[test]
fn over_http_too_a_pause_outlasts_the_fetch_that_was_asked_for_it() {
    let busy = get((StatusCode::SERVICE_UNAVAILABLE, [("retry-after", "3")], "Later"));
    let site = Site::with(Router::new().route("/shared/busy", busy));
    let server = Server::start(&["--allow-private", "--fetcher", "simple", "--timeout", "2"]);
    server.fetch(&json!({ "url": site.url("shared/busy") })).stopped("load_failed");
    server.fetch(&json!({ "url": site.url("shared/list.html") })).complete();
    assert!(matches!(site.gaps("/shared/")[..], [gap] if gap >= Duration::from_secs(3)), "{:?}", site.hits("/"));
}

#[test]
fn a_pause_for_the_pages_error_reports_holds_nothing_else_back() {
    let page = Html(
        "<ul class=items></ul><script src=/shared/site.js></script><script>\
         fetch('/monitoring', { method: 'POST' }).then(() => api()).then(({ rows }) => append($('.items'), rows))</script>",
    );
    let limited = post((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "4000")]));
    let site = Site::with(Router::new().route("/", get(page)).route("/monitoring", limited));
    let server = Server::start(&["--allow-private"]);
    server.fetch(&json!({ "url": site.url("") })).complete().rows(".item", 1..=10);
    server.fetch(&json!({ "url": site.url("shared/list.html") })).complete();
}
