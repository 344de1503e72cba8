//! A page's lists as tables. A table or a grid gives its own columns, and other rows have their fields aligned.

mod cards;
mod fields;
mod find;
mod grids;
mod names;
mod table;

use self::find::{Found, Source};
pub use self::table::{ListSummary, Table, write_csv};
use crate::dom::{Document, Element};
use crate::html::links::anonymous;
use crate::rules::Rules;

/// The main one first.
pub fn lists(document: &Document, rules: &Rules) -> Vec<Table> {
    let base = anonymous(document.base.clone());
    let table = |Found { source, heading, .. }: Found| {
        let (names, rows) = match source {
            Source::Grid(grid) => grid.read(rules),
            Source::Cards(rows) => cards::read(&rows, &base, rules),
        };
        Table::new(heading, names, rows)
    };
    find::lists(&document.root, rules).into_iter().map(table).filter(|table| !table.columns.is_empty()).collect()
}

/// The rows of the main list.
pub fn main_rows<'d>(document: &'d Document, rules: &Rules) -> Vec<&'d Element> {
    find::lists(&document.root, rules).into_iter().next().map(|found| found.source.rows()).unwrap_or_default()
}
