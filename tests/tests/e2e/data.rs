//! From a page to its data: the main content, the rows as a table, and the metadata.

use domloader_tests::{Cli, Server, Site};
use serde_json::json;

use crate::http::{assert_failed, without_chrome};

#[test]
fn csv_holds_the_rows_behind_a_button() {
    let site = Site::new();
    let run = Cli::new().run(&["fetch", &site.url("shared/catalogue.html"), "--format", "csv"]);
    assert_eq!((run.code, run.stdout.lines().count()), (Some(0), 31), "{run:?}");
    assert!(run.stdout.starts_with('\u{feff}') && run.stdout.contains(&site.url("trap/item/30")), "{run:?}");
}

#[test]
fn a_batch_is_one_table_in_the_order_of_its_list() {
    let (site, cli) = (Site::new(), without_chrome());
    let urls = ["shared/list.html?rows=4&delay=300", "shared/markup.html", "shared/list.html?rows=5"]
        .map(|page| site.url(page));
    site.set("markup", "<p>Only a few words, and no list at all.");
    let run = cli.run(&["fetch", &urls[0], &urls[1], &urls[2], "--format", "csv", "-o", "all.csv"]);
    assert!(run.code == Some(1) && run.stderr.contains("markup.html: the page has no table"), "{run:?}");
    let table = cli.read("all.csv");
    let first: Vec<_> = table.lines().filter_map(|line| line.split(',').next()).collect();
    assert_eq!(first, [&["\u{feff}url"][..], &[&*urls[0]; 4], &[&*urls[2]; 5]].concat());
}

#[test]
fn a_partial_table_is_written_and_says_so() {
    let run =
        without_chrome().run(&["fetch", &Site::new().url("http/pager.html"), "--format", "csv", "--max-pages", "2"]);
    assert_eq!((run.code, run.stdout.lines().count()), (Some(3), 21), "{run:?}");
}

#[test]
fn the_main_content_has_every_row_and_front_matter() {
    let flags = ["--main", "--content", "markdown", "--front-matter"];
    let page = Cli::new().fetch(&Site::new().url("shared/catalogue.html"), &flags);
    let text = page.complete().html();
    assert!(text.starts_with("---\nurl: \"http") && text.contains("\ncomplete: true\n"), "{text}");
    assert_eq!(text.matches('№').count(), 30);
    assert!(page["title"].is_string() && page["links"].as_array().unwrap().len() >= 30, "{page:?}");
}

#[test]
fn a_selector_is_checked_before_the_fetch_and_must_match() {
    let (site, cli) = (Site::new(), without_chrome());
    let url = site.url("shared/list.html");
    assert_eq!((cli.run(&["fetch", &url, "--select", "li["]).code, site.hits("/").len()), (Some(2), 0));
    assert_failed(&cli.fetch(&url, &["--select", "video"]), "no_match", "video");
    cli.fetch(&url, &["--select", "li", "--drop", "li:first-child"]).complete().rows("li", 2..=10).count("h1", 0);
}

#[test]
fn the_service_gives_rows_too() {
    let (site, server) = (Site::new(), Server::start(&["--allow-private", "--fetcher", "simple"]));
    let page = server.fetch(&json!({ "url": site.url("shared/list.html"), "rows": true }));
    assert_eq!((page["rows"].as_array().map(Vec::len), &page["lists"][0]["taken"]), (Some(10), &json!(true)));
}
