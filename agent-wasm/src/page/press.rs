//! Pressing controls, as often and in as many ways as it takes.

use super::window;
use std::rc::Rc;

use domloader_core::markup;
use domloader_core::markup::Element;
use domloader_core::outcome::{Act, Kind, StopReason};
use domloader_core::patience::Failure;
use domloader_core::protocol::{Change, Question, ToHost, marks};
use domloader_core::{judge, list};
use web_sys::ScrollLogicalPosition;

use super::act::Outcome;
use super::controls::Trigger;
use super::element::Live;
use super::gate;
use super::guard::Policy;
use super::state::Page;
use super::waits::Depth;
use crate::runtime::executor::{frame, hop, sleep};
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// Requests made at once stay below what a server would take for an attack.
pub const BATCH_SIZE: usize = 16;
/// Pauses before the second and third try of a press whose request failed.
const RETRY_PAUSES_MS: [f64; 2] = [0.0, 150.0];
const OVERLOAD_PAUSE_MS: f64 = 1000.0;
/// Longer than a page ignores presses for after one that it took.
const DOUBLE_CLICK_MS: u32 = 1000;

impl Page {
    /// Presses one trigger as a patient person would: again if its request fails, and for real if it ignores a script.
    pub async fn operate(&mut self, trigger: &Trigger, change: Change, policy: Policy) -> Outcome {
        let kind = trigger.kind().unwrap_or(Kind::LoadMore);
        let history = &trigger.history;
        history.presses.set(history.presses.get() + 1);
        let known_elements = self.snapshot.totals.elements;
        let mut outcome = self.press(trigger, kind, change, policy).await;
        if matches!(outcome, Outcome::Ignored) && history.proven.get() && self.is_still_there(trigger) {
            // It may have been busy showing the last batch, or guarding against a double click.
            tracker::skip(DOUBLE_CLICK_MS, false);
            outcome = self.press(trigger, kind, change, policy).await;
        } else if matches!(outcome, Outcome::Reacted { asked: false }) && self.has_gone_busy(trigger) {
            outcome = self.await_late_effect(trigger, kind, change, policy).await.unwrap_or(outcome);
        } else if self.may_need_more_than_a_script(trigger, &outcome) {
            let length = window::length();
            outcome = self.insist(trigger, kind, change, policy).await.unwrap_or(outcome);
            let is_silent = matches!(outcome, Outcome::Ignored | Outcome::Reacted { asked: false });
            if self.brief.lacks_pointer && is_silent && window::length() == length {
                let detail = format!("{:?} did nothing, and may answer only to a real click", trigger.name());
                host::fall_short(StopReason::LoadFailed, detail);
            }
        }
        for pause in RETRY_PAUSES_MS {
            let Outcome::Failed(failure) = &outcome else { break };
            let Some(again) = self.control_to_retry(trigger, kind, known_elements) else { break };
            let (asked_pause, has_time) = gate::pause_left(failure.url());
            if !has_time {
                break;
            }
            log!("{}; trying again", failure.describe());
            sleep(if failure.is_overload() { OVERLOAD_PAUSE_MS.max(asked_pause) } else { pause }).await;
            outcome = match self.press(&again, kind, change, policy).await {
                Outcome::Ignored | Outcome::Reacted { asked: false } => outcome,
                // The same message a second time changes nothing on the page.
                Outcome::Reacted { asked: true } if failure.status == Failure::IN_WORDS => outcome,
                other => other,
            };
        }
        match &outcome {
            Outcome::Gained => history.proven.set(true),
            Outcome::Refused => self.give_up_on(trigger, kind),
            Outcome::Failed(failure) => {
                history.has_failed.set(true);
                host::fall_short(StopReason::LoadFailed, format!("after {:?}, {}", trigger.name(), failure.describe()))
            }
            _ => {}
        }
        outcome
    }

    /// Presses several triggers without waiting in between, so that their requests overlap. Whichever is still a
    /// trigger afterwards is for `operate`.
    pub async fn press_together(&mut self, triggers: &[Trigger], kind: Kind) -> Outcome {
        log!("{}: pressing {} controls, from {:?}", kind.name(), triggers.len(), triggers[0].name());
        if kind == Kind::LoadMore {
            triggers.iter().for_each(|trigger| glue::mark(trigger.element.node(), marks::PRESSED, 0));
        }
        let target = self.controls.target_of(&triggers[0]);
        let before = self.begin(kind, Some(target.clone()), triggers.len(), Policy::Stay);
        let is_left_out =
            |other: &&Trigger| glue::precedes(triggers[triggers.len() - 1].element.node(), other.element.node());
        self.acting.watch(triggers, self.controls.unspent(kind).find(is_left_out));
        let mut pressed = 0;
        // What a press shows decides about its requests, so it has to be seen before the next press can undo it.
        let is_undecided = || !gate::refused().is_empty() || !gate::held().is_empty();
        while pressed < triggers.len() && !is_undecided() && (pressed < BATCH_SIZE || gate::sent() < BATCH_SIZE) {
            let trigger = &triggers[pressed];
            // A section may have two toggles, and the second would close it again.
            let is_open =
                || kind == Kind::Accordion && trigger.element.refreshed().attr("aria-expanded") == Some("true");
            trigger.history.presses.set(1);
            if trigger.element.is_connected() && !is_open() {
                gate::blame(pressed, kind, self.controls.proved_as(&trigger.element).is_some(), trigger.name());
                glue::press(trigger.element.node());
                hop().await;
                trigger.history.text_when_open.set(trigger.panel_text().filter(|_| is_open()));
            }
            pressed += 1;
        }
        if pressed < triggers.len() {
            host::tell(ToHost::Trying(Act { kind, cycles: pressed as u32, target: Some(target), rows: 0 }));
        }
        let triggers = &triggers[..pressed];
        let outcome = self.conclude(kind, &before, Change::InPlace, Depth::Prompt).await;
        if matches!(outcome, Outcome::Refused) {
            for refused in self.fruitless_refusals() {
                self.give_up_on(&triggers[refused.index], kind);
            }
        }
        if matches!(outcome, Outcome::Gained | Outcome::Reacted { .. }) {
            self.credit();
        }
        // One panel's failure is easily hidden by the gains of the others.
        let is_content = |failure: &Failure| kind == Kind::LoadMore || failure.label.starts_with("GET");
        let lost: Vec<_> = tracker::status().losses(Some(kind), window::url()).filter(is_content).collect();
        self.review();
        // A load-more that is still there gets its second try.
        let is_left = |trigger: &&Trigger| {
            self.controls.due(Kind::LoadMore).any(|due| Rc::ptr_eq(&due.history, &trigger.history))
        };
        if let Some(failure) = lost.first().filter(|_| lost.len() > triggers.iter().filter(is_left).count()) {
            host::fall_short(StopReason::LoadFailed, failure.describe());
        }
        outcome
    }

    /// One mistake stays one: it is not made again, here or with a control of the same make. Those of a kind that
    /// writes only on the side are still worth their content.
    fn give_up_on(&mut self, trigger: &Trigger, kind: Kind) {
        trigger.history.spent.set(true);
        trigger.history.has_failed.set(true);
        if !self.writes_on_the_side.contains(&kind) {
            self.controls.shun(trigger, &self.brief.rules);
        }
    }

    async fn press(&mut self, trigger: &Trigger, kind: Kind, change: Change, policy: Policy) -> Outcome {
        if matches!(kind, Kind::LoadMore | Kind::Pagination) {
            glue::mark(trigger.element.node(), marks::PRESSED, 0);
        }
        log!("{}: pressing {:?}", kind.name(), trigger.name());
        let before = self.begin(kind, Some(self.controls.target_of(trigger)), 1, policy);
        self.acting.watch(std::slice::from_ref(trigger), None);
        if kind == Kind::LoadMore && trigger.control.may_turn_the_page() && !trigger.history.proven.get() {
            self.watch_rows();
        }
        // Its content came without anything but a read when it was probed.
        if self.controls.proved_as(&trigger.element).is_some() {
            gate::blame(0, kind, true, trigger.name());
        }
        if !(trigger.history.needs_real_click.get() && real_pointer(&trigger.element, true).await) {
            glue::press(trigger.element.node());
        }
        let depth = if change == Change::InPlace { Depth::Prompt } else { Depth::Thorough };
        self.conclude(kind, &before, change, depth).await
    }

    /// Whether the press may simply not have registered.
    fn may_need_more_than_a_script(&mut self, trigger: &Trigger, outcome: &Outcome) -> bool {
        let is_untried = !trigger.history.proven.get() && !trigger.history.needs_real_click.get();
        let is_fruitless = match outcome {
            Outcome::Ignored => true,
            // A ripple answers any click, so for these only content or a request counts.
            Outcome::Reacted { asked: false } => matches!(trigger.kind(), Some(Kind::LoadMore | Kind::Pagination)),
            _ => false,
        };
        is_untried && is_fruitless && !self.controls.is_known_dud(trigger) && self.is_still_there(trigger)
    }

    /// A control that disables itself is waiting for something, such as an answer from another frame.
    fn has_gone_busy(&mut self, trigger: &Trigger) -> bool {
        matches!(trigger.kind(), Some(Kind::LoadMore | Kind::Pagination))
            && self.controls.successor(&trigger.history, &self.brief.rules).is_some_and(|now| now.control.disabled)
    }

    /// Whether it is as it was, with nothing in front of it.
    fn is_still_there(&mut self, trigger: &Trigger) -> bool {
        let is_unchanged = |now: Trigger| now.kind() == trigger.kind() && now.name() == trigger.name();
        self.controls.successor(&trigger.history, &self.brief.rules).is_some_and(is_unchanged) && !self.has_obstacle()
    }

    /// Waits for work that cannot be seen, and tries a real click. None if neither helped.
    async fn insist(&mut self, trigger: &Trigger, kind: Kind, change: Change, policy: Policy) -> Option<Outcome> {
        // A second click on a pager that is merely slow would skip a page.
        if kind == Kind::Pagination
            && let Some(outcome) = self.await_late_effect(trigger, kind, change, policy).await
        {
            return Some(outcome);
        }
        trigger.history.needs_real_click.set(true);
        tracker::skip(DOUBLE_CLICK_MS, false);
        let outcome = self.press(trigger, kind, change, policy).await;
        match outcome {
            Outcome::Ignored if kind == Kind::LoadMore => self.await_late_effect(trigger, kind, change, policy).await,
            Outcome::Ignored => None,
            other => Some(other),
        }
    }

    async fn await_late_effect(
        &mut self,
        trigger: &Trigger,
        kind: Kind,
        change: Change,
        policy: Policy,
    ) -> Option<Outcome> {
        // Controls of one name behave alike, and one wait has shown how.
        if self.waits.silent_names.iter().any(|name| name == trigger.name()) {
            return None;
        }
        let before = self.begin(kind, Some(self.controls.target_of(trigger)), 1, policy);
        let outcome = match self.await_any_change().await {
            true => Some(self.conclude(kind, &before, change, Depth::Thorough).await),
            false => None,
        };
        gate::end_act();
        if matches!(outcome, Some(Outcome::Gained)) {
            self.waits.has_unseen_work = true;
            return outcome;
        }
        self.waits.silent_names.push(trigger.name().into());
        None
    }

    /// The same control, or the "Try again" that took its place.
    fn control_to_retry(&mut self, trigger: &Trigger, kind: Kind, known_elements: u32) -> Option<Trigger> {
        let same = self.controls.successor(&trigger.history, &self.brief.rules);
        let offers_retry = |element: &Live| {
            let context = markup::Page { url: &window::url(), rules: &self.brief.rules };
            glue::identity_of(element.node()) >= known_elements
                && list::says_failed(&element.text(40), context.rules)
                && !judge::is_harmful(&judge::describe(element, &context), &context)
        };
        let retry = || Some(Trigger::standing_in(trigger, Live::all_controls().into_iter().rfind(offers_retry)?));
        same.filter(|same| !same.control.disabled && (kind == Kind::LoadMore || same.kind().is_some())).or_else(retry)
    }
}

/// Has the host move a real pointer onto an element, and click. Says whether it could be reached.
pub async fn real_pointer(element: &Live, click: bool) -> bool {
    glue::resume_rendering(true);
    // A frame cannot tell which part of it the window shows.
    if !window::is_top() || glue::point_on(element.node()).is_none() {
        element.scroll_into_view(ScrollLogicalPosition::Center);
        frame().await;
    }
    let Some(&[x, y]) = glue::point_on(element.node()).as_deref() else { return false };
    glue::aim_at(Some(element.node()));
    let reached = host::ask(Question::Point { x, y, click }).await.yes;
    glue::aim_at(None);
    reached
}
