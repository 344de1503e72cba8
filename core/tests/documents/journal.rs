//! The journal, given whatever an agent could say in whatever order.

use domloader_core::journal::{Journal, Next};
use domloader_core::output::{Content, render};
use domloader_core::protocol::Mission;
use domloader_core::view::Mirror;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;

const URL: &str = "https://example.com/";

fn number() -> impl Strategy<Value = i32> {
    prop_oneof![4 => 0..200, 1 => select(&[i32::MIN, -9999, i32::MAX][..])]
}

/// The tokens of one node. Few numbers, so that they are often used again.
fn tokens() -> impl Strategy<Value = Vec<Value>> {
    let texts = select(&["a", " ", "Next", "Row 1", "Row 2", "1-2 of 9", "Loading…", "é"][..]);
    let leaf = prop_oneof![30 => texts.prop_map(|text| json!(text)), 1 => (0..3).prop_map(|n| json!(n))];
    leaf.prop_map(|token| vec![token]).prop_recursive(4, 40, 5, |inner| {
        let tag = select(&["div", "div", "li", "li", "tr", "a", "body", "head", "style", "iframe", ""][..]);
        let name = select(&["class", "id", "role", "aria-rowindex", "aria-rowcount", "aria-setsize", "data-index"][..]);
        let offsets = prop::option::weighted(0.3, prop::collection::vec(number(), 0..6));
        let hints = (select(&[0, 0, 0, 1, 2, 4][..]), 0..3, offsets);
        (0..9, tag, name, number(), hints, prop::collection::vec(inner, 0..5)).prop_map(
            |(id, tag, name, value, (marks, frame, offsets), children)| {
                let element = json!([id, tag, children.len(), [name, value.to_string()], marks, frame, offsets]);
                [children.concat(), vec![element]].concat()
            },
        )
    })
}

fn message() -> impl Strategy<Value = Value> {
    let changes = vec![json!("in_place"), json!("scrolled"), json!("page"), json!({"tab": {"from": 1, "to": 0}})];
    let view = (select(changes), tokens()).prop_map(|(change, mut nodes)| {
        nodes.push(json!([0, "html", 1, [], 0, 0, null]));
        json!({"view": {"change": change, "base": URL, "nodes": nodes}})
    });
    let act = |kind, count| json!({"trying": {"kind": kind, "cycles": count, "rows": count}});
    let others = vec![
        act("cookie", 1),
        act("pagination", u32::MAX),
        json!("worked"),
        json!({"leaving": {"by_act": true}}),
        json!({"leaving": {"by_act": false}}),
        json!({"later": {"url": format!("{URL}?page=2"), "evidence": "Address"}}),
        json!({"later": {"url": format!("{URL}2"), "evidence": "Place"}}),
        json!({"ask": "page_is_new"}),
        json!({"view": {"change": "page", "base": "", "nodes": null}}),
        json!({"done": {"reacts_to_scroll": false, "needs_consent": true, "needs_fresh_start": false}}),
        json!("arrive"),
        json!("frame"),
    ];
    prop_oneof![view, select(others)]
}

/// Returns whether the run came to its end.
fn play(journal: &mut Journal, messages: &[Value]) -> bool {
    messages.iter().enumerate().any(|(at, message)| {
        let next = match message.as_str() {
            Some("arrive") => journal.arrive(URL, 200),
            Some("frame") => {
                let mut frame = journal.for_frame(Mission::Gather).unwrap();
                play(&mut frame, &messages[at / 2..at]);
                journal.add_frame(frame);
                Next::Nothing
            }
            _ => journal.record(serde_json::from_value(message.clone()).unwrap()),
        };
        matches!(next, Next::Finish) && message.get("done").is_none()
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_run_that_is_cut_short_says_why(messages in prop::collection::vec(message(), 1..12)) {
        let mut journal = Journal::default();
        let is_cut_short = play(&mut journal, &messages);
        journal.rows();
        let record = journal.finish();
        prop_assert!(!is_cut_short || !record.ledger.is_clear());
        prop_assert!(record.document.is_none_or(|page| render(&page, Content::Html).contains("<head")));
    }

    #[test]
    fn a_subtree_sent_by_number_is_the_subtree(tokens in tokens()) {
        let wrapped = |tokens: &[Value], number| {
            serde_json::from_value(json!([tokens, &[json!([number, "p", 1, [], 0, 0, null])]].concat())).unwrap()
        };
        let mut mirror = Mirror::default();
        if let Some(first) = mirror.update(wrapped(&tokens, 100)) {
            let second = mirror.update(wrapped(&[json!(100)], 101)).unwrap();
            prop_assert_eq!(serialize(&second), format!("<p>{}</p>", serialize(&first)));
        }
    }
}
