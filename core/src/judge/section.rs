//! Sections that fold: accordions, `<details>` and the nodes of a tree.

use super::label::picture;
use super::verdict::Opinion;
use super::walk::{after, ancestors, attr, attr_is, before, controlled, inside, is_heading, marks, toggles};
use super::{Control, Element, Reason};
use crate::outcome::Kind;
use crate::rules::{Mark, Rules, Sense};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub is_open: bool,
    /// HTML, ARIA or a toolkit's attribute says that it folds. Otherwise that is inferred from its shape.
    pub is_declared: bool,
    /// Its label is the title of what it shows, not an order.
    pub is_titled: bool,
    /// What it shows is a menu.
    hides_menu: bool,
}

impl Section {
    pub fn of<E: Element>(e: &E, control: &Control, rules: &Rules) -> Option<Self> {
        let declared = declared_state(e);
        if declared.is_none() && (control.href.is_some() || control.label.number.is_some()) {
            return None;
        }
        let parent = e.parent()?;
        let in_heading = is_heading(e) || is_heading(&parent);
        let head =
            if e.next_sibling().is_none() && (in_heading || e.previous_sibling().is_none()) { &parent } else { e };
        let named_panel = controlled(e);
        let panel = named_panel.clone().or_else(|| e.next_sibling().or_else(|| head.next_sibling()));
        let wrappers = ancestors(e).take(3).fold(Mark::default(), |all, above| all | marks(&above, rules));
        let is_named = (control.marks | wrappers).has(Mark::ACCORDION);
        let is_topic = control.label.is_topic();
        let hides_menu = panel.as_ref().is_some_and(|panel| {
            matches!(attr(panel, "role"), "menu" | "listbox") || marks(panel, rules).has(Mark::MENU) && !is_named
        });
        if let Some(is_open) = declared {
            let is_region = panel.is_some_and(|panel| attr(&panel, "role") == "region");
            let is_titled = e.tag() == "summary"
                || control.role == "treeitem"
                || toggles(e) == "collapse"
                || in_heading
                || is_topic
                || is_region
                || control.marks.has(Mark::ACCORDION)
                || is_named && !control.label.spoken.first.has(Sense::HARM);
            return Some(Self { is_open, is_declared: true, is_titled, hides_menu });
        }

        let is_hidden = |panel: &E| {
            !matches!(
                panel.tag(),
                "script" | "style" | "template" | "input" | "dialog" | "form" | "button" | "a" | "span"
            ) && !matches!(attr(panel, "role"), "dialog" | "alertdialog" | "tooltip" | "alert" | "status")
                && !panel.is_visible()
                && !marks(panel, rules).has(Mark::DIALOG)
        };
        let hidden = panel.filter(is_hidden);
        if hidden.is_none() && !is_named && !is_topic && !in_heading && e.next_sibling().is_some() {
            return None;
        }
        let icons = inside(e, 5).iter().fold(control.label.icon, |all, part| all | picture(part, rules));
        let own = control.marks | marks(&parent, rules);
        let has_sign = icons.has(Mark::DOWN | Mark::TOGGLE) || control.marks.has(Mark::TOGGLE | Mark::CLOSED);
        let is_head = is_topic || in_heading || control.marks.has(Mark::ACCORDION);
        let is_open = match &hidden {
            Some(panel) => {
                let has_text = !panel.text(1).is_empty();
                let reveals = control.label.has(Sense::SHOW | Sense::EXPAND);
                if !(is_head
                    || has_sign
                    || reveals
                    || is_named
                    || has_text && (named_panel.is_some() || is_repeated(e, &parent)))
                {
                    return None;
                }
                false
            }
            // A framework may leave a closed panel out altogether, so that the head is all that its item holds.
            None if e.next_sibling().is_none() && e.previous_sibling().is_none() => {
                let item = if is_heading(&parent) && parent.next_sibling().is_none() {
                    parent.parent()?
                } else {
                    parent.clone()
                };
                let is_worded = control.label.written.words() > 0;
                let signs = u8::from(is_head) + u8::from(has_sign) + u8::from(is_named) + u8::from(has_twin(&item));
                if !is_worded || signs < 2 {
                    return None;
                }
                own.has(Mark::OPEN | Mark::ACTIVE)
                    || icons.has(Mark::OPEN)
                    || !has_twin(&item) && item.next_sibling().is_some() && in_heading
            }
            None if is_head && (is_named || has_sign) || control.marks.has(Mark::ACCORDION) => !own.has(Mark::CLOSED),
            None => return None,
        };
        let is_titled =
            is_topic || is_head && (hidden.is_some() || is_named) && !control.label.spoken.first.has(Sense::HARM);
        Some(Self { is_open, is_declared: false, is_titled, hides_menu })
    }
}

/// Whether it is open, where the markup says so outright.
fn declared_state(e: &impl Element) -> Option<bool> {
    if e.tag() == "summary" {
        return e.parent().filter(|parent| parent.tag() == "details").map(|details| details.attr("open").is_some());
    }
    if attr_is(e, "aria-expanded", "true") || attr_is(e, "aria-expanded", "false") {
        return Some(attr_is(e, "aria-expanded", "true"));
    }
    if toggles(e) == "collapse" {
        let is_shown = |panel| attr(&panel, "class").split_ascii_whitespace().any(|name| matches!(name, "show" | "in"));
        return Some(controlled(e).is_some_and(is_shown));
    }
    // A tree's node often listens only on its arrow.
    let node = ancestors(e).take(2).find(|above| attr(above, "role") == "treeitem")?;
    let is_arrow = e.text(3).chars().count() <= 1 && e.attr("href").is_none() && !matches!(e.tag(), "label" | "input");
    node.attr("aria-expanded")
        .filter(|_| is_arrow && e.previous_sibling().is_none_or(|p| p.text(1).is_empty()))
        .map(|state| state == "true")
}

fn is_like<E: Element>(a: &E, b: &E) -> bool {
    let first_class = |e| attr(e, "class").split_ascii_whitespace().next();
    a.tag() == b.tag() && first_class(a) == first_class(b)
}

fn has_twin<E: Element>(e: &E) -> bool {
    after(e).take(2).chain(before(e).take(2)).any(|other| is_like(e, &other))
}

/// Whether it is one of several heads, each of which opens its item.
fn is_repeated<E: Element>(e: &E, item: &E) -> bool {
    has_twin(e) || e.previous_sibling().is_none() && has_twin(item)
}

pub fn judge(control: &Control) -> Opinion {
    let section = control.section?;
    let (label, around) = (&control.label, &control.around);
    let is_named = (control.marks | around.close).has(Mark::ACCORDION);
    // Class names are weak evidence: a restaurant has a `menu`, and its sections are content.
    let is_plainly_content = section.is_titled && (is_named || label.is_topic());
    let hints = if is_plainly_content { Mark::default() } else { control.marks | label.icon | around.close };
    let names_menu = label.reads(|words| words.has(Sense::MENU) && words.unknown() <= 1)
        || label.has(Sense::MORE) && label.spoken.words() == 1;
    let filters = (control.marks | around.close).has(Mark::FILTER) || around.near.has(Mark::FILTER) && names_menu;
    Some(if around.in_navigation || !is_plainly_content && (hints | around.near).has(Mark::NAVIGATION) {
        Err(Reason::Navigation)
    } else if around.in_menu || section.hides_menu || hints.has(Mark::MENU) || names_menu && !section.is_titled {
        Err(Reason::Menu)
    } else if filters && !label.is_topic() || hints.has(Mark::CALENDAR | Mark::CHOICE) && !section.is_titled {
        Err(Reason::Filter)
    } else if section.is_open {
        Err(Reason::AlreadyOpen)
    } else if control.href.is_some() && !section.is_titled {
        Err(Reason::OtherPage)
    } else if control.submits() && !section.is_declared && !section.is_titled {
        Err(Reason::Form)
    } else {
        Ok(Kind::Accordion)
    })
}
