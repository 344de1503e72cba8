//! What a load-more has done to its list, where that is not simply to add rows.

use domloader_core::list::List;
use domloader_core::markup::Element;

use super::element::Live;
use super::snapshot::Totals;
use super::state::Page;
use crate::runtime::glue;

/// Fewer rows than this say little about a batch, and no batch has more than that.
const FEWEST_ROWS: usize = 3;
const MOST_ROWS: usize = 200;

impl Page {
    fn main_list(&mut self) -> Option<List<Live>> {
        self.snapshot.lists(&self.brief.rules).into_iter().find(|list| !list.is_prose())
    }

    /// Notes the main list's rows before a control is pressed for the first time.
    pub(super) fn watch_rows(&mut self) {
        self.acting.rows = self.main_list().map(|list| list.keys_in(&list.holder)).unwrap_or_default();
    }

    /// Whether other rows have taken the place of those that were noted, as they do for a pager.
    pub(super) fn has_replaced_rows(&mut self, before: Totals) -> bool {
        let (now, old) = (self.snapshot.totals, std::mem::take(&mut self.acting.rows));
        let novel = now.novel - before.novel;
        if old.len() < FEWEST_ROWS || novel == 0 || now.pieces > before.pieces + novel / 2 {
            return false;
        }
        let new = self.main_list().map(|list| list.keys_in(&list.holder)).unwrap_or_default();
        !new.is_empty()
            && 4 * new.iter().filter(|key| old.contains(key)).count() <= new.len()
            && !old.last().is_some_and(|last| new.contains(last))
    }

    /// Leaves out a batch that only repeats the one before it, as some lists do past their end. Says whether there was
    /// one. Rows that are equal to one another may be data that repeats, and stay.
    pub(super) fn omit_repeated_batch(&mut self, before: Totals) -> bool {
        let now = self.snapshot.totals;
        let may_repeat = now.novel == before.novel && now.pieces > before.pieces;
        let Some(list) = may_repeat.then(|| self.main_list()).flatten() else { return false };
        let last_first = std::iter::successors(Some(list.last.clone()), Live::previous_sibling);
        let rows: Vec<_> = last_first.filter(|row| list.has_make_of(row)).take(2 * MOST_ROWS).collect();
        let texts: Vec<_> = rows.iter().map(|row| row.text(300)).collect();
        let fresh = rows.iter().take_while(|row| glue::identity_of(row.node()) >= before.elements).count();
        let (batch, earlier) = texts.split_at(fresh);
        let is_distinct = (1..fresh).all(|at| !batch[..at].contains(&batch[at]));
        let repeats = fresh >= FEWEST_ROWS && is_distinct && earlier.starts_with(batch);
        if repeats {
            rows[..fresh].iter().for_each(|row| glue::omit(row.node()));
            self.look();
        }
        repeats
    }
}
