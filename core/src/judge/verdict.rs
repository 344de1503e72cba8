//! Whether to press a control, and as what.

use super::{Control, Page, load_more, pager, section, tab};
use crate::outcome::Kind;
use crate::rules::{Mark, Reading, Sense};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Trigger(Kind),
    Pass(Reason),
}

/// Why a control is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It would be a trigger if it were enabled.
    Disabled,
    AlreadyOpen,
    Harmful,
    Menu,
    Navigation,
    Filter,
    Carousel,
    Calendar,
    Wizard,
    Form,
    OtherPage,
    NotNext,
    Ordinary,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Self::Disabled => "it is disabled",
            Self::AlreadyOpen => "it is already open",
            Self::Harmful => "it may buy, delete, send or sign out",
            Self::Menu => "it opens a menu or a dialog",
            Self::Navigation => "it belongs to the site's navigation",
            Self::Filter => "it sorts, filters or picks a value",
            Self::Carousel => "it turns a carousel",
            Self::Calendar => "it turns a calendar",
            Self::Wizard => "it is a step of a form",
            Self::Form => "it submits a form",
            Self::OtherPage => "it leads to another page, not to more of this one",
            Self::NotNext => "it does not lead to the next page",
            Self::Ordinary => "nothing says that it reveals content",
        }
    }
}

/// One kind's opinion: none if the control does not look like that kind, else whether to press it.
pub(super) type Opinion = Option<Result<Kind, Reason>>;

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
            Some(Ok(kind)) => return Verdict::Trigger(kind),
            Some(Err(reason @ (Reason::AlreadyOpen | Reason::Disabled))) => return Verdict::Pass(reason),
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
    const JOINERS: &str = "and & then und et y e en og och ja i és și ve dan và και и і та";
    let moves = Sense::NEXT | Sense::MORE | Sense::SHOW | Sense::LOAD_MORE;
    let words: Vec<_> = name.split(' ').take(8).collect();
    let is_joiner = |word: &&str| JOINERS.split(' ').any(|joiner| joiner.eq_ignore_ascii_case(word));
    let Some(at @ 1..=2) = words.iter().position(is_joiner) else { return false };
    let (first, second) = (page.rules.read(&words[..at].join(" ")), page.rules.read(&words[at + 1..].join(" ")));
    first.numbers == 0 && !first.has(moves | Sense::PAGE | Sense::PREVIOUS | Sense::EXPAND) && second.has(moves)
}
