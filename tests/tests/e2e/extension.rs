//! The extension, in a visible Chromium. Unless a test says otherwise it has `activeTab` alone, and comes to a page
//! that has already loaded.

use domloader_tests::{Cli, Fetched, Site, scene};
use serde_json::{Value, json};

#[track_caller]
fn play(name: &str, page: &str, argument: &str) -> Fetched {
    let site = Site::new();
    let fetched = scene(name, &site.url(page), argument);
    site.unharmed();
    fetched
}

#[track_caller]
fn load(page: &str) -> Fetched {
    play("load", page, "")
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

#[test]
fn load_more_saved_in_each_form_under_a_title_that_stays_text() {
    let page = play("formats", "extension/endless.html?total=30&title=../<img src=x>Tools", "");
    page.complete().rows(".item", 1..=30).field("file_name", "img src x Tools.html").field("badge", "✓");
    page.field("markup", 0);
    assert_eq!(page["popup"]["rows"], "20");
    assert_eq!(page["markdown"]["name"], "img src x Tools.md");
    assert!(text(&page["markdown"]["text"]).contains("[№ 30 "), "{page:?}");
    assert_eq!(text(&page["csv"]["text"]).lines().count(), 31, "{page:?}");
}

#[test]
fn pager_that_navigates() {
    for scene in ["load", "withAccess"] {
        let page = play(scene, "keeping/linked-pager.html", "");
        page.complete().rows(".item", 1..=40).count("h1", 1);
        assert_eq!(page["popup"]["pages"], "4");
    }
}

#[test]
fn an_untouched_tab_of_an_allowed_site_is_reloaded_for_the_tracker() {
    for (how, loads) in [("load", 1), ("withAccess", 2)] {
        let site = Site::new();
        scene(how, &site.url("shared/catalogue.html"), "").complete().rows(".item", 1..=30);
        assert_eq!(site.hits("/shared/catalogue.html").len(), loads, "{how}");
    }
}

#[test]
fn next_page_whose_rows_come_late() {
    let site = Site::new();
    let url = site.url("extension/fetching-pager.html");
    scene("load", &url, "").complete().rows(".item", 1..=30);
    Cli::new().browse(&url, &[]).complete().rows(".item", 1..=30);
}

#[test]
fn failed_page_of_a_pager() {
    load("keeping/linked-pager.html?broken=3&status=500").stopped("load_failed").rows(".item", 1..=20);
}

#[test]
fn virtual_list() {
    load("keeping/virtual-list.html").complete().rows("#rail > .line", 1..=300);
}

#[test]
fn virtual_list_that_was_scrolled_beforehand() {
    play("scrolledFirst", "keeping/window-virtual.html", "").complete().rows("#timeline > article", 1..=120);
}

#[test]
fn strict_csp_stays_enforced() {
    load("reach/csp.html?by=header").complete().rows(".item", 1..=30);
}

#[test]
fn closed_shadow_root() {
    load("reach/shadow-root.html?mode=closed").complete().rows(".item", 1..=30);
}

#[test]
fn feeds_that_were_set_up_before_the_tracker_came() {
    load("triggers/scroll-sentinel.html").complete().rows(".item", 1..=80);
    load("settling/interval-scroll.html").complete().rows(".item", 1..=60);
    load("extension/early-fetch.html").complete().rows(".item", 1..=40);
}

#[test]
fn endless_feed_whose_requests_are_unseen_is_partial() {
    load("extension/early-fetch.html?total=100000").stopped("max_scroll_cycles");
}

#[test]
fn clock_that_started_before_the_tracker_came() {
    load("settling/ticking.html").complete().rows(".item", 1..=30);
    load("extension/restless.html").complete().rows(".item", 1..=30).count("h1", 1);
}

#[test]
fn harmful_buttons_are_left_alone() {
    load("restraint/account.html").complete().rows(".item", 1..=30);
}

#[test]
fn writes_are_refused_and_listed() {
    for by in ["fetch&awaits", "opaque&local", "socket"] {
        let page = load(&format!("effects/sections.html?by={by}"));
        page.complete().rows(".item", 1..=4);
        assert!(text(&page["popup"]["refused"]).starts_with("4 kept from"), "{page:?}");
    }
}

#[test]
fn what_a_late_tracker_cannot_check_is_not_sent() {
    for by in ["early", "worker"] {
        load(&format!("effects/sections.html?by={by}")).complete().rows(".item", 1..=4);
    }
    let page = load("settling/worker.html");
    assert!(text(&page.stopped("unverified")["detail"]).contains("cannot be checked"), "{page:?}");
}

#[test]
fn second_run_in_one_document() {
    play("twice", "shared/catalogue.html", "").complete().rows(".item", 1..=30);
}

#[test]
fn stop_keeps_what_was_gathered() {
    let page = play("stop", "extension/endless.html", "");
    let rows = page.numbers(".item").len();
    page.stopped("stopped").rows(".item", 1..=rows.max(20)).field("file_name", "Workshop catalogue (partial).html");
}

#[test]
fn cap_from_the_options() {
    play("capped", "extension/endless.html", "2").stopped("max_click_cycles").rows(".item", 1..=30);
}

#[test]
fn run_outlasts_the_popup_and_the_service_worker() {
    let page = play("unattended", "keeping/linked-pager.html?pages=6", "[rel=next]");
    page.complete().rows(".item", 1..=60);
}

#[test]
fn result_outlasts_the_discarding_of_its_tab() {
    play("discarded", "shared/catalogue.html", "").complete().rows(".item", 1..=30);
}

#[test]
fn hidden_tab_is_waited_for() {
    let page = play("hidden", "extension/endless.html?total=120", "");
    page.complete().rows(".item", 1..=120);
    assert!(page["whileHidden"].to_string().contains("waiting for this tab"), "{page:?}");
}

#[test]
fn load_more_that_wants_a_real_click_is_partial() {
    let page = load("reach/trusted-click.html");
    page.stopped("load_failed").rows(".item", 1..=10);
    assert!(text(&page["detail"]).contains("real click"), "{page:?}");
}

#[test]
fn frame_of_another_site_needs_access() {
    load("reach/frame.html?at=origin").complete().rows("#slot .item", 1..=30);
    let page = load("reach/frame.html?at=other");
    page.stopped("load_failed").rows(".line", [1, 3]);
    assert!(text(&page["popup"]["access-reason"]).starts_with("Allow access to 127."), "{page:?}");
    play("withAccess", "reach/frame.html?at=other", "").complete().rows("#slot .item", 1..=30).rows(".line", 1..=3);
}

#[test]
fn page_sees_nothing_of_the_extension() {
    play("fromThePage", "shared/catalogue.html", "")
        .field("reach", json!({ "globals": [], "messaging": false, "files": false }));
}

#[test]
fn explain_gives_reasons_and_presses_nothing() {
    let page = play("explain", "restraint/account.html", "");
    page.field("rows", 10);
    let drawn = page["drawn"].to_string();
    assert!(drawn.contains("Would press: Load more") && drawn.contains("Passed over: it may buy"), "{drawn}");
}

#[test]
fn taught_control_replays_here_and_in_the_command_line() {
    let (site, cli) = (Site::new(), Cli::new());
    let url = site.url("extension/odd-control.html");
    let page = scene("teach", &url, ".odd");
    page.complete().rows(".item", 1..=30);
    assert!(!text(&page["untaught"]).contains("№ 11"));
    assert!(text(&page["note"]).contains("other.json was not imported"), "{page:?}");

    cli.browse(&url, &[]).rows(".item", 1..=10);
    let file = text(&page["recipe"]["name"]);
    cli.write(file, text(&page["recipe"]["text"]));
    assert_eq!(cli.run(&["recipes", "import", file]).code, Some(0));
    cli.browse(&url, &["--a3node"]).complete().rows(".item", 1..=30).field("replayed", true);
    site.unharmed();
}

#[test]
fn written_extension_asks_for_little() {
    let cli = Cli::new();
    let run = cli.run(&["extension", "out"]);
    assert!(run.code == Some(0) && run.stdout.contains("Load unpacked") && run.stderr.is_empty(), "{run:?}");
    let manifest: Value = serde_json::from_str(&cli.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["permissions"], json!(["activeTab", "scripting", "offscreen"]));
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    for key in ["host_permissions", "content_scripts", "web_accessible_resources"] {
        assert!(manifest[key].is_null(), "{key}");
    }

    let cli = cli.env("PATH", "");
    let run = cli.run(&["extension", "out"]);
    assert!(run.code == Some(0) && run.stderr.contains("apt-get install binaryen"), "{run:?}");
    assert!(!cli.path("out/page/fallback.js").exists());
}

#[test]
fn folder_with_other_files_is_left_alone() {
    let cli = Cli::new();
    cli.write("mine/manifest.json", "mine");
    assert_eq!(cli.run(&["extension", "mine"]).code, Some(2));
    assert_eq!(cli.read("mine/manifest.json"), "mine");
}

#[test]
fn open_loads_the_extension_or_says_how_to() {
    for (version, is_loaded) in [("Chromium 156.0", true), ("Google Chrome 156.0", false)] {
        let cli = Cli::new().env("DISPLAY", ":0").env("CHROME", "./chrome");
        cli.program("chrome", &format!("#!/bin/sh\necho {version}\necho \"$@\" > arguments\n"));
        let run = cli.run(&["open", "shop.example/list", "--profile", "home"]);
        let arguments = cli.read("arguments");
        assert!(
            arguments.ends_with(" https://shop.example/list\n") && cli.path("home/extension/manifest.json").exists()
        );
        assert_eq!(
            (arguments.contains("--load-extension="), run.stdout.contains("Load unpacked")),
            (is_loaded, !is_loaded)
        );
    }
}

#[test]
fn open_keeps_a_snap_s_profile_where_it_may_write() {
    let cli = Cli::new().env("DISPLAY", ":0").env("CHROME", "./chrome");
    cli.program("chrome", "#!/bin/sh\necho Chromium 156.0 snap\necho \"$@\" > arguments\n");
    assert!(cli.command(&["open", "shop.example"]).env("HOME", cli.path("")).output().unwrap().status.success());
    assert!(cli.read("arguments").contains("/snap/chromium/common/domloader/profile "));
}
