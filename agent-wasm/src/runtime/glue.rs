//! The functions of `js/glue`, which documents them.

use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(js_namespace = glue)]
extern "C" {
    pub fn send(message: JsValue);
    #[wasm_bindgen(js_name = askTracker)]
    pub fn ask_tracker(command: &str, argument: JsValue) -> JsValue;
    #[wasm_bindgen(js_name = setRunning)]
    pub fn set_running(on: bool);
    #[wasm_bindgen(js_name = isParsed)]
    pub fn is_parsed() -> bool;
    #[wasm_bindgen(js_name = hasScripting)]
    pub fn has_scripting() -> bool;

    #[wasm_bindgen(js_name = historyEntry)]
    pub fn history_entry() -> String;

    #[wasm_bindgen(js_name = openGate)]
    pub fn open_gate();
    #[wasm_bindgen(js_name = resolveRequest)]
    pub fn resolve_request(ticket: u32, status: u16, body: &str);
    #[wasm_bindgen(js_name = tendGateAfter)]
    pub fn tend_gate_after(ms: f64);

    #[wasm_bindgen(js_name = recordChanges)]
    pub fn record_changes(on: bool);
    #[wasm_bindgen(js_name = changedBoxes)]
    pub fn changed_boxes() -> Vec<Element>;
    #[wasm_bindgen(js_name = takeChangedAfterStandIn)]
    pub fn take_changed_after_stand_in() -> Vec<Element>;
    pub fn unmark(element: &Element, marks: u8);
    pub fn omit(element: &Element);

    pub fn now() -> f64;
    pub fn hops() -> u32;
    pub fn frames() -> u32;
    #[wasm_bindgen(js_name = requestHop)]
    pub fn request_hop();
    #[wasm_bindgen(js_name = requestFrame)]
    pub fn request_frame();
    #[wasm_bindgen(js_name = wakeAfter)]
    pub fn wake_after(ms: f64);

    #[wasm_bindgen(js_name = watchDocument)]
    pub fn watch_document();
    pub fn changes() -> u32;
    #[wasm_bindgen(js_name = lastChange)]
    pub fn last_change() -> f64;
    pub fn survey(scrolled: bool) -> JsValue;
    #[wasm_bindgen(js_name = takeView)]
    pub fn take_view() -> JsValue;
    #[wasm_bindgen(js_name = takeLatestTexts)]
    pub fn take_latest_texts() -> Vec<String>;
    #[wasm_bindgen(js_name = takeFinds)]
    pub fn take_finds(kind: &str) -> Vec<Element>;
    pub fn mark(element: &Element, marks: u8, frame: u32);
    #[wasm_bindgen(js_name = charsIn)]
    pub fn chars_in(element: &Element) -> u32;
    #[wasm_bindgen(js_name = piecesIn)]
    pub fn pieces_in(element: &Element) -> u32;
    #[wasm_bindgen(js_name = controlsWithin)]
    pub fn controls_within(element: &Element, limit: usize) -> Vec<Element>;
    #[wasm_bindgen(js_name = printOf)]
    pub fn print_of(element: &Element) -> i32;
    #[wasm_bindgen(js_name = revisionOf)]
    pub fn revision_of(element: &Element) -> u32;
    #[wasm_bindgen(js_name = identityOf)]
    pub fn identity_of(element: &Element) -> u32;

    #[wasm_bindgen(js_name = glanceAt)]
    pub fn glance_at(element: &Element) -> String;
    #[wasm_bindgen(js_name = textOf)]
    pub fn text_of(element: &Element, limit: usize) -> String;
    #[wasm_bindgen(js_name = parentOf)]
    pub fn parent_of(element: &Element) -> Option<Element>;
    #[wasm_bindgen(js_name = firstChildOf)]
    pub fn first_child_of(element: &Element) -> Option<Element>;
    #[wasm_bindgen(js_name = lastChildOf)]
    pub fn last_child_of(element: &Element) -> Option<Element>;
    #[wasm_bindgen(js_name = textsOf)]
    pub fn texts_of(element: &Element) -> Vec<String>;
    #[wasm_bindgen(js_name = isControl)]
    pub fn is_control(element: &Element) -> bool;
    #[wasm_bindgen(js_name = isOpen)]
    pub fn is_open(element: &Element) -> bool;
    #[wasm_bindgen(js_name = siblingOf)]
    pub fn sibling_of(element: &Element, next: bool) -> Option<Element>;
    pub fn resolve(href: &str) -> Option<String>;
    #[wasm_bindgen(js_name = isShown)]
    pub fn is_shown(element: &Element, opaque: bool) -> bool;
    #[wasm_bindgen(js_name = isClickable)]
    pub fn is_clickable(element: &Element) -> bool;
    #[wasm_bindgen(js_name = isAnimated)]
    pub fn is_animated(element: &Element) -> bool;
    #[wasm_bindgen(js_name = hasScrollListener)]
    pub fn has_scroll_listener(element: &Element) -> bool;
    pub fn encloses(ancestor: &Element, element: &Element) -> bool;
    pub fn precedes(first: &Element, second: &Element) -> bool;
    #[wasm_bindgen(js_name = queryAll)]
    pub fn query_all(selector: &str) -> Vec<Element>;

    pub fn press(element: &Element);
    #[wasm_bindgen(js_name = pauseRendering)]
    pub fn pause_rendering();
    #[wasm_bindgen(js_name = resumeRendering)]
    pub fn resume_rendering(is_needed: bool);
    #[wasm_bindgen(js_name = isRenderingPaused)]
    pub fn is_rendering_paused() -> bool;
    #[wasm_bindgen(js_name = hasTabState)]
    pub fn has_tab_state() -> bool;
    #[wasm_bindgen(js_name = copyStorage)]
    pub fn copy_storage() -> JsValue;
    #[wasm_bindgen(js_name = restoreStorage)]
    pub fn restore_storage(copy: &JsValue);
    pub fn stir();
    #[wasm_bindgen(js_name = pressKey)]
    pub fn press_key(element: &Element, key: &str);
    #[wasm_bindgen(js_name = pointOn)]
    pub fn point_on(element: &Element) -> Option<Vec<i32>>;
    #[wasm_bindgen(js_name = aimAt)]
    pub fn aim_at(element: Option<&Element>);
    #[wasm_bindgen(js_name = pointAt)]
    pub fn point_at(frame: &Element);
    #[wasm_bindgen(js_name = scrollTo)]
    pub fn scroll_to(scroller: &Element, left: f64, top: f64);
    #[wasm_bindgen(js_name = repeatScroll)]
    pub fn repeat_scroll();
    #[wasm_bindgen(js_name = turnWheel)]
    pub fn turn_wheel(scroller: &Element, pixels: f64);
    #[wasm_bindgen(js_name = hasPicturesInFlight)]
    pub fn has_pictures_in_flight() -> bool;
    #[wasm_bindgen(js_name = finishAnimations)]
    pub fn finish_animations() -> bool;

    #[wasm_bindgen(js_name = unseenTargets)]
    pub fn unseen_targets() -> Vec<Element>;
    #[wasm_bindgen(js_name = takeSeenTargets)]
    pub fn take_seen_targets() -> Vec<Element>;
    #[wasm_bindgen(js_name = markSeen)]
    pub fn mark_seen(target: &Element);
    #[wasm_bindgen(js_name = isUnseen)]
    pub fn is_unseen(target: &Element) -> bool;
    #[wasm_bindgen(js_name = isWatched)]
    pub fn is_watched(target: &Element) -> bool;
}
