//! The kept tree as a document that reads as if the site had printed it all on one page.

mod frames;
mod head;

use std::sync::Arc;

use url::Url;

pub use self::frames::stitch;
pub use self::head::Head;
use super::tree::{Children, Entry, closing_trivia};
use crate::dom::{Element, Hints, Node};
use crate::html::links;

type Attrs = Vec<(String, String)>;

/// An entry with all that it ever held, its links resolving against `base`.
pub fn render(entry: &Entry, base: &Url) -> Node {
    let Some(element) = entry.item.element() else { return entry.item.node.clone() };
    let is_at_home = *entry.base == *base;
    let Some(children) = &entry.children else {
        return Node::Element(if is_at_home { element.clone() } else { links::absolute(element, &entry.base) });
    };
    let mut attrs = if is_at_home { element.attrs.clone() } else { links::absolute_attrs(element, &entry.base) };
    let mut nodes = render_children(children, base);
    nodes.extend_from_slice(closing_trivia(&element.children));
    if entry.item.size == 0 && children.has_retired() {
        reveal(&mut attrs);
    }
    if children.recycles {
        restyle(&mut attrs, &["height", "max-height", "padding-top", "padding-bottom", "transform"], "");
    }
    let hints = Hints { offsets: None, ..element.hints.clone() };
    Node::Element(Element::new(element.tag.clone(), attrs, nodes, hints))
}

fn render_children(children: &Children, base: &Url) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(children.entries.len());
    let entries: Vec<_> = children.entries.iter().filter(|entry| !entry.duplicate).collect();
    for forms in entries.chunk_by(|a, b| is_same_panel(a, b)) {
        let (entry, item) = (forms[0], &forms[0].item);
        let is_filler = item.size == 0 && !item.is_cell() && !item.is_resource() && !entry.holds_retired();
        if children.recycles && is_filler && forms.len() == 1 {
            continue;
        }
        nodes.extend_from_slice(&entry.lead);
        let node = if forms.len() == 1 { render(entry, base) } else { joined(forms, base) };
        // Texts that were never on the page together must not run into one word.
        let touches_text =
            entry.lead.is_empty() && matches!((nodes.last(), &node), (Some(Node::Text(_)), Node::Text(_)));
        if touches_text && children.has_retired() {
            nodes.push(Node::Text(" ".into()));
        }
        nodes.push(match node {
            Node::Element(row) if children.recycles && !item.is_cell() => Node::Element(in_flow(row)),
            other => other,
        });
    }
    nodes
}

/// A panel that was rewritten for each tab, as one element: its id stays unique, and still selects all that it held.
fn joined(forms: &[&Entry], base: &Url) -> Node {
    let panels: Vec<_> = forms.iter().filter_map(|form| render(form, base).element().cloned()).collect();
    let is_whole = |form: &&Entry| {
        form.item.size > 0 && form.item.is_text_block() || matches!(form.item.tag(), "table" | "p" | "pre")
    };
    // Texts would run together, and a table has one head.
    if forms.iter().any(is_whole) {
        let unnamed = |panel: &Arc<Element>| {
            let attrs = panel.attrs.iter().filter(|(name, _)| name != "id").cloned().collect();
            Node::Element(panel.rebuilt(attrs, panel.children.clone()))
        };
        let id = panels[0].attr("id").unwrap_or_default();
        return Node::Element(Element::plain("div", &[("id", id)], panels.iter().map(unnamed).collect()));
    }
    let inside = panels.iter().flat_map(|panel| panel.children.iter().cloned()).collect();
    Node::Element(panels[0].rebuilt(panels[0].attrs.clone(), inside))
}

fn is_same_panel(entry: &Entry, next: &Entry) -> bool {
    let (a, b) = (&entry.item, &next.item);
    let is_block = a.is_list() || matches!(a.tag(), "div" | "section" | "article" | "main" | "p" | "pre");
    let is_same = a.tag() == b.tag() && a.attr("id").is_some_and(|id| b.attr("id") == Some(id));
    entry.tab.or(next.tab).is_some() && is_block && is_same
}

/// Recycled rows are placed by hand, often on the same few spots. Back in the flow they follow one another.
fn in_flow(row: Arc<Element>) -> Arc<Element> {
    let is_placed = |style: &str| style.contains("absolute") || style.contains("translate") || style.contains("top:");
    if !row.attr("style").is_some_and(is_placed) {
        return row;
    }
    let mut attrs = row.attrs.clone();
    restyle(&mut attrs, &["position", "top", "transform"], "position: relative");
    row.rebuilt(attrs, row.children.clone())
}

/// A panel that the page emptied and hid has its content again.
fn reveal(attrs: &mut Attrs) {
    attrs.retain(|(name, _)| !matches!(name.as_str(), "hidden" | "aria-hidden" | "inert"));
    restyle(attrs, &["display", "visibility", "height", "max-height"], "");
}

fn restyle(attrs: &mut Attrs, without: &[&str], with: &str) {
    let Some((_, style)) = attrs.iter_mut().find(|(name, _)| name == "style") else { return };
    let is_kept = |rule: &&str| !rule.split_once(':').is_some_and(|(name, _)| without.contains(&name.trim()));
    let rules: Vec<_> = style.split(';').filter(is_kept).chain([with]).filter(|rule| !rule.trim().is_empty()).collect();
    *style = rules.join(";");
}
