//! The waterfall and what it remembers.

use axum::Router;
use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;
use domloader_tests::{Cli, Site};
use serde_json::{Value, json};

use crate::http::without_chrome;

fn cache_file(site: &Site) -> String {
    format!(".yosoi/fetch/fetch_{}.json", site.domain().replace('.', "_"))
}

fn cached(cli: &Cli, site: &Site) -> Value {
    serde_json::from_str(&cli.read(&cache_file(site))).unwrap()
}

/// Articles under one URL shape and one script, which fills `#offer` where there is one.
fn blog() -> Site {
    let article = async |Path(name): Path<String>| {
        let offer = if name.starts_with("open") { "<div id=offer></div>" } else { "" };
        let script = "<script>document.querySelector('#offer')?.append('Half price')</script>";
        Html(format!("<!doctype html><h1>On {name}</h1><div class=post><p>All about {name}.</div>{offer}{script}"))
    };
    Site::with(Router::new().route("/blog/{name}", get(article)))
}

#[test]
fn a_winning_browser_is_cached_and_gone_to_directly() {
    let (cli, site) = (Cli::new(), Site::new());
    for requests in [2, 3] {
        cli.fetch(&site.url("shared/catalogue.html"), &[]).complete().field("tier", "headless").rows(".item", 1..=30);
        assert_eq!(site.hits("/shared/catalogue").len(), requests);
    }
    let entry = cached(&cli, &site);
    assert_eq!((&entry["domain"], &entry["fetcher"]), (&json!(site.domain()), &json!("headless")));
    cli.fetch(&site.url("api/download"), &[]).complete().field("body_base64", "UEs=");
}

#[test]
fn a_template_is_checked_once_and_another_is_checked_again() {
    let (cli, site) = (Cli::new(), blog());
    cli.fetch(&site.url("blog/rye"), &[]).complete().field("tier", "headless").field("assumed_static", false);
    assert_eq!(cached(&cli, &site)["fetcher"], "simple");
    cli.fetch(&site.url("blog/spelt"), &[]).complete().field("tier", "simple").field("assumed_static", true);
    cli.fetch(&site.url("blog/open-oats"), &[]).complete().says("Half price");
    assert_eq!(cached(&cli, &site)["fetcher"], "headless");
    cli.fetch(&site.url("blog/barley"), &[]).complete().field("tier", "simple");
    cli.fetch(&site.url("blog/open-millet"), &[]).complete().says("Half price");
}

#[test]
fn a_template_that_asks_for_data_is_never_trusted() {
    let product = Html("<!doctype html><h1>Kettle</h1><p>It boils.<script>fetch('/api/ok')</script>");
    let (cli, site) = (Cli::new(), Site::with(Router::new().route("/product/{name}", get(product))));
    for name in ["copper", "enamel"] {
        cli.fetch(&site.url(&format!("product/{name}")), &[]).complete().field("tier", "headless");
    }
}

#[test]
fn a_trusted_template_is_sampled_and_one_miss_revokes_it() {
    let script = "<script>if (location.href.endsWith('recalled')) document.body.append('Recall notice')</script>";
    let product = Html(format!("<!doctype html><h1>Kettle</h1><p>It boils.{script}"));
    let (cli, site) = (Cli::new(), Site::with(Router::new().route("/product/{name}", get(product))));
    for tier in ["headless"].into_iter().chain(["simple"; 7]) {
        cli.fetch(&site.url("product/sound"), &[]).complete().field("tier", tier);
    }
    for _ in 0..2 {
        cli.fetch(&site.url("product/recalled"), &[]).complete().says("Recall notice");
    }
}

#[test]
fn a_template_that_an_earlier_release_noted_is_checked_again() {
    let (cli, site) = (Cli::new(), blog());
    cli.fetch(&site.url("blog/rye"), &[]).complete();
    let mut entry = cached(&cli, &site);
    for shape in entry["http_shapes"].as_object_mut().unwrap().values_mut() {
        let proven = shape.as_object_mut().unwrap().remove("proven").unwrap();
        let times = proven.as_object().unwrap().iter().map(|(name, proof)| (name.clone(), proof["checked_at"].clone()));
        shape["templates"] = Value::Object(times.collect());
    }
    cli.write(&cache_file(&site), entry.to_string());
    cli.fetch(&site.url("blog/spelt"), &[]).complete().field("tier", "headless").field("warnings", json!([]));
    cli.fetch(&site.url("blog/barley"), &[]).complete().field("tier", "simple");
}

#[test]
fn one_page_of_a_linked_list_is_checked_and_the_rest_come_over_http() {
    let site = Site::new();
    Cli::new()
        .fetch(&site.url("http/pager.html?script=1"), &[])
        .complete()
        .field("tier", "simple")
        .rows(".item", 1..=40);
    assert_eq!(site.hits("/http/pager").len(), 5);
}

#[test]
fn an_unchecked_page_is_not_called_complete() {
    let fetched = without_chrome().fetch(&blog().url("blog/rye"), &[]);
    fetched.stopped("load_failed").says("All about rye");
    assert!(fetched.stderr.contains("CHROME"), "{fetched:?}");
}

#[test]
fn yosois_files_are_read_and_checked_again_by_age() {
    let recent = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S.123456").to_string();
    for (found, tier) in [(recent.as_str(), "headless"), ("2020-01-01T00:00:00", "simple")] {
        let (cli, site) = (Cli::new(), Site::new());
        let entry = json!({ "domain": site.domain(), "fetcher": "headless", "discovered_at": found, "level": null });
        cli.write(&cache_file(&site), format!("\u{feff}{entry}\r\n"));
        cli.fetch(&site.url("shared/list.html"), &[]).complete().field("tier", tier);
        assert_eq!(cached(&cli, &site).get("level"), Some(&Value::Null));
        cli.fetch(&site.url("shared/list.html"), &[]).complete().field("tier", "simple");
    }
}

#[test]
fn a_block_without_a_display_returns_the_block_and_caches_nothing() {
    let (cli, site) = (Cli::new(), Site::new());
    let fetched = cli.fetch(&site.url("shared/list.html?status=403"), &[]);
    fetched.stopped("blocked").field("status", 403);
    assert!(fetched.stderr.to_lowercase().contains("display"), "{fetched:?}");
    assert!(!cli.path(&cache_file(&site)).exists());
}

#[test]
fn a_challenge_escalates() {
    Cli::new().fetch(&Site::new().url("blocks/challenge.html"), &[]).complete().field("tier", "headless");
}

#[test]
fn corrupt_or_unwritable_state_only_warns() {
    let (cli, site) = (without_chrome(), Site::new());
    cli.write(&cache_file(&site), "{\"domain\": ");
    assert!(cli.fetch(&site.url("shared/list.html"), &[]).complete().stderr.contains("cannot read the tier cache"));
    assert_eq!(cached(&cli, &site)["fetcher"], "simple");
    cli.write("file", "");
    let fetched = cli.fetch(&site.url("shared/list.html"), &["--state-dir", "file/state"]);
    assert!(fetched.complete().stderr.contains("cannot write the tier cache") && fetched.code == Some(0));
}

#[test]
fn tiers_are_listed_and_cleared() {
    let (cli, site) = (without_chrome(), Site::new());
    cli.run(&["fetch", &site.url("shared/list.html"), &site.other_url("shared/list.html")]);
    assert!(cli.run(&["tiers", "list"]).stdout.contains(&format!("{}\tsimple", site.domain())));
    cli.run(&["tiers", "clear", &site.url("/")]);
    assert_eq!(cli.run(&["tiers", "list"]).stdout.lines().count(), 1);
    cli.run(&["tiers", "clear"]);
    assert_eq!(cli.run(&["tiers", "list"]).stdout, "");
}
