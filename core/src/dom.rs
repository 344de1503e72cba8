//! An immutable document tree. Views of one page share the subtrees that did not change.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::quality::FixedState;

use crate::rules::Mark;

/// No element lies deeper than this, as in Chrome's parser, so code may recurse over a tree.
pub const MAX_DEPTH: usize = 512;

/// Where lazy loaders keep the address that they will put in `src`.
pub const LAZY_SOURCES: [&str; 3] = ["data-src", "data-lazy-src", "data-original"];

#[derive(Clone, Debug)]
pub enum Node {
    Element(Arc<Element>),
    Text(Arc<str>),
    Comment(Arc<str>),
}

impl Node {
    pub fn element(&self) -> Option<&Arc<Element>> {
        match self {
            Self::Element(element) => Some(element),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Element {
    /// The local name: lower case for HTML, as written for SVG.
    pub tag: String,
    pub attrs: Vec<(String, String)>,
    pub children: Vec<Node>,
    pub hints: Hints,
    digest: u64,
    height: u32,
    size: u32,
    /// Filled in by the first merge that takes it in, with that merge's rules.
    pub(crate) summaries: OnceLock<Box<Summaries>>,
}

#[derive(Debug)]
pub(crate) struct Summaries {
    pub own: Summary,
    /// Those of its texts that the rules know as a label, by their index among its children.
    pub labels: Box<[(usize, Summary)]>,
}

/// What a subtree amounts to, so that any two can be compared in constant time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    /// A hash of its text and media, whatever the markup around them.
    pub words: u64,
    /// As `words`, with the targets of links.
    pub content: u64,
    /// A hash of its text with every number alike.
    pub wording: u64,
    /// A hash of its first text.
    pub opening: u64,
    /// A hash of the tags that lead down to its first text.
    pub spine: u64,
    /// A hash of the hints that matter although the markup is the same.
    pub hints: u64,
    /// A bit for each kind of element below it.
    pub parts: u64,
    /// A bit for each of its own classes.
    pub classes: u64,
    /// Bytes of content. An image counts as a short text; overlays and placeholders count for nothing.
    pub size: usize,
    /// The part of `size` that is neither a number nor a pager's label.
    pub prose: usize,
    /// The part of `size` outside buttons.
    pub substance: usize,
    pub memory: usize,
    pub elements: u32,
    pub controls: u32,
    /// Texts outside controls.
    pub loose: u32,
    /// A bit for each kind of thing that it holds.
    pub holds: u8,
    /// What its own class and id call it.
    pub names: Mark,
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
        let mut hasher = FixedState::default().build_hasher();
        (&tag, &attrs).hash(&mut hasher);
        for child in &children {
            match child {
                Node::Element(element) => element.digest.hash(&mut hasher),
                Node::Text(text) | Node::Comment(text) => text.hash(&mut hasher),
            }
        }
        let height = 1 + children.iter().filter_map(Node::element).map(|child| child.height).max().unwrap_or(0);
        let size =
            children.iter().filter_map(Node::element).fold(1, |size: u32, child| size.saturating_add(child.size));
        Arc::new(Self {
            tag,
            attrs,
            children,
            hints,
            digest: hasher.finish(),
            height,
            size,
            summaries: OnceLock::new(),
        })
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attrs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// An element that no browser has seen.
    pub fn plain(tag: &str, attrs: &[(&str, &str)], children: Vec<Node>) -> Arc<Self> {
        let attrs = attrs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self::new(tag.to_owned(), attrs, children, Hints::default())
    }

    /// A copy with other attributes and children.
    pub fn rebuilt(&self, attrs: Vec<(String, String)>, children: Vec<Node>) -> Arc<Self> {
        Self::new(self.tag.clone(), attrs, children, self.hints.clone())
    }

    /// A copy in which `change` has replaced the attributes of some elements, and which shares all the rest. None if it
    /// replaces none.
    pub fn with_attrs(&self, change: &impl Fn(&Element) -> Option<Vec<(String, String)>>) -> Option<Arc<Self>> {
        let mut children = None;
        for (at, child) in self.children.iter().enumerate() {
            if let Some(changed) = child.element().and_then(|child| child.with_attrs(change)) {
                children.get_or_insert_with(|| self.children.clone())[at] = Node::Element(changed);
            }
        }
        let attrs = change(self);
        (attrs.is_some() || children.is_some()).then(|| {
            self.rebuilt(attrs.unwrap_or_else(|| self.attrs.clone()), children.unwrap_or_else(|| self.children.clone()))
        })
    }

    /// Its children. Unless another tree shares the element, they can then be freed one by one.
    pub fn into_children(self: Arc<Self>) -> Vec<Node> {
        Arc::try_unwrap(self).map_or_else(|shared| shared.children.clone(), |own| own.children)
    }

    /// The children that are elements.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Arc<Element>> {
        self.children.iter().filter_map(Node::element)
    }

    /// The first element below this one, in document order, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Element) -> bool) -> Option<&Arc<Element>> {
        self.elements().find_map(|child| if test(child) { Some(child) } else { child.find(test) })
    }

    /// Whether it holds code or inert markup, which a reader never sees.
    pub fn is_unrendered(&self) -> bool {
        matches!(self.tag.as_str(), "script" | "style" | "template" | "noscript" | "noembed" | "noframes")
    }

    /// Whether it is a `<script>` that holds JSON, which is data for a scraper rather than code.
    pub fn is_json(&self) -> bool {
        let essence = |kind: &str| kind.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        self.tag == "script" && self.attr("type").is_some_and(|kind| essence(kind).ends_with("json"))
    }

    /// Whether it is a `<script>` of a type that a browser runs. Any other type marks a block of data.
    pub fn is_code(&self) -> bool {
        self.tag == "script" && !self.is_json() && {
            let kind = self.attr("type").unwrap_or_default().trim().to_ascii_lowercase();
            matches!(kind.as_str(), "" | "module") || kind.contains("script")
        }
    }

    /// The text of a script, a style or a `<noscript>`.
    pub fn raw_text(&self) -> &str {
        match self.children.first() {
            Some(Node::Text(text)) => text,
            _ => "",
        }
    }

    /// The address that a lazy loader has yet to load, or has loaded.
    pub fn lazy_source(&self) -> Option<&str> {
        LAZY_SOURCES.iter().find_map(|name| self.attr(name).filter(|source| !source.is_empty()))
    }

    /// The picture, recording or document that it shows or will show, as its markup names it.
    pub fn media_source(&self) -> Option<&str> {
        let first = |names: &[&str]| names.iter().find_map(|name| self.attr(name).filter(|source| !source.is_empty()));
        match self.tag.as_str() {
            "img" | "video" | "audio" | "source" | "embed" | "iframe" => {
                self.lazy_source().or_else(|| first(&["data-srcset", "src", "srcset", "srcdoc", "poster"]))
            }
            "image" => first(&["href", "xlink:href"]),
            "object" => first(&["data"]),
            _ => self.attr("style")?.split_once("url(")?.1.split(')').next(),
        }
    }

    /// Where a link leads, if that is away from the page.
    pub fn link_target(&self) -> Option<&str> {
        self.attr("href").filter(|href| self.tag == "a" && !href.starts_with('#'))
    }

    /// Whether its own markup keeps it out of sight.
    pub fn is_hidden(&self) -> bool {
        let is_undisplayed = |style: &str| style.contains("none") && style.replace(' ', "").contains("display:none");
        self.attr("hidden").is_some() || self.attr("style").is_some_and(is_undisplayed)
    }

    /// Whether it is a `<style>` or links to a style sheet.
    pub fn is_style(&self) -> bool {
        self.tag == "style" || self.tag == "link" && self.has_token("rel", "stylesheet")
    }

    /// Whether an attribute that lists words has this one, in any letter case.
    pub fn has_token(&self, name: &str, token: &str) -> bool {
        self.attr(name).is_some_and(|list| list.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(token)))
    }

    /// The text below this element, without scripts and styles.
    pub fn text(&self) -> String {
        fn gather(element: &Element, out: &mut String) {
            for child in &element.children {
                match child {
                    Node::Text(text) => out.push_str(text),
                    Node::Element(child) if !child.is_unrendered() => gather(child, out),
                    _ => {}
                }
            }
        }
        let mut out = String::new();
        gather(self, &mut out);
        out
    }

    /// How many levels of elements it has, its own included.
    pub fn height(&self) -> usize {
        self.height as usize
    }

    /// How many elements it has, itself included.
    pub fn size(&self) -> usize {
        self.size as usize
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

impl Document {
    /// The `<head>` or the `<body>`.
    pub fn part(&self, tag: &str) -> Option<&Arc<Element>> {
        self.root.elements().find(|element| element.tag == tag)
    }
}
