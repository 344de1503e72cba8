//! Tables and ARIA grids as records.

use foldhash::HashMap;

use super::fields::{Field, Kind, fields};
use crate::dom::Element;
use crate::output::grid::{self, Row, is_heading};
use crate::output::prune::{is_button, one_line};
use crate::rules::Rules;

/// Fewer rows than this do not show that a text is one that each row repeats.
const FEWEST_ROWS: usize = 3;

pub struct Grid<'d> {
    /// The rows that name the columns, from the top down.
    header: Vec<Row<'d>>,
    rows: Vec<Row<'d>>,
    /// The elements that are its rows.
    elements: Vec<&'d Element>,
}

impl<'d> Grid<'d> {
    pub fn of(table: &'d Element) -> Option<Self> {
        let laid_out = grid::lay_out(table)?;
        let mut grid = Self { header: Vec::new(), rows: Vec::new(), elements: Vec::new() };
        let mut places: HashMap<&str, usize> = HashMap::default();
        let width = laid_out.lines.iter().map(|line| line.cells.iter().flatten().count()).max()?;
        let mut lines: Vec<grid::Line> = Vec::new();
        for line in laid_out.lines {
            grid.elements.push(line.row);
            // Frozen columns are rows of their own, with the same index.
            let index = line
                .row
                .attr("aria-rowindex")
                .filter(|_| line.cells.iter().flatten().all(|cell| cell.attr("aria-colindex").is_some()));
            match index.map(|index| *places.entry(index).or_insert(lines.len())).filter(|&at| at < lines.len()) {
                Some(at) => lines[at].cells.extend(line.cells),
                None => lines.push(line),
            }
        }
        for line in lines {
            let mut cells = line.cells.iter().flatten().peekable();
            // A spacer, a group's heading or a row's details.
            let is_one_wide_cell = width > 1
                && cells.clone().count() == 1
                && cells.peek().is_some_and(|cell| cell.attr("colspan").is_some());
            let names_columns = line.is_in_head || cells.clone().next_back().is_some_and(|cell| is_heading(cell));
            match (names_columns, is_one_wide_cell || cells.all(|cell| cell.children.is_empty())) {
                (true, false) if grid.rows.is_empty() => grid.header.push(in_column_order(line.cells)),
                (false, false) if !line.is_in_foot => grid.rows.push(in_column_order(line.cells)),
                _ => {}
            }
        }
        Some(grid)
    }

    /// Takes in the table that follows it, if that has the rows under its header or the columns beside its own.
    /// Otherwise it gives that back.
    pub fn join(&mut self, next: Self) -> Option<Self> {
        let width = self.width();
        if self.rows.is_empty() && next.rows.is_empty() {
            side_by_side(&mut self.header, next.header, width);
        } else if self.rows.is_empty() {
            self.rows = next.rows;
            if next.header.iter().flatten().flatten().any(|cell| !cell.text().trim().is_empty()) {
                self.header = next.header;
            }
        } else if self.rows.len() == next.rows.len() && self.rows.len() >= FEWEST_ROWS && !self.has_header_of(&next) {
            let width = self.rows.iter().map(Vec::len).max().unwrap_or(0);
            side_by_side(&mut self.rows, next.rows, width);
            if self.header.iter().all(|line| line.len() <= width) {
                side_by_side(&mut self.header, next.header, width);
            }
        } else if self.has_header_of(&next) {
            self.rows.extend(next.rows);
        } else {
            return Some(next);
        }
        self.elements.extend(next.elements);
        None
    }

    fn has_header_of(&self, other: &Self) -> bool {
        let texts = |grid: &Self| grid.header.iter().flatten().flatten().map(|cell| cell.text()).collect::<Vec<_>>();
        !self.header.is_empty() && texts(self) == texts(other)
    }

    fn width(&self) -> usize {
        self.header.iter().chain(&self.rows).map(Vec::len).max().unwrap_or(0)
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn row_elements(&self) -> Vec<&'d Element> {
        self.elements.clone()
    }

    pub fn size(&self) -> usize {
        self.rows
            .iter()
            .flatten()
            .flatten()
            .map(|cell| cell.text().split_whitespace().map(str::len).sum::<usize>())
            .sum()
    }

    /// The names of its columns, and its rows. A column of nothing but controls is left out.
    pub fn read(&self, rules: &Rules) -> (Vec<String>, Vec<Vec<String>>) {
        let (mut names, mut rows) = (Vec::new(), vec![Vec::new(); self.rows.len()]);
        for column in 0..self.width() {
            let cells: Vec<_> = self.rows.iter().map(|row| texts_at(row, column, rules)).collect();
            let (name, has_controls) = (self.name(column, rules), cells.iter().flatten().next().is_some());
            let values = without_actions(cells, name.is_empty());
            let is_named =
                !name.is_empty() && self.header.iter().any(|line| line.get(column).is_some_and(Option::is_some));
            if values.iter().any(|value| !value.is_empty()) || is_named && !has_controls {
                names.push(name);
                rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
            }
        }
        (names, rows)
    }

    /// The headings above a column, from the widest to its own.
    fn name(&self, column: usize, rules: &Rules) -> String {
        let heading = |line: &Row| {
            let (at, cell) =
                line.iter().enumerate().take(column + 1).rev().find_map(|(at, cell)| Some((at, (*cell)?)))?;
            let span = cell.attr("colspan").and_then(|span| span.parse().ok()).unwrap_or(1_usize);
            let texts = texts_at(line, at, rules);
            // What follows the label is an arrow, a filter or a menu.
            let label = texts
                .into_iter()
                .find(|text| text.value.contains(|letter: char| letter.is_alphanumeric() || "#%".contains(letter)));
            // A column that is headed by an icon is named for screen readers.
            let spoken = || {
                Some(one_line(&cell.text()))
                    .filter(|text| !text.is_empty() && cell.find(&|inner| inner.tag == "input").is_none())
            };
            label.map(|label| label.value).or_else(spoken).filter(|_| column - at < span)
        };
        let mut parts: Vec<_> = self.header.iter().filter_map(heading).collect();
        parts.dedup();
        parts.join(" ")
    }
}

fn side_by_side<'d>(left: &mut Vec<Row<'d>>, right: Vec<Row<'d>>, width: usize) {
    left.resize(left.len().max(right.len()), Row::new());
    for (left, right) in left.iter_mut().zip(right) {
        left.resize(width, None);
        left.extend(right);
    }
}

/// Cells that say which column they are in go there.
fn in_column_order(cells: Row) -> Row {
    const MOST_COLUMNS: usize = 2000;
    let index = |cell: &Element| {
        cell.attr("aria-colindex")?.parse::<usize>().ok().filter(|index| (1..=MOST_COLUMNS).contains(index))
    };
    let Some(placed) = cells.iter().flatten().map(|cell| Some((index(cell)?, *cell))).collect::<Option<Vec<_>>>()
    else {
        return cells;
    };
    let mut row = vec![None; placed.iter().map(|(index, _)| *index).max().unwrap_or(0)];
    placed.into_iter().for_each(|(index, cell)| row[index - 1] = Some(cell));
    row
}

fn texts_at<'d>(row: &Row<'d>, column: usize, rules: &Rules) -> Vec<Field<'d>> {
    let mut found = row.get(column).copied().flatten().map(|cell| fields(cell, rules)).unwrap_or_default();
    found.retain(|field| field.kind == Kind::Text);
    // A property within a sentence is part of that.
    found.dedup_by(|inner, outer| {
        inner.path.len() > outer.path.len() && inner.path.iter().any(|above| std::ptr::eq(*above, outer.path[0]))
    });
    found
}

/// The text of each cell of a column, less the controls that nearly every row repeats. A link that is all there is in
/// a column with a name is a value, such as the one author of every post.
fn without_actions(cells: Vec<Vec<Field>>, is_nameless: bool) -> Vec<String> {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for field in cells.iter().flatten().filter(|field| field.is_in_control()) {
        *counts.entry(&field.value).or_default() += 1;
    }
    let is_repeated = |field: &Field| {
        cells.len() >= FEWEST_ROWS && counts.get(&*field.value).is_some_and(|count| 10 * count >= 9 * cells.len())
    };
    let text = |cell: &Vec<Field>| {
        let is_action = |field: &&Field| {
            is_repeated(field) && (is_nameless || cell.len() > 1 || field.path.iter().any(|element| is_button(element)))
        };
        let is_separator =
            |field: &&Field| cell.len() > 1 && !field.value.contains(char::is_alphanumeric) && field.value.len() == 1;
        cell.iter()
            .filter(|field| !is_action(field) && !is_separator(field))
            .map(|field| &*field.value)
            .collect::<Vec<_>>()
            .join(" ")
    };
    cells.iter().map(text).collect()
}
