//! Whether a link that nothing marks as a pager's leads to more of the same list.

use foldhash::HashSet;

use super::link::Evidence;
use super::rows::{List, lists};
use crate::dom::Document;
use crate::markup::{Element, Parsed};
use crate::rules::{Rules, Sense};

/// Whether `next` is the same page as `page`, around more rows of one of its lists. If only its place spoke for the
/// link, a control at that list's edge also has to lead back, or further on as the one that was followed did.
pub fn continues(page: &Document, next: &Document, evidence: Evidence, rules: &Rules) -> bool {
    let (old, new) = (Parsed::root(page), Parsed::root(next));
    if !["title", "h1"].iter().all(|tag| have_one_subject(&old, &new, tag, rules)) {
        return false;
    }
    lists(&old, rules).iter().take(3).any(|list| {
        let held: HashSet<String> = list.keys_in(&list.holder).into_iter().collect();
        let is_holder = |e: &Parsed| e.tag() == list.holder.tag() && e.attr("class") == list.holder.attr("class");
        let size = |holder: &Parsed| list.rows_in(holder).map(|row| row.size()).sum::<usize>();
        let Some(holder) = new.all().filter(is_holder).max_by_key(size) else { return false };
        let keys = list.keys_in(&holder);
        // A live list shifts by a row or two. One that is sorted or filtered shares more.
        let shared = keys.iter().filter(|key| held.contains(*key)).count();
        let is_fresh = keys.len() > shared && shared <= (keys.len() / 4).max(1);
        let is_linked = || {
            let rows: Vec<_> = list.rows_in(&holder).collect();
            let (first, last) = (rows[0].clone(), rows[rows.len() - 1].clone());
            let sequel = List { holder: holder.clone(), model: last.clone(), first, last, is_main: true };
            let ways = controls(list, rules);
            let is_link = ways.iter().any(|(_, to)| to == next.base.as_str());
            let was_followed =
                |(_, to): &&(String, String)| if is_link { to == next.base.as_str() } else { to.is_empty() };
            let is_twin = |(name, link): &(String, String)| {
                let leads_on = |(known, to): &(String, String)| name == known && (link != to || !is_link);
                link == page.base.as_str() || ways.iter().filter(was_followed).any(leads_on)
            };
            controls(&sequel, rules).iter().any(is_twin)
        };
        is_fresh && (evidence < Evidence::Place || list.rows_in(&holder).next().is_some() && is_linked())
    })
}

/// Whether most rows of one of the lists of `page` are missing from `merged`.
pub fn lacks_rows_of(merged: &Document, page: &Document, rules: &Rules) -> bool {
    let merged = Parsed::root(merged);
    lists(&Parsed::root(page), rules).iter().any(|list| {
        let holders =
            merged.all().filter(|e| e.tag() == list.holder.tag() && e.attr("class") == list.holder.attr("class"));
        let held: HashSet<String> = holders.flat_map(|holder| list.keys_in(&holder)).collect();
        let keys = list.keys_in(&list.holder);
        2 * keys.iter().filter(|key| !held.contains(*key)).count() > keys.len()
    })
}

/// Whether two pages show the very same rows.
pub fn are_twins(page: &Document, next: &Document, rules: &Rules) -> bool {
    let keys = |view| lists(&Parsed::root(view), rules).first().map(|list| list.keys_in(&list.holder));
    keys(page).is_some_and(|held| keys(next) == Some(held))
}

/// The text of each control at a list's edges, and its address if it has one.
fn controls(list: &List<Parsed>, rules: &Rules) -> Vec<(String, String)> {
    let parts = list.edges().into_iter().filter(|edge| edge.is_adjacent).flat_map(|edge| edge.parts(rules));
    parts.filter(Parsed::is_control).map(|part| (part.text(80), part.link().unwrap_or_default())).collect()
}

/// Whether their first elements with this tag say the same, but for the page's number and a word or two around it.
fn have_one_subject(a: &Parsed, b: &Parsed, tag: &str, rules: &Rules) -> bool {
    let words = |root: &Parsed| -> HashSet<String> {
        let text = root.element().find(&|e| e.tag == tag).map(|e| e.text()).unwrap_or_default();
        let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        words.filter(|word| !rules.read(word).has(Sense::PAGE)).map(str::to_lowercase).collect()
    };
    let (a, b) = (words(a), words(b));
    a.is_subset(&b) && b.len() <= a.len() + 2
}
