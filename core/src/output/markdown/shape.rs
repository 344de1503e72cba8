//! Puts a tree in the shape that htmd converts without loss.

use url::Url;

use super::{code, links};
use crate::dom::{Element, Node};
use crate::output::grid::{Grid, Row};
use crate::output::prune::has_class;
use crate::rules::{Literal, Rules};

/// Below this depth only the text and links are converted. htmd recurses with large frames and copies its result at
/// each level.
const MAX_NESTING: usize = 64;
/// What Markdown writes within a line.
const ONE_LINE: &[&str] =
    &["a", "b", "strong", "i", "em", "code", "del", "s", "sup", "sub", "h1", "h2", "h3", "h4", "h5", "h6"];

const BLOCKS: &[&str] = &[
    "p",
    "div",
    "ul",
    "ol",
    "li",
    "table",
    "blockquote",
    "hr",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "section",
    "figure",
    "dl",
];

pub fn shaped_page(nodes: &[Node], base: &Url) -> Vec<Node> {
    shaped(&links::one_line_each(nodes, base), 0)
}

fn plain(tag: &str, children: Vec<Node>) -> Node {
    Node::Element(Element::plain(tag, &[], children))
}

fn shaped(nodes: &[Node], depth: usize) -> Vec<Node> {
    let mut out = Vec::with_capacity(nodes.len());
    for (at, node) in nodes.iter().enumerate() {
        if at > 0 && are_apart(&nodes[at - 1], node) {
            out.push(Node::Text(" ".into()));
        }
        match node {
            Node::Element(element) if depth > 2 * MAX_NESTING => flat(element, &mut out),
            Node::Element(element) => shape(unwrapped(element), depth, &mut out),
            other => out.push(other.clone()),
        }
    }
    out
}

/// Its text and pictures. `shape` has a frame too large to be called at every depth.
fn flat(element: &Element, out: &mut Vec<Node>) {
    out.extend((element.tag == "img").then(|| image(element)).flatten());
    for node in &element.children {
        match node {
            Node::Element(child) => flat(child, out),
            other => out.push(other.clone()),
        }
    }
    out.push(Node::Text(" ".into()));
}

/// The innermost of `<div>`s that hold nothing but each other and mean nothing.
fn unwrapped(mut element: &Element) -> &Element {
    while let [Node::Element(only)] = element.children.as_slice()
        && (element.tag == "div" && only.tag == "div")
        && element.attr("role").is_none()
        && !code::is_block(element)
        && code::wrapped(element).is_none()
    {
        element = only;
    }
    element
}

/// Two boxes of different kinds with nothing between them are cells, which only a style sheet sets apart.
fn are_apart(left: &Node, right: &Node) -> bool {
    let (Node::Element(left), Node::Element(right)) = (left, right) else { return false };
    let is_box =
        |element: &Element| matches!(element.tag.as_str(), "span" | "time" | "a" | "small") && element.size() < 10;
    // One letter may be an initial, a sign or a unit.
    let has_words =
        |element: &Element| element.text().chars().filter(|letter| letter.is_alphanumeric()).nth(1).is_some();
    let is_other_kind = || left.tag != right.tag || left.tag == "a" || left.attr("class") != right.attr("class");
    is_box(left) && is_box(right) && is_other_kind() && has_words(left) && has_words(right)
}

/// Markdown counts up from a list's first number, so items that are numbered otherwise are written with their own.
fn renumbered(list: &Element, depth: usize) -> Option<Vec<Node>> {
    let stated = |element: &Element, name: &str| element.attr(name)?.trim().parse::<i64>().ok();
    let step = if list.attr("reversed").is_some() { -1 } else { 1 };
    if step == 1 && list.elements().all(|item| stated(item, "value").is_none()) {
        return None;
    }
    let mut next = stated(list, "start").unwrap_or(if step < 0 { list.elements().count() as i64 } else { 1 });
    let item = |item: &std::sync::Arc<Element>| {
        let number = stated(item, "value").unwrap_or(next);
        next = number.saturating_add(step);
        plain(
            "div",
            [Node::Text(format!("{number}. ").into())].into_iter().chain(shaped(&item.children, depth + 1)).collect(),
        )
    };
    Some(list.elements().map(item).collect())
}

fn says_something(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| match node {
        Node::Element(element) => element.tag == "img" || says_something(&element.children),
        Node::Text(text) => {
            !text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{200b}').is_empty()
        }
        Node::Comment(_) => false,
    })
}

/// A heading is one line, and is none without words.
fn heading(tag: &str, inside: &[Node]) -> Option<Node> {
    let mut line = Vec::new();
    links::flatten(inside, &mut line);
    says_something(&line).then(|| plain(tag, line))
}

fn shape(element: &Element, depth: usize, out: &mut Vec<Node>) {
    let inside = || shaped(&element.children, depth + 1);
    let space = || Node::Text(" ".into());
    if let Some(grid) = (depth < MAX_NESTING).then(|| Grid::of(element)).flatten() {
        let inside = |nodes: &[Node]| shaped(nodes, depth + 4);
        return out.extend([plain("div", inside(&grid.beside)), table(&grid.header, &grid.rows, inside)]);
    }
    let source =
        element.attr(if element.tag == "object" { "data" } else { "src" }).filter(|link| links::is_passive(link));
    match element.tag.as_str() {
        "head" => {}
        "img" => out.extend(image(element)),
        "iframe" | "video" | "audio" | "source" | "embed" | "object" if source.is_some() => {
            let source = source.unwrap_or_default();
            let label = Node::Text(element.attr("title").unwrap_or(source).into());
            out.extend([Node::Element(Element::plain("a", &[("href", source)], vec![label])), space()]);
            // What an object holds is shown where it cannot be.
            out.extend((element.tag == "object").then(inside).into_iter().flatten());
        }
        "input" => out.extend(value(element).map(|value| Node::Text(format!(" {value} ").into()))),
        "option" if element.attr("selected").is_some() => out.extend([space(), plain("b", inside()), space()]),
        _ if code::is_block(element) => out.push(code::block(element, None)),
        "div" | "figure" if let Some(block) = code::wrapped(element) => out.push(block),
        _ if has_class(element, Literal::ICON_CLASS, &Rules::default()) => out.push(space()),
        "rp" => {}
        "rt" => out.extend([Node::Text("(".into())].into_iter().chain(inside()).chain([Node::Text(")".into())])),
        "ol" if let Some(items) = renumbered(element, depth) => out.extend(items),
        // Their labels would run into one word.
        "button" | "option" | "label" | "text" => out.extend([space()].into_iter().chain(inside()).chain([space()])),

        tag if depth >= MAX_NESTING && tag != "a" => out.extend(inside().into_iter().chain([space()])),
        "body" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "caption" => {
            out.push(plain("div", inside()))
        }
        "div" | "span" | "p" | "b" if element.attr("role") == Some("heading") => {
            let level = element.attr("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2u8);
            out.extend(heading(&format!("h{}", level.clamp(1, 6)), &inside()));
        }
        "span" if element.attr("role") == Some("listitem") => out.push(plain("div", inside())),
        // Only its style sheet knows whether a custom element is a block.
        tag if tag.contains('-') => out.extend([space()].into_iter().chain(inside()).chain([space()])),
        "span" => out.extend(formula(element).map_or_else(inside, |formula| vec![formula])),
        // A fence that does not begin its line is none, and what it held would be read as markup.
        tag if ONE_LINE.contains(&tag) && element.find(&|inner| inner.tag == "pre").is_some() => {
            out.push(plain("div", inside()))
        }
        "code" => out.extend(coded(&inside())),
        tag @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6")
            if element.find(&|inner| matches!(inner.tag.as_str(), "table" | "ul" | "ol")).is_none() =>
        {
            out.extend(heading(tag, &inside()))
        }
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => out.push(plain("div", inside())),
        // Emphasis cannot span blocks.
        "b" | "strong" | "i" | "em" if element.find(&|inner| BLOCKS.contains(&inner.tag.as_str())).is_some() => {
            out.extend(inside())
        }
        _ => {
            let is_read = |(name, _): &&(String, String)| matches!(name.as_str(), "href" | "title" | "start");
            let mut inside = inside();
            // Its picture may have been inline data.
            if let Some(address) = element.attr("href").filter(|_| element.tag == "a" && !says_something(&inside)) {
                inside = vec![Node::Text(
                    element.attr("title").filter(|title| !title.trim().is_empty()).unwrap_or(address).into(),
                )];
            }
            out.push(Node::Element(element.rebuilt(element.attrs.iter().filter(is_read).cloned().collect(), inside)));
        }
    }
}

/// Code can hold no markup, so its links and breaks go around it.
fn coded(nodes: &[Node]) -> Vec<Node> {
    let code = |node: &Node| match node {
        Node::Element(element) if element.tag == "code" => node.clone(),
        Node::Element(element) => Node::Element(element.rebuilt(element.attrs.clone(), coded(&element.children))),
        text => plain("code", vec![text.clone()]),
    };
    nodes.iter().map(code).collect()
}

/// htmd writes TeX between dollars and unescaped. To TeX a space is nothing, and to Markdown it parts what would be markup.
fn formula(span: &Element) -> Option<Node> {
    let (class, source) = (span.attr("class").filter(|class| class.starts_with("math "))?, span.text());
    let is_writable =
        span.elements().next().is_none() && !source.contains('`') && !(source.contains('%') && source.contains('\n'));
    let line = source.split_whitespace().collect::<Vec<_>>().join(" ");
    let parted = line.replace('<', "< ").replace("<  ", "< ").replace("](", "] (").replace("]:", "] :");
    is_writable.then(|| Node::Element(Element::plain("span", &[("class", class)], vec![Node::Text(parted.into())])))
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
    let listed = || {
        element
            .attr("data-srcset")
            .or(element.attr("srcset"))?
            .split_ascii_whitespace()
            .next()
            .map(|link| link.trim_end_matches(','))
    };
    let sources = element.lazy_source().into_iter().chain(element.attr("src"));
    let source = sources.chain(listed()).find(|source| links::is_passive(source));
    let alt = element.attr("alt").unwrap_or_default();
    match source {
        Some(source) => Some(Node::Element(Element::plain("img", &[("src", source), ("alt", alt)], Vec::new()))),
        None => (!alt.is_empty()).then(|| Node::Text(alt.into())),
    }
}

/// One header row of `<th>` over rows of `<td>`: htmd leaves out row headers and further header rows.
pub fn table(header: &Row, rows: &[Row], shape: impl Fn(&[Node]) -> Vec<Node>) -> Node {
    let line = |tag: &str, cells: &Row| {
        let inside = |cell: &Option<&Element>| cell.map(|cell| shape(&cell.children)).unwrap_or_default();
        plain("tr", cells.iter().map(|cell| plain(tag, inside(cell))).collect())
    };
    let body = rows.iter().map(|cells| line("td", cells)).collect();
    plain("table", vec![plain("thead", vec![line("th", header)]), plain("tbody", body)])
}
