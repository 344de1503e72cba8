//! Lists with a scrollbar of their own drawing, which do not scroll at all but move their rows as the wheel turns.

use domloader_core::markup::Element;

use super::pane::SLACK;
use super::step::{Scrolling, give_up, step};
use crate::page::Page;
use crate::page::element::Live;
use crate::page::waits::Depth;
use crate::runtime::{glue, tracker};

/// Of the list's height. Some lists move further than the wheel says.
const STRIDE: f64 = 0.6;
/// A map or a chart has less text than this.
const MIN_CHARS: u32 = 150;

/// A calendar makes up its rows without asking for them, and has no end.
const TURNS_PER_CYCLE: u32 = 30;

fn counts_rows(list: &Live) -> bool {
    std::iter::once(list.clone()).chain(list.ancestors().take(3)).any(|grid| grid.attr("aria-rowcount").is_some())
}

/// A list that listens to the wheel, cuts its rows off, and has not been turned through.
pub fn next_list(page: &Page, memory: &Scrolling) -> Option<Live> {
    let is_list = |list: &&Live| {
        let scrolls = |pane: &Live| list.encloses(pane) || pane.encloses(list) && pane.chars() < 2 * list.chars();
        let snaps_back = memory.panes.iter().any(|pane| pane.snaps_back && pane.element == **list);
        list.chars() > MIN_CHARS
            && list.is_drawn()
            && (list.node().scroll_height() > list.node().client_height() + SLACK || counts_rows(list))
            && (snaps_back || !page.snapshot.scrollers.iter().any(scrolls))
            && !page.obstacles.covers(list)
    };
    page.snapshot.wheeled.iter().filter(|list| !memory.turned.contains(list)).find(is_list).cloned()
}

/// How much of its content lies below its lower edge.
fn hidden_below(list: &Live) -> f64 {
    let wrappers = std::iter::successors(list.first_child(), Live::first_child).take(3);
    wrappers.fold(0.0, |most, part| (part.rect().bottom - list.rect().bottom).max(most))
}

pub async fn turn_through(page: &mut Page, memory: &mut Scrolling, list: Live) {
    memory.turned.push(list.clone());
    let turn = || glue::turn_wheel(list.node(), list.rect().height() * STRIDE);
    let (mut vain_turns, mut turns, mut batches) = (0, 0, 0);
    let cap = page.brief.tuning.max_scroll_cycles;
    // The first turns may only pass over rows that were made ahead.
    while vain_turns < 3 {
        let below = hidden_below(&list);
        let gained =
            step(page, memory, if vain_turns > 0 { Depth::Thorough } else { Depth::Prompt }, true, &turn).await;
        // A box that moves all its content by a transform shows nothing new until its end.
        let has_moved = !gained && hidden_below(&list) + 1.0 < below;
        vain_turns = if gained || has_moved { 0 } else { vain_turns + 1 };
        batches += u32::from(gained && tracker::status().requests > 0);
        turns += u32::from(!has_moved);
        if batches > cap || turns > cap.saturating_mul(TURNS_PER_CYCLE) && !counts_rows(&list) {
            return give_up(page, memory);
        }
    }
}
