//! What the page took away again is in the result, as if the site had printed it all on one page.

use domloader_tests::{Cli, Site, browse};

/// The rows are in one list, and what surrounds it is there once.
#[track_caller]
fn one_list(page: &str, rows: usize) {
    let page = browse(&format!("keeping/{page}"));
    page.complete().rows(".items > .item", 1..=rows).count(".items", 1);
    page.count(".masthead", 1).count("h1", 1).count(".colophon", 1);
}

#[test]
fn pager_in_script() {
    one_list("script-pager.html", 40);
}

#[test]
fn pager_by_push_state() {
    one_list("script-pager.html?history=yes", 40);
}

#[test]
fn pager_by_navigation() {
    one_list("linked-pager.html", 40);
}

#[test]
fn pager_that_wraps_around() {
    one_list("script-pager.html?end=wrap", 40);
}

#[test]
fn pager_that_repeats_its_last_page() {
    one_list("script-pager.html?end=repeat", 40);
}

#[test]
fn pager_with_only_numbers() {
    one_list("numbers-only.html", 45);
}

#[test]
fn pager_with_a_submit_button() {
    one_list("submit-pager.html", 30);
}

#[test]
fn pager_that_posts_back() {
    browse("keeping/post-back.html").complete().rows(".GridRow > td:first-child", 1..=30).count("th", 2);
}

#[test]
fn pager_entered_in_the_middle_goes_on_to_the_end() {
    let page = browse("keeping/linked-pager.html?page=3");
    page.says("Opening hours");
    assert!(page.numbers(".item").ends_with(&Vec::from_iter(21..=40)), "{page:?}");
}

#[test]
fn table_whose_cells_are_rewritten() {
    browse("keeping/table-pager.html")
        .complete()
        .rows("table > tbody > tr > td:first-child", 1..=34)
        .count("table", 1)
        .count("thead > tr", 1)
        .count("tfoot > tr", 1);
}

#[test]
fn links_and_images_of_later_pages_still_resolve() {
    let site = Site::new();
    let page = Cli::new().browse(&site.url("keeping/archive/index.html"), &[]);
    page.complete().rows(".card", 1..=6);
    let resolved = |css, name| page.links(css, name).pop().unwrap();
    assert_eq!(resolved(".card a", "href"), site.url("keeping/archive/2/item-6.html"));
    assert_eq!(resolved(".card img", "src"), site.url("keeping/archive/2/photo.svg"));
    assert_eq!(page.links(".card a", "href")[0], site.url("keeping/archive/item-1.html"));
}

#[test]
fn acts_say_what_was_gained() {
    let page = browse("keeping/script-pager.html");
    assert_eq!(page.kinds(), ["pagination"]);
    assert_eq!(page["acts"][0]["rows"], 30, "{page:?}");
}

#[test]
fn identical_rows_are_all_kept() {
    browse("keeping/identical-rows.html").complete().rows("tbody > tr", [1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]);
}

#[test]
fn a_row_that_ticks_is_not_a_new_row() {
    one_list("ticking-rows.html", 30);
}

#[test]
fn tabs_that_unmount_their_panel() {
    browse("keeping/unmounting-tabs.html").complete().rows("[role=tabpanel] .item", 1..=15).count("[role=tab]", 3);
}

#[test]
fn tabs_are_kept_in_reading_order() {
    browse("keeping/middle-tab.html").complete().rows(".fact", 1..=3);
}

#[test]
fn accordions_that_close_one_another() {
    browse("keeping/exclusive-accordions.html").complete().rows("section > .answer", 1..=4).count("section", 4);
}

#[test]
fn accordions_on_every_page() {
    browse("keeping/exclusive-accordions.html?pages=3")
        .complete()
        .rows("section > .answer", 1..=12)
        .count("section", 12);
}

#[test]
fn pager_inside_each_tab() {
    browse("keeping/pager-in-tabs.html").complete().rows(".item", 1..=30);
}

#[test]
fn each_page_is_scrolled_before_it_is_left() {
    one_list("feed-on-each-page.html", 120);
}

#[test]
fn virtual_list() {
    browse("keeping/virtual-list.html").complete().rows("#rail > .line", 1..=300);
}

#[test]
fn virtual_list_behind_load_more() {
    browse("keeping/virtual-list.html?total=180&batch=60").complete().rows("#rail > .line", 1..=180);
}

#[test]
fn grid_that_recycles_its_elements() {
    browse("keeping/recycled-grid.html").complete().rows("[role=rowgroup] > [role=row]", 1..=200);
}

#[test]
fn virtual_list_in_the_window_with_ticking_rows() {
    browse("keeping/window-virtual.html").complete().rows("#timeline > article", 1..=120);
}

#[test]
fn clusterize_table() {
    browse("keeping/clusterize.html").complete().rows("tbody > .part > td:first-child", 1..=600);
}

#[test]
fn the_demo_page() {
    browse("demo.html").complete().rows(".item", 1..=24);
}

#[test]
fn rows_that_are_emptied_off_screen() {
    browse("keeping/hollowed-feed.html").complete().rows(".item", 1..=40);
}

#[test]
fn list_that_only_the_wheel_moves() {
    browse("keeping/wheel-list.html").complete().rows(".row", 1..=120);
}

#[test]
fn picture_that_is_never_shown_gets_the_source_that_it_was_promised() {
    browse("keeping/lazy-slides.html").complete().count("img[src^='/img/']", 4);
}

#[test]
fn sections_that_keep_only_part_of_their_content_when_closed() {
    browse("keeping/half-kept-sections.html").complete().rows(".item", 1..=30);
}
