//! Tabs, with ARIA or with only the usual shape.

use super::address::is_same_path;
use super::control::Control;
use super::parts::Tab;
use super::reason::{Opinion, Reason};
use crate::markup::walk::{
    after, ancestors, attr, attr_is, before, cell, cell_parts, children, controlled, holds_current, is_current,
    is_heading, marks, stands_out, toggles,
};
use crate::markup::{Element, Page};
use crate::outcome::Kind;
use crate::rules::{Mark, Rules, Sense};

/// A longer row of buttons is not taken for a tab strip by its shape alone.
const MOST_PLAIN_TABS: usize = 12;

impl Tab {
    pub fn of<E: Element>(e: &E, control: &Control, page: &Page) -> Option<Self> {
        let rules = page.rules;
        // Some accordions call their heads tabs.
        if e.attr("aria-expanded").is_some()
            && (e.attr("aria-selected").is_none() || is_heading(e))
            && !matches!(toggles(e), "tab" | "pill")
        {
            return None;
        }
        let is_declared = control.role == "tab" || matches!(toggles(e), "tab" | "pill" | "list");
        if !is_declared
            && (control.href.is_some()
                || matches!(control.role.as_str(), "gridcell" | "columnheader" | "rowheader" | "row")
                || control.label.written.words() == 0 && control.label.number.is_none_or(|n| n < 1000)
                || !is_in_strip(e, control, rules))
        {
            return None;
        }
        let has_panel = controlled(e).is_some_and(|panel| attr(&panel, "role") == "tabpanel" || is_declared);
        let leaves = control.href.as_ref().is_some_and(|link| !is_same_path(page.url, link));
        Some(Self {
            leaves,
            is_selected: is_selected_tab(e, rules),
            is_declared,
            has_panel,
            names_panel: is_declared && e.attr("aria-controls").is_some(),
        })
    }
}

/// Whether it is one of a row of controls that switch between panels.
fn is_in_strip<E: Element>(e: &E, control: &Control, rules: &Rules) -> bool {
    let cell = cell(e);
    let Some(strip) = cell.parent() else { return false };
    let fellows = fellows(&cell);
    // A row of panels is named `tab-…` too, and may well listen for clicks.
    if fellows.is_empty() || control.label.written.words() > 8 {
        return false;
    }
    // A group of toggle buttons sets something, whatever it is styled as.
    if e.attr("aria-pressed").is_some() && attr(&strip, "role") == "group" {
        return has_panels(&strip, fellows.len() + 1) || controlled(e).is_some();
    }
    let is_named = (control.marks | marks(&cell, rules)).has(Mark::TAB)
        || e.attr("data-tab").is_some()
        || attr(&strip, "role") == "tablist"
        || marks(&strip, rules).has(Mark::TABS | Mark::TAB)
        || strip
            .parent()
            .is_some_and(|outer| marks(&outer, rules).has(Mark::TABS) && strip.previous_sibling().is_none());
    let is_marked = |cell: &E| holds_current(cell, rules);
    let marked = fellows.iter().chain([&cell]).filter(|cell| is_marked(cell)).count();
    let is_panel = |next: E| attr(&next, "role") == "tabpanel" || marks(&next, rules).has(Mark::PANE | Mark::TAB);
    if marked == 1 && (is_named || strip.next_sibling().is_some_and(is_panel)) {
        return true;
    }
    if fellows.len() >= MOST_PLAIN_TABS || marked > 1 {
        return false;
    }
    let panel_of = |cell: &E| cell_parts(cell).find_map(|part| controlled(&part));
    if let (Some(own), Some(other)) = (controlled(e), fellows.iter().find_map(panel_of)) {
        let shown = fellows.iter().filter_map(panel_of).chain([own.clone()]).filter(E::is_visible).count();
        return own != other && shown == 1;
    }
    is_named || has_panels(&strip, fellows.len() + 1)
}

/// The other cells of its row that are of its make.
fn fellows<E: Element>(cell: &E) -> Vec<E> {
    let row = before(cell).take(MOST_PLAIN_TABS).chain(after(cell).take(MOST_PLAIN_TABS));
    row.filter(|other| other.tag() == cell.tag()).collect()
}

/// Whether the strip is followed by a panel for each tab, of which just one is shown.
fn has_panels<E: Element>(strip: &E, tabs: usize) -> bool {
    let one_shown = |panels: Vec<E>| {
        panels.len() == tabs
            && panels.iter().all(|panel| panel.tag() == panels[0].tag())
            && panels.iter().filter(|panel| panel.is_visible()).count() == 1
    };
    let strip = cell(strip);
    one_shown(after(&strip).take(tabs).collect())
        || strip.next_sibling().is_some_and(|holder| one_shown(children(&holder).take(tabs + 1).collect()))
}

pub fn is_selected_tab<E: Element>(e: &E, rules: &Rules) -> bool {
    if e.attr("aria-selected").is_some() {
        return attr_is(e, "aria-selected", "true");
    }
    let cell = cell(e);
    let is_marked = |cell: &E| holds_current(cell, rules);
    if is_current(e, rules) || is_marked(&cell) {
        return true;
    }
    let fellows = fellows(&cell);
    !fellows.iter().any(is_marked)
        && controlled(e).map_or_else(|| fellows.len() > 1 && stands_out(&cell, &fellows), |panel| panel.is_visible())
}

/// The element that groups a tab with its fellows.
pub fn tab_list<E: Element>(e: &E) -> Option<E> {
    ancestors(e).take(5).find(|above| attr(above, "role") == "tablist").or_else(|| cell(e).parent())
}

pub fn judge(control: &Control) -> Opinion {
    let tab = control.tab?;
    let (label, around) = (&control.label, &control.around);
    let nearby = control.marks | around.close;
    // A strip's own arrows and its overflow menu sit among its tabs.
    let steers =
        label.reads(|words| words.unknown() == 0 && words.has(Sense::NEXT | Sense::PREVIOUS | Sense::LOAD_MORE));
    if !tab.is_declared && steers {
        return None;
    }
    Some(
        if nearby.has(Mark::WIZARD)
            || around.widget.has(Mark::WIZARD) && !tab.has_panel
            || around.titles.has(Sense::STEP)
        {
            Err(Reason::Wizard)
        } else if nearby.has(Mark::CAROUSEL) && (label.written.words() == 0 || label.has(Sense::SINGLE)) {
            Err(Reason::Carousel)
        } else if tab.leaves && !tab.has_panel {
            Err(Reason::OtherPage)
        } else if !tab.is_declared && (nearby.has(Mark::FILTER | Mark::CHOICE | Mark::CALENDAR) || around.in_menu) {
            Err(Reason::Filter)
        } else if !tab.is_declared && control.submits() {
            Err(Reason::Form)
        } else if tab.is_selected {
            Err(Reason::AlreadyOpen)
        } else {
            Ok(Kind::Tab)
        },
    )
}
