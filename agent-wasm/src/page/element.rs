//! A live element, as the judge reads it.

use super::window;
use std::cell::OnceCell;
use std::rc::Rc;

use domloader_core::markup::{Element, PIECE_SIZE};
use wasm_bindgen::JsCast;
use web_sys::{ScrollBehavior, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::runtime::glue;

/// Its attributes are read once, on first use; `refreshed` reads them again.
#[derive(Clone)]
pub struct Live(Rc<Inner>);

struct Inner {
    node: web_sys::Element,
    glance: OnceCell<Vec<String>>,
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub top: f64,
    pub bottom: f64,
    pub left: f64,
    pub right: f64,
}

impl Live {
    pub fn new(node: web_sys::Element) -> Self {
        Self(Rc::new(Inner { node, glance: OnceCell::new() }))
    }

    pub fn all(nodes: Vec<web_sys::Element>) -> Vec<Self> {
        nodes.into_iter().map(Self::new).collect()
    }

    /// In the document and in every shadow root.
    pub fn query(selector: &str) -> Vec<Self> {
        Self::all(glue::query_all(selector))
    }

    pub fn node(&self) -> &web_sys::Element {
        &self.0.node
    }

    pub fn refreshed(&self) -> Self {
        Self::new(self.node().clone())
    }

    /// The tag, then attribute names and values by turns.
    fn glance(&self) -> &[String] {
        self.0.glance.get_or_init(|| glue::glance_at(self.node()).split('\0').map(String::from).collect())
    }

    pub fn is_connected(&self) -> bool {
        self.node().is_connected()
    }

    pub fn matches(&self, selector: &str) -> bool {
        self.node().matches(selector).unwrap_or(false)
    }

    pub fn encloses(&self, other: &Self) -> bool {
        glue::encloses(self.node(), other.node())
    }

    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.first_child(), Self::next_sibling)
    }

    /// How much text it held at the last survey.
    pub fn chars(&self) -> u32 {
        glue::chars_in(self.node())
    }

    /// Up to `limit` of the controls shown inside it, whatever the judge thinks of them.
    pub fn controls(&self, limit: usize) -> Vec<Self> {
        Self::all(glue::controls_within(self.node(), limit))
    }

    pub fn all_controls() -> Vec<Self> {
        Self::body().map(|body| body.controls(usize::MAX)).unwrap_or_default()
    }

    pub fn body() -> Option<Self> {
        window::document().body().map(|body| Self::new(body.into()))
    }

    pub fn rect(&self) -> Rect {
        let rect = self.node().get_bounding_client_rect();
        Rect { top: rect.top(), bottom: rect.bottom(), left: rect.left(), right: rect.right() }
    }

    /// Whether it is drawn, with some size, wherever on the page that is.
    pub fn is_drawn(&self) -> bool {
        glue::is_shown(self.node(), true) && !self.rect().is_empty()
    }

    pub fn is_on_screen(&self) -> bool {
        self.is_drawn() && self.rect().overlaps(Rect::viewport())
    }

    pub fn scroll_into_view(&self, block: ScrollLogicalPosition) {
        let options = ScrollIntoViewOptions::new();
        options.set_behavior(ScrollBehavior::Instant);
        options.set_block(block);
        self.node().scroll_into_view_with_scroll_into_view_options(&options);
    }
}

impl Rect {
    pub fn viewport() -> Self {
        let window = window::window();
        let size =
            |side: Result<wasm_bindgen::JsValue, _>| side.ok().and_then(|side| side.as_f64()).unwrap_or_default();
        Self { top: 0.0, left: 0.0, bottom: size(window.inner_height()), right: size(window.inner_width()) }
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    fn is_empty(self) -> bool {
        self.height() < 2.0 || self.width() < 2.0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.bottom > other.top && self.top < other.bottom && self.right > other.left && self.left < other.right
    }
}

impl PartialEq for Live {
    fn eq(&self, other: &Self) -> bool {
        self.node() == other.node()
    }
}

impl Element for Live {
    fn tag(&self) -> &str {
        &self.glance()[0]
    }

    fn attr(&self, name: &str) -> Option<&str> {
        self.glance()[1..].as_chunks::<2>().0.iter().find(|pair| pair[0] == name).map(|pair| pair[1].as_str())
    }

    fn text(&self, limit: usize) -> String {
        glue::text_of(self.node(), limit)
    }

    fn texts(&self) -> Vec<String> {
        glue::texts_of(self.node())
    }

    fn size(&self) -> usize {
        self.chars() as usize + PIECE_SIZE * glue::pieces_in(self.node()) as usize
    }

    fn last_child(&self) -> Option<Self> {
        glue::last_child_of(self.node()).map(Self::new)
    }

    fn parent(&self) -> Option<Self> {
        glue::parent_of(self.node()).map(Self::new)
    }

    fn first_child(&self) -> Option<Self> {
        glue::first_child_of(self.node()).map(Self::new)
    }

    fn previous_sibling(&self) -> Option<Self> {
        glue::sibling_of(self.node(), false).map(Self::new)
    }

    fn next_sibling(&self) -> Option<Self> {
        glue::sibling_of(self.node(), true).map(Self::new)
    }

    fn by_id(&self, id: &str) -> Option<Self> {
        let root = self.node().get_root_node();
        match root.dyn_ref::<web_sys::DocumentFragment>() {
            Some(shadow_root) => shadow_root.get_element_by_id(id),
            None => window::document().get_element_by_id(id),
        }
        .map(Self::new)
    }

    fn link(&self) -> Option<String> {
        glue::resolve(&self.node().get_attribute("href")?)
    }

    fn is_visible(&self) -> bool {
        glue::is_shown(self.node(), false)
    }

    fn is_control(&self) -> bool {
        glue::is_control(self.node())
    }

    fn is_animated(&self) -> bool {
        glue::is_animated(self.node())
    }

    fn is_clickable(&self) -> bool {
        glue::is_clickable(self.node())
    }
}
