//! Links as Markdown can write them: one line of text, and an address that works outside the page.

use url::Url;

use crate::dom::{Element, Node};
use crate::output::prune::has_class;
use crate::rules::{Literal, Rules};

/// A noncharacter that stands for `&` in an address while htmd runs, which would write `\&`. That is valid Markdown,
/// but a broken URL to whoever copies it.
pub const AMPERSAND: &str = "\u{fdd0}";

const INLINE: &[&str] = &["b", "strong", "i", "em", "code", "img", "sub", "sup", "del", "s"];
/// Elements that may stand in the middle of a word.
const SEAMLESS: &[&str] = &["span", "mark", "abbr", "u", "wbr", "font", "bdi"];

/// Schemes whose addresses run nothing where they are opened.
const PASSIVE: &[&str] =
    &["http", "https", "ftp", "mailto", "tel", "sms", "geo", "magnet", "irc", "ircs", "xmpp", "webcal"];

pub fn is_passive(address: &str) -> bool {
    address
        .split_once(':')
        .is_some_and(|(scheme, _)| PASSIVE.iter().any(|passive| scheme.eq_ignore_ascii_case(passive)))
}

pub fn one_line_each(nodes: &[Node], base: &Url) -> Vec<Node> {
    let mut out = Vec::with_capacity(nodes.len());
    for node in nodes {
        match node {
            Node::Element(element) => match element.attr("href").filter(|_| element.tag == "a") {
                Some(href) => link(element, href, base, &mut out),
                None => {
                    let children = one_line_each(&element.children, base);
                    out.push(Node::Element(element.rebuilt(element.attrs.clone(), children)));
                }
            },
            other => out.push(other.clone()),
        }
    }
    out
}

fn link(element: &Element, href: &str, base: &Url, out: &mut Vec<Node>) {
    let text = element.text();
    let is_local = href.is_empty() || href.starts_with('#');
    let has_image = element.find(&|inner| inner.tag == "img").is_some();
    // A heading's permalink, or an anchor for a line of code.
    if is_local && !has_image && matches!(text.trim(), "" | "¶" | "#" | "§" | "🔗") {
        return;
    }
    // Markdown has no ids, so a fragment leads back to the page.
    let address = base.join(href).ok().filter(|_| is_local).map_or_else(|| href.to_owned(), String::from);
    if !is_passive(&address) {
        return out.push(Node::Element(Element::plain("span", &[], one_line_each(&element.children, base))));
    }
    let is_too_much = element.find(&|inner| matches!(inner.tag.as_str(), "table" | "pre")).is_some();
    if is_too_much {
        out.push(Node::Element(Element::plain("div", &[], one_line_each(&element.children, base))));
    }
    let mut label = Vec::new();
    if is_too_much || text.trim().is_empty() && !has_image {
        label.push(Node::Text(element.attr("aria-label").or(element.attr("title")).unwrap_or(&address).into()));
    } else {
        flatten(&element.children, &mut label);
    }
    let (before, after) = (trim(label.iter_mut(), str::trim_start), trim(label.iter_mut().rev(), str::trim_end));
    // With a semicolon it might read as an entity, and then it needs the escape.
    let address = if address.contains(';') { address } else { address.replace('&', AMPERSAND) };
    let attrs: Vec<_> =
        [("href", address.as_str())].into_iter().chain(element.attr("title").map(|t| ("title", t))).collect();
    out.extend(before.into_iter().chain([Node::Element(Element::plain("a", &attrs, label))]).chain(after));
}

/// Blocks become runs of text with spaces between them.
pub fn flatten(nodes: &[Node], out: &mut Vec<Node>) {
    for node in nodes {
        match node {
            Node::Element(element) if INLINE.contains(&element.tag.as_str()) || element.tag == "a" => {
                let mut inside = Vec::new();
                flatten(&element.children, &mut inside);
                out.push(Node::Element(element.rebuilt(element.attrs.clone(), inside)));
            }
            Node::Element(element) if has_class(element, Literal::ICON_CLASS, &Rules::default()) => {}
            Node::Element(element) => {
                let gap = (!SEAMLESS.contains(&element.tag.as_str())).then(|| Node::Text(" ".into()));
                out.extend(gap.clone());
                flatten(&element.children, out);
                out.extend(gap);
            }
            other => out.push(other.clone()),
        }
    }
}

/// Takes the white space off one end of a label, and gives a space to put outside the link if there was any.
fn trim<'a>(nodes: impl Iterator<Item = &'a mut Node>, cut: fn(&str) -> &str) -> Option<Node> {
    let mut had_space = false;
    for node in nodes {
        let Node::Text(text) = node else { break };
        had_space |= cut(text).len() < text.len();
        *text = cut(text).into();
        if !text.is_empty() {
            break;
        }
    }
    had_space.then(|| Node::Text(" ".into()))
}
