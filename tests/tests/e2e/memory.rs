//! Memory stays within its bounds, however many pages there are and whatever they hold.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use domloader_tests::{Cli, Site};

use crate::http::{assert_failed, without_chrome};
use crate::jobs::run_under;

fn serving(page: String) -> Site {
    Site::with(Router::new().route("/", get(Html(page))))
}

#[test]
fn large_pages_wait_for_room() {
    let site =
        serving("<div class=row><h2><a href=/a>Title</a></h2><p>Some <b>words</b> about it.</div>".repeat(25_000));
    let cli = without_chrome();
    cli.write("urls.txt", (0..16).map(|page| site.url(&format!("?{page}\n"))).collect::<String>());
    let run = run_under(
        &cli,
        "ulimit -d 1000000",
        &["fetch", "-i", "urls.txt", "--format", "markdown", "--output-dir", "out"],
    );
    assert!(run.code == Some(0) && run.stderr.contains("16 complete"), "{run:?}");
}

#[test]
fn tags_that_the_parser_would_copy_without_end_are_refused() {
    let unclosed = (0..400).map(|id| format!("<b id={id}>")).collect::<String>();
    for opening in [unclosed, format!("<b title={}>", "x".repeat(100_000))] {
        let site = serving(format!("<p>{opening}{}", "<p>x".repeat(100_000)));
        let run = run_under(&without_chrome(), "ulimit -d 700000", &["fetch", &site.url("/"), "--format", "jsonl"]);
        assert_failed(&run.into(), "too_large", "unclosed");
    }
}

#[test]
fn the_limit_on_a_body_holds_in_chrome() {
    let site = serving(format!("<p>Start<!--{}-->", " ".repeat(8 << 20)));
    assert_failed(&Cli::new().browse(&site.url("/"), &["--max-body-mb", "2"]), "too_large", "2 MiB");
}

#[test]
fn a_page_that_grows_without_end_is_stopped() {
    let grow =
        "const all = []; const grow = () => (all.push(new Uint8Array(1e7)), fetch('/api/ok').then(grow)); grow()";
    let site = serving(format!("<p>Start</p><div class=spinner>Loading…</div><script>{grow}</script>"));
    Cli::new().browse(&site.url("/"), &[]).stopped("max_memory").says("Start");
}

#[test]
fn a_page_whose_rows_grow_without_end_keeps_its_first() {
    let grow = "const all = []; setInterval(() => {
      document.body.insertAdjacentHTML('beforeend', '<p hidden>Lot</p>'.repeat(all.length < 3 ? 2e4 : 1));
      all.push(new Uint8Array(5e7));
    })";
    let site = serving(format!("<p>Start</p><script>{grow}</script>"));
    Cli::new().browse(&site.url("/"), &[]).stopped("max_memory").says("Start");
}
