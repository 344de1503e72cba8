//! Reading ahead: a list's next requests, and its next pages, leave before the page asks for them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use domloader_tests::{Cli, Site};
use tokio::sync::Semaphore;

/// The most requests under `prefix` that were under way at once, if each took this long.
fn most_at_once(site: &Site, prefix: &str, took_ms: u64) -> usize {
    let hits = site.hits(prefix);
    let within = |first: usize| {
        hits[first..].iter().filter(|hit| hit.at - hits[first].at < Duration::from_millis(took_ms)).count()
    };
    (0..hits.len()).map(within).max().unwrap_or(0)
}

#[track_caller]
fn assert_none_twice(site: &Site, prefix: &str, at_most: usize) {
    let targets: Vec<_> = site.hits(prefix).into_iter().map(|hit| hit.target).collect();
    assert!(targets.len() <= at_most && HashSet::<_>::from_iter(&targets).len() == targets.len(), "{targets:?}");
}

fn list(query: &str, flags: &[&str]) -> Site {
    let site = Site::new();
    Cli::new().browse(&site.url(&format!("ahead/list.html?{query}")), flags).complete().rows(".item", 1..=120);
    site
}

#[test]
fn the_next_batches_are_asked_for_as_the_page_would() {
    for query in ["by=fetch", "by=request", "by=xhr", "by=post&do=go"] {
        let site = list(query, &[]);
        assert!((2..=4).contains(&most_at_once(&site, "/api/rows", 150)), "{query}");
        assert_none_twice(&site, "/api/rows", 12);
        assert!(site.hits("/api/rows").iter().all(|hit| hit.headers["x-shop"] == "north"));
    }
}

#[test]
fn nonces_and_requests_that_may_write_are_left_alone() {
    for query in ["nonce=1", "by=post&do=go&waits=1"] {
        assert_eq!(most_at_once(&list(query, &[]), "/api/rows", 150), 1, "{query}");
    }
}

#[test]
fn the_hosts_limit_holds() {
    assert_eq!(most_at_once(&list("", &["--host-concurrency", "2"]), "/api/rows", 150), 2);
}

#[test]
fn a_wrong_guess_costs_only_its_request() {
    let site = Site::new();
    Cli::new().browse(&site.url("ahead/list.html?skips=1"), &[]).rows(".item", (1..=40).chain(81..=120));
    assert_none_twice(&site, "/api/rows", 8 + 3);
}

#[test]
fn a_server_that_takes_one_request_at_a_time_loses_no_row() {
    for by in ["fetch", "xhr"] {
        let turn = Arc::new(Semaphore::new(1));
        let rows = async move |request: Request| {
            let Ok(_turn) = turn.try_acquire() else { return StatusCode::CONFLICT.into_response() };
            tokio::time::sleep(Duration::from_millis(60)).await;
            Redirect::temporary(&format!("/api/rows?{}", request.uri().query().unwrap())).into_response()
        };
        let site = Site::with(Router::new().route("/rows", get(rows)));
        Cli::new()
            .browse(&site.url(&format!("ahead/list.html?api=/rows&by={by}")), &[])
            .complete()
            .rows(".item", 1..=120);
    }
}

#[test]
fn numbered_pages_load_side_by_side() {
    let site = Site::new();
    Cli::new().browse(&site.url("ahead/pages.html"), &[]).complete().rows(".item", 1..=80).field("pages", 8);
    assert!((2..=4).contains(&most_at_once(&site, "/api/rows", 400)));
    assert_none_twice(&site, "/api/rows", 8);
    assert_none_twice(&site, "/ahead/pages.html", 8);
}

#[test]
fn no_page_is_loaded_past_the_cap() {
    let site = Site::new();
    Cli::new().browse(&site.url("ahead/pages.html"), &["--max-pages", "3"]).stopped("max_pages").rows(".item", 1..=30);
    assert_none_twice(&site, "/ahead/pages.html", 3);
}

#[test]
fn pages_that_keep_state_in_their_tab_stay_in_it() {
    let site = Site::new();
    Cli::new().browse(&site.set("keeps", true).url("ahead/pages.html"), &[]).complete().rows(".item", 1..=80);
}
