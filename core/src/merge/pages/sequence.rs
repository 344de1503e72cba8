//! Whether what a pager led to is the next page, repeats an earlier one or is not the list at all.

use foldhash::HashSet;

use super::turn::{Scope, Survey, Turn};
use crate::dom::Element;
use crate::merge::tabs;
use crate::merge::tree::{Item, SHORT, hash, holds, main_list, size};
use crate::rules::{Note, Reading, Rules, Sense};

pub enum Verdict {
    /// A page of the list, and whether it repeats one that is held.
    Page(Turn, bool),
    /// The rows are gone and nothing has come in their place yet.
    Empty,
    /// One page past the last, which says that there is nothing to list.
    End,
    Foreign,
}

#[derive(Default)]
pub struct Pages {
    /// Fingerprints of the lists held, each with the tab under which it was shown.
    seen: HashSet<u64>,
    has_lists: bool,
    has_single_rows: bool,
    has_twins: bool,
    lies_in_landmark: bool,
}

impl Pages {
    /// `latest` is the page as it was left, and `landing` as it was before anything on it was opened.
    pub fn judge(&mut self, landing: &Element, latest: &Element, new: &Element, rules: &Rules) -> Verdict {
        let (turn, direct) = self.survey(latest, new, rules);
        let from_landing = (landing.digest() != latest.digest()).then(|| self.survey(landing, new, rules).1);
        let surveys: Vec<_> =
            [(&direct, latest)].into_iter().chain(from_landing.iter().map(|s| (s, landing))).collect();
        if surveys.iter().all(|(survey, old)| is_foreign(survey, old, new)) {
            return if is_past_the_end(&direct, latest, new, rules) { Verdict::End } else { Verdict::Foreign };
        }
        if direct.found_nothing() && surveys.iter().all(|(survey, _)| lost_rows(survey).len() > 1) {
            return Verdict::Empty;
        }
        let is_held = |survey| fingerprints(survey, 1, new).iter().all(|list| self.seen.contains(list));
        let repeats = surveys.iter().any(|(survey, _)| is_held(survey))
            || from_landing.as_ref().is_some_and(|survey| was_loaded_into(latest, survey));
        for (survey, old) in surveys {
            self.seen.extend(fingerprints(survey, 0, old).into_iter().chain(fingerprints(survey, 1, new)));
            self.has_lists |= !survey.lists.is_empty();
            self.has_single_rows |= survey.scope == Scope::SingleRows;
            self.has_twins |= survey.has_twins;
            self.lies_in_landmark |= survey.scope == Scope::Landmarks;
        }
        Verdict::Page(turn, repeats)
    }

    fn survey(&self, old: &Element, new: &Element, rules: &Rules) -> (Turn, Survey) {
        let (turn, survey) = self.survey_content(old, new, rules);
        if !survey.found_nothing() || (self.has_lists || self.has_single_rows) && !self.lies_in_landmark {
            return (turn, survey);
        }
        let (wider_turn, wider) = Survey::of(old, new, Scope::Landmarks, self.has_twins, rules);
        if wider.lists.is_empty() { (turn, survey) } else { (wider_turn, wider) }
    }

    fn survey_content(&self, old: &Element, new: &Element, rules: &Rules) -> (Turn, Survey) {
        let compare = |scope| Survey::of(old, new, scope, self.has_twins, rules);
        let (mut turn, mut survey) = compare(Scope::BesideFacets);
        // With no other list to filter, they are the list.
        if survey.has_facets && survey.lists.is_empty() && lost_rows(&survey).len() < 2 {
            (turn, survey) = compare(Scope::Content);
        }
        // Once pages are known to hold lists, one that differs in digits alone is the same page, a moment later.
        let is_same_page = self.has_lists && survey.gained.is_empty() && survey.lost.is_empty();
        if is_same_page || !survey.lists.is_empty() {
            return (turn, survey);
        }
        let (single_turn, single) = compare(Scope::SingleRows);
        // A list that went away may have been part of the one row, if another such row has come.
        let is_replaced = |row: &Item| {
            let is_like = |other: &Item| other.signature() == row.signature() || other.is_like(row);
            !row.row && !row.is_list() && single.gained.iter().take(8).any(is_like)
        };
        let goes_on = self.has_single_rows || new.summary().holds(holds::PAGER);
        if lost_rows(&survey).len() < 2 || goes_on && single.lost.iter().any(is_replaced) {
            (single_turn, single)
        } else {
            (turn, survey)
        }
    }
}

/// Whether the page that was left had already been extended by all the new rows, as when it has a load-more as well.
fn was_loaded_into(latest: &Element, survey: &Survey) -> bool {
    fn strike_off(element: &Element, rows: &mut HashSet<u64>) {
        rows.remove(&element.summary().words);
        element.elements().for_each(|child| strike_off(child, rows));
    }
    let Some(all) = survey.lists.iter().map(|list| &list.rows).max_by_key(|rows| rows.len()) else { return false };
    let mut rows: HashSet<u64> = all.iter().copied().collect();
    let are_distinct = rows.len() > 2 && rows.len() == all.len();
    strike_off(latest, &mut rows);
    are_distinct && rows.is_empty()
}

/// What tells a page from the others. `side` is 0 for the old page of the survey, and 1 for the new.
fn fingerprints(survey: &Survey, side: usize, page: &Element) -> Vec<u64> {
    // Beside a list, only a new heading makes a new page: adverts and suggestions differ on every load.
    let counts = |item: &&Item| survey.lists.is_empty() || matches!(item.tag(), "h1" | "h2" | "h3");
    let loose: Vec<_> = [&survey.lost, &survey.gained][side].iter().filter(counts).map(|item| item.content).collect();
    let (loose, tab) = ((!loose.is_empty()).then(|| hash(loose)), tabs::selection(page));
    survey.lists.iter().map(|list| list.fingerprints[side]).chain(loose).map(|part| hash((tab, part))).collect()
}

/// The largest list that the old page has and the new one lacks.
fn lost_rows(survey: &Survey) -> Vec<Item> {
    main_list(survey.lost.clone(), |item| !item.is_list_item() && survey.scope != Scope::SingleRows)
}

fn is_foreign(survey: &Survey, old: &Element, new: &Element) -> bool {
    let has_pager = new.summary().holds(holds::PAGER);
    // Error pages have paragraphs too.
    if survey.lists.iter().any(|list| !list.is_prose || has_pager) {
        return false;
    }
    if !has_pager && asks_for_password(old, new) {
        return true;
    }
    let rows = lost_rows(survey);
    if survey.found_nothing() || has_pager && size(&survey.gained) > 5 * SHORT {
        return false;
    }
    let [model, _, ..] = rows.as_slice() else {
        let shrank = 4 * new.summary().size < old.summary().size && new.summary().size < 5 * SHORT;
        return survey.shared == 0 && survey.lists.is_empty() && !has_pager && shrank;
    };
    !survey.gained.iter().any(|item| holds_row_like(item, model))
}

fn asks_for_password(old: &Element, new: &Element) -> bool {
    let is_password = |element: &Element| element.tag == "input" && element.has_token("type", "password");
    new.find(&is_password).is_some() && old.find(&is_password).is_none()
}

/// Whether a short notice such as "No orders found" stands in place of the list, and speaks of no failure or account.
fn is_past_the_end(survey: &Survey, old: &Element, new: &Element, rules: &Rules) -> bool {
    let texts = || survey.gained.iter().flat_map(Item::texts);
    let says_none = |words: Reading| words.has(Sense::END) || words.first.has(Sense::NO) && words.has(Sense::ITEMS);
    let refuses = |text: String| {
        rules.read(&text).has(Sense::FAILED | Sense::PROMO) || rules.notes(&text).has(Note::DENIED | Note::REFUSAL)
    };
    size(&survey.gained) <= 8 * SHORT
        && !asks_for_password(old, new)
        && texts().any(|text| says_none(rules.read(&text)))
        && !texts().any(refuses)
}

/// The rows may have moved into another wrapper.
fn holds_row_like(item: &Item, model: &Item) -> bool {
    let is_telling = model.classes != 0 || model.parts != 0 || model.is_list_item();
    is_telling && item.is_like(model) && (item.classes & model.classes != 0 || item.parts == model.parts)
        || item.children().iter().any(|child| holds_row_like(child, model))
}
