//! An immutable document tree. Views of one page share the subtrees that did not change.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Node {
    Element(Arc<Element>),
    Text(Arc<str>),
    Comment(Arc<str>),
}

#[derive(Debug)]
pub struct Element {
    /// The local name: lower case for HTML, as written for SVG.
    pub tag: String,
    pub attrs: Vec<(String, String)>,
    pub children: Vec<Node>,
    pub hints: Hints,
    digest: u64,
}

/// What a browser knew about an element beyond its markup. Parsed HTML has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hints {
    /// Equal for one DOM node across the views of one document. Frameworks reuse nodes for other rows.
    pub identity: Option<u32>,
    /// A consent banner, popup or backdrop: not content.
    pub overlay: bool,
    /// A control that the agent pressed, such as a load-more button or a pager's Next.
    pub pressed: bool,
    /// It keeps changing by itself, as a clock or a ticker does.
    pub ticking: bool,
    /// On an `<iframe>` whose content was gathered: the number of that frame's run.
    pub frame: Option<u32>,
    /// On a list that recycles rows: where each child element sits, in pixels from the top of the scrolled content.
    /// The children are then in visual order.
    pub offsets: Option<Vec<i32>>,
}

impl Element {
    pub fn new(tag: String, attrs: Vec<(String, String)>, children: Vec<Node>, hints: Hints) -> Arc<Self> {
        let mut hasher = DefaultHasher::new();
        (&tag, &attrs).hash(&mut hasher);
        for child in &children {
            match child {
                Node::Element(element) => element.digest.hash(&mut hasher),
                Node::Text(text) | Node::Comment(text) => text.hash(&mut hasher),
            }
        }
        Arc::new(Self { tag, attrs, children, hints, digest: hasher.finish() })
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attrs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Equal for subtrees with equal markup.
    pub fn digest(&self) -> u64 {
        self.digest
    }
}

/// A whole document.
#[derive(Clone, Debug)]
pub struct Document {
    /// The `<html>` element.
    pub root: Arc<Element>,
    /// What its relative links resolve against: its `<base>`, or else its own URL.
    pub base: url::Url,
}
