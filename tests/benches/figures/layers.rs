//! What the service and the Python package add to the library's own time for a fetch.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Bytes;
use axum::response::Html;
use axum::routing::get;
use domloader::{Loader, Options, Upstream};
use domloader_tests::{Cli, Server, Site, binary};
use serde_json::json;

use crate::line;
use crate::measure::since;

const ROUNDS: usize = 201;
const LONGEST: Duration = Duration::from_secs(30);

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

fn page(bytes: usize) -> Html<Bytes> {
    let row =
        "<li class=\"item\"><a href=\"/item\">Crème pot</a> <p>Made by hand, and finished with oil and wax.</p></li>\n";
    Html(format!("<!doctype html><title>Stock</title><ul>{}</ul><p>The end", row.repeat(bytes / row.len())).into())
}

/// The three take turns, so that a busy moment on the machine falls on them alike. The service has its guard on.
pub fn layers(_: &Site) {
    let site = Site::with(Router::new().route("/small", get(page(5_000))).route("/large", get(page(10_000_000))));
    let (cli, runtime) = (Cli::new(), tokio::runtime::Runtime::new().unwrap());
    let loader = Loader::builder().state_dir(cli.path("library")).proxy(Upstream::Direct).build().unwrap();
    let server = Server::start(&["--allow-address", &site.address().to_string()]);
    let mut python = Command::new("python3");
    // `scripts/bench` unpacks the wheel there.
    python.args(["-c", PYTHON]).env("PYTHONPATH", binary().with_file_name("python")).current_dir(cli.path(""));
    let mut python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut python_times = BufReader::new(python.stdout.take().unwrap()).lines();

    for (name, path, aim) in [("small page", "small", "under 5 ms"), ("10 MB", "large", "under 10%")] {
        let url = site.url(path);
        let mut times = [const { Vec::new() }; 3];
        let begun = Instant::now();
        while times[0].len() < ROUNDS && begun.elapsed() < LONGEST {
            let start = Instant::now();
            let result = runtime.block_on(loader.fetch(&url, &Options::default()));
            times[0].push(since(start));
            assert!(result.complete && result.html.unwrap().contains("The end"));

            let start = Instant::now();
            let answer = server.post(&json!({ "url": url }));
            times[1].push(since(start));
            assert!(answer.body.contains(r#""complete":true"#) && answer.body.contains("The end"));

            writeln!(python.stdin.as_ref().unwrap(), "{url}").unwrap();
            times[2].push(python_times.next().expect("Python has the package").unwrap().parse().unwrap());
        }
        let [library, service, package] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        });
        for (layer, time) in [("the service", service), ("Python", package)] {
            let added = time - library;
            let figure = format!("{added:+.2} ms, {:+.1}% of {library:.1} ms", 100.0 * added / library);
            line(&format!("Added by {layer}, {name}"), &figure, aim);
        }
    }
    assert!(python.wait().unwrap().success());
}
