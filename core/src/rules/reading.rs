//! Finds the known phrases in a label, and the known names in a class list or a request.
//!
//! The longest match wins and hides those inside it. That is how "learn more" is not "more", "do not accept" is not
//! "accept", and `nav-tabs` is not `nav`.

use super::fold::{Key, LONGEST_PHRASE, SHORTEST_STEM, fold, quarters};
use super::sense::{Literal, Mark, Note, Sense, Term, UrlWord};
use super::tables::Rules;

/// Longer class lists are utility classes, which say nothing of meaning.
const MOST_CLASSES: usize = 24;
/// The most parts of a name such as `keyboard-double-arrow-right`.
const LONGEST_NAME: usize = 4;

/// What a text says, as far as the vocabulary knows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    pub senses: Sense,
    /// The senses of its opening phrase, fillers and numbers aside. None if that is unknown.
    pub first: Sense,
    pub numbers: u16,
    unknown_quarters: u16,
    quarters: u16,
}

impl Reading {
    pub fn has(&self, any: Sense) -> bool {
        self.senses.has(any)
    }

    /// How many of its words are not in the vocabulary.
    pub fn unknown(&self) -> u16 {
        self.unknown_quarters.div_ceil(4)
    }

    /// How many words it has, numbers aside.
    pub fn words(&self) -> u16 {
        self.quarters.div_ceil(4)
    }
}

impl Rules {
    pub(crate) fn read(&self, text: &str) -> Reading {
        let folded = fold(text);
        let mut reading = Reading::default();
        let mut rest = folded.as_str();
        let mut opening = true;
        while !rest.is_empty() {
            let (length, meanings) = self.opening_phrase(rest, Key::WORDS);
            let mut sense = Sense(meanings);
            if sense.has(Sense::DESTROY) {
                sense |= Sense::HARM;
            }
            let mut size = 0;
            for letter in rest[..length].split(' ').filter_map(|token| token.chars().next()) {
                if letter == '#' {
                    reading.numbers = reading.numbers.saturating_add(1);
                } else {
                    size += quarters(letter);
                }
            }
            reading.quarters = reading.quarters.saturating_add(size);
            if sense == Sense::default() {
                reading.unknown_quarters = reading.unknown_quarters.saturating_add(size);
            }
            if opening && size > 0 && sense != Sense::FILLER {
                (reading.first, opening) = (sense, false);
            }
            reading.senses |= sense;
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        reading
    }

    /// What any phrase of a note means.
    pub(crate) fn notes(&self, text: &str) -> Note {
        self.note_phrases(text).fold(Note::default(), |all, note| all | note)
    }

    /// What each phrase of a note means, in order. An unknown word is a phrase that means nothing.
    pub(crate) fn note_phrases(&self, text: &str) -> impl Iterator<Item = Note> {
        let (folded, mut start) = (fold(text), 0);
        std::iter::from_fn(move || {
            let rest = folded.get(start..).filter(|rest| !rest.is_empty())?;
            let (length, meanings) = self.opening_phrase(rest, Key::NOTES);
            start += length + 1;
            Some(Note(meanings))
        })
    }

    /// What a note means as a whole, if it is one known phrase.
    pub(crate) fn note(&self, text: &str) -> Note {
        Note(self.meanings(fold(text).bytes().fold(Key::NOTES, Key::with)))
    }

    /// The length and meanings of the longest phrase that opens `folded`, or else of its first token.
    fn opening_phrase(&self, folded: &str, mut key: Key) -> (usize, u64) {
        let bytes = folded.as_bytes();
        let token = bytes.iter().position(|&byte| byte == b' ').unwrap_or(bytes.len());
        let mut best = (token, 0);
        for (end, &byte) in (1..).zip(bytes.iter().take(LONGEST_PHRASE)) {
            key = key.with(byte);
            let may_be_stem = (SHORTEST_STEM..=token).contains(&end) && folded.is_char_boundary(end);
            let stem = if may_be_stem { self.meanings(key.with(b'*')) } else { 0 };
            let whole = if bytes.get(end).is_none_or(|&next| next == b' ') { self.meanings(key) } else { 0 };
            if stem | whole != 0 {
                best = (end.max(token), stem | whole);
            }
        }
        best
    }

    /// What a class list, an id or an icon's name hints at, however its parts are joined.
    pub(crate) fn marks(&self, names: &str) -> Mark {
        // `disabled:opacity-50` and `has-sidebar` say nothing of what the element is now.
        let is_conditional = |name: &&str| {
            name.contains([':', '[']) || ["has-", "with-", "no-", "not-"].iter().any(|start| name.starts_with(start))
        };
        let mut marks = Mark::default();
        for name in names.split_ascii_whitespace().take(MOST_CLASSES).filter(|name| !is_conditional(name)) {
            self.parts(name, Key::NAMES).for_each(|meanings| marks |= Mark(meanings));
        }
        marks
    }

    /// What one class or id hints at as a whole.
    #[cfg(feature = "host")]
    pub(crate) fn mark(&self, name: &str) -> Mark {
        Mark(self.whole_name(name, Key::NAMES))
    }

    /// What one word of an address means.
    pub(crate) fn url_word(&self, word: &str) -> UrlWord {
        UrlWord(self.whole_name(word, Key::ADDRESSES))
    }

    /// What a word or a name means, exactly as it is written.
    pub(crate) fn literal(&self, word: &str) -> Literal {
        Literal(self.meanings(word.bytes().fold(Key::LITERALS, Key::with)))
    }

    fn whole_name(&self, name: &str, start: Key) -> u64 {
        let letters = name.bytes().filter(|byte| !matches!(byte, b'-' | b'_'));
        self.meanings(letters.map(|byte| byte.to_ascii_lowercase()).fold(start, Key::with))
    }

    /// What each part of a name in a request means, in order.
    pub(crate) fn terms<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Term> + 'a {
        self.parts(name, Key::REQUESTS).map(Term)
    }

    fn parts<'a>(&'a self, name: &'a str, start: Key) -> impl Iterator<Item = u64> + 'a {
        let mut rest = name.as_bytes();
        std::iter::from_fn(move || {
            let (length, meanings) = self.opening_name(rest, start)?;
            rest = &rest[length..];
            Some(meanings)
        })
    }

    /// The length and meanings of the longest known name that opens `name`, or else of its first part.
    fn opening_name(&self, name: &[u8], mut key: Key) -> Option<(usize, u64)> {
        let mut best = None;
        let mut parts = 0;
        for (end, byte) in (1..).zip(name).filter(|(_, byte)| byte.is_ascii_alphabetic()) {
            key = key.with(byte.to_ascii_lowercase());
            let goes_on =
                |next: &u8| next.is_ascii_lowercase() || next.is_ascii_uppercase() && byte.is_ascii_uppercase();
            if name.get(end).is_some_and(goes_on) {
                continue;
            }
            let found = self.meanings(key);
            if found != 0 || best.is_none() {
                best = Some((end, found));
            }
            parts += 1;
            if parts == LONGEST_NAME {
                break;
            }
        }
        best
    }
}
