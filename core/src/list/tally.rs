//! Holds the merged document against the page's own counts of its rows and pages.

use std::cell::LazyCell;
use std::sync::Arc;

use super::aria::declared;
use super::count::Count;
use super::make::Make;
use super::rows::{List, lists};
use crate::dom::Document;
use crate::markup::walk::{attr, children, inside, is_landmark, levels, marks, selector};
use crate::markup::{Element, Parsed};
use crate::rules::{Mark, Rules, Sense};

/// With fewer rows, "12 items" may as well add up their quantities.
const FEWEST_FOR_A_TOTAL: usize = 5;

/// What was seen of a page.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    /// The first page of its pager, and the last.
    pub first: &'a Document,
    pub latest: &'a Document,
    pub merged: &'a Document,
    /// How many batches of rows came after the first, by any means.
    pub batches: usize,
}

/// A count that is not met.
pub struct Missing {
    /// `rows` or `pages`.
    pub unit: &'static str,
    pub held: usize,
    pub expected: usize,
    /// Of the element that states it.
    pub selector: String,
}

/// A count, the element that states it, and the list that it agrees with.
type Claim<'d> = (Count, Parsed<'d>, List<Parsed<'d>>);

impl<'a> Views<'a> {
    pub fn of(page: &'a Document) -> Self {
        Self { first: page, latest: page, merged: page, batches: 0 }
    }
}

/// The largest count that the merged document falls short of.
pub fn missing(views: Views, rules: &Rules) -> Option<Missing> {
    let merged = Parsed::root(views.merged);
    let claims_of = |view: &Document| Arc::ptr_eq(&view.root, &views.merged.root).then(|| claims(&merged, rules));
    let opening = claims_of(views.first).unwrap_or_else(|| claims(&Parsed::root(views.first), rules));
    let closing = match Arc::ptr_eq(&views.first.root, &views.latest.root) {
        true => Vec::new(),
        false => claims(&Parsed::root(views.latest), rules),
    };
    // A run that starts in the middle of a list does not go back.
    let before = |place: fn(Count) -> Option<usize>| {
        opening.iter().filter_map(|claim| place(claim.0)).max().map_or(0, |first| first - 1)
    };
    let rows_before = before(|count| count.place().filter(|_| matches!(count, Count::Rows(_))));
    let pages_before = before(|count| count.place().filter(|_| matches!(count, Count::Pages { .. })));
    // A total may change on the way, so the last page has the last word.
    let stated = if closing.is_empty() { &opening } else { &closing };
    let is_exact = |count: Count| !matches!(count, Count::Total(_));
    let has_exact = stated.iter().any(|claim| is_exact(claim.0));
    let stated = stated.iter().filter_map(|(count, place, list)| {
        let (unit, held, expected) = match *count {
            Count::Rows(range) => ("rows", rows_like(list, &merged, rules), range.total.saturating_sub(rows_before)),
            Count::Pages { current, total } if current < total => {
                ("pages", 1 + views.batches, total.saturating_sub(pages_before))
            }
            Count::Total(total) if !has_exact && !follows_a_page(&opening, rules) => {
                // Such a total often counts a few things that the list leaves out.
                let held = rows_like(list, &merged, rules);
                ("rows", held, if 10 * held < 9 * total { total } else { 0 })
            }
            _ => return None,
        };
        Some((unit, place.clone(), held, expected))
    });
    let declared =
        declared(&merged, rows_before, rules).into_iter().map(|(e, held, expected)| ("rows", e, held, expected));
    let unmet = stated.chain(declared).filter(|(.., held, expected)| held < expected);
    let (unit, place, held, expected) = unmet.max_by_key(|(.., expected)| *expected)?;
    Some(Missing { unit, held, expected, selector: selector(&place) })
}

/// Whether a pager beside the first page's list offers the way back, so that a total includes rows before it.
fn follows_a_page(opening: &[Claim], rules: &Rules) -> bool {
    let leads_back = |part: &Parsed| {
        let is_back = marks(part, rules).has(Mark::PREVIOUS) || rules.read(&part.text(40)).has(Sense::PREVIOUS);
        part.is_control() && is_back && part.attr("disabled").is_none() && !marks(part, rules).has(Mark::DISABLED)
    };
    opening.iter().flat_map(|(.., list)| list.edges()).any(|edge| edge.parts(rules).iter().any(leads_back))
}

/// The counts of a view that agree with a list near them.
fn claims<'d>(root: &Parsed<'d>, rules: &Rules) -> Vec<Claim<'d>> {
    let mut claims = Vec::new();
    for list in lists(root, rules) {
        let length = LazyCell::new(|| list.rows().count());
        for edge in list.edges() {
            let is_in_pager = |place: &Parsed| {
                let is_pager = |e: &Parsed| marks(e, rules).has(Mark::PAGER) || e.tag() == "tfoot";
                levels(place).take(4).any(|level| is_pager(&level))
                    || inside(&edge.block, 12).iter().any(Parsed::is_control)
            };
            let agrees = |(count, place): &(Count, Parsed)| match *count {
                Count::Rows(range) => {
                    !list.is_prose()
                        && *length == range.last - range.first + 1
                        && (range.is_worded || is_in_pager(place))
                }
                Count::Pages { .. } => (edge.is_adjacent || list.is_main) && !is_form(&list),
                Count::Total(_) => {
                    edge.is_adjacent && list.is_main && !list.is_prose() && *length >= FEWEST_FOR_A_TOTAL
                }
                Count::Position { .. } => false,
            };
            claims.extend(
                edge.counts(rules).into_iter().filter(agrees).map(|(count, place)| (count, place, list.clone())),
            );
        }
    }
    claims
}

/// The pages of a questionnaire are not to be turned.
fn is_form(list: &List<Parsed>) -> bool {
    let is_field = |part: &Parsed| {
        part.tag() == "textarea" || part.tag() == "input" && !matches!(attr(part, "type"), "checkbox" | "hidden")
    };
    list.model.tag() != "tr" && inside(&list.model, 8).iter().any(is_field)
}

/// How many elements could be rows of this list. Counting too many is safer than a false alarm.
fn rows_like(list: &List<Parsed>, merged: &Parsed, rules: &Rules) -> usize {
    let is_furniture =
        |e: Parsed| is_landmark(&e) || e.tag() == "thead" || e.size() < 400 && marks(&e, rules).has(Mark::PAGER);
    let is_holder = |holder: &Parsed| {
        let has_class = Make::of(&list.model).classes != 0;
        (has_class || holder.tag() == list.holder.tag())
            && list.rows_in(holder).next().is_some()
            && !levels(holder).take(3).any(is_furniture)
    };
    let same_tag = |holder: Parsed| children(&holder).filter(|row| row.tag() == list.model.tag()).count();
    merged.all().filter(is_holder).map(same_tag).sum()
}
