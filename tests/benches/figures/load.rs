//! The service at its capacity, and at ten times that.

use std::thread;
use std::time::{Duration, Instant};

use domloader_tests::{Answer, Meter, Server, Site};
use serde_json::json;

use crate::line;
use crate::measure::since;

const TRIAL: Duration = Duration::from_secs(15);
const OVERLOAD: Duration = Duration::from_secs(60);
const DYNAMIC: &str = "shared/catalogue.html";

struct Bench {
    server: Server,
    url: String,
    at_once: usize,
}

impl Bench {
    /// A service with the guard on, which has fetched the page once.
    fn new(site: &Site, page: &str) -> Self {
        let at_once = 3 * cores();
        let (address, all) = (site.address().to_string(), at_once.to_string());
        let bench = Self {
            server: Server::start(&["--allow-address", &address, "--concurrency", &all]),
            url: site.url(page),
            at_once,
        };
        whole(bench.ask());
        bench
    }

    fn ask(&self) -> Answer {
        self.server.post(&json!({ "url": self.url }))
    }

    /// Pages a second with every slot kept busy, and the peak memory in MB.
    fn capacity(&self) -> (f64, u64) {
        let start = Instant::now();
        let work = || (0..).take_while(|_| start.elapsed() < TRIAL).map(|_| whole(self.ask())).count();
        let (pages, memory) = self.metered(|| {
            thread::scope(|scope| {
                let callers: Vec<_> = (0..self.at_once).map(|_| scope.spawn(work)).collect();
                callers.into_iter().map(|caller| caller.join().unwrap()).sum::<usize>()
            })
        });
        (pages as f64 / start.elapsed().as_secs_f64(), memory)
    }

    /// With the peak memory of the service and its Chrome, in MB.
    fn metered<T>(&self, work: impl FnOnce() -> T) -> (T, u64) {
        let meter = Meter::start(self.server.process());
        (work(), meter.stop().into_iter().max().unwrap_or(0) / 1024)
    }

    fn at_rest(&self) -> u64 {
        thread::sleep(Duration::from_secs(2));
        self.metered(|| thread::sleep(Duration::from_secs(1))).1
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn whole(answer: Answer) {
    answer.fetched().complete().rows("li", 1..=30);
}

/// The fixture site and the callers run on the same cores, so the rates are on the low side.
pub fn sizing(site: &Site) {
    for (tier, page) in [("in Chrome", DYNAMIC), ("over HTTP", "shared/list.html?rows=30")] {
        let bench = Bench::new(site, page);
        let rest = bench.at_rest();
        let (rate, peak) = bench.capacity();
        line(&format!("Pages a minute a core, {tier}"), &format!("{:.0}", rate * 60.0 / cores() as f64), "");
        let each = peak.saturating_sub(rest) as f64 / bench.at_once as f64;
        line(&format!("Memory, {tier}"), &format!("{rest} MB at rest, {each:.1} MB a page"), "");
    }
}

pub fn overload(site: &Site) {
    let bench = Bench::new(site, DYNAMIC);
    let (rate, usual) = bench.capacity();
    let (start, gap) = (Instant::now(), Duration::from_secs_f64(0.1 / rate));
    // Any answer but a whole page or a 429 that says when to return fails the benchmark.
    let is_served = || match bench.ask() {
        answer if answer.status == 429 => answer.header("retry-after").map(|_| false).expect("Retry-After"),
        answer => {
            whole(answer);
            true
        }
    };
    let (outcomes, peak) = bench.metered(|| {
        thread::scope(|scope| {
            let moments = (0..).map(|number| gap * number).take_while(|moment| *moment < OVERLOAD);
            let call_at = |moment: Duration| {
                thread::sleep(moment.saturating_sub(start.elapsed()));
                scope.spawn(is_served)
            };
            let calls: Vec<_> = moments.map(call_at).collect();
            calls.into_iter().map(|call| call.join().unwrap()).collect::<Vec<_>>()
        })
    });
    let drained = since(start + OVERLOAD) / 1000.0;
    let served = outcomes.iter().filter(|served| **served).count();
    let answers = format!("{served} whole, {} told to retry, 0 lost", outcomes.len() - served);
    line(&format!("A minute at ten times {rate:.1} pages a second"), &answers, "all answered");
    line("Peak memory under that load", &format!("{peak} MB, against {usual} MB at capacity"), "bounded");
    let (after, _) = bench.capacity();
    line("Recovery", &format!("empty in {drained:.0} s, then {after:.1} pages a second"), "as before");
}
