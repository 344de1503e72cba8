//! The content and its structure, without scripts, styles, overlays or tracking.

use std::sync::Arc;

use url::Url;

use super::{inert, is_declaration};
use crate::dom::{Element, Node};
use crate::html::links;

const DROPPED_ATTRIBUTES: &[&str] =
    &["style", "ping", "nonce", "srcdoc", "jsaction", "jslog", "attributionsrc", "data-ved", "data-ga", "data-ga4"];
const TRACKING_PREFIXES: &[&str] = &[
    "data-ga-",
    "data-ga4-",
    "data-gtm",
    "data-gtag",
    "data-track-",
    "data-tracking",
    "data-analytics",
    "data-beacon",
    "data-hydro",
    "data-matomo",
    "data-mixpanel",
    "data-segment-",
    "data-umami",
    "data-ph-",
];

pub fn clean(root: Arc<Element>, base: &Url) -> Arc<Element> {
    let page_size = root.text().split_whitespace().map(str::len).sum();
    Cleaner { base, page_size }.element(root)
}

struct Cleaner<'a> {
    base: &'a Url,
    /// Bytes of text outside `<noscript>`.
    page_size: usize,
}

impl Cleaner<'_> {
    fn element(&self, element: Arc<Element>) -> Arc<Element> {
        let mut attrs = links::absolute_attrs(&element, self.base);
        attrs.retain(|(name, value)| !is_tracking(name) && !inert::acts(&element, name, value));
        let (tag, hints) = (element.tag.clone(), element.hints.clone());
        Element::new(tag, attrs, self.children(element.into_children()), hints)
    }

    fn children(&self, nodes: Vec<Node>) -> Vec<Node> {
        let mut out = Vec::with_capacity(nodes.len());
        for node in nodes {
            match node {
                Node::Element(child) if child.tag == "noscript" => out.extend(self.fallback(&child)),
                Node::Element(child) if !is_noise(&child) => out.push(Node::Element(self.element(child))),
                Node::Text(_) => out.push(node),
                _ => {}
            }
        }
        out
    }

    /// Some sites serve all their content in a `<noscript>`, and it is all there is when no script has run.
    fn fallback(&self, noscript: &Element) -> Vec<Node> {
        const LONGEST_NOTICE: usize = 300;
        let least = self.page_size.max(LONGEST_NOTICE);
        if noscript.text().len() <= least {
            return Vec::new();
        }
        let content = Element::plain("div", &[], inert::fallback(noscript, self.base));
        let inner = Cleaner { page_size: usize::MAX, ..*self };
        if content.text().len() > least { inner.children(content.into_children()) } else { Vec::new() }
    }
}

fn is_tracking(name: &str) -> bool {
    DROPPED_ATTRIBUTES.contains(&name)
        || name == "data-track"
        || TRACKING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_noise(element: &Element) -> bool {
    let is_tiny = |name: &str| matches!(element.attr(name), Some("0" | "1"));
    let is_noisy_kind = match element.tag.as_str() {
        "link" => !["canonical", "alternate", "next", "prev"].iter().any(|rel| element.has_token("rel", rel)),
        "meta" => element.attr("http-equiv").is_some(),
        "img" | "iframe" => is_tiny("width") && is_tiny("height") && element.lazy_source().is_none(),
        _ => element.is_unrendered(),
    };
    is_noisy_kind && element.attr("itemprop").is_none_or(|_| element.tag != "link")
        || element.is_style()
        || element.hints.overlay
        || is_declaration(element)
}
