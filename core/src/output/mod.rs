//! A document as the text that a user asked for.

use serde::{Deserialize, Serialize};

use crate::dom::Document;
use crate::html;

/// The form that a page's text takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// The page as it was, with its scripts inert.
    #[default]
    Html,
    /// HTML without scripts, styles, overlays or tracking attributes.
    Clean,
    Markdown,
}

pub fn render(document: &Document, content: Content) -> String {
    let text = format!("<!DOCTYPE html>\n{}", html::serialize(&document.root));
    match content {
        Content::Markdown => htmd::convert(text.as_str()).unwrap_or_default(),
        _ => text,
    }
}
