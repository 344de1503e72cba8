//! Markdown, by htmd. It builds a tree of its own from a copy of ours, so a large page goes to it in pieces.

mod code;
mod convert;
mod emphasis;
mod links;
mod shape;

use url::Url;

use self::convert::convert;
use self::shape::{shaped_page, table};
use super::grid::Grid;
use crate::dom::{Element, Node};

/// About how many elements are converted at once.
const PIECE: usize = 5000;
/// What stands within a paragraph, so that a piece cannot begin with it.
const PHRASING: &[&str] = &["a", "b", "strong", "i", "em", "code", "span", "img", "sub", "sup", "del", "s", "br"];

/// `root` must be clean.
pub fn markdown(root: &Element, base: &Url) -> String {
    let mut writer = Writer { base, text: String::new() };
    writer.blocks(&root.children);
    writer.text + "\n"
}

struct Writer<'a> {
    base: &'a Url,
    text: String,
}

impl Writer<'_> {
    fn blocks(&mut self, nodes: &[Node]) {
        for piece in pieces(nodes) {
            match piece {
                [Node::Element(large)] if large.size() > PIECE => self.large(large, piece),
                _ => self.add("\n\n", &convert(shaped_page(piece, self.base))),
            }
        }
    }

    fn large(&mut self, element: &Element, as_nodes: &[Node]) {
        match element.tag.as_str() {
            _ if let Some(grid) = Grid::of(element) => self.table(&grid),
            "ul" | "ol" => self.list(element),
            "head" | "pre" | "blockquote" => self.add("\n\n", &convert(shaped_page(as_nodes, self.base))),
            _ => self.blocks(&element.children),
        }
    }

    fn list(&mut self, list: &Element) {
        let mut number = list.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1_usize);
        for (at, items) in pieces(&list.children).enumerate() {
            let part = Element::plain(&list.tag, &[("start", &number.to_string())], items.to_vec());
            number = number.saturating_add(part.elements().filter(|item| item.tag == "li").count());
            self.add(if at == 0 { "\n\n" } else { "\n" }, &convert(shaped_page(&[Node::Element(part)], self.base)));
        }
    }

    fn table(&mut self, grid: &Grid) {
        self.blocks(&grid.beside);
        let base = self.base;
        let part = |rows| convert(vec![table(&grid.header, rows, |cell| shaped_page(cell, base))]);
        let mut parts = grid.rows.chunks(PIECE.div_ceil(grid.header.len().max(1))).map(part);
        self.add("\n\n", &parts.next().unwrap_or_else(|| part(&[])));
        // Each part opens with the header and its rule.
        parts.for_each(|part| self.add("\n", part.splitn(3, '\n').nth(2).unwrap_or_default()));
    }

    fn add(&mut self, gap: &str, piece: &str) {
        if !piece.is_empty() {
            self.text.extend([if self.text.is_empty() { "" } else { gap }, piece]);
        }
    }
}

/// Runs of siblings of about the size of a piece. An element that is larger stands alone.
fn pieces(nodes: &[Node]) -> impl Iterator<Item = &[Node]> {
    let size_of = |node: &Node| node.element().map_or(0, |element| element.size());
    let mut size = 0;
    nodes.chunk_by(move |node, next| {
        size += size_of(node);
        let is_block = next.element().is_some_and(|next| !PHRASING.contains(&next.tag.as_str()));
        let ends = size_of(node).max(size_of(next)) > PIECE || size > PIECE && is_block;
        size = if ends { 0 } else { size };
        !ends
    })
}
