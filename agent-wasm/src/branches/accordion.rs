//! Collapsed sections. They are opened many at a time, so that their requests overlap; any that is found closed
//! afterwards, as when each closes the last, is opened again by itself.

use std::cell::LazyCell;

use domloader_core::markup::Element;
use domloader_core::outcome::Kind;
use domloader_core::protocol::Change;

use super::Status;
use super::{frame, load_more};
use crate::page::Page;
use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::page::press::BATCH_SIZE;
use crate::page::snapshot::Totals;
use crate::page::waits::Depth;
use crate::runtime::{glue, tracker};

/// Less text than this in a panel may be a placeholder.
const HELD_CHARS: u32 = 40;

/// The sections that are still to be opened, of those `within` a panel if one is given.
fn due<'a>(page: &'a Page, within: Option<&'a Live>) -> impl Iterator<Item = &'a Trigger> {
    page.controls
        .due(Kind::Accordion)
        .filter(move |trigger| within.is_none_or(|panel| panel.encloses(&trigger.element)))
}

pub fn is_due(page: &Page, within: Option<&Live>) -> bool {
    due(page, within).next().is_some()
}

pub enum Opened {
    All(Status),
    /// The panel of one that closes the others, and has tabs or a pager to be gone through first.
    Nested(Live),
}

pub async fn open_all(page: &mut Page) {
    while let Opened::Nested(_) = open_some(page, None).await {}
}

pub async fn open_some(page: &mut Page, within: Option<&Live>) -> Opened {
    let mut opened = false;
    // Once sections have closed one another, the rest probably will.
    let mut one_by_one = false;
    let mut batch_size = BATCH_SIZE;
    loop {
        let mut due = due(page, within).peekable();
        let Some(&first) = due.peek() else { return Opened::All(Status::of(opened)) };
        let first = first.clone();
        if opened {
            page.spare_frames();
        }
        one_by_one |= first.history.presses.get() > 0;
        let fresh = due.filter(|trigger| trigger.history.presses.get() == 0);
        let batch: Vec<_> = fresh.take(if one_by_one { 0 } else { batch_size }).cloned().collect();
        let outcome =
            if batch.len() > 1 { page.press_together(&batch, Kind::Accordion).await } else { open(page, &first).await };
        let has_asked = tracker::status().requests > 0;
        // Each batch is followed by a look at the whole page, so those that cost the server nothing grow.
        batch_size = if has_asked { BATCH_SIZE } else { 2 * batch.len().max(BATCH_SIZE / 2) };
        skip_those_held(page, has_asked);
        opened |= matches!(outcome, Outcome::Gained | Outcome::Reacted { .. });
        // Its fellows are routes as well. Which one of a batch it was shows when they are pressed singly.
        if matches!(outcome, Outcome::Strayed) && batch.len() <= 1 {
            let is_fellow = |other: &&Trigger| {
                other.element.attr("class") == first.element.attr("class") && other.element.tag() == first.element.tag()
            };
            page.controls.unspent(Kind::Accordion).filter(is_fellow).for_each(|other| other.history.spent.set(true));
        }
        // What a section holds has to be had before the next one closes it.
        load_more::exhaust(page).await;
        if frame::is_due(page) {
            frame::gather_all(page).await;
        }
        if let Some(panel) = one_by_one.then(|| nested_panel(page, &first)).flatten() {
            return Opened::Nested(panel);
        }
    }
}

fn nested_panel(page: &mut Page, section: &Trigger) -> Option<Live> {
    let head = &section.element;
    let panel = section.panel().or_else(|| head.ancestors().take(3).find(|above| above.chars() > head.chars()))?;
    // Most hold no control at all, which is quick to see.
    page.controls.within(&panel).next()?;
    let holds = |trigger: &Trigger| panel.encloses(&trigger.element);
    let is_own = section.panel().is_some() || !page.controls.due(Kind::Accordion).any(holds);
    (is_own && page.controls.due(Kind::Tab).chain(page.controls.due(Kind::Pagination)).any(holds)).then_some(panel)
}

/// Whether a press has only put fields to fill in on the page, as a row's editor does. `before` is what it held then.
fn has_opened_an_editor(page: &Page, before: Totals) -> bool {
    let has_field =
        |part: &Live| part.node().query_selector("textarea, input[type=text]").is_ok_and(|field| field.is_some());
    page.snapshot.totals.novel == before.novel
        && tracker::status().requests == 0
        && Live::all(glue::changed_boxes()).iter().any(has_field)
}

/// A section that was closed again needs no second opening if its content stayed, with nothing in it left to do.
/// If the sections `asked` for anything, only a panel that has grown since shows that the answer stayed too.
fn skip_those_held(page: &Page, asked: bool) {
    let is_held = |panel: Live| {
        let mut boxes =
            page.snapshot.frames.iter().chain(page.snapshot.scrollers.iter()).chain(page.snapshot.signs.iter());
        let has_pictures = panel.node().query_selector("img").is_ok_and(|image| image.is_some());
        panel.chars() > HELD_CHARS
            && !has_pictures
            && page.controls.within(&panel).all(|inner| inner.kind().is_none())
            && !boxes.any(|inner| panel.encloses(inner))
    };
    let named = LazyCell::new(|| {
        let mut panels: Vec<_> =
            page.controls.judged().iter().map(|other| other.element.attr("aria-controls")).collect();
        panels.sort_unstable();
        panels
    });
    let is_shared = |id| named.get(named.partition_point(|other| *other < id) + 1) == Some(&id);
    for trigger in page.controls.unspent(Kind::Accordion) {
        let Some(before) = trigger.history.text_when_open.take() else { continue };
        let has_stayed = trigger.panel_text() >= Some(before + usize::from(asked));
        let is_own = !is_shared(trigger.element.attr("aria-controls"));
        trigger.history.spent.set(has_stayed && is_own && trigger.panel().is_some_and(is_held));
    }
}

async fn open(page: &mut Page, trigger: &Trigger) -> Outcome {
    if page
        .controls
        .successor(&trigger.history, &page.brief.rules)
        .is_some_and(|now| now.kind() != Some(Kind::Accordion))
    {
        return Outcome::Ignored;
    }
    let is_closed_node =
        || trigger.control.role == "treeitem" && trigger.element.refreshed().attr("aria-expanded") == Some("false");
    let mut outcome = Outcome::Ignored;
    // A click may only select a tree's node. The key that opens one is the same everywhere.
    if is_closed_node() {
        let before = page.begin(Kind::Accordion, Some(page.controls.target_of(trigger)), 1, Policy::Stay);
        page.acting.watch(std::slice::from_ref(trigger), None);
        glue::press_key(trigger.element.node(), "ArrowRight");
        outcome = page.conclude(Kind::Accordion, &before, Change::InPlace, Depth::Prompt).await;
    }
    if matches!(outcome, Outcome::Ignored) || is_closed_node() && !matches!(outcome, Outcome::Gained | Outcome::Refused)
    {
        let before = page.snapshot.totals;
        outcome = page.operate(trigger, Change::InPlace, Policy::Stay).await;
        if has_opened_an_editor(page, before) {
            let is_fellow = |other: &&Trigger| other.element.text(40) == trigger.element.text(40);
            page.controls.unspent(Kind::Accordion).filter(is_fellow).for_each(|other| other.history.spent.set(true));
        }
    }
    trigger.history.spent.set(true);
    if matches!(outcome, Outcome::Gained | Outcome::Reacted { .. }) {
        page.credit();
    }
    outcome
}
