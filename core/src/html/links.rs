//! Makes the URLs in markup absolute, so that it can move to a document with another base.

use std::sync::Arc;

use url::Url;

use crate::dom::{Element, LAZY_SOURCES, Node};

/// A copy whose links no longer depend on `base`. Links to a fragment stay: their targets move with them.
pub fn absolute(element: &Element, base: &Url) -> Arc<Element> {
    let children = element.children.iter().map(|child| match child {
        Node::Element(child) => Node::Element(absolute(child, base)),
        Node::Text(css) if element.tag == "style" => Node::Text(in_css(css, base).into()),
        other => other.clone(),
    });
    element.rebuilt(absolute_attrs(element, base), children.collect())
}

pub fn absolute_attrs(element: &Element, base: &Url) -> Vec<(String, String)> {
    let resolved = |name: &str, value: &str| match name {
        "href" | "src" | "poster" | "action" | "formaction" | "cite" | "background" | "xlink:href" => {
            resolve(value, base)
        }
        _ if LAZY_SOURCES.contains(&name) && (name.ends_with("src") || element.tag == "img") => resolve(value, base),
        "data" if element.tag == "object" => resolve(value, base),
        "srcset" | "data-srcset" | "imagesrcset" => in_srcset(value, base),
        "style" => in_css(value, base),
        _ => value.to_owned(),
    };
    element.attrs.iter().map(|(name, value)| (name.clone(), resolved(name, value))).collect()
}

fn resolve(link: &str, base: &Url) -> String {
    if link.is_empty() || link.starts_with('#') || link.starts_with("data:") {
        return link.to_owned();
    }
    match base.join(link) {
        Ok(url) if link.contains('@') && Url::parse(link).is_ok() => url.into(),
        Ok(url) => anonymous(url).into(),
        Err(_) => link.to_owned(),
    }
}

/// A password in the URL that was fetched must not end up in a saved file.
pub fn anonymous(mut url: Url) -> Url {
    if url.password().is_some() || !url.username().is_empty() {
        // These fail only for URLs that cannot have credentials.
        let _ = (url.set_username(""), url.set_password(None));
    }
    url
}

/// A candidate's URL runs to the next space and may hold commas; its descriptor runs to the next comma.
fn in_srcset(mut rest: &str, base: &Url) -> String {
    let mut candidates = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        if rest.is_empty() {
            return candidates.join(", ");
        }
        let (link, after) = rest.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((rest, ""));
        let (descriptor, after) =
            if link.ends_with(',') { ("", after) } else { after.split_once(',').unwrap_or((after, "")) };
        let candidate = format!("{} {}", resolve(link.trim_end_matches(','), base), descriptor.trim());
        candidates.push(candidate.trim_end().to_owned());
        rest = after;
    }
}

fn in_css(mut rest: &str, base: &Url) -> String {
    let mut out = String::new();
    while let Some((before, after)) = rest.split_once("url(") {
        let after = after.trim_start();
        let quote = if after.starts_with(['"', '\'']) { &after[..1] } else { "" };
        let after = &after[quote.len()..];
        let end = after.find(if quote.is_empty() { ")" } else { quote }).unwrap_or(after.len());
        out.extend([before, "url(", quote, &resolve(&after[..end], base)]);
        rest = &after[end..];
    }
    out + rest
}
