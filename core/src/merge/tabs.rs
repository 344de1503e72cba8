//! Takes in a view in which another tab is selected. A panel that was swapped or rewritten is kept whole.

use std::ops::Range;

use super::change::{self, Reading};
use super::gist::{Gist, SHORT, hash, holds};
use super::item::{self, Item};
use super::kept::{Children, Entry, Fate, Intake};
use super::pairing::Pairing;
use crate::dom::Element;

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
    let (old, new) = (children.live_items(), item::items(parent));
    let mut pairing = Pairing::new(&old, &new);
    let same_name = |a: &Item, b: &Item| ["id", "aria-labelledby"].iter().all(|name| a.attr(name) == b.attr(name));
    let fits = |a: &Item, b: &Item| !is_panel(a) && !is_panel(b) || is_panel(a) == is_panel(b) && same_name(a, b);
    pairing.by_content(fits);
    pairing.by_markup(|a, b| fits(a, b) && !a.is_resource());

    let has_switched = |&(a, b): &(usize, usize)| {
        old[a]
            .element()
            .zip(new[b].element())
            .is_some_and(|(a, b)| Gist::of(a).holds(holds::TAB) && selection(a) != selection(b))
    };
    let has_plain_tabs = |&(a, b): &(usize, usize)| {
        old[a].element().zip(new[b].element()).is_some_and(|(a, b)| holds_switched_strip(a, b))
    };
    let tabs = pairing.pairs().filter(has_switched).min_by_key(|&(_, at)| is_panel(&new[at]));
    let tabs = tabs.or_else(|| pairing.pairs().find(has_plain_tabs)).filter(|_| !switch.is_past_tabs);
    let own_panels = new.iter().filter(|item| is_panel(item)).count() > 1;
    // Rows with no panel around them are the panel, so two that are equal are still two.
    let (old_rows, new_rows) = (loose_rows(&old), loose_rows(&new));
    let content = |item: &Item| item.gist.content;
    let rows_differ = !old[old_rows.clone()].iter().map(content).eq(new[new_rows.clone()].iter().map(content));
    let mut parts = vec![Part::Panel; new.len()];
    for (was, now) in pairing.pairs() {
        let (a, b) = (&old[was], &new[now]);
        let may_hold_tabs = tabs.is_none() && !switch.is_past_tabs && b.gist.holds(holds::TAB);
        parts[now] = match tabs {
            _ if b.role() == "tab" || b.role() == "tablist" && !b.gist.holds(holds::TAB_PANEL) => Part::Steady,
            _ if tabs == Some((was, now)) || may_hold_tabs => Part::Around,
            _ if own_panels && is_panel(b) && (is_hidden(a) != is_hidden(b) || is_hidden(b)) => Part::Steady,
            _ if rows_differ && (old_rows.contains(&was) || new_rows.contains(&now)) => Part::Panel,
            _ => part(a, b),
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
            change::update(entry, item, Reading { scrolled: true, ..Reading::default() }, intake);
        }
    }
}

/// Tabs without a role are labels that keep their words while two of them change their looks, or one is pressed.
fn holds_switched_strip(old: &Element, new: &Element) -> bool {
    let mut restyled = 0;
    old.elements().zip(new.elements()).any(|(a, b)| {
        let (was, now) = (Gist::of(a), Gist::of(b));
        if a.digest() == b.digest() && was.marks == now.marks {
            return false;
        }
        let is_label = was.words == now.words && now.size <= SHORT && now.controls + now.loose > 0;
        restyled += usize::from(is_label);
        restyled > 1 || is_label && b.hints.pressed || holds_switched_strip(a, b)
    })
}

/// From the first row to the last, among siblings with no panel of their own.
fn loose_rows(items: &[Item]) -> Range<usize> {
    let is_tab = |item: &Item| item.gist.holds(holds::TAB) || item.tag() == "button";
    let is_row = |item: &Item| item.row && (item.is_list_item() || item.is_text_block()) && !is_tab(item);
    match items.iter().position(is_row).zip(items.iter().rposition(is_row)) {
        Some((first, last)) if !items.iter().any(|item| item.gist.holds(holds::TAB_PANEL)) => first..last + 1,
        _ => 0..0,
    }
}

fn is_hidden(item: &Item) -> bool {
    item.gist.size == 0 || item.attr("hidden").is_some() || item.attr("aria-hidden") == Some("true")
}

fn part(a: &Item, b: &Item) -> Part {
    if b.tag() == "body" {
        return Part::Around;
    }
    let is_clock = b.gist.holds(holds::TICKER) && b.gist.size <= SHORT && b.gist.loose <= 1 && !b.row && !is_panel(b);
    if a.gist.content == b.gist.content || a.gist.size == 0 || is_clock || a.is_pager() && b.is_pager() {
        return Part::Steady;
    }
    let (Some(old), Some(new)) = (a.element(), b.element()) else { return Part::Panel };
    if b.gist.size == 0 && !a.is_text_block() || b.is_landmark() && !b.gist.holds(holds::TAB_PANEL) && !is_panel(b) {
        return Part::Steady;
    }
    if is_panel(b) || a.is_text_block() || b.is_text_block() || a.row && !b.gist.holds(holds::TAB_PANEL) {
        return Part::Panel;
    }
    let (olds, news) = (item::items(old), item::items(new));
    let takes_turns = olds.len() == news.len() && olds.iter().zip(&news).any(|(a, b)| is_hidden(a) != is_hidden(b));
    let is_wrapper = olds.len() == 1 && news.len() == 1 && !olds[0].is_list_item() || b.tag() == "main" || b.is_cell();
    if b.gist.holds(holds::TAB_PANEL) || takes_turns && !matches!(b.tag(), "tr" | "tbody") || is_wrapper {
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
        let is_selected = element.attr("aria-selected") == Some("true") || element.has_token("class", "active");
        return hash(is_selected);
    }
    element
        .elements()
        .filter(|child| Gist::of(child).holds(holds::TAB))
        .fold(0, |all, child| hash((all, selection(child))))
}
