//! One Chrome, and its idle tabs. A new context and its process cost several times what a page does, so a tab is wiped
//! and kept for the next fetch, if possible of the same site.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::chrome::{Chrome, Launch, Mode};
use super::context::Context;
use super::events::Watched;
use super::tab::Tab;
use super::wipe::wipe;
use crate::identity::Identity;
use crate::politeness::Host;
use crate::{Error, lock};

/// A long-lived Chrome grows, so after this many visits the next goes to a new one.
const VISITS_PER_CHROME: u32 = 500;
const MOST_IDLE: usize = 24;
/// A tab that nobody has wanted for this long gives its memory back, and what it has cached goes no staler.
const LONGEST_IDLE: Duration = Duration::from_secs(20);
/// A page that holds up its wipe for this long is frozen.
const LONGEST_WIPE: Duration = Duration::from_secs(2);
/// Opening a tab keeps both cores busy, so the result gets a head start.
const RESULT_FIRST: Duration = Duration::from_millis(5);
const FAREWELL_TIME: Duration = Duration::from_secs(5);

pub struct Pool {
    mode: Mode,
    pub launch: Launch,
    /// With the number of visits that it has had.
    chrome: tokio::sync::Mutex<Option<(Arc<Chrome>, u32)>>,
    /// The oldest first.
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    /// Whose tab it was; none for one that has had no page.
    user: Option<User>,
    /// Done once it has been wiped or opened.
    tab: JoinHandle<Option<Tab>>,
}

#[derive(Clone)]
pub struct User {
    /// A tab changes its process for another site, and so loses its compiled code.
    pub site: String,
    pub host: Weak<Host>,
    pub identity: Arc<Identity>,
}

impl User {
    /// Whether a fetch from its host is under way or waiting. One reference is that of the table of hosts.
    fn is_expected(&self) -> bool {
        self.host.strong_count() > 1
    }
}

impl Pool {
    pub fn new(mode: Mode, launch: Launch) -> Arc<Self> {
        Arc::new(Self { mode, launch, chrome: tokio::sync::Mutex::default(), idle: Mutex::default() })
    }

    /// A tab that is ready for a page of this user's.
    pub async fn take(self: &Arc<Self>, user: &User) -> Result<Tab, Error> {
        let chrome = self.chrome(1).await?;
        let mut kept = None;
        while kept.is_none()
            && let Some(idle) = self.take_idle(user)
        {
            kept = idle.tab.await.ok().flatten().filter(|tab| Arc::ptr_eq(&tab.context.chrome, &chrome));
        }
        let mut tab = match kept {
            Some(tab) => tab,
            None => Tab::open(Context::open(chrome, user.identity.has_storage()).await?).await?,
        };
        tab.set_cookies(&user.identity).await;
        tab.assume(&user.identity);
        Ok(tab)
    }

    /// One of the same site, or else a new one, or else one whose own site is not waiting for it.
    fn take_idle(&self, user: &User) -> Option<Idle> {
        let mut idle = lock(&self.idle);
        let is_full = idle.len() >= MOST_IDLE;
        let rank = |idle: &Idle| match &idle.user {
            None => Some(1),
            Some(last) if last.identity != user.identity => None,
            Some(last) if last.site == user.site => Some(0),
            Some(last) => (is_full || !last.is_expected()).then_some(2),
        };
        let (_, at) = idle.iter().enumerate().filter_map(|(at, idle)| Some((rank(idle)?, at))).min()?;
        Some(idle.remove(at))
    }

    /// Takes back the tab of a visit that has ended by itself. Without one, a new tab is made ready.
    pub fn retire(self: &Arc<Self>, used: Option<Watched>, user: User) {
        // A person's own Chrome gets no idle window.
        let Some(watched) = used.filter(|_| self.launch.cdp.is_none()) else { return self.warm() };
        let pool = self.clone();
        self.keep(Some(user), async move {
            let wiped = timeout(LONGEST_WIPE, wipe(watched)).await.ok().flatten();
            wiped.is_none().then(|| pool.warm());
            wiped
        });
        let (pool, id) = (Arc::downgrade(self), lock(&self.idle).last().map(|idle| idle.tab.id()));
        tokio::spawn(async move {
            sleep(LONGEST_IDLE).await;
            let Some(pool) = pool.upgrade() else { return };
            if lock(&pool.idle).extract_if(.., |idle| Some(idle.tab.id()) == id).count() > 0 {
                pool.warm();
            }
        });
    }

    /// Starts Chrome and opens a tab in the background, unless there is one that has had no page.
    pub fn warm(self: &Arc<Self>) {
        if self.launch.cdp.is_none() && lock(&self.idle).iter().all(|idle| idle.user.is_some()) {
            let pool = self.clone();
            self.keep(None, async move {
                let chrome = pool.chrome(0).await.ok()?;
                sleep(RESULT_FIRST).await;
                Tab::open(Context::open(chrome, false).await.ok()?).await.ok()
            });
        }
    }

    fn keep(&self, user: Option<User>, tab: impl Future<Output = Option<Tab>> + Send + 'static) {
        let mut idle = lock(&self.idle);
        if idle.len() >= MOST_IDLE {
            idle.remove(0);
        }
        idle.push(Idle { user, tab: tokio::spawn(tab) });
    }

    /// The Chrome for so many further `visits`.
    async fn chrome(&self, visits: u32) -> Result<Arc<Chrome>, Error> {
        let mut current = self.chrome.lock().await;
        let is_usable = |(chrome, had): &(Arc<Chrome>, u32)| chrome.session.is_open() && *had < VISITS_PER_CHROME;
        let (chrome, had) = match current.take().filter(is_usable) {
            Some(usable) => usable,
            None => (Arc::new(Chrome::start(self.mode, &self.launch).await?), 0),
        };
        *current = Some((chrome.clone(), had + visits));
        Ok(chrome)
    }

    pub async fn close(&self) {
        // A wipe that fails opens another tab.
        let next = || lock(&self.idle).pop();
        while let Some(Idle { tab, .. }) = next() {
            tab.abort();
            tab.await.ok();
        }
        let chrome = self.chrome.lock().await.take();
        // The reply shows that a person's Chrome has had the commands that close our tabs.
        if let Some((chrome, _)) = chrome.filter(|(chrome, _)| chrome.is_the_users()) {
            timeout(FAREWELL_TIME, chrome.session.call(GetVersionParams::default())).await.ok();
        }
    }
}
