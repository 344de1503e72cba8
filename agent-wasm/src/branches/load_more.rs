//! Controls that extend a list or a cut-off text.

use domloader_core::judge::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, ToHost};

use super::obstacle;
use crate::page;
use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::page::press::{BATCH_SIZE, real_pointer};
use crate::run::Run;
use crate::runtime::executor::frame;
use crate::runtime::host::{self, log};
use crate::tree::Status;

/// Two controls of one name may be one list's, above and below it. More are each a row's own.
const MIN_BATCH: usize = 3;
/// Hovers in vain after which the other hidden controls are taken to be hidden for good.
const MAX_VAIN_HOVERS: usize = 2;

pub fn is_due(run: &mut Run) -> bool {
    run.controls.due(Kind::LoadMore).next().is_some()
}

pub async fn exhaust(run: &mut Run) -> Status {
    exhaust_where(run, &|_, _| true).await
}

pub async fn exhaust_where(run: &mut Run, is_meant: &dyn Fn(&Run, &Trigger) -> bool) -> Status {
    let mut gained = false;
    loop {
        let Some(trigger) = run.controls.due(Kind::LoadMore).find(|trigger| is_meant(run, trigger)).cloned() else {
            // A control that has not come back yet may be waiting for the rest of its batch.
            let is_resting = |trigger: &Trigger| trigger.history.proven.get() && trigger.control.disabled;
            if gained && run.controls.judged().iter().any(is_resting) && run.drain().await {
                run.look();
                continue;
            }
            return Status::of(gained);
        };
        let is_fellow = |other: &&Trigger| {
            other.name() == trigger.name() && other.history.presses.get() == 0 && other.control.href.is_none()
        };
        let fellows: Vec<_> = run.controls.due(Kind::LoadMore).filter(is_fellow).take(BATCH_SIZE).cloned().collect();
        if fellows.len() >= MIN_BATCH {
            match run.press_together(&fellows, Kind::LoadMore).await {
                Outcome::Gained => gained = true,
                // They only uncovered what was there already.
                Outcome::Reacted { asked: false } => {
                    fellows.iter().for_each(|fellow| fellow.history.spent.set(fellow.history.presses.get() > 0))
                }
                Outcome::Strayed => give_up_on_all_named(run, trigger.name()),
                _ => {}
            }
        } else if press_once(run, &trigger).await {
            gained = true;
        } else if !trigger.history.has_failed.get() && obstacle::is_due(run) {
            // It may have swallowed the press, so the control gets another chance once it is cleared.
            trigger.history.spent.set(false);
            return Status::Success;
        }
    }
}

/// Says whether the page gained by it.
async fn press_once(run: &mut Run, trigger: &Trigger) -> bool {
    let (history, cap) = (&trigger.history, run.brief.tuning.max_click_cycles);
    if history.presses.get() >= cap {
        history.spent.set(true);
        host::fall_short(
            StopReason::MaxClickCycles,
            format!("{:?} still offers more at the cap of {cap}", trigger.name()),
        );
        return false;
    }
    let height = page::length();
    let outcome = run.operate(trigger, Change::InPlace, Policy::Stay).await;
    let missed_before = history.missed.replace(!matches!(outcome, Outcome::Gained));
    match outcome {
        Outcome::Gained => {
            run.credit();
            return true;
        }
        // Rows that were there but hidden, or a batch that a filter emptied: the next press may bring more.
        Outcome::Reacted { .. } if page::length() > height => history.missed.set(false),
        Outcome::Reacted { asked: true } if !missed_before => {}
        Outcome::Vetoed(attempt) if attempt.turns_page() => history.turns_page.set(true),
        Outcome::Strayed => give_up_on_all_named(run, trigger.name()),
        Outcome::Refused => {}
        _ => {
            history.spent.set(true);
            if !history.proven.get() {
                log!("{:?} brought nothing", trigger.name());
                host::tell(ToHost::Dud(run.target_of(trigger)));
            }
        }
    }
    false
}

fn give_up_on_all_named(run: &Run, name: &str) {
    run.controls
        .unspent(Kind::LoadMore)
        .filter(|other| other.name() == name)
        .for_each(|other| other.history.spent.set(true));
}

/// A hidden control, and the visible box around it that a pointer could rest on.
fn hidden_control(run: &Run) -> Option<(Trigger, Live)> {
    let untried =
        |trigger: &&Trigger| trigger.history.presses.get() == 0 && !run.scope.hovered.contains(&trigger.element);
    let mut hidden =
        run.controls.unspent(Kind::LoadMore).filter(untried).filter(|trigger| !trigger.element.is_visible());
    let with_cover =
        |trigger: &Trigger| Some((trigger.clone(), trigger.element.ancestors().take(2).find(Live::is_drawn)?));
    hidden.find_map(with_cover).filter(|_| run.scope.hovered.len() < MAX_VAIN_HOVERS)
}

pub fn is_hidden(run: &mut Run) -> bool {
    hidden_control(run).is_some()
}

/// Some controls show only while the pointer is over their row.
pub async fn reveal_by_hover(run: &mut Run) -> Status {
    let mut gained = false;
    while let Some((trigger, cover)) = hidden_control(run) {
        if real_pointer(&cover, false).await {
            frame().await;
        }
        if trigger.element.is_visible() {
            run.look();
            gained |= exhaust(run).await == Status::Success;
            trigger.history.spent.set(true);
        } else {
            run.scope.hovered.push(trigger.element);
        }
    }
    Status::of(gained)
}
