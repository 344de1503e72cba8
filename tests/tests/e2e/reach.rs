//! Content and controls in the places that a plain script does not get to.

use std::path::Path;

use domloader_tests::{Cli, Site, browse};

#[track_caller]
fn whole(page: &str) {
    browse(&format!("reach/{page}")).complete().rows(".item", 1..=30);
}

/// The frame's list was exhausted, and stands where the frame stood.
#[track_caller]
fn framed(query: &str) {
    browse(&format!("reach/frame.html?{query}")).complete().rows("#slot .item", 1..=30).rows(".line", 1..=3);
}

fn holds_a_download(folder: &Path) -> bool {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).any(|path| {
        path.extension().is_some_and(|end| end == "zip" || end == "crdownload")
            || path.is_dir() && holds_a_download(&path)
    })
}

#[test]
fn open_shadow_root() {
    whole("shadow-root.html?mode=open");
}

#[test]
fn closed_shadow_root() {
    whole("shadow-root.html?mode=closed");
}

#[test]
fn slots_are_read_in_the_order_shown() {
    browse("reach/slots.html").complete().rows(".line", 1..=6);
}

#[test]
fn same_origin_frame() {
    framed("at=origin");
}

#[test]
fn cross_origin_frame() {
    framed("at=other");
}

#[test]
fn frame_within_a_cross_origin_frame() {
    framed("at=other&inner=nested");
}

#[test]
fn images_of_a_frame_keep_its_origin() {
    let site = Site::new();
    let page = Cli::new().browse(&site.url("reach/frame.html?at=other"), &[]);
    assert_eq!(page.attributes("#slot img", "src"), [site.other_url("img/stock.svg")]);
}

#[test]
fn lazy_frame_far_down_the_page() {
    whole("lazy-frame.html");
}

#[test]
fn sandboxed_srcdoc_frame() {
    browse("reach/srcdoc.html").complete().rows(".line", 1..=3);
}

#[test]
fn advertising_and_tracking_frames_are_left_out() {
    browse("reach/ad-frames.html").complete().rows(".item", 1..=30).lacks("Mattresses");
}

#[test]
fn button_that_needs_a_trusted_click() {
    whole("trusted-click.html");
}

#[test]
fn button_that_acts_on_pointer_down() {
    whole("pointer-down.html");
}

#[test]
fn button_that_needs_a_hover() {
    whole("hover.html");
}

#[test]
fn csp_header_stays_enforced() {
    whole("csp.html?by=header");
}

#[test]
fn csp_meta_stays_enforced() {
    whole("csp.html?by=meta");
}

#[test]
fn trusted_types_stay_enforced() {
    whole("trusted-types.html");
}

#[test]
fn overwritten_built_ins() {
    whole("overwritten-builtins.html");
}

#[test]
fn elements_named_after_dom_properties() {
    whole("clobbered-names.html");
}

#[test]
fn alert_confirm_and_prompt() {
    whole("dialogs.html");
}

#[test]
fn before_unload_does_not_stop_a_pager() {
    browse("reach/before-unload.html").complete().rows(".item", 1..=40);
}

#[test]
fn popup_windows() {
    browse("reach/popups.html").complete().rows(".item", 1..=30).lacks("Mattresses");
}

#[test]
fn downloads_do_not_land_on_disk() {
    let (site, home) = (Site::new(), tempfile::tempdir().unwrap());
    let cli = Cli::new().env("HOME", home.path());
    cli.browse(&site.url("reach/download.html"), &[]).complete().rows(".item", 1..=30);
    assert!(!holds_a_download(home.path()) && !holds_a_download(&cli.path(".")));
}

#[test]
fn half_a_surrogate_pair() {
    browse("reach/lone-surrogate.html").complete().rows(".item", 1..=30).says("New in");
}

#[test]
fn frame_that_its_parent_writes_and_drives() {
    browse("reach/written-frame.html").complete().rows(".item", 1..=50);
}

#[test]
fn frameset_becomes_a_body_that_a_parser_keeps() {
    browse("reach/frameset.html").complete().rows("body li:not(.item)", 1..=3).rows("body .item", 1..=30);
}

#[test]
fn page_in_an_object_element() {
    browse("reach/object.html").complete().rows(".item", 1..=30);
}

#[test]
fn frame_that_asks_its_parent_for_rows() {
    browse("reach/asks-parent.html").complete().rows(".item", 1..=30);
}

#[test]
fn real_click_on_a_slotted_label() {
    browse("reach/slotted-label.html").complete().rows(".item", 1..=30);
}
