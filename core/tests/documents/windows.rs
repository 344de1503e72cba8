use super::*;

/// Down in overlapping and adjacent steps, and back up.
const STARTS: [usize; 9] = [0, 3, 9, 10, 14, 11, 6, 2, 0];

fn scrolled(change: Change, page: impl Fn(usize, &dyn Fn(usize) -> String) -> String) -> Run {
    let views = STARTS
        .iter()
        .enumerate()
        .map(|(step, &start)| page(start, &|n| if step == 0 { String::new() } else { format!("_y={}", 200 + n * 35) }));
    let run = Run::of(change, views);
    run.has("r", &named("Row ", 0..20));
    run
}

#[test]
fn react_window_rows_return_to_the_flow() {
    for change in [Change::Scrolled, Change::InPlace] {
        let run = scrolled(change, |start, y| {
            let rows = each(start..start + 6, |n| {
                format!(
                    "<div class=r {} style='position: absolute; top: {}px; height: 35px'>Row {n}</div>",
                    y(n),
                    n * 35
                )
            });
            format!("<div style='overflow: auto; height: 150px'><div style='height: 700px'>{rows}</div></div>")
        });
        run.counts("absolute", 0);
        run.counts("700px", 0);
    }
}

#[test]
fn tanstack_rows_drift_as_they_are_measured() {
    scrolled(Change::Scrolled, |start, _| {
        let row = |n| {
            format!("<div class=r data-index={n} style='transform: translateY({}px)'>Row {n}</div>", n * 35 + start * 7)
        };
        format!("<div>{}</div>", each(start..start + 6, row))
    });
}

#[test]
fn measured_offsets_may_drift_too() {
    scrolled(Change::Scrolled, |start, _| {
        format!(
            "<div>{}</div>",
            each(start..start + 6, |n| format!("<div class=r _y={}>Row {n}</div>", n * 35 + start * 9))
        )
    });
}

#[test]
fn vue_virtual_scroller_rewrites_a_pool_out_of_order() {
    scrolled(Change::Scrolled, |start, _| {
        let slot = |y: i64, n| {
            format!(
                "<div class=vue-recycle-scroller__item-view style='transform: translateY({y}px) translateX(0px)'><p class=r>Row {n}</p></div>"
            )
        };
        let pool =
            each(0..6, |at| (start..start + 6).filter(|n| n % 6 == at).map(|n| slot(n as i64 * 35, n)).collect());
        format!("<div class=vue-recycle-scroller__item-wrapper>{pool}{}</div>", slot(-9999, start))
    });
}

#[test]
fn angular_cdk_moves_a_wrapper_around_rewritten_rows() {
    scrolled(Change::Scrolled, |start, y| {
        let rows =
            each(start..start + 6, |n| format!("<div class=r _id={} _ticking {}>Row {n}</div>", n - start, y(n)));
        format!(
            "<cdk-virtual-scroll-viewport><div style='transform: translateY({start}px)'>{rows}<!--ng--></div><div style='height: 700px'></div>"
        )
    });
}

#[test]
fn spacer_rows_go_and_content_alone_aligns_the_rest() {
    let run = scrolled(Change::Scrolled, |start, _| {
        let rows = each(start..start + 6, |n| format!("<tr class=r><td>Row {n}"));
        format!("<table><tr style='height: {start}px'></tr>{rows}<tr style='height: {}px'></tr></table>", 14 - start)
    });
    run.counts("<tr", 20);
}

#[test]
fn placeholders_are_filled_in_place() {
    let page = |start: usize, loaded: usize| {
        each(start..start + 4, |n| {
            format!(
                "<div class=r _y={}>{}</div>",
                n * 20,
                if n < loaded { format!("Row {n}") } else { "Loading…".into() }
            )
        })
    };
    let mut run = Run::new(&page(0, 4));
    for (start, loaded) in [(2, 4), (2, 6), (6, 6), (6, 10), (0, 0)] {
        run.add(Change::Scrolled, &page(start, loaded));
    }
    run.has("r", &named("Row ", 0..10));
}

#[test]
fn ag_grid_recycles_columns_as_well() {
    let page = |(top, left): (usize, usize)| {
        let cells =
            |row| each(left..left + 2, |n| format!("<div role=gridcell aria-colindex={}>{row}.{n} </div>", n + 1));
        let rows = each((top..top + 3).rev(), |n| {
            format!("<div role=row class=ag-row aria-rowindex={}>{}</div>", n + 2, cells(n))
        });
        format!("<div role=grid aria-rowcount=6><div role=rowgroup>{rows}</div></div>")
    };
    let run = Run::of(Change::Scrolled, [(0, 0), (0, 2), (2, 2), (2, 1), (2, 0)].map(page));
    run.has("ag-row", &(0..5).map(|row| each(0..4, |n| format!("{row}.{n} "))).collect::<Vec<_>>());
    assert_eq!(run.missing(), None);
}

#[test]
fn a_long_list_comes_back_whole_in_memory_that_follows_its_rows() {
    let page = |start: usize| each(start..start + 25, |n| format!("<div class=r _y={}>Row {n}</div>", n * 20));
    let [short, long] = [50, 500].map(|windows| Run::of(Change::Scrolled, (0..windows).map(|n| page(n * 20))));
    assert_eq!(long.all("r"), named("Row ", 0..10_005));
    assert!((9..=11).contains(&(long.merge.retained_bytes() / short.merge.retained_bytes())));
}

/// Rows numbered by their place, as a grid numbers them afresh after any change.
fn numbered(attribute: &str, first: usize, names: &[&str]) -> String {
    let row = |(name, at)| format!("<div role=row class=r {attribute}={at}><div role=gridcell>{name}</div></div>");
    format!("<div role=grid>{}</div>", each(names.iter().zip(first..), row))
}

#[test]
fn rows_that_unfold_and_fold_renumber_the_rest() {
    for attribute in ["aria-rowindex", "data-index"] {
        let views: [&[&str]; 3] = [
            &["Ash", "Elm", "Oak", "Yew"],
            &["Ash", "Keys", "Bark", "Elm", "Oak", "Yew"],
            &["Ash", "Elm", "Leaf", "Oak", "Yew"],
        ];
        let run = Run::of(Change::InPlace, views.map(|names| numbered(attribute, 1, names)));
        run.has("r", &["Ash", "Keys", "Bark", "Elm", "Leaf", "Oak", "Yew"]);
    }
}

#[test]
fn a_live_list_may_be_renumbered_while_it_is_scrolled() {
    let names = ["Ash", "Bay", "Box", "Elm", "Fig", "Fir", "Gum", "Oak", "Tea", "Yew"];
    for (attribute, shift) in ["aria-rowindex", "data-index"].into_iter().flat_map(|name| [(name, 4), (name, 6)]) {
        let view =
            |start: usize| numbered(attribute, start + if start == 0 { 5 } else { shift }, &names[start..start + 4]);
        Run::of(Change::Scrolled, [0, 2, 4, 6].map(view)).has("r", &names);
    }
}

#[test]
fn each_tab_may_have_a_virtual_list() {
    let wrappers = [("<div role=tabpanel>", "</div>"), ("<div><div>", "</div></div>"), ("<table>", "</table>")];
    for ((open, close), attribute) in
        wrappers.into_iter().flat_map(|w| ["aria-rowindex", "data-index", "_y"].map(|a| (w, a)))
    {
        let page = |tab: usize, start: usize| {
            let tabs = each(0..2, |n| format!("<button role=tab aria-selected={}>Tab {n}</button>", n == tab));
            let rows = each(start..start + 4, |n| {
                let (place, text) = (if attribute == "_y" { n * 30 } else { n + 1 }, tab * 10 + n);
                match open {
                    "<table>" => format!("<tr class=r {attribute}={place}><td>Row {text}"),
                    _ => format!("<div class=r {attribute}={place}><b>Row {text}</b></div>"),
                }
            });
            format!("<div role=tablist>{tabs}</div>{open}{rows}{close}")
        };
        let mut run = Run::of(Change::Scrolled, [0, 3, 6].map(|start| page(0, start)));
        run.add(Change::Tab { from: 0, to: 1 }, &page(1, 0));
        run.add(Change::Scrolled, &page(1, 3));
        run.add(Change::Scrolled, &page(1, 6));
        run.has("r", &named("Row ", 0..20));
    }
}
