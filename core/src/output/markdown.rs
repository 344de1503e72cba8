//! Markdown, by htmd, from a tree first put in the shape that htmd converts without loss.

use std::sync::Arc;

use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, Options};
use url::Url;

use super::links;
use crate::dom::{Element, Node};
use crate::html;

/// Below this depth only the text and links are converted. htmd recurses with large frames and copies its result at
/// each level.
const MAX_NESTING: usize = 64;
/// The most columns that one cell is taken to span.
const MAX_SPAN: usize = 50;

/// `root` must be clean.
pub fn markdown(root: &Element, base: &Url) -> String {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        ..Options::default()
    };
    let body = html::serialize(&Element::plain("body", &[], shaped(&links::one_line_each(&root.children, base), 0)));
    let text = HtmlToMarkdown::builder().options(options).build().convert(body.as_str());
    text.expect("htmd fails only at a depth limit, and none is set").replace(links::AMPERSAND, "&") + "\n"
}

fn plain(tag: &str, children: Vec<Node>) -> Node {
    Node::Element(Element::plain(tag, &[], children))
}

fn shaped(nodes: &[Node], depth: usize) -> Vec<Node> {
    let mut out = Vec::with_capacity(nodes.len());
    for node in nodes {
        match node {
            Node::Element(element) => shape(element, depth, &mut out),
            other => out.push(other.clone()),
        }
    }
    out
}

fn shape(element: &Element, depth: usize, out: &mut Vec<Node>) {
    let inside = || shaped(&element.children, depth + 1);
    let space = || Node::Text(" ".into());
    let is_wrapper =
        element.tag == "div" && matches!(element.children.as_slice(), [Node::Element(only)] if only.tag == "div");
    let is_table = element.tag == "table" || matches!(element.attr("role"), Some("table" | "grid" | "treegrid"));
    match element.tag.as_str() {
        "head" => {}
        "img" => out.extend(image(element)),
        "iframe" | "video" | "audio" | "source" | "embed" if element.attr("src").is_some() => {
            let source = element.attr("src").unwrap_or_default();
            let label = Node::Text(element.attr("title").unwrap_or(source).into());
            out.extend([Node::Element(Element::plain("a", &[("href", source)], vec![label])), space()]);
        }
        "input" => out.extend(value(element).map(|value| Node::Text(format!(" {value} ").into()))),
        "option" if element.attr("selected").is_some() => out.extend([space(), plain("b", inside()), space()]),
        // Their labels would run into one word.
        "button" | "option" | "label" => out.extend([space()].into_iter().chain(inside()).chain([space()])),
        _ if is_table && depth < MAX_NESTING && is_data_table(element) => table(element, depth, out),
        tag if depth >= MAX_NESTING && (tag != "a" || depth > 2 * MAX_NESTING) => {
            out.extend(inside().into_iter().chain([space()]))
        }
        _ if is_wrapper => out.extend(shaped(&element.children, depth)),
        "body" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "caption" => {
            out.push(plain("div", inside()))
        }
        _ => out.push(Node::Element(element.rebuilt(element.attrs.clone(), inside()))),
    }
}

/// What a reader sees in a field, as in the cells of a table that can be edited.
fn value(input: &Element) -> Option<&str> {
    match input.attr("type").unwrap_or_default().to_ascii_lowercase().as_str() {
        "checkbox" => input.attr("checked").map(|_| "✓"),
        "hidden" | "password" | "radio" | "submit" | "reset" | "button" | "image" | "file" => None,
        _ => input.attr("value"),
    }
}

/// A lazy image goes by its real source. Inline data is left out, as it would bury the text.
fn image(element: &Element) -> Option<Node> {
    let listed = || element.attr("srcset")?.split_ascii_whitespace().next().map(|link| link.trim_end_matches(','));
    let sources = element.lazy_source().into_iter().chain(element.attr("src"));
    let source = sources.chain(listed()).find(|source| !source.is_empty() && !source.starts_with("data:"));
    let alt = element.attr("alt").unwrap_or_default();
    match source {
        Some(source) => Some(Node::Element(Element::plain("img", &[("src", source), ("alt", alt)], Vec::new()))),
        None => (!alt.is_empty()).then(|| Node::Text(alt.into())),
    }
}

fn is_row(element: &Element) -> bool {
    element.tag == "tr" || element.attr("role") == Some("row")
}

fn is_heading(cell: &Element) -> bool {
    cell.tag == "th" || cell.attr("role") == Some("columnheader")
}

fn is_cell(element: &Element) -> bool {
    is_heading(element)
        || element.tag == "td"
        || matches!(element.attr("role"), Some("cell" | "gridcell" | "rowheader"))
}

/// A Markdown cell holds one line, so a table of blocks is read as layout.
fn is_data_table(element: &Element) -> bool {
    let is_block = |inner: &Element| matches!(inner.tag.as_str(), "table" | "pre" | "h1" | "h2");
    element.attr("role") != Some("presentation")
        && element.find(&is_block).is_none()
        && element.find(&is_cell).is_some()
}

/// The elements below `element` that pass `test`, and whatever lies beside them.
fn sift<'a>(
    element: &'a Element,
    test: &impl Fn(&Element) -> bool,
    found: &mut Vec<&'a Arc<Element>>,
    rest: &mut Vec<Node>,
) {
    for node in &element.children {
        match node {
            Node::Element(child) if test(child) => found.push(child),
            Node::Element(child) if child.find(test).is_some() => sift(child, test, found, rest),
            other => rest.push(other.clone()),
        }
    }
}

/// One header row of `<th>` over rows of `<td>`: htmd leaves out row headers and further header rows.
fn table(element: &Element, depth: usize, out: &mut Vec<Node>) {
    let (mut rows, mut beside) = (Vec::new(), Vec::new());
    sift(element, &is_row, &mut rows, &mut beside);
    let mut grid: Vec<Vec<Vec<Node>>> = Vec::new();
    // For each column, the row at which a cell from above stops covering it.
    let mut covered: Vec<usize> = Vec::new();
    let mut has_header = element.elements().any(|child| child.tag == "thead");
    for (at, row) in rows.into_iter().enumerate() {
        let (mut cells, mut line) = (Vec::new(), Vec::new());
        sift(row, &is_cell, &mut cells, &mut beside);
        has_header |= at == 0 && cells.last().is_some_and(|cell| is_heading(cell));
        for cell in cells {
            let span = |name: &str| cell.attr(name).and_then(|span| span.parse().ok()).unwrap_or(1usize).max(1);
            while covered.get(line.len()).is_some_and(|&until| until > at) {
                line.push(Vec::new());
            }
            let start = line.len();
            line.push(shaped(&cell.children, depth + 4));
            line.resize(start + span("colspan").min(MAX_SPAN), Vec::new());
            covered.resize(covered.len().max(line.len()), 0);
            covered[start..line.len()].fill(at.saturating_add(span("rowspan")));
        }
        grid.push(line);
    }
    let header = if has_header && !grid.is_empty() { grid.remove(0) } else { vec![Vec::new(); covered.len()] };
    let line = |tag: &str, cells: Vec<Vec<Node>>| plain("tr", cells.into_iter().map(|cell| plain(tag, cell)).collect());
    let body = grid.into_iter().map(|cells| line("td", cells)).collect();
    out.push(plain("div", shaped(&beside, depth + 1)));
    out.push(plain("table", vec![plain("thead", vec![line("th", header)]), plain("tbody", body)]));
}
