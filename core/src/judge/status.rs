//! The short notes with which a page says how its loading goes.

use super::Element;
use super::walk::{ancestors, attr, marks};
use crate::rules::{Mark, Rules, Sense};

/// A longer text, in bytes, is prose that merely uses the words.
const LONGEST_NOTE: usize = 240;

fn says(text: &str, rules: &Rules, sense: Sense, unknown_words: u16) -> bool {
    text.len() <= LONGEST_NOTE && {
        let words = rules.read(text);
        words.has(sense) && words.unknown() <= unknown_words
    }
}

/// "Loading…", "Please wait".
pub fn says_loading(text: &str, rules: &Rules) -> bool {
    // "Loading dock" is a product, where "Loading invoices…" is a note.
    let trails_off = text.trim_ascii_end().ends_with(['…', '.']) && (text.contains('…') || text.contains(".."));
    // In many languages "Load" and "Loading" are one word.
    let only_loads = || trails_off && rules.read(text).words() == 1 && says(text, rules, Sense::SHOW, 0);
    (says(text, rules, Sense::LOADING, if trails_off { 3 } else { 0 }) || only_loads()) && !says_failed(text, rules)
}

/// A whole sentence that opens with the failure, which "Failed jobs" is not.
pub fn announces_failure(text: &str, rules: &Rules) -> bool {
    says(text, rules, Sense::FAILED, 1)
        && matches!(rules.read(text), words if words.first.has(Sense::FAILED) && words.words() >= 3)
}

/// "Something went wrong", "Try again".
pub fn says_failed(text: &str, rules: &Rules) -> bool {
    says(text, rules, Sense::FAILED, 4)
}

/// Whether it is a short message about how something went: a toast, an alert, a line of status.
pub fn is_notice<E: Element>(e: &E, rules: &Rules) -> bool {
    let text = e.text(LONGEST_NOTE + 1);
    let is_short = |box_: &E| box_.text(LONGEST_NOTE + 1).len() <= LONGEST_NOTE;
    let is_marked =
        |box_: E| matches!(attr(&box_, "role"), "alert" | "status") || marks(&box_, rules).has(Mark::NOTICE);
    let mut boxes = std::iter::once(e.clone()).chain(ancestors(e).take(2)).take_while(is_short);
    says_failed(&text, rules) || boxes.any(is_marked)
}
