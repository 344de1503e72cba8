//! A page is complete only when no sign of more content is left open, and is complete whenever none is.

use domloader_tests::{Cli, Site, browse};

#[test]
fn a_count_is_held_against_the_rows_on_every_tier() {
    let (site, cli) = (Site::new(), Cli::new());
    for fetcher in ["simple", "headless"] {
        let url = site.url("leads/counted.html?says=1-10+of+40");
        let page = cli.fetch(&url, &["--fetcher", fetcher]);
        page.stopped("unverified").field("detail", "the page counts 40 rows, but only 10 were found");
        let lead = &page["leads"][0];
        assert!(lead["url"] == url && lead["advice"] != "", "{lead}");
        assert_eq!(page.texts(lead["selector"].as_str().unwrap()), ["1-10 of 40"]);
        assert_eq!(page.code, Some(3));
    }
}

#[test]
fn a_spinner_that_never_goes() {
    browse("leads/box.html?by=spinner").stopped("unverified");
}

#[test]
fn a_spinner_that_outlasts_its_feed_is_no_lead() {
    browse("leads/left-over-sign.html").complete().rows(".item", 1..=30);
}

#[test]
fn an_empty_box_is_a_lead_only_if_a_request_for_content_failed() {
    browse("leads/box.html?by=refusal").stopped("blocked");
    browse("leads/box.html?by=guest").complete();
}

#[test]
fn an_empty_box_is_a_reason_to_wait() {
    for cause in ["slow", "timer"] {
        browse(&format!("leads/box.html?by={cause}")).complete().rows(".item", 1..=10);
    }
}

#[test]
fn a_load_more_that_throws() {
    let page = browse("leads/throws.html");
    page.stopped("load_failed").rows(".item", 1..=20);
    assert!(page["detail"].as_str().unwrap().contains("TypeError"), "{page:?}");
}

#[test]
fn an_apis_total_is_a_lead_unless_the_list_is_a_teaser() {
    browse("leads/promise.html?shows=count").stopped("unverified");
    browse("leads/promise.html?shows=wall").stopped("unverified");
    browse("leads/promise.html").complete().rows(".item", 1..=10);
}

#[test]
fn rows_that_the_page_let_go_of_count_as_held() {
    browse("leads/replacing.html").complete().rows(".item", 1..=30);
}

#[test]
fn a_slow_refresh_from_a_notice_is_followed() {
    for page in ["leads/moved.html", "leads/moved.html?header=yes"] {
        Cli::new().fetch(&Site::new().url(page), &[]).complete().lacks("has moved");
    }
}

#[test]
fn a_browsers_word_does_not_beat_rows_that_only_http_has() {
    Cli::new().fetch(&Site::new().url("leads/shrinks.html"), &[]).complete().rows(".item", 1..=30);
}

#[test]
fn an_answer_to_a_banner_lets_no_later_timer_leave() {
    browse("leads/late-redirect.html").complete().did("cookie").rows(".item", 1..=30);
}
