//! What all the fetches of one loader share.

use std::sync::Arc;

use domloader_core::rules::Rules;
use tokio::sync::Semaphore;

use super::room::Room;
use super::scouts::Scouts;
use crate::browser::Browser;
use crate::http;
use crate::politeness::{Hosts, Robots};
use crate::proxy::Proxy;
use crate::state::{A3NodeStorage, Tiers};

pub(crate) struct Shared {
    pub client: http::Client,
    pub headless: Browser,
    pub headful: Browser,
    /// Whether the browser is the user's own.
    pub attached: bool,
    pub http_slots: Arc<Semaphore>,
    pub browser_slots: Arc<Semaphore>,
    pub room: Room,
    pub scouts: Scouts,
    pub hosts: Arc<Hosts>,
    pub robots: Option<Robots>,
    pub tiers: Tiers,
    pub recipes: A3NodeStorage,
    pub rules: Arc<Rules>,
    pub proxy: Option<Proxy>,
}
