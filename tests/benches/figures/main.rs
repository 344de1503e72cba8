//! The benchmark: `scripts/bench [FILTER]`. A figure is printed only for a page that came back whole.

mod callers;
mod interfaces;
mod load;
mod measure;
mod remote;

use std::panic::catch_unwind;
use std::process::ExitCode;

use domloader_tests::{Cli, Site, scene};
use measure::{Job, bare_requests, median};

type Group = (&'static str, fn(&Site));

const GROUPS: [Group; 14] = [
    ("start", start),
    ("action", action),
    ("probe", probe),
    ("size", size),
    ("virtual", virtual_lists),
    ("growth", growth),
    ("remote", remote::remote),
    ("pager", pagers),
    ("http", http_pager),
    ("replay", replay),
    ("extension", extension),
    ("interfaces", interfaces::interfaces),
    ("sizing", load::sizing),
    ("overload", load::overload),
];

fn main() -> ExitCode {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    let chosen: Vec<_> = GROUPS.iter().filter(|(name, _)| name.contains(&filter)).collect();
    if chosen.is_empty() {
        eprintln!("No group matches {filter:?}. The groups are {}.", GROUPS.map(|(name, _)| name).join(", "));
        return ExitCode::from(2);
    }
    line("Measure", "Figure", "Aim");
    line("---", "---", "---");
    let failed = chosen.iter().filter(|(_, group)| catch_unwind(|| group(&Site::new())).is_err()).count();
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn line(measure: &str, figure: &str, aim: &str) {
    println!("| {measure:<52} | {figure:<40} | {aim:<12} |");
}

fn time_and_memory(measure: &str, job: &Job, aim: &str) {
    let (time, memory) = (job.time(), job.memory());
    line(measure, &format!("{time:.0} ms, host {} MB, Chrome {} MB", memory.host_mb, memory.chrome_mb), aim);
}

fn start(site: &Site) {
    time_and_memory("Cold start, static page", &Job::new(site, "shared/list.html?rows=30", "li", 30), "");
    time_and_memory(
        "Cold start, dynamic page with 2 clicks",
        &Job::new(site, "shared/catalogue.html", ".item", 30),
        "",
    );
}

/// The page itself times how long it waits between drawing a batch and being asked for the next.
fn action(site: &Site) {
    for by in ["click", "scroll"] {
        let job = Job::new(site, &format!("bench/actions.html?by={by}"), ".item", 190).in_browser();
        let gap = median(|| {
            job.run(&Cli::new());
            let report = site.hits("/api/ok?gap=").pop().expect("the page's report");
            report.target.split_once('=').and_then(|(_, gap)| gap.parse().ok()).expect("a number")
        });
        line(&format!("Time added per {by}"), &format!("{gap:.1} ms"), "under 40 ms");
    }
}

fn probe(site: &Site) {
    for (nodes, probe_aim, obstacle_aim) in [(2_000, "5 ms", "under 5 ms"), (200_000, "linear", "")] {
        let logs = Job::new(site, &format!("bench/large.html?cards={}", nodes / 10), ".item", 10).in_browser().logs();
        for (measure, step, aim) in [
            ("One survey", "survey: ", ""),
            ("One probe", "probe: ", probe_aim),
            ("No obstacle", "obstacles: ", obstacle_aim),
        ] {
            let mut logs = logs.iter();
            let time = median(|| logs.next().unwrap().first_time(step));
            line(&format!("{measure}, {nodes} nodes"), &format!("{time:.2} ms"), aim);
        }
    }
}

fn size(_: &Site) {
    line("Size of the agent", &format!("{} KB", domloader::browser::AGENT_WASM.len() / 1000), "under 300 KB");
}

fn virtual_lists(site: &Site) {
    for rows in [1_000, 10_000] {
        let job = Job::new(site, &format!("keeping/virtual-list.html?total={rows}"), ".line", rows);
        time_and_memory(&format!("Virtual list, {rows} rows"), &job, "linear");
    }
}

fn growth(site: &Site) {
    for (kind, few) in [("rows", 2_000), ("sections", 500)] {
        let [short, long] = [few, 10 * few].map(|count| {
            let job = Job::new(site, &format!("bench/growth.html?{kind}={count}"), ".item", count).in_browser();
            job.flag("--max-click-cycles=5000").flag("--host-rate=0").time()
        });
        let figure = format!("{:.1}x: {long:.0} ms against {short:.0} ms", long / short);
        line(&format!("Ten times {few} {kind}"), &figure, "10x");
    }
}

fn pagers(site: &Site) {
    for kind in ["script", "linked"] {
        for pages in [5, 50] {
            let job = Job::new(site, &format!("keeping/{kind}-pager.html?pages={pages}"), ".item", pages * 10);
            time_and_memory(&format!("Pager in Chrome ({kind}), {pages} pages"), &job.in_browser(), "linear");
        }
    }
}

/// With no latency the ratio shows our whole cost, process start included; 20 ms is a near server.
fn http_pager(site: &Site) {
    for (delay, aim) in [(20, "1.3x"), (0, "")] {
        let page = |number| format!("/bench/static-pager.html?pages=50&delay={delay}&page={number}");
        let bare = median(|| bare_requests(site, (1..=50).map(page)));
        let ours = Job::new(site, &page(1), ".item", 50 * 25).time();
        let figure = format!("{:.2}x: {ours:.0} ms against {bare:.0} ms bare", ours / bare);
        line(&format!("Pager over HTTP, 50 pages, {delay} ms latency"), &figure, aim);
    }
}

fn replay(site: &Site) {
    let job = Job::new(site, "bench/large.html?cards=2000&slow=yes", ".item", 30).in_browser().flag("--a3node");
    let probe = job.time();
    let returning = Cli::new();
    job.run(&returning);
    let replay = median(|| {
        let (time, fetched) = job.run(&returning);
        fetched.field("replayed", true);
        time
    });
    let figure = format!("{:.2}x: {replay:.0} ms against {probe:.0} ms", replay / probe);
    line("Replay against probe", &figure, "at most 0.5x");
}

/// The extension has `activeTab` alone, and comes to a loaded page. Its time runs from the button to the verdict.
fn extension(site: &Site) {
    let first_action = median(|| {
        let page = scene("load", &site.url("extension/first-press.html"), "");
        let acted_at: f64 = page.complete().attributes("main", "data-pressed-at")[0].parse().expect("a time");
        acted_at - page["pressed_at"].as_f64().expect("a time")
    });
    line("Extension, button to first action", &format!("{first_action:.0} ms"), "under 100 ms");
    for (name, how, page, css, rows) in [
        ("9 clicks", "load", "extension/first-press.html", ".item", 190),
        ("virtual list", "load", "keeping/virtual-list.html?total=1000", ".line", 1000),
        ("pager in script", "load", "keeping/script-pager.html?pages=5", ".item", 50),
        ("linked pager", "load", "keeping/linked-pager.html?pages=5", ".item", 50),
        ("linked pager, site allowed", "withAccess", "keeping/linked-pager.html?pages=5", ".item", 50),
    ] {
        let ours = median(|| {
            scene(how, &site.url(page), "").complete().rows(css, 1..=rows)["elapsed_ms"].as_f64().expect("a time")
        });
        let cli = Job::new(site, page, css, rows).in_browser().time();
        line(
            &format!("Extension against CLI, {name}"),
            &format!("{:.2}x: {ours:.0} ms against {cli:.0} ms", ours / cli),
            "1.25x",
        );
    }
}
