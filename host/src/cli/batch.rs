//! Many URLs: read as they come, answered as they finish, exactly once each.

use std::collections::{BTreeMap, HashSet};
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use url::Origin;

use super::display::Display;
use super::fetch::Job;
use super::list::{Entry, Source};
use super::sink::{Sink, Written};
use super::{Exit, say, usage};
use crate::identity::Identity;
use crate::target::{self, Target};
use crate::{Error, FetchResult, joined};

/// Fetches begun and not yet written. Most wait for a slot, and HTTP ones overtake those that wait for a browser.
const BACKLOG: usize = 256;
/// Distinct warnings that are printed; the results hold them all.
const WARNINGS_SHOWN: usize = 20;

pub async fn run(
    job: &Arc<Job>,
    source: Source,
    open_sink: impl FnOnce() -> Result<Sink, Error>,
    interruption: impl Future<Output = Exit>,
) -> Result<Exit, Error> {
    let mut scope = Scope::of(&job.options.identity);
    if scope.header.is_some() && source.can_be_reread() {
        source.entries()?.try_for_each(|entry| scope.admit(&entry?.url))?;
    }
    let mut batch = Batch { sink: open_sink()?, display: Display::for_batch(), tally: Tally::default() };
    let counted = source.can_be_reread().then(|| source.clone());
    batch.display.expect(move || Some(counted?.entries().ok()?.count() as u64));
    let mut entries = read_ahead(source);

    let started = Instant::now();
    let mut interruption = pin!(interruption);
    let mut fetches = JoinSet::new();
    let mut is_reading = true;
    let mut ending = None;
    while is_reading || !fetches.is_empty() {
        tokio::select! {
            biased;
            Some(finished) = fetches.join_next() => {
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
                Some(Ok(entry)) if batch.skips(&entry) => {}
                Some(Ok(Entry { line, url })) => {
                    let (job, admitted) = (job.clone(), scope.admit(&url));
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
    let label = if ending.is_some() { "stopped" } else { "done" };
    say(label, &format!("{} in {:.1} s", tally.summary(), started.elapsed().as_secs_f32()));
    finished?;
    ending.unwrap_or(Ok(tally.exit()))
}

/// Reading blocks, so it has a thread, which the channel holds back.
fn read_ahead(source: Source) -> mpsc::Receiver<Result<Entry, Error>> {
    let (sender, receiver) = mpsc::channel(64);
    std::thread::spawn(move || match source.entries() {
        Ok(mut entries) => _ = entries.try_for_each(|entry| sender.blocking_send(entry)),
        Err(error) => _ = sender.blocking_send(Err(error)),
    });
    receiver
}

struct Batch {
    sink: Sink,
    display: Display,
    tally: Tally,
}

impl Batch {
    fn skips(&mut self, entry: &Entry) -> bool {
        let Some(is_complete) = self.sink.take_done(&target::shown(&entry.url)) else { return false };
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

/// Keeps a credential that names no origin from going to every origin of a list.
struct Scope {
    header: Option<String>,
    origin: Option<Origin>,
}

impl Scope {
    fn of(identity: &Identity) -> Self {
        let loose = identity.headers.iter().find(|header| header.origin.is_none() && header.is_credential());
        Self { header: loose.map(|header| header.name.clone()), origin: None }
    }

    fn admit(&mut self, url: &str) -> Result<(), Error> {
        let Some((name, Ok(target))) = self.header.as_ref().map(|name| (name, Target::parse(url))) else {
            return Ok(());
        };
        let origin = target.url.origin();
        let first = self.origin.get_or_insert_with(|| origin.clone());
        if *first == origin {
            return Ok(());
        }
        let (first, other) = (first.ascii_serialization(), origin.ascii_serialization());
        Err(usage(format!(
            "the list has both {first} and {other}, so say which the {name} header is for: --header '{first} {name}: …'"
        )))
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
