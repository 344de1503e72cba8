//! Cutting parts out of a page, and how much a part says.

use std::sync::Arc;

use crate::dom::{Document, Element, Node};
use crate::rules::{Literal, Rules};

pub enum Keep {
    All,
    /// Its own text, and whatever is kept of the elements in it.
    Some,
    /// The same without its own text.
    Parts,
    Nothing,
}

/// The document with what `keep` says of each element in its body, from the outside in.
pub fn prune_body<'d>(document: &'d Document, keep: &mut impl FnMut(&'d Element) -> Keep) -> Document {
    let parts = document.root.children.iter().map(|node| match node {
        Node::Element(body) if body.tag != "head" => Node::Element(pruned(body, true, keep)),
        other => other.clone(),
    });
    Document { root: document.root.rebuilt(document.root.attrs.clone(), parts.collect()), base: document.base.clone() }
}

fn pruned<'d>(element: &'d Element, has_text: bool, keep: &mut impl FnMut(&'d Element) -> Keep) -> Arc<Element> {
    let children = element.children.iter().filter_map(|node| match node {
        Node::Element(child) => match keep(child) {
            Keep::All => Some(node.clone()),
            Keep::Some => Some(Node::Element(pruned(child, true, keep))),
            Keep::Parts => Some(Node::Element(pruned(child, false, keep))),
            Keep::Nothing => None,
        },
        Node::Text(text) if !has_text && !text.trim().is_empty() => None,
        _ => Some(node.clone()),
    });
    element.rebuilt(element.attrs.clone(), children.collect())
}

/// Whether a reader is never shown it as content, whatever is pressed.
pub fn is_never_read(element: &Element) -> bool {
    element.is_unrendered() || element.hints.overlay || matches!(element.tag.as_str(), "head" | "svg")
}

pub fn has_class(element: &Element, meaning: Literal, rules: &Rules) -> bool {
    element.attr("class").is_some_and(|all| all.split_ascii_whitespace().any(|class| rules.literal(class).has(meaning)))
}

/// Whether its markup keeps it out of sight for now.
pub fn is_unseen(element: &Element, rules: &Rules) -> bool {
    // `hidden md:block` is shown on a desktop.
    let depends_on_width =
        || element.attr("class").is_some_and(|all| all.contains(':') || all.contains("d-md-") || all.contains("d-lg-"));
    element.is_hidden() || has_class(element, Literal::UNSEEN_CLASS, rules) && !depends_on_width()
}

pub fn is_button(element: &Element) -> bool {
    let leads_nowhere = || element.attr("href").is_some_and(|href| href == "#" || href.starts_with("javascript:"));
    element.tag == "button" || element.attr("role") == Some("button") || element.tag == "a" && leads_nowhere()
}

/// A site's header, footer, menu or sidebar, by its markup. `in_content`: it is inside an article, a row or the like.
pub fn is_landmark(element: &Element, in_content: bool) -> bool {
    let role = element.attr("role").unwrap_or_default();
    matches!(role, "navigation" | "banner" | "contentinfo" | "complementary" | "search" | "menu" | "menubar")
        || element.tag == "nav"
        || !in_content && matches!(element.tag.as_str(), "header" | "footer" | "aside")
}

pub fn is_content_box(element: &Element) -> bool {
    matches!(element.tag.as_str(), "main" | "article" | "section" | "li" | "td" | "blockquote" | "figure")
        || matches!(element.attr("role"), Some("main" | "article" | "tabpanel" | "listitem"))
}

/// Its words, each parted from the next by one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
