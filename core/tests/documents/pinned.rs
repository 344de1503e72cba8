use super::*;

#[test]
fn panes_that_look_alike_are_not_rows() {
    for is_indexed in [false, true] {
        let view = |start: usize| {
            let pane = |id: usize, name: &str| {
                let rows = each(start..start + 8, |n| {
                    let index = if is_indexed { format!("aria-rowindex={}", n + 1) } else { String::new() };
                    format!("<tr class={name} _id={} {index}><td>{name} {n}", id + 3 + n - start)
                });
                // The agent takes the grid for a list too, once both panes have changed.
                let offset = if start > 5 { "_y=80" } else { "" };
                format!(
                    "<div class=pane _id={id} {offset}><table _id={}><tbody _id={}>{rows}</table></div>",
                    id + 1,
                    id + 2
                )
            };
            format!("<div>{}{}</div>", pane(100, "Left"), pane(200, "Right"))
        };
        let run = Run::of(Change::Scrolled, [0, 5, 10, 12].map(view));
        run.has("Left", &named("Left ", 0..20));
        run.has("Right", &named("Right ", 0..20));
        run.counts("<table", 2);
    }
}

#[test]
fn pooled_rows_with_lists_inside_are_not_panes() {
    let view = |start: usize| {
        let day = |slot: usize| {
            let hours = each(0..6, |hour| format!("<li data-index={hour}>{}.{hour} ", start + slot));
            format!("<ul class=r _id={slot}>{hours}</ul>")
        };
        format!("<div>{}</div>", each(0..3, day))
    };
    let days: Vec<_> = (0..7).map(|day| each(0..6, |hour| format!("{day}.{hour} "))).collect();
    Run::of(Change::Scrolled, [0, 2, 4].map(view)).has("r", &days);
}

#[test]
fn a_sticky_heading_stays_before_its_group() {
    let view = |start: usize| {
        let heading = start - start % 10;
        let row = |n: usize| {
            let place = format!("position: absolute; transform: translateY({}px)", n * 40);
            format!(
                "<div class=r style='top: 0px; {}'>Row {n}</div>",
                if n == heading { "position: sticky" } else { &place }
            )
        };
        format!("<div>{}</div>", each((heading..start).take(1).chain(start..start + 6), row))
    };
    let starts = [0, 4, 8, 12, 16, 20, 24, 17, 9, 0];
    Run::of(Change::Scrolled, starts.map(view)).has("r", &named("Row ", 0..30));
}

#[test]
fn headings_may_be_counted_apart_from_their_rows() {
    let view = |start: usize| {
        let row = |n: usize| match n % 5 {
            0 => format!("<div class=r data-item-index={} style='position: sticky'>Row {n}</div>", n / 5),
            _ => format!("<div class=r data-item-index={}>Row {n}</div>", n - n / 5 - 1),
        };
        format!("<div>{}</div>", each(start..start + 6, row))
    };
    Run::of(Change::Scrolled, [0, 4, 5, 9, 13, 14].map(view)).has("r", &named("Row ", 0..20));
}

#[test]
fn a_heading_shown_above_the_list_is_kept_for_each_group() {
    let view = |year: usize| format!("<div><h3 _id={year} style='position: sticky'>Year {year}</h3></div>");
    Run::of(Change::Scrolled, [2020, 2021].map(view)).has("h3", &["Year 2020", "Year 2021"]);
}

#[test]
fn the_box_around_the_rows_may_have_their_role() {
    let rows = each(1..=5, |n| format!("<div role=row aria-rowindex={n}>Row {n}</div>"));
    let grid =
        |count: usize| Run::new(&format!("<div role=grid aria-rowcount={count}><div role=row>{rows}</div></div>"));
    assert_eq!(grid(5).missing(), None);
    assert!(grid(50).missing().is_some());
}
