//! The part of the page that a control stands in.

use super::address::names_a_deed_in;
use crate::list::are_rows;
use crate::markup::Element;
use crate::markup::walk::{after, ancestors, attr, before, children, inside, levels, marks};
use crate::rules::{Mark, Rules, Sense};

/// Ancestors whose class names speak for the control. Those further up describe the page's layout.
const NEAR: usize = 6;
/// Ancestors that are searched for a landmark.
const FAR: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// What the names of its parent and grandparent hint at.
    pub close: Mark,
    /// The same for its near ancestors, with the marks that their roles imply.
    pub near: Mark,
    /// The kind of widget that most closely encloses it, of those that have a Next or a row of numbers.
    pub widget: Mark,
    /// What the `aria-label`s of its near ancestors say.
    pub titles: Sense,
    /// In the site's navigation or banner.
    pub in_navigation: bool,
    /// In a menu, a toolbar or a list of options.
    pub in_menu: bool,
    pub in_form: bool,
    /// The form around it is sent to an address that buys, deletes or the like.
    pub form_acts: bool,
    pub in_disabled_cell: bool,
    /// What comes just before it. Looked for only where it matters.
    pub follows: Follows,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Follows {
    #[default]
    Other,
    /// Three or more like rows.
    List,
    /// Fields to fill in.
    Fields,
    Slides,
}

impl Surroundings {
    pub fn of(e: &impl Element, rules: &Rules, with_list: bool) -> Self {
        let widgets = Mark::PAGER | Mark::CAROUSEL | Mark::CALENDAR | Mark::WIZARD | Mark::CHOICE | Mark::NEIGHBOUR;
        let mut around = Self::default();
        let mut in_content = false;
        let mut in_header = false;
        for (level, above) in ancestors(e).take(FAR).enumerate() {
            let (tag, role) = (above.tag(), attr(&above, "role"));
            if tag == "form" {
                around.in_form = true;
                around.form_acts = names_a_deed_in(attr(&above, "action"), rules);
            }
            in_content |= matches!(tag, "main" | "article") || matches!(role, "main" | "article" | "tabpanel" | "feed");
            if in_content || matches!(tag, "section" | "li") {
                in_header = false;
            }
            if in_content && level >= NEAR {
                continue;
            }
            if !in_content {
                in_header |= tag == "header" && !marks(&above, rules).has(Mark::CARD);
                around.in_navigation |= tag == "nav" || matches!(role, "navigation" | "banner");
                around.in_menu |= matches!(role, "menu" | "menubar" | "listbox" | "combobox" | "search");
            }
            if level >= NEAR || tag == "main" {
                continue;
            }
            let mut found = marks(&above, rules);
            if matches!(role, "radiogroup" | "slider" | "spinbutton") {
                found |= Mark::CHOICE;
            }
            let title = attr(&above, "aria-label");
            around.titles |= rules.read(title).senses;
            found |= Mark(rules.marks(title).0 & widgets.0);
            around.near |= found;
            if level < 2 {
                around.close |= found;
            }
            if level == 0 && e.previous_sibling().is_none() && e.next_sibling().is_none() {
                around.in_disabled_cell = found.has(Mark::DISABLED) || attr(&above, "aria-disabled") == "true";
            }
            // `swiper-pagination` and a `pager` inside a `datepicker` belong to the outer widget.
            if !around.widget.has(widgets) || around.widget == Mark::PAGER && level < 3 {
                around.widget |= Mark(found.0 & widgets.0);
            }
        }
        around.in_navigation |= in_header && !around.near.has(Mark::ACCORDION);
        if with_list {
            around.follows = follows(e, rules);
        }
        around
    }
}

/// Looks at what precedes the control, and then at what precedes each of its nearest ancestors.
fn follows<E: Element>(e: &E, rules: &Rules) -> Follows {
    for level in levels(e).filter(|level| !matches!(level.tag(), "form" | "tbody")).take(5) {
        let earlier: Vec<E> = before(&level).take(4).collect();
        if let Some(found) = earlier.iter().find_map(|block| holds(block, rules)) {
            return found;
        }
        if are_rows(&earlier) {
            return Follows::List;
        }
    }
    // A pager or "Older messages" may stand above its list.
    let below = |level: E| after(&level).take(2).find_map(|block| holds(&block, rules));
    levels(e).take(3).find_map(below).filter(|&found| found != Follows::Fields).unwrap_or_default()
}

fn holds<E: Element>(block: &E, rules: &Rules) -> Option<Follows> {
    if matches!(block.tag(), "a" | "button" | "span" | "script" | "style" | "nav" | "header" | "footer" | "select") {
        return None;
    }
    let mut parts = inside(block, 14);
    parts.insert(0, block.clone());
    let is_field = |part: &E| match part.tag() {
        "input" => {
            !matches!(attr(part, "type"), "hidden" | "submit" | "button" | "image" | "search" | "checkbox" | "number")
        }
        tag => tag == "textarea",
    };
    if parts.iter().take(4).any(|part| marks(part, rules).has(Mark::CAROUSEL)) {
        Some(Follows::Slides)
    } else if parts.iter().any(|part| part.tag() == "tbody" || matches!(attr(part, "role"), "grid" | "table" | "feed"))
    {
        Some(Follows::List)
    } else if parts.iter().any(is_field) {
        Some(Follows::Fields)
    } else {
        let list = parts.iter().take(8).position(|part| are_rows(&children(part).take(4).collect::<Vec<_>>()))?;
        let slides = [block, &parts[list]].into_iter().any(|part| marks(part, rules).has(Mark::SIDEWAYS));
        Some(if slides { Follows::Slides } else { Follows::List })
    }
}
