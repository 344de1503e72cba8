//! Consent banners, popups and age gates: answered with whatever shares least, and checked to have gone.

mod find;

use domloader_core::judge::{self, Element, Page};
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, Mission, marks};

use self::find::{Found, find, is_modal};
use super::frame;
use crate::page::act::Outcome;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::page::press::real_pointer;
use crate::page::settle::Depth;
use crate::page::sights::{Amount, micros_since};
use crate::page::{self, target};
use crate::run::Run;
use crate::runtime::executor::sleep;
use crate::runtime::glue;
use crate::runtime::host::{self, log};
use crate::tree::Status;

/// What is left of a page whose content waits for consent: a heading, and perhaps a note that says so.
const THIN_CHARS: u32 = 300;
const THIN_PIECES: u32 = 5;
/// A banner that comes back this often is left where it is.
const MAX_RETURNS: usize = 3;
/// A frame may show nothing of having passed its answer on to its parent, which then takes the frame away.
const PARENT_MS: f64 = 200.0;

#[derive(Default)]
pub struct Memory {
    /// Boxes that were answered, each with its text at the time, and whether it went away.
    tried: Vec<(Live, String, bool)>,
    /// Obstacles of earlier documents, whose answer reloaded the page.
    answered: Vec<Kind>,
    /// Consent was refused where it could have been given, and nothing came of that.
    refused_in_vain: bool,
    /// Floating boxes that are no obstacle, such as a sticky header, with their revision and number of controls then.
    harmless: Vec<(Live, u32, usize)>,
    /// The survey at which there was found to be no obstacle.
    clear_at: Option<u32>,
}

impl Memory {
    pub fn after(answered: Vec<Kind>) -> Self {
        Self { answered, ..Self::default() }
    }

    pub fn look_again(&mut self) {
        self.clear_at = None;
    }

    pub fn covers(&self, element: &Live) -> bool {
        self.tried.iter().any(|(overlay, ..)| overlay.tag() != "body" && overlay.encloses(element))
    }

    fn is_given_up(&self, overlay: &Live) -> bool {
        let text = overlay.text(200);
        let mut earlier = self.tried.iter().filter(|(_, tried, _)| *tried == text);
        earlier.clone().count() >= MAX_RETURNS
            || earlier.any(|(tried, _, went)| !went && (tried == overlay || !text.is_empty()))
    }
}

pub fn is_due(run: &mut Run) -> bool {
    if run.obstacles.clear_at == Some(run.sights.generation) {
        return false;
    }
    run.look();
    let started = glue::now();
    let is_found = find(run).is_some();
    if !is_found {
        log!("obstacles: none in {} us", micros_since(started));
        run.obstacles.clear_at = Some(run.sights.generation);
    }
    is_found
}

/// What `clear` would press first, and as what.
pub fn first_answer(run: &mut Run) -> Option<(Live, Kind)> {
    find(run).and_then(|found| Some((found.answers.into_iter().next()?, found.kind)))
}

pub async fn clear(run: &mut Run) -> Status {
    let mut cleared = false;
    while let Some(found) = find(run) {
        let text = found.overlay.text(200);
        if !found.is_wall {
            glue::mark(found.overlay.node(), marks::OVERLAY, 0);
        }
        let went = answer(run, &found, &text).await || escape(run, &found).await;
        if !went {
            log!("{}: it cannot be closed, and is left", found.kind.name());
        }
        run.obstacles.tried.push((found.overlay, text, went));
        cleared |= went;
    }
    Status::of(cleared)
}

/// Tries the answers in turn, and says whether the obstacle went away.
async fn answer(run: &mut Run, found: &Found, text: &str) -> bool {
    // An answer that reloaded into the same obstacle did not work.
    let failed_before = run.obstacles.answered.iter().filter(|kind| **kind == found.kind).count();
    let accept = found.accept.iter().filter(|_| run.brief.must_consent);
    // A banner that can be refused, and that keeps nothing from us, is never accepted.
    let may_accept = found.answers.len() == 1 || found.is_wall || is_modal(&found.overlay) || is_thin(run);
    let harmless = found.answers.iter().filter(|answer| may_accept || found.accept.as_ref() != Some(answer));
    let answers: Vec<_> = accept.chain(harmless).skip(failed_before).collect();
    for control in answers {
        for is_real in [false, true] {
            let outcome = press(run, found.kind, control, is_real).await;
            let is_gone = found.has_gone() || !control.is_visible() || found.overlay.text(200) != text;
            if is_gone || (run.brief.mission == Mission::Answer && !matches!(outcome, Outcome::Ignored if !is_real)) {
                let refused =
                    found.accept.as_ref().is_some_and(|accept| accept != control) || control.tag() == "iframe";
                run.obstacles.refused_in_vain |=
                    found.kind == Kind::Cookie && refused && !matches!(outcome, Outcome::Gained);
                run.credit();
                return true;
            }
            if control.tag() == "iframe" {
                break;
            } else if run.brief.mission == Mission::Answer {
                sleep(PARENT_MS).await;
            }
        }
    }
    false
}

/// The last resort for a popup that covers the page. Consent and age are asked for in earnest.
async fn escape(run: &mut Run, found: &Found) -> bool {
    if found.kind != Kind::Popup || found.is_wall || !(is_modal(&found.overlay) || found.overlay.tag() == "dialog") {
        return false;
    }
    log!("popup: pressing Escape");
    let before = run.begin(Kind::Popup, None, 1, Policy::Stay);
    run.waited_while_empty = false;
    run.acting.watch_answer(&found.overlay);
    glue::press_key(found.overlay.node(), "Escape");
    run.conclude(Kind::Popup, &before, Change::InPlace, Depth::Thorough).await;
    let went = found.has_gone();
    if went {
        run.credit();
    }
    went
}

async fn press(run: &mut Run, kind: Kind, control: &Live, is_real: bool) -> Outcome {
    let described = judge::describe(control, &Page { url: &page::url(), rules: &run.brief.rules });
    log!("{}: answering {:?}", kind.name(), described.name);
    let policy = if kind == Kind::Popup { Policy::Stay } else { Policy::Answering };
    let before = run.begin(kind, Some(target::name(control, &described, 0)), 1, policy);
    run.acting.watch_answer(control);
    // The page may only now begin to load.
    run.waited_while_empty = false;
    if control.tag() == "iframe" {
        if frame::enter(control, Mission::Answer).await.yes && control.is_visible() {
            run.await_any_change().await;
        }
    } else if is_real {
        real_pointer(control, true).await;
    } else {
        glue::press(control.node());
    }
    run.conclude(kind, &before, Change::InPlace, Depth::Thorough).await
}

/// The content that there is apart from the obstacles, which often stay in the DOM once answered.
fn content_behind(run: &Run) -> Amount {
    let main = Live::query("main, [role=main]").into_iter().next();
    let is_counted = |overlay: &&Live| {
        overlay.is_connected() && overlay.tag() != "body" && main.as_ref().is_none_or(|main| main.encloses(overlay))
    };
    let overlays = run.obstacles.tried.iter().map(|(overlay, ..)| overlay).filter(is_counted);
    overlays.fold(run.sights.content, Amount::without)
}

fn is_thin(run: &Run) -> bool {
    let Amount { chars, pieces } = content_behind(run);
    chars < THIN_CHARS && pieces <= THIN_PIECES && run.sights.frames.iter().all(|frame| run.obstacles.covers(frame))
}

/// Whether the page is probably holding its content back until consent is given.
pub fn needs_consent(run: &Run) -> bool {
    let refused = run.obstacles.refused_in_vain || run.obstacles.answered.contains(&Kind::Cookie);
    refused && !run.brief.must_consent && is_thin(run)
}

/// An obstacle that stays does not make a page incomplete, unless there is no page behind it.
pub fn report(run: &Run) {
    let stays = |(overlay, _, went): &(Live, String, bool)| {
        !went && overlay.is_visible() && (overlay.tag() == "body" || is_thin(run))
    };
    if run.obstacles.tried.iter().any(stays) {
        host::fall_short(
            StopReason::Obstacle,
            "a dialog that could not be answered stands in front of the content".into(),
        );
    }
}
