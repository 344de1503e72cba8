//! The next page of the same list, in this document or by loading another.

use domloader_core::judge::{Reason, Verdict};
use domloader_core::list::{Evidence, Link};
use domloader_core::markup::walk::selector;
use domloader_core::markup::{self, Element};
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, Question, ToHost};

use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::page::{self, Page};
use crate::runtime::host::{self, log};

/// A box with more text than this holds rows too.
const PAGER_CHARS: u32 = 100;

#[derive(Default)]
pub struct Pagers {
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

impl Pagers {
    pub fn after(turned_before: u32) -> Self {
        Self { pagers: Vec::new(), turned_before }
    }

    /// Another tab has a list of its own, with its pager in the same place.
    pub fn start_afresh(&mut self) {
        self.pagers.clear();
    }

    /// Whether a list is no longer at its first page.
    pub fn have_turned(&self) -> bool {
        self.turned_before > 0 || self.pagers.iter().any(|pager| pager.turned > 0)
    }

    pub fn follow_documents(&self) -> bool {
        self.turned_before > 0
    }

    /// Counts a page that a probe has turned.
    pub fn count_probe(&mut self, page: &Page) {
        let proved =
            page.controls.due(Kind::Pagination).find(|trigger| page.controls.proved_as(&trigger.element).is_some());
        self.at(&proved.map(place_of).unwrap_or_default()).turned += 1;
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
    selector(&pager_around(&trigger.element))
        .split(" > ")
        .map(|step| step.split(':').next().unwrap_or_default())
        .collect()
}

/// `panel` is that of the tab being visited. A pager outside it is the page's.
fn next_control(page: &Page, pagers: &Pagers, panel: Option<&Live>) -> Option<Trigger> {
    let is_finished = |trigger: &Trigger| {
        let was_tried = |pager: &Pager| pager.turned > 0 || trigger.history.presses.get() > 0;
        pagers.pagers.iter().any(|pager| pager.finished && was_tried(pager) && pager.place == place_of(trigger))
    };
    let is_open =
        |trigger: &&Trigger| !is_finished(trigger) && panel.is_none_or(|panel| panel.encloses(&trigger.element));
    let open = page.controls.due(Kind::Pagination).filter(is_open);
    open.reduce(|best, other| if other.control.next_page_rank() > best.control.next_page_rank() { other } else { best })
        .cloned()
}

pub fn is_due(page: &Page, pagers: &Pagers, panel: Option<&Live>) -> bool {
    next_control(page, pagers, panel).is_some()
}

pub enum Turn {
    Turned,
    /// An obstacle has come in the way.
    Interrupted,
    Ended,
}

pub async fn turn_page(page: &mut Page, pagers: &mut Pagers, panel: Option<&Live>) -> Turn {
    while let Some(trigger) = next_control(page, pagers, panel) {
        let (pager, cap) = (pagers.at(&place_of(&trigger)), page.brief.tuning.max_pages);
        trigger.history.proven.set(pager.turned > 0);
        let (url, link) = (page::url(), trigger.control.next_link());
        let here = markup::Page { url: &url, rules: &page.brief.rules };
        let is_sure = |link: &Link| link.clone().weighed(&here, pager.turned > 0).is_some_and(|link| !link.is_guess());
        if let Some(guess) = link.filter(|link| !is_sure(link)) {
            // A press could not be undone if it led to another article.
            host::tell(ToHost::Later(guess));
        } else if pager.turned + 1 >= cap {
            host::fall_short(StopReason::MaxPages, format!("the list goes on after {cap} pages"));
        } else if press(page, &trigger, panel.is_some()).await {
            pager.turned += 1;
            return Turn::Turned;
        } else if !trigger.history.has_failed.get() && page.has_obstacle() {
            return Turn::Interrupted;
        }
        trigger.history.spent.set(true);
        pager.finished = true;
        page.review();
    }
    Turn::Ended
}

/// Says whether a new page is showing. If the press loads a document, the agent of that one takes over.
async fn press(page: &mut Page, trigger: &Trigger, is_in_a_tab: bool) -> bool {
    // Loading another document would lose the tabs that are still to come, so its address is put by.
    let policy = if is_in_a_tab && trigger.control.href.is_some() { Policy::Stay } else { Policy::NextPage };
    let mut outcome = page.operate(trigger, Change::Page, policy).await;
    // Two pages of a list may be equal, so one that was asked for and looks the same is looked beyond.
    if matches!(outcome, Outcome::Reacted { asked: true }) {
        let rows = page.snapshot.lists(&page.brief.rules).first().map_or(0, |list| list.rows().count());
        let again = page.controls.successor(&trigger.history, &page.brief.rules).filter(|again| again.kind().is_some());
        if let Some(again) = again.filter(|_| page.has_asked_for_next(rows)) {
            outcome = page.operate(&again, Change::Page, policy).await;
        }
    }
    match outcome {
        Outcome::Gained => arrive(page).await,
        // The pager's other controls would ask for the same page.
        Outcome::Failed(_) => {
            let pager = trigger.element.ancestors().take(3).take_while(|above| above.chars() < PAGER_CHARS).last();
            let is_fellow = |other: &&Trigger| pager.as_ref().is_some_and(|pager| pager.encloses(&other.element));
            page.controls.unspent(Kind::Pagination).filter(is_fellow).for_each(|other| other.history.spent.set(true));
            false
        }
        Outcome::Vetoed(attempt) if attempt.turns_page() && !attempt.is_post => {
            host::tell(ToHost::Later(Link { url: attempt.url, evidence: Evidence::Address }));
            false
        }
        _ => false,
    }
}

/// Goes back to the first page of a list that has opened further on without being asked to. `is_under_way`: an earlier
/// document has begun that.
pub async fn rewind(page: &mut Page, is_under_way: bool) {
    let mut has_turned = false;
    for steps in 1.. {
        let is_way_back = |trigger: &&Trigger| {
            trigger.verdict == Verdict::Pass(Reason::FirstPage)
                && (is_under_way || has_turned || trigger.control.is_start_unasked())
                && trigger.element.is_visible()
        };
        let way_back =
            page.controls.judged().iter().find(is_way_back).filter(|_| !page.brief.tuning.skip.has(Kind::Pagination));
        let Some(mut trigger) = way_back.cloned() else { break };
        if steps >= page.brief.tuning.max_pages {
            host::fall_short(StopReason::MaxPages, "the list has earlier pages than max_pages allows".into());
            break;
        } else if let Some(url) = trigger.control.href.clone() {
            host::tell(ToHost::Rewind(Some(url)));
            return page.end_now().await;
        }
        trigger.verdict = Verdict::Trigger(Kind::Pagination);
        if !matches!(page.operate(&trigger, Change::Page, Policy::Stay).await, Outcome::Gained) {
            host::fall_short(
                StopReason::Unverified,
                "the list opens past its first page, which could not be reached".into(),
            );
            break;
        }
        has_turned = true;
        host::tell(ToHost::Rewind(None));
        page.review();
    }
}

/// Says whether the page that has just been kept is one that was not held already.
pub async fn arrive(page: &mut Page) -> bool {
    let is_new = host::ask(Question::PageIsNew).await.yes;
    if is_new {
        page.credit();
    } else {
        log!("the pager shows a page that is already held, so it is finished");
    }
    is_new
}

fn pager_controls(page: &Page) -> impl Iterator<Item = &Trigger> {
    let is_pager = |trigger: &&Trigger| {
        trigger.kind() == Some(Kind::Pagination) || trigger.verdict == Verdict::Pass(Reason::Disabled)
    };
    page.controls.judged().iter().filter(is_pager).filter(|trigger| trigger.element.is_visible())
}

/// What the page's pagers show, to tell whether something else has changed them.
pub fn state(page: &Page) -> Vec<(String, bool)> {
    pager_controls(page).map(|trigger| (pager_around(&trigger.element).text(200), trigger.control.disabled)).collect()
}

pub fn any_outside(page: &Page, panel: Option<Live>) -> bool {
    page.controls
        .due(Kind::Pagination)
        .any(|trigger| panel.as_ref().is_some_and(|panel| !panel.encloses(&trigger.element)))
}
