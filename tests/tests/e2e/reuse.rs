//! The fetches of one run share a site's scripts, and nothing that is any one's own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::Html;
use axum::routing::get;
use domloader_tests::{Cli, Fetched, Site};

/// `/mine` counts its requests, and lets itself be cached as sloppy servers do.
fn site(bundle_caching: &'static str) -> Site {
    let count = Arc::new(AtomicUsize::new(1));
    let mine = async move || ([(CACHE_CONTROL, "max-age=600")], count.fetch_add(1, Ordering::Relaxed).to_string());
    let bundle = ([(CONTENT_TYPE, "text/javascript"), (CACHE_CONTROL, bundle_caching)], "// The app.");
    let shell = "<div id=root></div><script src=/bundle.js></script><script>root.innerHTML = '<p>Drawn by the app. '.repeat(9)</script>";
    let routes = Router::new().route("/mine", get(mine)).route("/bundle.js", get(bundle));
    Site::with(routes.route("/app/{page}", get(Html(shell))))
}

fn batch(urls: &[String], flags: &[&str]) -> Vec<Fetched> {
    let cli = Cli::new();
    cli.write("urls.txt", urls.join("\n"));
    let results = cli.run(&[&["fetch", "-i", "urls.txt"], flags].concat()).results();
    results.iter().for_each(|result| _ = result.complete());
    results
}

const ONE_BY_ONE: [&str; 4] = ["--fetcher", "headless", "--concurrency", "1"];

#[test]
fn a_wiped_tab_keeps_the_scripts_and_nothing_else() {
    for (query, documents) in [("", 1), ("&framed=1", 2)] {
        let site = site("public, max-age=31536000, immutable");
        let urls: Vec<_> = (0..4).map(|page| site.url(&format!("reuse/traces.html?page={page}{query}"))).collect();
        let results = batch(&urls, &ONE_BY_ONE);
        results.iter().for_each(|result| _ = result.rows(".found", vec![0; documents]));
        let answers: std::collections::HashSet<_> = results.iter().flat_map(|result| result.numbers(".mine")).collect();
        assert_eq!(answers.len(), 4 * documents);
        assert!(site.hits("/bundle.js").len() < 4 * documents, "{query}");
        site.unharmed();
    }
}

#[test]
fn a_private_script_is_not_shared() {
    let site = site("private, max-age=600");
    let cli = Cli::new();
    cli.write("cookies.txt", format!("{}\tFALSE\t/\tFALSE\t0\tsession\tsesame\n", site.domain()));
    let cookies = cli.path("cookies.txt");
    batch(
        &[site.url("app/1"), site.url("app/2")],
        &[&ONE_BY_ONE[..], &["--cookies", cookies.to_str().unwrap()]].concat(),
    );
    assert_eq!(site.hits("/bundle.js").len(), 2);
}

#[test]
fn thirty_pages_of_an_app_share_its_bundle_and_skip_plain_http() {
    let site = site("public, max-age=31536000, immutable");
    let urls: Vec<_> = (0..30).map(|page| site.url(&format!("app/{page}"))).collect();
    assert_eq!(batch(&urls, &["--concurrency", "4"]).len(), 30);
    let (bundles, documents) = (site.hits("/bundle.js").len(), site.hits("/app/").len());
    assert!(bundles < 15 && documents < 40, "{bundles} bundles, {documents} documents");
}
