//! Lists as real sites and programs make them: odd pagers, odd starts, and rows that would come twice.

use domloader_tests::{Cli, Fetched, Site, browse};

/// The page over plain HTTP, and in Chrome.
fn on_both_tiers(page: &str) -> [Fetched; 2] {
    let site = Site::new();
    let results = ["simple", "headless"].map(|fetcher| Cli::new().fetch(&site.url(page), &["--fetcher", fetcher]));
    site.unharmed();
    results
}

#[test]
fn a_list_that_opens_at_its_end_is_read_from_its_start() {
    for page in on_both_tiers("lists/opens-at-the-end.html") {
        page.complete().rows(".item", 1..=40).field("pages", 4);
    }
    browse("lists/opens-midway.html").complete().rows(".item", 1..=40);
}

#[test]
fn a_page_that_the_address_names_is_where_the_list_starts() {
    for page in on_both_tiers("lists/opens-at-the-end.html?style=numbers&cpage=3") {
        page.complete().rows(".item", 21..=40);
    }
}

#[test]
fn older_pages_that_count_down_are_followed() {
    for page in on_both_tiers("lists/opens-at-the-end.html?style=older") {
        page.complete().rows(".item", [31..=40, 21..=30, 11..=20, 1..=10].into_iter().flatten());
    }
}

#[test]
fn numbers_with_opaque_addresses_are_followed_unless_they_lead_to_other_subjects() {
    for page in on_both_tiers("lists/opaque-addresses.html") {
        page.complete().rows(".item", 1..=30);
    }
    for page in on_both_tiers("lists/opaque-addresses.html?chapters=yes") {
        page.complete().rows(".item", 1..=10);
    }
}

#[test]
fn a_link_that_continues_by_date_gives_its_boundary_row_once() {
    for page in on_both_tiers("lists/by-date.html") {
        page.complete().rows(".item", 1..=28);
    }
}

#[test]
fn a_pager_of_form_buttons() {
    Cli::new().fetch(&Site::new().url("lists/form-buttons.html"), &[]).complete().rows(".item", 1..=30);
}

#[test]
fn a_table_between_toolbars_stays_one_table_without_its_preloaded_rows() {
    for page in on_both_tiers("lists/toolbars.html") {
        page.complete().rows(".item", 1..=30).count("table", 1);
    }
}

#[test]
fn a_pager_adds_nothing_that_the_load_more_has_brought() {
    browse("lists/more-and-pages.html").complete().rows(".item", 1..=30);
}

#[test]
fn a_load_more_that_replaces_the_rows_is_a_pager() {
    browse("lists/more-that-turns.html").complete().did("pagination").rows(".item", 1..=36);
}

#[test]
fn a_batch_that_comes_again_ends_the_list() {
    browse("lists/last-batch-again.html").complete().rows(".item", 1..=30);
}

#[test]
fn a_placeholder_is_loaded() {
    browse("lists/placeholder.html").complete().rows(".item", 1..=20);
}

#[test]
fn a_pane_that_loads_both_ways() {
    browse("lists/both-ways.html").complete().rows(".item", 1..=90);
}

#[test]
fn a_page_that_scrolls_by_transform() {
    browse("lists/by-transform.html").complete().rows(".item", 1..=30);
}

#[test]
fn threads_that_grow_together_stay_apart() {
    browse("lists/threads.html").complete().rows(".item", 1..=30).count("article", 3);
}

#[test]
fn the_next_article_is_left_out() {
    browse("lists/next-article.html").complete().rows(".item", 1..=10).lacks("Steel prices");
}

#[test]
fn a_frame_that_has_no_height_yet_is_entered() {
    browse("lists/growing-frame.html").complete().rows(".item", 1..=30);
}

#[test]
fn panels_that_pass_their_role_on_are_held_once() {
    browse("lists/moving-role.html").complete().rows(".item", 1..=30);
}

#[test]
fn the_tabs_of_a_section_are_seen_before_another_closes_it() {
    browse("lists/tabs-in-sections.html").complete().rows(".item", 1..=30);
}

#[test]
fn the_article_that_was_asked_for_is_not_closed() {
    browse("lists/article-in-a-dialog.html").complete().says("They are made of ash.");
}

#[test]
fn a_lazy_picture_gets_its_address_without_a_browser() {
    let page = Cli::new().fetch(&Site::new().url("lists/lazy-pictures.html"), &["--fetcher", "simple"]);
    assert_eq!(page.complete().attributes("img", "src"), ["/img/kettle.svg"]);
    page.count("img[srcset]", 0);
}
