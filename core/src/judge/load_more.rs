//! Controls that extend a list or a truncated text.

use super::address::Step;
use super::control::Control;
use super::parts::Pager;
use super::reason::{Opinion, Reason};
use super::surroundings::Follows;
use crate::outcome::Kind;
use crate::rules::{Mark, Reading, Sense};

/// How plainly a label asks for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wording {
    None,
    /// "More like this": only after a list.
    Loose,
    /// "More" alone, which is also what menus are called.
    Bare,
    /// "Show 20 more".
    Plain,
}

fn wording(words: &Reading) -> Wording {
    let (unknown, counted) = (words.unknown(), words.numbers > 0);
    let shows = words.has(Sense::SHOW);
    let things = words.has(Sense::ITEMS);
    if words.has(Sense::ELSEWHERE | Sense::END) || words.has(Sense::PAGE) && !shows && !words.has(Sense::LOAD_MORE) {
        Wording::None
    } else if words.has(Sense::LOAD_MORE) && unknown <= 5 {
        Wording::Plain
    } else if words.has(Sense::MORE | Sense::OLDER) {
        match unknown {
            0..=4 if shows => Wording::Plain,
            0 if things || counted => Wording::Plain,
            0 => Wording::Bare,
            1 | 2 if counted && (things || words.first != Sense::default()) => Wording::Plain,
            1..=3 if words.first.has(Sense::MORE | Sense::OLDER) => Wording::Loose,
            _ => Wording::None,
        }
    } else if shows && (words.has(Sense::ALL) && unknown <= 3 || things && unknown <= 1)
        || shows
            && words.has(Sense::NEXT | Sense::PREVIOUS)
            && (things || counted || words.has(Sense::PAGE))
            && unknown <= 1
        || words.has(Sense::EXPAND) && unknown <= 1
    {
        Wording::Plain
    } else if unknown == 0 && things && (counted && !words.has(Sense::NEXT) || words.has(Sense::ALL))
        || shows && counted && unknown <= 2 && !words.has(Sense::PAGE)
    {
        Wording::Loose
    } else {
        Wording::None
    }
}

fn best_wording(control: &Control) -> Wording {
    let label = &control.label;
    let named = (control.marks | label.icon).has(Mark::MORE) && label.spoken.words() <= 6;
    let by_name = if named && !label.has(Sense::ELSEWHERE | Sense::END) { Wording::Plain } else { Wording::None };
    wording(&label.spoken).max(wording(&label.written)).max(by_name)
}

pub fn may_extend(control: &Control) -> bool {
    best_wording(control) != Wording::None
}

pub fn judge(control: &Control) -> Opinion {
    let (label, around) = (&control.label, &control.around);
    if label.reads(|words| words.has(Sense::LESS) && words.unknown() <= 1 && !words.has(Sense::MORE | Sense::LOAD_MORE))
        && control.section.is_none_or(|section| section.is_open)
    {
        return Some(Err(Reason::AlreadyOpen));
    }
    let wording = best_wording(control);
    let after_list = around.follows == Follows::List;
    if wording == Wording::None || wording == Wording::Loose && !after_list {
        return None;
    }
    // "Next 50" beside "Previous 50", or "Older" beside "Newer", turns the page.
    let has_twin = |pager: Pager| {
        if label.has(Sense::PREVIOUS) {
            pager.has_next
        } else {
            pager.has_previous && label.has(Sense::NEXT | Sense::OLDER)
        }
    };
    if control.pager.is_some_and(has_twin) && !label.has(Sense::MORE | Sense::LOAD_MORE) {
        return None;
    }
    let only_asks_for_more = label.reads(|words| words.has(Sense::LOAD_MORE | Sense::MORE) && words.unknown() == 0);
    if control.jumps && !(only_asks_for_more && wording == Wording::Plain) {
        return Some(Err(Reason::Jump));
    }
    // In Czech, one word is both "more" and "next".
    if label.has(Sense::NEXT) && !label.has(Sense::SHOW) && around.widget.has(Mark::PAGER) {
        return None;
    }
    if let Some(section) = control.section.filter(|section| section.is_declared || section.is_titled) {
        let only_expands =
            !label.has(Sense::LOAD_MORE | Sense::MORE | Sense::ALL | Sense::OLDER) && label.has(Sense::EXPAND);
        if section.is_titled || only_expands || wording < Wording::Plain && !after_list {
            return None;
        }
        // A list's button may stay "expanded" while there is more to load.
        if section.is_open && !after_list {
            return Some(Err(Reason::AlreadyOpen));
        }
    }
    let is_icon = label.written.words() == 0;
    let overflows = wording < Wording::Plain && (is_icon || around.close.has(Mark::MENU | Mark::NAVIGATION));
    let in_chrome = around.in_navigation && !around.near.has(Mark::PAGER) && !(after_list && wording == Wording::Plain);
    Some(
        if label.has(Sense::MENU) && !label.has(Sense::ITEMS | Sense::LOAD_MORE)
            || around.in_menu
            || control.marks.has(Mark::MENU)
            || (control.marks | around.close).has(Mark::SHARE)
            || overflows
        {
            Err(Reason::Menu)
        } else if around.close.has(Mark::FILTER) || control.marks.has(Mark::FILTER) {
            Err(Reason::Filter)
        } else if let Some(step) = control.step {
            match step {
                // "Older posts" turns the page, where "Load more" usually keeps it.
                _ if label.has(Sense::OLDER) && !label.has(Sense::SHOW | Sense::LOAD_MORE) => return None,
                Step::Forward | Step::Onward => Ok(Kind::LoadMore),
                Step::Perhaps if around.near.has(Mark::FILTER) => Err(Reason::Filter),
                Step::Perhaps if around.in_navigation && !around.near.has(Mark::PAGER) => Err(Reason::Navigation),
                Step::Perhaps if after_list && label.has(Sense::MORE | Sense::LOAD_MORE) => Ok(Kind::LoadMore),
                _ => Err(Reason::OtherPage),
            }
        } else if in_chrome {
            Err(Reason::Navigation)
        } else if control.submits() && (around.follows == Follows::Fields || wording < Wording::Plain && !after_list) {
            Err(Reason::Form)
        } else {
            Ok(Kind::LoadMore)
        },
    )
}
