//! A control as a plain description, which is all that the verdict rests on.

use super::address::{self, Step};
use super::label::{LONGEST_LABEL, Label};
use super::parts::{Pager, Section, Tab};
use super::sideline::Teasers;
use super::surroundings::{Follows, Surroundings};
use crate::markup::walk::{attr, attr_is, controlled, has_token, is_heading, is_set, marks, toggles};
use crate::markup::{Element, Page};
use crate::outcome::Kind;
use crate::rules::{Mark, Sense};

/// What there is to know about something that can be pressed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Control {
    /// Its ARIA role, given or implied. A bare element with a listener is a `button`.
    pub role: String,
    /// Its accessible name.
    pub name: String,
    /// Where it leads, if that is another document.
    pub href: Option<String>,
    pub disabled: bool,
    pub(super) label: Label,
    /// What its own class names and id hint at.
    pub(super) marks: Mark,
    /// How `href` relates to the page's own address.
    pub(super) step: Option<Step>,
    pub(super) rel_next: bool,
    /// Its `href` has the page's own host and subject, and its path too.
    pub(super) keeps_subject: bool,
    pub(super) is_same_path: bool,
    pub(super) opens_window: bool,
    /// The address of a batch of rows, which it gives in place of `href`.
    pub(super) batch: Option<String>,
    /// It links to a part of the page that is on show, as a skip link, a footnote or a permalink does.
    pub(super) jumps: bool,
    /// It belongs to a list of teasers for other pages.
    pub(super) teasers: Option<Teasers>,
    /// It opens a menu, a list of options or a dialog.
    pub(super) pops_up: bool,
    /// Its attributes give away that it changes something, whatever it is called.
    pub(super) acts: bool,
    /// It is of the type that submits the form around it, if there is one.
    pub(super) is_submit: bool,
    pub(super) section: Option<Section>,
    pub(super) tab: Option<Tab>,
    pub(super) pager: Option<Pager>,
    pub(super) around: Surroundings,
}

impl Control {
    pub fn submits(&self) -> bool {
        self.is_submit && self.around.in_form
    }

    /// Whether its first word is one such as "Show" or "Load".
    pub fn offers_to_show(&self) -> bool {
        self.label.reads(|words| words.first.has(Sense::SHOW))
    }

    /// Whether it stands beside a list, where a pager would too.
    pub fn may_turn_the_page(&self) -> bool {
        self.around.follows == Follows::List || self.pager.is_some()
    }

    /// Whether the list that it extends only points to other pages.
    pub fn is_for_teasers(&self) -> bool {
        self.teasers.is_some()
    }

    /// Below an article, only bare arrows are passed over: a numbered pager or a load-more may be the page's own.
    pub(super) fn leads_to_teasers(&self, kind: Kind) -> bool {
        let is_counted = self.pager.is_some_and(|pager| pager.has_numbers || pager.has_counter);
        match self.teasers {
            Some(Teasers::InSideline) => kind.extends_list(),
            Some(Teasers::BelowArticle) => kind == Kind::Pagination && !is_counted,
            None => false,
        }
    }
}

/// A quick first sieve, which looks at nothing outside the element.
pub fn worth_a_look(e: &impl Element, page: &Page) -> bool {
    let declares_itself = e.tag() == "summary"
        || e.attr("aria-expanded").is_some()
        || matches!(attr(e, "role"), "tab" | "treeitem")
        || has_token(attr(e, "rel"), "next")
        || !toggles(e).is_empty();
    if declares_itself {
        return true;
    }
    let label = Label::of(e, page.rules);
    if !leaves(e) {
        // Only its neighbours tell a plain button from the head of a section or a tab.
        let is_order = label.spoken.first.has(Sense::HARM)
            && !label.is_topic()
            && !marks(e, page.rules).has(Mark::ACCORDION | Mark::TAB);
        return !is_order || is_heading(e);
    }
    let continues = Sense::LOAD_MORE | Sense::MORE | Sense::OLDER | Sense::NEXT | Sense::EXPAND;
    label.reads(|words| words.has(continues) && words.unknown() <= 4)
        || label.number.is_some()
        || label.spoken.words() <= 2 && attr(e, "href").contains("page=")
        || label.is_wordless() && label.icon.has(Mark::RIGHT | Mark::LEFT)
        || (marks(e, page.rules) | label.icon).has(Mark::NEXT | Mark::MORE)
}

/// Whether its `href` is more than a fragment or a script.
fn leaves(e: &impl Element) -> bool {
    let href = attr(e, "href");
    let is_script = href.get(..11).is_some_and(|scheme| scheme.eq_ignore_ascii_case("javascript:"));
    let is_route = href.starts_with("#/") && href.len() > 2 || href.starts_with("#!/");
    !(href.is_empty() || is_script || href.starts_with('#') && !is_route)
}

/// Reads what an element says of itself.
pub(super) fn describe_alone(e: &impl Element, page: &Page) -> Control {
    let mut label = Label::of(e, page.rules);
    let labels = attr(e, "aria-labelledby").split_ascii_whitespace().take(3).filter_map(|id| e.by_id(id));
    label.rename(labels.map(|part| part.text(LONGEST_LABEL)).collect::<Vec<_>>().join(" "), page.rules);
    let marks = marks(e, page.rules);
    let href = leaves(e).then(|| e.link()).flatten().filter(|link| !address::is_same_document(page.url, link));
    // The address of a batch of rows is for a script to fetch, and is no page to go to.
    let asks_for_more = label.has(Sense::LOAD_MORE | Sense::MORE | Sense::OLDER) || marks.has(Mark::MORE);
    let (batch, href) = match href {
        Some(link) if asks_for_more && address::is_batch(page, &link) => (Some(link), None),
        href => (None, href),
    };
    let is_scripted = ["aria-controls", "aria-expanded", "onclick"].iter().any(|name| e.attr(name).is_some());
    let anchor = attr(e, "href").strip_prefix('#').filter(|id| !id.is_empty() && !is_scripted && toggles(e).is_empty());
    let role = match (attr(e, "role").split_ascii_whitespace().next(), e.tag()) {
        (Some(role), _) if !matches!(role, "none" | "presentation") => role,
        (_, "a") if e.attr("href").is_some() => "link",
        _ => "button",
    };
    let is_submit = match e.tag() {
        "button" => !attr_is(e, "type", "button"),
        "input" => ["submit", "image", "reset"].iter().any(|kind| attr_is(e, "type", kind)),
        _ => false,
    };
    let floats =
        |panel: &str| matches!(panel, "menu" | "listbox" | "dialog" | "alertdialog" | "tooltip" | "navigation");
    Control {
        role: role.to_ascii_lowercase(),
        name: label.name.clone(),
        step: href.as_deref().map(|link| address::step(page, link)),
        disabled: e.attr("disabled").is_some_and(|value| value != "false" || !e.tag().contains('-'))
            || attr_is(e, "aria-disabled", "true")
            || is_set(e, "data-disabled")
            || marks.has(Mark::DISABLED),
        rel_next: has_token(attr(e, "rel"), "next"),
        keeps_subject: href.as_ref().is_some_and(|link| address::keeps_subject(page, link)),
        opens_window: attr_is(e, "target", "_blank"),
        is_same_path: href.as_ref().is_some_and(|link| address::is_same_path(page.url, link)),
        jumps: anchor.and_then(|id| e.by_id(id)).is_some_and(|target| target.is_visible()),
        batch,
        pops_up: is_set(e, "aria-haspopup")
            || e.attr("popovertarget").is_some()
            || matches!(toggles(e), "dropdown" | "modal" | "offcanvas" | "popover")
            || controlled(e)
                .is_some_and(|panel| floats(attr(&panel, "role")) || matches!(panel.tag(), "nav" | "dialog")),
        acts: acts(e, page),
        href,
        is_submit,
        label,
        marks,
        ..Control::default()
    }
}

/// Whether a method, a confirmation, a handler's name or an address shows that pressing it changes something.
fn acts(e: &impl Element, page: &Page) -> bool {
    let asks_first =
        ["data-confirm", "data-turbo-confirm", "hx-confirm", "hx-delete", "hx-put", "hx-patch", "download"];
    let changes = |name: &&str| ["delete", "put", "patch"].iter().any(|method| attr_is(e, name, method));
    let handler = attr(e, "onclick").split('(').next().filter(|name| !name.starts_with("this.")).unwrap_or_default();
    asks_first.iter().any(|name| e.attr(name).is_some())
        || ["data-method", "data-turbo-method"].iter().any(changes)
        || page.rules.marks(handler).has(Mark::HARM)
        || ["href", "formaction", "hx-post"].iter().any(|name| address::names_a_deed(attr(e, name), page))
}
