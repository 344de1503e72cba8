//! Controls that extend a list or a cut-off text.

use domloader_core::markup::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, ToHost};

use super::Status;
use crate::page;
use crate::page::Page;
use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::page::press::{BATCH_SIZE, real_pointer};
use crate::runtime::executor::frame;
use crate::runtime::host::{self, log};

/// Two controls of one name may be one list's, above and below it. More are each a row's own.
const MIN_BATCH: usize = 3;
/// Hovers in vain after which the other hidden controls are taken to be hidden for good.
const MAX_VAIN_HOVERS: usize = 2;

pub fn is_due(page: &mut Page) -> bool {
    page.controls.due(Kind::LoadMore).next().is_some()
}

pub async fn exhaust(page: &mut Page) -> Status {
    exhaust_where(page, &|_, _| true).await
}

pub async fn exhaust_where(page: &mut Page, is_meant: &dyn Fn(&Page, &Trigger) -> bool) -> Status {
    let mut gained = false;
    loop {
        let Some(trigger) = page.controls.due(Kind::LoadMore).find(|trigger| is_meant(page, trigger)).cloned() else {
            // A control that has not come back yet may be waiting for the rest of its batch.
            let is_resting = |trigger: &Trigger| trigger.history.proven.get() && trigger.control.disabled;
            if gained && page.controls.judged().iter().any(is_resting) && page.drain().await {
                page.look();
                continue;
            }
            return Status::of(gained);
        };
        let is_fellow = |other: &&Trigger| {
            other.name() == trigger.name() && other.history.presses.get() == 0 && other.control.href.is_none()
        };
        let fellows: Vec<_> = page.controls.due(Kind::LoadMore).filter(is_fellow).take(BATCH_SIZE).cloned().collect();
        if fellows.len() >= MIN_BATCH {
            match page.press_together(&fellows, Kind::LoadMore).await {
                Outcome::Gained => gained = true,
                // They only uncovered what was there already.
                Outcome::Reacted { asked: false } => {
                    fellows.iter().for_each(|fellow| fellow.history.spent.set(fellow.history.presses.get() > 0))
                }
                Outcome::Strayed => give_up_on_all_named(page, trigger.name()),
                _ => {}
            }
        } else if press_once(page, &trigger).await {
            gained = true;
        } else if !trigger.history.has_failed.get() && page.has_obstacle() {
            // It may have swallowed the press, so the control gets another chance once it is cleared.
            trigger.history.spent.set(false);
            return Status::Success;
        }
    }
}

/// Says whether the page gained by it.
async fn press_once(page: &mut Page, trigger: &Trigger) -> bool {
    let (history, cap) = (&trigger.history, page.brief.tuning.max_click_cycles);
    if history.presses.get() >= cap {
        history.spent.set(true);
        host::fall_short(
            StopReason::MaxClickCycles,
            format!("{:?} still offers more at the cap of {cap}", trigger.name()),
        );
        return false;
    }
    let (height, before) = (page::known_length().unwrap_or(0), page.snapshot.totals);
    let closed: Vec<_> = page
        .controls
        .unspent(Kind::Accordion)
        .filter(|_| !history.proven.get())
        .map(|section| section.element.clone())
        .collect();
    let outcome = page.operate(trigger, Change::InPlace, Policy::Stay).await;
    let missed_before = history.missed.replace(!matches!(outcome, Outcome::Gained));
    match outcome {
        Outcome::Gained => {
            history.extends.set(history.extends.get() || page.snapshot.totals.gain_since(before) >= MIN_BATCH as u32);
            page.credit();
            page.spare_frames();
            return true;
        }
        Outcome::Turned => {
            log!("{:?} is a pager", trigger.name());
            history.turns_page.set(true);
            page.credit();
            page.controls.start_afresh(None);
            if !closed.iter().all(Live::is_connected) {
                let detail = format!("{:?} turned the page before its sections had been opened", trigger.name());
                host::fall_short(StopReason::Unverified, detail);
            }
            return true;
        }
        // Rows that were there but hidden, or a batch that a filter emptied: the next press may bring more.
        Outcome::Reacted { .. } if page::length() > height => history.missed.set(false),
        Outcome::Reacted { asked: true } if !missed_before => {}
        Outcome::Vetoed(attempt) if attempt.turns_page() => history.turns_page.set(true),
        Outcome::Vetoed(_) if let Some(link) = trigger.control.next_link() => {
            history.spent.set(true);
            host::tell(ToHost::Later(link));
        }
        Outcome::Strayed => give_up_on_all_named(page, trigger.name()),
        Outcome::Refused => {}
        _ => {
            history.spent.set(true);
            if !history.proven.get() {
                log!("{:?} brought nothing", trigger.name());
                host::tell(ToHost::Dud(page.controls.target_of(trigger)));
            }
        }
    }
    false
}

fn give_up_on_all_named(page: &Page, name: &str) {
    page.controls
        .unspent(Kind::LoadMore)
        .filter(|other| other.name() == name)
        .for_each(|other| other.history.spent.set(true));
}

/// A hidden control, and the visible box around it that a pointer could rest on.
fn hidden_control(page: &Page, hovered: &[Live]) -> Option<(Trigger, Live)> {
    let untried = |trigger: &&Trigger| trigger.history.presses.get() == 0 && !hovered.contains(&trigger.element);
    let mut hidden =
        page.controls.unspent(Kind::LoadMore).filter(untried).filter(|trigger| !trigger.element.is_visible());
    let with_cover =
        |trigger: &Trigger| Some((trigger.clone(), trigger.element.ancestors().take(2).find(Live::is_drawn)?));
    hidden.find_map(with_cover).filter(|_| hovered.len() < MAX_VAIN_HOVERS)
}

/// `hovered` are the hidden controls that a hover did not reveal.
pub fn is_hidden(page: &Page, hovered: &[Live]) -> bool {
    hidden_control(page, hovered).is_some()
}

/// Some controls show only while the pointer is over their row.
pub async fn reveal_by_hover(page: &mut Page, hovered: &mut Vec<Live>) -> Status {
    let mut gained = false;
    while let Some((trigger, cover)) = hidden_control(page, hovered) {
        if real_pointer(&cover, false).await {
            frame().await;
        }
        if trigger.element.is_visible() {
            page.look();
            gained |= exhaust(page).await == Status::Success;
            trigger.history.spent.set(true);
        } else {
            hovered.push(trigger.element);
        }
    }
    Status::of(gained)
}
