//! Takes in a view of the same page: one that grew, unfolded, ticked or was scrolled.

use foldhash::{HashMap, HashSet};

use super::align::{Labels, Pairing, changed_stretch, find_reappeared};
use super::tree::{Children, Entry, Fate, Intake, Item, SHORT, holds, items, items_within, rows};
use super::windows::{self, columns, pinned};
use crate::dom::Element;
use crate::rules::{Mark, Rules};

/// How to read a difference.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// Rows may have been recycled, so one that differs in its digits alone may be another row.
    pub scrolled: bool,
    /// Inside a row that is known to be the same row, a control or a status line: a short text that differs is a
    /// value that changed.
    pub in_field: bool,
    /// Inside a carousel, whose slides come round again.
    pub rotates: bool,
    /// Inside something that keeps changing by itself.
    pub ticks: bool,
    /// In a row of a grid whose columns come and go.
    pub slides: bool,
}

pub fn update(entry: &mut Entry, new: &Item, mut reading: Reading, intake: &mut Intake) {
    let is_small = new.size <= 5 * SHORT && !new.holds(holds::RECYCLER);
    reading.scrolled &= !(new.row && is_small && entry.item.opening == new.opening);
    reading.in_field |= new.row && is_small
        || matches!(new.tag(), "button" | "summary" | "time" | "svg")
        || matches!(new.role(), "button" | "tab" | "status" | "timer")
        || new.attr("aria-expanded").is_some() && new.elements <= 4
        || new.element().is_some_and(|element| element.hints.pressed);
    if new.element().is_none() {
        intake.gain.text += if entry.item.wording == new.wording { 0 } else { growth(&entry.item, new) };
    }
    if is_restyled(entry, new) {
        (entry.item, entry.children) = (new.clone(), None);
        return;
    }
    let may_rotate = new.tag() != "body" && new.size < 100 * SHORT && new.names.has(Mark::CAROUSEL);
    entry.update(new, &intake.base.clone(), |children, old, new| {
        reading.rotates |= may_rotate;
        reading.ticks |= new.hints.ticking;
        merge_children(children, old, new, reading, intake);
        if old.hints.offsets.is_none() && new.hints.offsets.is_some() {
            windows::measure_earlier(&mut children.entries);
        }
    });
}

/// Whether a line says what it said, in other markup, as when an editor colours it.
fn is_restyled(entry: &Entry, new: &Item) -> bool {
    let old = &entry.item;
    let letters = |item: &Item| item.text().split_whitespace().collect::<String>();
    let may_be = old.elements != new.elements && new.size <= 25 * SHORT && old.is_text_block() && new.is_text_block();
    may_be && !(old.holds(holds::MEDIA | holds::LINK) || entry.holds_retired()) && letters(old) == letters(new)
}

fn growth(old: &Item, new: &Item) -> usize {
    new.size.saturating_sub(old.size)
}

fn merge_children(children: &mut Children, old: &Element, parent: &Element, mut reading: Reading, intake: &mut Intake) {
    let (part, mut new) = match changed_stretch(old, parent).filter(|_| !children.recycles) {
        Some(stretch) => (children.live_within(&stretch), items_within(parent, stretch)),
        None => (0..children.live.len(), items(parent)),
    };
    // The rest has not changed, and is kept out of sight meanwhile.
    let shown = children.live[part.clone()].to_vec();
    let all = std::mem::replace(&mut children.live, shown);
    let fates = decide(children, parent, &mut new, &mut reading, intake);
    children.live = all;
    children.apply_within(part.clone(), parent, &new, &fates, intake);
    for (at, _) in fates.iter().enumerate().filter(|(_, fate)| matches!(fate, Fate::Continues(_))) {
        update(&mut children.entries[children.live[part.start + at]], &new[at], reading, intake);
    }
}

/// What becomes of each new item. It leaves in `reading` how to read what is inside them.
fn decide(
    children: &mut Children,
    parent: &Element,
    new: &mut [Item],
    reading: &mut Reading,
    intake: &mut Intake,
) -> Vec<Fate> {
    let mut old = children.live_items();
    reading.scrolled |= parent.hints.offsets.is_some();
    if reading.scrolled {
        children.are_panes = pinned::are_panes(children.are_panes, &old, new);
    }
    let are_panes = reading.scrolled && children.are_panes;
    if are_panes {
        old.iter_mut().chain(&mut *new).for_each(|pane| (pane.row, pane.places) = Default::default());
    }
    let recycles = parent.hints.offsets.is_some() && !are_panes;
    let is_header = reading.scrolled && new.iter().all(|cell| cell.tag() == "th" || cell.role() == "columnheader");
    let slides = std::mem::take(&mut reading.slides);
    if let Some(fates) = (slides || is_header).then(|| columns::align(children, new)).flatten() {
        return fates;
    }
    let mut fates = vec![None; new.len()];
    let mut pairing = Pairing::new(&old, new);
    let labels = Labels::new(&old, new);

    children.is_renumbered |= windows::is_renumbered(&old, new);
    let slid = reading.scrolled.then(|| columns::slid_rows(children, &old, new)).flatten();
    children.has_slid |= slid.is_some();
    reading.slides = children.has_slid;
    let placed = windows::place(children, &old, new, reading.scrolled, slid.as_deref().unwrap_or_default()).or(slid);
    let mut moved = placed.is_some();
    for (at, fate) in placed.unwrap_or_default() {
        fates[at] = Some(fate);
    }
    settle(&mut pairing, children, &fates);
    if !moved && reading.scrolled && (recycles || !stands_still(&old, new, &labels)) {
        moved = windows::pair_overlap(&mut pairing, &labels);
    }
    if moved {
        note_pairs(&pairing, children, &mut fates);
        pinned::place_sticky(children, new, &mut fates);
        settle(&mut pairing, children, &fates);
    } else {
        // Headings come first, even those whose icon flipped, since they tell one short answer from another.
        pairing.anywhere(
            |item| (item.row && item.opening != 0).then_some(item.opening),
            |a, b| a.tag() == b.tag() && labels.agree(a, b),
        );
    }
    // In a window that moved, only a pinned row is found outside the overlap.
    let is_pinned = |a: &Item, b: &Item| a.identity().is_some() && a.identity() == b.identity() && !recycles;
    pairing.by_content(|a, b| !(moved && a.row && b.row) || is_pinned(a, b));
    note_pairs(&pairing, children, &mut fates);
    find_reappeared(children, new, &mut fates, reading.rotates);
    settle(&mut pairing, children, &fates);

    let few_changed = 2 * pairing.pairs().filter(|&(at, _)| old[at].row).count() >= rows(&old).count();
    let same_length = old.len() == new.len();
    let list = Siblings { reading: *reading, labels: &labels, rules: intake.rules, moved, few_changed, same_length };
    pairing.by_markup(|a, b| list.are_one(a, b));
    // An excerpt and its full text may be marked up differently.
    let is_passage = |item: &Item| (!item.row && item.substance > SHORT / 2).then_some(());
    pairing.in_order(is_passage, |a, b| a.tag() != b.tag() && (is_excerpt(a, b) || is_excerpt(b, a)));
    for (was, now) in pairing.pairs() {
        fates[now].get_or_insert_with(|| fate_of(children, children.live[was], &new[now], intake));
    }

    let fates: Vec<Fate> = fates.into_iter().map(|fate| fate.unwrap_or(Fate::New)).collect();
    let lost_rows = old.iter().zip(&pairing.taken).any(|(item, &taken)| item.row && !taken);
    children.recycles |= moved && lost_rows;
    fates
}

/// What is known about a set of siblings once those with equal content are paired.
#[derive(Clone, Copy)]
struct Siblings<'a> {
    reading: Reading,
    labels: &'a Labels,
    rules: &'a Rules,
    /// It is a window on a longer list, and its rows have been placed.
    moved: bool,
    few_changed: bool,
    same_length: bool,
}

impl Siblings<'_> {
    /// Whether two siblings whose content differs are one thing that changed.
    fn are_one(self, a: &Item, b: &Item) -> bool {
        let Self { reading, labels, rules, moved, few_changed, same_length } = self;
        if a.is_resource() || b.is_resource() || a.places.is_parked() || b.places.is_parked() {
            return false;
        }
        // Cells keep their column. A row or a wrapper that fills or empties is the same element.
        let is_window = a.holds(holds::RECYCLER) || b.holds(holds::RECYCLER);
        if a.is_cell() && !moved || a.tag() == "body" || is_window || a.size == 0 && (b.size == 0 || !moved) {
            return true;
        }
        if b.size == 0 {
            return !a.row && !a.is_text_block() || a.identity() == b.identity() && !moved && !a.row || keeps_id(a, b);
        }
        let is_field = reading.in_field && !reading.scrolled && same_length && !a.is_list_item();
        if !(a.row && b.row) || is_field {
            return a.is_disposable() || a.is_pager(rules) && b.is_pager(rules) || is_same_part(a, b, reading);
        }
        let is_live = few_changed || a.identity() == b.identity() || reading.ticks || b.holds(holds::TICKER);
        let is_tick = is_live && !reading.scrolled && a.wording == b.wording && !a.holds(holds::MEDIA);
        // A list that is scrolled may give a node another row, in another place.
        let is_unmoved = !reading.scrolled || a.at == b.at;
        let has_grown = || !reading.scrolled && a.identity().is_some() && b.has_grown_from(a);
        let is_same_node = a.identity() == b.identity() && (few_changed && is_unmoved || has_grown());
        !moved && !ids_differ(a, b) && (labels.agree(a, b) || is_tick || is_same_node || b.covers(a) || a.covers(b))
    }
}

fn note_pairs(pairing: &Pairing, children: &Children, fates: &mut [Option<Fate>]) {
    for (old, new) in pairing.pairs() {
        fates[new].get_or_insert(Fate::Continues(children.live[old]));
    }
}

/// Takes the items whose fate is known out of the pairing.
fn settle(pairing: &mut Pairing, children: &Children, fates: &[Option<Fate>]) {
    let olds: HashMap<usize, usize> = children.live.iter().copied().zip(0..).collect();
    for (new, fate) in fates.iter().enumerate() {
        match fate {
            Some(Fate::Continues(entry)) if olds.contains_key(entry) => pairing.join(olds[entry], new),
            Some(_) => pairing.settled[new] = true,
            None => {}
        }
    }
}

/// Whether the rows are where they were, although some may have changed.
fn stands_still(old: &[Item], new: &[Item], labels: &Labels) -> bool {
    let pairs = || rows(old).zip(rows(new));
    let unchanged: HashSet<u64> = pairs().filter(|(a, b)| a.content == b.content).map(|(a, _)| a.content).collect();
    2 * unchanged.len() > pairs().count()
        || pairs().all(|(a, b)| a.content == b.content || b.holds(holds::RECYCLER) || labels.agree(a, b))
}

fn is_excerpt(short: &Item, full: &Item) -> bool {
    short.size < full.size && !short.holds(holds::MEDIA) && full.covers(short)
}

fn ids_differ(a: &Item, b: &Item) -> bool {
    a.attr("id").zip(b.attr("id")).is_some_and(|(a, b)| a != b) && a.opening != b.opening
}

/// A slideshow may show one slide at a time, whose parts belong together.
fn is_other_slide(a: &Item, b: &Item) -> bool {
    let is_whole = a.identity() != b.identity() || matches!(a.tag(), "figure" | "article");
    is_whole && a.opening != 0 && a.opening != b.opening && a.elements > 2
}

/// An element that was emptied but still goes by its name, as the panel of a closed section does.
fn keeps_id(a: &Item, b: &Item) -> bool {
    a.attr("id").is_some() && a.attr("id") == b.attr("id")
}

/// Whether two items that are not rows are one. Wrappers are, since what they held is kept either way; texts are
/// only if little is lost with the old one.
fn is_same_part(a: &Item, b: &Item, reading: Reading) -> bool {
    // The heading that a list shows above itself is another one for each group.
    let is_other_heading = reading.scrolled && a.places.is_sticky && a.identity() != b.identity() && a.words != b.words;
    if ids_differ(a, b) || is_other_heading || reading.rotates && is_other_slide(a, b) {
        return false;
    }
    if !a.is_text_block() || !b.is_text_block() || a.elements.min(b.elements) > 3 {
        return true;
    }
    if a.opening == 0 && a.holds(holds::MEDIA) {
        // A lazy image takes over from its stand-in; a slide does not.
        let is_stand_in = a.attr("src").is_none_or(|source| source.starts_with("data:"));
        return is_stand_in || !reading.rotates && (reading.in_field || a.attr("alt") == b.attr("alt"));
    }
    let is_value = a.size <= SHORT && (reading.in_field || b.holds(holds::TICKER)) && !reading.rotates;
    let is_count = a.wording == b.wording && a.size <= 3 * SHORT && !reading.rotates;
    is_value || is_count || a.opening == 0 || a.opening == b.opening || b.covers(a) || a.covers(b)
}

fn fate_of(children: &Children, at: usize, new: &Item, intake: &mut Intake) -> Fate {
    let entry = &children.entries[at];
    let old = &entry.item;
    let is_recast = old.tag() != new.tag();
    if entry.holds_retired() {
        return if is_recast { Fate::New } else { Fate::Continues(at) };
    }
    if old.size == 0 && new.size > 0 {
        intake.count(new);
        return Fate::Replaces(at);
    }
    if !old.row && old.is_pager(intake.rules) && new.is_pager(intake.rules) {
        return Fate::Replaces(at);
    }
    let is_text = old.is_text_block() && new.is_text_block() && old.wording != new.wording;
    if is_recast || is_text && old.substance > 0 && new.size > 0 {
        // The full text takes the place of its excerpt, and stays when it folds again.
        if is_excerpt(old, new) {
            intake.gain.text += growth(old, new);
            return Fate::Replaces(at);
        }
        if is_recast || new.element().is_none() && old.size > SHORT && old.covers(new) {
            return Fate::Duplicate;
        }
    }
    Fate::Continues(at)
}
