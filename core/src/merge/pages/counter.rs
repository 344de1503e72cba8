//! Lines that count the pages or the rows, and so differ on every page without being content.

use crate::list::Count;
use crate::merge::tree::{Item, SHORT, holds, mentions_page};
use crate::rules::{Rules, numbers};

pub fn differ_in_digits(a: &Item, b: &Item) -> bool {
    a.wording == b.wording && b.size <= 3 * SHORT && !b.holds(holds::MEDIA)
}

/// "Page 2", "2 / 5" or "11-20 of 47", as against "Chapter 2".
pub fn is_counter(a: &Item, b: &Item, rules: &Rules) -> bool {
    differ_in_digits(a, b) && {
        let text = b.text();
        let is_count = matches!(Count::read(&text, rules), Some(Count::Rows(range)) if range.is_worded);
        // An estimate or a last page of one row is no `Count`, but its total stays the same.
        let (before, now): (Vec<_>, Vec<_>) = (numbers(&a.text()).collect(), numbers(&text).collect());
        let same_total =
            now.len() > 1 && (now.last() == before.last() || now.len() == 3 && now.first() == before.first());
        let is_time = now.len() > 1 && text.contains(':') && !b.row;
        is_count || same_total || is_time || b.size <= SHORT + SHORT / 2 && mentions_page(&text, rules)
    }
}
