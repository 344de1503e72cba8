//! The judge, on snippets of HTML.

mod addresses;
mod answers;
mod controls;
mod feeds;
mod obstacles;
mod rule_files;

use domloader_core::dom::Document;
use domloader_core::markup::Element;
use domloader_core::markup::Parsed;

const URL: &str = "https://shop.test/list";

fn parse(html: &str, url: &str) -> Document {
    domloader_core::html::parse(html, &url.parse().unwrap())
}

/// The element that carries the attribute `x`.
fn marked(document: &Document) -> Parsed<'_> {
    Parsed::root(document).all().find(|e| e.attr("x").is_some()).expect("an element marked with x")
}

/// The rows of a table that are neither blank nor comments, split at ` | `.
fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split(" | ").collect())
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
