//! The interfaces that stay warm between fetches, each behind one function.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use domloader::{Loader, Options, Upstream};
use domloader_tests::{Cli, Server, Site, binary};
use serde_json::json;

use crate::measure::since;

/// What each page ends with.
pub const END: &str = "The end";

/// Prints the time of a fetch for each URL that it reads.
const PYTHON: &str = r#"
import asyncio, sys, time, domloader
async def main():
    async with domloader.create_fetcher(proxy="") as fetcher:
        for url in sys.stdin:
            start = time.perf_counter()
            result = await fetcher.fetch(url)
            elapsed = time.perf_counter() - start
            assert result.complete and "The end" in result.html
            print(elapsed * 1000, flush=True)
asyncio.run(main())
"#;

/// Fetches a URL, checks that the page is whole, and gives the time.
pub type Caller = Box<dyn FnMut(&str) -> f64>;

pub fn library(cli: &Cli) -> Caller {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let loader = Loader::builder().state_dir(cli.path("library")).proxy(Upstream::Direct).build().unwrap();
    Box::new(move |url| {
        let start = Instant::now();
        let result = runtime.block_on(loader.fetch(url, &Options::default()));
        let time = since(start);
        assert!(result.complete && result.html.unwrap().contains(END));
        time
    })
}

/// With its guard on.
pub fn service(site: &Site) -> Caller {
    let server = Server::start(&["--allow-address", &site.address().to_string()]);
    Box::new(move |url| {
        let start = Instant::now();
        let answer = server.post(&json!({ "url": url }));
        checked(since(start), &answer.body)
    })
}

pub fn python(cli: &Cli) -> Caller {
    let mut python = Command::new("python3");
    // `scripts/bench` unpacks the wheel there.
    python.args(["-c", PYTHON]).env("PYTHONPATH", binary().with_file_name("python")).current_dir(cli.path(""));
    let mut ask = line_by_line(python);
    Box::new(move |url| ask(url).parse().unwrap())
}

/// A batch whose input stays open.
pub fn command_line(cli: &Cli) -> Caller {
    let mut ask = line_by_line(cli.command(&["fetch", "--input", "-", "--state-dir", "batch"]));
    Box::new(move |url| {
        let start = Instant::now();
        let result = ask(url);
        checked(since(start), &result)
    })
}

fn checked(time: f64, json: &str) -> f64 {
    assert!(json.contains(r#""complete":true"#) && json.contains(END));
    time
}

/// The program ends when the function is dropped, and its input with it.
fn line_by_line(mut command: Command) -> impl FnMut(&str) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    std::thread::spawn(move || child.wait());
    move |line| {
        writeln!(input, "{line}").unwrap();
        output.next().expect("an answer").unwrap()
    }
}
