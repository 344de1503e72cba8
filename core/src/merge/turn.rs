//! Compares two pages of a pager, to find the list that was replaced and the furniture around it.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::gist::{Gist, SHORT, hash, holds};
use super::item::{self, Item};
use super::pairing::{Labels, Pairing};
use super::statement::Statement;
use super::{facets, words};
use crate::dom::Element;

/// What becomes of one item of the new page. The numbers are indices of the old page's items.
pub enum Step {
    /// The same thing on both pages.
    Stays(usize),
    /// The pager, in its new state.
    Replaces(usize),
    /// The same container, with changes inside.
    Inside(usize, Turn),
    /// Facets that were counted again. The first page's counts cover the whole list, so they stand.
    Recounts,
    /// A row of the new page.
    Row,
    /// Other content of the new page.
    New,
}

/// The steps for the children of one element.
pub struct Turn {
    pub steps: Vec<Step>,
    /// Which old items are the pager or parts of it.
    pub pagers: Vec<bool>,
}

/// A list whose rows were replaced or added to.
pub struct List {
    /// Fingerprints of the old rows and of the new.
    pub prints: [u64; 2],
    pub is_prose: bool,
}

#[derive(Default)]
pub struct Survey {
    /// No list was found, so a page holds one row, which may differ from the next in its digits alone.
    pub single_rows: bool,
    /// Whether to look for facets, and whether any were found.
    pub allows_facets: bool,
    pub has_facets: bool,
    pub lists: Vec<List>,
    /// Content outside those lists that only the old page has, and only the new.
    pub lost: Vec<Item>,
    pub gained: Vec<Item>,
    /// Bytes of content on both pages.
    pub shared: usize,
}

/// One page's items, and which of them could be content that the pager turned.
struct Side {
    items: Vec<Item>,
    pagers: Vec<bool>,
}

impl Side {
    fn of(element: &Element) -> Self {
        let items = item::items(element);
        let mut pagers: Vec<bool> = items.iter().map(Item::is_pager).collect();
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
        Self { items, pagers }
    }

    fn is_content(&self, at: usize) -> bool {
        let item = &self.items[at];
        !self.pagers[at] && (item.row || !item.gist.is_disposable()) && !item.is_landmark()
    }

    fn content(&self) -> impl DoubleEndedIterator<Item = (usize, &Item)> {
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
    fn print(&self, tag: &str) -> u64 {
        let rows: Vec<_> = self.content().map(|(_, item)| item).filter(|item| item.row || item.tag() == tag).collect();
        let by_words = rows.iter().any(|row| row.gist.words != rows[0].gist.words);
        hash(rows.iter().map(|row| if by_words { row.gist.words } else { row.gist.content }).collect::<Vec<_>>())
    }
}

impl Survey {
    pub fn compare(&mut self, old: &Element, new: &Element) -> Turn {
        let (old, mut new) = (Side::of(old), Side::of(new));
        // The last page may have a single row.
        if let Some(model) = old.items.iter().find(|item| item.row) {
            new.items
                .iter_mut()
                .for_each(|item| item.row |= item.gist.substance == 0 && item.can_be_row() && item.is_like(model));
        }
        let mut pairing = Pairing::new(&old.items, &new.items);
        let mut rows = 0..0;
        if let Some((model, olds, news)) = find_list(&old, &new) {
            self.lists
                .push(List { prints: [old.print(model.tag()), new.print(model.tag())], is_prose: model.tag() == "p" });
            let kept = appended_to(&old.items[olds.clone()], &new.items[news.clone()]);
            olds.clone().for_each(|at| pairing.taken[at] = !old.pagers[at]);
            news.clone().for_each(|at| pairing.settled[at] = !new.pagers[at]);
            (0..kept).for_each(|at| pairing.join(olds.start + at, news.start + at));
            rows = news.clone();
            // What stands before the rows on one page is not what stands after them on the other.
            let same_side = |a: &Item, b: &Item| (a.at < old.items[olds.start].at) == (b.at < new.items[news.start].at);
            pairing.anywhere(Item::fingerprint, same_side);
            pairing.anywhere(|item| Some((item.signature(), item.gist.wording)), same_side);
            pairing.anywhere(|item| Some(item.signature()), same_side);
        } else {
            pairing.by_content(|_, _| true);
            pairing.by_markup(|a, b| a.role() != "tabpanel" || a.attr("id") == b.attr("id"));
        }

        let mut steps = Vec::new();
        for (at, item) in new.items.iter().enumerate() {
            let step = match pairing.partner[at] {
                Some(was) if old.pagers[was] && new.pagers[at] => Step::Replaces(was),
                Some(was) if rows.contains(&at) => Step::Stays(was),
                Some(was) => self.compare_pair(was, &old.items[was], item, !rows.is_empty()),
                None if rows.contains(&at) && !new.pagers[at] => Step::Row,
                None => Step::New,
            };
            if matches!(step, Step::New) {
                pairing.partner[at].inspect(|&was| pairing.taken[was] = false);
                self.gained.extend(new.is_content(at).then(|| item.clone()));
            }
            steps.push(step);
        }
        self.lost.extend(old.content().filter(|&(at, _)| !pairing.taken[at]).map(|(_, item)| item.clone()));
        Turn { steps, pagers: old.pagers }
    }

    fn compare_pair(&mut self, was: usize, a: &Item, b: &Item, beside_rows: bool) -> Step {
        if a.is_resource() || b.is_resource() {
            return if a.fingerprint() == b.fingerprint() { Step::Stays(was) } else { Step::New };
        }
        let is_same = a.gist.content == b.gist.content || a.gist.words == b.gist.words && a.gist.controls <= 1;
        if is_same || b.is_landmark() && a.is_landmark() || a.gist.is_disposable() && b.gist.is_disposable() {
            self.shared += b.gist.size;
            return Step::Stays(was);
        }
        if self.allows_facets && facets::are_recounted(a, b) {
            self.has_facets = true;
            return Step::Recounts;
        }
        if is_line(a) && is_line(b) && differ_in_digits(a, b) {
            let may_be_content = self.single_rows || beside_rows || b.tag().starts_with('h');
            let is_terse = !self.single_rows
                || b.text().split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() <= 2;
            if !may_be_content
                || is_counter(a, b) && (is_terse || Statement::read(&b.text()).is_some())
                || b.gist.holds(holds::TICKER) && !self.single_rows
            {
                return Step::Stays(was);
            }
        }
        let (Some(old), Some(new)) = (a.element(), b.element()) else { return Step::New };
        let is_frame = b.gist.holds(holds::PAGER) || b.is_cell() || matches!(b.tag(), "body" | "main");
        let is_list = matches!(b.tag(), "ul" | "ol" | "dl" | "table" | "tbody")
            || b.tag() != "a" && [old, new].iter().all(|e| e.elements().count() == 1) && !b.is_text_block();
        let is_single_row = self.single_rows && (b.is_list_item() || !is_list && b.attr("id").is_none());
        let is_passage = a.is_text_block() && b.is_text_block() && item::main_list(new).is_empty() && b.gist.size > 0;
        if !is_frame && (is_single_row || is_passage) {
            return Step::New;
        }
        Step::Inside(was, self.compare(old, new))
    }
}

/// A line of text, perhaps in wrappers, that is not a list of one row.
fn is_line(item: &Item) -> bool {
    let is_row = |element: &Element| matches!(element.tag.as_str(), "li" | "tr" | "dt" | "dd" | "article");
    let is_short = item.is_text_block() && item.gist.elements <= 6 || item.gist.loose <= 1 && item.gist.controls == 0;
    is_short && item.gist.elements <= 6 && item.element().is_none_or(|element| element.find(&is_row).is_none())
}

fn differ_in_digits(a: &Item, b: &Item) -> bool {
    a.gist.wording == b.gist.wording && b.gist.size <= 3 * SHORT && !b.gist.holds(holds::MEDIA)
}

/// "Page 2", "2 / 5" or "11-20 of 47", as against "Chapter 2".
fn is_counter(a: &Item, b: &Item) -> bool {
    let numbers = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty()).map(str::to_owned).collect()
    };
    let (text, before) = (b.text(), numbers(&a.text()));
    let now = numbers(&text);
    let same_total = now.len() > 1 && (now.last() == before.last() || now.len() == 3 && now[0] == before[0]);
    let is_time = now.len() > 1 && text.contains(':') && !b.row;
    differ_in_digits(a, b) && (words::mentions_page(&text) && b.gist.size <= SHORT + SHORT / 2 || same_total || is_time)
}

/// A row that stands for the list, and the span of the rows on the old page and on the new.
fn find_list<'a>(old: &'a Side, new: &'a Side) -> Option<(&'a Item, Range<usize>, Range<usize>)> {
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
    // Where no other row repeats, one that has a title of its own is the same row.
    let repeated = new.content().count() + old.content().count()
        - old.content().chain(new.content()).map(|(_, item)| item.gist.content).collect::<HashSet<_>>().len();
    let is_lone_title = |row: &Item| {
        let is_title =
            |part: &&Arc<Element>| matches!(part.tag.as_str(), "h2" | "h3" | "h4") && Gist::of(part).size >= 8;
        repeated == 1 && fresh.len() >= 4 && row.element().is_some_and(|row| row.elements().any(|part| is_title(&part)))
    };
    let is_fixed = |a: &Item, b: &Item| {
        if a.gist.content != b.gist.content {
            let is_line = !b.is_list_item() && b.is_text_block() && b.gist.wording != 0 && fresh.len() > 1;
            return is_line && differ_in_digits(a, b) && labels.agree(a, b) && is_counter(a, b);
        }
        let is_header = b.tag() == "tr" && b.element().is_some_and(|row| row.elements().all(|cell| cell.tag == "th"));
        let stands_out = b.attr("class").is_some() && !fresh_classes.contains(&(b.tag(), b.attr("class")));
        let is_telling = b.gist.holds(holds::LINK) || is_lone_title(b) || b.tag() == "p" && b.gist.classes == 0;
        is_header
            || (stands_out || is_telling)
                && fresh.iter().any(|item| item.is_like(b))
                && !matches!(b.tag(), "dt" | "dd")
                && labels.agree(a, b)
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

/// How many rows the new page carries over, if the pager appends.
fn appended_to(old: &[Item], new: &[Item]) -> usize {
    let same = old.iter().zip(new).filter(|(a, b)| a.gist.content == b.gist.content).count();
    if new.len() > old.len() && 4 * same > 3 * old.len() { old.len() } else { 0 }
}
