//! The way to the next page of the same list.

use super::address::{Step, leaves_page_open};
use super::control::Control;
use super::label::{Label, page_number};
use super::parts::Pager;
use super::reason::{Opinion, Reason};
use super::slides;
use super::surroundings::Follows;
use crate::list::{Evidence, Link};
use crate::markup::walk::{
    after, ancestors, attr, before, cell, cell_parts, children, holds_current, inside, is_set, levels, marks,
    stands_out,
};
use crate::markup::{Element, Page};
use crate::outcome::Kind;
use crate::rules::{Mark, Rules, Sense, numbers};

/// How far along its row a control's fellows are looked at, each way.
const REACH: usize = 12;
/// A pager says little. An ancestor with more text than this holds content too.
const LONGEST_PAGER: usize = 200;

fn says_next(label: &Label) -> bool {
    label.reads(|words| words.has(Sense::NEXT | Sense::OLDER) && words.unknown() <= 3)
}

fn is_gap(label: &Label) -> bool {
    matches!(label.name.as_str(), "..." | "…")
}

pub fn may_be_next(e: &impl Element, control: &Control, rules: &Rules) -> bool {
    let label = &control.label;
    control.rel_next
        || says_next(label)
        || label.has(Sense::PREVIOUS) && label.has(Sense::SHOW)
        || label.number.is_some()
        || is_gap(label)
        || (control.marks | label.icon).has(Mark::NEXT)
        || label.written.words() == 0 && label.icon.has(Mark::RIGHT | Mark::LEFT)
        || label.spoken.words() <= 3 && e.parent().is_some_and(|parent| marks(&parent, rules).has(Mark::NEXT))
}

impl Pager {
    pub fn of<E: Element>(e: &E, control: &Control, page: &Page) -> Self {
        let (cell, rules) = (cell(e), page.rules);
        let mut pager =
            Self { cell: if cell == *e { Mark::default() } else { marks(&cell, rules) }, ..Self::default() };
        pager.posts_back = attr(e, "href").contains("Page$") || attr(e, "onclick").contains("Page$");
        pager.has_more_slides = control.label.number.is_none() && slides::has_more(e, rules);
        pager.is_below_stepper = control.href.is_none() && says_next(&control.label) && is_below_stepper(e, rules);
        let earlier: Vec<E> = before(&cell).take(REACH).collect();
        let later: Vec<E> = after(&cell).take(REACH).collect();

        let texts = ancestors(e).take(4).map(|above| above.text(LONGEST_PAGER));
        for text in texts.take_while(|text| text.chars().count() < LONGEST_PAGER) {
            let words = rules.read(&text);
            pager.has_steps |= words.has(Sense::STEP) && words.numbers > 0;
            pager.has_previous |= words.has(Sense::PREVIOUS);
            pager.has_date |=
                words.numbers == 1 && words.unknown() == 1 && numbers(&text).all(|year| (1900..2100).contains(&year));
            pager.has_counter |=
                words.numbers > 0 && words.has(Sense::PAGE) || words.numbers >= 2 && words.unknown() <= 2;
        }
        let number_of = |cell: &E| {
            let text = cell.text(24);
            page_number(&text, rules.read(&text))
        };
        let mut row: Vec<(u32, E)> = Vec::new();
        for other in earlier.iter().rev().chain([&cell]).chain(&later) {
            match number_of(other) {
                Some(number) => row.push((number, other.clone())),
                // The numbers may have a wrapper of their own between the arrows.
                None if *other != cell && !pager.has_numbers => {
                    let inner = std::iter::successors(other.first_child(), E::next_sibling).take(3);
                    let inner: Vec<u32> = inner.filter_map(|part| number_of(&part)).collect();
                    pager.has_numbers = inner.windows(2).any(|pair| pair[0].checked_add(1) == Some(pair[1]));
                }
                None => {}
            }
        }
        pager.has_numbers |= row.windows(2).any(|pair| pair[0].0.checked_add(1) == Some(pair[1].0));

        let signs = |other: &E| {
            let sends_form = |part: &E| attr(part, "type") == "submit";
            let submit =
                cell_parts(other).find(|part| part.tag() == "form").and_then(|form| children(&form).find(sends_form));
            let label = Label::of(submit.as_ref().unwrap_or(other), rules);
            let named = cell_parts(other).fold(label.icon, |all, part| all | marks(&part, rules));
            (label, named)
        };
        if control.label.number.is_none() {
            for (label, named) in earlier.iter().take(2).chain(later.first()).map(signs) {
                pager.has_steps |= label.reads(|words| words.first.has(Sense::STEP));
                let is_next = label.has(Sense::NEXT) || named.has(Mark::NEXT | Mark::RIGHT);
                pager.has_next |=
                    is_next && !named.has(Mark::LAST) && !label.has(Sense::LAST) && label.spoken.unknown() <= 1;
            }
            pager.has_last =
                later.first().map(signs).is_some_and(|(label, named)| label.has(Sense::LAST) || named.has(Mark::LAST));
            let is_back =
                |(label, named): (Label, Mark)| label.has(Sense::PREVIOUS) || named.has(Mark::PREVIOUS | Mark::LEFT);
            pager.has_previous |= earlier.iter().take(3).chain(earlier.last()).map(signs).any(is_back);
        }
        if control.label.icon.has(Mark::LEFT | Mark::RIGHT) {
            let direction = std::iter::successors(Some(e.clone()), E::parent)
                .take(40)
                .find_map(|above| above.attr("dir").map(|dir| dir == "rtl"));
            // Some arrows are mirrored in right-to-left text and some are not, so go by its place in the row.
            pager.points_onward = if direction == Some(true) {
                !earlier.is_empty() && !later.iter().any(|other| number_of(other).is_some())
            } else {
                control.label.icon.has(Mark::RIGHT) && !control.label.icon.has(Mark::LEFT)
            };
        }
        pager.has_current = row.iter().any(|(_, other)| holds_current(other, rules));
        let current = current_of(&row, rules);
        pager.is_successor = is_successor(e, &cell, &control.label, &row, current);
        if let Some((current, _)) = current.filter(|(current, _)| row[0].1 == cell && row[0].0 < *current) {
            (pager.is_first, pager.is_unasked) = (true, leaves_page_open(page, control.href.as_deref(), *current));
        }
        pager
    }
}

fn is_below_stepper<E: Element>(e: &E, rules: &Rules) -> bool {
    let is_step = |part: &E| attr(part, "aria-current") == "step" || marks(part, rules).has(Mark::WIZARD);
    let is_stepper = |block: E| is_step(&block) || inside(&block, 6).iter().any(is_step);
    levels(e).take(4).any(|level| before(&level).take(6).any(is_stepper))
}

/// The number that is marked as the current page. A kit may give every control a class such as "active", which then
/// marks none of them.
fn current_of<'a, E: Element>(row: &'a [(u32, E)], rules: &Rules) -> Option<&'a (u32, E)> {
    let is_declared = |(_, cell): &&(u32, E)| cell_parts(cell).any(|part| is_set(&part, "aria-current"));
    let mut marked = row.iter().filter(|(_, cell)| holds_current(cell, rules));
    row.iter().find(is_declared).or_else(|| marked.next().filter(|_| marked.next().is_none()))
}

fn is_successor<E: Element>(e: &E, cell: &E, label: &Label, row: &[(u32, E)], current: Option<&(u32, E)>) -> bool {
    let is_live = |cell: &E| {
        cell_parts(cell).any(|part| {
            part.attr("disabled").is_none()
                && (part.attr("href").is_some() || matches!(part.tag(), "button" | "input") || part.is_clickable())
        })
    };
    let previous = match label.number {
        Some(own) => row.iter().find(|(number, _)| number.checked_add(1) == Some(own)).map(|(_, other)| other.clone()),
        None if is_gap(label) => {
            cell.previous_sibling().filter(|other| row.last().is_some_and(|(_, last)| last == other))
        }
        None => return false,
    };
    let Some(previous) = previous else {
        // The current page may be bare text before the link.
        let line = ancestors(e).take(4).find(|above| above.size() > e.size());
        let text = line.map(|line| line.text(LONGEST_PAGER)).unwrap_or_default();
        let mut earlier = numbers(&text).take_while(|number| Some(*number) != label.number);
        return text.len() < LONGEST_PAGER && earlier.any(|number| number.checked_add(1) == label.number);
    };
    if let Some((_, current)) = current {
        return *current == previous;
    }
    let others: Vec<E> = row.iter().map(|(_, other)| other.clone()).filter(|other| *other != previous).collect();
    // Of two buttons, either stands out from the other.
    !is_live(&previous) && is_live(cell) || others.len() > 1 && stands_out(&previous, &others)
}

impl Control {
    /// Where a load-more or a pager leads, if it is a link.
    pub fn next_link(&self) -> Option<Link> {
        // The chapters of a book count on in their addresses too, and their links give their titles.
        let is_titled = !self.is_same_path && (self.label.spoken.unknown() > 0 || self.label.spoken.words() > 2);
        let evidence = match self.step {
            Some(Step::Forward | Step::Onward) if !is_titled || self.pager.is_none_or(|pager| pager.has_numbers) => {
                Evidence::Address
            }
            Some(Step::Perhaps)
                if self.pager.is_none_or(|pager| pager.has_numbers || pager.has_counter && !is_titled) =>
            {
                Evidence::Address
            }
            Some(Step::Back) if self.label.number.is_none() => Evidence::Countdown,
            _ => Evidence::Pager,
        };
        Some(Link { url: self.href.clone().or(self.batch.clone())?, evidence })
    }

    /// For the way to a list's first page: whether the page's address leaves open which page it is.
    pub fn is_start_unasked(&self) -> bool {
        self.pager.is_some_and(|pager| pager.is_unasked)
    }

    /// How surely it leads to the very next page. When a pager offers several ways there, take the highest.
    pub fn next_page_rank(&self) -> u8 {
        let label = &self.label;
        match label.number {
            _ if self.rel_next => 5,
            // "Next 5 pages"
            None if label.has(Sense::PAGE) && label.spoken.numbers > 0 => 2,
            None if label.has(Sense::NEXT) || self.marks.has(Mark::NEXT) => 4,
            Some(_) if self.pager.is_some_and(|pager| pager.is_successor) => 3,
            None if label.icon.has(Mark::LAST) || is_gap(label) => 1,
            _ => 2,
        }
    }
}

pub fn judge(control: &Control) -> Opinion {
    let pager =
        control.pager.filter(|_| !control.section.is_some_and(|section| section.is_declared && section.is_titled))?;
    let (label, around) = (&control.label, &control.around);
    let own = control.marks | pager.cell;
    let named = own | label.icon;
    let is_worded = says_next(label);
    let is_numbered = label.number.is_some() || is_gap(label);
    let is_next = control.rel_next || is_worded || named.has(Mark::NEXT) && !is_numbered;
    if !is_next && !is_numbered && !pager.points_onward {
        return None;
    }

    let widget = Mark(own.0 & !Mark::CHOICE.0) | around.widget;
    // Some languages have one word for "article" and "articles".
    let is_single = label.has(Sense::SINGLE) && !label.has(Sense::PAGE | Sense::OLDER) && label.spoken.numbers == 0;
    let says_page = label.has(Sense::PAGE) || label.has(Sense::ITEMS) && !is_single || pager.posts_back;
    let is_named = widget.has(Mark::PAGER) || around.titles.has(Sense::PAGE);
    let after_list = around.follows == Follows::List;
    // "Older" and "Newer" name no direction. Beside numbers, the control's own name does.
    let is_older = label.has(Sense::OLDER) && !pager.has_numbers && !pager.has_current;
    let is_named_next = own.has(Mark::NEXT) && (pager.has_numbers || pager.has_current);
    let goes_back = label.has(Sense::PREVIOUS) && !label.has(Sense::OLDER) && !is_named_next
        || own.has(Mark::PREVIOUS) && !(is_older && says_page);
    let skips = label.has(Sense::LAST) && !label.has(Sense::NEXT)
        || own.has(Mark::LAST) && (!is_next || label.spoken.numbers > 0)
        || label.icon.has(Mark::LAST) && !is_next && pager.has_next;
    let asks_something =
        pager.has_steps || around.follows == Follows::Fields || around.near.has(Mark::WIZARD | Mark::CALENDAR);
    if pager.has_more_slides && !goes_back && !asks_something && control.step.is_none() {
        return Some(Ok(Kind::LoadMore));
    }
    // A box may be named for the way that its numbers slide.
    let objection = if widget.has(Mark::CAROUSEL) && !(is_named && control.step == Some(Step::Forward))
        || around.follows == Follows::Slides && !is_named && !says_page && control.step.is_none()
    {
        Some(Reason::Carousel)
    } else if (widget.has(Mark::CALENDAR) || pager.has_date && !is_named && !says_page)
        && control.step != Some(Step::Forward)
    {
        Some(Reason::Calendar)
    } else if widget.has(Mark::WIZARD) || pager.has_steps || label.has(Sense::STEP) {
        Some(Reason::Wizard)
    } else if !is_named && (widget.has(Mark::CHOICE | Mark::TABS) || own.has(Mark::TAB | Mark::MENU)) {
        Some(Reason::Filter)
    } else if control.opens_window && !is_named && control.href.is_some()
        || label.has(Sense::SINGLE)
            && !says_page
            && !(is_named && pager.has_numbers && control.step.is_none())
            && (is_numbered || control.step != Some(Step::Forward))
    {
        Some(Reason::OtherPage)
    } else if control.jumps && !(is_named || says_page || is_worded && after_list) {
        Some(Reason::Jump)
    } else if pager.is_first && (is_named || control.href.is_some() && (says_page || after_list)) {
        Some(Reason::FirstPage)
    } else if skips || goes_back && control.step != Some(Step::Forward) {
        Some(Reason::NotNext)
    } else {
        None
    };
    if let Some(reason) = objection {
        return Some(Err(reason));
    }

    let has_company = is_named || pager.has_numbers || says_page || pager.has_last && is_next;
    // A link to the next article gives its title.
    let is_neighbour =
        widget.has(Mark::NEIGHBOUR) || label.reads(|words| words.unknown() > u16::from(!label.name.contains(':')));
    let is_sure = match control.step {
        // Its address speaks against it, so it is only a guess, which the page that it leads to has to prove.
        Some(Step::Away | Step::Back) if is_numbered => {
            let is_row = pager.has_numbers || pager.has_counter;
            pager.is_successor && !own.has(Mark::ACTIVE) && (is_named || says_page || after_list && is_row)
        }
        Some(Step::Back) => is_older && says_page,
        Some(Step::Away) if !control.keeps_subject || is_neighbour => return Some(Err(Reason::OtherPage)),
        Some(Step::Away) if control.rel_next && control.is_same_path => true,
        Some(Step::Away) if pager.has_numbers && (is_next || is_named) => true,
        Some(Step::Away) if is_next && (label.has(Sense::PAGE) || is_older && says_page) => true,
        Some(Step::Away) => return Some(Err(Reason::OtherPage)),
        Some(step) if is_numbered => {
            (pager.is_successor || control.rel_next) && (step != Step::Perhaps || is_named || after_list)
                || step == Step::Forward && has_company && !pager.has_current && !is_gap(label)
        }
        Some(Step::Forward) => true,
        Some(Step::Onward) => is_next || has_company && !label.icon.has(Mark::LAST),
        Some(Step::Perhaps) => pager.has_numbers || says_page || (after_list || pager.has_counter) && !is_neighbour,
        None if around.follows == Follows::Fields
            && !(is_named && (pager.has_numbers || pager.has_counter || says_page))
            && !pager.posts_back
            && (around.in_form || !pager.has_counter) =>
        {
            return Some(Err(Reason::Wizard));
        }
        None if pager.is_below_stepper && !has_company => return Some(Err(Reason::Wizard)),
        None if widget.has(Mark::NEIGHBOUR) && !has_company => return Some(Err(Reason::OtherPage)),
        None if is_numbered => pager.is_successor && (is_named || says_page || after_list || pager.has_previous),
        None if label.reads(|words| words.unknown() > u16::from(has_company))
            && !(named.has(Mark::NEXT) && has_company) =>
        {
            false
        }
        None if is_next => has_company || after_list || pager.has_counter && !control.submits(),
        None => has_company || after_list && (pager.has_counter || pager.has_previous),
    };
    Some(if is_sure { Ok(Kind::Pagination) } else { Err(Reason::NotNext) })
}
