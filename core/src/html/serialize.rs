//! A tree to text. Scripts can build trees that no parser would, so text is never trusted to stay inside its element.

use crate::dom::{Element, Node};

/// The markup of an element and all below it.
pub fn serialize(element: &Element) -> String {
    let mut out = String::new();
    write_element(element, true, &mut out);
    out
}

/// The text of a file that holds `root`.
pub fn serialize_document(root: &Element) -> String {
    let mut out = String::from("<!DOCTYPE html>\n");
    write_element(root, true, &mut out);
    out + "\n"
}

pub fn is_void(tag: &str) -> bool {
    matches!(tag, "area" | "base" | "basefont" | "bgsound" | "br" | "col" | "embed" | "frame" | "hr" | "img")
        || matches!(tag, "input" | "keygen" | "link" | "meta" | "param" | "source" | "track" | "wbr")
}

fn is_raw_text(tag: &str) -> bool {
    matches!(tag, "script" | "style" | "xmp" | "iframe" | "noembed" | "noframes" | "noscript")
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && !name.bytes().any(|byte| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>' | b'=' | 0))
}

/// `raw_allowed` is false below SVG, MathML and `<select>`, where a parser may read a `<style>`'s text as markup.
fn write_element(element: &Element, raw_allowed: bool, out: &mut String) {
    let tag = match element.tag.as_str() {
        // Nothing ends a <plaintext>.
        "plaintext" => "pre",
        tag if is_name(tag) && tag.starts_with(|first: char| first.is_ascii_alphabetic()) => tag,
        _ => "span",
    };
    out.extend(["<", tag]);
    for (name, value) in element.attrs.iter().filter(|(name, _)| is_name(name)) {
        out.extend([" ", name, "=\""]);
        escape(value, true, out);
        out.push('"');
    }
    out.push('>');
    let drops_newline = matches!(tag, "pre" | "textarea" | "listing");
    if drops_newline && matches!(element.children.first(), Some(Node::Text(text)) if text.starts_with('\n')) {
        out.push('\n');
    }
    let raw_allowed = raw_allowed && !matches!(tag, "svg" | "math" | "select" | "frameset");
    let raw = raw_allowed && is_raw_text(tag);
    let start = out.len();
    for child in &element.children {
        match child {
            Node::Element(child) => write_element(child, raw_allowed, out),
            Node::Text(text) if raw => out.push_str(text),
            Node::Text(text) => escape(text, false, out),
            Node::Comment(text) => write_comment(text, out),
        }
    }
    if is_raw_text(tag) || matches!(tag, "textarea" | "title") {
        confine(tag, start, out);
    }
    if !is_void(tag) {
        out.extend(["</", tag, ">"]);
    }
}

fn write_comment(text: &str, out: &mut String) {
    let lead = if text.starts_with('>') || text.starts_with("->") { " " } else { "" };
    out.extend(["<!--", lead, &text.replace("-->", "--&gt;").replace("--!>", "--!&gt;"), "-->"]);
}

/// Defuses what would end a raw-text element early, or keep a script from ending, in the text from `start` on.
/// The escapes mean the same in JSON, JavaScript strings and CSS.
fn confine(tag: &str, start: usize, out: &mut String) {
    let names_tag =
        |rest: &str| rest.as_bytes().get(..tag.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag.as_bytes()));
    if !out[start..].contains('<') {
        return;
    }
    let text = out.split_off(start);
    let mut pieces = text.split('<');
    out.extend(pieces.next());
    let mut in_comment = false;
    for piece in pieces {
        in_comment |= piece.starts_with("!--");
        let closes = piece.strip_prefix('/').is_some_and(names_tag);
        out.push_str(match tag {
            "script" | "style" if closes => "<\\",
            "script" if in_comment && names_tag(piece) => "\\u003c",
            _ if closes => "&lt;",
            _ => "<",
        });
        out.push_str(piece);
    }
}

fn escape(text: &str, in_attribute: bool, out: &mut String) {
    // Most text has nothing to escape, and a search that never stops early takes many bytes at a time.
    if !text.bytes().fold(false, |found, byte| found | matches!(byte, b'&' | b'<' | b'>' | b'\r' | b'"')) {
        return out.push_str(text);
    }
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'\r' => "&#13;",
            b'"' if in_attribute => "&quot;",
            _ => continue,
        };
        out.extend([&text[done..at], entity]);
        done = at + 1;
    }
    out.push_str(&text[done..]);
}
