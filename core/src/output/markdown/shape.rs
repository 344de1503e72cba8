//! Puts a tree in the shape that htmd converts without loss.

use url::Url;

use super::links;
use crate::dom::{Element, Node};
use crate::output::grid::{Grid, Row};

/// Below this depth only the text and links are converted. htmd recurses with large frames and copies its result at
/// each level.
const MAX_NESTING: usize = 64;
/// What Markdown writes within a line.
const ONE_LINE: &[&str] =
    &["a", "b", "strong", "i", "em", "code", "del", "s", "sup", "sub", "h1", "h2", "h3", "h4", "h5", "h6"];

pub fn shaped_page(nodes: &[Node], base: &Url) -> Vec<Node> {
    shaped(&links::one_line_each(nodes, base), 0)
}

pub fn grid_of(element: &Element) -> Option<Grid<'_>> {
    let is_table = element.tag == "table" || matches!(element.attr("role"), Some("table" | "grid" | "treegrid"));
    is_table.then(|| Grid::of(element))?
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
    if let Some(grid) = (depth < MAX_NESTING).then(|| grid_of(element)).flatten() {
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
        "pre" => out.push(code_block(element)),
        // Their labels would run into one word.
        "button" | "option" | "label" | "text" => out.extend([space()].into_iter().chain(inside()).chain([space()])),

        tag if depth >= MAX_NESTING && (tag != "a" || depth > 2 * MAX_NESTING) => {
            out.extend(inside().into_iter().chain([space()]))
        }
        _ if is_wrapper => out.extend(shaped(&element.children, depth)),
        "body" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" | "caption" => {
            out.push(plain("div", inside()))
        }
        "div" | "span" | "p" | "b" if element.attr("role") == Some("heading") => {
            let level = element.attr("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2u8);
            out.push(plain(&format!("h{}", level.clamp(1, 6)), inside()));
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
        _ => {
            let is_read = |(name, _): &&(String, String)| matches!(name.as_str(), "href" | "title" | "start");
            out.push(Node::Element(element.rebuilt(element.attrs.iter().filter(is_read).cloned().collect(), inside())));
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

/// Highlighters make lines of blocks and breaks, which must come out as the lines of the code.
fn code_block(pre: &Element) -> Node {
    fn gather(element: &Element, code: &mut String) {
        for node in &element.children {
            match node {
                Node::Element(child) if child.tag == "br" => code.push('\n'),
                Node::Element(child) => {
                    let end_line = |code: &mut String| {
                        let is_block = matches!(child.tag.as_str(), "div" | "p" | "li" | "tr");
                        code.extend((is_block && !code.is_empty() && !code.ends_with('\n')).then_some('\n'));
                    };
                    end_line(code);
                    gather(child, code);
                    end_line(code);
                }
                Node::Text(text) => code.push_str(text),
                Node::Comment(_) => {}
            }
        }
    }
    let mut code = String::new();
    gather(pre, &mut code);
    // Either may name the language.
    let inner = pre.find(&|inner| inner.tag == "code").and_then(|code| code.attr("class"));
    let classes = inner.into_iter().chain(pre.attr("class")).flat_map(str::split_ascii_whitespace);
    let is_name = |class: &&str| class.chars().all(|c| c.is_alphanumeric() || "-+#._".contains(c));
    let class = classes.filter(is_name).find(|class| class.starts_with("language-")).unwrap_or_default();
    plain("pre", vec![Node::Element(Element::plain("code", &[("class", class)], vec![Node::Text(code.into())]))])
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
