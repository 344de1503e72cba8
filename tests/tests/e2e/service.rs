//! `domloader serve`: its routes, who may call them, and how it behaves under load.

use std::process::Command;
use std::sync::Arc;
use std::{env, iter};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use domloader_tests::{Cli, Run, Server, Site, eventually};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

const PLAIN: &[&str] = &["--allow-private", "--fetcher", "simple"];

fn with(flags: &[&str]) -> Server {
    Server::start(&[PLAIN, flags].concat())
}

/// A site whose `/held` answers once for each permit that the test adds.
fn holding_site() -> (Site, Arc<Semaphore>) {
    let gate = Arc::new(Semaphore::new(0));
    let inside = gate.clone();
    let held = async move || {
        inside.acquire().await.unwrap().forget();
        Html("<!doctype html><h1>Worth the wait</h1>")
    };
    (Site::with(Router::new().route("/held", get(held))), gate)
}

#[test]
fn the_result_is_that_of_the_command_line() {
    let (site, server) = (Site::new(), Server::start(&["--allow-private"]));
    let url = site.url("demo.html");
    let (mut served, mut run) = (server.fetch(&json!({ "url": url })), Cli::new().fetch(&url, &[]));
    served.complete().rows(".item", 1..=24);
    (served.json["elapsed_ms"], run.json["elapsed_ms"]) = (json!(0), json!(0));
    assert_eq!(served.json, run.json);
    assert_eq!(server.metric(r#"domloader_fetches_total{tier="headless",outcome="complete",reason="exhausted"}"#), 1.0);

    let capped = json!({ "url": site.url("shared/catalogue.html"), "max_click_cycles": 1, "content": "clean" });
    server.fetch(&capped).stopped("max_click_cycles").rows("li", 1..=20).field("content", "clean");
}

#[test]
fn a_request_may_skip_kinds_and_hears_what_was_refused() {
    let (site, server) = (Site::new(), Server::start(&["--allow-private"]));
    let url = site.url("effects/sections.html?by=fetch");
    assert_eq!(server.fetch(&json!({ "url": url })).complete()["refused"][0]["url"], site.url("trap/1/mark-read"));
    for skip in [json!("all"), json!(["tab", "accordion"])] {
        server.fetch(&json!({ "url": url, "skip": skip })).complete().count(".item", 0).field("refused", json!([]));
    }
    site.unharmed();
}

#[test]
fn failures_and_files_are_results() {
    let (site, server) = (Site::new(), with(&[]));
    server.fetch(&json!({ "url": site.url("api/download") })).field("body_base64", "UEs=");
    server.fetch(&json!({ "url": site.url("missing.html") })).field("status", 404).stopped("load_failed");
    assert_eq!(server.fetch(&json!({ "url": site.url("api/hang"), "timeout": 0.2 }))["error"]["kind"], "timeout");
}

#[test]
fn steps_arrive_before_the_result() {
    let ((site, gate), server) = (holding_site(), Server::start(&["--allow-private"]));
    let request = json!({ "url": site.url("held"), "fetcher": "headless" }).to_string();
    let mut call = server.open("POST /v1/fetch", &["Accept: text/event-stream"], &request);
    let (name, first) = call.event().unwrap();
    assert!(name == "log" && first["at_ms"].is_u64() && first["text"].is_string(), "{name}: {first}");
    gate.add_permits(1);
    let (name, result) = iter::from_fn(|| call.event()).last().unwrap();
    assert_eq!((&*name, &result["complete"]), ("result", &json!(true)));
    assert!(result["html"].as_str().unwrap().contains("Worth the wait"));
}

#[test]
fn a_wrong_request_is_told_what_is_wrong() {
    let (site, server) = (Site::new(), with(&[]));
    let url = site.url("shared/list.html");
    for (name, value, words) in [
        ("proxy", json!(site.url("")), "unknown field `proxy`"),
        ("chrome", json!("chrome"), "unknown field `chrome`"),
        ("cdp", json!(site.url("")), "unknown field `cdp`"),
        ("state_dir", json!("elsewhere"), "unknown field `state_dir`"),
        ("cookies", json!("cookies.txt"), "cookies: line 1 is not a cookie"),
        ("max_pages", json!(0), "max_pages"),
        ("max_cycles", json!("many"), "max_cycles"),
        ("timeout", json!(-1), "timeout"),
        ("content", json!("pdf"), "`markdown`"),
        ("headers", json!({ "X-Note": "a\r\nX-Other: b" }), "control character"),
        ("url", json!(7), "url"),
        ("url", json!("file:///page.html"), "only http and https"),
    ] {
        server.post(&json!({ "url": url, name: value })).refused(422, words);
    }
    let send = |body: &str| server.open("POST /v1/fetch", &[], body).answer();
    send("url=x").refused(400, "send an object");
    send(&"[".repeat(10_000)).refused(400, "send an object");
    send(&" ".repeat((1 << 20) + 1)).refused(413, "1 MiB");
    server.get("/v2").refused(404, "openapi.json");
    assert_eq!(server.get("/v1/fetch").refused(405, "Allow").header("allow"), Some("POST"));
    assert!(site.hits("/").is_empty());

    send(&format!("\u{feff}{}\r\n", json!({ "url": url, "timeout": null }))).fetched().complete();
}

#[test]
fn a_request_stays_under_the_ceilings() {
    let (site, server) = (Site::new(), with(&["--ceiling", "max-pages=2", "--timeout", "400"]));
    let url = site.url("bench/static-pager.html?pages=3&delay=0&page=1");
    server.fetch(&json!({ "url": url, "timeout": 400 })).stopped("max_pages").field("pages", 2);
    server.post(&json!({ "url": url, "max_pages": 3 })).refused(422, "at most 2");
    server.post(&json!({ "url": url, "timeout": 401 })).refused(422, "at most 400");
    server.post(&json!({ "url": url, "max_body_mb": 65 })).refused(422, "at most 64");
    server.post(&json!({ "url": url, "fetcher": "headless" })).refused(422, "--fetcher");
    let described = &server.get("/openapi.json").json()["components"]["schemas"]["FetchRequest"]["properties"];
    assert_eq!((&described["max_pages"]["maximum"], &described["timeout"]["default"]), (&json!(2), &json!(400)));
}

#[test]
fn unsafe_settings_are_refused_before_it_listens() {
    let site = Site::new();
    for (flags, words) in [
        (["--listen", "0.0.0.0:0"], "needs a token"),
        (["--token", " "], "cannot be empty"),
        (["--token-file", "missing"], "cannot read the token"),
        (["--cdp", &site.url("")], "every caller"),
        (["--ceiling", "max_pages=0"], "max_pages"),
        (["--ceiling", "pages=1"], "the names are"),
    ] {
        let run = Cli::new().run(&[&["serve"], &flags[..]].concat());
        assert!(run.code == Some(2) && run.stderr.contains(words), "{run:?}");
    }
    let run = Cli::new().run(&["serve", "--listen", &site.address().to_string()]);
    assert!(run.code == Some(1) && run.stderr.contains("cannot listen"), "{run:?}");
}

#[test]
fn a_token_guards_all_but_the_page_and_health() {
    let (site, cli) = (Site::new(), Cli::new());
    cli.write("token", "\u{feff}open-sesame\r\n");
    let server = Server::start_in(cli, &[PLAIN, &["--token-file", "token"]].concat());
    let request = json!({ "url": site.url("shared/list.html") }).to_string();
    for line in ["POST /v1/fetch", "GET /v1/recipes", "DELETE /v1/recipes/a.example", "GET /metrics"] {
        server.open(line, &[], &request).answer().refused(401, "Bearer");
        server.open(line, &["Authorization: Bearer open-sesam"], &request).answer().refused(401, "wrong");
    }
    assert!(site.hits("/").is_empty());
    let headers = ["Authorization: bearer open-sesame", "Host: loader.example"];
    server.open("POST /v1/fetch", &headers, &request).answer().fetched().complete();
    assert_eq!(["/", "/healthz", "/openapi.json"].map(|path| server.get(path).status), [200; 3]);
}

#[test]
fn what_a_web_page_could_send_is_refused() {
    let (site, server) = (Site::new(), with(&[]));
    let request = json!({ "url": site.url("shared/list.html") }).to_string();
    for (header, status, words) in [
        ("Host: site.example", 403, "Host"),
        ("Origin: http://site.example", 403, "another origin"),
        ("Content-Type: text/plain", 415, "application/json"),
        ("Content-Type: text/plain; application/json", 415, "application/json"),
    ] {
        server.open("POST /v1/fetch", &[header], &request).answer().refused(status, words);
    }
    assert!(site.hits("/").is_empty());
}

#[test]
fn callers_share_no_cookies() {
    let greet = ([("set-cookie", "visitor=ann; Path=/; Max-Age=600")], Html("<!doctype html><h1>Welcome</h1>"));
    let (site, server) = (Site::with(Router::new().route("/greet", get(greet))), Server::start(&["--allow-private"]));
    for fetcher in ["simple", "headless"] {
        let (cookies, headers) =
            (json!([{ "name": "sid", "value": "7", "url": site.url("") }]), json!({ "X-Key": "k" }));
        server.fetch(&json!({ "url": site.url("greet"), "fetcher": fetcher, "cookies": cookies, "headers": headers }));
        server.fetch(&json!({ "url": site.url("greet"), "fetcher": fetcher })).complete();
        let [.., first, second] = &site.hits("/greet")[..] else { panic!("two visits") };
        assert!(first.headers["cookie"] == "sid=7" && first.headers["x-key"] == "k", "{first:?}");
        assert!(!second.headers.contains_key("cookie") && !second.headers.contains_key("x-key"), "{second:?}");
    }
}

#[test]
fn recipes_are_listed_and_deleted() {
    let (site, server) = (Site::new(), Server::start(&["--allow-private"]));
    let request = json!({ "url": site.url("shared/catalogue.html"), "a3node": true });
    server.fetch(&request).complete().field("replayed", false);
    server.fetch(&request).complete().field("replayed", true);
    server.cli.write(".yosoi/a3nodes/a3node_broken_example.json", "{");
    let list = server.get("/v1/recipes").json();
    let path = format!("/v1/recipes/{}", site.domain());
    let recipe = server.get(&path).json();
    assert_eq!((&recipe["acts"][0]["kind"], &recipe["replay_count"]), (&json!("load_more"), &json!(1)));
    assert!(list["recipes"] == json!([recipe]) && list["warnings"][0].is_string(), "{list}");

    let delete = |path: &str| server.open(&format!("DELETE {path}"), &[], "").answer();
    assert_eq!(delete(&path).status, 204);
    delete(&path).refused(404, "no recipe");
    delete(&format!("/v1/recipes/{}.example", "a".repeat(300))).refused(404, "no recipe");
    delete("/v1/recipes/a%20b").refused(422, "not a domain");
    delete("/v1/recipes/%FF").refused(422, "UTF-8");
}

#[test]
fn health_knows_whether_chrome_works() {
    let health = Server::start(&[]).get("/healthz");
    assert!(health.status == 200 && health.json()["chrome"].as_str().unwrap().contains("Chrome"), "{health:?}");
    for (chrome, words) in [("no-such-browser", "CHROME"), ("false", "ended as it started")] {
        Server::start_in(Cli::new().env("CHROME", chrome), &[]).get("/healthz").refused(503, words);
    }
    assert_eq!(Server::start_in(Cli::new().env("CHROME", "false"), PLAIN).get("/healthz").status, 200);
}

#[test]
fn a_full_queue_turns_callers_away_and_recovers() {
    let ((site, gate), server) = (holding_site(), with(&["--max-pending", "3", "--concurrency", "1"]));
    let request = json!({ "url": site.url("held") });
    let accepted = [(); 3].map(|()| server.begin(&request));
    eventually("the queue filled", || server.metric("domloader_pending") == 3.0);
    for call in [(); 30].map(|()| server.begin(&request)) {
        assert_eq!(call.answer().refused(429, "limit of 3").header("retry-after"), Some("1"));
    }
    assert_eq!(server.get("/healthz").status, 200);
    gate.add_permits(4);
    for call in accepted {
        call.answer().fetched().complete();
    }
    server.fetch(&request).complete();
    assert_eq!(server.metric(r#"domloader_responses_total{status="429"}"#), 30.0);
}

#[test]
fn unread_answers_are_bounded_in_bytes() {
    // More than the sockets' buffers take.
    const SIZE: usize = 24 << 20;
    let large = Site::with(Router::new().route("/large", get(async || "x".repeat(SIZE))));
    let ((site, gate), server) = (holding_site(), with(&["--max-unsent-mb", "1"]));
    let (held, large) = (json!({ "url": site.url("held") }), json!({ "url": large.url("large") }));
    let send = |request: &Value, accept: &str| server.open("POST /v1/fetch", &[accept], &request.to_string());
    for accept in ["Accept: */*", "Accept: text/event-stream"] {
        let (earlier, mut stream) = (server.begin(&held), send(&held, "Accept: text/event-stream"));
        eventually("both were accepted", || server.metric("domloader_pending") == 2.0);
        let unread = send(&large, accept);
        eventually("the answer was ready", || server.metric("domloader_unsent_bytes") > SIZE as f64);
        assert_eq!(server.post(&held).refused(429, "1 MiB").header("retry-after"), Some("1"));

        gate.add_permits(2);
        earlier.answer().refused(429, "1 MiB");
        let (name, last) = iter::from_fn(|| stream.event()).last().unwrap();
        assert_eq!((&*name, &last["error"]["kind"]), ("refusal", &json!("busy")));

        assert!(unread.answer().body.len() > SIZE);
        eventually("it was let go", || server.metric("domloader_pending") == 0.0);
        assert_eq!(server.metric("domloader_unsent_bytes"), 0.0);
    }
}

#[test]
fn hanging_up_cancels_the_fetch() {
    let (site, server) = (Site::new(), Server::start(&["--allow-private", "--concurrency", "1", "--timeout", "300"]));
    let ways = [("simple", "*/*"), ("headless", "*/*"), ("headless", "text/event-stream")];
    for (before, (fetcher, accept)) in ways.into_iter().enumerate() {
        let request = json!({ "url": site.url("api/hang"), "fetcher": fetcher }).to_string();
        let call = server.open("POST /v1/fetch", &[&format!("Accept: {accept}")], &request);
        eventually("the site was asked", || site.hits("/api/hang").len() > before);
        drop(call);
        eventually("it was cancelled", || server.metric("domloader_fetches_cancelled_total") > before as f64);
    }
    // The one slot of each tier is free again.
    server.fetch(&json!({ "url": site.url("shared/catalogue.html") })).complete().rows(".item", 1..=30);
}

#[test]
fn sigterm_drains() {
    let ((site, gate), mut server) = (holding_site(), Server::start(&["--allow-private", "--concurrency", "1"]));
    let request = json!({ "url": site.url("held"), "fetcher": "headless" });
    let running_and_waiting = [(); 2].map(|()| server.begin(&request));
    eventually("both were accepted", || server.metric("domloader_pending") == 2.0 && !site.hits("/held").is_empty());
    let chrome = server.process().descendants();
    server.terminate();
    eventually("health said so", || server.get("/healthz").json()["status"] == "draining");
    assert_eq!(server.post(&request).refused(503, "shutting down").header("retry-after"), Some("5"));
    assert_eq!(server.metric("domloader_pending"), 2.0);
    gate.add_permits(2);
    for call in running_and_waiting {
        call.answer().fetched().complete().says("Worth the wait");
    }
    assert_eq!(server.wait(), Some(0));
    eventually("Chrome ended", || !chrome.iter().any(|process| process.is_running()));
}

/// `SCREENSHOTS=FOLDER` keeps a picture of each state of the page.
#[test]
fn the_page_works_in_chrome() {
    let site = Site::new();
    let server = Server::start(&["--allow-address", &site.address().to_string(), "--token", "open-sesame"]);
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/service/page.mjs"));
    node.args([&format!("http://{}/", server.address), &site.url(""), "open-sesame"]).args(env::var_os("SCREENSHOTS"));
    let run = Run::from(node.output().expect("node runs"));
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    site.unharmed();
    let metrics = server.open("GET /metrics", &["Authorization: Bearer open-sesame"], "").answer().body;
    assert!(metrics.contains("domloader_fetches_cancelled_total 1\n"), "{metrics}");
}
