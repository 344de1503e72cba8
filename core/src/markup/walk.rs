//! Small, bounded walks around an element, and what its own attributes say.

use std::iter::successors;

use super::element::Element;
use crate::rules::{Mark, Rules};

pub fn ancestors<E: Element>(e: &E) -> impl Iterator<Item = E> + use<E> {
    successors(e.parent(), E::parent).take_while(|above| !matches!(above.tag(), "body" | "html"))
}

pub fn children<E: Element>(e: &E) -> impl Iterator<Item = E> + use<E> {
    successors(e.first_child(), E::next_sibling)
}

/// Itself and the elements around it, nearest first.
pub fn levels<E: Element>(e: &E) -> impl Iterator<Item = E> + use<E> {
    std::iter::once(e.clone()).chain(ancestors(e))
}

/// Its earlier siblings, nearest first.
pub fn before<E: Element>(e: &E) -> impl Iterator<Item = E> + use<E> {
    successors(e.previous_sibling(), E::previous_sibling)
}

pub fn after<E: Element>(e: &E) -> impl Iterator<Item = E> + use<E> {
    successors(e.next_sibling(), E::next_sibling)
}

/// Up to `limit` of its descendants, level by level.
pub fn inside<E: Element>(e: &E, limit: usize) -> Vec<E> {
    let mut found: Vec<E> = children(e).take(limit).collect();
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        let more = children(&found[next]).take(limit - found.len());
        found.extend(more);
        next += 1;
    }
    found
}

/// The element or the wrapper (`li > a`, `td > span`) that stands for it among its fellows.
pub fn cell<E: Element>(e: &E) -> E {
    let mut cell = e.clone();
    for above in ancestors(e).take(3) {
        // A form's hidden fields are no fellows of its button.
        let is_shown = |other: E| !attr_is(&other, "type", "hidden");
        if before(&cell).take(20).any(is_shown) || after(&cell).take(20).any(is_shown) {
            break;
        }
        cell = above;
    }
    cell
}

/// A cell and the chain of first children in it, which is where its control is.
pub fn cell_parts<E: Element>(cell: &E) -> impl Iterator<Item = E> + use<E> {
    successors(Some(cell.clone()), E::first_child).take(3)
}

/// An attribute's value, empty if it is absent.
pub fn attr<'e>(e: &'e impl Element, name: &str) -> &'e str {
    e.attr(name).unwrap_or_default().trim_ascii()
}

pub fn attr_is(e: &impl Element, name: &str, value: &str) -> bool {
    attr(e, name).eq_ignore_ascii_case(value)
}

/// Whether a state such as `aria-current` is present and not denied.
pub fn is_set(e: &impl Element, name: &str) -> bool {
    e.attr(name).is_some() && !attr_is(e, name, "false")
}

pub fn has_token(list: &str, token: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item.eq_ignore_ascii_case(token))
}

pub fn is_heading(e: &impl Element) -> bool {
    matches!(e.tag(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "dt" | "legend") || attr(e, "role") == "heading"
}

/// A site's header, footer, menu or sidebar.
pub fn is_landmark(e: &impl Element) -> bool {
    matches!(e.tag(), "header" | "footer" | "nav" | "aside")
        || matches!(attr(e, "role"), "banner" | "contentinfo" | "navigation" | "complementary")
}

/// What a Bootstrap-style `data-toggle` says that it toggles.
pub fn toggles(e: &impl Element) -> &str {
    ["data-bs-toggle", "data-toggle", "data-mdb-toggle"].iter().find_map(|name| e.attr(name)).unwrap_or_default()
}

/// The element that it names as the one that it shows.
pub fn controlled<E: Element>(e: &E) -> Option<E> {
    let named = attr(e, "aria-controls").split_ascii_whitespace().next();
    let linked = || ["data-bs-target", "data-target", "href"].iter().find_map(|name| attr(e, name).strip_prefix('#'));
    e.by_id(named.or_else(linked).filter(|id| !id.is_empty())?)
}

/// What the names that its author gave it hint at.
pub fn marks(e: &impl Element, rules: &Rules) -> Mark {
    const NAMING: [&str; 10] = [
        "class",
        "id",
        "part",
        "data-testid",
        "data-slot",
        "data-icon",
        "data-action",
        "data-pc-section",
        "icon",
        "aria-roledescription",
    ];
    let custom = if e.tag().contains('-') { rules.marks(e.tag()) } else { Mark::default() };
    NAMING.iter().filter_map(|name| e.attr(name)).fold(custom, |marks, names| marks | rules.marks(names))
}

/// Whether it is marked as the current one of its fellows.
pub fn is_current(e: &impl Element, rules: &Rules) -> bool {
    [
        "aria-current",
        "aria-selected",
        "aria-pressed",
        "aria-checked",
        "selected",
        "active",
        "data-active",
        "data-selected",
    ]
    .iter()
    .any(|name| is_set(e, name))
        || attr(e, "data-state") == "active"
        || rules.marks(attr(e, "class")).has(Mark::ACTIVE)
}

pub fn holds_current(cell: &impl Element, rules: &Rules) -> bool {
    cell_parts(cell).any(|part| is_current(&part, rules))
}

/// Whether `odd` is styled differently from two or more others that are all styled alike. Pages built from utility
/// classes mark the current tab or page in no other way.
pub fn stands_out<E: Element>(odd: &E, others: &[E]) -> bool {
    let alike = |a: &E, b: &E| {
        let same = |(a, b): (E, E)| a.tag() == b.tag() && ["class", "style"].iter().all(|n| attr(&a, n) == attr(&b, n));
        cell_parts(a).zip(cell_parts(b)).all(same)
    };
    others.split_first().is_some_and(|(first, rest)| !alike(odd, first) && rest.iter().all(|other| alike(first, other)))
}

/// The nearest id, and the tags from there down with their positions.
pub fn selector<E: Element>(e: &E) -> String {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_plain = |id: &&str| id.starts_with(|first: char| first.is_ascii_alphabetic()) && is_name(id);
    let mut steps = Vec::new();
    for at in successors(Some(e.clone()), E::parent).take(8) {
        if let Some(id) = at.attr("id").filter(is_plain) {
            steps.push(format!("#{id}"));
            break;
        }
        let position = 1 + before(&at).take(200).filter(|sibling| sibling.tag() == at.tag()).count();
        steps.push(format!("{}:nth-of-type({position})", if is_name(at.tag()) { at.tag() } else { "*" }));
    }
    steps.reverse();
    steps.join(" > ")
}
