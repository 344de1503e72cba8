//! Pairs the children of two views of one element, from strong evidence to weak.

use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

use crate::merge::tree::{Item, SHORT, hash};

pub struct Pairing<'a> {
    pub old: &'a [Item],
    pub new: &'a [Item],
    /// For each new item, the old one that it continues.
    pub partner: Vec<Option<usize>>,
    pub taken: Vec<bool>,
    /// New items that are accounted for, with or without a partner.
    pub settled: Vec<bool>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a [Item], new: &'a [Item]) -> Self {
        let (partner, taken, settled) = (vec![None; new.len()], vec![false; old.len()], vec![false; new.len()]);
        Self { old, new, partner, taken, settled }
    }

    pub fn join(&mut self, old: usize, new: usize) {
        (self.partner[new], self.taken[old], self.settled[new]) = (Some(old), true, true);
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.partner.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    /// Pairs items with equal content. Short ones must keep their place: one "Yes" is not another.
    pub fn by_content(&mut self, fits: impl Fn(&Item, &Item) -> bool) {
        self.anywhere(|item| item.identity().zip(item.fingerprint()), &fits);
        // A hint can change what a node amounts to, as an overlay's does, while its markup stays.
        let is_rehinted = |a: &Item, b: &Item| a.hints != b.hints && fits(a, b);
        self.anywhere(|item| Some((item.identity()?, item.element()?.digest())), is_rehinted);
        self.in_order(Item::fingerprint, &fits);
        self.anywhere(|item| item.fingerprint().filter(|_| item.row || item.size > SHORT), &fits);
    }

    /// Pairs items that look like the same element, whatever they hold.
    pub fn by_markup(&mut self, fits: impl Fn(&Item, &Item) -> bool) {
        self.anywhere(|item| Some(hash((item.tag(), item.attr("id")?))), &fits);
        self.anywhere(|item| Some(hash((item.signature(), item.identity()?))), &fits);
        self.in_order(|item| (item.opening != 0).then(|| hash((item.tag(), item.opening))), &fits);
        self.in_order(|item| Some((item.signature(), item.parts)), &fits);
        self.in_order(|item| (item.size > 0).then(|| item.signature()), &fits);
        self.in_order(|item| Some(item.signature()), &fits);
        self.in_order(|item| (item.size > 0).then(|| hash(item.tag())), &fits);
        self.in_order(|item| Some(hash(item.tag())), &fits);
        // A wrapper that moved past a sibling.
        self.anywhere(|item| (!item.row && item.elements > 8).then(|| (item.signature(), item.parts)), &fits);
    }

    pub fn anywhere<K: Hash + Eq>(&mut self, key: impl Fn(&Item) -> Option<K>, fits: impl Fn(&Item, &Item) -> bool) {
        self.within(0..self.old.len(), 0..self.new.len(), false, &key, &fits);
    }

    /// Pairs only items that lie between the same two pairs, and keeps their order.
    pub fn in_order<K: Hash + Eq>(&mut self, key: impl Fn(&Item) -> Option<K>, fits: impl Fn(&Item, &Item) -> bool) {
        let mut next = 0;
        while let Some(start) = (next..self.new.len()).find(|&new| self.partner[new].is_none()) {
            next = (start..self.new.len()).find(|&new| self.partner[new].is_some()).unwrap_or(self.new.len());
            let first = start.checked_sub(1).and_then(|before| self.partner[before]).map_or(0, |old| old + 1);
            let end = (first..self.old.len()).find(|&old| self.taken[old]).unwrap_or(self.old.len());
            self.within(first..end, start..next, true, &key, &fits);
        }
    }

    fn within<K: Hash + Eq>(
        &mut self,
        olds: Range<usize>,
        news: Range<usize>,
        ordered: bool,
        key: &impl Fn(&Item) -> Option<K>,
        fits: &impl Fn(&Item, &Item) -> bool,
    ) {
        /// How many candidates with the right key are tried for one item.
        const TRIES: usize = 3;
        if self.settled[news.clone()].iter().all(|&settled| settled) {
            return;
        }
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
        for old in olds.filter(|&old| !self.taken[old]) {
            if let Some(key) = key(&self.old[old]) {
                waiting.entry(key).or_default().push_back(old);
            }
        }
        let mut floor = 0;
        for new in news {
            if self.settled[new] || waiting.is_empty() {
                continue;
            }
            let Some(queue) = key(&self.new[new]).and_then(|key| waiting.get_mut(&key)) else { continue };
            while ordered && queue.front().is_some_and(|&old| old < floor) {
                queue.pop_front();
            }
            let found = queue.iter().take(TRIES).position(|&old| fits(&self.old[old], &self.new[new]));
            if let Some(old) = found.and_then(|at| queue.remove(at)) {
                self.join(old, new);
                floor = old;
            }
        }
    }
}

/// Tells whether two rows are one row that changed, by a label that no sibling shares.
pub struct Labels(HashMap<u64, [u32; 2]>);

impl Labels {
    pub fn new(old: &[Item], new: &[Item]) -> Self {
        let mut counts: HashMap<u64, [u32; 2]> = HashMap::default();
        for (side, items) in [old, new].into_iter().enumerate() {
            for label in items.iter().flat_map(Self::of).flatten() {
                counts.entry(label).or_default()[side] += 1;
            }
        }
        Self(counts)
    }

    fn of(item: &Item) -> [Option<u64>; 2] {
        let label = |kind: u8, value: u64| (value != 0).then(|| hash((kind, value)));
        [label(0, item.opening), label(1, item.wording)]
    }

    /// Whether a row is the one that was held at its place.
    pub fn is_same_row(&self, was: &Item, now: &Item) -> bool {
        was.words == now.words || self.agree(was, now) || now.covers(was)
    }

    pub fn agree(&self, old: &Item, new: &Item) -> bool {
        let is_unique = |label: u64| self.0.get(&label).is_none_or(|counts| counts.iter().all(|&count| count <= 1));
        Self::of(old).into_iter().zip(Self::of(new)).any(|(a, b)| a == b && a.is_some_and(is_unique))
    }
}
