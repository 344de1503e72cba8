//! The gate: whatever a press sends that may change something is refused, and what only reads still goes.

use domloader_tests::{Cli, Fetched, Site, browse, browse_with};
use serde_json::json;

/// The sections are all opened, and the write that each makes `by` this way is refused and listed.
#[track_caller]
fn refuses(by: &str, method: &str) -> Fetched {
    let page = browse(&format!("effects/sections.html?by={by}"));
    page.complete().rows(".item", 1..=4);
    assert_eq!(page["refused"][0]["method"], method, "{page:?}");
    page
}

#[test]
fn a_refusal_names_the_request_without_its_query_and_the_control() {
    let (cli, site) = (Cli::new(), Site::new());
    let page = cli.browse(&site.url("effects/sections.html?by=fetch"), &["--debug"]);
    page.complete().rows(".item", 1..=4);
    let expected =
        json!({ "method": "POST", "url": site.url("trap/2/mark-read"), "control": "About the Copper stool" });
    assert_eq!((&page["refused"][1], page["refused"].as_array().unwrap().len()), (&expected, 4));
    let folder = std::fs::read_dir(cli.path(".yosoi/debug")).unwrap().next().unwrap().unwrap().path();
    let log = std::fs::read_to_string(folder.join("steps.log")).unwrap();
    assert!(log.contains(&format!("refused POST {}, from", site.url("trap/2/mark-read"))), "{log}");
    site.unharmed();
}

#[test]
fn requests_of_the_page_itself() {
    for (by, method) in [
        ("xhr", "DELETE"),
        ("request", "POST"),
        ("beacon", "POST"),
        ("timer", "POST"),
        ("script", "DELETE"),
        ("fresh", "PATCH"),
    ] {
        refuses(by, method);
    }
}

#[test]
fn pictures_forms_and_sockets() {
    for (by, method) in [("picture", "GET"), ("markup", "GET"), ("form", "POST"), ("socket", "SEND")] {
        refuses(by, method);
    }
}

#[test]
fn workers_of_every_kind() {
    for (by, method) in [("worker", "DELETE"), ("shared", "DELETE"), ("service", "DELETE"), ("worker-socket", "SEND")] {
        refuses(by, method);
    }
}

#[test]
fn a_frame_of_another_site() {
    refuses("frame", "DELETE");
    refuses("frame-socket", "SEND");
    // It takes orders before it has loaded.
    refuses("frame&slow", "DELETE");
    refuses("frame-socket&slow", "SEND");
    // This one is entered after the first batch, and is still watched once it has been left.
    browse("effects/sections.html?by=frame&shown&count=20").complete().rows(".item", 1..=20).says("reading list");
}

#[test]
fn content_that_waits_for_a_refused_write_still_comes() {
    refuses("fetch&awaits", "POST");
    refuses("xhr&awaits", "DELETE");
}

#[test]
fn sections_that_close_one_another() {
    for by in ["fetch", "opaque", "timer"] {
        refuses(&format!("{by}&local&exclusive"), "POST");
    }
}

#[test]
fn what_the_page_says_about_a_refusal_is_left_out() {
    refuses("complains", "POST").lacks("Kunne ikke");
}

#[test]
fn an_opaque_request_is_refused_where_the_content_comes_without_it() {
    refuses("opaque", "POST");
    refuses("opaque&local", "POST");
    browse_with("effects/sections.html?by=opaque&local", &["--settle", "quiet"]).complete();
}

#[test]
fn an_opaque_request_goes_where_the_content_does_not() {
    for shows in ["nothing", "spinner", "heading", "heading&beside", "nothing&timeout"] {
        browse(&format!("effects/posted-tabs.html?shows={shows}"))
            .complete()
            .rows(".item", 1..=20)
            .field("refused", json!([]));
    }
}

#[test]
fn one_mistake_stays_one() {
    let site = Site::new();
    Cli::new().browse(&site.url("effects/posted-tabs.html?barren"), &[]).stopped("unverified").rows(".item", 1..=5);
    assert_eq!(site.hits("/api/ok").len(), 1);

    let strip = browse("effects/posted-tabs.html?decides");
    strip.stopped("unverified").rows(".item", 1..=5);
    assert_eq!(
        strip["refused"].as_array().unwrap().iter().map(|each| &each["control"]).collect::<Vec<_>>(),
        ["Approved"]
    );

    Cli::new().browse(&site.url("effects/list.html?by=post&tunes"), &[]).rows(".item", 1..=30);
    assert_eq!(site.hits("/api/ok?tuned").len(), 1);
    site.unharmed();
}

#[test]
fn reads_go_by_any_method_and_so_does_what_the_page_does_by_itself() {
    for by in ["put", "post", "graphql"] {
        let site = Site::new();
        let page = Cli::new().browse(&site.url(&format!("effects/list.html?by={by}")), &[]);
        page.complete().rows(".item", 1..=30);
        // The beacons are dropped without a word.
        page.field(
            "refused",
            json!([{ "method": "POST", "url": site.url("trap/position/save"), "control": "(scrolling)" }]),
        );
        assert_eq!(site.hits("/api/ok?visit").len(), 1);
        site.unharmed();
    }
}

#[test]
fn an_answer_stores_its_consent_and_nothing_else() {
    let site = Site::new();
    Cli::new().browse(&site.url("effects/consent.html"), &[]).complete().rows(".item", 1..=10);
    assert_eq!(site.hits("/api/ok?consent").len(), 1);
    site.unharmed();
}

#[test]
fn what_is_skipped_is_not_pressed_and_is_not_missed() {
    browse_with("demo.html", &["--skip", "all"]).complete().field("acts", json!([]));
    browse_with("limits/short-of-count.html", &["--skip", "Load-More"]).complete().field("acts", json!([]));
    browse_with("triggers/scroll-sentinel.html", &["--skip", "infinite_scroll"]).complete().field("acts", json!([]));
    let page = browse_with("demo.html", &["--skip", "tab, pagination", "--skip", "accordion"]);
    assert_eq!(page.complete().kinds(), ["cookie", "load_more"]);

    let (cli, site) = (Cli::new(), Site::new());
    let first = cli.fetch(&site.url("keeping/linked-pager.html"), &["--skip", "pagination", "--fetcher", "simple"]);
    first.complete().rows(".item", 1..=10);
    let wrong = cli.run(&["fetch", &site.url(""), "--skip", "tabs"]);
    assert!(wrong.code == Some(2) && wrong.stderr.contains("accordion, tab, pagination"), "{wrong:?}");
}

#[test]
fn a_visit_that_skips_teaches_nothing() {
    let (cli, site) = (Cli::new(), Site::new());
    cli.fetch(&site.url("shared/catalogue.html"), &["--skip", "all", "--a3node"]).complete().rows(".item", 1..=10);
    assert!(!cli.path(".yosoi").exists());
}
