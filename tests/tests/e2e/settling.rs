//! Slow work is waited for, and endless work is not. Being held up shows as a `timeout`, so nothing here is timed.

use domloader_tests::{browse, browse_with};

#[track_caller]
fn whole(page: &str, rows: usize) {
    browse(&format!("settling/{page}.html")).complete().rows(".item", 1..=rows);
}

#[test]
fn slow_answer_to_a_click() {
    whole("slow-answer", 20);
}

#[test]
fn slow_answer_to_a_page_that_shows_a_spinner() {
    whole("slow-shell", 10);
}

#[test]
fn debounced_click() {
    whole("debounce", 30);
}

#[test]
fn chain_of_requests_timers_and_idle_callbacks() {
    whole("request-chain", 30);
}

#[test]
fn timer_after_load() {
    whole("late-start", 10);
}

#[test]
fn worker() {
    whole("worker", 30);
}

#[test]
fn dynamic_import() {
    whole("dynamic-import", 30);
}

#[test]
fn inserted_script() {
    whole("inserted-script", 30);
}

#[test]
fn request_after_a_transition() {
    whole("transition", 30);
}

#[test]
fn rows_drawn_frame_by_frame() {
    whole("frame-by-frame", 90);
}

#[test]
fn streamed_response_body() {
    whole("streamed-body", 20);
}

#[test]
fn websocket() {
    whole("websocket", 30);
}

#[test]
fn server_sent_events_that_never_close() {
    whole("server-events", 8);
}

#[test]
fn endless_polling_and_beacons() {
    whole("polling", 30);
}

#[test]
fn long_poll() {
    whole("long-poll", 30);
}

#[test]
fn image_that_never_arrives() {
    whole("hanging-image", 30);
}

#[test]
fn clock_and_endless_animations() {
    whole("ticking", 30);
}

#[test]
fn scroll_position_checked_on_an_interval() {
    whole("interval-scroll", 60);
}

#[test]
fn debounced_scroll_handler() {
    whole("throttled-scroll", 60);
}

#[test]
fn redirect_by_script() {
    let page = browse("settling/script-redirect.html");
    page.complete().rows(".item", 1..=30).lacks("local shop");
    assert!(page["final_url"].as_str().unwrap().ends_with("/shared/catalogue.html"), "{page:?}");
}

#[test]
fn redirect_by_meta_refresh() {
    whole("meta-refresh", 30);
}

#[test]
fn the_quiet_rule_alone() {
    browse_with("shared/catalogue.html", &["--settle", "quiet"]).complete().rows(".item", 1..=30);
}

#[test]
fn the_quiet_rule_waits_as_long_as_it_is_told() {
    browse_with("settling/debounce.html", &["--settle", "quiet", "--quiet-ms", "3000"])
        .complete()
        .rows(".item", 1..=30);
}

#[test]
fn feed_that_fills_itself() {
    whole("self-filling", 60);
}

#[test]
fn worker_that_answers_in_parts() {
    whole("worker-in-parts", 16);
}

#[test]
fn timeout_of_a_slow_request_is_not_run_early() {
    whole("slow-with-timeout", 20);
}

#[test]
fn worker_that_fetches_slowly() {
    browse("settling/fetching-worker.html").complete().rows(".item", 1..=10);
}

#[test]
fn scripts_that_wait_for_a_person() {
    browse("settling/held-scripts.html").complete().rows(".item", 1..=10);
}

#[test]
fn socket_that_says_something_else_before_it_answers() {
    browse("settling/chatty-socket.html").complete().rows(".item", 1..=30);
}

#[test]
fn page_that_waits_for_its_service_worker() {
    browse("settling/service-worker.html").complete().rows(".item", 1..=10);
}

#[test]
fn view_transition() {
    browse("settling/view-transition.html").complete().rows(".item", 1..=30);
}

#[test]
fn service_worker_that_answers_for_the_page() {
    browse("settling/served-by-worker.html").complete().rows(".item", 1..=10);
}

#[test]
fn service_worker_whose_document_forbids_the_agent_is_bypassed() {
    browse("settling/served-by-worker.html?csp").complete().rows(".item", 1..=5);
}

#[test]
fn loop_that_goes_through_an_observer() {
    browse_with("settling/loop-through-observer.html", &["--timeout", "14"]).complete().rows(".item", 1..=45);
}
