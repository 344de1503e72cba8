//! Going easy on each host: how many pages at once, how often, and what its robots.txt allows.

mod robots;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use domloader_core::pace::{self, Limits, Turns};
use domloader_core::site;
pub(crate) use robots::Robots;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::Url;

use crate::clock::Clock;
use crate::{Error, ErrorKind, lock, target};

/// Idle hosts are forgotten once there are this many.
const MAX_IDLE_HOSTS: usize = 4096;
const LONGEST_GAP: Duration = Duration::from_secs(3600);
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);
/// A fetch waits out a pause of up to this long. Beyond it, it fails at once rather than seem to hang.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// Limits for each host. What is left unset has a modest default, except on loopback, where it has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Politeness {
    /// Pages loading at once, and requests at once that their presses and scrolls cause.
    pub concurrency: Option<usize>,
    /// Pages begun in a second, and such requests after a burst; 0 is no limit.
    pub rate: Option<f64>,
    pub respect_robots: bool,
}

impl Politeness {
    pub const CONCURRENCY: usize = pace::CONCURRENCY;
    pub const RATE: f64 = pace::RATE;
}

pub(crate) struct Hosts {
    politeness: Politeness,
    known: Mutex<HashMap<String, Arc<Host>>>,
}

pub(crate) struct Host {
    slots: Arc<Semaphore>,
    /// One fewer than `slots`, so that HTTP fetches never queue behind browser ones.
    browser_share: Arc<Semaphore>,
    /// For the requests that our acts cause in pages; none if there is no limit.
    requests: Option<Arc<Semaphore>>,
    pace: Mutex<Pace>,
}

struct Pace {
    gap: Duration,
    next_turn: Instant,
    paused_until: Instant,
    /// Those of requests in pages, counted from `since`.
    turns: Turns,
    since: Instant,
}

/// The right to load a page, which lasts until it is dropped.
pub(crate) struct Slot {
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Hosts {
    pub fn new(politeness: Politeness) -> Self {
        Self { politeness, known: Mutex::default() }
    }

    pub fn get(&self, url: &Url) -> Arc<Host> {
        let mut known = lock(&self.known);
        let now = Instant::now();
        if known.len() >= MAX_IDLE_HOSTS {
            known.retain(|_, host| Arc::strong_count(host) > 1 || lock(&host.pace).next_turn > now);
        }
        let new = || {
            let concurrency = self.politeness.concurrency.map(|limit| limit.try_into().unwrap_or(u32::MAX));
            let (limits, is_loopback) = (Limits { concurrency, rate: self.politeness.rate }, target::is_loopback(url));
            let slots = limits.concurrency(is_loopback).min(Semaphore::MAX_PERMITS);
            let gap = Duration::try_from_secs_f64(limits.gap_ms(is_loopback) / 1000.0).unwrap_or(LONGEST_GAP);
            Arc::new(Host {
                slots: Arc::new(Semaphore::new(slots)),
                browser_share: Arc::new(Semaphore::new((slots - 1).max(1))),
                requests: (slots < Semaphore::MAX_PERMITS).then(|| Arc::new(Semaphore::new(slots))),
                pace: Mutex::new(Pace {
                    gap: gap.min(LONGEST_GAP),
                    next_turn: now,
                    paused_until: now,
                    turns: Turns::default(),
                    since: now,
                }),
            })
        };
        known.entry(site::domain(url)).or_insert_with(new).clone()
    }
}

impl Host {
    /// The host's permit comes first, so that nobody holds one of the `shared` ones while a single host is busy.
    pub async fn http_slot(&self, shared: &Arc<Semaphore>) -> Slot {
        acquire(&[&self.slots, shared]).await
    }

    pub async fn browser_slot(&self, shared: &Arc<Semaphore>) -> Slot {
        acquire(&[&self.browser_share, &self.slots, shared]).await
    }

    /// A further slot, if nobody is waiting for it.
    pub fn spare_slot(&self, shared: &Arc<Semaphore>) -> Option<Slot> {
        let permits = [&self.slots, shared].into_iter().map(|slots| slots.clone().try_acquire_owned().ok());
        Some(Slot { _permits: permits.collect::<Option<_>>()? })
    }

    /// Waits until the next page may begin.
    pub async fn turn(&self, clock: &Clock) -> Result<(), Error> {
        loop {
            if let Some(pause) = self.pause_left().filter(|pause| *pause > LONGEST_WAIT) {
                return Err(paused(pause));
            }
            let turn = {
                let mut pace = lock(&self.pace);
                let turn = pace.next_turn.max(Instant::now());
                pace.next_turn = turn + pace.gap;
                turn
            };
            clock.queued_until(turn).await;
            if self.pause_left().is_none() {
                return Ok(());
            }
        }
    }

    /// Whether a request in a page may have to wait at all.
    pub fn limits_requests(&self) -> bool {
        self.requests.is_some() || self.pause_left().is_some() || !lock(&self.pace).gap.is_zero()
    }

    /// Waits until a request that one of our acts caused may leave, and gives its place among those under way. The
    /// wait for the rate is given back to `clock`.
    pub async fn request_turn(&self, clock: Option<&Clock>) -> Option<OwnedSemaphorePermit> {
        let place = match &self.requests {
            Some(requests) => requests.clone().acquire_owned().await.ok(),
            None => None,
        };
        let turn = {
            let pace = &mut *lock(&self.pace);
            let ms = |duration: Duration| duration.as_secs_f64() * 1000.0;
            pace.since + Duration::from_secs_f64(pace.turns.take(ms(pace.since.elapsed()), ms(pace.gap)) / 1000.0)
        };
        match clock {
            Some(clock) => clock.queued_until(turn).await,
            None => tokio::time::sleep_until(turn).await,
        }
        place
    }

    /// What is left of the pause that the host asked for.
    pub fn pause_left(&self) -> Option<Duration> {
        lock(&self.pace).paused_until.checked_duration_since(Instant::now()).filter(|left| !left.is_zero())
    }

    /// Holds back every fetch, as the host asked of one.
    pub fn pause(&self, delay: Duration) {
        let mut pace = lock(&self.pace);
        pace.paused_until = pace.paused_until.max(Instant::now() + delay.min(LONGEST_PAUSE));
        pace.next_turn = pace.next_turn.max(pace.paused_until);
    }

    pub fn slow_to(&self, gap: Duration) {
        let mut pace = lock(&self.pace);
        pace.gap = pace.gap.max(gap.min(LONGEST_GAP));
    }
}

pub(crate) fn paused(left: Duration) -> Error {
    let message = format!("the site has asked for a pause (Retry-After), of which {} s are left", left.as_secs() + 1);
    Error::new(ErrorKind::Timeout, message)
}

async fn acquire(semaphores: &[&Arc<Semaphore>]) -> Slot {
    let mut permits = Vec::with_capacity(semaphores.len());
    for &semaphore in semaphores {
        permits.extend(semaphore.clone().acquire_owned().await);
    }
    Slot { _permits: permits }
}
