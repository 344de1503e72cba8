use super::*;

fn text(row: usize, column: usize) -> String {
    match column {
        3 | 4 => "0".into(),
        5 if row == 1 => String::new(),
        _ => format!("{row}.{column}"),
    }
}

#[test]
fn unnumbered_columns_join_their_rows() {
    for (frozen, has_spacers) in [(0, false), (0, true), (1, false), (1, true)] {
        let view = |(top, left): (usize, usize)| {
            let line = |cell: &dyn Fn(usize) -> String, tag: &str| {
                let spacer =
                    |is_needed: bool| if has_spacers && is_needed { format!("<{tag}></{tag}>") } else { String::new() };
                each(0..frozen, cell) + &spacer(left > 0) + &each(frozen + left..left + 6, cell) + &spacer(left < 6)
            };
            let head = line(&|column| format!("<th>Column {column}"), "th");
            let rows = each(top..top + 4, |row| {
                let cells = line(&|column| format!("<td _id={}>{}", 100 + row * 20 + column, text(row, column)), "td");
                format!("<tr _id={row} data-index={row}>{cells}")
            });
            format!("<table><thead><tr>{head}<tbody>{rows}</table>")
        };
        let steps = [0, 3].into_iter().flat_map(|top| [0, 2, 4, 6, 0].map(|left| (top, left))).chain([(0, 0)]);
        let run = Run::of(Change::Scrolled, steps.map(view));
        run.has("td", &(0..84).map(|n| text(n / 12, n % 12)).collect::<Vec<_>>());
        run.has("th", &named("Column ", 0..12));
        run.counts("<tr", 8);
    }
}

#[test]
fn pooled_rows_that_share_values_are_other_rows() {
    let view = |start: usize| {
        let row = |slot: usize| {
            let n = start + slot;
            format!("<tr _id={slot}><td class=r>Row {n}<td>{}<td>{}", n % 2, (n + 1) % 2)
        };
        format!("<table>{}</table>", each(0..6, row))
    };
    let run = Run::of(Change::Scrolled, [0, 3, 6].map(view));
    run.has("r", &named("Row ", 0..12));
    run.counts("<tr", 12);
}
