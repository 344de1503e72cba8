//! A table or an ARIA grid as rows and columns, with its spans laid out.

use std::sync::Arc;

use foldhash::HashSet;

use crate::dom::{Element, Node};

/// The most columns that one cell is taken to span.
const MAX_SPAN: usize = 50;

/// An empty place is one that a spanning cell covers.
pub type Row<'a> = Vec<Option<&'a Element>>;

pub struct Grid<'a> {
    pub header: Row<'a>,
    pub rows: Vec<Row<'a>>,
    /// What lies outside every cell, such as a caption.
    pub beside: Vec<Node>,
}

/// A table's rows, each with its cells in their places.
pub struct LaidOut<'a> {
    pub lines: Vec<Line<'a>>,
    beside: Vec<Node>,
}

pub struct Line<'a> {
    pub row: &'a Element,
    pub cells: Row<'a>,
    pub is_in_head: bool,
    pub is_in_foot: bool,
}

impl<'a> Grid<'a> {
    pub fn of(table: &'a Element) -> Option<Self> {
        let LaidOut { lines, beside } = lay_out(table)?;
        let is_header = |line: &Line| {
            line.is_in_head || line.cells.iter().flatten().next_back().is_some_and(|cell| is_heading(cell))
        };
        let (has_header, width) =
            (lines.first().is_some_and(is_header), lines.iter().map(|line| line.cells.len()).max()?);
        let mut rows = lines.into_iter().map(|line| line.cells);
        let mut header = if has_header { rows.next()? } else { Row::new() };
        header.resize(width, None);
        Some(Self { header, rows: rows.collect(), beside })
    }
}

/// None for what is no table, serves as layout, or is so ragged that its empty places would swamp its cells.
pub fn lay_out(table: &Element) -> Option<LaidOut<'_>> {
    let is_table = table.tag == "table" || matches!(table.attr("role"), Some("table" | "grid" | "treegrid"));
    if !is_table || !is_data_table(table) {
        return None;
    }
    let (mut found, mut beside, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    sift(table, &is_row, &mut found, &mut beside);
    let rows_of = |tag: &str| -> HashSet<_> {
        table.elements().filter(|part| part.tag == tag).flat_map(|part| part.elements()).map(Arc::as_ptr).collect()
    };
    let (head, foot) = (rows_of("thead"), rows_of("tfoot"));
    // For each column, the row at which a cell from above stops covering it.
    let mut covered: Vec<usize> = Vec::new();
    let mut most_places = 100_000;
    for (at, row) in found.into_iter().enumerate() {
        let (mut cells, mut line) = (Vec::new(), Row::new());
        sift(row, &is_cell, &mut cells, &mut beside);
        most_places += MAX_SPAN * cells.len();
        for cell in cells {
            let span = |name: &str| cell.attr(name).and_then(|span| span.parse().ok()).unwrap_or(1usize).max(1);
            while covered.get(line.len()).is_some_and(|&until| until > at) {
                line.push(None);
            }
            let start = line.len();
            line.push(Some(cell));
            line.resize(start + span("colspan").min(MAX_SPAN), None);
            covered.resize(covered.len().max(line.len()), 0);
            covered[start..line.len()].fill(at.saturating_add(span("rowspan")));
        }
        let address = std::ptr::from_ref(row);
        lines.push(Line { row, cells: line, is_in_head: head.contains(&address), is_in_foot: foot.contains(&address) });
        if lines.len() * covered.len() > most_places {
            return None;
        }
    }
    Some(LaidOut { lines, beside })
}

fn is_row(element: &Element) -> bool {
    element.tag == "tr" || element.attr("role") == Some("row")
}

pub fn is_heading(cell: &Element) -> bool {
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
    found: &mut Vec<&'a Element>,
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
