//! `scripts/throughput [PAGES [CONCURRENCY...]]`: whole pages a minute, beside other tools in the same run.
//!
//! Each tool is a cold process with no stored state, timed from its start to its end.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use domloader_tests::mix::{MIXED, Mix, is_whole};
use domloader_tests::{Cli, Meter, Process, Run};

const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers");
const STATIC_RUNS: usize = 9;

struct Figures {
    whole_a_minute: f64,
    peak_mb: u64,
}

fn main() {
    let numbers: Vec<usize> = env::args().skip(1).map(|text| text.parse().expect("a number")).collect();
    let pages = numbers.first().copied().unwrap_or(200);
    let levels = if numbers.len() > 1 { &numbers[1..] } else { &[8, 16, 32] };
    let python = env::var("PEERS_PYTHON").expect("scripts/throughput sets PEERS_PYTHON");
    let mix = Mix::new(20);
    compare_static(&mix.urls(pages, &["static"]));

    let urls = mix.urls(pages, MIXED);
    println!("\n{pages} mixed pages on 20 hosts");
    println!("tool              at once  whole  seconds  pages/min  whole/min  peak MB");
    let best = |name: &str, command: &dyn Fn(&Cli, &str) -> Command| {
        let runs = levels.iter().map(|level| measure(name, &level.to_string(), &urls, command));
        runs.max_by(|a, b| a.whole_a_minute.total_cmp(&b.whole_a_minute)).unwrap()
    };
    let ours = best("domloader", &|cli, level| cli.command(&["fetch", "--input", "urls.txt", "--concurrency", level]));
    for name in ["crawl4ai_many", "playwright_pool"] {
        let peer = best(name, &|cli, level| {
            let mut command = Command::new(&python);
            command.args([&format!("{PEERS}/{name}.py"), "urls.txt", level]).current_dir(cli.path(""));
            command
        });
        let (speed, memory) = (ours.whole_a_minute / peer.whole_a_minute, ours.peak_mb as f64 / peer.peak_mb as f64);
        println!("  each at its best, domloader has {speed:.1}x the whole pages of {name}, in {memory:.2}x the memory");
    }
}

fn measure(name: &str, level: &str, urls: &[String], command: &dyn Fn(&Cli, &str) -> Command) -> Figures {
    let cli = Cli::new();
    cli.write("urls.txt", urls.join("\n"));
    let mut command = command(&cli, level);
    let started = Instant::now();
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("the tool starts");
    let meter = Meter::start(Process(child.id()));
    let run = Run::from(child.wait_with_output().unwrap());
    let seconds = started.elapsed().as_secs_f64();
    let peak_mb = meter.stop().into_iter().max().unwrap_or(0) / 1024;
    let whole = count_whole(&run, urls.len());
    let [all_a_minute, whole_a_minute] = [urls.len(), whole].map(|count| count as f64 * 60.0 / seconds);
    println!("{name:<18}{level:>7}{whole:>7}{seconds:>9.1}{all_a_minute:>11.0}{whole_a_minute:>11.0}{peak_mb:>9}");
    Figures { whole_a_minute, peak_mb }
}

fn count_whole(run: &Run, expected: usize) -> usize {
    let results = run.json_lines();
    assert_eq!(results.len(), expected, "not every URL was answered:\n{}", run.stderr);
    let text = |value: &'_ serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    results.iter().filter(|result| is_whole(&text(&result["url"]), &text(&result["html"]))).count()
}

/// Both write every page to a pipe.
fn compare_static(urls: &[String]) {
    let time = |mut command: Command| {
        let started = Instant::now();
        let output = command.output().expect("the tool starts");
        let elapsed = started.elapsed();
        assert!(output.status.success(), "{command:?} failed");
        (elapsed, Run::from(output))
    };
    let (mut ours, mut curl): (Vec<Duration>, Vec<Duration>) = (0..STATIC_RUNS)
        .map(|_| {
            let cli = Cli::new();
            fs::write(cli.path("urls.txt"), urls.join("\n")).unwrap();
            let (ours, run) = time(cli.command(&["fetch", "--input", "urls.txt"]));
            assert_eq!(count_whole(&run, urls.len()), urls.len());
            let mut curl = Command::new("curl");
            curl.args(["--silent", "--fail", "--noproxy", "*", "--parallel", "--parallel-immediate"]).args(urls);
            (ours, time(curl).0)
        })
        .unzip();
    let [ours, curl] = [&mut ours, &mut curl].map(|times| *times.select_nth_unstable(STATIC_RUNS / 2).1);
    let ratio = ours.div_duration_f64(curl);
    println!(
        "{} static pages, median of {STATIC_RUNS}: domloader {ours:.0?}, curl --parallel {curl:.0?}, {ratio:.2}x",
        urls.len()
    );
}
