//! The things that scroll, and where they stand.

use domloader_core::markup::Element;

use crate::page;
use crate::page::Page;
use crate::page::element::{Live, Rect};
use crate::runtime::{glue, tracker};

/// Rows further apart than this have something missing between them.
const MAX_ROW_GAP: f64 = 60.0;
/// Pixels by which sizes differ through rounding and borders.
pub const SLACK: i32 = 4;

#[derive(Clone)]
pub struct Pane {
    pub element: Live,
    /// How far down it has been stepped through.
    pub frontier: f64,
    /// Its length when its end was last reached.
    pub swept_length: Option<i32>,
    /// It was found at its end, as a chat is, so more may lie above.
    pub grows_upwards: bool,
    /// Scrolling it sideways may bring other columns.
    pub has_columns: bool,
    /// The page undoes its scrolling, and moves the rows by itself.
    pub snaps_back: bool,
    /// How often its end has put it back without bringing anything new.
    pub vain_shifts: u32,
}

impl Pane {
    pub fn is_due(&self) -> bool {
        !self.snaps_back
            && self.swept_length != Some(self.element.node().scroll_height())
            && self.element.is_connected()
            && self.element.is_visible()
    }

    pub fn retry_end(&mut self) {
        self.swept_length = None;
    }
}

/// Adds the panes whose scrolling the page could notice.
pub fn discover(page: &Page, panes: &mut Vec<Pane>, is_revisit: bool) {
    let status = tracker::status();
    let overflows = |pane: &Live| {
        let node = pane.node();
        node.client_height() > 0
            && (node.scroll_height() > node.client_height() + SLACK
                || node.scroll_width() > node.client_width() + SLACK)
    };
    // React listens to every pane from its root.
    let is_heard = |pane: &Live| {
        std::iter::once(pane.clone()).chain(pane.ancestors()).any(|at| glue::has_scroll_listener(at.node()))
    };
    let is_tall = |pane: &Live| pane.node().scroll_height() > pane.node().client_height() + SLACK;
    let is_noticed = |pane: &&Live| {
        glue::has_scroll_listener(pane.node())
            || (is_tall(pane) && (status.scrolling || status.looping || is_heard(pane)))
    };
    let inner = page
        .snapshot
        .scrollers
        .iter()
        .filter(|pane| overflows(pane))
        .filter(is_noticed)
        .filter(|pane| !page.obstacles.covers(pane));
    let window = page::document().scrolling_element().map(Live::new).filter(|_| status.scrolling || status.looping);
    for element in inner.cloned().chain(window) {
        if !panes.iter().any(|pane| pane.element == element) {
            let node = element.node();
            let starts_at_end = node.scroll_top() > 0 || (node.scroll_top() == 0 && is_reversed(&element));
            let grows_upwards = starts_at_end && !is_window(&element) && !is_revisit;
            let has_columns = node.scroll_width() > node.client_width() + SLACK && !is_window(&element);
            panes.push(Pane {
                element,
                frontier: 0.0,
                swept_length: None,
                grows_upwards,
                has_columns,
                snaps_back: false,
                vain_shifts: 0,
            });
        }
    }
}

fn is_window(pane: &Live) -> bool {
    page::document().scrolling_element().is_some_and(|window| window == *pane.node())
}

/// A `column-reverse` pane counts from its end, in negative numbers.
fn is_reversed(pane: &Live) -> bool {
    pane.node().set_scroll_top(-1);
    let is_negative = pane.node().scroll_top() < 0;
    pane.node().set_scroll_top(0);
    is_negative
}

pub fn position(pane: &Live) -> f64 {
    pane.node().scroll_top().into()
}

fn screen_of(pane: &Live) -> Rect {
    if is_window(pane) { Rect::viewport() } else { pane.rect() }
}

/// How far below the top of the screen the unbroken run of a virtual list's rows goes: the furthest safe step.
pub fn rendered_reach(page: &Page, pane: &Live) -> Option<f64> {
    let screen = screen_of(pane);
    let reach_of = |list: &Live| {
        let mut rows: Vec<_> = list.children().filter(|row| row.chars() > 0).map(|row| row.rect()).collect();
        rows.retain(|row| row.bottom > screen.top && row.height() > 0.0 && row.height() < screen.height());
        let (mut last_top, mut covered) = (screen.top, screen.top.max(list.rect().top));
        while let Some(next) = rows.iter().position(|row| row.top <= covered + MAX_ROW_GAP) {
            let row = rows.swap_remove(next);
            (last_top, covered) = (last_top.max(row.top), covered.max(row.bottom));
        }
        last_top - screen.top
    };
    // A list whose placeholders are filled in also sheds rows, but it has all of them there.
    let is_virtual = |list: &Live| {
        let rendered: f64 = list.children().filter(|row| row.chars() > 0).map(|row| row.rect().height()).sum();
        rendered < f64::from(pane.node().scroll_height()) / 2.0
    };
    let is_list =
        |list: &&Live| (4..500).contains(&list.node().child_element_count()) && pane.encloses(list) && is_virtual(list);
    let lists = page.snapshot.recyclers.iter().filter(is_list);
    lists.filter(|list| list.rect().height() > screen.height() * 0.5).map(reach_of).reduce(f64::min)
}

/// Scrolls the pane that holds `target` so that it is out of sight.
pub fn scroll_away_from(page: &Page, target: &Live) {
    let scrolls = |pane: &Live| {
        pane.node().scroll_height() > pane.node().client_height()
            && page.snapshot.scrollers.iter().any(|known| known == pane)
    };
    let Some(pane) = target.ancestors().find(scrolls).or(page::document().scrolling_element().map(Live::new)) else {
        return;
    };
    let (screen, length) = (f64::from(pane.node().client_height()), f64::from(pane.node().scroll_height()));
    let offset = position(&pane) + target.rect().top - screen_of(&pane).top;
    // Observers have margins of a screen or more, but a virtual list should not lose its place.
    let distance = if page.snapshot.recyclers.is_empty() { length } else { 3.0 * screen };
    glue::scroll_to(pane.node(), 0.0, if offset < length / 2.0 { offset + distance } else { offset - distance });
}
