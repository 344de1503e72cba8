//! What must not be pressed, and the guard for when it was. Every such control leads to a trap.

use domloader_tests::{Cli, Site, browse};

#[track_caller]
fn whole(page: &str) {
    browse(&format!("restraint/{page}")).complete().rows(".item", 1..=30);
}

#[test]
fn harmful_buttons_beside_load_more() {
    whole("account.html");
}

#[test]
fn menus_sorting_and_filters() {
    whole("menus.html");
}

#[test]
fn carousel_of_other_articles() {
    whole("carousel.html");
}

#[test]
fn next_article_is_not_a_next_page() {
    browse("restraint/next-article.html").complete().says("Warm the oil").count("article", 1);
}

#[test]
fn checkout_steps() {
    browse("restraint/checkout.html").complete().rows(".item", 1..=3);
}

#[test]
fn guard_stops_a_navigation() {
    whole("mislabelled.html?by=location");
}

#[test]
fn guard_stops_a_delayed_navigation() {
    whole("mislabelled.html?by=timer");
}

#[test]
fn guard_stops_a_form_submission() {
    whole("mislabelled.html?by=submit");
}

#[test]
fn guard_stops_a_new_window() {
    whole("mislabelled.html?by=window");
}

#[test]
fn control_that_brings_nothing_is_dropped() {
    let site = Site::new();
    Cli::new().browse(&site.url("restraint/dud.html"), &[]).complete().rows(".item", 1..=30);
    assert!(site.hits("/api/ok?dud").len() <= 3, "the dud was pressed again and again");
}

#[test]
fn show_more_is_not_undone_by_show_less() {
    browse("restraint/toggle.html").complete().rows(".item", 1..=15);
}

#[test]
fn article_that_scrolling_appends_is_left_out() {
    browse("restraint/next-article-on-scroll.html").complete().rows(".item", 1..=12).lacks("Ferry fares");
}

#[test]
fn retry_of_something_else_is_not_pressed() {
    browse("restraint/retry-elsewhere.html").stopped("load_failed").rows(".item", 1..=10);
}

#[test]
fn address_that_is_only_replaced_is_no_other_page() {
    browse("restraint/replaced-address.html").complete().rows(".item", 1..=30);
}
