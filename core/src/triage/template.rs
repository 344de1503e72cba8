//! A fingerprint of the template behind a page: its scripts and its skeleton, without its words.
//!
//! Two pages that it takes for different cost a check in the browser. Two that it wrongly takes for the same could
//! lose content. So it keeps whatever a script could select or branch on, and drops only what is plainly data.

use std::collections::BTreeSet;

use super::walk::{hash, letters, walk};
use crate::dom::{Document, Element};

/// With fewer letters than this, an element may be a place that a script fills.
const PLACEHOLDER: usize = 40;

pub(super) fn template(document: &Document) -> String {
    let mut features = scripts(document);
    skeleton(&document.root, 0, &mut features);
    format!("{:016x}", hash(features))
}

/// A hash for each distinct script of the page.
pub fn scripts(document: &Document) -> BTreeSet<u64> {
    let mut scripts = BTreeSet::new();
    walk(&document.root, &mut |element| {
        if element.tag == "script" && is_scripted(element) {
            // A query is a version where it differs only in digits, and a setting otherwise.
            let source = element.attr("src").unwrap_or_default();
            let (path, query) = source.split_once('?').unwrap_or((source, ""));
            scripts.insert(hash((path, without_digits(query), without_literals(element.raw_text()))));
        }
    });
    scripts
}

/// Whether it is a script that runs, or has a handler. JSON and templates in a `<script>` are only data.
pub(super) fn is_scripted(element: &Element) -> bool {
    if element.tag == "script" {
        let has_source = ["src", "href", "xlink:href"].iter().any(|name| element.attr(name).is_some());
        return element.is_code() && (has_source || !element.raw_text().trim().is_empty());
    }
    element.attrs.iter().any(|(name, value)| {
        name.starts_with("on")
            || name == "href" && value.get(..11).is_some_and(|s| s.eq_ignore_ascii_case("javascript:"))
    })
}

/// Adds a feature for each element that a script could single out, together with those above it. Being a set, the
/// features do not depend on how many rows a list has.
fn skeleton(element: &Element, above: u64, features: &mut BTreeSet<u64>) {
    let tag = element.tag.as_str();
    if matches!(tag, "meta" | "link" | "style" | "noscript" | "svg") {
        return;
    }
    let is_box = tag.contains('-')
        || matches!(
            tag,
            "div" | "section" | "main" | "aside" | "ul" | "ol" | "dl" | "table" | "tbody" | "form" | "select"
        );
    let size = letters(element, PLACEHOLDER);
    let mut marks = BTreeSet::new();
    for (name, value) in &element.attrs {
        match name.as_str() {
            "class" => marks.extend(value.split_whitespace().map(|class| hash(without_digits(class)))),
            // The id of a heading, or of a section full of text, is usually a slug of its words.
            "id" if size == 0 && tag != "a" || is_box && size < PLACEHOLDER => {
                _ = marks.insert(hash(without_digits(value)))
            }
            "role" => _ = marks.insert(hash(value)),
            "id" | "href" | "src" | "srcset" | "sizes" | "alt" | "title" | "width" | "height" | "style" | "target"
            | "rel" => {}
            _ => _ = marks.insert(hash((name, without_literals_in_value(value)))),
        }
    }
    let mut path = above;
    if is_box || !marks.is_empty() {
        path = hash((above, tag, marks, size == 0));
        features.insert(path);
    }
    element.elements().for_each(|child| skeleton(child, path, features));
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

/// A switch or the name of a widget stays; of other values, only that there is one.
fn without_literals_in_value(value: &str) -> &str {
    let is_word = value.len() <= 24 && value.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte));
    if is_word || value == "0" { value } else { "?" }
}

/// Code with its strings and numbers blanked, so that an id or a nonce in it does not make it another script.
fn without_literals(code: &str) -> String {
    let mut blanked = String::new();
    let mut rest = code;
    while let Some(start) = rest.find(|c: char| matches!(c, '"' | '\'') || c.is_ascii_digit()) {
        blanked.push_str(&rest[..start]);
        rest = &rest[start..];
        let first = rest.as_bytes()[0];
        let end = if first.is_ascii_digit() {
            let end = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
            blanked.push(if &rest[..end] == "0" { '0' } else { '1' });
            end
        } else if let Some(end) = string_end(rest, first) {
            let text = &rest[1..end - 1];
            // An address or a selector says what the code is about.
            let is_place = text.starts_with(['/', '#', '.']) && !text.contains(' ');
            blanked.push_str(&if is_place { without_digits(text) } else { without_literals_in_value(text).to_owned() });
            end
        } else {
            // An apostrophe in a comment or a regular expression. What follows it is kept whole.
            let end = rest.find('\n').unwrap_or(rest.len());
            blanked.push_str(&rest[..end]);
            end
        };
        rest = &rest[end..];
    }
    blanked + rest
}

/// Just past the quote that closes the string at the start of `code`, if its line has one.
fn string_end(code: &str, quote: u8) -> Option<usize> {
    let mut bytes = code.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\n') => return None,
            (_, b'\\') => _ = bytes.next(),
            (index, byte) if byte == quote => return Some(index + 1),
            _ => {}
        }
    }
}
