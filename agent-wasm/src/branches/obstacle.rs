//! Consent banners, popups and age gates: answered with whatever shares least, and checked to have gone.

use domloader_core::judge::{self, Element, FrameRole, Obstacle, Page};
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, Mission, marks};

use super::frame;
use crate::page::element::{Live, Rect};
use crate::page::guard::Policy;
use crate::page::press::{Outcome, real_pointer};
use crate::page::settle::Depth;
use crate::page::sights::micros_since;
use crate::page::{self, target};
use crate::run::Run;
use crate::runtime::glue;
use crate::runtime::host::{self, log};
use crate::tree::Status;

/// A fixed box with more controls than this is an application's layout.
const MAX_CONTROLS: usize = 120;
/// A page with more text than this is more than a wall.
const MAX_WALL_CHARS: u32 = 2000;
/// What is left of a page whose content waits for consent: a heading, and perhaps a note that says so.
const THIN_CHARS: u32 = 300;
/// A banner that comes back this often is left where it is.
const MAX_RETURNS: usize = 3;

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

struct Found {
    overlay: Live,
    kind: Kind,
    /// Best first. A frame stands for the answer that is inside it.
    answers: Vec<Live>,
    accept: Option<Live>,
    /// The whole document is the obstacle.
    is_wall: bool,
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

impl Run {
    pub fn has_obstacle_waiting(&mut self) -> bool {
        is_due(self)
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
        let went = answer(run, &found, &text).await;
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
    let answers: Vec<_> = accept.chain(&found.answers).skip(failed_before).collect();
    for control in answers {
        for is_real in [false, true] {
            let outcome = press(run, found.kind, control, is_real).await;
            let is_gone = !found.overlay.is_visible()
                || !control.is_visible()
                || !is_in_the_way(&found.overlay)
                || found.overlay.text(200) != text;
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
            }
        }
    }
    false
}

async fn press(run: &mut Run, kind: Kind, control: &Live, is_real: bool) -> Outcome {
    let described = judge::describe(control, &Page { url: &page::url(), rules: &run.brief.rules });
    log!("{}: answering {:?}", kind.name(), described.name);
    let policy = if kind == Kind::Popup { Policy::Stay } else { Policy::Answering };
    let before = run.begin(kind, Some(target::name(control, &described, 0)), 1, policy);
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

fn is_in_the_way(overlay: &Live) -> bool {
    // Some platforms wrap their fixed parts in a box of no size.
    overlay.is_on_screen() || (overlay.is_visible() && overlay.children().take(8).any(|child| child.is_on_screen()))
}

/// The obstacle that is on top.
fn find(run: &mut Run) -> Option<Found> {
    let overlays: Vec<_> =
        run.sights.overlays.iter().rev().filter(|overlay| is_in_the_way(overlay)).map(Live::refreshed).collect();
    let is_harmless = |overlay: &Live| {
        run.obstacles
            .harmless
            .iter()
            .any(|(known, revision, _)| known == overlay && *revision == glue::revision_of(overlay.node()))
    };
    let mut found = if overlays.iter().all(is_harmless) { Vec::new() } else { by_platform(run) };
    for overlay in overlays {
        if !found.iter().any(|known| known.overlay.encloses(&overlay) || overlay.encloses(&known.overlay)) {
            found.extend(by_judgement(run, overlay));
        }
    }
    found.retain(|found| !run.obstacles.is_given_up(&found.overlay));
    let on_top = found
        .iter()
        .position(|found| found.answers.first().is_some_and(|answer| glue::point_on(answer.node()).is_some()));
    if found.is_empty() { as_wall(run) } else { Some(found.swap_remove(on_top.unwrap_or(0))) }
}

fn by_platform(run: &Run) -> Vec<Found> {
    let shown = |selector: &str| Live::query(selector).into_iter().find(|control| control.is_drawn());
    let found = run.brief.rules.platforms().filter_map(|platform| {
        let overlay = Live::query(platform.container).into_iter().find(is_in_the_way)?;
        // Without a way to refuse, the general judgement may know better than to accept.
        let (reject, accept) = (shown(platform.reject)?, shown(platform.accept));
        Some(Found {
            overlay,
            kind: Kind::Cookie,
            answers: [Some(reject), accept.clone()].into_iter().flatten().collect(),
            accept,
            is_wall: false,
        })
    });
    found.collect()
}

fn by_judgement(run: &mut Run, overlay: Live) -> Option<Found> {
    let controls = controls_in(&overlay)?;
    let taught = controls.iter().find_map(|control| {
        Some((control.clone(), run.controls.taught_as(control).filter(|kind| kind.is_obstacle())?))
    });
    if let Some((control, kind)) = taught {
        return Some(Found { overlay, kind, answers: vec![control], accept: None, is_wall: false });
    }
    let state = (overlay.clone(), glue::revision_of(overlay.node()), controls.len());
    if run.obstacles.harmless.contains(&state) {
        return None;
    }
    let url = page::url();
    let judged = judge::obstacle(&overlay, &controls, &Page { url: &url, rules: &run.brief.rules });
    let framed = || {
        let frame = run.sights.frames.iter().find(|frame| overlay.encloses(frame) && frame.is_on_screen())?;
        let is_modal = overlay.rect().width() * overlay.rect().height()
            > 0.8 * Rect::viewport().width() * Rect::viewport().height();
        let is_obstacle = match frame::role_of(run, frame) {
            FrameRole::Consent => true,
            FrameRole::Content => is_modal && overlay.chars() < THIN_CHARS && run.sights.totals.chars > THIN_CHARS,
            FrameRole::Noise => false,
        };
        is_obstacle.then(|| Found {
            overlay: overlay.clone(),
            kind: Kind::Cookie,
            answers: vec![frame.clone()],
            accept: None,
            is_wall: false,
        })
    };
    let found = match judged {
        Some(obstacle) if !obstacle.answers.is_empty() => Some(Found::new(overlay, obstacle, &controls, false)),
        unanswerable => framed().or_else(|| Some(Found::new(overlay.clone(), unanswerable?, &controls, false))),
    };
    if found.is_none() && !controls.is_empty() {
        run.obstacles.harmless.retain(|(known, ..)| *known != state.0);
        run.obstacles.harmless.push(state);
    }
    found
}

/// A document that is nothing but an obstacle: a wall sent by the server, or the inside of an overlay's frame.
fn as_wall(run: &mut Run) -> Option<Found> {
    let is_framed = run.brief.mission == Mission::Answer;
    let body = Live::body()?;
    if (!is_framed && run.sights.totals.chars > MAX_WALL_CHARS)
        || run.obstacles.is_given_up(&body)
        || (is_framed && !run.obstacles.tried.is_empty())
    {
        return None;
    }
    let controls = controls_in(&body)?;
    let page = Page { url: &page::url(), rules: &run.brief.rules };
    let obstacle = judge::wall(&body, &controls, &page)
        .or_else(|| judge::obstacle(&body, &controls, &page).filter(|_| is_framed))?;
    Some(Found::new(body, obstacle, &controls, true))
}

fn controls_in(overlay: &Live) -> Option<Vec<Live>> {
    Some(overlay.controls(MAX_CONTROLS + 1)).filter(|controls| controls.len() <= MAX_CONTROLS)
}

impl Found {
    fn new(overlay: Live, obstacle: Obstacle, controls: &[Live], is_wall: bool) -> Self {
        let answers = obstacle.answers.iter().map(|index| controls[*index].clone()).collect();
        Self {
            overlay,
            kind: obstacle.kind,
            answers,
            accept: obstacle.accept.map(|index| controls[index].clone()),
            is_wall,
        }
    }
}

fn is_thin(run: &Run) -> bool {
    let is_overlay = |overlay: &&Live| overlay.is_connected() && overlay.tag() != "body";
    let is_counted =
        |overlay: &&Live| Live::query("main, [role=main]").first().is_none_or(|main| main.encloses(overlay));
    let overlays: u32 = run
        .obstacles
        .tried
        .iter()
        .map(|(overlay, ..)| overlay)
        .filter(is_overlay)
        .filter(is_counted)
        .map(Live::chars)
        .sum();
    run.sights.frames.iter().all(|frame| run.obstacles.covers(frame))
        && run.sights.content.chars.saturating_sub(overlays) < THIN_CHARS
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
