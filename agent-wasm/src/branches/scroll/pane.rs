//! Stepping through one thing that scrolls, for a page that listens to it.

use domloader_core::judge::Element;

use super::step;
use crate::page;
use crate::page::element::{Live, Rect};
use crate::page::settle::Depth;
use crate::run::Run;
use crate::runtime::executor::frame;
use crate::runtime::{glue, tracker};

/// Of a screenful, so that each step overlaps the last.
const STRIDE: f64 = 0.9;
/// Rows further apart than this have something missing between them.
const MAX_ROW_GAP: f64 = 60.0;
/// Pixels by which sizes differ through rounding and borders.
pub const SLACK: i32 = 4;
const WHEEL_NOTCH: f64 = 120.0;

pub struct Pane {
    pub element: Live,
    /// How far down it has been stepped through.
    frontier: f64,
    /// Its length when its end was last reached.
    swept_length: Option<i32>,
    /// It was found at its end, as a chat is, so more may lie above.
    grows_upwards: bool,
    /// Scrolling it sideways may bring other columns.
    has_columns: bool,
    /// The page undoes its scrolling, and moves the rows by itself.
    pub snaps_back: bool,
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
pub fn discover(run: &mut Run) {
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
    let inner = run
        .sights
        .scrollers
        .iter()
        .filter(|pane| overflows(pane))
        .filter(is_noticed)
        .filter(|pane| !run.obstacles.covers(pane));
    let window = page::document().scrolling_element().map(Live::new).filter(|_| status.scrolling || status.looping);
    let memory = &mut run.scope.scrolling;
    for element in inner.cloned().chain(window) {
        if !memory.panes.iter().any(|pane| pane.element == element) {
            let node = element.node();
            let starts_at_end = node.scroll_top() > 0 || (node.scroll_top() == 0 && is_reversed(&element));
            let grows_upwards = starts_at_end && !is_window(&element) && !memory.is_revisit;
            let has_columns = node.scroll_width() > node.client_width() + SLACK && !is_window(&element);
            memory.panes.push(Pane {
                element,
                frontier: 0.0,
                swept_length: None,
                grows_upwards,
                has_columns,
                snaps_back: false,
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

fn position(pane: &Live) -> f64 {
    pane.node().scroll_top().into()
}

fn screen_of(pane: &Live) -> Rect {
    if is_window(pane) { Rect::viewport() } else { pane.rect() }
}

/// Steps to the end that the pane has now.
pub async fn sweep(run: &mut Run, index: usize) {
    let Pane { element: pane, frontier, grows_upwards, .. } = &run.scope.scrolling.panes[index];
    let (pane, frontier, grows_upwards) = (pane.clone(), *frontier, *grows_upwards);
    let length = pane.node().scroll_height();
    let screen = f64::from(pane.node().client_height());
    sweep_columns(run).await;

    if grows_upwards {
        let mut left = f64::from(length);
        while left > 0.0 && go(run, &pane, position(&pane) - screen * STRIDE, false).await {
            left -= screen * STRIDE;
        }
        finish(run, &pane, position(&pane)).await;
        if pane.node().scroll_height() != length {
            return;
        }
        run.scope.scrolling.panes[index].grows_upwards = false;
    } else if (position(&pane) - frontier).abs() > 1.0 {
        go(run, &pane, frontier, true).await;
    }

    let end = (f64::from(length) - screen).max(0.0);
    let mut is_first = true;
    loop {
        // Rows rendered beyond the screen are had without showing them, but their pictures may wait to be seen.
        let is_plain = |list: &Live| list.node().query_selector("img").is_ok_and(|image| image.is_none());
        let reach = rendered_reach(run, &pane)
            .filter(|_| run.sights.recyclers.iter().all(is_plain) && glue::unseen_targets().is_empty());
        let next = position(&pane) + reach.unwrap_or(0.0).max(screen * STRIDE);
        if next >= end {
            break;
        }
        if !go(run, &pane, next, std::mem::take(&mut is_first)).await {
            if position(&pane) == 0.0 && run.sights.wheeled.iter().any(|list| *list == pane) {
                run.scope.scrolling.panes[index].snaps_back = true;
                return;
            }
            break;
        }
    }
    finish(run, &pane, end).await;
    let swept = &mut run.scope.scrolling.panes[index];
    (swept.frontier, swept.swept_length) = (position(&pane).min(end), Some(length));
}

/// One step. Says whether the pane moved.
async fn go(run: &mut Run, pane: &Live, top: f64, needs_frame: bool) -> bool {
    let (from, left) = (position(pane), f64::from(pane.node().scroll_left()));
    let moved = std::cell::Cell::new(false);
    let movement = || {
        glue::scroll_to(pane.node(), left, top);
        moved.set(position(pane) != from);
    };
    step(run, Depth::Prompt, needs_frame, &movement).await;
    // A virtual list that has not filled the screen yet gets the time that it needs.
    if moved.get()
        && rendered_reach(run, pane).is_some_and(|reach| reach < f64::from(pane.node().client_height()) * 0.5)
    {
        step(run, Depth::Thorough, true, &|| ()).await;
    }
    sweep_columns(run).await;
    moved.get()
}

/// The last step, where a feed asks for more.
async fn finish(run: &mut Run, pane: &Live, top: f64) {
    let movement = || {
        glue::scroll_to(pane.node(), pane.node().scroll_left().into(), top);
        glue::turn_wheel(pane.node(), WHEEL_NOTCH);
    };
    if !step(run, Depth::Prompt, false, &movement).await {
        // An observer that a late tracker missed reports only a change, so the end has to come into sight again.
        let looks_away = run.lateness.is_some() && run.sights.recyclers.is_empty();
        if looks_away {
            let other_end = if position(pane) > 0.0 { 0.0 } else { pane.node().scroll_height().into() };
            glue::scroll_to(pane.node(), pane.node().scroll_left().into(), other_end);
            frame().await;
        }
        step(run, Depth::Thorough, false, if looks_away { &movement } else { &|| () }).await;
    }
    sweep_columns(run).await;
}

/// A grid may recycle its columns as well. A pane that shows nothing new this way is not tried again.
async fn sweep_columns(run: &mut Run) {
    for index in 0..run.scope.scrolling.panes.len() {
        let Pane { element, has_columns: true, .. } = &run.scope.scrolling.panes[index] else { continue };
        let pane = element.clone();
        run.scope.scrolling.panes[index].has_columns = false;
        let left = || f64::from(pane.node().scroll_left());
        // Right-to-left panes count in negative numbers.
        pane.node().set_scroll_left(-1);
        let stride = f64::from(pane.node().client_width()) * STRIDE * if left() < 0.0 { -1.0 } else { 1.0 };
        let (mut gained, mut lengthened) = (false, 0);
        loop {
            let (from, length) = (left(), pane.node().scroll_width());
            gained |=
                step(run, Depth::Prompt, true, &|| glue::scroll_to(pane.node(), from + stride, position(&pane))).await;
            lengthened += u32::from(pane.node().scroll_width() > length + SLACK);
            if lengthened > run.brief.tuning.max_scroll_cycles {
                return super::give_up(run);
            }
            // A carousel that loops jumps back.
            if left().abs() <= from.abs() && pane.node().scroll_width() <= length + SLACK {
                break;
            }
        }
        step(run, Depth::Prompt, gained, &|| glue::scroll_to(pane.node(), 0.0, position(&pane))).await;
        run.scope.scrolling.panes[index].has_columns = gained && lengthened == 0;
    }
}

/// How far below the top of the screen the unbroken run of a virtual list's rows goes: the furthest safe step.
fn rendered_reach(run: &Run, pane: &Live) -> Option<f64> {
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
    let lists = run.sights.recyclers.iter().filter(is_list);
    lists.filter(|list| list.rect().height() > screen.height() * 0.5).map(reach_of).reduce(f64::min)
}

/// Scrolls the pane that holds `target` so that it is out of sight.
pub fn scroll_away_from(run: &Run, target: &Live) {
    let scrolls = |pane: &Live| {
        pane.node().scroll_height() > pane.node().client_height()
            && run.sights.scrollers.iter().any(|known| known == pane)
    };
    let Some(pane) = target.ancestors().find(scrolls).or(page::document().scrolling_element().map(Live::new)) else {
        return;
    };
    let (screen, length) = (f64::from(pane.node().client_height()), f64::from(pane.node().scroll_height()));
    let offset = position(&pane) + target.rect().top - screen_of(&pane).top;
    // Observers have margins of a screen or more, but a virtual list should not lose its place.
    let distance = if run.sights.recyclers.is_empty() { length } else { 3.0 * screen };
    glue::scroll_to(pane.node(), 0.0, if offset < length / 2.0 { offset + distance } else { offset - distance });
}
