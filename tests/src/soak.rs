//! A long mixed batch with hostile pages in it, while Chrome is killed again and again.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde_json::Value;

use crate::mix::{MIXED, Mix, is_whole};
use crate::{Cli, Meter, Process};

/// One page in this many is hostile.
const HOSTILE_EVERY: usize = 20;

pub struct Soak {
    pub pages: usize,
    pub kills: usize,
    pub hostile: &'static [&'static str],
    /// The deadline of each page, which every hostile one uses up.
    pub timeout: Duration,
}

pub struct Report {
    pub faults: Vec<String>,
    pub kills: usize,
    /// The median memory of the whole process tree over each tenth of the run, in MB.
    pub tenths: Vec<u64>,
    /// Its lowest decile, which a leak raises and a greedy page does not.
    pub floors: Vec<u64>,
    pub elapsed: Duration,
}

impl Soak {
    pub fn run(&self) -> Report {
        let mix = Mix::new(20);
        let is_hostile = |index: usize| index % HOSTILE_EVERY == HOSTILE_EVERY / 2;
        let mut urls = mix.urls(self.pages, MIXED);
        for (turn, index) in (0..self.pages).filter(|&index| is_hostile(index)).enumerate() {
            urls[index] = mix.url(self.hostile[turn % self.hostile.len()], index + turn);
        }
        let cli = Cli::new();
        cli.write("urls.txt", urls.join("\n"));
        let timeout = self.timeout.as_secs().to_string();
        let started = Instant::now();
        let mut command = cli.command(&["fetch", "--input", "urls.txt", "--timeout", &timeout]);
        let mut child = command.stdout(Stdio::piped()).spawn().expect("domloader starts");
        let (process, meter) = (Process(child.id()), Meter::start(Process(child.id())));

        let (mut answers, mut faults) = (vec![0; self.pages], Vec::new());
        let (mut kills, mut answered, mut family) = (0, 0, Vec::new());
        // Spread over the whole run, so that no part of it has a younger Chrome than another.
        let stride = (self.pages / (self.kills + 1)).max(1);
        for line in BufReader::new(child.stdout.take().unwrap()).lines() {
            let mut result: Value = serde_json::from_str(&line.unwrap()).unwrap();
            let index = result["line"].as_u64().unwrap() as usize - 1;
            answers[index] += 1;
            let is_good = is_whole(&urls[index], result["html"].take().as_str().unwrap_or_default());
            if if is_hostile(index) { result["complete"] == true } else { !is_good || result["complete"] != true } {
                faults.push(format!("wrong result (rows whole: {is_good}): {result}"));
            }
            answered += 1;
            if kills < self.kills && answered >= (kills + 1) * stride && result["tier"] == "headless" {
                family.extend(process.descendants());
                kills += usize::from(process.kill_chrome());
            }
        }
        let samples = meter.stop();
        child.wait().unwrap();
        let elapsed = started.elapsed();
        let miscounted = answers.iter().zip(&urls).filter(|&(&count, _)| count != 1);
        faults.extend(miscounted.map(|(count, url)| format!("{url} was answered {count} times")));
        let gone = (0..50).any(|_| {
            thread::sleep(Duration::from_millis(100));
            !family.iter().any(Process::is_running)
        });
        faults.extend((!gone).then(|| "a process of a killed Chrome is still running".to_owned()));
        let tenth = |index: usize, quantile: f64| {
            let mut part = samples[samples.len() * index / 10..samples.len() * (index + 1) / 10].to_vec();
            part.sort();
            part.get((part.len() as f64 * quantile) as usize).map_or(0, |kb| kb / 1024)
        };
        let [tenths, floors] = [0.5, 0.1].map(|quantile| (0..10).map(|index| tenth(index, quantile)).collect());
        Report { faults, kills, tenths, floors, elapsed }
    }
}

impl Report {
    /// Memory over the last tenth, as a multiple of that over the second.
    pub fn growth(&self) -> f64 {
        self.tenths[9] as f64 / self.tenths[1] as f64
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.faults.iter().try_for_each(|fault| writeln!(out, "{fault}"))?;
        writeln!(out, "{} faults, Chrome killed {} times, {:.0?}", self.faults.len(), self.kills, self.elapsed)?;
        writeln!(out, "lowest MB by tenth: {:?}", self.floors)?;
        write!(out, "median MB by tenth: {:?}; the last is {:.2}x the second", self.tenths, self.growth())
    }
}
