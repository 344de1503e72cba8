//! The browser as a process: its window, its reuse and its end.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use domloader_tests::{Cli, Process, Site};

/// A child that does not outlive a failed test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Starts a virtual screen, and returns it with its name for `DISPLAY`.
fn xvfb() -> (Owned, String) {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]);
    let mut server = Owned(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
    let mut number = String::new();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
    (server, format!(":{}", number.trim()))
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..600 {
        if holds() {
            return;
        }
        sleep(Duration::from_millis(100));
    }
    panic!("waited a minute in vain until {what}");
}

#[test]
fn chrome_goes_when_the_host_is_killed() {
    let (site, scratch) = (Site::new(), tempfile::tempdir().unwrap());
    let cli = Cli::new().env("TMPDIR", scratch.path());
    let url = site.url("limits/hanging-batch.html");
    let host = Owned(cli.command(&["fetch", &url, "--fetcher", "headless"]).stdout(Stdio::null()).spawn().unwrap());
    eventually("the page is open", || !site.hits("/api/hang").is_empty());
    let chrome = Process(host.0.id()).descendants();
    assert!(!chrome.is_empty());
    drop(host);
    eventually("Chrome has gone", || !chrome.iter().any(Process::is_running));
}

#[test]
fn each_fetch_starts_without_the_cookies_of_the_last() {
    let (site, cli) = (Site::new(), Cli::new());
    cli.write("urls.txt", format!("{0}?first\n{0}?second\n", site.url("obstacles/reloading.html")));
    let run =
        cli.run(&["fetch", "--input", "urls.txt", "--format", "jsonl", "--fetcher", "headless", "--concurrency", "1"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert_eq!(site.hits("/api/ok?reject").len(), 2, "each fetch meets the consent wall");
}

#[test]
fn headful_on_a_virtual_screen() {
    let (site, (_screen, display)) = (Site::new(), xvfb());
    let page = Cli::new()
        .env("DISPLAY", display)
        .fetch(&site.url("triggers/scroll-then-button.html"), &["--fetcher", "headful"]);
    page.complete().field("tier", "headful").rows(".item", 1..=100);
}

#[test]
fn headful_without_a_display_says_so() {
    let site = Site::new();
    let page = Cli::new().fetch(&site.url("shared/catalogue.html"), &["--fetcher", "headful"]);
    assert_eq!(page.code, Some(1), "{page:?}");
    assert!(page["error"]["message"].as_str().unwrap().to_lowercase().contains("display"), "{page:?}");
}

#[test]
fn waterfall_without_a_display_returns_the_block() {
    let site = Site::new();
    Cli::new()
        .fetch(&site.url("blocks/refusal.html?status=403"), &[])
        .stopped("blocked")
        .says("do not have permission");
}

#[test]
fn a_long_temporary_folder_does_not_kill_chrome() {
    let full = domloader::browser::locate(None, domloader::browser::Mode::Headful).unwrap();
    let (shelf, long) = (Cli::new(), "long".repeat(30));
    shelf.write(&format!("{long}/file"), "");
    let cli = Cli::new().env("CHROME", full).env("TMPDIR", shelf.path(&long));
    cli.browse(&Site::new().url("shared/list.html"), &[]).complete();
}

#[test]
fn a_chrome_that_dies_is_quoted_by_its_cause() {
    let cli = Cli::new().env("CHROME", "./chrome");
    cli.program(
        "chrome",
        "#!/bin/sh\necho '[1:FATAL:a.cc(1)] No room' >&2\necho '[2:ERROR:b.cc(1)] Broken pipe' >&2\n",
    );
    crate::http::assert_failed(&cli.browse("http://127.0.0.1:9/", &[]), "no_chrome", "No room");
}
