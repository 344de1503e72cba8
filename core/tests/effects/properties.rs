//! Whatever a page sends is read without a panic, and what it carries as data does not change the judgement.

use domloader_core::effects::{Effect, Gate};
use domloader_core::markup::Page;
use domloader_core::rules::Rules;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::{URL, request};

const SOUP: &str = r#"([\[\]{}":,&=\\/$#% \n()é😀]|--|; name="|query|mutation|action|delete|page|42){0,60}"#;

fn effect(line: &str, body: &str) -> Effect {
    request(line, "", body).read(&Page { url: URL, rules: &Rules::default() }).effect
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_delete_is_a_write_whatever_it_holds(path in SOUP, body in SOUP) {
        prop_assert_eq!(effect(&format!("DELETE https://shop.test/{path}"), &body), Effect::Write);
    }

    #[test]
    fn graphql_is_judged_by_its_operation_and_not_its_strings(text in SOUP) {
        for (keyword, expected) in [("query", Effect::Read), ("mutation", Effect::Write)] {
            let query = format!("{keyword} Q {{ rows(text: {}) {{ id }} }}", json!(text));
            let body = json!({ "variables": { "query": text }, "query": query }).to_string();
            let sent = domloader_core::effects::Request { body, ..request("POST https://shop.test/graphql", "", "") };
            prop_assert_eq!(sent.read(&Page { url: URL, rules: &Rules::default() }).effect, expected);
        }
    }

    #[test]
    fn a_repeat_may_differ_in_its_page_alone(text in "[a-z ]{0,20}", first in 0u32..1000, second in 0u32..1000) {
        let page = Page { url: URL, rules: &Rules::default() };
        let put = |text: &str, from| request("PUT https://shop.test/api", "", &json!({ "q": text, "from": from }).to_string());
        let mut gate = Gate::default();
        gate.remember(&gate.read(&put(&text, first), &page));
        prop_assert_eq!(gate.read(&put(&text, second), &page).effect, Effect::Read);
        prop_assert_eq!(gate.read(&put(&format!("{text}x"), second), &page).effect, Effect::Write);
    }
}
