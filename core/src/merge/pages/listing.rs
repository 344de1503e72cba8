//! Finds, among the children that one element has on two pages, the rows that the pager turned.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::counter::{differ_in_digits, is_counter};
use super::overlap;
use crate::dom::Element;
use crate::merge::align::Labels;
use crate::merge::tree::{Item, SHORT, are_distinct, hash, holds, items, mentions_page, size, with_a_like_sibling};
use crate::rules::Rules;

/// A run of items, by their indices.
type Span = Range<usize>;

/// One page's items, and which of them could be content that the pager turned.
pub struct Side {
    pub items: Vec<Item>,
    pub pagers: Vec<bool>,
    enters_landmarks: bool,
}

impl Side {
    pub fn of(element: &Element, enters_landmarks: bool, rules: &Rules) -> Self {
        let items = items(element);
        let mut pagers: Vec<bool> = items.iter().map(|item| item.is_pager(rules)).collect();
        clear_namesakes(&items, &mut pagers, rules);
        // Page numbers lie next to Previous and Next, or to one another.
        let is_number = |item: &Item| {
            let is_link = item.is_inline()
                || matches!(item.tag(), "a" | "button")
                || item.controls == 1 && item.tag() == items[0].tag() && item.elements <= 2;
            item.prose == 0 && item.size <= 4 && is_link
        };
        let neighbours = (1..items.len()).map(|at| (at, at - 1));
        for (at, beside) in neighbours.clone().chain(neighbours.rev().map(|(after, at)| (at, after))) {
            pagers[at] |= pagers[beside] && items[beside].controls <= 1 && is_number(&items[at]);
        }
        Self { items, pagers, enters_landmarks }
    }

    /// A page may hold the first rows of the `next` out of sight. They go with it, as its pager does.
    pub fn drop_preloads(&mut self, next: &Self) -> Vec<usize> {
        let texts = |list: &Item| list.children().iter().map(Item::text).collect::<Vec<_>>();
        let is_preload = |item: &Item| {
            let is_shown_in =
                |list: &Item| list.tag() == item.tag() && !list.is_hidden() && texts(list).starts_with(&texts(item));
            item.is_list() && item.is_hidden() && item.size > SHORT && next.items.iter().any(is_shown_in)
        };
        let preloads: Vec<_> = (0..self.items.len()).filter(|&at| is_preload(&self.items[at])).collect();
        preloads.iter().for_each(|&at| self.pagers[at] = true);
        preloads
    }

    pub fn is_content(&self, at: usize) -> bool {
        let item = &self.items[at];
        !self.pagers[at] && (item.row || !item.is_disposable()) && (self.enters_landmarks || !item.is_landmark())
    }

    pub fn content(&self) -> impl DoubleEndedIterator<Item = (usize, &Item)> {
        self.items.iter().enumerate().filter(|&(at, _)| self.is_content(at))
    }

    fn content_items(&self) -> impl Iterator<Item = &Item> {
        self.content().map(|(_, item)| item)
    }

    /// From the first row to the last, with whatever lies between and belongs with them.
    fn span(&self, is_row: impl Fn(&Item) -> bool, fixed: &[bool]) -> Option<Span> {
        let mut rows = self.content().filter(|&(at, item)| !fixed[at] && is_row(item)).map(|(at, _)| at);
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
    pub fn fingerprint(&self, tag: &str, span: &Span) -> u64 {
        let is_listed = |&(at, item): &(usize, &Item)| item.row || item.tag() == tag || span.contains(&at);
        let rows: Vec<_> = self.content().filter(is_listed).map(|(_, item)| item).collect();
        let by_words = rows.iter().any(|row| row.words != rows[0].words);
        hash(rows.iter().map(|row| if by_words { row.words } else { row.content }).collect::<Vec<_>>())
    }
}

/// A brand may be called Next, and a class First. Such a row is built as the other rows are, and either has nothing to
/// press or stands amid them.
fn clear_namesakes(items: &[Item], pagers: &mut [bool], rules: &Rules) {
    if !pagers.contains(&true) {
        return;
    }
    let build = |item: &Item| (item.signature(), item.parts);
    let mut spans: HashMap<_, Span> = HashMap::default();
    for (at, item) in items.iter().enumerate().filter(|&(at, item)| !pagers[at] && item.row && item.prose > 0) {
        if item.size > SHORT || !mentions_page(&item.text(), rules) {
            spans.entry(build(item)).or_insert(at..at).end = at;
        }
    }
    for (at, (item, is_pager)) in items.iter().zip(pagers).enumerate() {
        let is_record = item.tag() == "tr" && item.loose > 0;
        *is_pager &= match spans.get(&build(item)) {
            Some(span) => item.controls > 0 && !span.contains(&at),
            None => item.controls > 0 || !is_record,
        };
    }
}

/// A row that stands for the list, and the span of the rows on the old page and on the new.
pub fn find_list<'a>(old: &'a Side, new: &'a Side, rules: &Rules) -> Option<(&'a Item, Span, Span)> {
    let (fixed_old, fixed_new) = fixed(old, new, rules);
    let free = |side: &'a Side, fixed: &[bool]| -> Vec<&'a Item> {
        side.content().filter(|&(at, item)| !fixed[at] && item.can_be_row()).map(|(_, item)| item).collect()
    };
    let (olds, news) = (free(old, &fixed_old), free(new, &fixed_new));
    // A row stands for the list if both pages have one like it, and one of them has two.
    let has_twin = |items: &[&'a Item]| {
        let twins = with_a_like_sibling(items);
        items.iter().zip(twins).filter(|&(_, twin)| twin).map(|(&item, _)| item).take(16).collect::<Vec<_>>()
    };
    let like =
        |items: &[&'a Item], model: &Item| items.iter().copied().filter(|item| item.is_like(model)).collect::<Vec<_>>();
    let is_turned = |model: &&Item| were_turned(&like(&olds, model), &like(&news, model), rules);
    let mut models: Vec<&Item> = has_twin(&olds).into_iter().chain(has_twin(&news)).filter(is_turned).collect();
    // Pinned rows aside, a page may have a single row.
    if models.is_empty() && olds.len() == 1 {
        models.extend(olds.iter().copied().filter(|item| item.row && item.is_list_item()).filter(is_turned));
    }
    let is_row = |item: &Item| models.iter().any(|model| model.is_like(item));
    let (olds, news) = (old.span(is_row, &fixed_old)?, new.span(is_row, &fixed_new)?);
    // The toolbars above and below a table are alike, and differ from page to page.
    let bulk = |items: &[Item]| {
        let rows = size(items.iter().filter(|item| is_row(item)));
        items
            .iter()
            .find(|item| !is_row(item) && item.size > 2 * rows && (item.is_list() || is_section(item)))
            .map(Item::signature)
    };
    let frames_a_list =
        bulk(&old.items[olds.clone()]).is_some_and(|was| bulk(&new.items[news.clone()]).is_none_or(|now| now == was));
    (!frames_a_list).then_some((*models.first()?, olds, news))
}

/// Whether like siblings are the pager's list, rather than a menu or the blocks of a layout.
fn were_turned(olds: &[&Item], news: &[&Item], rules: &Rules) -> bool {
    if olds.is_empty() || news.is_empty() || olds.len() != news.len() {
        return !olds.is_empty() && !news.is_empty();
    }
    let by_words = olds.iter().any(|row| row.words != olds[0].words);
    let differs = |a: &Item, b: &Item| if by_words { a.words != b.words } else { a.content != b.content };
    let changed: Vec<_> = olds.iter().zip(news).filter(|(a, b)| differs(a, b)).collect();
    let counts_pages = |a: &Item, b: &Item| {
        let is_alone = changed.len() <= 3 && news.iter().filter(|row| row.wording == b.wording).count() == 1;
        is_alone && differ_in_digits(a, b) && mentions_page(&b.text(), rules) && changed.len() < news.len()
    };
    let changed: Vec<_> = changed.iter().filter(|(a, b)| !counts_pages(a, b)).collect();
    let sizes = [olds, news].map(|rows| size(rows.iter().copied()));
    let is_bulk = |a: &Item, b: &Item| changed.len() == 1 || 5 * a.size > 4 * sizes[0] && 5 * b.size > 4 * sizes[1];
    !changed.is_empty() && !changed.iter().any(|(a, b)| is_bulk(a, b) && is_section(b))
}

/// One of several like blocks that holds the list, rather than being a row.
fn is_section(item: &Item) -> bool {
    let holds_list = || item.main_list().iter().filter(|row| !row.is_inline()).count() > 2;
    item.tag() != "li" && (item.holds(holds::PAGER) || holds_list())
}

/// The items at either end that both pages carry although they look like rows: pinned rows, header rows, counters.
fn fixed(old: &Side, new: &Side, rules: &Rules) -> (Vec<bool>, Vec<bool>) {
    let (mut olds, mut news) = (vec![false; old.items.len()], vec![false; new.items.len()]);
    let before: HashSet<u64> = old.content_items().map(|item| item.content).collect();
    let fresh: Vec<&Item> =
        new.content_items().filter(|item| item.can_be_row() && !before.contains(&item.content)).collect();
    let fresh_classes: HashSet<_> = fresh.iter().map(|item| (item.tag(), item.attr("class"))).collect();
    let labels = Labels::new(&old.items, &new.items);
    let has_lone_title = fresh.len() >= 4 && repeats_one_title(old, new);
    let are_distinct = [old, new].iter().all(|side| are_distinct(side.content_items()));
    let is_fixed = |a: &Item, b: &Item| {
        if a.content != b.content {
            let is_line = !b.is_list_item() && b.is_text_block() && b.wording != 0 && fresh.len() > 1;
            return is_line && differ_in_digits(a, b) && labels.agree(a, b) && is_counter(a, b, rules);
        }
        let is_header = b.tag() == "tr" && b.element().is_some_and(|row| row.elements().all(|cell| cell.tag == "th"));
        let stands_out = b.attr("class").is_some() && !fresh_classes.contains(&(b.tag(), b.attr("class")));
        let is_telling = b.holds(holds::LINK) || has_lone_title || b.tag() == "p" && b.classes == 0;
        is_header
            || (stands_out || is_telling)
                && fresh.iter().any(|item| item.is_like(b))
                && !matches!(b.tag(), "dt" | "dd")
                && (labels.agree(a, b) || has_lone_title || b.holds(holds::LINK) && are_distinct)
    };
    let passes = |((_, a), (_, b)): &((usize, &Item), (usize, &Item))| {
        is_fixed(a, b) || !a.row && !b.row && a.content == b.content && !b.is_list_item()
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
    let rows = |side: &Side| side.content_items().filter(|item| item.row).cloned().collect::<Vec<_>>();
    let (olds, news) = (rows(old), rows(new));
    let (Some((_, before)), Some((_, after))) = (olds.split_first(), news.split_first()) else { return false };
    let distinct: HashSet<u64> = olds.iter().chain(&news).map(|row| row.content).collect();
    olds.len() + news.len() - distinct.len() == 1 + overlap::length(before, after, false)
        && overlap::are_titled(&news.iter().collect::<Vec<_>>())
}
