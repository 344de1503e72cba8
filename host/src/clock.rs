//! The deadline of one fetch, which stands still while the fetch is in a queue.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::lock;

/// Keeps arithmetic on instants from overflowing.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct Clock(Mutex<State>);

struct State {
    deadline: Instant,
    /// Waits may overlap, and the time before this instant has been given back already.
    refunded_until: Instant,
}

impl Clock {
    pub fn new(timeout: Duration) -> Self {
        let now = Instant::now();
        Self(Mutex::new(State { deadline: now + timeout.min(LONGEST), refunded_until: now }))
    }

    pub fn deadline(&self) -> Instant {
        lock(&self.0).deadline
    }

    pub fn remaining(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    /// Waits for something that is no fault of the page.
    pub async fn queued<T>(&self, wait: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let value = wait.await;
        self.refund_since(start);
        value
    }

    /// Waits for a turn at a known time.
    pub async fn queued_until(&self, turn: Instant) {
        let now = Instant::now();
        if turn > now {
            self.refund(now, turn);
            sleep_until(turn).await;
        }
    }

    /// Gives back time that turned out to be lost through no fault of the page.
    pub fn refund_since(&self, start: Instant) {
        self.refund(start, Instant::now());
    }

    fn refund(&self, from: Instant, to: Instant) {
        let state = &mut *lock(&self.0);
        state.deadline += to.saturating_duration_since(from.max(state.refunded_until));
        state.refunded_until = state.refunded_until.max(to);
    }
}
