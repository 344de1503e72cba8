//! The instruments. Times are milliseconds on the wall clock.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use domloader_tests::{Cli, Fetched, Process, Run, Site, binary};

const RUNS: usize = 3;

pub fn median(mut measure: impl FnMut() -> f64) -> f64 {
    let mut figures = [(); RUNS].map(|()| measure());
    figures.sort_by(f64::total_cmp);
    figures[RUNS / 2]
}

pub fn since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// A fetch, and the rows that it must return.
#[derive(Clone)]
pub struct Job {
    url: String,
    flags: Vec<&'static str>,
    css: &'static str,
    rows: usize,
}

pub struct Memory {
    pub host_mb: u64,
    /// The proportional set size of all of Chrome's processes together.
    pub chrome_mb: u64,
}

impl Job {
    pub fn new(site: &Site, page: &str, css: &'static str, rows: usize) -> Self {
        binary(); // Built now, not on the clock.
        Self { url: site.url(page), flags: vec!["--format", "jsonl"], css, rows }
    }

    pub fn flag(mut self, flag: &'static str) -> Self {
        self.flags.push(flag);
        self
    }

    pub fn in_browser(self) -> Self {
        self.flag("--fetcher=headless")
    }

    /// One fetch, timed from the start of the process to its end.
    pub fn run(&self, cli: &Cli) -> (f64, Fetched) {
        let start = Instant::now();
        let run = cli.run(&[&["fetch", &self.url], &self.flags[..]].concat());
        (since(start), self.checked(run))
    }

    /// The median time, with no state from earlier runs.
    pub fn time(&self) -> f64 {
        median(|| self.run(&Cli::new()).0)
    }

    /// Peak memory, in a run of its own because sampling slows it.
    pub fn memory(&self) -> Memory {
        // As a batch whose input stays open, the host is still there to be asked when the result is out.
        let cli = Cli::new();
        let mut command = cli.command(&[&["fetch", "--input", "-"], &self.flags[..]].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        writeln!(child.stdin.as_ref().unwrap(), "{}", self.url).unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let result = thread::spawn(|| output.lines().next().expect("a result").unwrap());

        let host = Process(child.id());
        let mut chrome_kb = 0;
        while !result.is_finished() {
            thread::sleep(Duration::from_millis(50));
            chrome_kb = chrome_kb.max(host.descendants().iter().filter_map(Process::proportional_memory).sum());
        }
        let host_kb = host.peak_memory().expect("a running host");
        let code = child.wait().unwrap().code();
        self.checked(Run { code, stdout: result.join().unwrap(), stderr: String::new() });
        Memory { host_mb: host_kb / 1024, chrome_mb: chrome_kb / 1024 }
    }

    /// The step log of each of several runs.
    pub fn logs(&self) -> [StepLog; RUNS] {
        [(); RUNS].map(|()| {
            let cli = Cli::new();
            self.clone().flag("--debug").run(&cli);
            StepLog(logs_under(&cli.path(".yosoi")))
        })
    }

    fn checked(&self, run: Run) -> Fetched {
        let fetched = Fetched::from(run);
        fetched.complete().rows(self.css, 1..=self.rows);
        fetched
    }
}

pub struct StepLog(String);

impl StepLog {
    /// The time in the first line such as `probe: 312 controls in 1234 us`.
    pub fn first_time(&self, step: &str) -> f64 {
        let micros = |line: &str| line.split_once(step)?.1.strip_suffix(" us")?.rsplit(' ').next()?.parse::<f64>().ok();
        self.0.lines().find_map(micros).unwrap_or_else(|| panic!("no `{step}` line in the log:\n{}", self.0)) / 1000.0
    }
}

fn logs_under(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| logs_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|end| end == "log") => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

/// The time to request each target in turn on one connection, and to throw the answers away.
pub fn bare_requests(site: &Site, targets: impl Iterator<Item = String>) -> f64 {
    let start = Instant::now();
    let mut connection = BufReader::new(TcpStream::connect(site.address()).unwrap());
    for target in targets {
        let request = format!("GET {target} HTTP/1.1\r\nHost: {}\r\n\r\n", site.address());
        connection.get_mut().write_all(request.as_bytes()).unwrap();
        let head = connection.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let length = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
        io::copy(&mut connection.by_ref().take(length.expect("a length")), &mut io::sink()).unwrap();
    }
    since(start)
}
