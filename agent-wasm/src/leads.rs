//! The signs of more content that are left once nothing in a page or a tab remains to be pressed.

use domloader_core::list::{self, Count, Exchange, Feed, List, Side, Vacancy};
use domloader_core::markup::Element;
use domloader_core::markup::walk::selector;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::verdict::Lead;

use crate::page::Page;
use crate::page::element::Live;
use crate::runtime::tracker;

/// A page without a list and with less text than this may only be saying that its content will come.
const NOTICE_CHARS: u32 = 600;

/// What has been done for the lists of this view.
#[derive(Clone, Copy)]
pub struct Feeding {
    /// Scrolling has brought rows or asked for some.
    pub by_scrolling: bool,
    /// A pager has been turned, so the page holds only some of the rows that were seen.
    pub by_paging: bool,
}

/// Whether the page looks as if something is still to come.
pub fn is_waiting(page: &mut Page) -> bool {
    let rules = &page.brief.rules;
    let lists = page.snapshot.lists(rules);
    page.snapshot.content.chars < NOTICE_CHARS && lists.iter().all(List::is_prose)
        || page.snapshot.loading_signs(rules).any(|sign| list::stands_for_content(sign, &lists, rules))
        || page.snapshot.vacancy(rules).is_some_and(|(grade, _)| grade == Vacancy::Plain)
}

pub fn open(page: &mut Page, feeding: Feeding) -> Vec<Lead> {
    // What the user had left alone may be why.
    if Kind::ALL.iter().any(|kind| page.brief.tuning.skip.has(*kind) && !kind.is_obstacle()) {
        return Vec::new();
    }
    // Most answers promise nothing, and then matter only to a sign of loading.
    let promises = |exchange: &Exchange| exchange.promise(&page.brief.rules).promises_more(Some(0));
    let feed =
        (!page.snapshot.signs.is_empty() || tracker::exchanges().iter().any(promises)).then(|| page.feed()).flatten();
    let held = |list: &List<Live>| {
        (!feeding.by_paging && page.snapshot.recyclers.is_empty()).then(|| list.keys_in(&list.holder).len())
    };
    let has_more = feed.as_ref().filter(|(list, feed)| feed.promises_more(held(list)));
    let has_ended = has_more.is_none()
        && (feeding.by_scrolling
            || feed.as_ref().is_some_and(|(_, feed)| feed.has_more.is_some() || feed.total.is_some()));
    let promised = has_more.and_then(|(list, feed)| unkept_promise(page, list, feed, feeding.by_paging));
    [still_loading(page, has_ended), never_filled(page), promised].into_iter().flatten().collect()
}

/// `has_ended`: the list has been fed to its end, after which many pages forget to take their sign away.
fn still_loading(page: &mut Page, has_ended: bool) -> Option<Lead> {
    let rules = &page.brief.rules;
    let signs: Vec<_> =
        page.snapshot.loading_signs(rules).filter(|sign| !page.obstacles.covers(sign)).cloned().collect();
    let lists = if signs.is_empty() { return None } else { page.snapshot.lists(rules) };
    let is_left_over = |sign: &Live| {
        let is_at_an_edge = |list: &List<Live>| {
            sign.encloses(&list.holder) || list.edges().iter().any(|edge| edge.is_adjacent && edge.block.encloses(sign))
        };
        has_ended && lists.iter().any(is_at_an_edge)
    };
    let sign = signs.iter().find(|sign| list::stands_for_content(*sign, &lists, rules) && !is_left_over(sign))?;
    let words =
        Some(sign.text(60)).filter(|words| !words.is_empty()).map(|words| format!(": {words:?}")).unwrap_or_default();
    let lead = Lead::new(StopReason::Unverified, format!("the page still shows that it is loading{words}"));
    Some(lead.at(selector(sign)).advising("try again later, or wait longer with --settle quiet and --quiet-ms"))
}

fn never_filled(page: &Page) -> Option<Lead> {
    let failure = page.waits.unanswered.first()?;
    let (_, empty) = page.snapshot.vacancy(&page.brief.rules).filter(|(grade, _)| *grade == Vacancy::Plain)?;
    let reason = if matches!(failure.status, 401 | 403) { StopReason::Blocked } else { StopReason::LoadFailed };
    Some(Lead::new(reason, format!("a box stayed empty, and {}", failure.describe())).at(selector(&empty)))
}

/// The answer that fed a list says that there is more. That is no lead for a teaser, which shows all that it means to.
fn unkept_promise(page: &Page, list: &List<Live>, feed: &Feed, is_paged: bool) -> Option<Lead> {
    let (rules, edges) = (&page.brief.rules, list.edges());
    let edges = || edges.iter().filter(|edge| edge.is_adjacent);
    let counts = |(line, _): &(String, Live)| feed.total.is_some_and(|total| Count::is_in(line, total)) && list.is_main;
    let has_reached_its_end =
        |(count, _): (Count, Live)| matches!(count, Count::Rows(range) if range.last == range.total);
    if edges().flat_map(|edge| edge.counts(rules)).any(has_reached_its_end) {
        return None;
    }
    let count = edges().flat_map(|edge| edge.lines(rules)).find(counts).map(|(_, part)| part);
    let wall = || {
        edges()
            .find(|edge| edge.side == Side::After && list::withholds(&edge.block, rules))
            .map(|edge| edge.block.clone())
    };
    let control = || {
        let offers = page
            .controls
            .judged()
            .iter()
            .filter(|trigger| trigger.kind().is_some_and(Kind::extends_list) && trigger.history.spent.get());
        offers
            .map(|trigger| trigger.element.clone())
            .find(|control| control.is_visible() && edges().any(|edge| edge.block.encloses(control)))
    };
    // A pager that has come round to its first page is promised more again. The host holds it to its count.
    let place = wall().or_else(|| count.or_else(control).filter(|_| !is_paged))?;
    let how_many = feed.total.map_or("more".into(), |total| total.to_string());
    let seen = format!("{} says that there are {how_many} rows, and the page shows {:?}", feed.label, place.text(60));
    Some(
        Lead::new(StopReason::Unverified, seen)
            .at(selector(&place))
            .advising("if the rest needs a sign-in, bring your own session"),
    )
}
