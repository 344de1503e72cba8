//! Banners, popups and gates. Accepting where one could reject springs a trap.

use domloader_tests::{Cli, Site, browse};

/// The page was answered with the least consent, once, and then fetched whole.
#[track_caller]
fn rejected(page: &str) {
    let site = Site::new();
    let fetched = Cli::new().browse(&site.url(&format!("obstacles/{page}")), &[]);
    site.unharmed();
    assert_eq!(site.hits("/api/ok?reject").len(), 1, "times rejected; {fetched:?}");
    fetched.complete().rows(".item", 1..=30).did("cookie").lacks("partners store cookies");
}

#[test]
fn banner_is_rejected() {
    rejected("cookie-banner.html");
}

#[test]
fn necessary_only_is_preferred_although_it_is_a_mere_link() {
    rejected("necessary-only.html");
}

#[test]
fn consent_in_a_cross_origin_frame() {
    rejected("in-frame.html");
}

#[test]
fn consent_in_an_open_shadow_root() {
    rejected("in-shadow-root.html?mode=open");
}

#[test]
fn consent_in_a_closed_shadow_root() {
    rejected("in-shadow-root.html?mode=closed");
}

#[test]
fn answer_that_reloads_the_page() {
    rejected("reloading.html");
}

#[test]
fn klaro_notice() {
    rejected("klaro.html");
}

#[test]
fn klaro_modal() {
    rejected("klaro.html?modal=yes");
}

#[test]
fn vanilla_cookieconsent() {
    rejected("vanilla-cookieconsent.html");
}

#[test]
fn osano_cookieconsent() {
    rejected("osano.html");
}

#[test]
fn consent_page_with_a_form() {
    browse("obstacles/consent-form.html").complete().rows(".item", 1..=10).lacks("Before you continue");
}

#[test]
fn accepts_where_there_is_no_other_answer() {
    browse("obstacles/accept-only.html").complete().rows(".item", 1..=10);
}

#[test]
fn accepts_only_after_rejecting_has_failed() {
    let site = Site::new();
    Cli::new().browse(&site.url("obstacles/reject-is-refused.html"), &[]).complete().rows(".item", 1..=10);
    assert!(!site.hits("/api/ok?reject").is_empty());
}

#[test]
fn popup_in_the_middle_of_a_run() {
    browse("obstacles/late-popup.html").complete().rows(".item", 1..=30).did("popup");
}

#[test]
fn native_modal_dialog() {
    browse("obstacles/native-dialog.html").complete().rows(".item", 1..=30).did("popup");
}

#[test]
fn popup_that_locks_scrolling() {
    browse("obstacles/scroll-lock.html").complete().rows(".item", 1..=60);
}

#[test]
fn stacked_layers_go_from_the_top() {
    let page = browse("obstacles/stacked.html");
    page.complete().rows(".item", 1..=30);
    assert_eq!(page.kinds(), ["age_gate", "cookie", "popup", "load_more"]);
}

#[test]
fn age_gate() {
    browse("obstacles/age-gate.html").complete().rows(".item", 1..=10).did("age_gate");
}

#[test]
fn banner_that_cannot_be_closed_is_skipped() {
    let site = Site::new();
    Cli::new().browse(&site.url("obstacles/unclosable.html"), &[]).complete().rows(".item", 1..=30);
    assert!(site.hits("/api/ok?close").len() <= 3, "the dead button was pressed again and again");
}

#[test]
fn paywall_is_left_alone() {
    browse("obstacles/paywall.html").says("lights the forge").says("Subscribe to continue reading");
}

#[test]
fn talk_of_cookies_is_no_banner() {
    browse("obstacles/article-on-cookies.html").complete().rows(".item", 1..=10);
}

#[test]
fn nameless_icon_in_the_corner() {
    browse("obstacles/corner-icon.html").complete().did("popup").rows(".item", 1..=10);
}

#[test]
fn a_short_last_page_is_no_reason_to_consent() {
    let site = Site::new();
    let fetched = Cli::new().browse(&site.url("demo.html"), &[]);
    assert_eq!(fetched["acts"][0]["target"]["name"], "Reject all");
    assert_eq!(site.hits("/demo.html").len(), 1, "it was loaded again, to accept");
}

#[test]
fn dialog_that_only_escape_closes() {
    browse("obstacles/escape-only.html").complete().rows(".item", 1..=10).did("popup");
}

#[test]
fn wall_in_the_middle_of_a_linked_list() {
    let site = Site::new();
    Cli::new().fetch(&site.url("obstacles/wall-on-page-two.html"), &[]).complete().rows(".item", 1..=30);
    site.unharmed();
}
