//! The same pages through every interface.

use std::thread::sleep;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Bytes;
use axum::response::Html;
use axum::routing::get;
use domloader_tests::{Cli, Site, scene};

use crate::callers::{self, Caller, END};
use crate::line;
use crate::measure::{Job, median};

const LONGEST: Duration = Duration::from_secs(20);
/// For one interface to have its next tab ready before another is timed.
const REST: Duration = Duration::from_millis(400);

fn page(bytes: usize) -> Html<Bytes> {
    let row =
        "<li class=\"item\"><a href=\"/item\">Crème pot</a> <p>Made by hand, and finished with oil and wax.</p></li>\n";
    Html(format!("<!doctype html><title>Stock</title><ul>{}</ul><p>{END}", row.repeat(bytes / row.len())).into())
}

pub fn interfaces(_: &Site) {
    let site = Site::with(Router::new().route("/small", get(page(5_000))).route("/large", get(page(10_000_000))));
    let cli = Cli::new();
    let mut callers =
        [callers::library(&cli), callers::command_line(&cli), callers::service(&site), callers::python(&cli)];
    let mut compare = |name: &str, path: &str, rounds, rest| {
        let [library, others @ ..] = by_turns(&mut callers, &site.url(path), rounds, rest);
        line(&format!("Library, {name}"), &format!("{library:.2} ms"), "");
        for (interface, time) in ["Warm command line", "Service", "Python"].into_iter().zip(others) {
            let figure = format!("{time:.2} ms, {:+.1}%", 100.0 * (time - library) / library);
            line(&format!("{interface}, {name}"), &figure, "+5 ms or 10%");
        }
    };
    compare("static, 5 KB", "small", 201, Duration::ZERO);
    compare("static, 10 MB", "large", 31, Duration::ZERO);
    for rows in [300, 3_000] {
        let (name, path) = (format!("{rows} rows in Chrome"), format!("bench/directory.html?rows={rows}"));
        compare(&name, &path, 5, REST);
        let cold = Job::new(&site, &path, ".number", rows).time();
        line(&format!("Cold command line, {name}"), &format!("{cold:.0} ms"), "");
        let run = || scene("load", &site.url(&path), "").complete().rows(".number", 1..=rows)["elapsed_ms"].as_f64();
        line(&format!("Extension, {name}"), &format!("{:.0} ms", median(|| run().expect("a time"))), "");
    }
}

/// The median time of each. They take turns, so that a busy moment on the machine falls on them alike.
fn by_turns<const N: usize>(callers: &mut [Caller; N], url: &str, rounds: usize, rest: Duration) -> [f64; N] {
    let (mut times, begun) = ([const { Vec::new() }; N], Instant::now());
    while times[0].len() < 3 || times[0].len() < rounds && begun.elapsed() < LONGEST {
        for (caller, times) in callers.iter_mut().zip(&mut times) {
            times.push(caller(url));
            sleep(rest);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}
