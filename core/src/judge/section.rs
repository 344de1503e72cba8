//! Sections that fold: accordions, `<details>` and the nodes of a tree.

use super::control::Control;
use super::label::picture;
use super::parts::Section;
use super::reason::{Opinion, Reason};
use crate::markup::Element;
use crate::markup::walk::{
    after, ancestors, attr, attr_is, before, cell, controlled, inside, is_heading, marks, toggles,
};
use crate::outcome::Kind;
use crate::rules::{Mark, Rules, Sense};

impl Section {
    pub fn of<E: Element>(e: &E, control: &Control, rules: &Rules) -> Option<Self> {
        let declared = declared_state(e);
        if declared.is_none()
            && (control.href.is_some()
                || control.label.number.is_some()
                || control.jumps && control.marks == Mark::default())
        {
            return None;
        }
        let head = Head::of(e, control, rules)?;
        let label = &control.label;
        let is_menu = |panel: &E| {
            matches!(attr(panel, "role"), "menu" | "listbox") || marks(panel, rules).has(Mark::MENU) && !head.is_named
        };
        let hidden = head.panel.as_ref().filter(|panel| is_hidden_panel(*panel, rules));
        let contents = hidden.map(contents);
        let hides_links =
            contents == Some(Contents::Links) && !head.is_title && !head.is_named && control.role != "treeitem";
        let hides_menu = head.panel.as_ref().is_some_and(is_menu)
            || hides_links && e.tag() != "summary" && !label.has(Sense::SHOW | Sense::LOAD_MORE);
        let is_prose = contents == Some(Contents::Prose);
        let is_chapter =
            is_prose && e.previous_sibling().is_none() && !label.has(Sense::DESTROY) && has_twin(&head.parent);
        let gives_order = label.spoken.first.has(Sense::HARM);
        if let Some(is_open) = declared {
            let is_open = is_open && !head.is_plainly_closed();
            let is_titled = e.tag() == "summary"
                || control.role == "treeitem"
                || toggles(e) == "collapse"
                || head.is_title
                || head.is_named && !gives_order
                || is_chapter && !label.has(Sense::LOAD_MORE)
                || head.panel.as_ref().is_some_and(|panel| attr(panel, "role") == "region");
            return Some(Self { is_open, is_declared: true, is_titled, hides_menu, is_chapter });
        }
        let is_open = match hidden {
            Some(panel) => head.opens(panel).then_some(false)?,
            None => head.state_without_hidden_panel()?,
        };
        let heads_an_item = || is_heading(&head.parent) && head.parent.parent().is_some_and(|item| has_twin(&item));
        // "Really delete?" on a bare button is an order too.
        let is_titled = (hidden.is_some() || head.is_named)
            && head.is_title
            && (!gives_order || contents.is_some_and(|found| found != Contents::Controls))
            || label.is_topic() && (label.spoken.words() > 3 || !label.has(Sense::HARM))
            || label.name.contains('?') && !gives_order && !label.has(Sense::DESTROY) && heads_an_item();
        Some(Self { is_open, is_declared: false, is_titled, hides_menu, is_chapter })
    }
}

/// A control that may be the head of a section.
struct Head<'a, E> {
    e: &'a E,
    control: &'a Control,
    rules: &'a Rules,
    parent: E,
    /// What it names as its panel, or else what follows it.
    panel: Option<E>,
    /// It is a heading or a question, or is named as an accordion's part.
    is_title: bool,
    /// It or a wrapper is named as an accordion.
    is_named: bool,
}

impl<'a, E: Element> Head<'a, E> {
    fn of(e: &'a E, control: &'a Control, rules: &'a Rules) -> Option<Self> {
        let parent = e.parent()?;
        let in_heading = is_heading(e) || is_heading(&parent);
        let holds_heading = e.attr("aria-expanded").is_some() && inside(e, 6).iter().any(is_heading);
        let after_wrapper = || parent.next_sibling().filter(|_| in_heading || e.previous_sibling().is_none());
        let panel = controlled(e).or_else(|| e.next_sibling()).or_else(after_wrapper);
        let is_part = control.marks.has(Mark::ACCORDION);
        let is_named = is_part || ancestors(e).take(3).any(|above| marks(&above, rules).has(Mark::ACCORDION));
        let is_title = in_heading || holds_heading || is_part || control.label.is_topic();
        Some(Self { e, control, rules, parent, panel, is_title, is_named })
    }

    fn icons(&self) -> Mark {
        inside(self.e, 5).iter().fold(self.control.label.icon, |all, part| all | picture(part, self.rules))
    }

    /// Some kits get `aria-expanded` the wrong way round. What a person sees decides.
    fn is_plainly_closed(&self) -> bool {
        let names = self.control.marks | marks(&self.parent, self.rules);
        let shows_content = |panel: E| panel.is_visible() && !panel.text(1).is_empty();
        let panel = self.panel.clone().filter(|panel| *panel != self.parent).or_else(|| self.e.next_sibling());
        names.has(Mark::CLOSED) && !names.has(Mark::OPEN) && !panel.is_some_and(shows_content)
    }

    /// Whether it shows a plus or a chevron.
    fn has_sign(&self) -> bool {
        self.control.marks.has(Mark::TOGGLE | Mark::CLOSED) || self.icons().has(Mark::DOWN | Mark::TOGGLE)
    }

    /// Whether the hidden element after it is its panel.
    fn opens(&self, panel: &E) -> bool {
        let (e, label) = (self.e, &self.control.label);
        if self.is_title || self.is_named || label.has(Sense::SHOW | Sense::EXPAND) || self.has_sign() {
            return true;
        }
        let leads = e.previous_sibling().is_none();
        let is_pair = leads && panel.next_sibling().is_none() && label.written.words() > 0;
        !panel.text(1).is_empty()
            && contents(panel) != Contents::Controls
            && (is_pair || controlled(e).is_some() || has_twin(e) || leads && has_twin(&self.parent))
    }

    /// Whether it is open, if it is a head at all. A framework may leave a closed panel out altogether.
    fn state_without_hidden_panel(&self) -> Option<bool> {
        let e = self.e;
        let own = || self.control.marks | marks(&self.parent, self.rules);
        let says_open = || own().has(Mark::OPEN | Mark::ACTIVE) || self.icons().has(Mark::OPEN);
        if self.control.label.written.words() == 0 {
            // The arrow of a table's row.
            return self.control.marks.has(Mark::ACCORDION).then(says_open);
        }
        if e.next_sibling().is_some() || e.previous_sibling().is_some() {
            return (self.is_title && (self.is_named || self.has_sign())).then(|| !own().has(Mark::CLOSED));
        }
        let in_heading = is_heading(&self.parent);
        if in_heading && self.parent.next_sibling().is_some() {
            return (self.is_named || self.has_sign()).then(|| !own().has(Mark::CLOSED));
        }
        let item = if in_heading { self.parent.parent()? } else { self.parent.clone() };
        let signs = [self.is_title, self.is_named, self.has_sign()].into_iter().filter(|&sign| sign).count();
        (signs > 1 || signs == 1 && has_twin(&cell(&item))).then(says_open)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    /// Fields or buttons, as a form or a confirmation has.
    Controls,
    Links,
    Prose,
    Empty,
}

fn contents(panel: &impl Element) -> Contents {
    const SAMPLE: usize = 60;
    let parts = inside(panel, 16);
    let length = panel.text(SAMPLE).len();
    let linked: usize = parts.iter().filter(|part| part.tag() == "a").map(|link| link.text(SAMPLE).len() + 1).sum();
    if length < SAMPLE && parts.iter().any(|part| matches!(part.tag(), "form" | "input" | "textarea" | "button")) {
        Contents::Controls
    } else if length == 0 {
        Contents::Empty
    } else if linked >= length {
        Contents::Links
    } else {
        Contents::Prose
    }
}

fn is_hidden_panel(panel: &impl Element, rules: &Rules) -> bool {
    !matches!(panel.tag(), "script" | "style" | "template" | "input" | "dialog" | "form" | "button" | "a" | "span")
        && !matches!(attr(panel, "role"), "dialog" | "alertdialog" | "tooltip" | "alert" | "status")
        && !panel.is_visible()
        && !marks(panel, rules).has(Mark::DIALOG)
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

/// Whether a neighbour is of its make but says something else, as the items of an accordion do.
fn has_twin<E: Element>(e: &E) -> bool {
    let first_class = |e: &E| attr(e, "class").split_ascii_whitespace().next().map(str::to_owned);
    let is_twin =
        |other: E| other.tag() == e.tag() && first_class(&other) == first_class(e) && other.text(40) != e.text(40);
    after(e).take(2).chain(before(e).take(2)).any(is_twin)
}

pub fn judge(control: &Control) -> Opinion {
    let section = control.section?;
    let (label, around) = (&control.label, &control.around);
    let is_named = (control.marks | around.close).has(Mark::ACCORDION);
    // Class names are weak evidence: a restaurant has a `menu`, and its sections are content.
    let is_plainly_content = section.is_titled && (is_named || section.is_chapter || label.is_topic());
    let hints = if is_plainly_content { Mark::default() } else { control.marks | label.icon | around.close };
    let names_menu = label.reads(|words| words.has(Sense::MENU) && words.unknown() <= 1)
        || label.has(Sense::MORE) && label.spoken.words() == 1;
    let filters = (control.marks | around.close).has(Mark::FILTER) || around.near.has(Mark::FILTER) && names_menu;
    Some(if around.in_navigation || !label.is_topic() && (control.marks | around.near).has(Mark::NAVIGATION) {
        Err(Reason::Navigation)
    } else if around.in_menu
        || section.hides_menu
        || hints.has(Mark::MENU | Mark::CHAT | Mark::SHARE)
        || names_menu && !section.is_titled
    {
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
