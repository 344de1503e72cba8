//! Takes in the next page of a pager, unless it repeats an earlier one or is not the list at all.

use foldhash::HashSet;

use super::change::{self, Reading};
use super::gist::{Gist, SHORT, hash, holds};
use super::item::{self, Item};
use super::kept::{Entry, Fate, Intake};
use super::turn::{Step, Survey, Turn};
use super::{revival, tabs, words};
use crate::dom::Element;

pub enum Verdict {
    Next(Turn),
    Repeat(Turn),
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
    pub fn judge(&mut self, landing: &Element, latest: &Element, new: &Element) -> Verdict {
        let (turn, direct) = self.survey(latest, new);
        let from_landing = (landing.digest() != latest.digest()).then(|| self.survey(landing, new).1);
        let surveys: Vec<_> =
            [(&direct, latest)].into_iter().chain(from_landing.iter().map(|s| (s, landing))).collect();
        if surveys.iter().all(|(survey, old)| is_foreign(survey, old, new)) {
            return if is_past_the_end(&direct, latest, new) { Verdict::End } else { Verdict::Foreign };
        }
        if direct.lists.is_empty()
            && direct.gained.is_empty()
            && surveys.iter().all(|(survey, _)| lost_rows(survey).len() > 1)
        {
            return Verdict::Empty;
        }
        let prints = |survey: &Survey, side: usize, page: &Element| -> Vec<u64> {
            // Beside a list, only a new heading makes a new page: adverts and suggestions differ on every load.
            let counts = |item: &&Item| survey.lists.is_empty() || matches!(item.tag(), "h1" | "h2" | "h3");
            let loose: Vec<_> =
                [&survey.lost, &survey.gained][side].iter().filter(counts).map(|item| item.gist.content).collect();
            let loose = (!loose.is_empty()).then(|| hash(loose));
            let tab = tabs::selection(page);
            survey.lists.iter().map(|list| list.prints[side]).chain(loose).map(|print| hash((tab, print))).collect()
        };
        let repeats =
            surveys.iter().any(|(survey, _)| prints(survey, 1, new).iter().all(|print| self.seen.contains(print)));
        for (survey, old) in surveys {
            self.seen.extend(prints(survey, 0, old).into_iter().chain(prints(survey, 1, new)));
            self.has_lists |= !survey.lists.is_empty();
            self.has_single_rows |= survey.single_rows;
            self.has_twins |= survey.has_twins;
            self.lies_in_landmark |= survey.enters_landmarks;
        }
        if repeats { Verdict::Repeat(turn) } else { Verdict::Next(turn) }
    }

    fn survey(&self, old: &Element, new: &Element) -> (Turn, Survey) {
        let (turn, survey) = self.survey_content(old, new);
        let is_found = !survey.lists.is_empty() || !survey.gained.is_empty();
        if is_found || (self.has_lists || self.has_single_rows) && !self.lies_in_landmark {
            return (turn, survey);
        }
        let mut wider = Survey { enters_landmarks: true, has_twins: self.has_twins, ..Survey::default() };
        let wider_turn = wider.compare(old, new);
        if wider.lists.is_empty() { (turn, survey) } else { (wider_turn, wider) }
    }

    fn survey_content(&self, old: &Element, new: &Element) -> (Turn, Survey) {
        let blank = || Survey { has_twins: self.has_twins, ..Survey::default() };
        let mut survey = Survey { allows_facets: true, ..blank() };
        let mut turn = survey.compare(old, new);
        // With no other list to filter, they are the list.
        if survey.has_facets && survey.lists.is_empty() && lost_rows(&survey).len() < 2 {
            survey = blank();
            turn = survey.compare(old, new);
        }
        // Once pages are known to hold lists, one that differs in digits alone is the same page, a moment later.
        let is_same_page = self.has_lists && survey.gained.is_empty() && survey.lost.is_empty();
        if is_same_page || !survey.lists.is_empty() {
            return (turn, survey);
        }
        let mut single = Survey { single_rows: true, ..blank() };
        let single_turn = single.compare(old, new);
        // A list that went away may have been part of the one row, if another such row has come.
        let is_replaced = |row: &Item| {
            let is_container = matches!(row.tag(), "ul" | "ol" | "dl" | "table" | "tbody");
            !row.row
                && !is_container
                && single.gained.iter().take(8).any(|other| other.signature() == row.signature() || other.is_like(row))
        };
        let goes_on = self.has_single_rows || Gist::of(new).holds(holds::PAGER);
        if lost_rows(&survey).len() < 2 || goes_on && single.lost.iter().any(is_replaced) {
            (single_turn, single)
        } else {
            (turn, survey)
        }
    }
}

/// The largest list that the old page has and the new one lacks.
fn lost_rows(survey: &Survey) -> Vec<Item> {
    let (rows, others): (Vec<_>, Vec<_>) = survey.lost.iter().cloned().partition(|item| item.row);
    let inner = others.iter().filter(|item| !item.is_list_item() && !survey.single_rows).filter_map(Item::element);
    inner.map(|element| item::main_list(element)).chain([rows]).max_by_key(|rows| item::size(rows)).unwrap_or_default()
}

fn is_foreign(survey: &Survey, old: &Element, new: &Element) -> bool {
    let has_pager = Gist::of(new).holds(holds::PAGER);
    // Error pages have paragraphs too.
    if survey.lists.iter().any(|list| !list.is_prose || has_pager) {
        return false;
    }
    if !has_pager && asks_for_password(old, new) {
        return true;
    }
    let rows = lost_rows(survey);
    if survey.gained.is_empty() && survey.lists.is_empty() || has_pager && item::size(&survey.gained) > 5 * SHORT {
        return false;
    }
    let [model, _, ..] = rows.as_slice() else {
        let shrank = 4 * Gist::of(new).size < Gist::of(old).size && Gist::of(new).size < 5 * SHORT;
        return survey.shared == 0 && survey.lists.is_empty() && !has_pager && shrank;
    };
    !survey.gained.iter().any(|item| holds_row_like(item, model))
}

fn asks_for_password(old: &Element, new: &Element) -> bool {
    let is_password = |element: &Element| element.tag == "input" && element.has_token("type", "password");
    new.find(&is_password).is_some() && old.find(&is_password).is_none()
}

/// Whether a short notice that there are no results stands in place of the list.
fn is_past_the_end(survey: &Survey, old: &Element, new: &Element) -> bool {
    item::size(&survey.gained) <= 8 * SHORT
        && !asks_for_password(old, new)
        && words::says_no_results(&survey.gained.iter().flat_map(Item::texts).collect::<Vec<_>>())
}

/// The rows may have moved into another wrapper.
fn holds_row_like(item: &Item, model: &Item) -> bool {
    let is_telling = model.gist.classes != 0 || model.gist.parts != 0 || model.is_list_item();
    is_telling
        && item.is_like(model)
        && (item.gist.classes & model.gist.classes != 0 || item.gist.parts == model.gist.parts)
        || item.element().is_some_and(|element| item::items(element).iter().any(|child| holds_row_like(child, model)))
}

/// Carries out a turn. A page that `repeats` is followed, since later views build on it, but adds nothing.
pub fn update(entry: &mut Entry, new: &Item, turn: Turn, repeats: bool, intake: &mut Intake) {
    entry.update(new, &intake.base.clone(), |children, _, parent| {
        let mut new = item::items(parent);
        let has_rows = turn.steps.iter().any(|step| matches!(step, Step::Row));
        let fate = |step: &Step| match *step {
            Step::Stays(was) | Step::Inside(was, _) => Some(Fate::Continues(children.live[was])),
            Step::Replaces(was) if children.entries[children.live[was]].holds_retired() => {
                Some(Fate::Continues(children.live[was]))
            }
            Step::Replaces(was) => Some(Fate::Replaces(children.live[was])),
            Step::Row => Some(if repeats { Fate::Echoes } else { Fate::New }),
            Step::Recounts => Some(Fate::Echoes),
            Step::New => None,
        };
        let mut fates: Vec<_> = turn.steps.iter().map(fate).collect();
        if !has_rows {
            revival::revive(children, &new, &mut fates, false);
        }
        let fresh = |item: &Item| if repeats && !item.is_pager() { Fate::Echoes } else { Fate::New };
        let fates: Vec<_> = fates.iter().zip(&new).map(|(fate, item)| fate.unwrap_or_else(|| fresh(item))).collect();
        let stays: HashSet<_> =
            fates.iter().filter_map(|fate| if let Fate::Continues(at) = fate { Some(*at) } else { None }).collect();
        for (&at, is_pager) in children.live.iter().zip(turn.pagers).filter(|(at, _)| !stays.contains(at)) {
            let entry = &mut children.entries[at];
            (entry.sealed, entry.echo) = (true, entry.echo || is_pager && !entry.holds_retired());
            // The rules and blank rows between the rows are part of the list.
            entry.item.row |= has_rows && matches!(entry.item.tag(), "hr" | "br" | "dd");
        }
        for (item, step) in new.iter_mut().zip(&turn.steps) {
            item.row |= matches!(step, Step::Row) && item.can_be_row() && turn.steps.len() == 1;
        }
        children.apply(parent, &new, &fates, intake);
        for (at, step) in turn.steps.into_iter().enumerate().filter(|&(at, _)| matches!(fates[at], Fate::Continues(_)))
        {
            let entry = &mut children.entries[children.live[at]];
            match step {
                Step::Inside(_, turn) => update(entry, &new[at], turn, repeats, intake),
                _ => change::update(entry, &new[at], Reading::default(), intake),
            }
        }
    });
}
