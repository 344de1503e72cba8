//! Stepping through one pane, for a page that listens to its scrolling.

use super::pane::{Pane, SLACK, position, rendered_reach};
use super::step::{Scrolling, give_up, step};
use crate::page::Page;
use crate::page::element::Live;
use crate::page::waits::Depth;
use crate::runtime::executor::frame;
use crate::runtime::glue;

/// Of a screenful, so that each step overlaps the last.
const STRIDE: f64 = 0.9;
const WHEEL_NOTCH: f64 = 120.0;

/// Steps to the end that the pane has now.
pub async fn sweep(page: &mut Page, memory: &mut Scrolling, index: usize) {
    let Pane { element: pane, frontier, grows_upwards, .. } = &memory.panes[index];
    let (pane, frontier, grows_upwards) = (pane.clone(), *frontier, *grows_upwards);
    let length = pane.node().scroll_height();
    let screen = f64::from(pane.node().client_height());
    sweep_columns(page, memory).await;

    if grows_upwards {
        let mut left = f64::from(length);
        while left > 0.0 && go(page, memory, &pane, position(&pane) - screen * STRIDE, false).await {
            left -= screen * STRIDE;
        }
        let has_fed = finish(page, memory, &pane, position(&pane).min(0.0)).await;
        // A pane that keeps its length may have put us back, with rows still above.
        memory.has_shifted |= has_fed || memory.asked && position(&pane) > 0.0;
        if pane.node().scroll_height() != length || memory.has_shifted {
            return;
        }
        memory.panes[index].grows_upwards = false;
    } else if (position(&pane) - frontier).abs() > 1.0 {
        go(page, memory, &pane, frontier, true).await;
    }

    let end = (f64::from(length) - screen).max(0.0);
    let mut is_first = true;
    loop {
        // Rows rendered beyond the screen are had without showing them, but their pictures may wait to be seen.
        let is_plain = |list: &Live| list.node().query_selector("img").is_ok_and(|image| image.is_none());
        let reach = rendered_reach(page, &pane)
            .filter(|_| page.snapshot.recyclers.iter().all(is_plain) && glue::unseen_targets().is_empty());
        let next = position(&pane) + reach.unwrap_or(0.0).max(screen * STRIDE);
        if next >= end {
            break;
        }
        if !go(page, memory, &pane, next, std::mem::take(&mut is_first)).await {
            if snaps_back(page, &pane) {
                memory.panes[index].snaps_back = true;
                return;
            }
            break;
        }
    }
    let has_fed = finish(page, memory, &pane, end).await;
    // The rows that it let go of on the way up are no gain when they come again, but lie on the way to more.
    let may_go_on = has_fed || memory.panes[index].vain_shifts < memory.lengthened;
    let has_shifted = may_go_on && memory.asked && position(&pane) > 0.0 && position(&pane) + screen / 2.0 < end;
    memory.panes[index].vain_shifts += u32::from(has_shifted && !has_fed);
    memory.has_shifted |= has_shifted;
    let swept = &mut memory.panes[index];
    swept.snaps_back = end > f64::from(SLACK) && snaps_back(page, &pane);
    (swept.frontier, swept.swept_length) = (position(&pane).min(end), (!has_shifted).then_some(length));
}

/// For a pane that has just been scrolled: whether the page has undone that, and moves the rows by the wheel.
fn snaps_back(page: &Page, pane: &Live) -> bool {
    position(pane) == 0.0 && page.snapshot.wheeled.iter().any(|list| list == pane)
}

/// One step. Says whether the pane moved.
async fn go(page: &mut Page, memory: &mut Scrolling, pane: &Live, top: f64, needs_frame: bool) -> bool {
    let (from, left) = (position(pane), f64::from(pane.node().scroll_left()));
    let moved = std::cell::Cell::new(false);
    let movement = || {
        glue::scroll_to(pane.node(), left, top);
        moved.set(position(pane) != from);
    };
    step(page, memory, Depth::Prompt, needs_frame, &movement).await;
    // A virtual list that has not filled the screen yet gets the time that it needs.
    if moved.get()
        && rendered_reach(page, pane).is_some_and(|reach| reach < f64::from(pane.node().client_height()) * 0.5)
    {
        step(page, memory, Depth::Thorough, true, &|| ()).await;
    }
    sweep_columns(page, memory).await;
    moved.get()
}

/// The last step, where a feed asks for more. Says whether any came.
async fn finish(page: &mut Page, memory: &mut Scrolling, pane: &Live, top: f64) -> bool {
    let movement = || {
        glue::scroll_to(pane.node(), pane.node().scroll_left().into(), top);
        glue::turn_wheel(pane.node(), WHEEL_NOTCH);
    };
    let mut gained = step(page, memory, Depth::Prompt, false, &movement).await;
    if !gained {
        // An observer that a late tracker missed reports only a change, so the end has to come into sight again.
        let looks_away = page.waits.lateness.is_some() && page.snapshot.recyclers.is_empty();
        if looks_away {
            let other_end = if position(pane) > 0.0 { 0.0 } else { pane.node().scroll_height().into() };
            glue::scroll_to(pane.node(), pane.node().scroll_left().into(), other_end);
            frame().await;
        }
        gained = step(page, memory, Depth::Thorough, false, if looks_away { &movement } else { &|| () }).await;
    }
    sweep_columns(page, memory).await;
    gained
}

/// A grid may recycle its columns as well. A pane that shows nothing new this way is not tried again.
async fn sweep_columns(page: &mut Page, memory: &mut Scrolling) {
    for index in 0..memory.panes.len() {
        let Pane { element, has_columns: true, .. } = &memory.panes[index] else { continue };
        let pane = element.clone();
        memory.panes[index].has_columns = false;
        let left = || f64::from(pane.node().scroll_left());
        // Right-to-left panes count in negative numbers.
        pane.node().set_scroll_left(-1);
        let stride = f64::from(pane.node().client_width()) * STRIDE * if left() < 0.0 { -1.0 } else { 1.0 };
        let (mut gained, mut lengthened) = (false, 0);
        loop {
            let (from, length) = (left(), pane.node().scroll_width());
            gained |= step(page, memory, Depth::Prompt, true, &|| {
                glue::scroll_to(pane.node(), from + stride, position(&pane))
            })
            .await;
            lengthened += u32::from(pane.node().scroll_width() > length + SLACK);
            if lengthened > page.brief.tuning.max_scroll_cycles {
                return give_up(page, memory);
            }
            // A carousel that loops jumps back.
            if left().abs() <= from.abs() && pane.node().scroll_width() <= length + SLACK {
                break;
            }
        }
        step(page, memory, Depth::Prompt, gained, &|| glue::scroll_to(pane.node(), 0.0, position(&pane))).await;
        memory.panes[index].has_columns = gained && lengthened == 0;
    }
}
