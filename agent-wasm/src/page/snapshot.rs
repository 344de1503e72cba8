//! What the surveys have seen: how much content there is, and the boxes that the branches care about.

use super::window;
use domloader_core::list::{self, List, Vacancy};
use domloader_core::markup::Element;
use domloader_core::outcome::StopReason;
use domloader_core::protocol::{Change, ToHost};
use domloader_core::rules::Rules;
use serde::Deserialize;

use super::element::Live;
use crate::runtime::glue;
use crate::runtime::host::{self, Nodes, log};

/// With less than this, a page is still waiting for its content.
const LITTLE: Amount = Amount { chars: 60, pieces: 4 };
/// A page with this much text has content, however it is marked up.
const PLENTY_CHARS: u32 = 20_000;
const MAX_EMPTY_BOXES: usize = 300;
/// So many new elements are sent without waiting for the page to settle, since it may outgrow the budget first.
const MAX_UNSENT: u32 = 40_000;

#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub chars: u32,
    pub pieces: u32,
}

impl Amount {
    fn of(element: &Live) -> Self {
        Self { chars: element.chars(), pieces: glue::pieces_in(element.node()) }
    }

    pub fn without(self, element: &Live) -> Self {
        let part = Self::of(element);
        Self { chars: self.chars.saturating_sub(part.chars), pieces: self.pieces.saturating_sub(part.pieces) }
    }
}

/// Running totals of the page's content. Clocks, tickers and the labels of buttons are left out.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Totals {
    /// Elements that the last survey had to read.
    visited: u32,
    /// Rises with each survey that finds a change.
    revision: u32,
    /// Texts and pictures that had never been seen before.
    pub novel: u32,
    /// Texts and pictures that are there now.
    pub pieces: u32,
    pub chars: u32,
    /// Differs when any text does.
    pub print: i32,
    /// Elements ever seen; the next gets this as its identity.
    pub elements: u32,
    overflowed: bool,
}

impl Totals {
    /// How many texts and pictures have come since `before`, whether beside the old ones or in their place.
    pub fn gain_since(self, before: Self) -> u32 {
        (self.novel - before.novel).max(self.pieces.saturating_sub(before.pieces))
    }
}

#[derive(Default)]
pub struct Snapshot {
    pub totals: Totals,
    /// Counts the surveys that found a change.
    pub generation: u32,
    /// What there is besides the page's furniture.
    pub content: Amount,
    pub scrollers: Boxes,
    /// Boxes that clip their content and listen to the wheel.
    pub wheeled: Boxes,
    pub overlays: Boxes,
    pub frames: Boxes,
    /// Lists that drop rows as they scroll.
    pub recyclers: Boxes,
    /// Elements that may say that something is loading.
    pub signs: Boxes,
    /// With the survey at which they were found.
    lists: (u32, Vec<List<Live>>),
    pub trace: Trace,
    has_sent: bool,
}

/// What probes have left on the page, and is to stay out of the result.
#[derive(Clone, Copy, Default)]
pub enum Trace {
    #[default]
    None,
    /// At most another look, so views are held back until there is more content than this.
    Slight(Totals),
    /// Other content or another order. No view is sent any more.
    Spoiled,
}

/// Elements of one sort that are in the document, each once.
#[derive(Default)]
pub struct Boxes(Vec<(u32, Live)>);

impl Boxes {
    fn update(&mut self, sort: &str) {
        for found in Live::all(glue::take_finds(sort)) {
            let identity = glue::identity_of(found.node());
            match self.0.binary_search_by_key(&identity, |(identity, _)| *identity) {
                Ok(known) => self.0[known].1 = found,
                Err(place) => self.0.insert(place, (identity, found)),
            }
        }
        self.0.retain(|(_, element)| element.is_connected());
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Live> {
        self.0.iter().map(|(_, element)| element)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Snapshot {
    /// Reads what changed since last time.
    pub fn survey(&mut self, change: Change) {
        let started = glue::now();
        let totals: Totals =
            serde_wasm_bindgen::from_value(glue::survey(change == Change::Scrolled)).unwrap_or_default();
        if totals.revision == self.totals.revision {
            return;
        }
        if self.generation == 0 {
            log!("survey: {} nodes in {} us", totals.visited, micros_since(started));
        }
        if totals.overflowed && !self.totals.overflowed {
            host::fall_short(StopReason::MaxMemory, "the page has more than 2,000,000 elements".into());
        }
        self.totals = totals;
        self.generation += 1;
        self.scrollers.update("scrollers");
        self.wheeled.update("wheeled");
        self.overlays.update("overlays");
        self.frames.update("frames");
        self.recyclers.update("recyclers");
        self.signs.update("signs");
        let all = Amount { chars: totals.chars, pieces: totals.pieces };
        // Content does not go away again, so once there is some, the search for it is spared.
        let is_sure = totals.chars > PLENTY_CHARS && self.content.chars > PLENTY_CHARS / 10;
        self.content = if is_sure { self.content } else { content_of(all) };
    }

    /// Sends the page as it is now to the host, which keeps whatever the page removes later.
    pub fn send_view(&mut self, change: Change) {
        self.survey(change);
        match self.trace {
            Trace::Spoiled => return,
            Trace::Slight(before) if change == Change::InPlace && self.totals.gain_since(before) == 0 => return,
            _ => self.trace = Trace::None,
        }
        self.has_sent = true;
        let nodes = Some(glue::take_view()).filter(|nodes| !nodes.is_null()).map(Nodes);
        if nodes.is_some() || change == Change::Page {
            let base = window::document().base_uri().ok().flatten().unwrap_or_else(window::url);
            host::tell(ToHost::View { change, base, nodes });
        }
    }

    /// Sends a first view of a page that is still loading, once it has grown very large.
    pub fn send_if_large(&mut self, change: Change) {
        if !self.has_sent && change == Change::InPlace && self.totals.elements > MAX_UNSENT {
            self.send_view(change);
        }
    }

    pub fn is_spoiled(&self) -> bool {
        matches!(self.trace, Trace::Spoiled)
    }

    pub fn is_empty(&self) -> bool {
        self.content.chars < LITTLE.chars
            && self.content.pieces < LITTLE.pieces
            && !self.frames.iter().any(Live::is_drawn)
    }

    /// On screen, and not scrolled out of a pane.
    pub fn is_in_sight(&self, element: &Live) -> bool {
        let hides = |pane: &Live| pane != element && pane.encloses(element) && !pane.rect().overlaps(element.rect());
        element.is_on_screen() && !self.scrollers.iter().any(hides)
    }

    pub fn loading_signs<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Live> {
        let is_shown = |sign: &Live| if sign.attr("aria-busy").is_some() { sign.is_visible() } else { sign.is_drawn() };
        let is_loading = move |sign: Live| is_shown(&sign) && list::is_loading(&sign, rules);
        self.signs.iter().filter(move |sign| is_loading(sign.refreshed()))
    }

    /// The page's lists, largest first.
    pub fn lists(&mut self, rules: &Rules) -> Vec<List<Live>> {
        if self.lists.0 != self.generation {
            self.lists = (self.generation, Live::body().map(|body| list::lists(&body, rules)).unwrap_or_default());
        }
        self.lists.1.clone()
    }

    /// The empty box that most plainly waits for content.
    pub fn vacancy(&self, rules: &Rules) -> Option<(Vacancy, Live)> {
        let is_ornament = |part: &Live| part.attr("id").is_none() && part.tag() == "div" && part.rect().height() > 0.0;
        let empty = Live::query(":is(div, section, ul, ol, dl, tbody, [src], [data-url]):not(:has(*))")
            .into_iter()
            .filter(|part| part.chars() == 0);
        let graded = empty.take(MAX_EMPTY_BOXES).filter_map(|part| Some((list::vacancy(&part, rules)?, part)));
        graded.filter(|(grade, part)| *grade == Vacancy::Plain || !is_ornament(part)).max_by_key(|(grade, _)| *grade)
    }
}

/// The page's `<main>`, or else all of it, less its headings, navigation and footer.
fn content_of(all: Amount) -> Amount {
    let main = Live::query("main, [role=main]").into_iter().max_by_key(Live::chars);
    let furniture = ":is(h1, h2, nav, header, footer, aside):not(:is(nav, header, footer, aside, article, li, td) *)";
    let furniture =
        Live::query(furniture).into_iter().take(12).filter(|part| main.as_ref().is_none_or(|main| main.encloses(part)));
    furniture.fold(main.as_ref().map_or(all, Amount::of), |rest, part| rest.without(&part))
}

pub fn micros_since(started: f64) -> u32 {
    ((glue::now() - started) * 1000.0) as u32
}
