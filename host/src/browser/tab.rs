//! A tab, set up so that each of its documents gets the tracker and the agent.

use std::collections::HashSet;
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde_json::json;
use tokio::sync::mpsc;

use super::cdp::{Event, OfSession, Session, command};
use super::chrome::Launch;
use super::context::{Context, Created};
use super::intercept::Patterns;
use super::scripts::{AGENT, BINDING, FILL_STORAGE, TRACKER, WORLD};
use crate::Error;
use crate::identity::Identity;

pub struct Tab {
    pub session: Session,
    /// Also the id of its main frame.
    pub id: String,
    pub context: Arc<Context>,
    pub events: Option<mpsc::UnboundedReceiver<Event>>,
    /// Whom it has been set up to be, which cannot be undone.
    pub identity: Option<Arc<Identity>>,
    /// The documents and data that earlier visits may have left in its context's cache.
    pub cached: Arc<HashSet<String>>,
    pub visits: u32,
}

impl Tab {
    pub async fn open(context: Arc<Context>) -> Result<Self, Error> {
        let root = context.chrome.session.clone();
        let blank = command!(target::CreateTargetParams, { "url": "about:blank", "browserContextId": context.id, "newWindow": true });
        let id = root.ask::<Created>(blank).await?.id;
        let attach = command!(target::AttachToTargetParams, { "targetId": id, "flatten": true });
        // It is whole from here on, so that it is closed if the opening is cancelled.
        let mut tab =
            Self { session: root, id, context, events: None, identity: None, cached: Arc::default(), visits: 0 };
        tab.session = tab.session.with_id(tab.session.ask::<OfSession>(attach).await?.session_id.into());
        tab.events = Some(tab.session.events(tab.context.id.as_deref()));
        instrument(&tab.session, false);
        // A tab in the background gets neither frames nor observers' reports.
        tab.session.call(emulation::SetFocusEmulationEnabledParams::new(true)).await?;
        Ok(tab)
    }

    /// Gives its context the cookies of `identity`.
    pub async fn set_cookies(&self, identity: &Identity) {
        let cookies = identity.cookies.iter().map(|cookie| {
            // Chrome makes a cookie host-only when it is given by URL, and shares it when its domain has a dot.
            let scheme = if cookie.secure { "https" } else { "http" };
            let (key, place) = if cookie.host_only {
                ("url", format!("{scheme}://{}", cookie.domain))
            } else {
                ("domain", format!(".{}", cookie.domain))
            };
            let unscoped = command!(network::SetCookieParams, {
                "name": cookie.name, "value": cookie.value, key: place, "path": cookie.path,
                "secure": cookie.secure, "httpOnly": cookie.http_only, "expires": cookie.expires,
            });
            network::SetCookieParams { same_site: cookie.same_site.and_then(|name| name.parse().ok()), ..unscoped }
        });
        // One by one, so that a cookie which Chrome rejects does not cost the others.
        futures_util::future::join_all(cookies.map(|cookie| self.session.call(cookie))).await;
    }

    /// Makes it ready for a page that is fetched as `identity`.
    pub fn assume(&mut self, identity: &Arc<Identity>) {
        self.session.post(self.patterns(identity).command(false));
        if self.identity.replace(identity.clone()).is_none() {
            present_as(&self.session, identity);
        }
    }

    pub fn patterns(&self, identity: &Identity) -> Patterns {
        let (has_headers, has_relay) = (!identity.headers.is_empty(), self.launch().relay.is_some());
        Patterns { has_headers, has_relay, has_cache: !self.cached.is_empty() }
    }

    pub fn launch(&self) -> &Launch {
        &self.context.chrome.launch
    }

    pub fn close(&self) {
        self.context.chrome.session.post(target::CloseTargetParams::new(self.id.clone()));
    }

    pub fn bypass_service_workers(&self) {
        self.session.post(network::SetBypassServiceWorkerParams::new(true));
    }
}

/// Prepares a tab's session, or that of a frame in another process.
pub fn instrument(session: &Session, is_frame: bool) {
    session.post(page::EnableParams::default());
    session.post(runtime::EnableParams::default());
    session.post(command!(runtime::AddBindingParams, { "name": BINDING, "executionContextName": WORLD }));
    // A frame that needs no request, such as a `srcdoc`, has its document before we hear of it.
    session.post(
        command!(page::AddScriptToEvaluateOnNewDocumentParams, { "source": TRACKER, "runImmediately": is_frame }),
    );
    session.post(command!(page::AddScriptToEvaluateOnNewDocumentParams, { "source": AGENT, "worldName": WORLD, "runImmediately": is_frame }));
    session.post(
        command!(network::EnableParams, { "maxTotalBufferSize": 32 << 20, "maxResourceBufferSize": 16 << 20, "maxPostDataSize": 0 }),
    );
    session.post(
        command!(target::SetAutoAttachParams, { "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
    );
}

/// What has to be told to each session: a tab's, a frame's or a worker's.
pub fn present_as(session: &Session, identity: &Identity) {
    if !identity.local_storage().is_empty() {
        let source = format!("({FILL_STORAGE})({})", json!(identity.local_storage()));
        session.post(command!(page::AddScriptToEvaluateOnNewDocumentParams, { "source": source, "worldName": WORLD }));
    }
    if !identity.headers.is_empty() {
        session.post(command!(page::AddScriptToEvaluateOnNewDocumentParams, { "source": super::sockets::ANNOUNCE }));
    }
    // Chrome adds the weights itself.
    let entries = identity.lang.iter().flat_map(|lang| lang.split(','));
    let languages: Vec<_> = entries.filter_map(|entry| entry.split(';').next()).map(str::trim).collect();
    if let Some(first) = languages.first() {
        session.post(command!(emulation::SetLocaleOverrideParams, { "locale": first }));
    }
    if identity.user_agent.is_some() || !languages.is_empty() {
        // An empty user agent leaves Chrome its own, and its client hints with it.
        session.post(command!(emulation::SetUserAgentOverrideParams, {
            "userAgent": identity.user_agent.as_deref().unwrap_or_default(),
            "acceptLanguage": identity.lang.as_ref().map(|_| languages.join(",")),
        }));
    }
}

impl Drop for Tab {
    /// Any other goes with its context, which is gone before the page can send anything as it is left.
    fn drop(&mut self) {
        if self.context.id.is_none() {
            self.close();
        }
    }
}
