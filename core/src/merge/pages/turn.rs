//! Compares two pages of a pager, to find the list that was replaced and the furniture around it.

use super::counter::{differ_in_digits, is_counter};
use super::listing::{Side, find_list};
use super::{facets, overlap};
use crate::dom::Element;
use crate::list::Count;
use crate::merge::align::Pairing;
use crate::merge::tree::{Item, holds};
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
    /// Which old items are the pager or parts of it, or otherwise go with their page.
    pub pagers: Vec<bool>,
}

/// A list whose rows were replaced or added to.
pub struct List {
    /// Fingerprints of the old rows and of the new.
    pub fingerprints: [u64; 2],
    pub is_prose: bool,
    /// The words of each new row.
    pub rows: Vec<u64>,
}

/// Where a survey looks for the list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Content,
    /// In the content, but not in facets that were counted again.
    BesideFacets,
    /// No list was found, so a page holds one row, which may differ from the next in its digits alone.
    SingleRows,
    /// Nothing else differs, so the list may lie in what passes for a sidebar, a menu or a header.
    Landmarks,
}

#[derive(Default)]
pub struct Survey {
    pub scope: Scope,
    pub has_facets: bool,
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
    pub fn of(old: &Element, new: &Element, scope: Scope, has_twins: bool, rules: &Rules) -> (Turn, Self) {
        let mut survey = Self { scope, has_twins, ..Self::default() };
        (survey.compare(old, new, rules), survey)
    }

    pub fn found_nothing(&self) -> bool {
        self.lists.is_empty() && self.gained.is_empty()
    }

    fn compare(&mut self, old: &Element, new: &Element, rules: &Rules) -> Turn {
        let [mut old, mut new] = [old, new].map(|page| Side::of(page, self.scope == Scope::Landmarks, rules));
        let preloads = old.drop_preloads(&new);
        // The last page may have a single row.
        if let Some(model) = old.items.iter().find(|item| item.row) {
            for item in &mut new.items {
                item.row |= item.substance == 0 && item.can_be_row() && item.is_like(model);
            }
        }
        let mut pairing = Pairing::new(&old.items, &new.items);
        preloads.into_iter().for_each(|at| pairing.taken[at] = true);
        let mut rows = 0..0;
        if let Some((model, olds, news)) = find_list(&old, &new, rules) {
            let fingerprints = [old.fingerprint(model.tag(), &olds), new.fingerprint(model.tag(), &news)];
            let (before, after) = (&old.items[olds.clone()], &new.items[news.clone()]);
            self.lists.push(List {
                fingerprints,
                is_prose: model.tag() == "p",
                rows: after.iter().filter(|item| item.row).map(|row| row.words).collect(),
            });
            self.has_twins |= overlap::has_twins(before) || overlap::has_twins(after);
            let carried =
                if appends(before, after) { before.len() } else { overlap::length(before, after, self.has_twins) };
            olds.clone().for_each(|at| pairing.taken[at] |= !old.pagers[at]);
            news.clone().for_each(|at| pairing.settled[at] = !new.pagers[at]);
            (0..carried).for_each(|at| pairing.join(olds.end - carried + at, news.start + at));
            rows = news.clone();
            // What stands before the rows on one page is not what stands after them on the other.
            let same_side = |a: &Item, b: &Item| (a.at < old.items[olds.start].at) == (b.at < new.items[news.start].at);
            pairing.anywhere(Item::fingerprint, same_side);
            pairing.anywhere(|item| Some((item.signature(), item.wording)), same_side);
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
                Some(was) => self.compare_pair(was, &old.items[was], item, !rows.is_empty(), rules),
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

    fn compare_pair(&mut self, was: usize, a: &Item, b: &Item, beside_rows: bool, rules: &Rules) -> Step {
        if a.is_resource() || b.is_resource() {
            return if a.fingerprint() == b.fingerprint() { Step::Stays(was) } else { Step::New };
        }
        let is_same = a.content == b.content || a.words == b.words && a.controls <= 1;
        let is_furniture = self.scope != Scope::Landmarks && a.is_landmark() && b.is_landmark();
        if is_same || is_furniture || a.is_disposable() && b.is_disposable() {
            self.shared += b.size;
            return Step::Stays(was);
        }
        if self.scope == Scope::BesideFacets && facets::are_recounted(a, b) {
            self.has_facets = true;
            return Step::Recounts;
        }
        let single_rows = self.scope == Scope::SingleRows;
        if is_line(a) && is_line(b) && differ_in_digits(a, b) {
            let may_be_content = single_rows || beside_rows || b.tag().starts_with('h');
            let words = b.text().split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
            let is_terse = !single_rows || words <= 2;
            let counts_rows = || matches!(Count::read(&b.text(), rules), Some(Count::Rows(_)));
            let is_clock = b.holds(holds::TICKER) && !single_rows;
            if !may_be_content || is_clock || is_counter(a, b, rules) && (is_terse || counts_rows()) {
                return Step::Stays(was);
            }
        }
        let (Some(old), Some(new)) = (a.element(), b.element()) else { return Step::New };
        let is_frame = b.holds(holds::PAGER) || b.is_cell() || matches!(b.tag(), "body" | "main");
        let is_list =
            b.is_list() || b.tag() != "a" && [old, new].iter().all(|e| e.elements().count() == 1) && !b.is_text_block();
        let is_single_row = single_rows && (b.is_list_item() || !is_list && b.attr("id").is_none());
        let is_passage = a.is_text_block() && b.is_text_block() && b.main_list().is_empty() && b.size > 0;
        if !is_frame && (is_single_row || is_passage) {
            return Step::New;
        }
        Step::Inside(was, self.compare(old, new, rules))
    }
}

/// A line of text, perhaps in wrappers, that is not a list of one row.
fn is_line(item: &Item) -> bool {
    let is_row = |element: &Element| matches!(element.tag.as_str(), "li" | "tr" | "dt" | "dd" | "article");
    let is_short = item.is_text_block() || item.loose <= 1 && item.controls == 0;
    is_short && item.elements <= 6 && item.element().is_none_or(|element| element.find(&is_row).is_none())
}

/// Whether the new page carries all the old rows over.
fn appends(old: &[Item], new: &[Item]) -> bool {
    let same = old.iter().zip(new).filter(|(a, b)| a.content == b.content).count();
    new.len() > old.len() && 4 * same > 3 * old.len()
}
