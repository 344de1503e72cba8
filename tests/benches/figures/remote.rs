//! A site that is far away: each answer takes a round trip, and all of them share one line of limited bandwidth.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::Html;
use axum::routing::get;
use domloader_tests::{Cli, Site};

use crate::line;
use crate::measure::{Job, median, since};

const ROUND_TRIP: Duration = Duration::from_millis(100);
/// 50 Mbit/s.
const BYTES_A_SECOND: f64 = 6_250_000.0;
const BUNDLE_SIZE: usize = 2_000_000;
const SHELL: &str = "<div id=root></div><script src=/bundle.js></script><script>root.innerHTML = '<p>Drawn by the app. '.repeat(9)</script>";

/// When the line is next free.
#[derive(Clone)]
struct Line(Arc<Mutex<Instant>>);

impl Line {
    async fn carry(&self, bytes: usize) {
        let sent = {
            let mut free = self.0.lock().unwrap();
            *free = Instant::now().max(*free) + Duration::from_secs_f64(bytes as f64 / BYTES_A_SECOND);
            *free
        };
        tokio::time::sleep_until((sent + ROUND_TRIP).into()).await;
    }
}

pub fn remote(site: &Site) {
    app();
    let (batches, delay) = (40, ROUND_TRIP.as_millis() as usize);
    let page = format!("bench/growth.html?rows={}&delay={delay}", batches * 20);
    let time = Job::new(site, &page, ".item", batches * 20).in_browser().flag("--host-rate=0").time();
    let figure = format!("{:.2}x: {time:.0} ms", time / (batches * delay) as f64);
    line("40 batches, against their round trips in turn", &figure, "0.5x");
}

fn app() {
    let to_shell = Line(Arc::new(Mutex::new(Instant::now())));
    let to_bundle = to_shell.clone();
    let shell = async move || {
        to_shell.carry(SHELL.len()).await;
        Html(SHELL)
    };
    let bundle = async move || {
        to_bundle.carry(BUNDLE_SIZE).await;
        let headers = [(CONTENT_TYPE, "text/javascript"), (CACHE_CONTROL, "public, max-age=31536000, immutable")];
        (headers, "// The app.\n".repeat(BUNDLE_SIZE / 12))
    };
    let site = Site::with(Router::new().route("/app/{page}", get(shell)).route("/bundle.js", get(bundle)));
    let urls: Vec<_> = (0..30).map(|page| site.url(&format!("app/{page}"))).collect();
    let mut runs = 0.0;
    let time = median(|| {
        let cli = Cli::new();
        cli.write("urls.txt", urls.join("\n"));
        let start = Instant::now();
        let run = cli.run(&["fetch", "--input", "urls.txt"]);
        let time = since(start);
        assert_eq!(run.results().iter().map(|page| _ = page.complete().count("p", 9)).count(), urls.len());
        runs += 1.0;
        time
    });
    let [bundles, documents] = ["/bundle.js", "/app/"].map(|path| site.hits(path).len() as f64 / runs);
    let figure = format!("{time:.0} ms, {bundles:.0} bundles, {documents:.0} documents");
    line("30 pages of an app with a 2 MB bundle", &figure, "1 bundle");
}
