//! Timers are run early, and the server cannot tell.

use std::time::Duration;

use domloader_tests::{Cli, Site, browse};

#[test]
fn what_a_clock_that_is_ahead_sends_does_not_leave_before_its_time() {
    for by in ["chain", "date", "performance"] {
        let page = browse(&format!("clock/deadline.html?by={by}"));
        page.complete().rows(".item", 1..=120);
        assert_eq!(page["refused"][0]["control"], "(a timer)", "{page:?}");
    }
}

#[test]
fn a_countdown_is_not_run_down() {
    let page = browse("clock/deadline.html?by=countdown");
    page.complete().rows(".item", 1..=120).field("refused", serde_json::json!([]));
}

#[test]
fn a_request_that_the_page_needs_leaves_in_real_time() {
    let site = Site::new();
    Cli::new().browse(&site.url("clock/late-post.html"), &[]).complete().rows(".item", 1..=10);
    assert!(site.hits("/api/rows")[0].at - site.hits("/clock/late-post")[0].at >= Duration::from_secs(3));
}

#[test]
fn a_throttle_is_kept() {
    for by in ["sleep", "flag", "disabled", "frames", "dropping", "scrolling"] {
        let least = if by == "scrolling" { 150 } else { 450 };
        let site = Site::new();
        Cli::new().browse(&site.url(&format!("clock/throttle.html?by={by}")), &[]).complete().rows(".item", 1..=50);
        // A busy machine delays one request more than the next.
        let gaps = site.gaps("/api/rows");
        assert!(gaps.iter().all(|gap| *gap >= Duration::from_millis(least)), "{by}: {gaps:?}");
    }
}

#[test]
fn every_reading_of_the_clock_moves_together() {
    assert_eq!(browse("clock/readings.html").complete().rows(".item", 1..=30).texts("#faults"), [""]);
}

#[test]
fn a_figure_is_taken_at_its_end() {
    assert_eq!(browse("clock/figures.html").complete().texts("b"), ["12,500", "140", "7"]);
}

#[track_caller]
fn wins_the_race(work: &[&str]) {
    for work in work {
        browse(&format!("clock/race.html?for={work}")).complete().lacks("gave up").rows(".item", 1..=10);
    }
}

#[test]
fn no_timeout_is_fired_ahead_of_what_is_loading() {
    wins_the_race(&["sheet", "picture", "font", "film"]);
}

#[test]
fn no_timeout_is_fired_ahead_of_a_frame_or_a_worker() {
    wins_the_race(&["frame", "shared", "service"]);
}

#[test]
fn no_timeout_is_fired_ahead_of_an_earlier_timer() {
    wins_the_race(&["task", "text"]);
}
