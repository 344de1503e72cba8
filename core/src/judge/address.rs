//! What two addresses say about being pages of one list. The agent has no URL parser; a browser gives it absolute,
//! normalised addresses, so splitting them is enough.

use crate::markup::Page;
use crate::rules::{Mark, Rules, Sense, UrlWord, numbers};

const LONGEST_LIST_NAME: usize = 24;

/// Where one address leads, seen from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// To the page whose number is one higher.
    Forward,
    /// Further along the list, by an offset, a cursor or several pages.
    Onward,
    /// To this page or an earlier one.
    Back,
    /// To the next number, which may count pages or articles.
    Perhaps,
    Away,
}

fn is_page_word(word: &str, rules: &Rules) -> bool {
    rules.url_word(word).has(UrlWord::PAGE) || rules.read(word).first == Sense::PAGE
}

fn is_page_extension(ending: &str) -> bool {
    ["html", "htm", "shtml", "php", "asp", "aspx", "jsp"].iter().any(|known| known.eq_ignore_ascii_case(ending))
}

/// The runs of letters in a key, so that `page[number]`, `_next` and `pageToken` are understood.
fn words(key: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let (bytes, mut start) = (key.as_bytes(), 0);
    for end in 0..=bytes.len() {
        let in_escape = bytes[end.saturating_sub(2)..end].contains(&b'%');
        let is_letter = !in_escape && bytes.get(end).is_some_and(u8::is_ascii_alphabetic);
        if !is_letter || end > start && bytes[end].is_ascii_uppercase() && bytes[end - 1].is_ascii_lowercase() {
            words.extend(key.get(start..end).filter(|word| !word.is_empty()));
            start = if is_letter { end } else { end + 1 };
        }
    }
    words
}

struct Address<'a> {
    origin: &'a str,
    path: Vec<&'a str>,
    query: Vec<(&'a str, &'a str)>,
}

impl<'a> Address<'a> {
    fn of(url: &'a str) -> Self {
        let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        let place = place.split_once("://").map_or(place, |(_, rest)| rest);
        let (origin, path) = place.split_once('/').unwrap_or((place, ""));
        // A fragment that is a route counts as more path and query.
        let route = if is_route(fragment) { fragment.trim_start_matches('!') } else { "" };
        let (route, route_query) = route.split_once('?').unwrap_or((route, ""));
        let segments = path.split('/').chain(route.split('/')).map(|segment| {
            let segment = segment.split(';').next().unwrap_or_default();
            let stem = segment.rsplit_once('.').filter(|(_, ending)| is_page_extension(ending));
            stem.map_or(segment, |(stem, _)| stem)
        });
        let pairs = query.split(['&', ';']).chain(route_query.split('&')).filter_map(|pair| pair.split_once('='));
        Self {
            origin: origin.strip_prefix("www.").unwrap_or(origin),
            path: segments.filter(|segment| !matches!(*segment, "" | "index" | "default")).collect(),
            query: pairs.filter(|(_, value)| !value.is_empty()).collect(),
        }
    }

    fn value(&self, key: &str) -> Option<&'a str> {
        self.query.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }
}

fn is_route(fragment: &str) -> bool {
    fragment.starts_with('/') || fragment.starts_with("!/")
}

pub fn is_same_document(from: &str, to: &str) -> bool {
    let document = |url| match str::split_once(url, '#') {
        Some((document, fragment)) if !is_route(fragment) => document,
        _ => url,
    };
    document(from) == document(to)
}

/// Whether going from one address to the other can be the turning of a page. The same address is a post-back.
pub fn stays_in_list(from: &Page, to_url: &str) -> bool {
    step(from, to_url) != Step::Away
}

/// Whether an address counts on from that of the page, by whatever unit.
pub fn steps_on(from: &Page, to_url: &str) -> bool {
    matches!(step(from, to_url), Step::Forward | Step::Onward | Step::Perhaps)
}

/// Whether `to` is the later part of some list on the same site, but under a path other than that of `from`.
pub fn is_batch(from: &Page, to: &str) -> bool {
    let there = Address::of(to);
    let first_page = Address { query: Vec::new(), ..Address::of(to) };
    let is_paged = paged(&there.path, from.rules).is_worded
        || there.value("page").is_some_and(|page| page.contains(char::is_numeric))
        || matches!(query_step(&first_page, &there, from.rules), Some(Step::Forward | Step::Onward));
    // `?p=2` and `?from=feed` are how many a teaser links to its article.
    is_paged && there.value("p").is_none() && is_same_site(from.url, to) && step(from, to) == Step::Away
}

pub fn is_same_path(from: &str, to: &str) -> bool {
    is_same_site(from, to) && Address::of(from).path == Address::of(to).path
}

/// Whether `to` could be a later part of `from`: it has the same path, or one beside or below it that holds a number.
pub fn is_nearby(from: &str, to: &str) -> bool {
    let (here, there) = (Address::of(from), Address::of(to));
    let is_numbered = there.path.iter().any(|name| !here.path.contains(name) && name.contains(char::is_numeric));
    // A page that is named by its title is an article, and what lies beside it is another.
    let is_titled = here.path != there.path && here.path.last().is_some_and(|name| name.len() > LONGEST_LIST_NAME);
    is_same_site(from, to)
        && here.path.first() == there.path.first()
        && (here.path == there.path || is_numbered && !is_titled)
}

/// Whether the address of a page leaves open which page of its list that is, going by a link to `another` page: that
/// says all that it says, and more. Without a link, it must not have the `current` page's number or any position.
pub fn leaves_page_open(&Page { url, rules }: &Page, another: Option<&str>, current: u32) -> bool {
    let here = Address::of(url);
    let Some(there) = another.map(Address::of) else {
        let is_position =
            |word: &&str| is_page_word(word, rules) || rules.url_word(word).has(UrlWord::OFFSET | UrlWord::CURSOR);
        let mut names = here.query.iter().flat_map(|(key, _)| words(key));
        return !names.any(|word| is_position(&word))
            && !numbers(url.splitn(4, '/').nth(3).unwrap_or_default()).any(|number| number == current);
    };
    let length = |address: &Address| address.path.len() + address.query.len();
    there.origin == here.origin
        && there.path.starts_with(&here.path)
        && here.query.iter().all(|pair| there.query.contains(pair))
        && length(&there) > length(&here)
}

/// Whether `to` is on the same site, and keeps the numbers by which the page's query names its subject.
pub fn keeps_subject(&Page { url, rules }: &Page, to: &str) -> bool {
    let may_change = |word: &&str| {
        is_page_word(word, rules) || rules.url_word(word).has(UrlWord::OFFSET | UrlWord::CURSOR | UrlWord::INCIDENTAL)
    };
    let is_subject = |(key, value): &&(&str, &str)| {
        value.len() > 2 && value.parse::<u64>().is_ok() && !words(key).iter().any(may_change)
    };
    is_same_site(url, to) && Address::of(url).query.iter().filter(is_subject).all(|(_, value)| to.contains(value))
}

pub fn is_same_site(from: &str, to: &str) -> bool {
    Address::of(from).origin.eq_ignore_ascii_case(Address::of(to).origin)
}

pub fn step(&Page { url: from_url, rules }: &Page, to_url: &str) -> Step {
    if !is_same_site(from_url, to_url) {
        return Step::Away;
    }
    let (from, to) = (Address::of(from_url), Address::of(to_url));
    let by_query = query_step(&from, &to, rules);
    if from.path == to.path {
        return by_query.unwrap_or(Step::Back);
    }
    match (path_step(&from.path, &to.path, rules), by_query) {
        (_, Some(Step::Away)) => Step::Away,
        // A front page is often the first page of a list that has a path of its own.
        (Step::Away, Some(Step::Forward)) if from.path.is_empty() && to.path.len() == 1 => Step::Forward,
        // A pretty address and the script behind it: `/wiki/Tea`, then `/index.php?title=Tea&from=Oolong`.
        (Step::Away, Some(step)) if to.query.iter().any(|(_, value)| from.path.last() == Some(value)) => step,
        (step, _) => step,
    }
}

fn counted(from: Option<u64>, to: u64) -> Step {
    match from {
        None if to <= 1 => Step::Perhaps,
        _ if Some(to) == from.unwrap_or(1).checked_add(1) => Step::Forward,
        _ if to > from.unwrap_or(1) => Step::Onward,
        _ => Step::Back,
    }
}

/// One value may be escaped in one address and not in the next.
fn decoded(value: &str) -> String {
    form_urlencoded::parse(value.as_bytes()).map(|(start, rest)| start + rest).collect()
}

/// None if the queries do not differ in anything that matters.
fn query_step(from: &Address, to: &Address, rules: &Rules) -> Option<Step> {
    let (mut paged, mut guessed, mut is_reshaped) = (None, None, false);
    let dropped = from.query.iter().filter(|(key, _)| to.value(key).is_none()).map(|&(key, _)| (key, ""));
    for (key, value) in to.query.iter().copied().chain(dropped).take(64) {
        let old = from.value(key);
        let same = |old: &str| decoded(old).eq_ignore_ascii_case(&decoded(value));
        if old.is_some_and(same) || from.query.contains(&(key, value)) {
            continue;
        }
        let words = words(key);
        let any = |meaning| words.iter().any(|word| rules.url_word(word).has(meaning));
        let is_page = words.iter().any(|word| is_page_word(word, rules)) && !any(UrlWord::NOT_PAGE);
        let (number, old_number) = (value.parse::<u64>().ok(), old.and_then(|old| old.parse::<u64>().ok()));
        let step = match number {
            _ if value.is_empty() && (is_page || key == "p" || any(UrlWord::CURSOR | UrlWord::OFFSET)) => {
                paged = paged.or(Some(Step::Back));
                continue;
            }
            _ if any(UrlWord::CURSOR) && !any(UrlWord::NOT_CURSOR) => Step::Onward,
            // A list that counts from 0 calls its second page 1.
            Some(number) if is_page => counted(old_number, number),
            // WordPress numbers its posts with `p`, and other programs their pages.
            Some(number) if key == "p" && number <= 200 && number <= old_number.unwrap_or(1).saturating_add(10) => {
                counted(old_number, number)
            }
            Some(number) if any(UrlWord::OFFSET) => {
                if number > old_number.unwrap_or(0) {
                    Step::Onward
                } else {
                    Step::Back
                }
            }
            None if is_page && value.len() >= 12 && value.bytes().any(|byte| byte.is_ascii_digit()) => Step::Onward,
            None if rules.url_word(key).has(UrlWord::FIRST_ROW) && !value.is_empty() => Step::Perhaps,
            _ if any(UrlWord::INCIDENTAL) || words.is_empty() => continue,
            Some(number) if !any(UrlWord::THING) && key != "p" && number > old_number.unwrap_or(0) => {
                guessed = Some(Step::Perhaps);
                continue;
            }
            _ if old.is_some() && !value.is_empty() => return Some(Step::Away),
            // A pager's links often spell out defaults that the first page's address left out.
            _ => {
                is_reshaped = true;
                continue;
            }
        };
        if paged.is_none_or(|known| known == Step::Back || step == Step::Forward) {
            paged = Some(step);
        }
    }
    paged.or(guessed).or(is_reshaped.then_some(Step::Away))
}

/// A path without its page number.
struct Paged<'a> {
    list: Vec<&'a str>,
    number: Option<u64>,
    /// A word such as "page" says what the number counts.
    is_worded: bool,
}

fn paged<'a>(path: &[&'a str], rules: &Rules) -> Paged<'a> {
    let mut found = Paged { list: path.to_vec(), number: None, is_worded: false };
    for (at, segment) in path.iter().enumerate().rev() {
        let stem = segment.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let Ok(number) = segment[stem.len()..].parse() else { continue };
        let separators = ['-', '_', ',', '=', ':', '.'];
        let stem = stem.trim_end_matches(separators);
        let (rest, word) = stem.rsplit_once(separators).unwrap_or(("", stem));
        let counts_pages = |word: &str| is_page_word(word, rules) || rules.url_word(word).has(UrlWord::PATH_OFFSET);
        let mut list = path.to_vec();
        let is_worded = if stem.is_empty() && at > 0 && counts_pages(path[at - 1]) {
            list[at - 1] = "";
            list[at] = "";
            true
        } else if counts_pages(word) || word == "p" && number < 1000 {
            list[at] = rest;
            true
        } else {
            list[at] = stem;
            false
        };
        if is_worded || at + 1 == path.len() {
            list.retain(|segment| !segment.is_empty());
            found = Paged { list, number: Some(number), is_worded };
        }
        if is_worded {
            break;
        }
    }
    found
}

fn path_step(from_path: &[&str], to_path: &[&str], rules: &Rules) -> Step {
    let (from, mut to) = (paged(from_path, rules), paged(to_path, rules));
    if from.is_worded && from.list == to_path {
        return Step::Back;
    }
    let Some(number) = to.number else { return Step::Away };
    if !to.is_worded && to.list.last() == Some(&"p") {
        to.list.pop();
        to.is_worded = to.list == from_path && number == 2
            || from.list.split_last().is_some_and(|(_, list)| list == to.list) && number < 50;
        if to.is_worded && from.number.is_some() && to.list != from_path {
            return counted(from.number, number);
        }
    }
    let last_word = to.list.last().and_then(|segment| words(segment).pop());
    let names_thing = last_word.is_some_and(|word| rules.url_word(word).has(UrlWord::THING));
    if to.list == from_path {
        return match number {
            _ if to.is_worded => counted(None, number),
            2 => Step::Forward,
            1..=200 if !names_thing => Step::Perhaps,
            _ => Step::Away,
        };
    }
    match from.number {
        Some(_) if from.list == to.list && to.is_worded => counted(from.number, number),
        Some(old) if from.list == to.list && !names_thing && number < 1000 => {
            if number > old {
                Step::Perhaps
            } else {
                Step::Back
            }
        }
        // The later pages may have a name of their own: `/tea`, then `/tea/comment-page-2`.
        _ if to.is_worded
            && number == 2
            && to.list.starts_with(from_path)
            && (from_path.is_empty() || to.list.len() == from_path.len() + 1) =>
        {
            Step::Forward
        }
        _ => Step::Away,
    }
}

/// Whether an address that differs from the page's own names something like signing out or deleting.
pub fn names_a_deed(url: &str, page: &Page) -> bool {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    !url.starts_with('#')
        && (path.is_empty() || !page.url.contains(path) || url.contains("action="))
        && names_a_deed_in(url, page.rules)
}

/// Whether the last segment of an address, or its `action`, is just the name of a deed. A slug such as
/// `how-to-delete-files` is not.
pub fn names_a_deed_in(url: &str, rules: &Rules) -> bool {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let actions = query.split('&').filter_map(|pair| pair.strip_prefix("action=").or(pair.strip_prefix("do=")));
    let last = path.rsplit('/').find(|segment| !segment.is_empty() && !segment.starts_with("javascript:"));
    last.into_iter().chain(actions).any(|name| words(name).len() <= 3 && rules.marks(name).has(Mark::HARM))
}
