//! The request that feeds a list, and what a page says about its length.

use domloader_core::list::{Count, Exchange};
use domloader_core::rules::Rules;
use proptest::prelude::*;

use super::seeded;

fn exchange(request: &str, fields: &[(&str, &str)]) -> Exchange {
    let fields = fields.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    Exchange { label: "GET /api".into(), request: request.into(), fields, rows: 10, ..Exchange::default() }
}

#[test]
fn an_answer_promises_more_by_a_flag_a_cursor_or_a_total() {
    let promise = |fields| exchange("", fields).promise(&Rules::default());
    assert_eq!(promise(&[("endCursor", "abc"), ("hasNextPage", "false")]).has_more, Some(false));
    assert_eq!(promise(&[("next_page_url", "/api?page=2")]).has_more, Some(true));
    assert_eq!(promise(&[("next", "null")]).has_more, Some(false));
    assert_eq!(promise(&[("count", "10"), ("x-total-count", "90"), ("total_pages", "900")]).total, Some(90));
    assert!(
        promise(&[("total", "90")]).promises_more(Some(10)) && !promise(&[("total", "90")]).promises_more(Some(90))
    );
}

#[test]
fn a_request_steps_only_to_the_very_next_part() {
    let steps = |earlier: &[&str], request| {
        let earlier: Vec<_> = earlier.iter().map(|request| exchange(request, &[("cursor", "Y3Vyc29y")])).collect();
        exchange(request, &[]).steps(&earlier, 10, &Rules::default())
    };
    assert!(steps(&["/api?n=0 "], "/api?n=1 ") && steps(&["/api?at=10 "], "/api?at=20 "));
    assert!(steps(&["/api "], "/api?c=Y3Vyc29y ") && steps(&[], "/api?offset=10 "));
    assert!(!steps(&["/api?page=1 "], "/api?page=9 ") && !steps(&["/api?page=2 "], "/api?page=1 "));
    assert!(!steps(&["/api?_=1700000001 "], "/api?_=1700000002 ") && !steps(&[], "/api/random "));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_count_that_is_read_is_in_order(text in "([0-9]{1,22}|[ ,.–/-]|of|Page|件中|results|é){0,9}") {
        match Count::read(&text, &Rules::default()) {
            Some(Count::Rows(range)) => prop_assert!(1 <= range.first && range.first < range.last && range.last <= range.total),
            Some(Count::Pages { current, total } | Count::Position { current, total }) => prop_assert!((1..=total).contains(&current)),
            _ => {}
        }
    }

    #[test]
    fn a_range_is_read_back(first in 1..5000usize, length in 2..200usize, rest in 0..90_000usize) {
        let (last, total) = (first + length - 1, first + length - 1 + rest);
        let read = Count::read(&format!("Showing {first}–{last} of {total}"), &Rules::default());
        prop_assert!(matches!(read, Some(Count::Rows(range)) if (range.first, range.last, range.total) == (first, last, total)));
    }
}
