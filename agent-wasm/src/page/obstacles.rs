//! Finding the obstacle that is on top, and the controls that would answer it.

use super::window;
use domloader_core::judge::{self, FrameRole, Obstacle};
use domloader_core::markup;
use domloader_core::markup::Element;
use domloader_core::outcome::Kind;
use domloader_core::protocol::{Brief, Mission};

use super::controls::Controls;
use super::element::{Live, Rect};
use super::snapshot::Snapshot;
use crate::runtime::glue;

/// A fixed box with more controls than this is an application's layout.
const MAX_CONTROLS: usize = 120;
/// A page with more text than this is more than a wall.
const MAX_WALL_CHARS: u32 = 2000;

/// What is left of a page whose content waits for consent: a heading, and perhaps a note that says so.
pub const THIN_CHARS: u32 = 300;
/// A banner that comes back this often is left where it is.
const MAX_RETURNS: usize = 3;

#[derive(Default)]
pub struct Obstacles {
    /// Boxes that were answered, each with its text at the time, and whether it went away.
    pub tried: Vec<(Live, String, bool)>,
    /// Obstacles of earlier documents, whose answer reloaded the page.
    pub answered: Vec<Kind>,
    /// Consent was refused where it could have been given, and nothing came of that.
    pub refused_in_vain: bool,
    /// Floating boxes that are no obstacle, such as a sticky header, with their revision and number of controls then.
    harmless: Vec<(Live, u32, usize)>,
    /// The survey at which there was found to be no obstacle.
    pub(super) clear_at: Option<u32>,
}

impl Obstacles {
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

/// One search for an obstacle.
pub struct Search<'a> {
    pub brief: &'a Brief,
    pub snapshot: &'a Snapshot,
    pub controls: &'a Controls,
    pub obstacles: &'a mut Obstacles,
}

pub struct Found {
    pub overlay: Live,
    pub kind: Kind,
    /// Best first. A frame stands for the answer that is inside it.
    pub answers: Vec<Live>,
    pub accept: Option<Live>,
    /// The whole document is the obstacle.
    pub is_wall: bool,
}

fn is_in_the_way(overlay: &Live) -> bool {
    // Some platforms wrap their fixed parts in a box of no size.
    overlay.is_on_screen() || (overlay.is_visible() && overlay.children().take(8).any(|child| child.is_on_screen()))
}

/// The obstacle that is on top.
pub fn find(search: &mut Search) -> Option<Found> {
    let overlays: Vec<_> =
        search.snapshot.overlays.iter().rev().filter(|overlay| is_in_the_way(overlay)).map(Live::refreshed).collect();
    let is_harmless = |overlay: &Live| {
        search
            .obstacles
            .harmless
            .iter()
            .any(|(known, revision, _)| known == overlay && *revision == glue::revision_of(overlay.node()))
    };
    let mut found = if overlays.iter().all(is_harmless) { Vec::new() } else { by_platform(search) };
    for overlay in overlays {
        if !found.iter().any(|known| known.overlay.encloses(&overlay) || overlay.encloses(&known.overlay)) {
            found.extend(by_judgement(search, overlay));
        }
    }
    let skip = search.brief.tuning.skip;
    found.retain(|found| !search.obstacles.is_given_up(&found.overlay) && !skip.has(found.kind));
    let on_top = found
        .iter()
        .position(|found| found.answers.first().is_some_and(|answer| glue::point_on(answer.node()).is_some()));
    if found.is_empty() {
        as_wall(search).filter(|wall| !skip.has(wall.kind))
    } else {
        Some(found.swap_remove(on_top.unwrap_or(0)))
    }
}

fn by_platform(search: &Search) -> Vec<Found> {
    let shown = |selector: &str| Live::query(selector).into_iter().find(|control| control.is_drawn());
    let found = search.brief.rules.platforms().filter_map(|platform| {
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

fn by_judgement(search: &mut Search, overlay: Live) -> Option<Found> {
    let controls = controls_in(&overlay)?;
    let taught = controls.iter().find_map(|control| {
        Some((control.clone(), search.controls.taught_as(control).filter(|kind| kind.is_obstacle())?))
    });
    if let Some((control, kind)) = taught {
        return Some(Found { overlay, kind, answers: vec![control], accept: None, is_wall: false });
    }
    let state = (overlay.clone(), glue::revision_of(overlay.node()), controls.len());
    if search.obstacles.harmless.contains(&state) {
        return None;
    }
    let url = window::url();
    let judged = judge::obstacle(&overlay, &controls, &markup::Page { url: &url, rules: &search.brief.rules });
    let framed = || {
        let frame = search.snapshot.frames.iter().find(|frame| overlay.encloses(frame) && frame.is_on_screen())?;
        let is_obstacle = match judge::frame_role(frame, &markup::Page { url: &url, rules: &search.brief.rules }) {
            FrameRole::Consent => true,
            FrameRole::Content => {
                is_modal(&overlay) && overlay.chars() < THIN_CHARS && search.snapshot.totals.chars > THIN_CHARS
            }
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
        Some(obstacle) if obstacle.kind == Kind::Popup && is_the_subject(&overlay) => None,
        Some(obstacle) if !obstacle.answers.is_empty() => Some(Found::new(overlay, obstacle, &controls, false)),
        unanswerable => framed()
            .or_else(|| by_corner_icon(&overlay, &controls))
            .or_else(|| Some(Found::new(overlay.clone(), unanswerable?, &controls, false))),
    };
    if found.is_none() && !controls.is_empty() {
        search.obstacles.harmless.retain(|(known, ..)| *known != state.0);
        search.obstacles.harmless.push(state);
    }
    found
}

/// Whether the page is named after it, as when an address opens an article in a dialog.
fn is_the_subject(overlay: &Live) -> bool {
    let heading = overlay.node().query_selector("h1, h2, h3").ok().flatten().map(|heading| Live::new(heading).text(80));
    let is_only_one =
        |heading: &String| Live::query("h1").iter().all(|other| overlay.encloses(other) || other.text(80) != *heading);
    heading.is_some_and(|heading| {
        heading.contains(' ') && window::document().title().starts_with(&heading) && is_only_one(&heading)
    })
}

pub fn is_modal(overlay: &Live) -> bool {
    let area = |rect: Rect| rect.width() * rect.height();
    area(overlay.rect()) > 0.8 * area(Rect::viewport())
}

/// A drawing with no name, alone in an upper corner of a short modal, closes it.
fn by_corner_icon(overlay: &Live, controls: &[Live]) -> Option<Found> {
    const CORNER: f64 = 64.0;
    let sheet = overlay
        .children()
        .find(Live::is_drawn)
        .filter(|sheet| is_modal(overlay) && !is_modal(sheet) && sheet.chars() < THIN_CHARS)?
        .rect();
    let is_nameless = |icon: &&Live| {
        icon.chars() == 0 && ["href", "aria-label", "title"].iter().all(|name| icon.attr(name).is_none())
    };
    let is_in_corner = |icon: &&Live| {
        let at = icon.rect();
        (at.bottom - sheet.top).abs() < CORNER
            && ((sheet.right - at.left).abs() < CORNER || (at.right - sheet.left).abs() < CORNER)
    };
    let mut icons = controls.iter().filter(is_nameless).filter(is_in_corner);
    let (icon, other) =
        (icons.next()?, icons.find(|other| !controls.iter().any(|outer| outer != *other && outer.encloses(other))));
    other.is_none().then(|| Found {
        overlay: overlay.clone(),
        kind: Kind::Popup,
        answers: vec![icon.clone()],
        accept: None,
        is_wall: false,
    })
}

/// A document that is nothing but an obstacle: a wall sent by the server, or the inside of an overlay's frame.
fn as_wall(search: &mut Search) -> Option<Found> {
    let is_framed = search.brief.mission == Mission::Answer;
    let body = Live::body()?;
    if (!is_framed && search.snapshot.totals.chars > MAX_WALL_CHARS)
        || search.obstacles.is_given_up(&body)
        || (is_framed && !search.obstacles.tried.is_empty())
    {
        return None;
    }
    let controls = controls_in(&body)?;
    let context = markup::Page { url: &window::url(), rules: &search.brief.rules };
    let obstacle = judge::wall(&body, &controls, &context)
        .or_else(|| judge::obstacle(&body, &controls, &context).filter(|_| is_framed))?;
    Some(Found::new(body, obstacle, &controls, true))
}

fn controls_in(overlay: &Live) -> Option<Vec<Live>> {
    let all = Some(overlay.controls(MAX_CONTROLS + 1)).filter(|controls| controls.len() <= MAX_CONTROLS)?;
    // A row of buttons may have the listener for them all.
    let is_row = |at: usize| {
        let holds_part = |inner: &Live| all[at].encloses(inner) && (1..all[at].chars()).contains(&inner.chars());
        !matches!(all[at].tag(), "a" | "button")
            && all[at + 1..].iter().take(6).filter(|inner| holds_part(inner)).count() > 1
    };
    Some((0..all.len()).filter(|at| !is_row(*at)).map(|at| all[at].clone()).collect())
}

impl Found {
    pub fn has_gone(&self) -> bool {
        !self.overlay.is_visible() || !is_in_the_way(&self.overlay)
    }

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
