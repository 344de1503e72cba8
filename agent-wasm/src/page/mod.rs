//! The page as the branches see it: what is on it, how to act on it, and when it has finished reacting.

pub mod act;
pub mod controls;
pub mod element;
pub mod gate;
pub mod guard;
pub mod late;
pub mod press;
pub mod revealed;
pub mod settle;
pub mod sights;
pub mod subject;
pub mod target;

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
