//! Pages that share rows, because the list shifted or because its data repeats.

use super::*;

type Row = fn(usize) -> String;

const KEYED: [Row; 3] = [
    |n| format!("<li id=post-{n}><b class=n>{n}</b>"),
    |n| format!("<li data-order-id={n}><b class=n>{n}</b>"),
    |n| format!("<li><input type=checkbox value={n}><b class=n>{n}</b>"),
];
const NAMED: [Row; 4] = [
    |n| format!("<li><a href=/ann>Ann</a> <a class=n href=/post/{n}>{n}</a>"),
    |n| format!("<article class=card><h3>Forum topic <b class=n>{n}</b></h3><p>In stock</p></article>"),
    |n| format!("<dt><a class=n href=/{n}>{n}</a><dd>In stock"),
    |n| format!("<li class=title><a class=n href=/{n}>{n}</a><li class=by><i>by ann</i><li class=gap></li>"),
];
const BARE: Row = |n| format!("<li class=n>{n}");

fn paged(pages: impl IntoIterator<Item = String>) -> Run {
    let page = |rows| format!("<h1>Forum</h1><div>{rows}</div><button _pressed>Next</button>");
    Run::of(Change::Page, pages.into_iter().map(page))
}

/// Three pages of six rows, each of which opens with the last `shift` rows of the one before.
fn shifted(shift: usize) -> impl Iterator<Item = std::ops::Range<usize>> + Clone {
    (0..3).map(move |page| 1 + page * (6 - shift)..7 + page * (6 - shift))
}

#[test]
fn rows_with_a_key_a_link_or_a_title_of_their_own_are_held_once() {
    for (row, shift) in KEYED.iter().chain(&NAMED).flat_map(|row| [1, 2, 5].map(|shift| (row, shift))) {
        paged(shifted(shift).map(|rows| each(rows, row))).has("n", &named("", 1..=18 - 2 * shift));
    }
}

#[test]
fn a_pinned_row_may_stand_before_the_overlap() {
    for row in &NAMED[..2] {
        paged(shifted(1).map(|rows| row(0) + &each(rows, row))).has("n", &named("", 0..=16));
    }
}

#[test]
fn bare_rows_are_one_only_in_a_long_run() {
    paged(shifted(3).map(|rows| each(rows, BARE))).has("n", &named("", 1..=12));
    for shift in [1, 2] {
        paged(shifted(shift).map(|rows| each(rows, BARE))).has("n", &named("", shifted(shift).flatten()));
    }
}

#[test]
fn a_row_with_an_id_may_have_changed_its_rank() {
    let page = |rows: std::ops::Range<usize>| {
        each(rows.clone(), |n| format!("<li id=story-{n}>{}. <b class=n>{n}</b>", n + rows.start))
    };
    paged(shifted(2).map(page)).has("n", &named("", 1..=14));
}

#[test]
fn equal_rows_are_two_in_a_list_that_repeats_itself_elsewhere() {
    let pages = [[1, 2, 2, 3, 4], [5, 6, 7, 8, 9], [9, 10, 11, 12, 13]];
    for row in NAMED {
        paged(pages.map(|rows| each(rows, row))).has("n", &named("", pages.concat()));
    }
}

#[test]
fn equal_rows_with_other_keys_are_two_unless_the_keys_only_number_places() {
    for keys_per_page in [6, 0] {
        let run = paged(shifted(1).zip(0..).map(|(rows, page)| {
            each(rows.zip(page * keys_per_page..), |(n, key)| format!("<li id=r{key}><a class=n href=/{n}>{n}</a>"))
        }));
        run.has("n", &if keys_per_page == 0 { named("", 1..=16) } else { named("", shifted(1).flatten()) });
    }
}

#[test]
fn a_link_that_other_rows_share_is_no_evidence() {
    let row = |n| format!("<li><a href=/shop/{}>Shop</a> <b class=n>{n}</b>", n % 3);
    paged(shifted(1).map(|rows| each(rows, row))).has("n", &named("", shifted(1).flatten()));
}
