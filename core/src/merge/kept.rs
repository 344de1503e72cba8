//! The kept tree: the page as it is now, with what it removed still in place.

use std::sync::Arc;

use foldhash::HashMap;
use url::Url;

use super::gist::Gist;
use super::item::{self, Item};
use super::{Gain, window};
use crate::dom::{Element, Node};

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
    pub echo: bool,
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
    Echoes,
}

/// The entry that an item is known to continue.
pub fn entry_of(fate: &Option<Fate>) -> Option<usize> {
    if let Some(Fate::Continues(at)) = fate { Some(*at) } else { None }
}

/// One view being taken in.
pub struct Intake {
    pub base: Arc<Url>,
    pub gain: Gain,
    /// Bytes of entries that the page removed.
    pub retired_bytes: usize,
    /// A pager moved on, so the data and styles that went away belonged to the page before.
    pub turns_page: bool,
}

impl Entry {
    pub fn new(item: Item, lead: Vec<Node>, base: &Arc<Url>) -> Self {
        let (first, echo) = (item.fingerprint(), item.places.is_parked());
        Self { item, first, lead, base: base.clone(), children: None, live: true, sealed: false, echo, tab: None }
    }

    pub fn shows(&self, item: &Item) -> bool {
        item.fingerprint().is_some_and(|print| self.first == Some(print) || self.item.fingerprint() == Some(print))
    }

    /// Makes `new` its latest form. Where anything inside differs, `merge` gets its children and both forms.
    pub fn update(&mut self, new: &Item, base: &Arc<Url>, merge: impl FnOnce(&mut Children, &Element, &Element)) {
        // What it says now may be held nowhere else.
        self.echo =
            self.echo && (new.gist.size == 0 || new.gist.wording == self.item.gist.wording || self.item.covers(new));
        let mut latest = new.clone();
        if new.places.is_sticky && self.item.gist.content == new.gist.content {
            // It still belongs where it was before it stuck.
            (latest.places.on, latest.places.across) = (self.item.places.on, self.item.places.across);
        }
        if let (Some(old), Some(now)) = (self.item.element(), new.element()) {
            if old.digest() == now.digest() && Gist::of(old).marks == Gist::of(now).marks {
                return self.item = latest;
            }
            merge(self.children.get_or_insert_with(|| Box::new(Children::of(old, &self.base))), old, now);
        }
        (self.item, self.base) = (latest, base.clone());
    }

    /// Whether anything that the page removed is held inside it.
    pub fn holds_retired(&self) -> bool {
        self.children.as_deref().is_some_and(|children| {
            children.entries.len() > children.live.len() || children.entries.iter().any(Self::holds_retired)
        })
    }

    fn is_worth_keeping(&self, turns_page: bool) -> bool {
        let item = &self.item;
        let is_content = item.row || !item.gist.is_disposable() || item.is_cell() || self.holds_retired();
        !self.echo
            && !item.element().is_some_and(|element| element.hints.overlay)
            && (is_content || turns_page && item.is_resource())
    }
}

fn lead(parent: &Element, item: &Item) -> Vec<Node> {
    let before = &parent.children[..item.at];
    before[before.iter().rposition(|node| !item::is_trivia(node)).map_or(0, |at| at + 1)..].to_vec()
}

impl Children {
    fn of(element: &Element, base: &Arc<Url>) -> Self {
        let items = item::items(element);
        let mut children = Self { live: vec![0; items.len()], ..Self::default() };
        for at in window::visual_order(&items) {
            children.live[at] = children.entries.len();
            children.note(&items[at]);
            children.entries.push(Entry::new(items[at].clone(), lead(element, &items[at]), base));
        }
        children
    }

    fn note(&mut self, item: &Item) {
        if let Some(print) = item.fingerprint() {
            *self.seen.entry(print).or_default() += 1;
        }
    }

    pub fn times_held(&self, item: &Item) -> u32 {
        item.fingerprint().and_then(|print| self.seen.get(&print).copied()).unwrap_or(0)
    }

    /// The items of the latest view.
    pub fn live_items(&self) -> Vec<Item> {
        self.live.iter().map(|&at| self.entries[at].item.clone()).collect()
    }

    /// Carries out the fates of the items of `parent`. Entries that continue are left for the caller to update, and
    /// those that no item claims are retired, or dropped if they are worth nothing.
    pub fn apply(&mut self, parent: &Element, new: &[Item], fates: &[Fate], intake: &mut Intake) {
        let outgoing = std::mem::replace(&mut self.live, vec![0; new.len()]);
        outgoing.iter().for_each(|&at| self.entries[at].live = false);
        let mut arrivals = Vec::new();
        let mut next = self.entries.len();
        for index in window::visual_order(new).into_iter().rev() {
            let item = &new[index];
            let entry = || Entry::new(item.clone(), lead(parent, item), &intake.base);
            match fates[index] {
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
                Fate::Echoes => arrivals.push((next, index, Entry { echo: true, ..entry() })),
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
                intake.retired_bytes += self.entries[at].item.gist.memory + size_of::<Entry>();
            } else {
                dropped.push(at);
            }
        }
        arrivals.reverse();
        arrivals.sort_by_key(|&(before, ..)| before);
        dropped.sort_unstable();
        self.splice(arrivals, &dropped, fates);
    }

    /// Inserts and removes entries, and brings `live` up to date. The work starts at the end, where lists grow.
    fn splice(&mut self, mut arrivals: Vec<(usize, usize, Entry)>, dropped: &[usize], fates: &[Fate]) {
        let shifted = |at: usize, added: usize| at + added - dropped.partition_point(|&gone| gone < at);
        for (at, fate) in self.live.iter_mut().zip(fates) {
            if matches!(fate, Fate::Continues(_) | Fate::Replaces(_)) {
                *at = shifted(*at, arrivals.partition_point(|&(before, ..)| before <= *at));
            }
        }
        for (added, &(before, index, _)) in arrivals.iter().enumerate() {
            self.live[index] = shifted(before, added);
        }
        let start = arrivals.first().map(|&(before, ..)| before).into_iter().chain(dropped.first().copied()).min();
        let Some(start) = start else { return };
        arrivals.reverse();
        for (at, entry) in (start..).zip(self.entries.split_off(start)) {
            while let Some((.., arrival)) = arrivals.pop_if(|(before, ..)| *before == at) {
                self.entries.push(arrival);
            }
            if dropped.binary_search(&at).is_err() {
                self.entries.push(entry);
            }
        }
        self.entries.extend(arrivals.into_iter().rev().map(|(.., arrival)| arrival));
    }
}

impl Intake {
    pub fn count(&mut self, item: &Item) {
        if item.row || !item.gist.is_disposable() && !item.is_pager() {
            let inner = || item.element().map_or(0, |element| item::main_list(element).len() as u32);
            self.gain.rows += if item.row || item.is_list_item() { 1 } else { inner() };
            self.gain.text += item.gist.size;
        }
    }
}
