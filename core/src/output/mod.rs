//! A document as the text that a user asked for.

mod clean;
mod extract;
mod grid;
mod inert;
mod main;
mod markdown;
mod metadata;
mod prune;
mod rows;
mod select;

use std::borrow::Borrow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::extract::{Extract, Extracted};
pub use self::metadata::Metadata;
pub use self::rows::{ListSummary, Table, write_csv};
use crate::dom::{Document, Element, Node};
use crate::html;
use crate::rules::Rules;

/// The form that a page's text takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// The page as it was, with its scripts inert.
    #[default]
    Html,
    /// HTML without scripts, styles, overlays or tracking attributes.
    Clean,
    Markdown,
    /// Its main list as a table.
    Csv,
}

/// A document that is given away is freed while it is read, which halves the memory that a large one takes.
pub fn render(document: impl Borrow<Document>, content: Content) -> String {
    let base = html::links::anonymous(document.borrow().base.clone());
    let root = { document }.borrow().root.clone();
    match content {
        Content::Csv => {
            rows::lists(&Document { root, base }, &Rules::default()).first().map(Table::to_csv).unwrap_or_default()
        }
        Content::Html => html::serialize_document(&declared(&inert::inert(&root, &base), &base)),
        Content::Clean => html::serialize_document(&declared(&inert::inert(&clean::clean(root, &base), &base), &base)),
        Content::Markdown => markdown::markdown(&clean::clean(root, &base), &base),
    }
}

/// What the browser that opens the page is to refuse, whatever its markup says. A `<frame>` cannot be sandboxed.
fn policy(root: &Element) -> &'static str {
    match root.find(&|element| element.tag == "frame") {
        Some(_) => "script-src 'none'; object-src 'none'; frame-src 'none'",
        None => "script-src 'none'; object-src 'none'",
    }
}

/// Opens the head with the encoding, the base and the policy, which must come before anything that depends on them.
fn declared(root: &Element, base: &Url) -> Arc<Element> {
    let mut children = root.children.clone();
    let at = children.iter().position(|node| node.element().is_some_and(|element| element.tag == "head"));
    let old = at.and_then(|at| children.remove(at).element().cloned());
    let old = old.unwrap_or_else(|| Element::plain("head", &[], Vec::new()));
    let charset = Element::plain("meta", &[("charset", "utf-8")], Vec::new());
    let base = Element::plain("base", &[("href", base.as_str())], Vec::new());
    let policy = [("http-equiv", "Content-Security-Policy"), ("content", policy(root))];
    let opening = [charset, base, Element::plain("meta", &policy, Vec::new())];
    let inside = opening.into_iter().map(Node::Element).chain(old.children.iter().cloned());
    children.insert(0, Node::Element(old.rebuilt(old.attrs.clone(), inside.collect())));
    root.rebuilt(root.attrs.clone(), children)
}

/// Whether it declares an encoding or a base, which the output does afresh.
fn is_declaration(element: &Element) -> bool {
    match element.tag.as_str() {
        "meta" => element.attr("charset").is_some() || element.has_token("http-equiv", "content-type"),
        "base" => element.attr("href").is_some(),
        _ => false,
    }
}
