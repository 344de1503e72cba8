//! Compares two pages of a pager, to find the list that was replaced and the furniture around it.

use super::gist::{SHORT, holds};
use super::item::{self, Item};
use super::listing::{Side, find_list};
use super::pairing::Pairing;
use super::{facets, overlap, words};
use crate::dom::Element;
use crate::list::Count;
use crate::rules::Rules;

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
    /// Nothing else differs, so the list may lie in what passes for a sidebar, a menu or a header.
    pub enters_landmarks: bool,
    /// A page has shown two equal rows.
    pub has_twins: bool,
    pub lists: Vec<List>,
    /// Content outside those lists that only the old page has, and only the new.
    pub lost: Vec<Item>,
    pub gained: Vec<Item>,
    /// Bytes of content on both pages.
    pub shared: usize,
}

impl Survey {
    pub fn compare(&mut self, old: &Element, new: &Element) -> Turn {
        let (old, mut new) = (Side::of(old, self.enters_landmarks), Side::of(new, self.enters_landmarks));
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
            let (before, after) = (&old.items[olds.clone()], &new.items[news.clone()]);
            self.has_twins |= overlap::has_twins(before) || overlap::has_twins(after);
            let carried =
                if appends(before, after) { before.len() } else { overlap::length(before, after, self.has_twins) };
            olds.clone().for_each(|at| pairing.taken[at] = !old.pagers[at]);
            news.clone().for_each(|at| pairing.settled[at] = !new.pagers[at]);
            (0..carried).for_each(|at| pairing.join(olds.end - carried + at, news.start + at));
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
        let is_furniture = !self.enters_landmarks && a.is_landmark() && b.is_landmark();
        if is_same || is_furniture || a.gist.is_disposable() && b.gist.is_disposable() {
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
                || is_counter(a, b)
                    && (is_terse || matches!(Count::read(&b.text(), &Rules::default()), Some(Count::Rows(_))))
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

pub fn differ_in_digits(a: &Item, b: &Item) -> bool {
    a.gist.wording == b.gist.wording && b.gist.size <= 3 * SHORT && !b.gist.holds(holds::MEDIA)
}

/// "Page 2", "2 / 5" or "11-20 of 47", as against "Chapter 2".
pub fn is_counter(a: &Item, b: &Item) -> bool {
    let numbers = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty()).map(str::to_owned).collect()
    };
    let (text, before) = (b.text(), numbers(&a.text()));
    let now = numbers(&text);
    let same_total = now.len() > 1 && (now.last() == before.last() || now.len() == 3 && now[0] == before[0]);
    let is_time = now.len() > 1 && text.contains(':') && !b.row;
    differ_in_digits(a, b) && (words::mentions_page(&text) && b.gist.size <= SHORT + SHORT / 2 || same_total || is_time)
}

/// Whether the new page carries all the old rows over.
fn appends(old: &[Item], new: &[Item]) -> bool {
    let same = old.iter().zip(new).filter(|(a, b)| a.gist.content == b.gist.content).count();
    new.len() > old.len() && 4 * same > 3 * old.len()
}
