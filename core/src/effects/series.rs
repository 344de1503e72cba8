//! Requests that differ only by a steady step, so that the next ones can be told beforehand.

use super::Request;
use super::names::Context;
use crate::rules::{Rules, Term};

/// The most requests that are guessed beyond the page's own.
pub const MOST_AHEAD: usize = 3;
const MOST_SERIES: usize = 16;
const LONGEST_REQUEST: usize = 1 << 14;
/// A longer run of digits is an id or a token.
const MOST_DIGITS: usize = 15;
/// A larger step is believed only once it has been repeated, since any two times or ids differ by something.
const LARGEST_BATCH: i64 = 1000;

/// The series of one document, the latest last.
#[derive(Default)]
pub struct AllSeries(Vec<Series>);

/// Requests that are equal but for their numbers.
pub struct Series {
    latest: Request,
    previous: Option<Request>,
    spelling: Spelling,
    /// The numbers with which it began.
    start: Vec<i64>,
    /// How they changed last, and how many times in a row they have changed so.
    step: Vec<i64>,
    repeats: u32,
    /// How many requests beyond the latest have been guessed.
    ahead: usize,
    has_guessed: bool,
    is_given_up: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Move {
    /// It is the first of its series, the same again, or out of step.
    Aside,
    Onward,
    /// It has gone back to its start, as another tab's list does. What was guessed may be of the old list.
    Restarted,
}

impl AllSeries {
    /// Takes in a request of the page's, and gives its series.
    pub fn note(&mut self, request: &Request) -> Option<(&mut Series, Move)> {
        let spelling = Spelling::of(request)?;
        let known = self.0.iter().position(|series| series.spelling.words == spelling.words);
        let (series, moved) = match known.map(|at| self.0.remove(at)) {
            Some(series) => series.moved_to(request, spelling),
            None => (Series::new(request, spelling), Move::Aside),
        };
        self.0.drain(..self.0.len().saturating_sub(MOST_SERIES - 1));
        Some((self.0.push_mut(series), moved))
    }
}

impl Series {
    fn new(request: &Request, spelling: Spelling) -> Self {
        let (latest, start, step) = (request.clone(), spelling.numbers.clone(), Vec::new());
        Self {
            latest,
            previous: None,
            spelling,
            start,
            step,
            repeats: 0,
            ahead: 0,
            has_guessed: false,
            is_given_up: false,
        }
    }

    fn moved_to(mut self, request: &Request, spelling: Spelling) -> (Self, Move) {
        let step: Vec<_> = spelling.numbers.iter().zip(&self.spelling.numbers).map(|(new, old)| new - old).collect();
        if step.iter().all(|step| *step == 0) {
            return (self, Move::Aside);
        }
        let is_steady = step == self.step;
        let is_back =
            |at: usize| self.step.get(at) > Some(&0) && step[at] < 0 && spelling.numbers[at] <= self.start[at];
        if (0..step.len()).any(is_back) {
            return (Self { is_given_up: self.is_given_up, ..Self::new(request, spelling) }, Move::Restarted);
        }
        self.is_given_up |= self.has_guessed && !is_steady;
        self.repeats = if is_steady { self.repeats + 1 } else { 1 };
        self.ahead = self.ahead.saturating_sub(1);
        self.previous = Some(std::mem::replace(&mut self.latest, request.clone()));
        (Self { spelling, step, ..self }, Move::Onward)
    }

    /// The request before the latest.
    pub fn previous(&self) -> Option<&Request> {
        self.previous.as_ref()
    }

    /// How many of its requests the page has made in step.
    pub fn length(&self) -> usize {
        self.repeats as usize + 1
    }

    pub fn has_guessed(&self) -> bool {
        self.has_guessed
    }

    pub fn give_up(&mut self) {
        self.is_given_up = true;
    }

    /// Whether its step is one of a list. `may_be_ids`: its requests may each come of another row's control.
    pub fn is_steady(&self, may_be_ids: bool, rules: &Rules) -> bool {
        let Some(previous) = self.previous.as_ref().filter(|_| !self.is_given_up) else { return false };
        let context = Context { rules, is_get: true, pages: false };
        let (old, new) = (previous.fields(), self.latest.fields());
        let changed = || new.iter().zip(&old).filter(|(new, old)| new != old).map(|(new, _)| new);
        // If only a serial number steps, the server keeps the place, and would hand its rows to whoever asks first.
        let is_serial = |key: &str| key == "_" || context.terms(key).has(Term::INCIDENTAL);
        let names_place = changed().any(|field| context.is_paging(field));
        let has_place =
            names_place || previous.address() != self.latest.address() || changed().any(|field| !is_serial(&field.key));
        let is_plain = |(&step, &number): (&i64, &i64)| {
            matches!(step, 0 | 1) || (2..=LARGEST_BATCH).contains(&step) && number <= 4 * step + 1
        };
        let is_likely = self.step.iter().zip(&self.spelling.numbers).all(is_plain) && (names_place || !may_be_ids);
        has_place && (self.repeats > 1 || is_likely)
    }

    /// The next request that has not been guessed yet, unless that is more than `window` beyond the page's own.
    pub fn guess(&mut self, window: usize) -> Option<Request> {
        let steps = Some(self.ahead + 1).filter(|steps| *steps <= window.min(MOST_AHEAD))?;
        let numbers = self.spelling.numbers.iter().zip(&self.step).map(|(number, step)| number + step * steps as i64);
        let text = self.spelling.with(numbers)?;
        let [url, headers, body] = text.splitn(3, '\0').collect::<Vec<_>>()[..] else { return None };
        (self.ahead, self.has_guessed) = (steps, true);
        let (origin, method) = (self.latest.origin(), self.latest.method.clone());
        let url = format!("{origin}{url}");
        Some(Request { channel: self.latest.channel, method, url, headers: headers.into(), body: body.into() })
    }
}

/// A request's path, query, headers and body, cut at their numbers.
struct Spelling {
    /// The method and origin, and then what stands before each number and after the last.
    words: Vec<String>,
    numbers: Vec<i64>,
    /// To how many digits each is padded with zeros.
    widths: Vec<usize>,
}

impl Spelling {
    fn of(request: &Request) -> Option<Self> {
        let Request { method, url, headers, body, .. } = request;
        if url.len() + headers.len() + body.len() > LONGEST_REQUEST {
            return None;
        }
        let text = format!("{}\0{headers}\0{body}", &url[request.origin().len()..]);
        let mut spelling =
            Self { words: vec![format!("{method} {}", request.origin())], numbers: Vec::new(), widths: Vec::new() };
        let (bytes, mut start, mut at) = (text.as_bytes(), 0, 0);
        while at < bytes.len() {
            let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            if (1..=MOST_DIGITS).contains(&digits) {
                spelling.words.push(text[start..at].into());
                spelling
                    .numbers
                    .push(bytes[at..at + digits].iter().fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0')));
                spelling.widths.push(if bytes[at] == b'0' { digits } else { 0 });
                start = at + digits;
            }
            // The digits of an escape such as `%22` are no number.
            at += if bytes[at] == b'%' { 3 } else { digits.max(1) };
        }
        spelling.words.push(text[start..].into());
        (!spelling.numbers.is_empty()).then_some(spelling)
    }

    fn with(&self, numbers: impl Iterator<Item = i64>) -> Option<String> {
        let mut text = self.words[1].clone();
        for ((number, &width), word) in numbers.zip(&self.widths).zip(&self.words[2..]) {
            text += &format!("{:0width$}{word}", u64::try_from(number).ok()?);
        }
        Some(text)
    }
}
