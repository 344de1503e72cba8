//! The next page of the same list, in this document or by loading another.

use domloader_core::judge::{Element, Reason, Verdict};
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, Question, ToHost};

use super::{obstacle, scroll, tab};
use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::page::target;
use crate::run::{Run, Scope};
use crate::runtime::host::{self, log};
use crate::tree::Status;

/// A box with more text than this holds rows too.
const PAGER_CHARS: u32 = 100;

#[derive(Default)]
pub struct Memory {
    pagers: Vec<Pager>,
    /// Pages that earlier documents of this run were.
    turned_before: u32,
}

/// Pagers are rendered anew on every page, so one is known by where it stands.
struct Pager {
    place: String,
    turned: u32,
    finished: bool,
}

impl Memory {
    pub fn after(turned_before: u32) -> Self {
        Self { pagers: Vec::new(), turned_before }
    }

    /// Another tab has a list of its own, with its pager in the same place.
    pub fn start_afresh(&mut self) {
        self.pagers.clear();
    }

    fn at(&mut self, place: &str) -> &mut Pager {
        let index = self.pagers.iter().position(|pager| pager.place == place).unwrap_or_else(|| {
            self.pagers.push(Pager { place: place.into(), turned: self.turned_before, finished: false });
            self.pagers.len() - 1
        });
        &mut self.pagers[index]
    }
}

/// The nearest box that holds more than the one control: the pager, in all its states.
fn pager_around(control: &Live) -> Live {
    let own = control.chars();
    control
        .ancestors()
        .take(3)
        .find(|ancestor| ancestor.chars() > own)
        .or_else(|| control.parent())
        .unwrap_or(control.clone())
}

fn place_of(trigger: &Trigger) -> String {
    // Positions shift with the number of rows before the pager.
    target::selector(&pager_around(&trigger.element))
        .split(" > ")
        .map(|step| step.split(':').next().unwrap_or_default())
        .collect()
}

fn next_control(run: &Run) -> Option<Trigger> {
    let is_finished = |trigger: &Trigger| {
        run.pagers.pagers.iter().any(|pager| pager.finished && pager.place == place_of(trigger))
            && trigger.history.presses.get() > 0
            || run
                .pagers
                .pagers
                .iter()
                .any(|pager| pager.finished && pager.turned > 0 && pager.place == place_of(trigger))
    };
    let open = run
        .controls
        .due(Kind::Pagination)
        .filter(|trigger| !is_finished(trigger) && tab::is_in_scope(run, &trigger.element));
    open.reduce(|best, other| if other.control.next_page_rank() > best.control.next_page_rank() { other } else { best })
        .cloned()
}

pub fn is_due(run: &mut Run) -> bool {
    next_control(run).is_some()
}

pub async fn turn_page(run: &mut Run) -> Status {
    // Finish this page first. If that brings anything, the branches above have to look at it.
    if (scroll::is_due(run) && scroll::exhaust(run).await == Status::Success) || run.drain().await {
        return Status::Success;
    }
    scroll::rewind(run).await;
    run.review();
    while let Some(trigger) = next_control(run) {
        let (place, cap) = (place_of(&trigger), run.brief.tuning.max_pages);
        if run.pagers.at(&place).turned + 1 >= cap {
            host::fall_short(StopReason::MaxPages, format!("the list goes on after {cap} pages"));
        } else if press(run, &trigger).await {
            run.pagers.at(&place).turned += 1;
            run.scope = Scope {
                tabs: run.scope.tabs.for_next_page(),
                scrolling: run.scope.scrolling.for_next_view(),
                ..Scope::default()
            };
            run.controls.start_afresh();
            return Status::Success;
        } else if !trigger.history.has_failed.get() && obstacle::is_due(run) {
            return Status::Success;
        }
        trigger.history.spent.set(true);
        run.pagers.at(&place).finished = true;
        run.review();
    }
    Status::Failure
}

/// Says whether a new page is showing. If the press loads a document, the agent of that one takes over.
async fn press(run: &mut Run, trigger: &Trigger) -> bool {
    // Loading another document would lose the tabs that are still to come, so its address is put by.
    let policy = if run.scope.tabs.is_inside_a_tab() && trigger.control.href.is_some() {
        Policy::Stay
    } else {
        Policy::NextPage
    };
    trigger.history.proven.set(run.pagers.at(&place_of(trigger)).turned > 0);
    match run.operate(trigger, Change::Page, policy).await {
        Outcome::Gained => arrive(run).await,
        // The pager's other controls would ask for the same page.
        Outcome::Failed(_) => {
            let pager = trigger.element.ancestors().take(3).take_while(|above| above.chars() < PAGER_CHARS).last();
            let is_fellow = |other: &&Trigger| pager.as_ref().is_some_and(|pager| pager.encloses(&other.element));
            run.controls.unspent(Kind::Pagination).filter(is_fellow).for_each(|other| other.history.spent.set(true));
            false
        }
        Outcome::Vetoed(attempt) if attempt.turns_page() && !attempt.is_post => {
            host::tell(ToHost::Later(attempt.url));
            false
        }
        _ => false,
    }
}

/// Says whether the page that has just been kept is one that was not held already.
pub async fn arrive(run: &mut Run) -> bool {
    let is_new = host::ask(Question::PageIsNew).await.yes;
    if is_new {
        run.credit();
    } else {
        log!("the pager shows a page that is already held, so it is finished");
    }
    is_new
}

fn pager_controls(run: &Run) -> impl Iterator<Item = &Trigger> {
    let is_pager = |trigger: &&Trigger| {
        trigger.kind() == Some(Kind::Pagination) || trigger.verdict == Verdict::Pass(Reason::Disabled)
    };
    run.controls.judged().iter().filter(is_pager).filter(|trigger| trigger.element.is_visible())
}

/// What the page's pagers show, to tell whether something else has changed them.
pub fn state(run: &Run) -> Vec<(String, bool)> {
    pager_controls(run).map(|trigger| (pager_around(&trigger.element).text(200), trigger.control.disabled)).collect()
}

pub fn any_outside(run: &Run, panel: Option<Live>) -> bool {
    run.controls
        .due(Kind::Pagination)
        .any(|trigger| panel.as_ref().is_some_and(|panel| !panel.encloses(&trigger.element)))
}
