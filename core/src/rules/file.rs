//! The format of a rule file, shared by the built-in rules and a user's.

use std::collections::BTreeSet;
use std::fmt;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fold::{Key, LONGEST_PHRASE, SHORTEST_STEM, fold};
use super::sense::{Literal, Mark, Note, Sense, Term, UrlWord};

/// Rules travel to the agent of every document. The built-in ones together are a tenth of this.
const LARGEST_FILE: usize = 1 << 20;

/// Why a rule file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RulesError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

impl fmt::Display for RulesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for RulesError {}

/// A cause, and the byte at which it lies.
type Fault = (usize, String);
type Value<'a> = Spanned<DeValue<'a>>;

/// What rule files hold.
#[derive(Default)]
pub struct RuleFile {
    pub entries: BTreeSet<(u32, u16)>,
    /// Name, container, reject and accept.
    pub platforms: Vec<[String; 4]>,
    pub noise_frames: Vec<String>,
    pub consent_frames: Vec<String>,
}

impl RuleFile {
    /// Adds the rules in `text`.
    pub fn read(&mut self, text: &str) -> Result<(), RulesError> {
        self.read_sections(text).map_err(|(at, cause)| RulesError {
            line: 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count(),
            cause,
        })
    }

    fn read_sections(&mut self, text: &str) -> Result<(), Fault> {
        if text.len() > LARGEST_FILE {
            return Err((0, "a rule file may hold at most 1 MiB".into()));
        }
        let file = DeTable::parse(text)
            .map_err(|error| (error.span().map_or(0, |span| span.start), format!("not TOML: {}", error.message())))?;
        let sections = ["words", "markup", "requests", "notes", "addresses", "literals", "frames", "platform"];
        for (section, value) in known_keys(file.get_ref(), &sections)? {
            match section {
                0 => self.read_phrases(value, Sense::KEYS, |phrase| phrase_key(phrase, Key::WORDS))?,
                1 => self.read_phrases(value, Mark::KEYS, |name| name_key(name, Key::NAMES))?,
                2 => self.read_phrases(value, Term::KEYS, |name| name_key(name, Key::REQUESTS))?,
                3 => self.read_phrases(value, Note::KEYS, |phrase| phrase_key(phrase, Key::NOTES))?,
                4 => self.read_phrases(value, UrlWord::KEYS, |word| name_key(word, Key::ADDRESSES))?,
                5 => self.read_phrases(value, Literal::KEYS, literal_key)?,
                6 => self.read_frames(value)?,
                _ => one_or_many(value).iter().try_for_each(|platform| self.read_platform(platform))?,
            }
        }
        Ok(())
    }

    fn read_phrases(
        &mut self,
        section: &Value,
        keys: &[&str],
        key_of: fn(&str) -> Result<Key, &str>,
    ) -> Result<(), Fault> {
        for (meaning, list) in known_keys(table(section)?, keys)? {
            for (at, phrase) in strings(list)? {
                let key = key_of(phrase).map_err(|cause| (at, format!("{phrase:?} {cause}")))?;
                self.entries.insert(key.entry(meaning as u8));
            }
        }
        Ok(())
    }

    fn read_frames(&mut self, section: &Value) -> Result<(), Fault> {
        for (role, list) in known_keys(table(section)?, &["noise", "consent"])? {
            for (at, written) in strings(list)? {
                let address = written.split_once("://").map_or(written, |(_, rest)| rest);
                let address = address.trim_start_matches("*.").trim_end_matches(['*', '/']).to_ascii_lowercase();
                if address.is_empty() || !address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'*') {
                    return Err((at, format!("{written:?} is not an address such as \"ads.example.com/banner\"")));
                }
                if role == 0 { &mut self.noise_frames } else { &mut self.consent_frames }.push(address);
            }
        }
        Ok(())
    }

    fn read_platform(&mut self, section: &Value) -> Result<(), Fault> {
        let mut platform: [String; 4] = Default::default();
        for (field, value) in known_keys(table(section)?, &["name", "container", "reject", "accept"])? {
            let parts: Vec<_> =
                strings(value)?.into_iter().map(|(_, part)| part).filter(|part| !part.is_empty()).collect();
            platform[field] = parts.join(",");
            if field > 0 && !is_whole_selector(&platform[field]) {
                return Err((value.span().start, format!("{:?} is not a whole CSS selector", platform[field])));
            }
        }
        if platform[..2].iter().any(String::is_empty) {
            return Err((section.span().start, "a platform needs a `name` and a `container`".into()));
        }
        self.platforms.push(platform);
        Ok(())
    }
}

fn phrase_key(phrase: &str, start: Key) -> Result<Key, &str> {
    let folded = fold(&phrase.replace('#', "0"));
    if folded.is_empty() || folded == "#" {
        Err("has no letters")
    } else if folded.len() > LONGEST_PHRASE {
        Err("is too long: give the few words that matter")
    } else if phrase.trim_end_matches('*').contains('*') {
        Err("has a * that is not at its end")
    } else if !phrase.ends_with('*') {
        Ok(folded.bytes().fold(start, Key::with))
    } else if folded.contains(' ') || folded.chars().count() < SHORTEST_STEM {
        Err("is no stem: a * follows one word of three letters or more")
    } else {
        Ok(folded.bytes().fold(start, Key::with).with(b'*'))
    }
}

fn name_key(name: &str, start: Key) -> Result<Key, &str> {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    if letters.is_empty() {
        return Err("has no letters from a to z");
    }
    Ok(letters.to_ascii_lowercase().bytes().fold(start, Key::with))
}

fn literal_key(word: &str) -> Result<Key, &str> {
    if word.is_empty() || word.contains(char::is_whitespace) {
        return Err("is not one word");
    }
    Ok(word.bytes().fold(Key::LITERALS, Key::with))
}

/// Catches the slips of typing: an open bracket or quote, or a dangling comma or combinator.
fn is_whole_selector(selector: &str) -> bool {
    let mut open = Vec::new();
    let mut letters = selector.chars();
    while let Some(letter) = letters.next() {
        match (letter, open.last().copied()) {
            ('\\', _) => _ = letters.next(),
            (_, Some(awaited)) if letter == awaited => _ = open.pop(),
            (_, Some('"' | '\'')) => {}
            ('"' | '\'', _) => open.push(letter),
            ('(', _) => open.push(')'),
            ('[', _) => open.push(']'),
            (')' | ']' | '{' | '}' | ';', _) => return false,
            _ => {}
        }
    }
    open.is_empty()
        && !selector.starts_with([',', '>', '+', '~'])
        && !selector.ends_with([',', '>', '+', '~', '.', '#'])
}

/// Each value with the position of its key among `known`.
fn known_keys<'t, 'a>(table: &'t DeTable<'a>, known: &[&str]) -> Result<Vec<(usize, &'t Value<'a>)>, Fault> {
    let mut found = Vec::new();
    for (key, value) in table {
        let name = key.get_ref().trim().replace(['-', ' '], "_");
        let Some(position) = known.iter().position(|known| known.eq_ignore_ascii_case(&name)) else {
            let expected = known.join(", ").to_ascii_lowercase();
            return Err((key.span().start, format!("unknown key {:?}; expected one of {expected}", key.get_ref())));
        };
        found.push((position, value));
    }
    Ok(found)
}

fn table<'t, 'a>(value: &'t Value<'a>) -> Result<&'t DeTable<'a>, Fault> {
    value.get_ref().as_table().ok_or_else(|| mismatch(value, "a [section]"))
}

fn one_or_many<'t, 'a>(value: &'t Value<'a>) -> &'t [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

fn strings<'t>(value: &'t Value) -> Result<Vec<(usize, &'t str)>, Fault> {
    let string = |item: &'t Value| match item.get_ref().as_str() {
        Some(text) => Ok((item.span().start, text.trim())),
        None => Err(mismatch(item, "text in quotes")),
    };
    one_or_many(value).iter().map(string).collect()
}

fn mismatch(value: &Value, expected: &str) -> Fault {
    (value.span().start, format!("expected {expected}, found {}", value.get_ref().type_str()))
}
