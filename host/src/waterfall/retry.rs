//! When to try again, which is the same on every tier.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::fetch::Fetch;

pub(super) fn is_transient(status: u16) -> bool {
    matches!(status, 408 | 425 | 429 | 500 | 502..=504 | 520..=524)
}

impl Fetch {
    /// Waits after the failure of try number `attempt`, and says whether another may follow. `asked` is `Retry-After`.
    pub(super) async fn wait_to_retry(&self, attempt: u32, status: Option<u16>, asked: Option<Duration>) -> bool {
        let delay = asked.unwrap_or_else(|| backoff(attempt));
        let fits = delay < self.clock.remaining();
        let tries_again = fits && attempt < self.options.retries;
        if asked.is_some() && status.is_some() || status == Some(429) && tries_again {
            self.host.pause(delay);
        }
        if tries_again {
            self.log(|| format!("trying again in {delay:?}"));
            tokio::time::sleep(delay).await;
        }
        tries_again
    }
}

/// The wait after the failure of this try, counted from 0. Jitter keeps neighbours from coming back together.
fn backoff(attempt: u32) -> Duration {
    let jitter = RandomState::new().hash_one(attempt) % 100;
    Duration::from_millis((200 + jitter) * 3_u64.pow(attempt.min(4)))
}
