//! One act, from its announcement to what came of it.

use super::element::Live;
use super::window;
use domloader_core::list::{self, Feed, List};
use domloader_core::outcome::{Act, Kind, StopReason};
use domloader_core::patience::Failure;
use domloader_core::protocol::{Change, ToHost};
use domloader_core::recipe::Target;
use domloader_core::rules::Rules;

use super::acting::Acting;
use super::gate;
use super::guard::{self, Attempt, Policy, has_strayed};
use super::snapshot::{Totals, Trace};
use super::state::Page;
use super::waits::{Depth, Wait};
use crate::runtime::executor::frame;
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// An error message is a text or two; a batch is more.
const BATCH_PIECES: u32 = 3;

pub enum Outcome {
    /// New content came.
    Gained,
    /// It was taken for a load-more, but has shown the next page.
    Turned,
    /// It brought the last batch again.
    Repeated,
    /// The page did something, but shows nothing new. `asked`: it made a request.
    Reacted {
        asked: bool,
    },
    Ignored,
    Failed(Failure),
    /// It showed nothing, and tried to send something that the gate refused.
    Refused,
    /// It tried to load another document, and was stopped.
    Vetoed(Attempt),
    /// The page's own router showed another page, and was sent back.
    Strayed,
}

/// The page just before an action.
pub struct Before {
    pub totals: Totals,
    pub(super) changes: u32,
    length: Option<i32>,
    pub(super) url: String,
    history_entry: String,
}

impl Before {
    /// Whether the page's router has gone elsewhere. An address that was only replaced has nothing to go back to.
    pub(super) fn is_left(&self) -> bool {
        has_strayed(&self.url) && glue::history_entry() != self.history_entry
    }
}

impl Page {
    /// Keeps the page as it is, and announces what is about to be tried.
    pub fn begin(&mut self, kind: Kind, target: Option<Target>, cycles: usize, policy: Policy) -> Before {
        self.snapshot.send_view(if kind == Kind::InfiniteScroll { Change::Scrolled } else { Change::InPlace });
        let control = match &target {
            Some(target) => target.name.as_deref().unwrap_or(&target.value),
            None if kind == Kind::InfiniteScroll => "(scrolling)",
            None => "(Escape)",
        };
        gate::begin_act();
        gate::blame(0, kind, false, control);
        host::tell(ToHost::Trying(Act { kind, cycles: cycles as u32, target, rows: 0 }));
        glue::take_latest_texts();
        guard::set(policy);
        glue::record_changes(false);
        self.acting = Acting::new(kind, self.snapshot.totals);
        Before {
            totals: self.snapshot.totals,
            changes: glue::changes(),
            length: (kind == Kind::LoadMore).then(window::known_length).flatten(),
            url: window::url(),
            history_entry: glue::history_entry(),
        }
    }

    /// Waits for the action's effects, and sends the page to be kept.
    pub async fn conclude(&mut self, kind: Kind, before: &Before, mut change: Change, depth: Depth) -> Outcome {
        let expects = matches!(kind, Kind::LoadMore | Kind::Pagination | Kind::Tab).then_some(before.totals);
        self.acting.change = change;
        self.settle(Wait { depth, change, expects }).await;
        // Much hangs on whether the content comes without a request that was refused.
        if kind == Kind::Accordion && !self.writes_on_the_side.contains(&kind) && !self.fruitless_refusals().is_empty()
        {
            self.settle(Wait { depth: Depth::Thorough, change, expects: Some(self.snapshot.totals) }).await;
        }
        let status = tracker::status();
        gate::end_act();
        let is_refused = self.account_for_refusals(kind, status.requests > 0);
        self.note_action(status.requests);
        if matches!(kind, Kind::LoadMore | Kind::Accordion) && before.is_left() {
            return self.go_back().await;
        }
        if kind == Kind::InfiniteScroll && self.has_run_into_another_article().await {
            log!("scrolling has led on to another article, which is left out");
            self.snapshot.trace = Trace::Spoiled;
            return self.end_now().await;
        }
        if kind == Kind::LoadMore && self.omit_repeated_batch(before.totals) {
            log!("the batch repeats the one before it, so the list has ended");
            return Outcome::Repeated;
        }
        let has_turned = kind == Kind::LoadMore && self.has_replaced_rows(before.totals);
        if has_turned {
            change = Change::Page;
        }
        let gain = self.snapshot.totals.gain_since(before.totals);
        let (asked, all_failed) = (status.requests > 0, status.failures.len() as u32 >= status.requests);
        let threw = status
            .threw
            .clone()
            .filter(|_| gain == 0 && gate::refused().is_empty() && self.was_stopped_by_an_error(kind, before));
        let threw = threw.map(|label| Failure { label, status: Failure::THREW });
        let lost = status.losses(Some(kind), window::url()).next();
        let reported = || match kind {
            _ if gain >= BATCH_PIECES => None,
            // Its code may be what failed to come, with no request that the tracker sees.
            Kind::Tab => self.reported_failure(list::announces_failure),
            _ => (kind.extends_list() && asked).then(|| self.reported_failure(list::says_failed))?,
        };
        let failure = lost.filter(|_| gain == 0 || (gain < BATCH_PIECES && all_failed)).or_else(reported).or(threw);
        let has_moved_on = gain > 0 || self.snapshot.totals.print != before.totals.print;
        self.acting.change = Change::InPlace;
        self.snapshot.send_view(if change != Change::Page || (has_moved_on && failure.is_none()) {
            change
        } else {
            Change::InPlace
        });
        self.look();
        if gain == 0 && kind != Kind::Accordion || glue::changes() == before.changes || failure.is_some() {
            glue::resume_rendering(false);
        }
        match (guard::take_vetoed(), failure) {
            (_, Some(failure)) => Outcome::Failed(failure),
            _ if is_refused => Outcome::Refused,
            (Some(attempt), _) if gain == 0 => Outcome::Vetoed(attempt),
            _ if has_turned => Outcome::Turned,
            _ if gain > 0 || (change == Change::Page && has_moved_on) => Outcome::Gained,
            _ if asked || glue::changes() != before.changes => Outcome::Reacted { asked },
            _ => Outcome::Ignored,
        }
    }

    /// Says whether a press had a request refused and showed nothing. Unless it `asked` for something else, or its kind
    /// has shown content without, the content may have been behind that request, and the page cannot be called whole.
    fn account_for_refusals(&mut self, kind: Kind, asked: bool) -> bool {
        let fruitless = self.fruitless_refusals();
        if fruitless.len() < gate::refused().len() && !self.writes_on_the_side.contains(&kind) {
            self.writes_on_the_side.push(kind);
        }
        // Feeds note how far they have been read, at their end as anywhere else.
        let is_incidental = asked || kind == Kind::InfiniteScroll || self.writes_on_the_side.contains(&kind);
        if let Some(refused) = fruitless.iter().find(|refused| refused.is_doubtful || !is_incidental) {
            let detail = format!("nothing came of {} without {}", refused.control, refused.description);
            host::fall_short(StopReason::Unverified, detail);
        }
        !fruitless.is_empty() && kind != Kind::InfiniteScroll
    }

    /// A page that pulls in the next article takes its address and title only once it is read. So a headline that
    /// scrolling has brought is scrolled to, before anything is kept.
    async fn has_run_into_another_article(&mut self) -> bool {
        if let Some((headline, window)) = self.subject.new_headline().zip(window::document().scrolling_element()) {
            let top = window.scroll_top();
            for top in [f64::from(top) + headline.rect().top, top.into()] {
                if !self.subject.is_left() {
                    glue::scroll_to(&window, 0.0, top);
                    frame().await;
                    self.settle(Wait { depth: Depth::Thorough, change: Change::Scrolled, expects: None }).await;
                }
            }
        }
        self.subject.is_left()
    }

    /// An API may fail under a status of 200, and then only the page's own words say so.
    pub fn reported_failure(&self, says: fn(&str, &Rules) -> bool) -> Option<Failure> {
        let says_failed =
            |text: &String| text.split(['.', '!', '。', ':']).any(|sentence| says(sentence, &self.brief.rules));
        glue::take_latest_texts()
            .into_iter()
            .find(says_failed)
            .map(|words| Failure { label: words, status: Failure::IN_WORDS })
    }

    /// Whether an error may be why a press has shown nothing, rather than the end of its list or a mere aside.
    fn was_stopped_by_an_error(&mut self, kind: Kind, before: &Before) -> bool {
        match kind {
            Kind::LoadMore if before.length.is_some_and(|length| window::length() > length) => false,
            Kind::LoadMore | Kind::Pagination => {
                let has_ended = self.feed().is_some_and(|(_, feed)| feed.has_more == Some(false));
                !has_ended && (kind == Kind::LoadMore || self.snapshot.totals.print == before.totals.print)
            }
            Kind::Tab | Kind::Accordion => glue::changes() == before.changes,
            _ => false,
        }
    }

    /// The main list, and what the answer that fed it promises.
    pub fn feed(&mut self) -> Option<(List<Live>, Feed)> {
        let exchanges = Some(tracker::exchanges()).filter(|exchanges| !exchanges.is_empty())?;
        let list = self.snapshot.lists(&self.brief.rules).into_iter().find(|list| !list.is_prose())?;
        Feed::of(&list, &exchanges, &self.brief.rules).map(|feed| (list, feed))
    }

    /// Whether the last act asked for the very next part of a list that showed this many rows.
    pub fn has_asked_for_next(&self, rows: usize) -> bool {
        let exchanges = tracker::exchanges();
        let (earlier, recent) = exchanges.split_at(exchanges.partition_point(|exchange| !exchange.is_recent));
        recent.iter().any(|exchange| exchange.steps(earlier, rows, &self.brief.rules))
    }

    pub(super) async fn go_back(&mut self) -> Outcome {
        log!("guard: the page's router went elsewhere; going back");
        let strayed_to = window::url();
        if window::window().history().and_then(|history| history.back()).is_ok() {
            for _ in 0..60 {
                if window::url() == strayed_to {
                    frame().await;
                }
            }
        }
        self.settle(Wait::of(Depth::Drained)).await;
        self.look();
        Outcome::Strayed
    }
}
