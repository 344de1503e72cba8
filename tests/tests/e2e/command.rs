//! The command line for one page.

use std::fs;

use domloader_tests::{Cli, Site};

use crate::http::without_chrome;

#[test]
fn formats() {
    let (cli, site) = (without_chrome(), Site::new());
    let url = site.url("shared/list.html");
    let html = cli.run(&["fetch", "--url", &url]);
    assert!(html.stdout.contains("<h1>Stock list</h1>") && html.stderr.is_empty(), "{html:?}");
    assert!(cli.run(&["fetch", &url, "--format", "markdown"]).stdout.contains("# Stock list"));
    assert!(cli.fetch(&url, &["--content", "markdown"]).field("content", "markdown").html().contains("# Stock list"));
    assert_eq!(cli.run(&["fetch", &site.url("api/download")]).stdout, "PK");
}

#[test]
fn a_failed_fetch_leaves_the_output_file_alone() {
    let (cli, site) = (without_chrome(), Site::new());
    cli.run(&["fetch", &site.url("shared/list.html"), "-o", "new/page.html"]);
    assert_eq!(cli.run(&["fetch", "not a url", "-o", "new/page.html"]).code, Some(1));
    assert!(cli.read("new/page.html").contains("Stock list"));
    assert_eq!(fs::read_dir(cli.path("new")).unwrap().count(), 1);
}

#[test]
fn wrong_usage_names_the_remedy() {
    let cli = without_chrome();
    cli.write("rules.toml", "[[[");
    for (args, words) in [
        ("fetch", "give a URL"),
        ("fetch localhost --timeout 0", "above 0"),
        ("fetch --input missing.txt", "missing.txt"),
        ("fetch localhost localhost --format html", "--output-dir"),
        ("fetch localhost --rules rules.toml", "line 1"),
        ("fetch localhost --cookies rules.toml", "JSON"),
        ("fetch localhost --header secret", "Name: value"),
        ("fetch localhost --proxy ftp://ann:secret@localhost", "socks5://"),
        ("fetch localhost -o .", "folder"),
    ] {
        let run = cli.run(&args.split(' ').collect::<Vec<_>>());
        assert!(run.code == Some(2) && run.stderr.contains(words) && !run.stderr.contains("secret"), "{args}: {run:?}");
    }
}

#[test]
fn debug_saves_the_page_a_screenshot_and_the_steps() {
    let (cli, site) = (Cli::new(), Site::new());
    cli.fetch(&site.url("shared/catalogue.html"), &["--debug"]).complete();
    let folder = fs::read_dir(cli.path(".yosoi/debug")).unwrap().next().unwrap().unwrap().path();
    assert!(fs::read_to_string(folder.join("steps.log")).unwrap().contains("a browser is needed"));
    assert!(fs::read_to_string(folder.join("page.html")).unwrap().contains("№ 30"));
    assert!(fs::read(folder.join("screenshot.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_manual_has_every_flag() {
    let manual = [include_str!("../../../docs/usage.md"), include_str!("../../../docs/jobs.md")].concat();
    let help = Cli::new().run(&["fetch", "--help"]).stdout;
    let flags = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| word.starts_with("--"));
    assert_eq!(flags.filter(|flag| !manual.contains(flag)).collect::<Vec<_>>(), [""; 0]);
}
