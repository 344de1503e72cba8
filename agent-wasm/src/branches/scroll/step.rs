//! One movement and what comes of it, and what the branch remembers of those so far.

use domloader_core::markup::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::patience::Failure;
use domloader_core::protocol::Change;

use super::pane::Pane;
use crate::branches::{accordion, load_more};
use crate::page::act::Outcome;
use crate::page::element::Live;
use crate::page::guard::{self, Policy};
use crate::page::waits::Depth;
use crate::page::{Page, gate};
use crate::runtime::executor::{frame, hop};
use crate::runtime::{glue, host, tracker};

/// An observed element with more text than this is content, and of the others only the last few can mark a list's end.
const SENTINEL_CHARS: u32 = 100;
const MAX_SENTINELS: usize = 3;
/// Longer than a throttle that drops scroll events rather than putting them off.
const THROTTLE_MS: u32 = 300;

#[derive(Default)]
pub struct Scrolling {
    pub(super) panes: Vec<Pane>,
    /// Lists that only the wheel moves, and that have been turned through.
    pub(super) turned: Vec<Live>,
    /// Observed elements whose coming into view brought content, and may again.
    pub(super) feeders: Vec<Live>,
    /// Empty observed elements that have been seen. They may come to life once something else has added rows.
    pub(super) sentinels: Vec<Live>,
    /// How much content there was when scrolling last had nothing more to give.
    pub(super) pieces_when_spent: Option<u32>,
    pub(super) most_pieces: u32,
    pub(super) lengthened: u32,
    has_fed: bool,
    pub(super) is_over: bool,
    pub(super) is_revisit: bool,
    /// The panes that had been stepped through when a tab was last about to be selected, with what they showed.
    before_tab: Vec<(Pane, i32)>,
    // The pass under way.
    pub(super) gained: bool,
    pub(super) step_gained: bool,
    pub(super) asked: bool,
    /// The end of a pane has brought rows and let go of as many, so that it is as long as it was.
    pub(super) has_shifted: bool,
    pub(super) failure: Option<Failure>,
}

impl Scrolling {
    /// Whether scrolling has brought rows, or asked for some.
    pub fn has_fed(&self) -> bool {
        self.has_fed
    }

    pub fn note_before_tab(&mut self) {
        let swept = self.panes.iter().filter(|pane| !pane.is_due());
        self.before_tab = swept.map(|pane| (pane.clone(), glue::print_of(pane.element.node()))).collect();
    }

    /// A pane beside a tab's `panel` that shows what it did, and is as long, need not be stepped through again.
    pub fn for_tab(&mut self, panel: Option<&Live>) -> Self {
        let is_beside = |pane: &Live| panel.is_some_and(|panel| !panel.encloses(pane) && !pane.encloses(panel));
        let is_untouched = |(pane, shown): &(Pane, i32)| {
            is_beside(&pane.element) && !pane.is_due() && glue::print_of(pane.element.node()) == *shown
        };
        let panes = self.before_tab.drain(..).filter(is_untouched).map(|(pane, _)| pane).collect();
        Self { panes, ..self.for_next_view() }
    }

    /// For another page or tab, where the panes stand wherever they were left.
    pub fn for_next_view(&self) -> Self {
        Self { is_revisit: self.is_revisit || !self.panes.is_empty(), ..Self::default() }
    }
}

/// Takes the observed elements that have come on screen since last time, and gives those that may be sentinels.
pub fn note_sentinels(memory: &mut Scrolling) -> Vec<Live> {
    let is_sentinel =
        |target: &Live| glue::is_watched(target.node()) && target.chars() < SENTINEL_CHARS && target.tag() != "img";
    let mut seen = Live::all(glue::take_seen_targets());
    seen.retain(is_sentinel);
    memory.sentinels.retain(|known| is_sentinel(known) && !seen.contains(known));
    memory.sentinels.extend(seen.iter().cloned());
    memory.sentinels.drain(..memory.sentinels.len().saturating_sub(MAX_SENTINELS));
    seen
}

pub fn give_up(page: &Page, memory: &mut Scrolling) {
    memory.is_over = true;
    let cap = page.brief.tuning.max_scroll_cycles;
    host::fall_short(StopReason::MaxScrollCycles, format!("the feed goes on after {cap} scrolls"));
}

/// Scrolls by `movement`, and waits for what that causes. Says whether content came.
pub async fn step(
    page: &mut Page,
    memory: &mut Scrolling,
    depth: Depth,
    needs_frame: bool,
    movement: &dyn Fn(),
) -> bool {
    // A late tracker does not know what the page observes, so everything has to be seen.
    let needs_frame = needs_frame || page.waits.lateness.is_some();
    let movement = async || {
        movement();
        if needs_frame {
            frame().await;
        }
    };
    step_by(page, memory, depth, movement).await
}

pub async fn step_by(page: &mut Page, memory: &mut Scrolling, depth: Depth, movement: impl AsyncFnOnce()) -> bool {
    let policy = guard::policy();
    let before = page.begin(Kind::InfiniteScroll, None, 1, Policy::Stay);
    movement().await;
    // A throttle may have dropped that. What only a second event brings, a moment later, has to keep the throttle's pace.
    if page.snapshot.recyclers.is_empty() {
        hop().await;
        if tracker::status().requests == 0 && gate::deferred().is_empty() && tracker::skip(THROTTLE_MS, true) {
            glue::repeat_scroll();
        }
    }
    let outcome = page.conclude(Kind::InfiniteScroll, &before, Change::Scrolled, depth).await;
    // A challenge that is merely scrolled must still be free to reload.
    guard::set(policy);
    // Rows that come back as the page scrolls to and fro are nothing new.
    let (totals, most) = (page.snapshot.totals, &mut memory.most_pieces);
    *most = before.totals.pieces.max(*most);
    let is_new = totals.novel > before.totals.novel || totals.pieces > *most;
    let gained = matches!(outcome, Outcome::Gained) && is_new;
    (memory.gained, memory.step_gained) = (memory.gained || gained, gained);
    memory.asked |= tracker::status().requests > 0;
    memory.has_fed |= gained || memory.asked;
    page.waits.reacts_to_scroll |= memory.has_fed;
    let seen = note_sentinels(memory);
    if gained || matches!(outcome, Outcome::Failed(_)) {
        memory.feeders.extend(seen);
    }
    if let Outcome::Failed(failure) = outcome {
        memory.step_gained = true;
        memory.failure = Some(failure);
    }
    if gained {
        page.credit();
    }
    // These rows are about to be recycled, along with whatever they have folded away.
    if gained && !page.snapshot.recyclers.is_empty() {
        load_more::exhaust(page).await;
        accordion::open_all(page).await;
    }
    gained
}
