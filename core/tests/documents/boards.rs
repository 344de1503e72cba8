use super::*;

#[test]
fn a_masonry_board_shows_no_unbroken_run() {
    let mut ends = [0; 3];
    let cards: Vec<_> = (0..60)
        .map(|n| {
            let column = (0..3).min_by_key(|&column| ends[column]).unwrap();
            let top = ends[column];
            ends[column] += if n % 7 == 0 { 520 } else { 90 + n * 37 % 130 };
            (n, column * 300, top, ends[column])
        })
        .collect();
    for role in ["gridcell", "listitem"] {
        let view = |from: usize| {
            let mut shown: Vec<_> = cards.iter().filter(|card| card.3 > from && card.2 < from + 700).collect();
            shown.sort_by_key(|card| card.0 * 7 % 11);
            let shown = each(shown, |(n, left, top, _)| {
                format!(
                    "<div class=r role={role} style='position: absolute; top: {top}px; left: {left}px'>Card {n}</div>"
                )
            });
            format!("<div role=grid style='max-height: 4000px'>{shown}</div>")
        };
        let run = Run::of(Change::Scrolled, (0..8).chain([5, 0]).map(|step| view(step * 500)));
        run.has("r", &named("Card ", 0..60));
        run.counts("4000px", 0);
    }
}

#[test]
fn loose_cells_are_read_line_by_line_and_equal_ones_all_stay() {
    let text = |row: usize, column: usize| if column % 2 == 1 { "Yes".into() } else { format!("{row}.{column}") };
    let view = |(top, left): (usize, usize)| {
        let cell = |row: usize, column: usize| {
            let (x, y) = (column * 100, row * 30);
            format!("<div class=r style='transform: translate({x}px, {y}px)'>{}</div>", text(row, column))
        };
        format!("<div>{}</div>", each(top..top + 4, |row| each(left..left + 3, |column| cell(row, column))))
    };
    let steps = [(0, 0), (0, 2), (0, 3), (0, 0), (3, 0), (3, 3), (3, 0), (7, 0), (7, 3), (0, 0)];
    let all: Vec<_> = (0..66).map(|n| text(n / 6, n % 6)).collect();
    Run::of(Change::Scrolled, steps.map(view)).has("r", &all);
}

#[test]
fn a_card_that_moves_as_others_are_measured_is_the_same_card() {
    let view = |start: usize| {
        let card = |n: usize| {
            let (left, top) = (n % 2 * 50, n / 2 * 100 + start * 3);
            format!("<div class=r _id={n} style='position: absolute; left: {left}%; top: {top}px'>Card {n}</div>")
        };
        format!("<div>{}</div>", each(start..start + 8, card))
    };
    Run::of(Change::Scrolled, [0, 4, 8, 12].map(view)).has("r", &named("Card ", 0..20));
}
