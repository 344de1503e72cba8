//! A mixed crawl, for the soak and the throughput comparison: pages of known rows, and pages that misbehave.

use std::convert::Infallible;
use std::future::pending;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, RawQuery};
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use futures_util::stream;

use crate::Site;
use crate::api::row;

/// Every good page has this many rows, in three batches.
const ROWS: usize = 30;
const BATCH: usize = ROWS / 3;

/// Half need only HTTP, and half a browser.
pub const MIXED: &[&str] =
    &["static", "shell", "tracked", "button", "static", "feed", "tracked", "shell", "pager", "button"];
pub const HOSTILE: &[&str] = &["hang", "loop", "crash", "endless-body", "endless-dom"];

pub struct Mix {
    sites: Vec<Site>,
}

impl Mix {
    /// Serves on an even number of loopback hosts.
    pub fn new(hosts: usize) -> Self {
        let routes = || Router::new().route("/mix/{kind}/{id}", get(page));
        Self { sites: (0..hosts / 2).map(|_| Site::with(routes())).collect() }
    }

    /// `count` URLs, dealt out so that every host has every kind.
    pub fn urls(&self, count: usize, kinds: &[&str]) -> Vec<String> {
        let hosts = self.sites.len() * 2;
        (0..count).map(|id| self.url(kinds[(id + id / hosts) % kinds.len()], id)).collect()
    }

    pub fn url(&self, kind: &str, id: usize) -> String {
        let (site, path) = (&self.sites[id / 2 % self.sites.len()], format!("mix/{kind}/{id}"));
        if id.is_multiple_of(2) { site.url(&path) } else { site.other_url(&path) }
    }
}

/// Whether `html` holds each row of the page at `url`, once and in order.
pub fn is_whole(url: &str, html: &str) -> bool {
    let mark = format!("Lot {}.", url.rsplit('/').next().unwrap_or_default());
    let numbers = html.split(&mark).skip(1).map(|rest| rest.split(' ').next().and_then(|number| number.parse().ok()));
    numbers.eq((1..=ROWS).map(Some))
}

fn rows(id: usize, batches: std::ops::Range<usize>) -> String {
    let item = |number| {
        let row = serde_json::json!(row(number));
        let [name, note] = ["name", "note"].map(|field| row[field].as_str().unwrap_or_default());
        format!(r#"<li class="item" style="height:150px"><b>Lot {id}.{number} {name}</b><p>{note}</p></li>"#)
    };
    (batches.start * BATCH + 1..=batches.end * BATCH).map(item).collect()
}

async fn page(Path((kind, id)): Path<(String, usize)>, RawQuery(query): RawQuery) -> Response {
    let number = query.and_then(|query| query.split(['=', '&']).nth(1)?.parse().ok()).unwrap_or(1);
    let list = |batches| format!(r#"<ul id="list">{}</ul>"#, rows(id, batches));
    let scripted = |markup: String, code: &str| {
        let next = format!(
            "let batch = document.querySelector('.item') ? 1 : 0;
            const next = async () => {{
              const answer = await fetch(`/mix/rows/{id}?batch=${{++batch}}&delay=30`);
              list.insertAdjacentHTML('beforeend', await answer.text());
            }};"
        );
        format!("{markup}<script>{next}{code}</script>")
    };
    let main = match kind.as_str() {
        "rows" => return Html(rows(id, number - 1..number)).into_response(),
        "static" => list(0..3),
        "tracked" => list(0..3) + "<script>navigator.sendBeacon('/api/ok')</script>",
        "pager" if number == 3 => list(2..3),
        "pager" => {
            let link = format!(r#"<a rel="next" href="?page={}">Next</a>"#, number + 1);
            format!(r#"{}<nav aria-label="Pagination">{link}</nav>"#, list(number - 1..number))
        }
        "shell" => scripted(list(0..0), "next().then(next).then(next)"),
        "button" => scripted(
            list(0..1) + r#"<button id="more" type="button">Load more</button>"#,
            "more.onclick = async () => { more.disabled = true; await next(); more.disabled = false; if (batch == 3) more.remove() }",
        ),
        "feed" => scripted(
            list(0..1) + r#"<div id="end" style="height:1px"></div>"#,
            "let busy; new IntersectionObserver(async (seen) => {
              if (seen.at(-1).isIntersecting && batch < 3 && !busy) { busy = true; await next(); busy = false }
            }).observe(end)",
        ),
        "hang" => pending().await,
        "loop" => scripted(list(0..1), "for (;;);"),
        // V8 ends the process when its heap is full.
        "crash" => scripted(list(0..1), "for (const all = []; ; ) all.push(new Array(3e7).fill(0.5))"),
        "endless-dom" => {
            scripted(list(0..1), "setInterval(() => list.insertAdjacentHTML('beforeend', '<li>Lot'.repeat(5e4)))")
        }
        _ => {
            let body = Body::from_stream(stream::repeat(Ok::<_, Infallible>("<p>More. ".repeat(8192))));
            return ([(CONTENT_TYPE, "text/html")], body).into_response();
        }
    };
    Html(format!(
        "<!doctype html><title>Auction</title><header>Hollis &amp; Vane</header><main><h1>Auction</h1>{main}</main>"
    ))
    .into_response()
}
