//! The short notes with which a page says how its loading goes.

use crate::markup::Element;
use crate::markup::walk::{attr, children, levels, marks};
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

/// Whether an element that is shown says that something is on its way.
pub fn is_loading<E: Element>(e: &E, rules: &Rules) -> bool {
    if e.attr("aria-busy") == Some("true") {
        return true;
    }
    if e.tag() == "progress" || e.attr("role") == Some("progressbar") {
        return e.attr("value").or(e.attr("aria-valuenow")).is_none();
    }
    // Class names alone prove little: "loader" also names the wrapper that stays.
    let text = e.text(80);
    if text.is_empty() {
        return e.tag() != "img" && (marks(e, rules).has(Mark::SKELETON) || e.is_animated());
    }
    says_loading(&text, rules)
        && (e.first_child().is_none() || children(e).any(|child| child.is_visible()) || e.is_animated())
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

/// "Sign in to see them all".
pub fn withholds(e: &impl Element, rules: &Rules) -> bool {
    let words = rules.read(&e.text(LONGEST_NOTE));
    words.has(Sense::PROMO) && words.has(Sense::SHOW | Sense::LOAD_MORE | Sense::MORE | Sense::ALL)
}

/// Whether it is a short message about how something went: a toast, an alert, a line of status.
pub fn is_notice<E: Element>(e: &E, rules: &Rules) -> bool {
    let text = e.text(LONGEST_NOTE + 1);
    let is_short = |box_: &E| box_.text(LONGEST_NOTE + 1).len() <= LONGEST_NOTE;
    let is_marked =
        |box_: E| matches!(attr(&box_, "role"), "alert" | "status") || marks(&box_, rules).has(Mark::NOTICE);
    let mut boxes = levels(e).take(3).take_while(is_short);
    says_failed(&text, rules) || boxes.any(is_marked)
}
