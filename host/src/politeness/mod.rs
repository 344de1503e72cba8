//! Going easy on each host: how many pages at once, how often, and what its robots.txt allows.

mod robots;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use domloader_core::site;
pub(crate) use robots::Robots;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use url::Url;

use crate::clock::Clock;
use crate::{lock, target};

/// Idle hosts are forgotten once there are this many.
const MAX_IDLE_HOSTS: usize = 4096;
const LONGEST_GAP: Duration = Duration::from_secs(3600);

/// Limits for each host. What is left unset has a modest default, except on loopback, where it has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Politeness {
    /// Pages loading at once.
    pub concurrency: Option<usize>,
    /// Pages begun in a second; 0 is no limit.
    pub rate: Option<f64>,
    pub respect_robots: bool,
}

impl Politeness {
    pub const CONCURRENCY: usize = 4;
    pub const RATE: f64 = 5.0;
}

pub(crate) struct Hosts {
    politeness: Politeness,
    known: Mutex<HashMap<String, Arc<Host>>>,
}

pub(crate) struct Host {
    slots: Arc<Semaphore>,
    /// One fewer than `slots`, so that HTTP fetches never queue behind browser ones.
    browser_share: Arc<Semaphore>,
    pace: Mutex<Pace>,
}

struct Pace {
    gap: Duration,
    next_turn: Instant,
    paused_until: Instant,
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
            let (slots, rate) =
                if target::is_loopback(url) { (usize::MAX, 0.0) } else { (Politeness::CONCURRENCY, Politeness::RATE) };
            let slots = self.politeness.concurrency.unwrap_or(slots).clamp(1, Semaphore::MAX_PERMITS);
            let gap = Duration::try_from_secs_f64(self.politeness.rate.unwrap_or(rate).recip()).unwrap_or_default();
            Arc::new(Host {
                slots: Arc::new(Semaphore::new(slots)),
                browser_share: Arc::new(Semaphore::new((slots - 1).max(1))),
                pace: Mutex::new(Pace { gap: gap.min(LONGEST_GAP), next_turn: now, paused_until: now }),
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
    pub async fn turn(&self, clock: &Clock) {
        loop {
            let turn = {
                let mut pace = lock(&self.pace);
                let turn = pace.next_turn.max(Instant::now());
                pace.next_turn = turn + pace.gap;
                turn
            };
            clock.queued_until(turn).await;
            if lock(&self.pace).paused_until <= Instant::now() {
                return;
            }
        }
    }

    /// Holds back every fetch, as the host asked of one.
    pub fn pause(&self, delay: Duration) {
        let mut pace = lock(&self.pace);
        pace.paused_until = pace.paused_until.max(Instant::now() + delay.min(LONGEST_GAP));
        pace.next_turn = pace.next_turn.max(pace.paused_until);
    }

    pub fn slow_to(&self, gap: Duration) {
        let mut pace = lock(&self.pace);
        pace.gap = pace.gap.max(gap.min(LONGEST_GAP));
    }
}

async fn acquire(semaphores: &[&Arc<Semaphore>]) -> Slot {
    let mut permits = Vec::with_capacity(semaphores.len());
    for &semaphore in semaphores {
        permits.extend(semaphore.clone().acquire_owned().await);
    }
    Slot { _permits: permits }
}
