//! What the steps of one fetch share.

use std::sync::Arc;

use domloader_core::site;
use url::Url;

use super::room::Seat;
use super::shared::Shared;
use crate::clock::Clock;
use crate::http::Session;
use crate::politeness::{Host, Slot};
use crate::target::Target;
use crate::{Error, ErrorKind, Options, lock};

pub(super) struct Fetch {
    pub shared: Arc<Shared>,
    pub options: Options,
    pub url: Url,
    pub domain: String,
    pub shape: String,
    pub host: Arc<Host>,
    pub session: Session,
    pub clock: Arc<Clock>,
    pub warnings: std::sync::Mutex<Vec<String>>,
    seat: Seat,
}

impl Fetch {
    pub fn new(shared: Arc<Shared>, Target { url, authorization, .. }: &Target, options: Options) -> Arc<Self> {
        Arc::new(Self {
            url: url.clone(),
            domain: site::domain(url),
            shape: site::shape(url),
            host: shared.hosts.get(url),
            session: Session::new(options.identity.bound_to(url, authorization.clone())),
            clock: Arc::new(Clock::new(options.timeout)),
            warnings: Default::default(),
            seat: Seat::default(),
            shared,
            options,
        })
    }

    /// Waits until there is memory for a page of this many bytes.
    pub async fn admit(&self, bytes: usize) {
        self.clock.queued(self.seat.take(&self.shared.room, bytes)).await;
    }

    pub async fn http_slot(&self) -> Slot {
        self.seat.leave().await;
        self.clock.queued(self.host.http_slot(&self.shared.http_slots)).await
    }

    pub async fn browser_slot(&self) -> Slot {
        self.seat.leave().await;
        self.clock.queued(self.host.browser_slot(&self.shared.browser_slots)).await
    }

    pub fn log(&self, text: impl FnOnce() -> String) {
        if self.options.steps.is_logging() {
            self.options.steps.log(text());
        }
    }

    pub fn warn(&self, text: String) {
        self.log(|| text.clone());
        lock(&self.warnings).push(text);
    }

    /// Behind our proxy a client sees only a closed connection, and the proxy knows why.
    pub fn proxy_failure(&self, url: &Url, error: &Error) -> Option<Error> {
        self.shared.proxy.as_ref().filter(|_| error.kind == ErrorKind::Connection)?.failure(url)
    }
}
