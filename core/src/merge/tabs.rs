//! Takes in a view in which another tab is selected. A panel that was swapped or rewritten is kept whole.

use std::ops::Range;

use super::align::Pairing;
use super::in_place::{self, Reading};
use super::tree::{Children, Entry, Fate, Intake, Item, SHORT, hash, holds, is_unchanged, items};
use crate::dom::Element;
use crate::rules::{Mark, Rules};

#[derive(Clone, Copy)]
pub struct Switch {
    pub from: u32,
    pub to: u32,
    /// The tab list lies outside the element at hand, so any tabs inside belong to a panel.
    pub is_past_tabs: bool,
}

/// How an item continues.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// It is not a panel and holds none that was rewritten.
    Steady,
    /// The panel is somewhere inside.
    Around,
    Panel,
}

pub fn update(entry: &mut Entry, new: &Item, switch: Switch, intake: &mut Intake) {
    entry.update(new, &intake.base.clone(), |children, _, new| merge_children(children, new, switch, intake));
}

fn is_panel(item: &Item) -> bool {
    item.role() == "tabpanel"
}

fn merge_children(children: &mut Children, parent: &Element, switch: Switch, intake: &mut Intake) {
    let (old, new) = (children.live_items(), items(parent));
    let mut pairing = Pairing::new(&old, &new);
    let same_name = |a: &Item, b: &Item| ["id", "aria-labelledby"].iter().all(|name| a.attr(name) == b.attr(name));
    // Some kits keep every panel, and give the role only to the one that is shown.
    let takes_turn =
        |a: &Item, b: &Item| is_panel(a) != is_panel(b) && a.identity().is_some() && a.identity() == b.identity();
    let fits = |a: &Item, b: &Item| {
        !is_panel(a) && !is_panel(b) || is_panel(a) == is_panel(b) && same_name(a, b) || takes_turn(a, b)
    };
    pairing.by_content(fits);
    pairing.by_markup(|a, b| fits(a, b) && !a.is_resource());

    let tabs = if switch.is_past_tabs { None } else { find_tabs(&pairing) };
    let own_panels = new.iter().filter(|item| is_panel(item)).count() > 1;
    // Rows with no panel around them are the panel, so two that are equal are still two.
    let (old_rows, new_rows) = (loose_rows(&old), loose_rows(&new));
    let content = |item: &Item| item.content;
    let rows_differ = !old[old_rows.clone()].iter().map(content).eq(new[new_rows.clone()].iter().map(content));
    // Where the tabs have panels, what lies apart from both is no part of them, however it has changed.
    let is_outside = |item: &Item| tabs.is_some_and(|(_, at)| new[at].holds(holds::TAB_PANEL) && new[at].at != item.at);
    let mut parts = vec![Part::Panel; new.len()];
    for (was, now) in pairing.pairs() {
        let (a, b) = (&old[was], &new[now]);
        let may_hold_tabs = tabs.is_none() && !switch.is_past_tabs && b.holds(holds::TAB);
        parts[now] = match tabs {
            _ if b.role() == "tab" || b.role() == "tablist" && !b.holds(holds::TAB_PANEL) => Part::Steady,
            _ if tabs == Some((was, now)) || may_hold_tabs => Part::Around,
            _ if takes_turn(a, b) || is_outside(b) => Part::Steady,
            _ if own_panels && is_panel(b) && (is_hidden(a) != is_hidden(b) || is_hidden(b)) => Part::Steady,
            _ if rows_differ && (old_rows.contains(&was) || new_rows.contains(&now)) => Part::Panel,
            _ => part(a, b, intake.rules),
        };
    }

    let mut fates = vec![Fate::New; new.len()];
    let mut stays = vec![false; old.len()];
    for (was, now) in pairing.pairs().filter(|&(_, now)| parts[now] != Part::Panel) {
        (fates[now], stays[was]) = (Fate::Continues(children.live[was]), true);
    }
    for (&at, _) in children.live.iter().zip(stays).filter(|(_, stays)| !stays) {
        children.entries[at].tab = Some(switch.from);
    }
    place_panels(children, &new, &mut fates, switch.to);
    children.apply(parent, &new, &fates, intake);
    for (at, item) in new.iter().enumerate().filter(|&(at, _)| matches!(fates[at], Fate::Continues(_))) {
        let entry = &mut children.entries[children.live[at]];
        if parts[at] == Part::Around {
            let is_past_tabs = switch.is_past_tabs || tabs.is_some_and(|(_, tabs)| tabs != at);
            update(entry, item, Switch { is_past_tabs, ..switch }, intake);
        } else {
            in_place::update(entry, item, Reading { scrolled: true, ..Reading::default() }, intake);
        }
    }
}

/// The pair of items that holds the tabs which switched.
fn find_tabs(pairing: &Pairing) -> Option<(usize, usize)> {
    let elements = |&(was, now): &(usize, usize)| pairing.old[was].element().zip(pairing.new[now].element());
    let has_switched = |a: &Element, b: &Element| a.summary().holds(holds::TAB) && selection(a) != selection(b);
    let with_roles = pairing.pairs().filter(|pair| elements(pair).is_some_and(|(a, b)| has_switched(a, b)));
    let plain = || pairing.pairs().find(|pair| elements(pair).is_some_and(|(a, b)| holds_switched_strip(a, b)));
    with_roles.min_by_key(|&(_, at)| is_panel(&pairing.new[at])).or_else(plain)
}

/// Tabs without a role are labels that keep their words while two of them change their looks, or one is pressed.
fn holds_switched_strip(old: &Element, new: &Element) -> bool {
    let mut restyled = 0;
    old.elements().zip(new.elements()).any(|(a, b)| {
        let (was, now) = (a.summary(), b.summary());
        if is_unchanged(a, b) {
            return false;
        }
        let is_label = was.words == now.words && now.size <= SHORT && now.controls + now.loose > 0;
        restyled += usize::from(is_label);
        restyled > 1 || is_label && b.hints.pressed || holds_switched_strip(a, b)
    })
}

/// From the first row to the last, among siblings with no panel of their own.
fn loose_rows(items: &[Item]) -> Range<usize> {
    let is_tab = |item: &Item| item.holds(holds::TAB) || item.tag() == "button";
    let is_row = |item: &Item| item.row && (item.is_list_item() || item.is_text_block()) && !is_tab(item);
    match items.iter().position(is_row).zip(items.iter().rposition(is_row)) {
        Some((first, last)) if !items.iter().any(|item| item.holds(holds::TAB_PANEL)) => first..last + 1,
        _ => 0..0,
    }
}

fn is_hidden(item: &Item) -> bool {
    item.size == 0 || item.attr("hidden").is_some() || item.attr("aria-hidden") == Some("true")
}

fn part(a: &Item, b: &Item, rules: &Rules) -> Part {
    if b.tag() == "body" {
        return Part::Around;
    }
    let is_clock = b.holds(holds::TICKER) && b.size <= SHORT && b.loose <= 1 && !b.row && !is_panel(b);
    if a.content == b.content || a.size == 0 || is_clock || a.is_pager(rules) && b.is_pager(rules) {
        return Part::Steady;
    }
    if b.size == 0 && !a.is_text_block() || b.is_landmark() && !b.holds(holds::TAB_PANEL) && !is_panel(b) {
        return Part::Steady;
    }
    if is_panel(b) || a.is_text_block() || b.is_text_block() || a.row && !b.holds(holds::TAB_PANEL) {
        return Part::Panel;
    }
    let (olds, news) = (a.children(), b.children());
    let takes_turns = olds.len() == news.len() && olds.iter().zip(&news).any(|(a, b)| is_hidden(a) != is_hidden(b));
    let is_wrapper = olds.len() == 1 && news.len() == 1 && !olds[0].is_list_item() || b.tag() == "main" || b.is_cell();
    if b.holds(holds::TAB_PANEL) || takes_turns && !matches!(b.tag(), "tr" | "tbody") || is_wrapper {
        Part::Around
    } else {
        Part::Panel
    }
}

/// Finds each arriving part among those kept for its tab, or else its place in the order of the tabs.
fn place_panels(children: &Children, new: &[Item], fates: &mut [Fate], tab: u32) {
    let mut end = children.entries.len();
    for (item, fate) in new.iter().zip(fates).rev() {
        if let Fate::Continues(at) = *fate {
            end = at;
            continue;
        }
        let shown_under = |at: &usize| children.entries[*at].tab.filter(|_| !children.entries[*at].sealed);
        let later = (0..end).rev().take_while(|at| shown_under(at).is_some_and(|other| other > tab)).last();
        end = later.unwrap_or(end);
        let mut own = (0..end).rev().take_while(|at| shown_under(at) == Some(tab));
        let known = (children.times_held(item) > 0).then(|| own.find(|&at| children.entries[at].shows(item))).flatten();
        let known = known.filter(|&at| !children.entries[at].live);
        *fate = known.map_or(Fate::Before(end), Fate::Continues);
        end = known.unwrap_or(end);
    }
}

/// A hash of which tabs are selected.
pub fn selection(element: &Element) -> u64 {
    if element.attr("role") == Some("tab") {
        return hash((element.attr("aria-selected") == Some("true"), element.summary().names.has(Mark::ACTIVE)));
    }
    let with_tabs = element.elements().filter(|child| child.summary().holds(holds::TAB));
    with_tabs.fold(0, |all, child| hash((all, selection(child))))
}
