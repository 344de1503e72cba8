//! Each kind of control that hides content, as sites write it.

use domloader_tests::browse;

#[test]
fn load_more_button() {
    browse("shared/catalogue.html")
        .complete()
        .rows(".items > .item", 1..=30)
        .did("load_more")
        .field("tier", "headless");
}

#[test]
fn a_page_with_nothing_to_do_has_no_acts() {
    browse("shared/list.html").complete().rows("li", 1..=10).field("acts", serde_json::json!([])).field("status", 200);
}

#[test]
fn bare_div_with_a_listener() {
    browse("triggers/bare-div.html").complete().rows(".item", 1..=30);
}

#[test]
fn link_that_is_rendered_anew_with_each_batch() {
    browse("triggers/rerendered-link.html").complete().rows(".item", 1..=40);
}

#[test]
fn input_button_under_a_right_to_left_table() {
    browse("triggers/right-to-left.html").complete().rows("tbody > tr > td:first-child", 1..=30);
}

#[test]
fn icon_with_only_an_aria_label() {
    browse("triggers/icon-button.html").complete().rows(".item", 1..=30);
}

#[test]
fn button_that_counts_down_and_ends_disabled() {
    browse("triggers/counting-button.html").complete().rows(".item", 1..=34);
}

#[test]
fn truncated_texts() {
    browse("triggers/truncated-texts.html").complete().rows("article .suite", 1..=6).count("article", 6);
}

#[test]
fn two_lists_with_the_same_button() {
    browse("triggers/two-lists.html").complete().rows("#novos .item", 1..=30).rows("#saldos .item", 101..=140);
}

#[test]
fn replies_that_hold_more_replies() {
    browse("triggers/reply-threads.html").complete().rows(".comment", 1..=12);
}

#[test]
fn accordions_that_load_when_opened() {
    browse("triggers/accordions.html").complete().rows(".respuesta", 1..=6).did("accordion");
}

#[test]
fn details_that_load_when_opened() {
    browse("triggers/details.html").complete().rows("details .item", 1..=12);
}

#[test]
fn tabs_that_load_when_chosen() {
    browse("triggers/lazy-tabs.html").complete().rows("[role=tabpanel] .item", 1..=15).did("tab");
}

#[test]
fn feed_on_a_scroll_listener() {
    browse("triggers/scroll-listener.html").complete().rows(".item", 1..=80).did("infinite_scroll");
}

#[test]
fn feed_whose_sentinel_is_far_above_the_end_of_the_page() {
    browse("triggers/scroll-sentinel.html").complete().rows(".item", 1..=80);
}

#[test]
fn feed_in_an_inner_scroller() {
    browse("triggers/inner-scroller.html").complete().rows(".pane .item", 1..=50);
}

#[test]
fn feed_that_starts_with_one_item() {
    browse("triggers/tall-stories.html").complete().rows(".item", 1..=4);
}

#[test]
fn feed_that_loads_at_its_top() {
    browse("triggers/chat-history.html").complete().rows(".item", 1..=40);
}

#[test]
fn lazy_images() {
    browse("triggers/lazy-images.html").complete().count("figure > img", 40).count("img[src$='.svg']", 40);
}

#[test]
fn placeholders_that_fill_when_seen() {
    browse("triggers/placeholders.html").complete().rows(".card", 1..=30);
}

#[test]
fn scrolling_and_a_button_in_turns() {
    browse("triggers/scroll-then-button.html").complete().rows(".item", 1..=100);
}

#[test]
fn htmx_click_to_load() {
    browse("triggers/htmx.html").complete().rows("tr.row > td:first-child", 1..=40);
}

#[test]
fn react_app_in_an_empty_shell() {
    browse("triggers/react.html").complete().rows("section > article", 1..=40);
}

#[test]
fn sentinel_first_seen_in_an_empty_pane() {
    browse("triggers/sentinel-in-empty-pane.html").complete().rows(".item", 1..=30);
}

#[test]
fn feed_that_measures_against_the_screen() {
    browse("triggers/feed-by-screen-height.html").complete().rows(".item", 1..=30);
}

#[test]
fn pictures_whose_loading_is_cancelled() {
    browse("triggers/cancelled-images.html").complete().count("figure img[src]", 12);
}

#[test]
fn shelf_that_loads_sideways() {
    browse("triggers/shelf.html").complete().rows(".item", 1..=30);
}

#[test]
fn sections_that_have_to_be_mostly_in_view() {
    browse("triggers/half-in-view.html").complete().rows(".item", 1..=16);
}

#[test]
fn pictures_that_a_busy_loader_passed_over() {
    browse("triggers/busy-image-loader.html").complete().count("figure img[src]", 10);
}

#[test]
fn chevron_with_no_name_below_a_list() {
    browse("triggers/drawn-chevron.html").complete().rows(".item", 1..=30);
}

#[test]
fn slideshow_that_holds_one_slide_at_a_time() {
    browse("triggers/slideshow.html").complete().rows(".slide", 1..=8);
}

#[test]
fn tree_that_opens_only_by_key() {
    browse("triggers/key-tree.html").complete().rows(".item", 1..=20);
}

#[test]
fn button_that_guards_against_double_clicks() {
    browse("triggers/double-click-guard.html").complete().rows(".item", 1..=40);
}
