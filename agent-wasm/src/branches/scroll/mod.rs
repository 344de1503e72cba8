//! Whatever scrolling loads: feeds, lazy images, placeholders and virtual lists, in the window or an inner pane.
//!
//! The tracker knows what the page listens to and what it observes, so a page that does neither is not scrolled at
//! all, and one that only observes is scrolled straight to its targets.

mod pane;
mod pictures;
mod step;
mod sweep;
mod wheel;

use domloader_core::markup::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::patience::WorkKind;
use web_sys::ScrollLogicalPosition;

use self::pane::Pane;
pub use self::step::Scrolling;
use self::step::{give_up, note_sentinels, step, step_by};
use super::Status;
use crate::page;
use crate::page::Page;
use crate::page::element::Live;
use crate::page::press::BATCH_SIZE;
use crate::page::waits::Depth;
use crate::runtime::executor::frame;
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// Passes in a row whose request failed, after which the feed is given up.
const MAX_FAILED_PASSES: u32 = 3;
/// Fewer observed elements than this are a feed's ends rather than its sections.
const MIN_OVERLAP: usize = 3;

pub fn is_due(page: &mut Page, memory: &mut Scrolling) -> bool {
    if page.brief.tuning.skip.has(Kind::InfiniteScroll) {
        return false;
    }
    pane::discover(page, &mut memory.panes, memory.is_revisit);
    let pieces = page.snapshot.totals.pieces;
    // One that was seen while the list was still short has since been pushed away, or was ignored.
    let seen = note_sentinels(memory);
    memory.feeders.extend(seen.into_iter().filter(|target| memory.sentinels.contains(target)));
    if memory.pieces_when_spent.take_if(|spent| pieces > *spent).is_some() {
        memory.feeders.clone_from(&memory.sentinels);
    }
    !memory.is_over
        && (memory.panes.iter().any(Pane::is_due)
            || !memory.feeders.is_empty()
            || !unseen_targets(page, memory).is_empty()
            || wheel::next_list(page, memory).is_some())
}

pub async fn exhaust(page: &mut Page, memory: &mut Scrolling) -> Status {
    let (mut gained, mut failed_passes, mut unmended) = (false, 0, None);
    while is_due(page, memory) {
        let (length, chars) = (total_length(page), page.snapshot.totals.chars);
        pass(page, memory).await;
        let (has_grown, cap) = (total_length(page) > length, page.brief.tuning.max_scroll_cycles);
        let is_longer = has_grown && page.snapshot.totals.chars > chars
            || (has_grown || memory.has_shifted) && memory.asked && !page.snapshot.recyclers.is_empty();
        let pass_gained = std::mem::take(&mut memory.gained);
        gained |= pass_gained;
        memory.lengthened += u32::from(pass_gained && is_longer);
        if let Some(failure) = memory.failure.take() {
            failed_passes += 1;
            unmended = Some(failure);
            memory.panes.iter_mut().for_each(Pane::retry_end);
            memory.is_over = failed_passes >= MAX_FAILED_PASSES;
            continue;
        }
        if pass_gained && memory.asked {
            (failed_passes, unmended) = (0, None);
        }
        if memory.lengthened > cap {
            give_up(page, memory);
        } else if page.has_obstacle() {
            memory.panes.iter_mut().for_each(Pane::retry_end);
            return Status::Success;
        }
    }
    if !memory.panes.is_empty() && page.snapshot.recyclers.is_empty() {
        pictures::revisit(page, memory).await;
    }
    if let Some(failure) = unmended {
        host::fall_short(StopReason::LoadFailed, format!("after scrolling, {}", failure.describe()));
    }
    memory.pieces_when_spent = Some(page.snapshot.totals.pieces.max(memory.most_pieces));
    Status::of(gained)
}

fn unseen_targets(page: &Page, memory: &Scrolling) -> Vec<Live> {
    Live::all(glue::unseen_targets()).into_iter().filter(|target| !is_swept(page, memory, target)).collect()
}

/// Whether it is a spacer of a virtual list that has been stepped through. Each jump to one would make another.
fn is_swept(page: &Page, memory: &Scrolling, target: &Live) -> bool {
    let is_spacer = || {
        target.chars() == 0
            && target.parent().is_some_and(|list| page.snapshot.recyclers.iter().any(|known| *known == list))
    };
    memory.panes.iter().any(|pane| pane.swept_length.is_some() && pane.element.encloses(target)) && is_spacer()
}

/// Once through everything that there is now. What this adds is for the next pass.
async fn pass(page: &mut Page, memory: &mut Scrolling) {
    log!("scrolling");
    (memory.asked, memory.has_shifted) = (false, false);
    let feeders = std::mem::take(&mut memory.feeders);
    let mut targets = unseen_targets(page, memory);
    for index in 0..memory.panes.len() {
        if memory.panes[index].is_due() {
            sweep::sweep(page, memory, index).await;
        }
    }
    if let Some(list) = wheel::next_list(page, memory) {
        wheel::turn_through(page, memory, list).await;
    }
    targets.retain(|target| !is_swept(page, memory, target));
    if targets.len() >= MIN_OVERLAP && page.snapshot.recyclers.is_empty() {
        glance_over(page, memory, &targets).await;
    }
    for target in &targets {
        if glue::is_unseen(target.node()) {
            visit(page, memory, target).await;
            glue::mark_seen(target.node());
        }
    }
    for feeder in feeders.iter().filter(|feeder| glue::is_watched(feeder.node()) && !targets.contains(feeder)) {
        if !memory.feeders.contains(feeder) {
            look_away(page, memory, feeder).await;
            visit(page, memory, feeder).await;
        }
    }
}

/// Shows targets one after another for as long as all that they start is a request, so that those overlap.
async fn glance_over(page: &mut Page, memory: &mut Scrolling, targets: &[Live]) {
    let mut askers = Vec::new();
    let movement = async || {
        for target in targets {
            let status = tracker::status();
            let is_busy =
                status.work.iter().any(|work| work.acted && matches!(work.kind, WorkKind::Timer | WorkKind::Task));
            if is_busy || askers.len() >= BATCH_SIZE {
                break;
            }
            if glue::is_unseen(target.node()) {
                let pieces = glue::pieces_in(target.node());
                target.scroll_into_view(ScrollLogicalPosition::Start);
                frame().await;
                // What it shows now may be gone by the end.
                glue::survey(true);
                askers.extend((tracker::status().requests > status.requests).then(|| (target.clone(), pieces)));
            }
        }
    };
    step_by(page, memory, Depth::Prompt, movement).await;
    // One that is still empty may have dropped its request when it left the screen, so it gets a visit of its own.
    let unfilled = askers.into_iter().filter(|(target, before)| glue::pieces_in(target.node()) <= *before);
    memory.feeders.extend(unfilled.map(|(target, _)| target));
    let lost = tracker::status().losses(Some(Kind::InfiniteScroll), page::url()).next();
    memory.failure = memory.failure.take().or(lost);
}

async fn visit(page: &mut Page, memory: &mut Scrolling, target: &Live) {
    if glue::is_shown(target.node(), false) {
        step(page, memory, Depth::Prompt, true, &|| target.scroll_into_view(ScrollLogicalPosition::Start)).await;
        if memory.step_gained && target.tag() != "img" && !memory.feeders.contains(target) {
            memory.feeders.push(target.clone());
        }
    }
}

/// An observer reports only a change, so what is to be seen again has to be out of sight for a frame.
async fn look_away(page: &Page, memory: &Scrolling, target: &Live) {
    if target.is_on_screen() || !memory.step_gained {
        pane::scroll_away_from(page, target);
    }
    frame().await;
}

fn total_length(page: &Page) -> i32 {
    let window = crate::page::document().scrolling_element().map_or(0, |window| window.scroll_height());
    window + page.snapshot.scrollers.iter().map(|scroller| scroller.node().scroll_height()).sum::<i32>()
}

/// Puts virtual lists back at their start, so that the next page or tab is first seen from its own.
pub async fn rewind(page: &mut Page, memory: &mut Scrolling) {
    if !page.snapshot.recyclers.is_empty() {
        let panes: Vec<_> = memory.panes.iter().map(|pane| pane.element.clone()).collect();
        step(page, memory, Depth::Prompt, true, &|| {
            panes.iter().for_each(|pane| glue::scroll_to(pane.node(), 0.0, 0.0))
        })
        .await;
    }
}
