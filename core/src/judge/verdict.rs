//! Whether to press a control, and as what.

use super::address::Step;
use super::control::{Control, describe_alone};
use super::parts::{Pager, Section, Tab};
use super::reason::Reason;
use super::sideline::Teasers;
use super::surroundings::Surroundings;
use super::{load_more, pager, section, tab};
use crate::markup::Element;
use crate::markup::Page;
use crate::markup::walk::toggles;
use crate::outcome::Kind;
use crate::rules::{Literal, Mark, Reading, Sense};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Trigger(Kind),
    Pass(Reason),
}

/// Reads an element and as much of its surroundings as could matter.
pub fn describe(e: &impl Element, page: &Page) -> Control {
    let mut control = describe_alone(e, page);
    let may_page =
        (control.step != Some(Step::Away) || control.keeps_subject) && pager::may_be_next(e, &control, page.rules);
    // Teasers are many, and their address settles the matter.
    let is_plain_link = control.role == "link" && toggles(e).is_empty() && e.attr("aria-expanded").is_none();
    if control.step == Some(Step::Away) && is_plain_link && !may_page {
        return control;
    }
    // A table's rows have many menus, and none is ever a trigger.
    if control.pops_up {
        return control;
    }
    control.tab = Tab::of(e, &control, page);
    control.section = Section::of(e, &control, page.rules);
    let may_extend = load_more::may_extend(&control);
    if may_page || may_extend || control.tab.is_some() || control.section.is_some() {
        control.around = Surroundings::of(e, page.rules, may_page || may_extend);
        control.disabled |= control.around.in_disabled_cell;
    }
    if may_page {
        control.pager = Some(Pager::of(e, &control, page));
    }
    if (may_page || may_extend) && matches!(classify(&control, page), Verdict::Trigger(kind) if kind.extends_list()) {
        control.teasers = Teasers::around(e, page.rules);
    }
    control
}

pub fn classify(control: &Control, page: &Page) -> Verdict {
    if is_harmful(control, page) {
        return Verdict::Pass(Reason::Harmful);
    }
    let picks =
        matches!(control.role.as_str(), "combobox" | "option" | "checkbox" | "radio" | "switch" | "columnheader");
    if control.pops_up || picks || control.role.starts_with("menu") && control.pager.is_none() {
        return Verdict::Pass(Reason::Menu);
    }
    let mut first_objection = None;
    for judge in [tab::judge, load_more::judge, pager::judge, section::judge] {
        match judge(control) {
            Some(Ok(_)) if control.disabled => return Verdict::Pass(Reason::Disabled),
            Some(Ok(kind)) if control.leads_to_teasers(kind) => return Verdict::Pass(Reason::Teasers),
            Some(Ok(kind)) => return Verdict::Trigger(kind),
            Some(Err(reason @ (Reason::AlreadyOpen | Reason::Disabled | Reason::FirstPage))) => {
                return Verdict::Pass(reason);
            }
            Some(Err(reason)) => first_objection = first_objection.or(Some(reason)),
            None => {}
        }
    }
    Verdict::Pass(first_objection.unwrap_or(if control.href.is_some() { Reason::OtherPage } else { Reason::Ordinary }))
}

/// Whether pressing it may buy, delete, send, vote, subscribe or sign out.
pub fn is_harmful(control: &Control, page: &Page) -> bool {
    if control.acts || control.submits() && control.around.form_acts {
        return true;
    }
    let label = &control.label;
    // The title of a section or of a panel may speak of anything.
    let is_title = control.section.is_some_and(|section| section.is_titled)
        || control.tab.is_some_and(|tab| {
            tab.has_panel || (tab.names_panel || label.spoken.words() == 1) && !label.has(Sense::DESTROY)
        });
    if is_title && !control.submits() {
        return false;
    }
    // "Order" and "reply" are deeds in "Order more", but things in "View 1 more reply" and "1 reply".
    let is_deed = |words: &Reading| {
        let opens = words.first.has(Sense::DEED) && !(words.first.has(Sense::ITEMS) && words.numbers > 0);
        // The verb may come last, or be joined on: "Save and next".
        let joins = words.has(Sense::DEED | Sense::SAVE | Sense::ACCEPT | Sense::REJECT)
            && words.has(Sense::MORE | Sense::NEXT)
            && !words.has(Sense::ITEMS);
        let saves = words.has(Sense::SAVE) && words.has(Sense::YES);
        (opens || joins || saves) && !words.has(Sense::SHOW)
    };
    let costs = label.has_price && label.spoken.words() <= 8;
    label.has(Sense::HARM)
        || does_something_first(&label.name, page)
        || (control.marks | label.icon).has(Mark::HARM)
        || control.tab.is_none() && (label.reads(is_deed) || costs)
}

/// "Archive and show next": whatever the first verb is, moving on is only the side effect.
fn does_something_first(name: &str, page: &Page) -> bool {
    let moves = Sense::NEXT | Sense::MORE | Sense::SHOW | Sense::LOAD_MORE;
    let words: Vec<_> = name.split(' ').take(8).collect();
    let is_joiner = |word: &&str| page.rules.literal(&word.to_ascii_lowercase()).has(Literal::JOINER);
    let Some(at @ 1..=2) = words.iter().position(is_joiner) else { return false };
    let (first, second) = (page.rules.read(&words[..at].join(" ")), page.rules.read(&words[at + 1..].join(" ")));
    first.numbers == 0 && !first.has(moves | Sense::PAGE | Sense::PREVIOUS | Sense::EXPAND) && second.has(moves)
}
