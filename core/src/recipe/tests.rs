use proptest::prelude::*;
use serde_json::{Value, json};
use url::Url;

use super::{Plan, Recipe, RecipeError};
use crate::outcome::Kind;

const NOW: &str = "2026-06-01T10:00:00Z";
const YOSOI: &str = r#"{"domain": "WWW.Shop.test", "note": "mine", "discovered_at": "2026-05-23T14:00:00.123456",
    "replay_count": 2, "last_replayed_at": null, "acts": [
    {"kind": "cookie", "cycles": 1, "target": null},
    {"kind": "load_more", "cycles": 7, "why": 1, "target": {"value": ".more", "nth": null, "regex": "x"}},
    {"kind": "wait_for_js", "cycles": 2},
    {"kind": "tab", "cycles": 1, "target": {"type": "xpath", "value": "//a"}}]}"#;

fn url(path: &str) -> Url {
    format!("https://shop.test{path}").parse().unwrap()
}

fn pressing(kind: &str, name: &str) -> Plan {
    let target = json!({"type": "role", "value": "button", "name": name});
    serde_json::from_value(json!({"acts": [{"kind": kind, "cycles": 9, "target": target}]})).unwrap()
}

fn stored(recipe: &Recipe) -> Value {
    serde_json::from_str(&recipe.to_json()).unwrap()
}

fn learned(path: &str, plan: &Plan) -> Recipe {
    let mut recipe = Recipe::new("shop.test", NOW);
    recipe.record(&url(path), plan, false, NOW);
    recipe
}

#[test]
fn a_format_1_file_with_nulls_and_foreign_acts_gives_a_plan() {
    let recipe = Recipe::parse(&format!("\u{feff}{}", YOSOI.replace('\n', "\r\n"))).unwrap();
    let acts = recipe.plan_for(&url("/any")).acts;
    let read: Vec<_> = acts.iter().map(|act| (act.kind, act.target.as_ref().map(|target| &*target.value))).collect();
    assert_eq!(read, [(Kind::Cookie, None), (Kind::LoadMore, Some(".more")), (Kind::Tab, None)]);
    assert_eq!((recipe.domain(), recipe.battle_tested()), ("shop.test", false));
}

#[test]
fn a_replay_counts_and_keeps_what_it_does_not_know() {
    let mut recipe = Recipe::parse(YOSOI).unwrap();
    recipe.record(&url("/shop"), &pressing("load_more", "More"), true, NOW);
    let file = stored(&recipe);
    assert_eq!((recipe.battle_tested(), recipe.last_replayed_at()), (true, Some(NOW)));
    assert_eq!((&file["note"], &file["format"]), (&json!("mine"), &json!(2)));
    let kinds: Vec<_> = file["acts"].as_array().unwrap().iter().map(|act| act["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["cookie", "load_more", "wait_for_js", "tab"]);
    let more = &file["acts"][1];
    assert_eq!([&more["cycles"], &more["why"], &more["target"]["regex"]], [&json!(9), &json!(1), &json!("x")]);
}

#[test]
fn a_redesign_replaces_the_plan_and_its_count() {
    let mut recipe = learned("/shop", &pressing("load_more", "More"));
    recipe.record(&url("/shop"), &pressing("load_more", "More"), true, NOW);
    recipe.record(&url("/shop"), &pressing("load_more", "More"), false, NOW);
    assert_eq!(recipe.replay_count(), 1, "a probe that agrees takes nothing away");
    recipe.record(&url("/shop"), &pressing("pagination", "Next"), false, NOW);
    assert_eq!((recipe.acts(), recipe.replay_count()), (pressing("pagination", "Next").acts, 0));
}

#[test]
fn two_kinds_of_page_keep_their_own_plans() {
    let (catalogue, article) = (pressing("load_more", "More"), pressing("tab", "Notes"));
    for other in ["/blog/tea", "/shop/about"] {
        let mut recipe = learned("/shop/pots", &catalogue);
        recipe.record(&url(other), &article, false, NOW);
        for (path, plan) in [("/shop/pots", &catalogue), (other, &article)].repeat(2) {
            assert_eq!(recipe.plan_for(&url(path)), *plan);
            recipe.record(&url(path), plan, true, NOW);
            assert_eq!(recipe.acts(), catalogue.acts);
        }
        assert_eq!((recipe.replay_count(), recipe.page_kinds()), (4, 2));
        assert_eq!(recipe.plan_for(&url(&format!("{other}-2"))), article);
    }
}

#[test]
fn shortcuts_stay_with_their_kind_of_page_and_last_only_while_they_hold() {
    let plan = Plan { idle_requests: vec!["GET https://shop.test/poll".into()], ..Plan::default() };
    let mut recipe = learned("/shop?token=secret", &plan);

    assert_eq!(recipe.plan_for(&url("/shop?token=third")), plan);
    assert_eq!(recipe.plan_for(&url("/blog/tea")), Plan::default());
    assert!(!recipe.to_json().contains("secret"));
    recipe.record(&url("/shop?token=other"), &Plan::default(), true, NOW);
    assert_eq!(recipe.plan_for(&url("/shop?token=third")), Plan::default());
}

#[test]
fn a_taught_act_outlasts_a_probe_and_a_nameless_role_is_not_written() {
    let mut taught = pressing("load_more", "Onward");
    taught.acts[0].target.as_mut().unwrap().taught = true;
    let mut recipe = learned("/shop", &taught);
    recipe.record(&url("/shop"), &pressing("load_more", ""), false, NOW);
    let targets: Vec<_> = recipe.acts().into_iter().map(|act| act.target).collect();
    assert_eq!(targets, [taught.acts[0].target.clone(), None]);
}

#[test]
fn a_target_typed_by_a_person_is_understood() {
    let act = r#"{"kind": "Tab", "cycles": "9", "target": {"type": "ROLE ", "value": "Button", "name": " Notes", "nth": 1.0}}"#;
    let mut expected = pressing("tab", "Notes").acts;
    expected[0].target.as_mut().unwrap().nth = Some(1);
    assert_eq!(Recipe::parse(&format!(r#"{{"domain": "a", "acts": [{act}]}}"#)).unwrap().acts(), expected);
}

#[test]
fn other_files_are_refused_with_the_cause() {
    assert_eq!(Recipe::parse(r#"{"format": 3, "acts": {}}"#), Err(RecipeError::Newer(3)));
    for (text, cause) in [("[]", "expected a map"), ("{}", "`domain`"), (r#"{"domain": "a", "acts": [1]}"#, "`acts`")] {
        assert!(Recipe::parse(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_is_read_can_be_updated_and_read_again(
        at in 0..YOSOI.len(),
        cut in 0..6usize,
        put in "[0-9a-z\"{}\\[\\]-]{0,3}",
    ) {
        let damaged = format!("{}{put}{}", &YOSOI[..at], &YOSOI[(at + cut).min(YOSOI.len())..]);
        if let Ok(mut recipe) = Recipe::parse(&damaged) {
            recipe.record(&url("/shop"), &pressing("tab", "Notes"), cut % 2 == 0, NOW);
            prop_assert_eq!(Recipe::parse(&recipe.to_json()), Ok(recipe));
        }
    }

    #[test]
    fn known_keys_may_hold_any_value(top in object(any_value()), page in "/(shop|a/1|a/2)?", replayed: bool) {
        let mut file = top;
        file["domain"] = "shop.test".into();
        if let Ok(mut recipe) = Recipe::parse(&file.to_string()) {
            let plan = pressing("load_more", "Notes");
            recipe.record(&url(&page), &plan, replayed, NOW);
            prop_assert!(recipe.plan_for(&url(&page)).acts.contains(&plan.acts[0]), "{}", recipe.to_json());
            prop_assert_eq!(Recipe::parse(&recipe.to_json()), Ok(recipe));
        }
    }
}

fn object(values: impl Strategy<Value = serde_json::Value>) -> impl Strategy<Value = serde_json::Value> {
    let keys = "acts|acts|kind|kind|target|type|value|name|nth|taught|cycles|shape|other_pages|duds|replay_count";
    prop::collection::vec((keys, values), 0..5).prop_map(serde_json::Value::from_iter)
}

fn any_value() -> impl Strategy<Value = serde_json::Value> {
    let leaves = serde_json::json!([null, true, -1, 1e30, "", "css", "role", "load_more", "/shop", "/a/*", {"kind": "load_more"}]);
    prop::sample::select(leaves.as_array().unwrap().clone()).prop_recursive(3, 16, 3, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Into::into), object(inner)]
    })
}
