//! A recipe is a hint: whatever happened to the site since, the second visit is as whole as a first.

use domloader_tests::{Cli, Fetched, Site};
use serde_json::{Value, json};

const SHOP: &str = "replay/shop.html";

/// One user who comes back to one site.
#[derive(Default)]
struct Visitor {
    site: Site,
    cli: Cli,
}

impl Visitor {
    /// One who has fetched the shop, with its 30 rows, once.
    #[track_caller]
    fn returning() -> Self {
        let visitor = Self::default();
        visitor.whole(SHOP, 30).field("replayed", false);
        visitor
    }

    #[track_caller]
    fn visit(&self, page: &str) -> Fetched {
        let fetched = self.cli.browse(&self.site.url(page), &["--a3node"]);
        self.site.unharmed();
        fetched
    }

    #[track_caller]
    fn whole(&self, page: &str, rows: usize) -> Fetched {
        let fetched = self.visit(page);
        fetched.complete().rows("li:not([role])", 1..=rows);
        fetched
    }

    fn file(&self) -> String {
        format!(".yosoi/a3nodes/a3node_{}.json", self.site.domain().replace('.', "_"))
    }

    #[track_caller]
    fn recipe(&self) -> Value {
        serde_json::from_str(&self.cli.read(&self.file())).unwrap()
    }

    /// Stores a recipe as Yosoi would, with these keys added.
    fn store(&self, mut recipe: Value) {
        recipe["domain"] = json!(self.site.domain());
        recipe["discovered_at"] = json!("2026-05-23T14:00:00");
        recipe["replay_count"] = json!(0);
        self.cli.write(&self.file(), recipe.to_string());
    }
}

#[test]
fn second_visit_replays_and_is_counted() {
    let visitor = Visitor::returning();
    let act = &visitor.recipe()["acts"][0];
    assert_eq!(
        (&act["kind"], &act["cycles"], &act["target"]["name"]),
        (&json!("load_more"), &json!(2), &json!("Load more"))
    );
    visitor.whole(SHOP, 30).field("replayed", true);
    assert_eq!(visitor.recipe()["replay_count"], 1);
    assert!(visitor.recipe()["last_replayed_at"].is_string());
}

#[test]
fn without_the_flag_no_recipe_is_read_or_written() {
    let visitor = Visitor::returning();
    let before = visitor.recipe();
    visitor.cli.browse(&visitor.site.url(SHOP), &[]).complete().field("replayed", false);
    assert_eq!(visitor.recipe(), before);
}

#[test]
fn empty_recipe_is_stored_and_replayed() {
    let visitor = Visitor::default();
    visitor.site.set("total", 10);
    visitor.whole(SHOP, 10);
    assert_eq!(visitor.recipe()["acts"], json!([]));
    visitor.whole(SHOP, 10).field("replayed", true);
}

#[test]
fn empty_recipe_does_not_hide_a_new_button() {
    let visitor = Visitor::default();
    visitor.store(json!({ "format": 2, "acts": [] }));
    visitor.whole(SHOP, 30);
    assert_eq!(visitor.recipe()["acts"][0]["kind"], "load_more");
}

#[test]
fn grown_list() {
    let visitor = Visitor::returning();
    visitor.site.set("total", 60);
    visitor.whole(SHOP, 60).field("replayed", true);
    assert_eq!(visitor.recipe()["replay_count"], 1);
}

#[test]
fn shrunk_list() {
    let visitor = Visitor::returning();
    visitor.site.set("total", 20);
    visitor.whole(SHOP, 20).field("replayed", true);
    assert_eq!(visitor.recipe()["replay_count"], 1);
}

#[test]
fn redesign_falls_back_to_a_probe_and_is_learned() {
    let visitor = Visitor::returning();
    visitor.site.set("design", "tabs");
    visitor.whole(SHOP, 30).field("replayed", false);
    visitor.whole(SHOP, 30).field("replayed", true);
    assert_eq!(visitor.recipe()["acts"][0]["kind"], "tab");
}

#[test]
fn format_1_has_no_targets() {
    let visitor = Visitor::default();
    visitor.store(json!({ "acts": [{ "kind": "load_more", "cycles": 1 }], "last_replayed_at": null }));
    visitor.whole(SHOP, 30).field("replayed", true);
}

#[test]
fn target_that_is_now_harmful_is_not_pressed() {
    let visitor = Visitor::default();
    let target = json!({ "type": "css", "value": "#action" });
    visitor.store(json!({ "format": 2, "acts": [{ "kind": "load_more", "cycles": 2, "target": target }] }));
    visitor.site.set("design", "harmful");
    visitor.whole(SHOP, 30);
}

#[test]
fn banner_that_stays_away_is_no_failure() {
    let visitor = Visitor::default();
    visitor.site.set("banner", true);
    visitor.whole(SHOP, 30).did("cookie");
    visitor.site.set("banner", false);
    visitor.whole(SHOP, 30).field("replayed", true);
}

#[test]
fn banner_that_is_new_is_still_answered() {
    let visitor = Visitor::returning();
    visitor.site.set("banner", true);
    visitor.whole(SHOP, 30).did("cookie");
}

#[test]
fn partial_fetch_keeps_the_good_recipe() {
    let visitor = Visitor::returning();
    let before = visitor.recipe();
    visitor.site.set("fail_from", 11);
    visitor.visit(SHOP).stopped("load_failed");
    assert_eq!(visitor.recipe()["acts"], before["acts"]);
}

#[test]
fn pager_by_navigation_replays() {
    let visitor = Visitor::default();
    visitor.whole("keeping/linked-pager.html", 40);
    visitor.whole("keeping/linked-pager.html", 40).field("replayed", true);
}

#[test]
fn two_kinds_of_page_do_not_flip_the_recipe() {
    let visitor = Visitor::returning();
    visitor.whole("blocks/article.html", 10);
    let settled = visitor.recipe();
    for _ in 0..2 {
        visitor.whole(SHOP, 30).field("replayed", true);
        assert_eq!(visitor.recipe()["acts"], settled["acts"]);
        visitor.whole("blocks/article.html", 10).field("replayed", true);
        assert_eq!(visitor.recipe()["acts"], settled["acts"]);
    }
}
