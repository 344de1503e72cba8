//! How fast one host is asked. Times are milliseconds on any steady clock.

use serde::{Deserialize, Serialize};

/// Requests at once, and requests a second, for a host that is not on loopback.
pub const CONCURRENCY: usize = 4;
pub const RATE: f64 = 5.0;
/// A page asks for several things at once, so this many of its requests go before the rate applies.
const BURST: f64 = 20.0;

/// What the user asked for. What is unset has a default, except on loopback.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub concurrency: Option<u32>,
    /// 0 is no limit.
    pub rate: Option<f64>,
}

impl Limits {
    pub fn concurrency(&self, is_loopback: bool) -> usize {
        let usual = if is_loopback { usize::MAX } else { CONCURRENCY };
        self.concurrency.map_or(usual, |limit| limit.max(1) as usize)
    }

    /// The time between two requests.
    pub fn gap_ms(&self, is_loopback: bool) -> f64 {
        let rate = self.rate.unwrap_or(if is_loopback { 0.0 } else { RATE });
        if rate > 0.0 { 1000.0 / rate } else { 0.0 }
    }
}

/// The turns of the requests that our acts cause: a burst, and then one for each gap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turns {
    /// When the next would be, had there been no burst.
    next: f64,
}

impl Turns {
    /// How many turns could be taken at once.
    pub fn spare(&self, now: f64, gap_ms: f64) -> usize {
        if gap_ms > 0.0 { (BURST - (self.next - now).max(0.0) / gap_ms) as usize } else { usize::MAX }
    }

    /// Takes a turn, and gives its time.
    pub fn take(&mut self, now: f64, gap_ms: f64) -> f64 {
        let even = self.next.max(now);
        self.next = even + gap_ms;
        now.max(even - (BURST - 1.0) * gap_ms)
    }
}

/// `host` is a URL's, with or without its port.
pub fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |(name, _)| name);
    let is_address = name.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    name == "localhost" || name.ends_with(".localhost") || name == "[::1]" || is_address && name.starts_with("127.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_goes_at_once_and_is_earned_back() {
        let mut turns = Turns::default();
        let times: Vec<_> = (0..23).map(|_| turns.take(1000.0, 200.0)).collect();
        assert_eq!(times[19..], [1000.0, 1200.0, 1400.0, 1600.0]);
        assert!((0..20).all(|_| turns.take(60_000.0, 200.0) == 60_000.0));
    }

    #[test]
    fn only_loopback_has_no_limits() {
        assert!(
            ["localhost", "app.localhost:3000", "127.0.1.2:80", "[::1]", "[::1]:8080"].into_iter().all(is_loopback)
        );
        assert!(!["127.example.com", "10.0.0.1", "[::2]", "notlocalhost"].into_iter().any(is_loopback));
        let limits = Limits::default();
        assert_eq!((limits.gap_ms(true), limits.gap_ms(false), limits.concurrency(false)), (0.0, 200.0, 4));
    }
}
