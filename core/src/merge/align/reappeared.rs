//! Recognises what the page removed and now shows again, so that it is held once.

use std::ops::Range;

use foldhash::HashSet;

use crate::merge::tree::{Children, Fate, Item, SHORT, entry_of, holds};

/// How far from its neighbours a lone item is looked for.
const REACH: usize = 64;

/// Gives the items that have no fate yet the retired entries that showed the same.
pub fn find_reappeared(children: &Children, new: &[Item], fates: &mut [Option<Fate>], rotates: bool) {
    if !children.has_retired() {
        return;
    }
    let mut search = Search { children, claimed: fates.iter().filter_map(entry_of).collect() };
    let shown: Vec<usize> = (0..new.len()).filter(|&at| new[at].fingerprint().is_some()).collect();
    let mut next = 0;
    while let Some(start) = (next..shown.len()).find(|&at| fates[shown[at]].is_none()) {
        next = (start..shown.len()).find(|&at| fates[shown[at]].is_some()).unwrap_or(shown.len());
        let anchor = |at: usize| shown.get(at).and_then(|&index| Some((entry_of(&fates[index])?, new[index].row)));
        let (before, after) = (start.checked_sub(1).and_then(anchor), anchor(next));
        let run: Vec<&Item> = shown[start..next].iter().map(|&index| &new[index]).collect();
        for (&index, entry) in shown[start..next].iter().zip(search.run(&run, before, after, rotates)) {
            fates[index] = entry.map(Fate::Continues);
        }
    }
}

struct Search<'a> {
    children: &'a Children,
    claimed: HashSet<usize>,
}

/// An entry that is known to continue, and whether it is a row.
type Anchor = Option<(usize, bool)>;

impl Search<'_> {
    fn shows(&self, at: usize, item: &Item) -> bool {
        !self.claimed.contains(&at) && self.children.entries[at].shows(item)
    }

    /// The entries in `range`, in its order, that show `items` one after another.
    fn follow<'i>(&self, range: impl Iterator<Item = usize>, items: impl Iterator<Item = &'i Item>) -> Vec<usize> {
        let held = range.filter(|&at| self.children.entries[at].item.fingerprint().is_some());
        held.zip(items).take_while(|&(at, item)| self.shows(at, item)).map(|(at, _)| at).collect()
    }

    /// The whole run among the held entries or, if the list was emptied meanwhile, as much as they end with.
    fn anywhere(&self, run: &[&Item], range: Range<usize>) -> Vec<usize> {
        let Children { entries, live, .. } = self.children;
        let known = run.iter().take_while(|item| self.children.times_held(item) > 0).count();
        let was_emptied = live.iter().all(|&at| !entries[at].item.row);
        if known < 2 || known < run.len() && !was_emptied {
            return Vec::new();
        }
        let last = range.clone().rfind(|&at| !entries[at].sealed && entries[at].item.row);
        let runs = range.clone().map(|at| self.follow(at..range.end, run.iter().copied()));
        // In a list of identical rows every place is a start.
        let mut runs = runs.filter(|found| found.len() > 1).take(REACH);
        let found = runs.find(|found| found.len() == run.len() || was_emptied && found.last() == last.as_ref());
        found.unwrap_or_default()
    }

    fn run(&mut self, run: &[&Item], before: Anchor, after: Anchor, rotates: bool) -> Vec<Option<usize>> {
        let entries = &self.children.entries;
        let start = before.map_or(0, |(at, _)| at + 1);
        let end = after.map_or(entries.len(), |(at, _)| at).max(start);
        let mut found = vec![None; run.len()];
        // Equal rows may be different rows, so they count only in sequence: on from a known row, or all together.
        let onward = match (before, after) {
            (Some((_, true)), _) => self.follow(start..end, run.iter().copied()),
            (_, Some((_, true))) => Vec::new(),
            _ => self.anywhere(run, start..end),
        };
        self.claim(found.iter_mut(), &onward);
        if let Some((_, true)) = after {
            let backward = self.follow((start..end).rev(), run[onward.len()..].iter().rev().copied());
            self.claim(found.iter_mut().rev(), &backward);
        }
        for (slot, item) in found.iter_mut().zip(run) {
            if slot.is_some() || self.children.times_held(item) == 0 {
                continue;
            }
            let comes_round = rotates || item.holds(holds::TICKER) && item.size > SHORT || item.is_resource();
            let is_telling = item.size > SHORT || item.holds(holds::LINK | holds::MEDIA);
            let range = match item.row {
                _ if comes_round => 0..entries.len(),
                true if is_telling && !self.children.recycles => 0..entries.len(),
                true => continue,
                false => start..end,
            };
            let mut near = range.clone().rev().take(REACH).chain(range.take(REACH));
            *slot = near.find(|&at| !(entries[at].live || item.row && entries[at].sealed) && self.shows(at, item));
            self.claimed.extend(*slot);
        }
        found
    }

    fn claim<'s>(&mut self, slots: impl Iterator<Item = &'s mut Option<usize>>, entries: &[usize]) {
        self.claimed.extend(entries);
        slots.zip(entries).for_each(|(slot, &at)| *slot = Some(at));
    }
}
