//! The request that feeds a list, and what its answer promises.

use serde::Deserialize;

use super::rows::List;
use crate::markup::Element;
use crate::rules::{Note, Rules, Term, numbers};

/// Rows at the end of a list in which an answer's strings are looked for.
const LAST_ROWS: usize = 3;
/// A larger number is a time or an id.
const LARGEST_PLACE: u32 = 10_000_000;

/// A request of the page's, and the outline of its answer.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Exchange {
    /// The method, and the URL without its query.
    pub label: String,
    /// The URL and the body.
    pub request: String,
    /// It came of the latest act.
    pub is_recent: bool,
    /// The keys and values of the answer outside its rows, and of its headers.
    pub fields: Vec<(String, String)>,
    /// The length of its longest array.
    pub rows: usize,
    /// Strings from the last of those rows.
    pub samples: Vec<String>,
    /// How many milliseconds the server took.
    #[serde(default)]
    pub took: u32,
}

/// What the answer that fed a list says about the rest of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Feed {
    pub label: String,
    pub total: Option<usize>,
    /// By a flag or an unspent cursor. None if it does not say.
    pub has_more: Option<bool>,
    /// The rows in the answers so far, which the page may have let go of again.
    pub delivered: usize,
}

impl Feed {
    /// From the latest of `exchanges` whose strings turn up in the list's rows, or a later answer from there.
    pub fn of<E: Element>(list: &List<E>, exchanges: &[Exchange], rules: &Rules) -> Option<Self> {
        let ends = std::iter::successors(Some(list.last.clone()), E::previous_sibling).take(LAST_ROWS);
        let text: String = ends.chain([list.first.clone()]).map(|row| row.text(1000)).collect();
        let fed = exchanges.iter().rposition(|exchange| exchange.samples.iter().any(|sample| text.contains(sample)))?;
        let latest = exchanges[fed..].iter().rfind(|later| later.is_round_of(&exchanges[fed]))?;
        let feed = latest.promise(rules);
        let is_past_the_end = latest.rows == 0 && latest.samples.is_empty() && feed.has_more.is_none();
        let delivered = exchanges.iter().filter(|round| round.is_round_of(latest)).map(|round| round.rows).sum();
        Some(Self { has_more: if is_past_the_end { Some(false) } else { feed.has_more }, delivered, ..feed })
    }

    /// Whether there is more than the `held` rows. None are given where the page has let go of some.
    pub fn promises_more(&self, held: Option<usize>) -> bool {
        match self.total.zip(held) {
            Some((total, held)) => held.max(self.delivered) < total && self.has_more != Some(false),
            None => self.has_more == Some(true),
        }
    }
}

impl Exchange {
    pub fn promise(&self, rules: &Rules) -> Feed {
        let value =
            |note| self.fields.iter().find(|(key, _)| rules.note(key).has(note)).map(|(_, value)| value.as_str());
        let flag = |note| value(note).and_then(|value| value.parse::<bool>().ok());
        let cursor = value(Note::CURSOR).map(|cursor| !matches!(cursor, "" | "null" | "false" | "0" | "-1"));
        let totals = self.fields.iter().filter(|(key, _)| rules.note(key).has(Note::TOTAL));
        let total = totals.filter_map(|(_, value)| value.parse().ok()).max().filter(|total| *total >= self.rows);
        let has_more = flag(Note::HAS_MORE).or(flag(Note::IS_LAST).map(|is_last| !is_last)).or(cursor);
        Feed { label: self.label.clone(), total, has_more, delivered: self.rows }
    }

    /// Whether it asks what `earlier` asked, if perhaps for another part. One address may serve many operations.
    fn is_round_of(&self, earlier: &Self) -> bool {
        let opening = |exchange: &Self| {
            letters(exchange.request.split_once(' ').map_or("", |(_, body)| body)).take(24).collect::<String>()
        };
        letters(&self.label).eq(letters(&earlier.label)) && opening(self) == opening(earlier)
    }

    /// Whether it asks for the very next part of a list that showed `rows` rows, going by the `earlier` requests.
    pub fn steps(&self, earlier: &[Self], rows: usize, rules: &Rules) -> bool {
        let is_step = |from: u32, to: u32| {
            to < LARGEST_PLACE && (to.saturating_sub(from) == 1 || to > from && (to - from).abs_diff(rows as u32) <= 1)
        };
        let previous = earlier.iter().rfind(|earlier| self.is_round_of(earlier));
        if let Some(previous) = previous {
            let is_cursor = |value: &str| {
                value.len() > 3
                    && self.request.contains(value.trim_end_matches('='))
                    && !previous.request.contains(value)
            };
            if previous.fields.iter().map(|(_, value)| value).chain(&previous.samples).any(|value| is_cursor(value)) {
                return true;
            }
            if letters(&previous.request).eq(letters(&self.request)) {
                return numbers(&previous.request).zip(numbers(&self.request)).any(|(from, to)| is_step(from, to));
            }
        }
        // The first part came with the page, or was asked for without its number.
        let names: Vec<_> = self
            .request
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|name| !name.is_empty())
            .collect();
        names.windows(2).any(|pair| {
            let is_paging = pair[0] == "p" || rules.terms(pair[0]).any(|term| term.has(Term::PAGING));
            is_paging && pair[1].parse().ok().is_none_or(|to: u32| is_step(0, to) || is_step(1, to) || to > 1000)
        })
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| !letter.is_ascii_digit())
}
