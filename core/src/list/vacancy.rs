//! Places where content is meant to come.

use super::rows::{List, is_aside};
use crate::markup::walk::{after, attr, before, is_heading, is_landmark, levels, marks};
use crate::markup::{Element, PIECE_SIZE};
use crate::rules::{Mark, Rules};

/// Levels of wrappers around a box that hold nothing else.
const WRAPPERS: usize = 5;
const FAR: usize = 24;

/// How plainly an empty box waits to be filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Vacancy {
    /// It has a name, so a script could find it.
    Possible,
    /// It is a list, names where its content comes from, or is all that there is under a heading.
    Plain,
}

pub fn vacancy<E: Element>(e: &E, rules: &Rules) -> Option<Vacancy> {
    let is_list =
        matches!(e.tag(), "ul" | "ol" | "dl" | "tbody") || matches!(attr(e, "role"), "list" | "rowgroup" | "feed");
    let is_box = matches!(e.tag(), "div" | "section") || e.tag().contains('-');
    if !(is_list || is_box) || e.size() > 0 || e.first_child().is_some() || !e.is_visible() || !is_in_content(e, rules)
    {
        return None;
    }
    let names_source =
        ["src", "hx-get", "data-hx-get", "data-url", "data-endpoint"].iter().any(|name| e.attr(name).is_some());
    if is_list || names_source || marks(e, rules).has(Mark::LIST) || is_headed(e) {
        Some(Vacancy::Plain)
    } else {
        (e.attr("id").or(e.attr("class")).is_some()).then_some(Vacancy::Possible)
    }
}

/// Whether a sign of loading holds the place of content, rather than being part of a button, an advert or a row.
pub fn stands_for_content<E: Element>(sign: &E, lists: &[List<E>], rules: &Rules) -> bool {
    let is_in = |block: &E| levels(sign).take(FAR).any(|level| level == *block);
    let is_at_an_edge =
        |list: &List<E>| list.is_main && list.edges().iter().any(|edge| edge.is_adjacent && is_in(&edge.block));
    let is_declared = sign.attr("aria-busy") == Some("true") || marks(sign, rules).has(Mark::SKELETON);
    let is_all =
        levels(sign).take(FAR).any(|level| level.tag() == "main" && level.size() <= sign.size() + 6 * PIECE_SIZE);
    let is_for_a_list =
        alone(sign).any(|level| marks(&level, rules).has(Mark::LIST) || matches!(level.tag(), "ul" | "ol" | "tbody"));
    let is_a_line = sign.size() > 0 && alone(sign).any(|level| matches!(level.tag(), "div" | "p" | "section"));
    let is_in_a_row = |list: &List<E>| {
        levels(sign).skip(2).take(FAR).any(|level| level == list.holder)
            && alone(sign).all(|level| level.parent().as_ref() != Some(&list.holder))
    };
    let is_a_line = is_a_line && !lists.iter().any(is_in_a_row);
    is_in_content(sign, rules)
        && !levels(sign).take(3).any(|level| matches!(level.tag(), "a" | "button" | "figure" | "picture"))
        && (is_declared || is_a_line || is_all || is_for_a_list || is_headed(sign) || lists.iter().any(is_at_an_edge))
}

fn is_in_content<E: Element>(e: &E, rules: &Rules) -> bool {
    let is_apart = |level: E| is_landmark(&level) || is_aside(&level, rules);
    let is_noise = |level: E| {
        marks(&level, rules)
            .has(Mark::NOISE | Mark::CHAT | Mark::DIALOG | Mark::PROMO | Mark::NOTICE | Mark::MENU | Mark::SHARE)
    };
    !levels(e).take(FAR).any(is_apart) && !levels(e).take(3).any(is_noise)
}

/// Itself, and the wrappers that hold nothing else.
fn alone<E: Element>(e: &E) -> impl Iterator<Item = E> + use<E> {
    let size = e.size();
    levels(e).take(WRAPPERS).take_while(move |level| level.size() == size)
}

/// Whether a heading stands right before it, and nothing after it but the next heading.
fn is_headed<E: Element>(e: &E) -> bool {
    let Some(block) = alone(e).last() else { return false };
    let is_title = |other: E| {
        is_heading(&other)
            || other.first_child().is_some_and(|inner| is_heading(&inner) && other.size() < 2 * inner.size())
    };
    before(&block).take(3).find(|other| other.size() > 0).is_some_and(is_title)
        && after(&block).take(3).find(|other| other.size() > 0).is_none_or(|next| is_landmark(&next) || is_title(next))
}
