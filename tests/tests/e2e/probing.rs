//! Controls that no word explains, found by what they do.

use domloader_tests::{Cli, Site, browse, browse_with};

#[test]
fn a_load_more_in_slang() {
    browse("probing/load-more.html").complete().did("load_more").rows(".item", 1..=30);
}

#[test]
fn decoys_before_it_leave_no_trace() {
    for decoys in ["write,leave", "thank", "shuffle,dialog", "swap,shuffle,dialog"] {
        browse(&format!("probing/load-more.html?decoys={decoys}"))
            .complete()
            .rows(".item", 1..=30)
            .lacks("Sunsets")
            .lacks("obliged");
    }
}

#[test]
fn decoys_after_a_whole_list_leave_no_trace() {
    let page = browse("probing/load-more.html?whole=yes&decoys=shuffle,dialog,swap");
    page.complete().rows(".item", 1..=10).lacks("Sunsets");
    assert!(page.kinds().is_empty(), "{page:?}");
}

#[test]
fn what_a_decoy_does_to_local_storage_is_undone() {
    let site = Site::new();
    Cli::new().browse(&site.url("probing/load-more.html?decoys=forget"), &[]).complete();
    assert_eq!(site.hits("/api/ok?draft=kept").len(), 2);
}

#[test]
fn an_opaque_request_is_refused_and_leaves_a_lead() {
    let site = Site::new();
    let page = Cli::new().browse(&site.url("probing/load-more.html?post=yes"), &[]);
    page.stopped("unverified").rows(".item", 1..=10);
    assert_eq!(page["leads"][0]["selector"], "#odd");
    assert!(site.hits("/api/batch").is_empty());
}

#[test]
fn a_skipped_kind_is_not_probed() {
    browse_with("probing/load-more.html", &["--skip", "load_more"]).complete().rows(".item", 1..=10);
}

#[test]
fn a_recipe_remembers_what_was_proved_and_what_was_ruled_out() {
    let (site, cli) = (Site::new(), Cli::new());
    for (loads, replayed) in [(2, false), (3, true)] {
        let page = cli.browse(&site.url("probing/load-more.html?decoys=swap"), &["--a3node"]);
        page.complete().rows(".item", 1..=30).field("replayed", replayed);
        assert_eq!(site.hits("/probing/load-more").len(), loads);
    }
    assert_eq!(site.hits("/api/rows?delay=30&from=501").len(), 1);
}

#[test]
fn bare_arrows_are_a_pager_by_their_request_their_counter_or_their_twin() {
    for evidence in ["request", "counter", "twin"] {
        browse(&format!("probing/pager.html?by={evidence}")).complete().did("pagination").rows(".item", 1..=40);
    }
}

#[test]
fn a_bare_strip_is_tabs_unless_it_only_sorts() {
    browse("probing/strip.html").complete().did("tab").rows(".item", 1..=30);
    browse("probing/strip.html?sorts=yes").complete().rows(".item", 1..=10);
}

#[test]
fn bare_sections_are_opened_on_every_page() {
    browse("probing/sections.html").complete().did("accordion").rows(".item", 1..=12);
}

#[test]
fn a_panel_that_listens_is_no_candidate() {
    browse("probing/listening-panel.html").complete().rows(".item", 1..=30);
}

#[test]
fn texts_that_trail_off_are_unfolded() {
    browse("probing/excerpts.html").complete().rows(".item", 1..=4);
}

#[test]
fn a_link_in_slang_is_followed_only_if_it_continues_the_list() {
    let (site, cli) = (Site::new(), Cli::new());
    for fetcher in ["simple", "headless"] {
        let fetch = |page: &str, more: &[&str]| cli.fetch(&site.url(page), &[&["--fetcher", fetcher], more].concat());
        fetch("probing/linked.html", &[]).complete().rows(".item", 1..=30).field("pages", 3);
        fetch("probing/linked.html", &["--max-pages", "2"]).stopped("max_pages").rows(".item", 1..=20);
        fetch("probing/linked.html?aside=1", &["--max-pages", "1"]).complete().rows(".item", 1..=10).lacks("Cellar");
    }
}

#[test]
fn a_next_link_with_an_odd_address_is_judged_by_where_it_leads() {
    let site = Site::new();
    Cli::new().fetch(&site.url("probing/history.html"), &[]).complete().rows(".item", 1..=30);
    site.unharmed();
}

#[test]
fn a_pager_looks_beyond_two_equal_pages() {
    let (site, cli) = (Site::new(), Cli::new());
    for fetcher in ["simple", "headless"] {
        cli.fetch(&site.url("probing/equal-pages.html"), &["--fetcher", fetcher]).complete().rows(".item", 1..=30);
    }
}
