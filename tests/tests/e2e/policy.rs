//! Content-Security-Policy: the site's, which has to let the agent in, and ours, which keeps a saved page still.

use std::convert::Infallible;
use std::process::Command;

use axum::Router;
use axum::body::Body;
use axum::response::Html;
use axum::routing::get;
use domloader::browser::{Mode, locate};
use domloader_tests::{Cli, Site};
use futures_util::{StreamExt, stream};

use crate::http::gzip;

const STRICT: [(&str, &str); 2] =
    [("content-type", "text/html"), ("content-security-policy", "script-src 'unsafe-inline'")];

/// Opens a page in a Chrome that is left to itself, until it has loaded.
fn open(cli: &Cli, url: &str) {
    let mut chrome = Command::new(locate(None, Mode::Headless).unwrap());
    chrome.args(["--headless", "--no-sandbox", "--no-proxy-server", "--dump-dom", url]);
    assert!(
        chrome.arg(format!("--user-data-dir={}", cli.path("profile").display())).output().unwrap().status.success()
    );
}

/// A script that springs a trap before its document has loaded.
fn spring(trap: &str) -> String {
    format!("<script>const call = new XMLHttpRequest(); call.open('GET', '/trap/{trap}', false); call.send()</script>")
}

#[test]
fn a_saved_page_runs_nothing() {
    let svg = format!("<svg xmlns='http://www.w3.org/2000/svg'>{}</svg>", spring("svg"));
    let embeds = "<h1>Plans</h1><object data=/a.svg></object><object data=/a.html></object><embed src=/a.svg>\
        <iframe src=/a.html></iframe>";
    let site = Site::with(
        Router::new()
            .route("/a.svg", get(([("content-type", "image/svg+xml")], svg)))
            .route("/a.html", get(Html(spring("html"))))
            .route("/embeds", get(Html(embeds)))
            .route("/frames", get(Html("<frameset><frame src=/a.html></frameset>"))),
    );
    let cli = Cli::new();
    for (page, format) in [("embeds", "html"), ("embeds", "clean"), ("frames", "html"), ("frames", "clean")] {
        let saved = cli.run(&["fetch", &site.url(page), "--fetcher", "simple", "--format", format]).stdout;
        assert!(saved.contains("/a.html"), "{saved}");
        let shelf = Site::with(Router::new().route("/", get(Html(saved))));
        open(&cli, &shelf.url("/"));
        site.unharmed();
    }
    open(&cli, &site.url("embeds"));
    assert!(!site.hits("/trap/svg").is_empty() && !site.hits("/trap/html").is_empty());
}

#[test]
fn a_page_that_never_ends_gives_what_has_come() {
    let rows: String = (1..=200).map(|row| format!("<p class=item>Line {row} of the log")).collect();
    let page =
        async move || (STRICT, Body::from_stream(stream::iter([Ok::<_, Infallible>(rows)]).chain(stream::pending())));
    let fetched = Cli::new().browse(&Site::with(Router::new().route("/", get(page))).url("/"), &["--timeout", "9"]);
    assert!(fetched.stopped("timeout").numbers(".item").len() >= 160, "{fetched:?}");
}

#[test]
fn a_frame_that_unpacks_without_end_is_stopped() {
    let packed = (STRICT, [("content-encoding", "gzip")], gzip(&vec![b' '; 40 << 20]));
    let page = Html("<p>The page around it</p><iframe src=/frame></iframe>");
    let site = Site::with(Router::new().route("/", get(page)).route("/frame", get(packed)));
    Cli::new().browse(&site.url("/"), &["--max-body-mb", "2"]).stopped("max_memory").says("The page around it");
}

#[test]
fn a_local_page_reaches_its_local_api_and_a_public_one_does_not() {
    let open = [("access-control-allow-origin", "*")];
    let api = Site::with(Router::new().route("/", get((open, "From the API"))));
    let call = |path| {
        format!(
            "<script>fetch('{}').then((answer) => answer.text()).then((text) => document.body.append(text))</script>",
            api.url(path)
        )
    };
    let public = Site::with(Router::new().route("/", get((STRICT, format!("<h1>Offers</h1>{}", call("trap/public"))))));
    let page = format!("<h1>Stock</h1>{}", call("/"));
    let framing = format!("{page}<iframe src={}></iframe>", public.url("/"));
    let local = Site::with(Router::new().route("/", get((STRICT, page))).route("/framing", get((STRICT, framing))));
    let cli = Cli::new().env("CHROME", "./chrome");
    let chrome = locate(None, Mode::Headless).unwrap();
    cli.program(
        "chrome",
        &format!(
            "#!/bin/sh\nexec '{}' --ip-address-space-overrides={}=public \"$@\"",
            chrome.display(),
            public.address()
        ),
    );
    cli.browse(&local.url("/"), &[]).complete().says("From the API");
    cli.browse(&local.url("framing"), &[]).stopped("load_failed").says("From the API").lacks("Offers");
    cli.browse(&public.url("/"), &[]).says("Offers");
    api.unharmed();
}
