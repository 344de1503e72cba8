//! What a request's path and action call it. A word counts by its place: `sort=updated` and
//! `/posts/how-to-delete-a-file` change nothing.

use super::fields::Field;
use crate::rules::{Rules, Term};

/// A longer name is a slug or a sentence. Most of what a GET asks for is named after its subject, so fewer there.
const MOST_WORDS: usize = 10;
const MOST_WORDS_OF_A_GET: usize = 3;
const LONGEST_NAME: usize = 120;

const FILE_ENDINGS: &str = "js mjs css map png jpg jpeg gif webp avif svg ico woff woff2 ttf md pdf mp4 webm wasm";
const PAGE_ENDINGS: &str = "php asp aspx ashx jsp do html htm xhtml json xml";

/// What a name says, from the least to the most telling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    #[default]
    Nothing,
    Measurement,
    Reading,
    Change,
}

/// The rest of the request, by which a name is read.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub rules: &'a Rules,
    pub is_get: bool,
    /// It says which page of a list it is about.
    pub pages: bool,
}

impl Context<'_> {
    /// All that any part of a name means.
    pub fn terms(&self, name: &str) -> Term {
        let known = self.rules.terms(name).take_while(|_| name.len() <= LONGEST_NAME);
        known.fold(Term::default(), |all, term| all | term)
    }

    pub fn name(&self, name: &str) -> Naming {
        // A control's id in a post-back, a procedure in a namespace: only the last two steps say what is done.
        let start = name.rmatch_indices(['$', ':', '/', '.']).nth(1).map_or(0, |(at, _)| at);
        let name = Some(&name[start..]).filter(|name| name.len() <= LONGEST_NAME).unwrap_or_default();
        let words: Vec<Term> = self.rules.terms(name).collect();
        let all = self.terms(name);
        let (first, last) = (words.first().copied().unwrap_or_default(), words.last().copied().unwrap_or_default());
        // In `getBookmark`, `vote.getTotals` and `canDelete` the other word is a noun.
        let reads = all.has(Term::READ) || first.has(Term::ASK) || self.is_get && all.has(Term::ASK);
        let changes = if self.is_get {
            // Hyphens make a slug of fewer words, and of any name that is paged.
            let most = if !name.contains('-') {
                MOST_WORDS_OF_A_GET
            } else if self.pages {
                1
            } else {
                2
            };
            (first | last).has(Term::CHANGE) && words.len() <= most
        } else {
            let shows = self.pages || all.has(Term::VIEW | Term::SEARCH);
            words.len() <= MOST_WORDS && (all.has(Term::CHANGE | Term::EDIT) || all.has(Term::ADJUST) && !shows)
        };
        if reads && (!last.has(Term::CHANGE) || first.has(Term::READ | Term::ASK)) {
            Naming::Reading
        } else if changes {
            Naming::Change
        } else if all.has(Term::SEARCH) {
            Naming::Reading
        } else if all.has(Term::MEASURE) {
            Naming::Measurement
        } else {
            Naming::Nothing
        }
    }

    /// What the end of a path says. In a GET, a step that the page's own address has too is its subject.
    pub fn path(&self, path: &str, page_url: &str) -> Naming {
        let page_path = page_url.split(['?', '#']).next().unwrap_or_default();
        // A form that posts back to its page is named after that page.
        let this = Self { is_get: self.is_get || path.len() > 1 && page_path.ends_with(path), ..*self };
        let is_subject = |step: &str| self.is_get && page_path.split('/').any(|own| own == step);
        let mut steps = path.rsplit('/').map(without_ending).filter(|step| !is_identifier(step));
        let Some(last) = steps.next().filter(|last| !is_subject(last)) else { return Naming::Nothing };
        // tRPC joins the procedures of a batch with commas.
        let own = last.split(',').map(|name| this.name(name)).max().unwrap_or_default();
        let before = steps.next().unwrap_or_default();
        let pair = [before, last].join("/");
        let is_phrase = self.rules.terms(&pair).count() == 1;
        match own {
            _ if is_phrase => self.name(&pair),
            // `/vote/up`, and Drupal's `/flag/unflag/bookmark`.
            Naming::Nothing if self.rules.terms(before).count() == 1 && self.terms(before).has(Term::CHANGE) => {
                let is_topic = self.is_get && (self.pages || is_subject(before) || self.rules.terms(last).count() > 1);
                if is_topic { own } else { Naming::Change }
            }
            _ => own,
        }
    }

    /// Whether its value names what is to be done.
    pub fn is_action(&self, field: &Field) -> bool {
        let is_named = self.rules.terms(&field.key).last().is_some_and(|last| last.has(Term::ACTION));
        is_named && !self.terms(&field.parent).has(Term::DATA)
    }

    /// Whether its key alone orders a change, as a submit button's does: `delete=1`, `btnSave=Save`.
    pub fn is_order(&self, field: &Field) -> bool {
        let name = field.key.rsplit(['$', ':']).next().unwrap_or_default();
        let mut words = self.rules.terms(name).filter(|_| name.len() <= LONGEST_NAME);
        let is_button = name.len() < field.key.len();
        let orders = match (words.next(), words.next()) {
            (Some(only), None) => only.has(Term::CHANGE),
            (Some(first), Some(second)) => (first | second).has(Term::CHANGE) && is_button,
            _ => false,
        };
        let is_off = matches!(field.value.as_str(), "0" | "false" | "null") || self.pages && field.value.is_empty();
        orders && !is_off && field.parent.is_empty() && !(self.is_get && self.pages)
    }

    /// Whether it gives one thing a new state: `status=approved`, sent to `/orders/1042`.
    pub fn sets_state(&self, field: &Field, path: &str) -> bool {
        let mut steps = path.rsplit('/').skip_while(|step| step.is_empty() || self.terms(step) == Term::STATE);
        let is_state = self.rules.terms(&field.key).eq([Term::STATE]) && field.parent.is_empty();
        is_state && !self.is_get && !self.pages && steps.next().is_some_and(is_identifier)
    }

    /// Whether it says which part of a list is wanted.
    pub fn is_paging(&self, field: &Field) -> bool {
        let terms = self.terms(&field.key);
        terms.has(Term::PAGING) || terms == Term::default() && self.terms(&field.parent) == Term::PAGING
    }
}

/// A style sheet, a script or a picture, which is only ever read.
pub fn is_file(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, FILE_ENDINGS))
}

/// A number, a hash or the like, which says nothing.
pub fn is_identifier(step: &str) -> bool {
    let digits = step.bytes().filter(u8::is_ascii_digit).count();
    4 * digits >= step.len()
}

fn without_ending(step: &str) -> &str {
    step.rsplit_once('.').filter(|(_, ending)| is_among(ending, PAGE_ENDINGS)).map_or(step, |(stem, _)| stem)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}
