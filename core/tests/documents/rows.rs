//! A page's lists as tables.

use domloader_core::output::{Content, Extract, Table};
use proptest::prelude::*;

use super::*;

fn table(markup: &str, list: Option<usize>) -> Result<Table, String> {
    let extract = Extract { rows: true, list, ..Extract::default() };
    extract.from(view(markup), &[], Content::Html, &Rules::default())?.table.unwrap()
}

/// Its header and its first two rows, and how many rows it has.
fn read(markup: &str) -> (Vec<String>, usize) {
    let Table { columns, rows, .. } = table(markup, None).unwrap();
    ([&columns].into_iter().chain(&rows).take(3).map(|row| row.join("|")).collect(), rows.len())
}

fn each(count: usize, row: impl Fn(usize) -> String) -> String {
    (1..=count).map(row).collect()
}

#[test]
fn a_table_loses_its_spacers_and_the_actions_of_its_rows() {
    let rows = each(5, |n| {
        format!(
            "<tr><td><input type=checkbox><td><a href=/{n}>Pot {n}</a><div><a href=/e{n}>Edit</a></div><td><a href=/ann>Ann</a><td>-{n}"
        )
    });
    let page = format!(
        "<table><thead><tr><td rowspan=2><th rowspan=2>Name<th colspan=2>Sale<tr><th>By<th>Sum</thead>\
        <tr><td colspan=4>{rows}<tr><td><td><td><td><tfoot><tr><td><td>All<td><td>-15</table>"
    );
    assert_eq!(read(&page), (vec!["Name|Sale By|Sale Sum".into(), "Pot 1|Ann|-1".into(), "Pot 2|Ann|-2".into()], 5));
}

#[test]
fn a_header_and_frozen_columns_in_tables_of_their_own_are_joined() {
    let (left, right) = (each(4, |n| format!("<tr><td>{n}")), each(4, |n| format!("<tr><td>Pot {n}<td>{n}.5")));
    let page = format!(
        "<table><tr><th>Id</table><table><tr><th>Name<th>Price</table><table>{left}</table><table>{right}</table>"
    );
    assert_eq!(read(&page), (vec!["Id|Name|Price".into(), "1|Pot 1|1.5".into(), "2|Pot 2|2.5".into()], 4));
}

#[test]
fn the_pinned_cells_of_a_grid_return_to_their_rows() {
    let part = |column: usize, name: &str| {
        let row = |n: usize, role: &str, text: String| {
            format!("<div role=row aria-rowindex={n}><div role={role} aria-colindex={column}>{text}</div></div>")
        };
        row(1, "columnheader", name.into()) + &each(3, |n| row(n + 1, "gridcell", format!("{name} {n}")))
    };
    let page = format!("<div role=grid><div>{}</div><div>{}</div></div>", part(2, "Price"), part(1, "Code"));
    assert_eq!(read(&page).0, ["Code|Price", "Code 1|Price 1", "Code 2|Price 2"]);
}

#[test]
fn the_fields_of_cards_are_aligned_and_named() {
    let card = |n: usize| {
        let old = if n == 2 { "<s class=card__old-price>€9</s>" } else { "" };
        format!(
            "<div class=col><a href=/p/{n}><img src=/{n}.jpg></a><h3><a href=/p/{n}>Pot {n}</a></h3>{old}<b class=card__price>€{n}</b>\
            <p>by <span itemprop=brand>Maker {n}</span></p><dl><dt>Size<dd>{n} l</dl><button>Buy</button></div>"
        )
    };
    let page = format!(
        "<nav><a href=/a>A</a></nav>{}",
        each(3, |row| format!("<div class=row>{}</div>", each(3, |n| card(3 * row + n - 3))))
    );
    let (lines, rows) = read(&page);
    assert_eq!((lines[0].as_str(), rows), ("link|image|title|old_price|price|text|brand|Size", 9));
    assert_eq!(lines[1], "https://example.com/p/1|https://example.com/1.jpg|Pot 1||€1|by Maker 1|Maker 1|1 l");
}

#[test]
fn a_missing_field_shifts_no_other_and_an_advertisement_is_no_row() {
    let job = |n: usize| {
        let pay = if n == 1 { String::new() } else { format!("<span>${n}k</span>") };
        format!(
            "<li><h2>Job {n}</h2><a class=firm href=/f{n}>Firm {n}</a><p><span>Town {n}</span>{pay}<span>Shift {n}</span></p><time>May {n}</time>"
        )
    };
    let (lines, rows) = read(&format!("<ul>{}<li><div class=ad>Buy our soap</div></ul>", each(8, job)));
    assert_eq!((lines[1].as_str(), rows), ("Job 1|Firm 1|https://example.com/f1|Town 1||Shift 1|May 1", 8));
}

#[test]
fn another_list_is_chosen_by_its_number_and_prose_is_none() {
    let list = |name: &str, count| {
        format!("<h2>{name}</h2><table><tr><th>{name}<th>B{}</table>", each(count, |n| format!("<tr><td>{n}<td>x")))
    };
    let page = list("Few", 2) + &list("Many", 9);
    assert_eq!([1, 2].map(|number| table(&page, Some(number)).unwrap().heading.unwrap()), ["Many", "Few"]);
    assert!(table(&page, Some(3)).unwrap_err().contains("only 2"));
    assert!(table(&each(5, |n| format!("<p>Paragraph {n} of a story.")), None).unwrap_err().contains("no table"));
}

#[test]
fn a_spreadsheet_runs_no_cell() {
    let cells = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "-5", "-1,200.5", "a \"b\", c"].map(String::from);
    let table = Table { columns: vec!["=x".into()], rows: cells.map(|cell| vec![cell]).into(), heading: None };
    let lines = ["\u{feff}'=x", "'=1+1", "'@SUM(A1)", "'-2+3", "'+cmd", "-5", "\"-1,200.5\"", "\"a \"\"b\"\", c\"", ""];
    assert_eq!(table.to_csv(), lines.join("\r\n"));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_row_has_every_column(
        markup in "(<table>|</table>|<tr>|<td>|<th colspan=3>|<td rowspan=2>|<ul>|<li>|<div class=a>|</div>|<a href=x>|<dt>|<br>|k: v|é|[ 1:]){0,60}",
    ) {
        if let Ok(Table { columns, rows, .. }) = table(&markup, None) {
            prop_assert!(rows.iter().all(|row| row.len() == columns.len()));
            prop_assert_eq!(columns.iter().collect::<std::collections::HashSet<_>>().len(), columns.len());
        }
    }
}
