//! Controls that mean nothing to the judge, but stand where a trigger would. Only a probe can tell what they are.

use super::address::{self, Step};
use super::control::Control;
use super::label::{LONGEST_LABEL, Label};
use super::reason::Reason;
use super::sideline::is_sideline;
use super::surroundings::{Follows, Surroundings};
use super::verdict::{Verdict, classify, describe, is_harmful};
use crate::list::{List, Side};
use crate::markup::walk::{
    after, attr, before, cell, cell_parts, children, holds_current, inside, is_heading, is_landmark, levels, stands_out,
};
use crate::markup::{Element, PIECE_SIZE, Page};
use crate::outcome::Kind;
use crate::rules::{Mark, Sense};

/// More unknown controls than this on one side of a list are a toolbar or a row of filters.
const MOST_AFTER: usize = 6;
const MOST_BEFORE: usize = 4;
/// More links than this are a menu or a cloud of tags, unless their addresses count on.
const MOST_LINKS: usize = 2;
/// A link with more words than this gives a title or an address.
const MOST_WORDS: u16 = 7;
/// Texts and pictures in one control.
const MOST_PIECES: usize = 5;
const MOST_TABS: usize = 12;
/// Controls that are looked at for a strip, a section or an excerpt.
const MAX_LOOSE: usize = 40;
const LONGEST_TAB: usize = 60 + PIECE_SIZE;
/// A shorter label beside an icon is that of a plain button.
const LONGEST_ORDER: usize = 20 + PIECE_SIZE;
const LONGEST_EXCERPT: usize = 2000;
const LONGEST_NOTE: usize = 240;

#[derive(Clone)]
pub struct Candidate<E> {
    pub element: E,
    pub control: Control,
    /// It may stand in several at once.
    pub places: Vec<Place<E>>,
}

#[derive(Clone)]
pub enum Place<E> {
    /// At an edge of a list, as a load-more or a pager is. Its `twin` beside it may lead the other way.
    Edge { list: List<E>, side: Side, twin: Option<E> },
    /// The one `at` a place in a strip of `tabs`, of which another is `marked`, above a panel.
    Strip { tabs: Vec<E>, at: usize, marked: usize, panel: E },
    /// One of the `heads` of a run of like blocks that show nothing else.
    Head { heads: Vec<E>, block: E },
    /// After a text that trails off, or in a box that holds the place of what it would load.
    Excerpt { block: E },
}

/// The candidates of a page, the likeliest first. `loose` are the controls of its content that the judge passed over.
pub fn candidates<E: Element>(lists: &[List<E>], loose: impl Iterator<Item = E>, page: &Page) -> Vec<Candidate<E>> {
    let mut found: Vec<Candidate<E>> = Vec::new();
    let at_edges = lists.iter().filter(|list| list.is_plain()).flat_map(|list| at_the_edges(list, page));
    let (ends, starts): (Vec<_>, Vec<_>) = at_edges.partition(|(.., side)| *side == Side::After);
    let ends = ends.into_iter().map(|(e, place, _)| (e, Some(place)));
    let starts = starts.into_iter().map(|(e, place, _)| (e, Some(place)));
    let after_the_list = ends.len();
    let mut taken: Vec<E> = Vec::new();
    for (index, (element, edge)) in ends.chain(loose.take(MAX_LOOSE).map(|e| (e, None))).chain(starts).enumerate() {
        let is_taken = index >= after_the_list && taken.contains(&element);
        if is_taken || found.iter().any(|known| known.element == element) {
            continue;
        }
        let own = in_strip(&element, page)
            .or_else(|| as_head(&element))
            .or_else(|| after_excerpt(&element))
            .or_else(|| in_placeholder(&element, page));
        let places: Vec<_> = edge.into_iter().chain(own).collect();
        let Some(control) = (!places.is_empty()).then(|| unknown(&element, page)).flatten() else { continue };
        let is_a_menu = (control.marks | control.around.close).has(Mark::MENU);
        let fits = |place: &Place<E>| match place {
            Place::Edge { .. } => !is_a_menu,
            Place::Strip { at, marked, .. } => at != marked && control.href.is_none() && !control.around.in_navigation,
            // What each row repeats is probed once.
            Place::Excerpt { .. } if found.iter().any(|known| known.control.name == control.name) => false,
            _ => control.href.is_none() && !control.around.in_navigation && !is_a_menu,
        };
        let places: Vec<_> = places.into_iter().filter(fits).collect();
        if let Some(Place::Strip { tabs: fellows, .. } | Place::Head { heads: fellows, .. }) = places.last() {
            taken.extend(fellows.iter().cloned());
        }
        if !places.is_empty() {
            let candidate = Candidate { element, control, places };
            found.insert(found.partition_point(|known| known.rank() <= candidate.rank()), candidate);
        }
    }
    found
}

impl<E: Element> Candidate<E> {
    /// A strip may take the others away, and what stands before a list mostly sorts or filters it.
    fn rank(&self) -> u8 {
        match self.places[0] {
            Place::Edge { side: Side::Before, .. } => 2,
            Place::Strip { .. } => 1,
            _ => 0,
        }
    }

    /// Whether it is a control after the page's main list, and so more likely than not to extend it.
    pub fn ends_the_list(&self) -> bool {
        matches!(&self.places[0], Place::Edge { list, side: Side::After, .. } if list.is_main && list.has_records())
    }
}

/// Describes a control, unless something speaks against pressing it or says what else it is.
fn unknown<E: Element>(e: &E, page: &Page) -> Option<Control> {
    // Some frameworks listen on every box, and one that holds many texts is content.
    if e.size() > e.text(LONGEST_LABEL).len() + MOST_PIECES * PIECE_SIZE {
        return None;
    }
    let mut control = describe(e, page);
    let Verdict::Pass(Reason::Ordinary | Reason::NotNext | Reason::OtherPage) = classify(&control, page) else {
        return None;
    };
    control.around = Surroundings::of(e, page.rules, control.is_submit);
    let (label, around) = (&control.label, &control.around);
    let widgets = Mark::CAROUSEL | Mark::CALENDAR | Mark::WIZARD | Mark::CHOICE | Mark::NEIGHBOUR;
    let others = widgets | Mark::FILTER | Mark::CHAT | Mark::PROMO | Mark::NOISE | Mark::SHARE;
    let goes_back = label.has(Sense::PREVIOUS | Sense::LAST) && label.spoken.unknown() <= 1
        || (control.marks | label.icon).has(Mark::PREVIOUS | Mark::LAST | Mark::CLOSE) && !label.icon.has(Mark::RIGHT);
    let says_otherwise =
        label.reads(|words| words.first.has(Sense::MENU | Sense::LESS | Sense::CLOSE | Sense::ELSEWHERE | Sense::END));
    let answers = Sense::ACCEPT | Sense::REJECT | Sense::YES | Sense::NO | Sense::DECLINE | Sense::SAVE | Sense::PROMO;
    let says_otherwise = says_otherwise
        || label.reads(|words| words.first.has(answers) && words.unknown() == 0 && !words.has(Sense::MORE));
    let is_other = control.disabled
        || around.in_disabled_cell
        || around.in_menu
        || around.widget.has(widgets)
        || (control.marks | around.close).has(others)
        || control.submits() && around.follows == Follows::Fields
        || e.tag() == "label"
        || control.opens_window;
    (!is_other
        && !goes_back
        && !says_otherwise
        && !control.jumps
        && !is_harmful(&control, page)
        && !is_sideline(e, page.rules))
    .then_some(control)
}

fn at_the_edges<E: Element>(list: &List<E>, page: &Page) -> Vec<(E, Place<E>, Side)> {
    let edges = list.edges();
    let controls_on = |side| -> Vec<E> {
        let parts =
            edges.iter().filter(|edge| edge.is_adjacent && edge.side == side).flat_map(|edge| edge.parts(page.rules));
        // A wrapper may have the listener for the buttons in it.
        let wraps = |e: &E| !matches!(e.tag(), "a" | "button") && inside(e, 8).iter().any(E::is_control);
        parts
            .filter(|part| {
                part.is_control()
                    && !wraps(part)
                    && !levels(part).skip(1).take(3).any(|above| matches!(above.tag(), "a" | "button"))
            })
            .collect()
    };
    let sides =
        [(Side::After, MOST_AFTER), (Side::Before, MOST_BEFORE)].map(|(side, most)| (side, most, controls_on(side)));
    let is_pager = |e: &E| {
        let control = describe(e, page);
        matches!(classify(&control, page), Verdict::Trigger(Kind::Pagination) | Verdict::Pass(Reason::Disabled))
            && control.pager.is_some()
    };
    // A pager that is known has had its turn, and its other controls only lead back.
    if sides.iter().flat_map(|(.., controls)| controls).any(is_pager) {
        return Vec::new();
    }
    let in_rows: Vec<String> =
        inside(&list.model, 20).iter().filter(|part| part.is_control()).map(|part| part.text(40)).collect();
    let mut found = Vec::new();
    for (side, most, controls) in sides {
        let links = controls.iter().filter(|e| e.link().is_some()).count();
        let may_continue = |control: &Control| match (&control.href, control.step) {
            (None, _) if side == Side::After => true,
            // An icon that is named for something else is a tool.
            (None, _) => !control.around.in_navigation && !is_tool(&control.label),
            (_, Some(Step::Forward)) => links <= MOST_LINKS || control.label.spoken.unknown() <= 2,
            _ if side == Side::Before || !list.has_records() => false,
            (_, Some(Step::Onward | Step::Perhaps)) => {
                control.label.number.is_none() && control.label.spoken.words() <= MOST_WORDS
            }
            (Some(link), step) => {
                step == Some(Step::Away) && list.is_main && links <= MOST_LINKS && address::is_nearby(page.url, link)
            }
        };
        let is_the_lists = |e: &E, control: &Control| {
            let text = e.text(40);
            (text.is_empty() || !in_rows.contains(&text)) && (control.href.is_some() || control.label.number.is_none())
        };
        let described = controls.iter().enumerate().filter_map(|(at, e)| Some((at, unknown(e, page)?)));
        let mut unknown: Vec<_> =
            described.filter(|(at, control)| is_the_lists(&controls[*at], control) && may_continue(control)).collect();
        let most = if list.is_prose() { usize::from(side == Side::After) * MOST_LINKS } else { most };
        if unknown.len() > most {
            unknown.retain(|(_, control)| {
                control.step == Some(Step::Forward) || control.label.is_wordless() && most > MOST_LINKS
            });
        }
        // Of a row of bare arrows, the one that leads on is the first of the later half.
        let half = unknown.iter().take_while(|(_, control)| control.label.is_wordless()).count() / 2;
        let rank = |control: &Control| {
            if control.step == Some(Step::Forward) { 0 } else { 1 + u8::from(control.label.icon.has(Mark::LEFT)) }
        };
        let in_order = || unknown[half..].iter().chain(&unknown[..half]);
        let ranked = (0..3).flat_map(|wanted| in_order().filter(move |(_, control)| rank(control) == wanted));
        found.extend(ranked.take(MOST_AFTER).map(|&(at, _)| {
            let twin = at
                .checked_sub(1)
                .map(|earlier| controls[earlier].clone())
                .filter(|twin| twin.tag() == controls[at].tag());
            let twin = twin.filter(|twin| {
                !is_harmful(&describe(twin, page), page)
                    && twin.link().is_none_or(|link| address::is_same_document(page.url, &link))
            });
            (controls[at].clone(), Place::Edge { list: list.clone(), side, twin }, side)
        }));
    }
    found
}

fn is_tool(label: &Label) -> bool {
    let has_arrow = label.icon.has(Mark::LEFT | Mark::RIGHT | Mark::NEXT);
    label.written.words() == 0 && label.spoken.unknown() > 0 && !has_arrow
}

fn in_strip<E: Element>(e: &E, page: &Page) -> Option<Place<E>> {
    let strip = cell(e).parent()?;
    let cells: Vec<E> = children(&strip).take(MOST_TABS + 1).filter(|cell| cell.size() > 0).collect();
    if !(2..=MOST_TABS).contains(&cells.len())
        || cells.iter().any(|other| other.tag() != cells[0].tag() || other.size() > LONGEST_TAB)
    {
        return None;
    }
    // The cells of a grid may each listen, and one of them be marked.
    let is_row = |other: E| other.tag() == strip.tag() && children(&other).take(MOST_TABS + 1).count() == cells.len();
    if (strip.tag() == "tr" || attr(&strip, "role") == "row")
        && after(&strip).take(1).chain(before(&strip).take(1)).any(is_row)
    {
        return None;
    }
    let controls: Vec<_> = cells.iter().map(|cell| cell_parts(cell).find(E::is_control)).collect();
    let others = |at: usize| [&cells[..at], &cells[at + 1..]].concat();
    // Of two, each stands out from the other, and the first is the likelier. The marked one may not listen at all.
    let marked = (cells.iter().position(|cell| holds_current(cell, page.rules)))
        .or_else(|| controls.iter().position(Option::is_none))
        .or_else(|| (0..cells.len()).find(|at| stands_out(&cells[*at], &others(*at))))?;
    if controls.iter().enumerate().any(|(at, control)| at != marked && control.is_none()) {
        return None;
    }
    let tabs: Vec<E> =
        controls.into_iter().zip(&cells).map(|(control, cell)| control.unwrap_or(cell.clone())).collect();
    let is_panel = |next: &E| next.size() > 0 && !is_landmark(next);
    let panel = levels(&strip).take(4).find(|level| after(level).take(3).any(|next| is_panel(&next)))?;
    let panel = panel.parent()?;
    let at = tabs.iter().position(|tab| tab == e)?;
    Some(Place::Strip { tabs, at, marked, panel })
}

fn as_head<E: Element>(e: &E) -> Option<Place<E>> {
    let has_twin =
        |block: &E| after(block).take(1).chain(before(block).take(1)).any(|other| head_of(&other, e).is_some());
    // The cells of a row are alike too, and a grid's may each listen.
    let is_cell = |block: &E| {
        matches!(block.tag(), "td" | "th" | "tr") || matches!(attr(block, "role"), "gridcell" | "cell" | "row")
    };
    let is_headed = |block: &E| !is_cell(block) && head_of(block, e).as_ref() == Some(e);
    let blocks: Vec<E> = levels(e).skip(1).take(3).take_while(is_headed).collect();
    let mut blocks = blocks.into_iter();
    let is_titled = || is_heading(e) || inside(e, 4).iter().any(|part| is_heading(part) || part.tag() == "svg");
    let Some(block) = blocks.clone().find(has_twin) else {
        // A section may stand alone, if its head is a heading or has an arrow.
        let block = blocks.next().filter(|_| is_titled() && e.size() > LONGEST_ORDER)?;
        return Some(Place::Head { heads: vec![e.clone()], block });
    };
    let heads =
        children(&block.parent()?).filter(|other| other.tag() == block.tag()).filter_map(|other| head_of(&other, e));
    let heads: Vec<E> = heads.collect();
    (heads.len() > 1 && heads[0].text(40) != heads[1].text(40)).then_some(Place::Head { heads, block })
}

/// The control like `model` with which a block opens, if the block shows next to nothing else.
fn head_of<E: Element>(block: &E, model: &E) -> Option<E> {
    let head = std::iter::successors(block.first_child(), E::first_child)
        .take(3)
        .find(|part| part.tag() == model.tag() && part.is_control())?;
    let is_bare = |level: E| after(&level).take(3).all(|other| other.size() <= 2 * PIECE_SIZE || !other.is_visible());
    (head.size() > PIECE_SIZE + 2 && levels(&head).take_while(|level| level != block).all(is_bare)).then_some(head)
}

/// Whether a head that a probe has proved shows its panel.
pub fn shows_its_panel<E: Element>(head: &E) -> bool {
    let is_next_block =
        |next: &E| cell_parts(next).any(|part| part.tag() == head.tag() && attr(&part, "class") == attr(head, "class"));
    after(&cell(head))
        .take(2)
        .take_while(|next| !is_next_block(next))
        .any(|next| next.size() > 2 * PIECE_SIZE && next.is_visible())
}

fn after_excerpt<E: Element>(e: &E) -> Option<Place<E>> {
    let block = cell(e).parent().filter(|block| block.size() < LONGEST_EXCERPT)?;
    let (text, own) = (block.text(LONGEST_EXCERPT), e.text(LONGEST_EXCERPT));
    let excerpt = text.rsplit_once(&own).map_or(&*text, |(excerpt, _)| excerpt).trim_ascii_end();
    (excerpt.len() > 2 * PIECE_SIZE && (excerpt.ends_with('…') || excerpt.ends_with("...")))
        .then_some(Place::Excerpt { block })
}

/// The one control of a box that says next to nothing else, if it names an address to load or offers to show something.
fn in_placeholder<E: Element>(e: &E, page: &Page) -> Option<Place<E>> {
    let note = levels(e).take(4).find(|level| level.size() > e.size()).filter(|note| note.size() < LONGEST_NOTE)?;
    let names_source = ["data-href", "data-url", "data-src", "hx-get"].iter().any(|name| e.attr(name).is_some());
    let offers = names_source || page.rules.read(&e.text(LONGEST_LABEL)).first.has(Sense::SHOW);
    let is_alone =
        || inside(&note, 12).iter().all(|part| !part.is_control() || levels(part).take(3).any(|level| level == *e));
    // The note itself may be what is replaced.
    (offers && is_alone()).then(|| Some(Place::Excerpt { block: note.parent()? }))?
}
