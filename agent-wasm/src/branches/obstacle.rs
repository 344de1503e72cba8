//! Consent banners, popups and age gates: answered with whatever shares least, and checked to have gone.

use domloader_core::judge::{self};
use domloader_core::markup;
use domloader_core::markup::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, Mission, marks};

use super::Status;
use super::frame;
use crate::page::Page;
use crate::page::act::Outcome;
use crate::page::element::Live;
use crate::page::guard::{self, Policy};
use crate::page::obstacles::{Found, THIN_CHARS, is_modal};
use crate::page::press::real_pointer;
use crate::page::snapshot::Amount;
use crate::page::waits::Depth;
use crate::page::{self, target};
use crate::runtime::executor::sleep;
use crate::runtime::glue;
use crate::runtime::host::{self, log};

/// What is left of a page whose content waits for consent is no more texts than this.
const THIN_PIECES: u32 = 5;
/// A frame may show nothing of having passed its answer on to its parent, which then takes the frame away.
const PARENT_MS: f64 = 200.0;

pub async fn clear(page: &mut Page) -> Status {
    let mut cleared = false;
    while let Some(found) = page.find_obstacle() {
        let text = found.overlay.text(200);
        if !found.is_wall {
            glue::mark(found.overlay.node(), marks::OVERLAY, 0);
        }
        let went = answer(page, &found, &text).await || escape(page, &found).await;
        if !went {
            log!("{}: it cannot be closed, and is left", found.kind.name());
        }
        page.obstacles.tried.push((found.overlay, text, went));
        cleared |= went;
    }
    Status::of(cleared)
}

/// Tries the answers in turn, and says whether the obstacle went away.
async fn answer(page: &mut Page, found: &Found, text: &str) -> bool {
    // An answer that reloaded into the same obstacle did not work.
    let failed_before = page.obstacles.answered.iter().filter(|kind| **kind == found.kind).count();
    let accept = found.accept.iter().filter(|_| page.brief.must_consent);
    // A banner that can be refused, and that keeps nothing from us, is never accepted.
    let may_accept = found.answers.len() == 1 || found.is_wall || is_modal(&found.overlay) || is_thin(page);
    let harmless = found.answers.iter().filter(|answer| may_accept || found.accept.as_ref() != Some(answer));
    let answers: Vec<_> = accept.chain(harmless).skip(failed_before).collect();
    for control in answers {
        for is_real in [false, true] {
            let outcome = press(page, found.kind, control, is_real).await;
            let is_gone = found.has_gone() || !control.is_visible() || found.overlay.text(200) != text;
            if is_gone || (page.brief.mission == Mission::Answer && !matches!(outcome, Outcome::Ignored if !is_real)) {
                let refused =
                    found.accept.as_ref().is_some_and(|accept| accept != control) || control.tag() == "iframe";
                page.obstacles.refused_in_vain |=
                    found.kind == Kind::Cookie && refused && !matches!(outcome, Outcome::Gained);
                page.credit();
                return true;
            }
            if control.tag() == "iframe" {
                break;
            } else if page.brief.mission == Mission::Answer {
                sleep(PARENT_MS).await;
            }
        }
    }
    false
}

/// The last resort for a popup that covers the page. Consent and age are asked for in earnest.
async fn escape(page: &mut Page, found: &Found) -> bool {
    if found.kind != Kind::Popup || found.is_wall || !(is_modal(&found.overlay) || found.overlay.tag() == "dialog") {
        return false;
    }
    log!("popup: pressing Escape");
    let before = page.begin(Kind::Popup, None, 1, Policy::Stay);
    page.watch_answer(&found.overlay);
    glue::press_key(found.overlay.node(), "Escape");
    page.conclude(Kind::Popup, &before, Change::InPlace, Depth::Thorough).await;
    let went = found.has_gone();
    if went {
        page.credit();
    }
    went
}

async fn press(page: &mut Page, kind: Kind, control: &Live, is_real: bool) -> Outcome {
    let described = judge::describe(control, &markup::Page { url: &page::url(), rules: &page.brief.rules });
    log!("{}: answering {:?}", kind.name(), described.name);
    let policy = if kind == Kind::Popup { Policy::Stay } else { Policy::Answering };
    let before = page.begin(kind, Some(target::name(control, &described, 0)), 1, policy);
    page.watch_answer(control);
    if control.tag() == "iframe" {
        if frame::enter(control, Mission::Answer).await.yes && control.is_visible() {
            page.await_any_change().await;
        }
    } else if is_real {
        real_pointer(control, true).await;
    } else {
        glue::press(control.node());
    }
    let outcome = page.conclude(kind, &before, Change::InPlace, Depth::Thorough).await;
    // A wall may still be about to leave. Anywhere else, a later navigation is no part of the answer.
    if !is_thin(page) {
        guard::set(Policy::Stay);
    }
    outcome
}

/// The content that there is apart from the obstacles, which often stay in the DOM once answered.
fn content_behind(page: &Page) -> Amount {
    let main = Live::query("main, [role=main]").into_iter().next();
    let is_counted = |overlay: &&Live| {
        overlay.is_connected() && overlay.tag() != "body" && main.as_ref().is_none_or(|main| main.encloses(overlay))
    };
    let overlays = page.obstacles.tried.iter().map(|(overlay, ..)| overlay).filter(is_counted);
    overlays.fold(page.snapshot.content, Amount::without)
}

fn is_thin(page: &Page) -> bool {
    let Amount { chars, pieces } = content_behind(page);
    chars < THIN_CHARS && pieces <= THIN_PIECES && page.snapshot.frames.iter().all(|frame| page.obstacles.covers(frame))
}

/// Whether the page is probably holding its content back until consent is given.
pub fn needs_consent(page: &Page) -> bool {
    let refused = page.obstacles.refused_in_vain || page.obstacles.answered.contains(&Kind::Cookie);
    refused && !page.brief.must_consent && is_thin(page)
}

/// An obstacle that stays does not make a page incomplete, unless there is no page behind it.
pub fn report(page: &Page) {
    let stays = |(overlay, _, went): &(Live, String, bool)| {
        !went && overlay.is_visible() && (overlay.tag() == "body" || is_thin(page))
    };
    if page.obstacles.tried.iter().any(stays) {
        host::fall_short(
            StopReason::Obstacle,
            "a dialog that could not be answered stands in front of the content".into(),
        );
    }
}
