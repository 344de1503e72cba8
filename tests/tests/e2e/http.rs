//! The HTTP tier. Chrome is mostly out of reach here, so a page that started it would fail.

use std::io::Write;
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use domloader_tests::{Cli, Fetched, Site};
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::tls::{OldServer, SecureSite};

pub fn without_chrome() -> Cli {
    Cli::new().env("CHROME", "/no/such/chrome")
}

fn fetch(page: &str, flags: &[&str]) -> Fetched {
    without_chrome().fetch(&Site::new().url(page), flags)
}

fn answer(response: impl IntoResponse + Clone + Send + Sync + 'static, flags: &[&str]) -> Fetched {
    without_chrome().fetch(&Site::with(Router::new().route("/", get(response))).url("/"), flags)
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn assert_failed(fetched: &Fetched, kind: &str, words: &str) {
    assert_eq!((fetched["error"]["kind"].as_str(), fetched.code), (Some(kind), Some(1)), "{fetched:?}");
    assert!(fetched["error"]["message"].as_str().unwrap().contains(words), "{fetched:?}");
    fetched.field("complete", false).field("html", json!(null));
}

#[test]
fn script_free_page_needs_no_chrome() {
    let fetched = fetch("shared/list.html", &[]);
    fetched.complete().field("tier", "simple").field("status", 200).field("warnings", json!([])).rows("li", 1..=10);
    assert_eq!(fetched.code, Some(0));
}

#[test]
fn url_without_scheme_and_with_spaces() {
    let site = Site::new();
    without_chrome().fetch(&format!("  {}/shared/list.html ", site.address()), &[]).complete();
}

#[test]
fn redirects_carry_their_cookies_within_one_fetch_only() {
    let show = async |headers: HeaderMap| Html(format!("<p>{:?}", headers.get("cookie")));
    let routes = Router::new().route("/", get(([("set-cookie", "region=north")], Redirect::to("/show"))));
    let site = Site::with(routes.route("/show", get(show)));
    let run = without_chrome().run(&["fetch", &site.url("/"), &site.url("/show"), "--concurrency", "1"]);
    for fetched in run.results() {
        fetched.field("final_url", site.url("/show")).says(if fetched["line"] == 1 { "region=north" } else { "None" });
    }
}

#[test]
fn charset_comes_from_bom_then_header_then_meta() {
    let utf8 = "<meta charset=koi8-r><p>café".as_bytes();
    let late =
        [format!("<title>{}</title>", "x".repeat(3000)).as_bytes(), b"<meta charset=macintosh><p>caf\x8e"].concat();
    for (content_type, body) in [
        ("text/html; charset=shift_jis", [b"\xef\xbb\xbf", utf8].concat()),
        ("Text/HTML; Charset=\"UTF-8\"", utf8.to_vec()),
        ("text/html", late),
        ("text/html", b"<p>caf\xe9".to_vec()),
    ] {
        answer(([("content-type", content_type)], body), &[]).complete().says("café");
    }
}

#[test]
fn xhtml_keeps_what_follows_an_empty_tag() {
    let page = "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><head><title/></head>\
        <body><a id='top' /><p>One&nbsp;<br/><img src='a.png'/><![CDATA[1 <b> 2]]></p><textarea/><p>Two</p></body></html>";
    let fetched = answer(([("content-type", "application/xhtml+xml")], page), &[]);
    fetched.complete().count("body > p", 2).count("br", 1).count("p > img", 1).says("1 <b> 2");
}

#[test]
fn what_is_not_html_comes_back_unchanged() {
    answer(([("content-type", "application/json")], "{\"a\": \"<b>\"}"), &[])
        .complete()
        .field("html", "{\"a\": \"<b>\"}");
    fetch("api/download", &[]).complete().field("body_base64", "UEs=").field("html", json!(null));
}

#[test]
fn compressed_body_and_its_limit() {
    let headers = [("content-type", "text/html"), ("content-encoding", "gzip")];
    answer((headers, gzip(b"<p>Packed")), &[]).complete().says("Packed");
    assert_failed(&answer((headers, gzip(&vec![b' '; 3 << 20])), &["--max-body-mb", "2"]), "too_large", "2 MiB");
}

#[test]
fn a_body_that_is_still_packed_is_no_page() {
    let headers = |coding| [("content-type", "text/html"), ("content-encoding", coding)];
    answer((headers("utf-8"), "<p>Plain"), &[]).complete().says("Plain");
    let site = Site::with(Router::new().route("/", get((headers("x-gzip"), gzip(b"<p>Packed")))));
    assert_failed(&without_chrome().fetch(&site.url("/"), &[]), "connection", "x-gzip");
    Cli::new().fetch(&site.url("/"), &[]).complete().says("Packed");
}

#[test]
fn limits_hold_under_a_cap_on_memory() {
    let mix = domloader_tests::mix::Mix::new(2);
    let tags = Site::with(Router::new().route("/", get(Html("<i>".repeat(4_100_000)))));
    let deep = Site::with(Router::new().route("/", get(Html("<div>".repeat(20_000) + "Bottom"))));
    let cli = without_chrome();
    let long = deep.url(&"x".repeat(40_000));
    cli.write("urls.txt", [mix.url("endless-body", 0), tags.url("/"), long, deep.url("/")].join("\n"));
    let mut results =
        crate::jobs::run_under(&cli, "ulimit -d 700000; ulimit -t 60", &["fetch", "-i", "urls.txt"]).results();
    results.sort_by_key(|fetched| fetched["line"].as_u64());
    assert_failed(&results[0], "too_large", "64 MiB");
    assert_failed(&results[1], "too_large", "tags");
    assert_failed(&results[2], "invalid_url", "limit");
    assert!(results[3].complete().html().contains("Bottom"));
}

#[test]
fn retry_after_is_obeyed() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    let busy_once = async move || {
        let mut seen = seen.lock().unwrap();
        seen.push(Instant::now());
        let status = if seen.len() == 1 { StatusCode::TOO_MANY_REQUESTS } else { StatusCode::OK };
        (status, [("retry-after", "1")], Html("<p>Open"))
    };
    without_chrome().fetch(&Site::with(Router::new().route("/", get(busy_once))).url("/"), &[]).complete();
    let times = times.lock().unwrap();
    assert!(times.len() == 2 && times[1] - times[0] >= Duration::from_secs(1));
}

#[test]
fn retry_after_beyond_the_deadline_ends_the_fetch() {
    let later = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")], Html("<p>Later"));
    let site = Site::with(Router::new().route("/", get(later)));
    without_chrome().fetch(&site.url("/"), &[]).stopped("blocked").field("warnings", json!([]));
    assert_eq!(site.hits("/").len(), 1);
}

#[test]
fn error_page_is_not_complete_and_only_a_passing_fault_is_retried() {
    for (status, requests) in [(404, 1), (500, 3)] {
        let site = Site::new();
        let fetched = without_chrome().fetch(&site.url(&format!("shared/list.html?status={status}")), &[]);
        fetched.stopped("load_failed").field("status", status).rows("li", 1..=10);
        assert_eq!((fetched.code, site.hits("/").len()), (Some(3), requests));
    }
}

#[test]
fn body_that_breaks_off_or_never_ends_is_partial() {
    let start = || stream::iter([Ok("<p>So far")]);
    let pause = || stream::once(tokio::time::sleep(Duration::from_millis(50)));
    let broken =
        async move || Html(Body::from_stream(start().chain(pause().map(|()| Err(std::io::Error::other("cut"))))));
    let endless = async move || Html(Body::from_stream(start().chain(stream::pending())));
    let site = Site::with(Router::new().route("/broken", get(broken)).route("/endless", get(endless)));
    without_chrome().fetch(&site.url("/broken"), &[]).stopped("load_failed").says("So far");
    without_chrome().fetch(&site.url("/endless"), &["--timeout", "1"]).stopped("timeout").says("So far");
}

#[test]
fn failures_name_their_cause() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_failed(&without_chrome().fetch(&format!("http://{closed}/"), &[]), "connection", "refused");
    assert_failed(&without_chrome().fetch("ftp://localhost/", &[]), "invalid_url", "only http and https");
    assert_failed(&without_chrome().fetch("http://", &[]), "invalid_url", "not a URL");
    assert_failed(&answer(Redirect::to("/"), &[]), "redirect_loop", "loop");
    assert_failed(&answer(Redirect::to("mailto:shop@localhost"), &[]), "invalid_url", "redirects to");
    assert_failed(&fetch("api/hang", &["--timeout", "0.3"]), "timeout", "--timeout");
    assert_failed(&answer(Html("<div id=app></div><script src=/app.js></script>"), &[]), "no_chrome", "CHROME");
}

#[test]
fn certificates_are_verified_and_http2_is_spoken() {
    let site = SecureSite::new();
    assert_failed(&without_chrome().fetch(&site.url, &[]), "certificate", "not valid");
    without_chrome().env("SSL_CERT_FILE", site.certificate()).fetch(&site.url, &[]).complete().says("HTTP/2.0");
}

#[test]
fn simple_fetcher_owns_up_to_what_needs_script() {
    let fetched = fetch("shared/catalogue.html", &["--fetcher", "simple"]);
    fetched.stopped("load_failed").rows(".item", 1..=10);
    assert!(fetched["detail"].as_str().unwrap().contains("Load more"), "{fetched:?}");
    fetch("http/pager.html?script=1&deaf=1", &["--fetcher", "simple"]).stopped("load_failed");
}

#[test]
fn linked_pages_are_merged_and_each_is_requested_once() {
    for query in ["", "numbers=1", "wrap=1"] {
        let site = Site::new();
        let fetched = without_chrome().fetch(&site.url(&format!("http/pager.html?{query}")), &[]);
        fetched.complete().rows("#stock > .item", 1..=40).count("h1", 1).field("pages", 4).did("pagination");
        assert_eq!(site.hits("/").len(), 4, "{query}");
    }
}

#[test]
fn a_later_page_with_scripts_of_its_own_is_not_complete_unchecked() {
    let page =
        |rows: &str, rest: &str| get(Html(format!("<h1>Stock</h1><ul>{}</ul>{rest}", rows.replace('#', "<li>Row "))));
    let routes = Router::new().route("/", page("#1#2#3", "<a rel=next href=/page/2>Next</a>"));
    let site = Site::with(routes.route("/page/2", page("#4#5#6", "<script src=/more.js></script>")));
    without_chrome().fetch(&site.url("/"), &[]).stopped("load_failed").rows("li", 1..=6);
}

#[test]
fn pager_that_is_cut_short_says_so() {
    fetch("http/pager.html?fail=3", &["--retries", "0"]).stopped("load_failed").rows(".item", 1..=20);
    fetch("http/pager.html?hang=3", &["--timeout", "2"]).stopped("timeout").rows(".item", 1..=20);
    fetch("http/pager.html", &["--max-pages", "4"]).complete();
    let site = Site::new();
    let capped = without_chrome().fetch(&site.url("http/pager.html?numbers=1"), &["--max-pages", "3"]);
    capped.stopped("max_pages").rows(".item", 1..=30);
    assert_eq!(site.hits("/").len(), 3);
}

#[test]
fn numbered_pages_load_side_by_side_within_the_hosts_limit() {
    let [open, most] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let page = async move |axum::extract::Path(number): axum::extract::Path<usize>| {
        seen.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        tokio::time::sleep(Duration::from_millis(200)).await;
        open.fetch_sub(1, Ordering::SeqCst);
        let rows: String = (number * 3 - 2..=number * 3).map(|row| format!("<li>Row {row} of the stock")).collect();
        let link = |to| {
            if to == number { format!("<b aria-current=page>{to}</b> ") } else { format!("<a href={to}>{to}</a> ") }
        };
        Html(format!("<ul>{rows}</ul><nav class=pagination>{}</nav>", (1..=8).map(link).collect::<String>()))
    };
    let site = Site::with(Router::new().route("/page/{number}", get(page)));
    without_chrome().fetch(&site.url("/page/1"), &["--host-concurrency", "3"]).complete().rows("li", 1..=24);
    assert_eq!(most.load(Ordering::SeqCst), 3);
}

#[test]
fn an_issuer_that_only_chrome_knows_gets_chrome_s_try_and_its_checks() {
    let site = SecureSite::new();
    assert_failed(&Cli::new().fetch(&site.url, &[]), "certificate", "not valid");
    with_trusting_chrome().fetch(&site.url, &[]).complete().field("tier", "headless").says("HTTP/2.0");
}

fn with_trusting_chrome() -> Cli {
    let cli = Cli::new().env("CHROME", "./chrome");
    let chrome = domloader::browser::locate(None, domloader::browser::Mode::Headless).unwrap();
    cli.program("chrome", &format!("#!/bin/sh\nexec '{}' --ignore-certificate-errors \"$@\"", chrome.display()));
    cli
}

#[test]
fn a_server_with_only_older_ciphers_gets_chrome_s_try() {
    let server = OldServer::start();
    with_trusting_chrome()
        .fetch(&server.url, &[])
        .complete()
        .field("tier", "headless")
        .says("Cipher is ECDHE-RSA-AES128-SHA");
}
