//! Takes in the next page of a pager: its rows follow those held, and what every page has is held once.

mod counter;
mod facets;
mod listing;
mod overlap;
mod sequence;
mod turn;

use foldhash::HashSet;

pub use self::sequence::{Pages, Verdict};
use self::turn::{Step, Turn};
use super::align::find_reappeared;
use super::in_place::{self, Reading};
use super::tree::{Entry, Fate, Intake, Item, entry_of, items};

/// Carries out a turn. A page that `repeats` is followed, since later views build on it, but adds nothing.
pub fn update(entry: &mut Entry, new: &Item, turn: Turn, repeats: bool, intake: &mut Intake) {
    entry.update(new, &intake.base.clone(), |children, _, parent| {
        let mut new = items(parent);
        let has_rows = turn.steps.iter().any(|step| matches!(step, Step::Row));
        let fate = |step: &Step| match *step {
            Step::Stays(was) | Step::Inside(was, _) => Some(Fate::Continues(children.live[was])),
            Step::Replaces(was) if children.entries[children.live[was]].holds_retired() => {
                Some(Fate::Continues(children.live[was]))
            }
            Step::Replaces(was) => Some(Fate::Replaces(children.live[was])),
            Step::Row => Some(if repeats { Fate::Duplicate } else { Fate::New }),
            Step::Recounts => Some(Fate::Duplicate),
            Step::New => None,
        };
        let mut fates: Vec<_> = turn.steps.iter().map(fate).collect();
        if !has_rows {
            find_reappeared(children, &new, &mut fates, false);
        }
        let stays: HashSet<_> = fates.iter().filter_map(entry_of).collect();
        let fresh = |item: &Item| if repeats && !item.is_pager(intake.rules) { Fate::Duplicate } else { Fate::New };
        let fates: Vec<_> = fates.iter().zip(&new).map(|(fate, item)| fate.unwrap_or_else(|| fresh(item))).collect();
        for (&at, is_pager) in children.live.iter().zip(turn.pagers).filter(|(at, _)| !stays.contains(at)) {
            let entry = &mut children.entries[at];
            (entry.sealed, entry.duplicate) = (true, entry.duplicate || is_pager && !entry.holds_retired());
            // The rules and blank rows between the rows are part of the list.
            entry.item.row |= has_rows && matches!(entry.item.tag(), "hr" | "br" | "dd");
        }
        for (item, step) in new.iter_mut().zip(&turn.steps) {
            item.row |= matches!(step, Step::Row) && item.can_be_row() && turn.steps.len() == 1;
        }
        children.apply(parent, &new, &fates, intake);
        for (at, step) in (0..).zip(turn.steps).filter(|&(at, _)| matches!(fates[at], Fate::Continues(_))) {
            let entry = &mut children.entries[children.live[at]];
            match step {
                Step::Inside(_, turn) => update(entry, &new[at], turn, repeats, intake),
                _ => in_place::update(entry, &new[at], Reading::default(), intake),
            }
        }
    });
}
