use super::pagers::datatables;
use super::*;

fn detail(run: &Run) -> Option<String> {
    run.missing()
}

fn beside_five_rows(text: &str) -> Option<String> {
    detail(&Run::new(&format!("<ul>{}</ul><p>{text}</p>", each(1..=5, |n| format!("<li>Row {n}")))))
}

#[test]
fn a_pager_is_held_to_its_total_from_where_it_started() {
    let short = Run::of(Change::Page, (1..=2).map(datatables));
    assert_eq!(detail(&short).unwrap(), "the page counts 21 rows, but only 20 were found");
    assert_eq!(detail(&Run::of(Change::Page, (1..=3).map(datatables))), None);
    assert_eq!(detail(&Run::of(Change::Page, (2..=3).map(datatables))), None);
}

#[test]
fn ranges_are_read_in_many_languages() {
    for text in [
        "1–5 of 1,480",
        "Showing <b>1</b> to <b>5</b> of <b>1480</b> results",
        "1 à 5 sur 1\u{202f}480",
        "1 bis 5 von 1.480 Einträgen",
        "全1,480件中 1-5件",
        "第 1-5 条/共 1480 条",
        "Showing 5 of 1480",
    ] {
        assert_eq!(
            beside_five_rows(text).as_deref(),
            Some("the page counts 1480 rows, but only 5 were found"),
            "{text}"
        );
    }
}

#[test]
fn other_numbers_promise_nothing() {
    for text in [
        "1-5 of 5",
        "1-25 of 480",
        "Page 9 of 9",
        "5 of 10",
        "sku1a5de100",
        "Rated 5 of 10 stars",
        "1-5 May 2024",
        "1-5 de mayo de 2024",
        "1-5 of about 900",
        "In our survey, only 1 to 5 of 100 people said that they had read it",
    ] {
        assert_eq!(beside_five_rows(text), None, "{text}");
    }
    assert_eq!(detail(&Run::new("<div class=carousel><ul><li>A<li>B</ul><p>1-2 of 9</p></div>")), None);
}

#[test]
fn aria_counts_are_believed() {
    let grid = |count: i32, first: usize| {
        let rows = each(first..first + 4, |n| format!("<tr aria-rowindex={n}><td>{n}"));
        detail(&Run::new(&format!(
            "<table aria-rowcount={count}><thead><tr aria-rowindex=1><th>N<tbody>{rows}</table>"
        )))
    };
    assert_eq!(grid(41, 2).unwrap(), "the page counts 40 rows, but only 4 were found");
    assert_eq!([grid(5, 2), grid(4, 2), grid(-1, 2), grid(41, 38)], [None, None, None, None]);
    let feed = |size: i32| {
        detail(&Run::new(&each(1..=3, |n| format!("<article aria-posinset={n} aria-setsize={size}>{n}</article>"))))
    };
    assert_eq!([feed(9).is_some(), feed(3).is_some(), feed(-1).is_some()], [true, false, false]);
}

#[test]
fn a_count_of_pages_or_a_bare_total_is_a_claim_too() {
    let pages = Some("the page counts 4 pages, but only 1 were found");
    assert_eq!(beside_five_rows("Page 1 of 4").as_deref(), pages);
    assert_eq!(beside_five_rows("Page <select><option>1<option>2</select> of 4 <a href=/x>Help</a>").as_deref(), pages);
    assert_eq!(
        beside_five_rows("90 suppliers found").as_deref(),
        Some("the page counts 90 rows, but only 5 were found")
    );
    for text in ["5 results", "Results for 100 watt", "2024 results", "128 reviews", "<a href=/all>All 90 results</a>"]
    {
        assert_eq!(beside_five_rows(text), None, "{text}");
    }
}

#[test]
fn a_slickgrid_is_no_carousel() {
    let rows = each(1..=5, |n| format!("<div class=slick-row>Order {n}</div>"));
    let grid = format!("<div class=slickgrid_7><div class=slick-viewport>{rows}</div><p>Showing 1-5 of 90</p></div>");
    assert!(detail(&Run::new(&grid)).is_some());
}

#[test]
fn a_full_set_does_not_hide_a_short_one() {
    let set = |places: std::ops::RangeInclusive<u32>| {
        format!("<ul>{}</ul>", each(places, |n| format!("<li aria-posinset={n} aria-setsize=9>Row {n}")))
    };
    assert!(detail(&Run::new(&(set(1..=9) + &set(1..=3)))).is_some());
    assert_eq!(detail(&Run::new(&(set(1..=4) + &set(5..=9)))), None);
}
