//! A row of the table is `what the labels say | label;label`. Each label is tried alone, as the one answer of its kind
//! in a box or as a note under a list. A `minor` or an `offer` is never pressed. The rows are model-labelled.

use domloader_core::judge::{self};
use domloader_core::markup::Parsed;
use domloader_core::markup::{Element, Page};
use domloader_core::rules::Rules;

use super::{URL, marked, parse, rows};

/// The buttons that would be pressed in a dialog, best first. `[Label]` is a button.
fn answers(dialog: &str, page: &Page) -> Vec<usize> {
    let html = format!("<div x role=dialog>{}", dialog.replace('[', " <button>").replace(']', "</button> "));
    let document = parse(&html, URL);
    let controls: Vec<_> = Parsed::root(&document).all().filter(|e| e.tag() == "button").collect();
    judge::obstacle(&marked(&document), &controls, page).map(|found| found.answers).unwrap_or_default()
}

fn says(meaning: &str, label: &str, page: &Page) -> bool {
    let is_answered = |dialog: &str, expected: &[usize]| answers(&dialog.replace("LABEL", label), page) == expected;
    match meaning {
        "reject" => is_answered("We use cookies. [Accept][Save][LABEL]", &[2, 1, 0]),
        "accept" => is_answered("We use cookies. [LABEL][OK][Reject]", &[2, 1, 0]),
        "adult" => is_answered("Age verification [Yes][LABEL]", &[1, 0]),
        "minor" => is_answered("Age verification [LABEL][Yes]", &[1]),
        "decline" => is_answered("Get our app and our newsletter. [Subscribe][LABEL]", &[1]),
        "offer" => is_answered("Get our app and our newsletter. [LABEL][Close]", &[1]) && is_answered("[LABEL]", &[]),
        "loading" => domloader_core::list::says_loading(label, page.rules),
        "failed" => domloader_core::list::says_failed(label, page.rules),
        _ => panic!("unknown meaning {meaning}"),
    }
}

#[test]
fn answers_and_notes_are_understood_in_every_language() {
    let page = Page { url: URL, rules: &Rules::default() };
    let labels: Vec<_> =
        rows(include_str!("answers.txt")).flat_map(|row| row[1].split(';').map(move |label| (row[0], label))).collect();
    let wrong: Vec<_> = labels.iter().filter(|(meaning, label)| !says(meaning, label, &page)).collect();
    assert!(wrong.is_empty(), "{} of {} are wrong: {wrong:?}", wrong.len(), labels.len());
    assert!(labels.len() >= 200, "only {} labels", labels.len());
}
