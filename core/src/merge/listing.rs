//! Finds, among the children that one element has on two pages, the rows that the pager turned.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::gist::{SHORT, hash, holds};
use super::item::{self, Item};
use super::pairing::Labels;
use super::turn::{differ_in_digits, is_counter};
use super::{overlap, words};
use crate::dom::Element;

/// One page's items, and which of them could be content that the pager turned.
pub struct Side {
    pub items: Vec<Item>,
    pub pagers: Vec<bool>,
    enters_landmarks: bool,
}

impl Side {
    pub fn of(element: &Element, enters_landmarks: bool) -> Self {
        let items = item::items(element);
        let mut pagers: Vec<bool> = items.iter().map(Item::is_pager).collect();
        clear_namesakes(&items, &mut pagers);
        // Page numbers lie next to Previous and Next, or to one another.
        let is_number = |item: &Item| {
            let is_link = item.is_inline()
                || matches!(item.tag(), "a" | "button")
                || item.gist.controls == 1 && item.tag() == items[0].tag() && item.gist.elements <= 2;
            item.gist.prose == 0 && item.gist.size <= 4 && is_link
        };
        let neighbours = (1..items.len()).map(|at| (at, at - 1));
        for (at, beside) in neighbours.clone().chain(neighbours.rev().map(|(after, at)| (at, after))) {
            pagers[at] |= pagers[beside] && items[beside].gist.controls <= 1 && is_number(&items[at]);
        }
        Self { items, pagers, enters_landmarks }
    }

    pub fn is_content(&self, at: usize) -> bool {
        let item = &self.items[at];
        !self.pagers[at] && (item.row || !item.gist.is_disposable()) && (self.enters_landmarks || !item.is_landmark())
    }

    pub fn content(&self) -> impl DoubleEndedIterator<Item = (usize, &Item)> {
        self.items.iter().enumerate().filter(|&(at, _)| self.is_content(at))
    }

    /// From the first row to the last, with whatever lies between and belongs with them.
    fn span(&self, is_row: impl Fn(usize, &Item) -> bool, fixed: &[bool]) -> Option<Range<usize>> {
        let mut rows = self.content().filter(|&(at, item)| !fixed[at] && is_row(at, item)).map(|(at, _)| at);
        let start = rows.next()?;
        let mut span = start..rows.next_back().unwrap_or(start) + 1;
        let kinds: HashSet<u64> = self.items[span.clone()].iter().map(Item::signature).collect();
        let belongs = |&at: &usize| {
            let item = &self.items[at];
            let is_kin = item.row && kinds.contains(&item.signature()) || matches!(item.tag(), "dt" | "dd");
            is_kin && !fixed[at] && !self.pagers[at]
        };
        span.start = (0..span.start).rev().take_while(belongs).last().unwrap_or(span.start);
        span.end += (span.end..self.items.len()).take_while(belongs).count();
        Some(span)
    }

    /// Links often carry the page's number, so they count only where the words do not tell the rows apart.
    pub fn print(&self, tag: &str) -> u64 {
        let rows: Vec<_> = self.content().map(|(_, item)| item).filter(|item| item.row || item.tag() == tag).collect();
        let by_words = rows.iter().any(|row| row.gist.words != rows[0].gist.words);
        hash(rows.iter().map(|row| if by_words { row.gist.words } else { row.gist.content }).collect::<Vec<_>>())
    }
}

/// A brand may be called Next, and a class First. Such a row is built as the other rows are, and either has nothing to
/// press or stands amid them.
fn clear_namesakes(items: &[Item], pagers: &mut [bool]) {
    if !pagers.contains(&true) {
        return;
    }
    let build = |item: &Item| (item.signature(), item.gist.parts);
    let mut spans: HashMap<_, Range<usize>> = HashMap::default();
    for (at, item) in items.iter().enumerate().filter(|&(at, item)| !pagers[at] && item.row && item.gist.prose > 0) {
        if item.gist.size > SHORT || !words::mentions_page(&item.text()) {
            spans.entry(build(item)).or_insert(at..at).end = at;
        }
    }
    for (at, (item, is_pager)) in items.iter().zip(pagers).enumerate() {
        let is_record = item.tag() == "tr" && item.gist.loose > 0;
        *is_pager &= match spans.get(&build(item)) {
            Some(span) => item.gist.controls > 0 && !span.contains(&at),
            None => item.gist.controls > 0 || !is_record,
        };
    }
}

/// A row that stands for the list, and the span of the rows on the old page and on the new.
pub fn find_list<'a>(old: &'a Side, new: &'a Side) -> Option<(&'a Item, Range<usize>, Range<usize>)> {
    let (fixed_old, fixed_new) = fixed(old, new);
    let free = |side: &'a Side, fixed: &[bool]| -> Vec<&'a Item> {
        side.content().filter(|&(at, item)| !fixed[at] && item.can_be_row()).map(|(_, item)| item).collect()
    };
    let (olds, news) = (free(old, &fixed_old), free(new, &fixed_new));
    // A row stands for the list if both pages have one like it, and one of them has two.
    let has_twin = |items: &[&'a Item]| {
        let twins = item::with_a_like_sibling(items);
        items.iter().zip(twins).filter(|&(_, twin)| twin).map(|(&item, _)| item).take(16).collect::<Vec<_>>()
    };
    let like =
        |items: &[&'a Item], model: &Item| items.iter().copied().filter(|item| item.is_like(model)).collect::<Vec<_>>();
    let is_turned = |model: &&Item| were_turned(&like(&olds, model), &like(&news, model));
    let mut models: Vec<&Item> = has_twin(&olds).into_iter().chain(has_twin(&news)).filter(is_turned).collect();
    // Pinned rows aside, a page may have a single row.
    if models.is_empty() && olds.len() == 1 {
        models.extend(olds.iter().copied().filter(|item| item.row && item.is_list_item()).filter(is_turned));
    }
    let is_row = |_, item: &Item| models.iter().any(|model| model.is_like(item));
    Some((models.first()?, old.span(is_row, &fixed_old)?, new.span(is_row, &fixed_new)?))
}

/// Whether like siblings are the pager's list, rather than a menu or the blocks of a layout.
fn were_turned(olds: &[&Item], news: &[&Item]) -> bool {
    if olds.is_empty() || news.is_empty() || olds.len() != news.len() {
        return !olds.is_empty() && !news.is_empty();
    }
    let by_words = olds.iter().any(|row| row.gist.words != olds[0].gist.words);
    let differs =
        |a: &Item, b: &Item| if by_words { a.gist.words != b.gist.words } else { a.gist.content != b.gist.content };
    let changed: Vec<_> = olds.iter().zip(news).filter(|(a, b)| differs(a, b)).collect();
    let counts_pages = |a: &Item, b: &Item| {
        let is_alone = changed.len() <= 3 && news.iter().filter(|row| row.gist.wording == b.gist.wording).count() == 1;
        is_alone && differ_in_digits(a, b) && words::mentions_page(&b.text()) && changed.len() < news.len()
    };
    let changed: Vec<_> = changed.iter().filter(|(a, b)| !counts_pages(a, b)).collect();
    let sizes = [olds, news].map(|rows| item::size(rows.iter().copied()));
    let is_bulk =
        |a: &Item, b: &Item| changed.len() == 1 || 5 * a.gist.size > 4 * sizes[0] && 5 * b.gist.size > 4 * sizes[1];
    !changed.is_empty() && !changed.iter().any(|(a, b)| is_bulk(a, b) && is_section(b))
}

/// One of several like blocks that holds the list, rather than being a row.
fn is_section(item: &Item) -> bool {
    let holds_list = |element: &Element| item::main_list(element).iter().filter(|row| !row.is_inline()).count() > 2;
    item.tag() != "li" && (item.gist.holds(holds::PAGER) || item.element().is_some_and(|element| holds_list(element)))
}

/// The items at either end that both pages carry although they look like rows: pinned rows, header rows, counters.
fn fixed(old: &Side, new: &Side) -> (Vec<bool>, Vec<bool>) {
    let (mut olds, mut news) = (vec![false; old.items.len()], vec![false; new.items.len()]);
    let before: HashSet<u64> = old.content().map(|(_, item)| item.gist.content).collect();
    let fresh: Vec<&Item> = new
        .content()
        .map(|(_, item)| item)
        .filter(|item| item.can_be_row() && !before.contains(&item.gist.content))
        .collect();
    let fresh_classes: HashSet<_> = fresh.iter().map(|item| (item.tag(), item.attr("class"))).collect();
    let labels = Labels::new(&old.items, &new.items);
    let has_lone_title = fresh.len() >= 4 && repeats_one_title(old, new);
    let are_distinct = [old, new].iter().all(|side| overlap::are_distinct(side.content().map(|(_, item)| item)));
    let is_fixed = |a: &Item, b: &Item| {
        if a.gist.content != b.gist.content {
            let is_line = !b.is_list_item() && b.is_text_block() && b.gist.wording != 0 && fresh.len() > 1;
            return is_line && differ_in_digits(a, b) && labels.agree(a, b) && is_counter(a, b);
        }
        let is_header = b.tag() == "tr" && b.element().is_some_and(|row| row.elements().all(|cell| cell.tag == "th"));
        let stands_out = b.attr("class").is_some() && !fresh_classes.contains(&(b.tag(), b.attr("class")));
        let is_telling = b.gist.holds(holds::LINK) || has_lone_title || b.tag() == "p" && b.gist.classes == 0;
        is_header
            || (stands_out || is_telling)
                && fresh.iter().any(|item| item.is_like(b))
                && !matches!(b.tag(), "dt" | "dd")
                && (labels.agree(a, b) || has_lone_title || b.gist.holds(holds::LINK) && are_distinct)
    };
    let passes = |((_, a), (_, b)): &((usize, &Item), (usize, &Item))| {
        is_fixed(a, b) || !a.row && !b.row && a.gist.content == b.gist.content && !b.is_list_item()
    };
    let leading = old.content().zip(new.content()).take_while(passes);
    let trailing = old.content().rev().zip(new.content().rev()).take_while(passes);
    // A pager that appends repeats every row, and that is not pinning.
    let pairs: Vec<_> = leading.chain(trailing).collect();
    let passed: HashSet<usize> = pairs.iter().map(|&((was, _), _)| was).collect();
    let is_appended = old.content().filter(|(_, item)| item.row).all(|(at, _)| passed.contains(&at));
    for ((was, _), (now, _)) in pairs.into_iter().filter(|((_, a), _)| !(is_appended && a.row)) {
        (olds[was], news[now]) = (true, true);
    }
    (olds, news)
}

/// Whether the rows have titles of their own, and only one is on both pages other than by a shift of the list.
fn repeats_one_title(old: &Side, new: &Side) -> bool {
    let rows = |side: &Side| side.content().map(|(_, item)| item).filter(|item| item.row).cloned().collect::<Vec<_>>();
    let (olds, news) = (rows(old), rows(new));
    let (Some((_, before)), Some((_, after))) = (olds.split_first(), news.split_first()) else { return false };
    let distinct: HashSet<u64> = olds.iter().chain(&news).map(|row| row.gist.content).collect();
    olds.len() + news.len() - distinct.len() == 1 + overlap::length(before, after, false)
        && overlap::are_titled(&news.iter().collect::<Vec<_>>())
}
