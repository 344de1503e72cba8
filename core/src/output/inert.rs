//! The page as it was, except that nothing in it runs, redirects or blocks its own resources.

use std::sync::Arc;

use url::Url;

use super::is_declaration;
use crate::dom::{Element, Node};
use crate::html;

/// An attribute that would act is kept under its name with this in front.
const PREFIX: &str = "data-domloader-";

pub fn inert(root: &Arc<Element>, base: &Url) -> Arc<Element> {
    rewrite(root, base, false).unwrap_or_else(|| root.clone())
}

/// `None` if it is inert already, as most of a page is.
fn rewrite(element: &Element, base: &Url, in_noscript: bool) -> Option<Arc<Element>> {
    // To a browser with scripts this is text, but to a scraper or a browser without them it is markup.
    if element.tag == "noscript"
        && element.children.iter().any(|child| matches!(child, Node::Text(text) if text.contains('<')))
    {
        let nodes = if in_noscript { Vec::new() } else { fallback(element, base) };
        let parsed = element.rebuilt(defused(element).unwrap_or_else(|| element.attrs.clone()), nodes);
        return Some(rewrite_parts(&parsed, base, true).unwrap_or(parsed));
    }
    rewrite_parts(element, base, in_noscript)
}

fn rewrite_parts(element: &Element, base: &Url, in_noscript: bool) -> Option<Arc<Element>> {
    let mut children: Option<Vec<Node>> = None;
    for (at, node) in element.children.iter().enumerate() {
        let is_dropped = node.element().is_some_and(|child| is_declaration(child));
        let changed = node.element().and_then(|child| rewrite(child, base, in_noscript));
        if is_dropped || changed.is_some() {
            children.get_or_insert_with(|| element.children[..at].to_vec());
        }
        if let Some(children) = children.as_mut().filter(|_| !is_dropped) {
            children.push(changed.map_or_else(|| node.clone(), Node::Element));
        }
    }
    let attrs = defused(element);
    (attrs.is_some() || children.is_some()).then(|| {
        element.rebuilt(
            attrs.unwrap_or_else(|| element.attrs.clone()),
            children.unwrap_or_else(|| element.children.clone()),
        )
    })
}

/// The markup that a `<noscript>` holds as text.
pub fn fallback(noscript: &Element, base: &Url) -> Vec<Node> {
    let parsed = html::parse(&format!("<body>{}", noscript.text()), base);
    parsed.part("body").map(|body| body.children.clone()).unwrap_or_default()
}

fn defused(element: &Element) -> Option<Vec<(String, String)>> {
    let added = match element.tag.as_str() {
        "script" if element.is_code() || is_directive(element) => Some(("type", "text/plain")),
        "iframe" if element.attr("sandbox") != Some("") => Some(("sandbox", "")),
        _ => None,
    };
    let is_live = |name: &str, value: &str| {
        acts(element, name, value) || added.is_some_and(|(own, _)| own.eq_ignore_ascii_case(name))
    };
    if added.is_none() && !element.attrs.iter().any(|(name, value)| is_live(name, value)) {
        return None;
    }
    let renamed = element.attrs.iter().map(|(name, value)| {
        (if is_live(name, value) { format!("{PREFIX}{name}") } else { name.clone() }, value.clone())
    });
    Some(renamed.chain(added.map(|(name, value)| (name.to_owned(), value.to_owned()))).collect())
}

/// Import maps and speculation rules are data, but a browser acts on them.
fn is_directive(script: &Element) -> bool {
    ["importmap", "speculationrules"].iter().any(|kind| script.has_token("type", kind))
}

/// Whether an attribute runs code, redirects or sets a policy.
pub fn acts(element: &Element, name: &str, value: &str) -> bool {
    match name {
        "href" | "xlink:href" | "action" | "formaction" => has_scheme(value, "javascript:"),
        "src" | "data" => {
            let embeds = matches!(element.tag.as_str(), "object" | "embed" | "frame");
            has_scheme(value, "javascript:") || embeds && has_scheme(value, "data:")
        }
        // SVG can animate a link's target.
        "to" | "from" | "values" => value.split(';').any(|value| has_scheme(value, "javascript:")),
        "http-equiv" => ["refresh", "content-security-policy"].iter().any(|kind| element.has_token(name, kind)),
        // A parser folds the case that a script could give a name.
        _ if name.bytes().any(|byte| byte.is_ascii_uppercase()) => acts(element, &name.to_ascii_lowercase(), value),
        _ => name.len() > 2 && name.starts_with("on"),
    }
}

/// URL parsers skip leading control characters, and tabs and newlines anywhere.
fn has_scheme(url: &str, scheme: &str) -> bool {
    let bytes = url.bytes().skip_while(|&byte| byte <= b' ').filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'));
    bytes.take(scheme.len()).map(|byte| byte.to_ascii_lowercase()).eq(scheme.bytes())
}
