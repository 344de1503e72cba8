//! Of many pages of one kind that begin together, the first finds out whether they need a browser, so that the others
//! are not each asked for on both tiers. Once a browser has won, the tier cache takes over.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::SetOnce;
use tokio::time::timeout;

use crate::lock;

/// The others do not wait longer than this for a slow first page.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

type DomainAndShape = (String, String);

#[derive(Default)]
pub(crate) struct Scouts(Mutex<HashMap<DomainAndShape, Weak<SetOnce<bool>>>>);

/// One fetch's part in that.
pub(super) struct Party {
    needs_browser: Arc<SetOnce<bool>>,
    is_scout: bool,
}

impl Scouts {
    pub(super) fn join(&self, domain: &str, shape: &str) -> Party {
        let mut parties = lock(&self.0);
        if parties.len() == parties.capacity() {
            parties.retain(|_, party| party.strong_count() > 0);
        }
        let known = parties.entry((domain.into(), shape.into())).or_default();
        let (is_scout, needs_browser) = known.upgrade().map_or_else(|| (true, Arc::default()), |found| (false, found));
        *known = Arc::downgrade(&needs_browser);
        Party { needs_browser, is_scout }
    }
}

impl Party {
    /// Whether the first page has turned out to need a browser.
    pub async fn needs_browser(&self) -> bool {
        !self.is_scout && timeout(LONGEST_WAIT, self.needs_browser.wait()).await.is_ok_and(|needs| *needs)
    }

    /// The first report holds.
    pub fn report(&self, needs_browser: bool) {
        self.needs_browser.set(needs_browser).ok();
    }
}
