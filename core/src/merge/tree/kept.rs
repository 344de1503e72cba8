//! The kept tree: the page as it is now, with what it removed still in place.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use url::Url;

use super::item::{Item, is_trivia, items};
use super::order::visual_order;
use crate::dom::{Element, Node};
use crate::rules::Rules;

/// A child that is on the page, or once was.
pub struct Entry {
    /// Its latest form.
    pub item: Item,
    /// Its fingerprint when first seen, to which a page may reset it.
    pub first: Option<u64>,
    /// The white space and comments before it.
    pub lead: Vec<Node>,
    pub base: Arc<Url>,
    /// Absent while `item` says it all.
    pub children: Option<Box<Children>>,
    pub live: bool,
    /// It belongs to an earlier page, so a row like it is another row.
    pub sealed: bool,
    /// It is on the page, but what it says is held elsewhere.
    pub duplicate: bool,
    /// The tab under which it was shown.
    pub tab: Option<u32>,
}

#[derive(Default)]
pub struct Children {
    pub entries: Vec<Entry>,
    /// The entry of each item of the latest view.
    pub live: Vec<usize>,
    /// Scrolling has taken rows away.
    pub recycles: bool,
    /// Its rows have changed their indices, so those of the retired ones say nothing.
    pub is_renumbered: bool,
    /// They look like rows, but are the panes of one grid.
    pub are_panes: bool,
    /// They are the rows of a grid whose columns have moved.
    pub has_slid: bool,
    /// How many entries have had each fingerprint. It spares a search for rows never seen.
    seen: HashMap<u64, u32>,
}

/// What becomes of an item of a new view. The numbers are indices of entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It is that entry, perhaps changed inside.
    Continues(usize),
    /// It takes that entry's place.
    Replaces(usize),
    /// It is new, and goes before the next item that is not.
    New,
    /// It is new, and goes before that entry.
    Before(usize),
    /// It says nothing that is not held.
    Duplicate,
}

/// The entry that an item is known to continue.
pub fn entry_of(fate: &Option<Fate>) -> Option<usize> {
    if let Some(Fate::Continues(at)) = fate { Some(*at) } else { None }
}

/// What a view added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gain {
    pub rows: u32,
    /// Bytes of content.
    pub text: usize,
    /// A pager led to a list that is already held, or to "No results" past its end. Nothing was appended.
    pub repeat: bool,
    /// A pager led to something other than the list, such as an error or sign-in page. Nothing was appended.
    pub foreign: bool,
}

/// One view being taken in.
pub struct Intake<'a> {
    pub rules: &'a Rules,
    pub base: Arc<Url>,
    pub gain: Gain,
    /// Bytes of entries that the page removed.
    pub retired_bytes: usize,
    /// A pager moved on, so the data and styles that went away belonged to the page before.
    pub turns_page: bool,
}

impl Entry {
    /// `siblings` are the children of its parent.
    pub fn new(item: &Item, siblings: &[Node], base: &Arc<Url>) -> Self {
        let (item, lead) = (item.clone(), closing_trivia(&siblings[..item.at]).to_vec());
        let (first, duplicate) = (item.fingerprint(), item.places.is_parked());
        let base = base.clone();
        Self { item, first, lead, base, children: None, live: true, sealed: false, duplicate, tab: None }
    }

    pub fn shows(&self, item: &Item) -> bool {
        let shown = item.fingerprint();
        shown.is_some() && (self.first == shown || self.item.fingerprint() == shown)
    }

    /// Makes `new` its latest form. Where anything inside differs, `merge` gets its children and both forms.
    pub fn update(&mut self, new: &Item, base: &Arc<Url>, merge: impl FnOnce(&mut Children, &Element, &Element)) {
        // What it says now may be held nowhere else.
        self.duplicate = self.duplicate && (new.size == 0 || new.wording == self.item.wording || self.item.covers(new));
        let mut latest = new.clone();
        if new.places.is_sticky && self.item.content == new.content {
            // It still belongs where it was before it stuck.
            (latest.places.on, latest.places.across) = (self.item.places.on, self.item.places.across);
        }
        if let (Some(old), Some(now)) = (self.item.element(), new.element()) {
            if is_unchanged(old, now) {
                return self.item = latest;
            }
            merge(self.children.get_or_insert_with(|| Box::new(Children::of(old, &self.base))), old, now);
        }
        (self.item, self.base) = (latest, base.clone());
    }

    /// Whether anything that the page removed is held inside it.
    pub fn holds_retired(&self) -> bool {
        self.children.as_ref().is_some_and(|held| held.has_retired() || held.entries.iter().any(Self::holds_retired))
    }

    fn is_worth_keeping(&self, turns_page: bool) -> bool {
        let item = &self.item;
        let is_content = item.row || !item.is_disposable() || item.is_cell() || self.holds_retired();
        !self.duplicate
            && !item.element().is_some_and(|element| element.hints.overlay)
            && (is_content || turns_page && item.is_resource())
    }
}

/// Whether two elements have the same markup and the same hints.
pub fn is_unchanged(old: &Element, new: &Element) -> bool {
    old.digest() == new.digest() && old.summary().hints == new.summary().hints
}

/// The white space and comments that `nodes` end with.
pub fn closing_trivia(nodes: &[Node]) -> &[Node] {
    &nodes[nodes.iter().rposition(|node| !is_trivia(node)).map_or(0, |at| at + 1)..]
}

impl Children {
    fn of(element: &Element, base: &Arc<Url>) -> Self {
        let items = items(element);
        let mut children = Self { live: vec![0; items.len()], ..Self::default() };
        for at in visual_order(&items) {
            children.live[at] = children.entries.len();
            children.note(&items[at]);
            children.entries.push(Entry::new(&items[at], &element.children, base));
        }
        children
    }

    fn note(&mut self, item: &Item) {
        if let Some(fingerprint) = item.fingerprint() {
            *self.seen.entry(fingerprint).or_default() += 1;
        }
    }

    pub fn has_retired(&self) -> bool {
        self.entries.len() > self.live.len()
    }

    pub fn times_held(&self, item: &Item) -> u32 {
        item.fingerprint().and_then(|fingerprint| self.seen.get(&fingerprint).copied()).unwrap_or(0)
    }

    /// The items of the latest view.
    pub fn live_items(&self) -> Vec<Item> {
        self.live.iter().map(|&at| self.entries[at].item.clone()).collect()
    }

    /// Carries out the fates of the items of `parent`. Entries that continue are left for the caller to update, and
    /// those that no item claims are retired, or dropped if they are worth nothing.
    pub fn apply(&mut self, parent: &Element, new: &[Item], fates: &[Fate], intake: &mut Intake) {
        self.apply_within(0..self.live.len(), parent, new, fates, intake);
    }

    /// Which items of the latest view stand among these children.
    pub fn live_within(&self, stretch: &Range<usize>) -> Range<usize> {
        let before = |child| self.live.partition_point(|&at| self.entries[at].item.at < child);
        before(stretch.start)..before(stretch.end)
    }

    /// As `apply`, for the items that take the place of this `part` of the latest view's.
    pub fn apply_within(
        &mut self,
        part: Range<usize>,
        parent: &Element,
        new: &[Item],
        fates: &[Fate],
        intake: &mut Intake,
    ) {
        let mut next = self.live.get(part.end).copied().unwrap_or(self.entries.len());
        let outgoing: Vec<_> = self.live.splice(part.clone(), vec![0; new.len()]).collect();
        outgoing.iter().for_each(|&at| self.entries[at].live = false);
        let mut arrivals = Vec::new();
        for index in visual_order(new).into_iter().rev() {
            let (item, fate, index) = (&new[index], fates[index], part.start + index);
            let entry = || Entry::new(item, &parent.children, &intake.base);
            match fate {
                Fate::Continues(at) => {
                    if self.times_held(item) == 0 {
                        self.note(item);
                    }
                    (self.entries[at].live, self.live[index], next) = (true, at, at);
                }
                Fate::Replaces(at) => {
                    if item.is_cell() {
                        self.note(item);
                    }
                    (self.entries[at], self.live[index], next) = (entry(), at, at);
                }
                Fate::Duplicate => arrivals.push((next, index, Entry { duplicate: true, ..entry() })),
                fate @ (Fate::New | Fate::Before(_)) => {
                    next = if let Fate::Before(at) = fate { at } else { next };
                    arrivals.push((next, index, entry()));
                    self.note(item);
                    intake.count(item);
                }
            }
        }
        let mut dropped = Vec::new();
        for at in outgoing.into_iter().filter(|&at| !self.entries[at].live) {
            if self.entries[at].is_worth_keeping(intake.turns_page) {
                intake.retired_bytes += self.entries[at].item.memory + size_of::<Entry>();
            } else {
                dropped.push(at);
            }
        }
        arrivals.reverse();
        arrivals.sort_by_key(|&(before, ..)| before);
        dropped.sort_unstable();
        self.splice(arrivals, &dropped);
    }

    /// Inserts and removes entries, and brings `live` up to date. The work starts at the end, where lists grow.
    fn splice(&mut self, arrivals: Vec<(usize, usize, Entry)>, dropped: &[usize]) {
        let start = arrivals.first().map(|&(before, ..)| before).into_iter().chain(dropped.first().copied()).min();
        let Some(start) = start else { return };
        // The places of the arrivals are not yet set, and are overwritten below.
        for at in &mut self.live {
            let added = arrivals.partition_point(|&(before, ..)| before <= *at);
            *at = *at + added - dropped.partition_point(|gone| gone < at);
        }
        let (mut arrivals, tail) = (arrivals.into_iter().peekable(), self.entries.split_off(start));
        for (at, entry) in (start..).zip(tail.into_iter().map(Some).chain([None])) {
            while let Some((_, index, arrival)) = arrivals.next_if(|&(before, ..)| before == at) {
                self.live[index] = self.entries.len();
                self.entries.push(arrival);
            }
            self.entries.extend(entry.filter(|_| dropped.binary_search(&at).is_err()));
        }
    }
}

impl Intake<'_> {
    pub fn count(&mut self, item: &Item) {
        if item.row || !item.is_disposable() && !item.is_pager(self.rules) {
            self.gain.rows += if item.row || item.is_list_item() { 1 } else { item.main_list().len() as u32 };
            self.gain.text += item.size;
        }
    }
}
