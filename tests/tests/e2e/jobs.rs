//! Batches: streams, folders, interruptions and politeness.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, iter};

use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::get;
use domloader_tests::soak::Soak;
use domloader_tests::{Cli, Process, Run, Site, eventually};
use serde_json::Value;

use crate::http::{assert_failed, gzip, without_chrome};

/// Runs the binary after the shell commands in `limits`.
pub fn run_under(cli: &Cli, limits: &str, args: &[&str]) -> Run {
    let plain = cli.command(args);
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("{limits}; exec \"$@\""), "bash"]).arg(plain.get_program()).args(args);
    for (name, value) in plain.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.current_dir(cli.path("")).output().unwrap().into()
}

/// A batch that reads standard input and prints JSON lines.
struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    fn start(cli: &Cli, flags: &[&str]) -> Self {
        let mut command = cli.command(&[&["fetch", "--input", "-", "--format", "jsonl"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn send(&mut self, line: &str) -> &mut Self {
        self.child.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        self
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }
}

fn index(cli: &Cli) -> Vec<Value> {
    cli.read("out/index.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_line_is_answered_while_input_stays_open() {
    let (cli, site) = (without_chrome(), Site::new());
    let mut running = Running::start(&cli, &[]);
    assert_eq!(running.send("x").receive()["error"]["kind"], "invalid_url");
    let result =
        running.send("").send("# note").send(&site.url("api/hang")).send(&site.url("shared/list.html")).receive();
    assert_eq!((result["line"].as_u64(), result["complete"].as_bool()), (Some(5), Some(true)));
    running.child.kill().unwrap();
}

#[test]
fn http_pages_overtake_browser_ones() {
    let (cli, site) = (Cli::new(), Site::new());
    let slow = iter::repeat_n(site.url("limits/frozen.html"), 3);
    let mut running = Running::start(&cli, &["--concurrency", "1", "--host-concurrency", "2"]);
    running.send(&slow.chain([site.url("shared/list.html?delay=300")]).collect::<Vec<_>>().join("\n"));
    assert_eq!(running.receive()["line"], 4);
    running.child.kill().unwrap();
}

#[test]
fn exit_status_and_summary_cover_the_whole_list() {
    let (cli, site) = (without_chrome(), Site::new());
    let (good, missing) = (site.url("shared/list.html"), site.url("missing"));
    assert_eq!(cli.run(&["fetch", &good, &missing]).code, Some(3));
    assert!(cli.run(&["fetch", "--input", "-"]).stderr.contains("holds no URLs"));
    cli.write("list.csv", format!("\u{feff}Name;URL\r\nA;{good}\r\nB;{missing}\r\nC;nonsense\r\n"));
    let run = cli.run(&["fetch", "--input", "list.csv", "-o", "all.jsonl"]);
    assert!(
        run.stderr.contains("1 complete, 1 partial (1 load_failed), 1 failed (1 invalid_url); 2 simple"),
        "{run:?}"
    );
    assert_eq!((run.code, cli.read("all.jsonl").lines().count()), (Some(1), 3));
}

#[test]
fn an_index_leads_to_the_pages_of_its_sitemaps() {
    let pages = Site::new();
    let list = |root: &str, item: &str, urls: &[String]| {
        let items: String = urls.iter().map(|url| format!("\n<{item}><loc>{url}</loc></{item}>")).collect();
        format!("<{root}>{items}</{root}>")
    };
    let sitemap =
        |rows: [u8; 2]| list("urlset", "url", &rows.map(|n| pages.url(&format!("shared/list.html?rows={n}"))));
    let index = move |headers: axum::http::HeaderMap| async move {
        let url = |name| format!("http://{}/{name}", headers["host"].to_str().unwrap());
        list("sitemapindex", "sitemap", &["a.xml.gz", "gone.xml", "index.xml", "b.php", "b.php"].map(url))
    };
    let routes =
        Router::new().route("/index.xml", get(index)).route("/a.xml.gz", get(gzip(sitemap([1, 2]).as_bytes())));
    let (cli, maps) = (without_chrome(), Site::with(routes.route("/b.php", get(Html(sitemap([3, 4]))))));
    cli.write("saved.xml.gz", gzip(list("sitemapindex", "sitemap", &[maps.url("index.xml")]).as_bytes()));
    for (input, lines) in [(maps.url("index.xml"), [2, 2, 3, 5, 5]), ("saved.xml.gz".into(), [2; 5])] {
        let mut results = cli.run(&["fetch", "--input", &input]).results();
        results.sort_by_key(|fetched| fetched["line"].as_u64());
        assert_eq!(results.iter().map(|fetched| fetched["line"].clone()).collect::<Vec<_>>(), lines);
        let (whole, failed): (Vec<_>, Vec<_>) = results.iter().partition(|fetched| fetched["complete"] == true);
        assert_eq!(whole.iter().map(|fetched| fetched.texts("li").len()).sum::<usize>(), 1 + 2 + 3 + 4);
        assert_failed(failed[0].field("url", maps.url("gone.xml")), "connection", "404");
    }
    // The sitemaps are on one origin and the pages on another.
    let before = pages.hits("/").len();
    let run = cli.run(&["fetch", "--input", &maps.url("index.xml"), "-H", "Authorization: Bearer k"]);
    assert_eq!((run.code, run.results().len(), pages.hits("/").len()), (Some(1), 5, before));
}

#[test]
fn output_dir_has_safe_distinct_names() {
    let (cli, site) = (without_chrome(), Site::new());
    let paths =
        ["shared/list.html", "shared/list.html", "SHARED/list.html", "..%2F..%2Fx", &"y".repeat(400), "api/download"];
    cli.write("urls.txt", paths.map(|path| site.url(path)).join("\n"));
    cli.run(&["fetch", "-i", "urls.txt", "--output-dir", "out"]);
    for entry in index(&cli) {
        let name = entry["file"].as_str().unwrap();
        assert!(name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.')), "{name}");
        assert_eq!(entry["bytes"], cli.read(&format!("out/{name}")).len());
    }
    assert_eq!(fs::read_dir(cli.path("out")).unwrap().count(), paths.len() + 1);
    assert!(cli.run(&["fetch", "-i", "urls.txt", "--output-dir", "out"]).stderr.contains("--resume"));
}

#[test]
fn resume_after_a_kill_fetches_only_what_is_missing() {
    let (cli, site) = (without_chrome(), Site::new());
    let urls: Vec<_> = (1..=5).map(|rows| site.url(&format!("shared/list.html?rows={rows}"))).collect();
    let mut running = Running::start(&cli, &["--output-dir", "out"]);
    let done: Vec<_> = urls[..3].iter().map(|url| running.send(url).receive()).collect();
    running.child.kill().unwrap();
    running.child.wait().unwrap();
    cli.write("out/index.jsonl", cli.read("out/index.jsonl") + "{\"file\":\"00");
    cli.write("out/.domloader-torn", "<ht");
    cli.write(&format!("out/{}", done[2]["file"].as_str().unwrap()), "");

    cli.write("urls.txt", urls.join("\n"));
    let other = cli.run(&["fetch", "-i", "urls.txt", "--output-dir", "out", "--resume", "--format", "markdown"]);
    assert!(other.code == Some(2) && other.stderr.contains("another format"), "{other:?}");
    assert_eq!(cli.run(&["fetch", "-i", "urls.txt", "--output-dir", "out", "--resume"]).code, Some(0));
    let requests: Vec<_> = (1..=5).map(|rows| site.hits(&format!("/shared/list.html?rows={rows}")).len()).collect();
    assert_eq!((requests, index(&cli).len()), (vec![1, 1, 2, 1, 1], 5));
    assert_eq!(fs::read_dir(cli.path("out")).unwrap().count(), 6);
}

#[test]
fn ctrl_c_keeps_what_is_done() {
    let (cli, site) = (without_chrome(), Site::new());
    let mut running = Running::start(&cli, &["--output-dir", "out"]);
    running.send(&site.url("api/hang")).send(&site.url("shared/list.html")).receive();
    Command::new("kill").args(["-INT", &running.child.id().to_string()]).status().unwrap();
    let run = Run::from(running.child.wait_with_output().unwrap());
    assert!(run.code == Some(130) && run.stderr.contains("stopped: 1 complete"), "{run:?}");
    assert_eq!(index(&cli).len(), 1);
}

#[test]
fn closed_pipe_ends_quietly() {
    let (cli, site) = (without_chrome(), Site::new());
    let Running { mut child, lines } = Running::start(&cli, &[]);
    drop(lines);
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "{}", site.url("shared/list.html")).unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
}

#[test]
fn no_room_is_a_clear_error_and_earlier_results_stay() {
    let (cli, site) = (without_chrome(), Site::new());
    cli.write("urls.txt", [site.url("shared/list.html"), site.url("shared/list.html?rows=900&delay=500")].join("\n"));
    for (flags, kept) in [(["--output-dir", "out"], "out/index.jsonl"), (["-o", "all.jsonl"], "all.jsonl.partial")] {
        let run = run_under(&cli, "trap '' XFSZ; ulimit -f 16", &[&["fetch", "-i", "urls.txt"], &flags[..]].concat());
        assert!(run.code == Some(1) && run.stderr.contains("make room"), "{run:?}");
        assert_eq!(serde_json::from_str::<Value>(&cli.read(kept)).unwrap()["line"], 1);
    }
    assert_eq!(fs::read_dir(cli.path("out")).unwrap().count(), 2);
}

#[test]
fn host_rate_spaces_pages_and_waiting_costs_no_deadline() {
    let (cli, site) = (without_chrome(), Site::new());
    cli.write("urls.txt", vec![site.url("shared/list.html"); 7].join("\n"));
    let started = Instant::now();
    assert_eq!(cli.run(&["fetch", "-i", "urls.txt", "--host-rate", "2", "--timeout", "2"]).code, Some(0));
    assert!(started.elapsed() >= Duration::from_secs(3));
}

#[test]
fn retry_after_holds_back_the_host_when_no_retry_is_left() {
    let site =
        Site::with(Router::new().route("/", get((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")], "Later"))));
    let (cli, started) = (without_chrome(), Instant::now());
    let mut running = Running::start(&cli, &["--retries", "0"]);
    assert_eq!(running.send(&site.url("/")).receive()["status"], 429);
    assert_eq!(running.send(&site.url("shared/list.html")).receive()["complete"], true);
    assert!(started.elapsed() >= Duration::from_secs(2));
    running.child.kill().unwrap();
}

#[test]
fn a_killed_chrome_costs_a_page_none_of_its_time() {
    let (cli, site) = (Cli::new(), Site::new());
    let mut running = Running::start(&cli, &["--fetcher", "headless", "--timeout", "10"]);
    running.send(&site.url("api/hang"));
    eventually("the page is requested", || !site.hits("/api/hang").is_empty());
    std::thread::sleep(Duration::from_secs(4));
    let killed = Instant::now();
    assert!(Process(running.child.id()).kill_chrome());
    assert_eq!(running.receive()["error"]["kind"], "timeout");
    assert!(killed.elapsed() >= Duration::from_secs(9) && site.hits("/api/hang").len() == 2);
    running.child.kill().unwrap();
}

#[test]
fn robots_are_obeyed_when_asked() {
    let rules = "\u{feff}User-agent: *\r\nDisallow: /trap/\r\nDisallow: /*page=3\r\n";
    let site = Site::with(Router::new().route("/robots.txt", get(rules)).route("/moved", get(Redirect::to("/trap/b"))));
    let cli = without_chrome();
    for (path, fetcher) in [("trap/a", "waterfall"), ("trap/a", "headless"), ("moved", "waterfall")] {
        assert_failed(&cli.fetch(&site.url(path), &["--respect-robots", "--fetcher", fetcher]), "robots", "forbids");
    }
    cli.fetch(&site.url("http/pager.html"), &["--respect-robots"]).stopped("blocked").rows(".item", 1..=20);
    cli.fetch(&site.url("http/pager.html"), &[]).complete();
    assert_eq!(site.hits("/robots.txt").len(), 4);
    site.unharmed();
}

#[test]
fn small_soak() {
    let hostile = &["loop", "hang", "endless-body"];
    let report = Soak { pages: 60, kills: 2, hostile, timeout: Duration::from_secs(30) }.run();
    assert!(report.faults.is_empty() && report.kills == 2, "{report}");
}

#[test]
fn robots_are_read_as_rfc_9309_has_it() {
    let rules = "User-agent: *\nDisallow: /trap/a\nDisallow: /trap/%7Eann\nDisallow: /trap/caf%c3%a9\nDisallow: /*.pdf$\n\n\
        User-agent: *\nDisallow:\n";
    let site = Site::with(Router::new().route("/robots.txt", get(rules)));
    for path in ["trap/a", "trap/~ann", "trap/%7eann", "trap/café", "trap/x.pdf#page=2"] {
        assert_failed(&without_chrome().fetch(&site.url(path), &["--respect-robots"]), "robots", "forbids");
    }
    site.unharmed();
}

#[test]
fn two_batches_do_not_share_an_output_file() {
    let (cli, site) = (without_chrome(), Site::new());
    let flags = ["fetch", "-i", "-", "-o", "out.jsonl"];
    let mut first = cli.command(&flags).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(first.stdin.as_mut().unwrap(), "{}", site.url("api/ok")).unwrap();
    eventually("a result is written", || cli.path("out.jsonl.partial").metadata().is_ok_and(|file| file.len() > 0));
    let second = cli.run(&flags);
    assert!(second.code == Some(2) && second.stderr.contains("another domloader"), "{second:?}");
    assert!(first.wait().unwrap().success());
    assert_eq!(cli.read("out.jsonl").lines().count(), 1);
}
