//! A result is partial exactly when something was left, and it keeps what was gathered.

use domloader_tests::{browse, browse_with};

#[test]
fn click_cap_with_more_to_come() {
    let page = browse_with("limits/list.html?total=100", &["--max-click-cycles", "3"]);
    page.stopped("max_click_cycles").rows(".item", 1..=40);
    assert_eq!(page.code, Some(3));
}

#[test]
fn click_cap_met_by_the_last_batch() {
    let page = browse_with("limits/list.html?total=40", &["--max-click-cycles", "3"]);
    page.complete().rows(".item", 1..=40);
    assert_eq!(page.code, Some(0));
}

#[test]
fn a_rerendered_button_is_the_same_trigger() {
    browse_with("triggers/rerendered-link.html?total=100", &["--max-click-cycles", "2"])
        .stopped("max_click_cycles")
        .rows(".item", 1..=30);
}

#[test]
fn each_of_many_accordions_is_its_own_trigger() {
    browse("triggers/accordions.html?sections=120").complete().rows(".respuesta", 1..=120);
}

#[test]
fn more_clicks_than_tree_cycles() {
    browse("limits/list.html?total=300").complete().rows(".item", 1..=300);
}

#[test]
fn endless_feed_stops_at_the_scroll_cap() {
    let page = browse_with("triggers/scroll-listener.html?total=1000000", &["--max-scroll-cycles", "3"]);
    let held = page.numbers(".item").len();
    page.stopped("max_scroll_cycles").rows(".item", 1..=held.clamp(80, 100));
}

#[test]
fn scroll_cap_met_by_the_last_batch() {
    browse_with("triggers/scroll-listener.html", &["--max-scroll-cycles", "3"]).complete().rows(".item", 1..=80);
}

#[test]
fn page_cap_with_more_to_come() {
    browse_with("keeping/script-pager.html", &["--max-pages", "3"]).stopped("max_pages").rows(".item", 1..=30);
}

#[test]
fn page_cap_met_by_the_last_page() {
    browse_with("keeping/linked-pager.html", &["--max-pages", "4"]).complete().rows(".item", 1..=40);
}

#[test]
fn cycle_cap_with_more_to_come() {
    browse_with("triggers/scroll-then-button.html", &["--max-cycles", "1"]).stopped("max_cycles");
}

#[test]
fn each_page_counts_its_cycles_afresh() {
    browse("keeping/script-pager.html?pages=25").complete().rows(".item", 1..=250);
}

#[test]
fn deadline_returns_what_was_gathered() {
    browse_with("limits/hanging-batch.html", &["--timeout", "15"]).stopped("timeout").rows(".item", 1..=20);
}

#[test]
fn deadline_holds_on_a_frozen_page() {
    let page = browse_with("limits/frozen.html", &["--timeout", "15"]);
    let held = page.numbers(".item").len();
    page.stopped("timeout").rows(".item", 1..=held.max(10));
}

#[test]
fn failed_batch_after_a_click() {
    browse("limits/list.html?fail_from=21").stopped("load_failed").rows(".item", 1..=20);
}

#[test]
fn failed_batch_that_takes_the_button_away() {
    browse("limits/error-notice.html").stopped("load_failed").rows(".item", 1..=20);
}

#[test]
fn failed_batch_of_a_feed() {
    browse("triggers/scroll-listener.html?fail_from=41").stopped("load_failed").rows(".item", 1..=40);
}

#[test]
fn failed_page_of_a_pager() {
    browse("keeping/linked-pager.html?broken=3&status=500")
        .stopped("load_failed")
        .rows(".item", 1..=20)
        .lacks("cannot be shown");
}

#[test]
fn failed_statistics_lose_nothing() {
    browse("limits/failing-beacon.html").complete().rows(".item", 1..=30);
}

#[test]
fn fewer_rows_than_the_page_counts() {
    browse("limits/short-of-count.html").field("complete", false).rows(".item", 1..=25);
}

#[test]
fn fewer_rows_than_aria_rowcount() {
    browse("limits/short-of-rowcount.html?rowcount=500").field("complete", false).count("tbody > tr", 20);
}

#[test]
fn aria_rowcount_includes_the_header_row() {
    browse("limits/short-of-rowcount.html?rowcount=21").complete().count("tbody > tr", 20);
}

#[test]
fn failure_that_only_the_page_reports() {
    browse("limits/error-in-words.html").stopped("load_failed").rows(".item", 1..=10);
}

#[test]
fn one_failed_panel_among_good_ones() {
    browse("limits/one-panel-fails.html").stopped("load_failed").count(".item", 8);
}

#[test]
#[cfg(target_os = "linux")]
fn a_page_cannot_take_more_than_four_gigabytes() {
    assert!(matches!(browse("limits/buffers.html").numbers("#taken")[..], [2..=3]));
}

#[test]
fn tab_whose_code_is_gone() {
    browse("limits/missing-chunk.html").stopped("load_failed").rows(".item", 1..=10);
}
