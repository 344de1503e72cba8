//! The window and the document that the agent runs in.

use wasm_bindgen::UnwrapThrowExt;

pub fn window() -> web_sys::Window {
    web_sys::window().unwrap_throw()
}

pub fn document() -> web_sys::Document {
    window().document().unwrap_throw()
}

pub fn url() -> String {
    document().url().unwrap_or_default()
}

pub fn is_top() -> bool {
    window().top().ok().flatten().is_none_or(|top| top == window())
}

/// How tall the page's content is.
pub fn length() -> i32 {
    document().body().map_or(0, |body| body.scroll_height())
}

/// The same, unless rendering is paused, since to measure the page is to lay it out.
pub fn known_length() -> Option<i32> {
    (!crate::runtime::glue::is_rendering_paused()).then(length)
}
