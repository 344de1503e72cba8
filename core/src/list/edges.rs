//! What stands just before and after a list: its controls, its count, its sign of loading.

use super::count::Count;
use super::rows::{List, is_aside};
use crate::markup::Element;
use crate::markup::walk::{after, attr, before, cell_parts, children, is_heading, is_landmark, levels};
use crate::rules::Rules;

/// Levels above the rows, and siblings on each, that are looked at.
const LEVELS: usize = 7;
const SIBLINGS: usize = 4;
/// A block that is larger is content of its own, and what lies beyond it is not at the list's edge.
const SMALL: usize = 400;
/// One that is larger still is not even a toolbar.
const LARGE: usize = 2500;
const LONGEST_LINE: usize = 240;
/// Elements that are looked at in one block.
const MAX_PARTS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    After,
    Before,
}

#[derive(Clone)]
pub struct Edge<E> {
    pub side: Side,
    pub block: E,
    /// It is small, and nothing of substance lies between it and the rows.
    pub is_adjacent: bool,
}

impl<E: Element> List<E> {
    /// The blocks that are shown around it: those after it first, and on each side the nearest first.
    pub fn edges(&self) -> Vec<Edge<E>> {
        let is_a_control = |row: &E| cell_parts(row).any(|part| part.is_control() && part.size() == row.size());
        let mut edges = Vec::new();
        for (side, end, other_end) in [(Side::After, &self.last, &self.first), (Side::Before, &self.first, &self.last)]
        {
            if is_a_control(end) && !is_a_control(other_end) {
                edges.push(Edge { side, block: end.clone(), is_adjacent: true });
            }
            let mut is_adjacent = true;
            for (height, level) in levels(end).take(LEVELS).enumerate() {
                let siblings: Vec<E> = match side {
                    Side::After => after(&level).take(SIBLINGS).collect(),
                    Side::Before => before(&level).take(SIBLINGS).collect(),
                };
                for block in siblings.into_iter().filter(E::is_visible) {
                    let frames_site = height > 1 && is_landmark(&block) && block.tag() != "nav";
                    is_adjacent &= block.size() <= SMALL
                        && !(side == Side::After && cell_parts(&block).any(|part| is_heading(&part)));
                    if block.size() <= LARGE && block.tag() != "thead" && block.tag() != "aside" {
                        edges.push(Edge { side, block, is_adjacent: is_adjacent && !frames_site });
                    }
                }
                is_adjacent &= level.parent().is_none_or(|above| above.tag() != "main");
            }
        }
        edges
    }
}

impl<E: Element> Edge<E> {
    /// The elements that are shown in it, in reading order.
    pub fn parts(&self, rules: &Rules) -> Vec<E> {
        let (mut parts, mut waiting) = (Vec::new(), vec![self.block.clone()]);
        while let Some(e) = waiting.pop().filter(|_| parts.len() < MAX_PARTS) {
            if !is_aside(&e, rules) && e.is_visible() {
                let inner: Vec<E> = children(&e).take(MAX_PARTS).collect();
                waiting.extend(inner.into_iter().rev());
                parts.push(e);
            }
        }
        parts
    }

    /// What it says outside its links and buttons, line by line, with the element that says it.
    pub fn lines(&self, rules: &Rules) -> Vec<(String, E)> {
        let mut lines = Vec::new();
        let is_free = |part: &E| !levels(part).take(3).any(|level| is_label(&level));
        for part in
            self.parts(rules).into_iter().filter(|part| (1..=LONGEST_LINE).contains(&part.size())).filter(is_free)
        {
            lines.extend(spaced(&part).split('\0').map(|line| (line.trim_ascii().to_owned(), part.clone())));
        }
        lines
    }

    pub fn counts(&self, rules: &Rules) -> Vec<(Count, E)> {
        self.lines(rules).into_iter().filter_map(|(line, part)| Some((Count::read(&line, rules)?, part))).collect()
    }
}

fn is_label(e: &impl Element) -> bool {
    matches!(e.tag(), "a" | "button")
}

/// Its text, with a space wherever an element starts or ends, a field's value for the field, and a NUL for a control.
fn spaced<E: Element>(e: &E) -> String {
    let mut inner = children(e);
    match e.tag() {
        _ if is_label(e) => "\0".into(),
        "input" => attr(e, "value").into(),
        "select" => inner
            .find(|option| option.attr("selected").is_some())
            .or(e.first_child())
            .map(|option| option.text(12))
            .unwrap_or_default(),
        _ => e
            .texts()
            .into_iter()
            .map(|text| text + " " + &inner.next().map(|child| spaced(&child)).unwrap_or_default() + " ")
            .collect(),
    }
}
