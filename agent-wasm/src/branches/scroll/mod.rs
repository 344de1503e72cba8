//! Whatever scrolling loads: feeds, lazy images, placeholders and virtual lists, in the window or an inner pane.
//!
//! The tracker knows what the page listens to and what it observes, so a page that does neither is not scrolled at
//! all, and one that only observes is scrolled straight to its targets.

mod pane;
mod pictures;
mod wheel;

use domloader_core::judge::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::patience::{Failure, WorkKind};
use domloader_core::protocol::Change;
use web_sys::ScrollLogicalPosition;

use self::pane::Pane;
use super::{accordion, load_more, obstacle};
use crate::page::act::Outcome;
use crate::page::element::Live;
use crate::page::gate;
use crate::page::guard::{self, Policy};
use crate::page::press::BATCH_SIZE;
use crate::page::settle::Depth;
use crate::run::Run;
use crate::runtime::executor::{frame, hop};
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};
use crate::tree::Status;

/// Passes in a row whose request failed, after which the feed is given up.
const MAX_FAILED_PASSES: u32 = 3;
/// An observed element with more text than this is content, and of the others only the last few can mark a list's end.
const SENTINEL_CHARS: u32 = 100;
const MAX_SENTINELS: usize = 3;
/// Fewer observed elements than this are a feed's ends rather than its sections.
const MIN_OVERLAP: usize = 3;
/// Longer than a throttle that drops scroll events rather than putting them off.
const THROTTLE_MS: u32 = 300;

#[derive(Default)]
pub struct Memory {
    panes: Vec<Pane>,
    /// Lists that only the wheel moves, and that have been turned through.
    turned: Vec<Live>,
    /// Observed elements whose coming into view brought content, and may again.
    feeders: Vec<Live>,
    /// Empty observed elements that have been seen. They may come to life once something else has added rows.
    sentinels: Vec<Live>,
    /// How much content there was when scrolling last had nothing more to give.
    pieces_when_spent: Option<u32>,
    most_pieces: u32,
    lengthened: u32,
    is_over: bool,
    is_revisit: bool,
    // The pass under way.
    gained: bool,
    step_gained: bool,
    asked: bool,
    failure: Option<Failure>,
}

impl Memory {
    /// For another page or tab, where the panes stand wherever they were left.
    pub fn for_next_view(&self) -> Self {
        Self { is_revisit: self.is_revisit || !self.panes.is_empty(), ..Self::default() }
    }
}

pub fn is_due(run: &mut Run) -> bool {
    if run.brief.tuning.skip.has(Kind::InfiniteScroll) {
        return false;
    }
    pane::discover(run);
    let (memory, pieces) = (&mut run.scope.scrolling, run.sights.totals.pieces);
    // One that was seen while the list was still short has since been pushed away, or was ignored.
    let seen = note_sentinels(memory);
    memory.feeders.extend(seen.into_iter().filter(|target| memory.sentinels.contains(target)));
    if memory.pieces_when_spent.take_if(|spent| pieces > *spent).is_some() {
        memory.feeders.clone_from(&memory.sentinels);
    }
    !memory.is_over
        && (memory.panes.iter().any(Pane::is_due)
            || !memory.feeders.is_empty()
            || !glue::unseen_targets().is_empty()
            || wheel::next_list(run).is_some())
}

/// Takes the observed elements that have come on screen since last time, and gives those that may be sentinels.
fn note_sentinels(memory: &mut Memory) -> Vec<Live> {
    let is_sentinel =
        |target: &Live| glue::is_watched(target.node()) && target.chars() < SENTINEL_CHARS && target.tag() != "img";
    let mut seen = Live::all(glue::take_seen_targets());
    seen.retain(is_sentinel);
    memory.sentinels.retain(|known| is_sentinel(known) && !seen.contains(known));
    memory.sentinels.extend(seen.iter().cloned());
    memory.sentinels.drain(..memory.sentinels.len().saturating_sub(MAX_SENTINELS));
    seen
}

pub async fn exhaust(run: &mut Run) -> Status {
    let (mut gained, mut failed_passes, mut unmended) = (false, 0, None);
    while is_due(run) {
        let (length, chars) = (total_length(run), run.sights.totals.chars);
        pass(run).await;
        let (has_grown, cap) = (total_length(run) > length, run.brief.tuning.max_scroll_cycles);
        let is_longer = has_grown
            && (run.sights.totals.chars > chars || (run.scope.scrolling.asked && !run.sights.recyclers.is_empty()));
        let memory = &mut run.scope.scrolling;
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
            give_up(run);
        } else if obstacle::is_due(run) {
            run.scope.scrolling.panes.iter_mut().for_each(Pane::retry_end);
            return Status::Success;
        }
    }
    if !run.scope.scrolling.panes.is_empty() && run.sights.recyclers.is_empty() {
        pictures::revisit(run).await;
    }
    if let Some(failure) = unmended {
        host::fall_short(StopReason::LoadFailed, format!("after scrolling, {}", failure.describe()));
    }
    run.scope.scrolling.pieces_when_spent = Some(run.sights.totals.pieces.max(run.scope.scrolling.most_pieces));
    Status::of(gained)
}

fn give_up(run: &mut Run) {
    run.scope.scrolling.is_over = true;
    let cap = run.brief.tuning.max_scroll_cycles;
    host::fall_short(StopReason::MaxScrollCycles, format!("the feed goes on after {cap} scrolls"));
}

/// Once through everything that there is now. What this adds is for the next pass.
async fn pass(run: &mut Run) {
    log!("scrolling");
    run.scope.scrolling.asked = false;
    let feeders = std::mem::take(&mut run.scope.scrolling.feeders);
    let targets = Live::all(glue::unseen_targets());
    for index in 0..run.scope.scrolling.panes.len() {
        if run.scope.scrolling.panes[index].is_due() {
            pane::sweep(run, index).await;
        }
    }
    if let Some(list) = wheel::next_list(run) {
        wheel::turn_through(run, list).await;
    }
    if targets.len() >= MIN_OVERLAP && run.sights.recyclers.is_empty() {
        glance_over(run, &targets).await;
    }
    for target in &targets {
        if glue::is_unseen(target.node()) {
            visit(run, target).await;
            glue::mark_seen(target.node());
        }
    }
    for feeder in feeders.iter().filter(|feeder| glue::is_watched(feeder.node()) && !targets.contains(feeder)) {
        if !run.scope.scrolling.feeders.contains(feeder) {
            look_away(run, feeder).await;
            visit(run, feeder).await;
        }
    }
}

/// Shows targets one after another for as long as all that they start is a request, so that those overlap.
async fn glance_over(run: &mut Run, targets: &[Live]) {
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
    step_by(run, Depth::Prompt, movement).await;
    // One that is still empty may have dropped its request when it left the screen, so it gets a visit of its own.
    let unfilled = askers.into_iter().filter(|(target, before)| glue::pieces_in(target.node()) <= *before);
    run.scope.scrolling.feeders.extend(unfilled.map(|(target, _)| target));
    let lost = tracker::status().losses(Some(Kind::InfiniteScroll)).next();
    run.scope.scrolling.failure = run.scope.scrolling.failure.take().or(lost);
}

async fn visit(run: &mut Run, target: &Live) {
    if glue::is_shown(target.node(), false) {
        step(run, Depth::Prompt, true, &|| target.scroll_into_view(ScrollLogicalPosition::Start)).await;
        if run.scope.scrolling.step_gained && target.tag() != "img" && !run.scope.scrolling.feeders.contains(target) {
            run.scope.scrolling.feeders.push(target.clone());
        }
    }
}

/// An observer reports only a change, so what is to be seen again has to be out of sight for a frame.
async fn look_away(run: &Run, target: &Live) {
    if target.is_on_screen() || !run.scope.scrolling.step_gained {
        pane::scroll_away_from(run, target);
    }
    frame().await;
}

/// Scrolls by `movement`, and waits for what that causes. Says whether content came.
async fn step(run: &mut Run, depth: Depth, needs_frame: bool, movement: &dyn Fn()) -> bool {
    // A late tracker does not know what the page observes, so everything has to be seen.
    let needs_frame = needs_frame || run.lateness.is_some();
    let movement = async || {
        movement();
        if needs_frame {
            frame().await;
        }
    };
    step_by(run, depth, movement).await
}

async fn step_by(run: &mut Run, depth: Depth, movement: impl AsyncFnOnce()) -> bool {
    let policy = guard::policy();
    let before = run.begin(Kind::InfiniteScroll, None, 1, Policy::Stay);
    movement().await;
    // A throttle may have dropped that. What only a second event brings, a moment later, has to keep the throttle's pace.
    if run.sights.recyclers.is_empty() {
        hop().await;
        if tracker::status().requests == 0 && gate::deferred().is_empty() && tracker::skip(THROTTLE_MS, true) {
            glue::repeat_scroll();
        }
    }
    let outcome = run.conclude(Kind::InfiniteScroll, &before, Change::Scrolled, depth).await;
    // A challenge that is merely scrolled must still be free to reload.
    guard::set(policy);
    // Rows that come back as the page scrolls to and fro are nothing new.
    let (totals, most) = (run.sights.totals, &mut run.scope.scrolling.most_pieces);
    *most = before.totals.pieces.max(*most);
    let is_new = totals.novel > before.totals.novel || totals.pieces > *most;
    let gained = matches!(outcome, Outcome::Gained) && is_new;
    let memory = &mut run.scope.scrolling;
    (memory.gained, memory.step_gained) = (memory.gained || gained, gained);
    memory.asked |= tracker::status().requests > 0;
    run.reacts_to_scroll |= gained || memory.asked;
    let seen = note_sentinels(memory);
    if gained || matches!(outcome, Outcome::Failed(_)) {
        memory.feeders.extend(seen);
    }
    if let Outcome::Failed(failure) = outcome {
        memory.step_gained = true;
        memory.failure = Some(failure);
    }
    if gained {
        run.credit();
    }
    // These rows are about to be recycled, along with whatever they have folded away.
    if gained && !run.sights.recyclers.is_empty() {
        load_more::exhaust(run).await;
        accordion::open_all(run).await;
    }
    gained
}

fn total_length(run: &Run) -> i32 {
    let window = crate::page::document().scrolling_element().map_or(0, |window| window.scroll_height());
    window + run.sights.scrollers.iter().map(|scroller| scroller.node().scroll_height()).sum::<i32>()
}

/// Puts virtual lists back at their start, so that the next page or tab is first seen from its own.
pub async fn rewind(run: &mut Run) {
    if !run.sights.recyclers.is_empty() {
        let panes: Vec<_> = run.scope.scrolling.panes.iter().map(|pane| pane.element.clone()).collect();
        step(run, Depth::Prompt, true, &|| panes.iter().for_each(|pane| glue::scroll_to(pane.node(), 0.0, 0.0))).await;
    }
}
