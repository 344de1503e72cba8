//! Many URLs: read as they come, answered as they finish, exactly once each.

use std::collections::{BTreeMap, HashSet};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::{JoinError, JoinSet};

use super::display::Display;
use super::intake::{Intake, Task};
use super::job::Job;
use super::list::{Entry, Source};
use super::sink::{Sink, Written};
use super::{Exit, say};
use crate::{Error, FetchResult, joined, target};

/// Fetches begun and not yet written. Most wait for a slot, and HTTP ones overtake those that wait for a browser.
const BACKLOG: usize = 256;
/// With more fetches than this under way, results are left to gather for `GATHERING` before they are written.
const BUSY: usize = 32;
const GATHERING: Duration = Duration::from_millis(1);
/// Distinct warnings that are printed; the results hold them all.
const WARNINGS_SHOWN: usize = 20;

pub async fn run(
    job: &Arc<Job>,
    source: Source,
    open_sink: impl FnOnce() -> Result<Sink, Error>,
    interruption: impl Future<Output = Exit>,
) -> Result<Exit, Error> {
    let intake = Intake::new(job.clone(), &source)?;
    let mut batch = Batch { sink: open_sink()?, display: Display::for_batch(), tally: Tally::default() };
    let counted = source.clone();
    // How many pages an index leads to is not known beforehand.
    let count = |count, entry: Result<Entry, _>| entry.ok().filter(|entry| !entry.is_sitemap).map(|_| count + 1);
    batch.display.expect(move || counted.preview()?.ok()?.try_fold(0, count));
    let mut entries = intake.start(source);

    let started = Instant::now();
    let mut interruption = pin!(interruption);
    let mut fetches = JoinSet::new();
    let mut is_reading = true;
    let mut ending = None;
    while is_reading || !fetches.is_empty() {
        tokio::select! {
            biased;
            Some(finished) = next_finished(&mut fetches) => {
                let (line, result) = joined(finished).await;
                if batch.answer(line, result)? == Written::ReaderGone {
                    return Ok(batch.tally.exit());
                }
            }
            exit = &mut interruption => {
                ending = Some(Ok(exit));
                break;
            }
            entry = entries.recv(), if is_reading && fetches.len() < BACKLOG => match entry {
                Some(Ok(task)) if batch.skips(&task.url) => {}
                Some(Ok(Task { line, url, admitted })) => {
                    let job = job.clone();
                    fetches.spawn(async move {
                        match admitted {
                            Ok(()) => (line, job.fetch(&url, None).await),
                            Err(error) => (line, FetchResult::failed(target::shown(&url), error)),
                        }
                    });
                }
                // What was begun is still answered.
                Some(Err(error)) => (is_reading, ending) = (false, Some(Err(error))),
                None => is_reading = false,
            },
        }
    }
    fetches.shutdown().await;
    let Batch { sink, display, tally } = batch;
    drop(display);
    let finished = sink.finish(ending.is_none());
    if ending.is_none() && tally.is_empty() {
        say("warning", "the list holds no URLs");
    }
    let label = if ending.is_some() { "stopped" } else { "done" };
    say(label, &format!("{} in {:.1} s", tally.summary(), started.elapsed().as_secs_f32()));
    finished?;
    ending.unwrap_or(Ok(tally.exit()))
}

/// To wake this thread, the list's reader and the output's for each result would cost more than a small page does.
async fn next_finished<T: 'static>(fetches: &mut JoinSet<T>) -> Option<Result<T, JoinError>> {
    if let Some(finished) = fetches.try_join_next() {
        return Some(finished);
    }
    if fetches.len() > BUSY {
        tokio::time::sleep(GATHERING).await;
    }
    fetches.join_next().await
}

struct Batch {
    sink: Sink,
    display: Display,
    tally: Tally,
}

impl Batch {
    fn skips(&mut self, url: &str) -> bool {
        let Some(is_complete) = self.sink.take_done(&target::shown(url)) else { return false };
        self.tally.skipped += 1;
        self.tally.skipped_partial |= !is_complete;
        self.display.skip();
        true
    }

    fn answer(&mut self, line: u64, result: FetchResult) -> Result<Written, Error> {
        self.tally.add(&result);
        let written = self.display.suspend(|| {
            for warning in &result.warnings {
                if self.tally.warnings.len() < WARNINGS_SHOWN && self.tally.warnings.insert(warning.clone()) {
                    say("warning", warning);
                }
            }
            self.sink.write(line, result)
        });
        self.display.advance(|| self.tally.outcomes());
        written
    }
}

#[derive(Default)]
struct Tally {
    complete: u64,
    partial: BTreeMap<&'static str, u64>,
    failed: BTreeMap<&'static str, u64>,
    tiers: BTreeMap<&'static str, u64>,
    skipped: u64,
    skipped_partial: bool,
    warnings: HashSet<String>,
}

impl Tally {
    fn add(&mut self, result: &FetchResult) {
        match (&result.error, result.stop_reason.filter(|_| !result.complete)) {
            (Some(error), _) => *self.failed.entry(error.kind.name()).or_default() += 1,
            (None, Some(reason)) => *self.partial.entry(reason.name()).or_default() += 1,
            (None, None) => self.complete += 1,
        }
        if let Some(tier) = result.tier {
            *self.tiers.entry(tier.name()).or_default() += 1;
        }
    }

    fn is_empty(&self) -> bool {
        self.complete + self.skipped == 0 && self.partial.is_empty() && self.failed.is_empty()
    }

    fn exit(&self) -> Exit {
        match (self.failed.is_empty(), self.partial.is_empty() && !self.skipped_partial) {
            (false, _) => Exit::Failed,
            (true, false) => Exit::Partial,
            (true, true) => Exit::Complete,
        }
    }

    fn outcomes(&self) -> String {
        let mut text = format!("{} complete", self.complete);
        for (name, counts) in [("partial", &self.partial), ("failed", &self.failed)] {
            if !counts.is_empty() {
                text += &format!(", {} {name} ({})", counts.values().sum::<u64>(), listed(counts));
            }
        }
        if self.skipped > 0 {
            text += &format!(", {} already done", self.skipped);
        }
        text
    }

    fn summary(&self) -> String {
        if self.tiers.is_empty() { self.outcomes() } else { format!("{}; {}", self.outcomes(), listed(&self.tiers)) }
    }
}

fn listed(counts: &BTreeMap<&str, u64>) -> String {
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}
