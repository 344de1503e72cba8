//! A tab in a browser context of its own, set up so that each of its documents gets the tracker and the agent.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, emulation, network, page, storage, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::cdp::{Event, OfSession, Session, command};
use super::chrome::{Chrome, Launch};
use super::intercept::Patterns;
use super::scripts::{AGENT, BINDING, FILL_STORAGE, TRACKER, WORLD};
use crate::Error;
use crate::identity::Identity;

pub struct Tab {
    pub session: Session,
    /// Also the id of its main frame.
    pub id: String,
    pub events: Option<mpsc::UnboundedReceiver<Event>>,
    lease: Lease,
}

/// Closes what was opened, also when the opening is cancelled halfway.
struct Lease {
    chrome: Arc<Chrome>,
    context: Option<String>,
    target: Option<String>,
}

#[derive(Deserialize)]
struct Created {
    #[serde(alias = "browserContextId", alias = "targetId")]
    id: String,
}

impl Tab {
    /// `is_apart`: in a person's own Chrome too, it writes nothing to their profile.
    pub async fn open(chrome: Arc<Chrome>, is_apart: bool) -> Result<Self, Error> {
        let root = chrome.session.clone();
        let mut lease = Lease { chrome, context: None, target: None };
        // The point of using a person's own Chrome is its session, which a new context would not have.
        if is_apart || !lease.chrome.is_the_users() {
            let context = command!(target::CreateBrowserContextParams, { "disposeOnDetach": true });
            lease.context = Some(root.ask::<Created>(context).await?.id);
            root.post(
                command!(browser::SetDownloadBehaviorParams, { "behavior": "deny", "browserContextId": lease.context }),
            );
        }
        if is_apart && lease.chrome.is_the_users() {
            copy_cookies(&root, lease.context.as_deref()).await?;
        }
        let blank = command!(target::CreateTargetParams, { "url": "about:blank", "browserContextId": lease.context, "newWindow": true });
        let id = root.ask::<Created>(blank).await?.id;
        lease.target = Some(id.clone());
        let attached: OfSession =
            root.ask(command!(target::AttachToTargetParams, { "targetId": id, "flatten": true })).await?;
        let session = root.with_id(attached.session_id.into());
        let events = Some(session.events(lease.context.as_deref()));
        instrument(&session, false);
        session.post(Patterns::default().command(false));
        // A tab in the background gets neither frames nor observers' reports.
        session.call(emulation::SetFocusEmulationEnabledParams::new(true)).await?;
        Ok(Self { session, id, events, lease })
    }

    pub async fn assume(&self, identity: &Identity) {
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
        let patterns = self.patterns(identity);
        if patterns != Patterns::default() {
            self.session.post(patterns.command(false));
        }
        present_as(&self.session, identity);
    }

    pub fn patterns(&self, identity: &Identity) -> Patterns {
        Patterns { has_headers: !identity.headers.is_empty(), has_relay: self.launch().relay.is_some() }
    }

    pub fn launch(&self) -> &Launch {
        &self.lease.chrome.launch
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

/// Gives a new context the cookies of the person's profile.
async fn copy_cookies(root: &Session, context: Option<&str>) -> Result<(), Error> {
    let mut all: Value = root.ask(storage::GetCookiesParams::default()).await?;
    let copies =
        all["cookies"].as_array_mut().into_iter().flatten().filter_map(|cookie| {
            if cookie["session"] == true {
                cookie["expires"].take();
            }
            let cookies = vec![serde_json::from_value(cookie.take()).ok()?];
            Some(root.call(storage::SetCookiesParams {
                cookies,
                browser_context_id: context.map(|id| id.to_owned().into()),
            }))
        });
    futures_util::future::join_all(copies.collect::<Vec<_>>()).await;
    Ok(())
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

impl Drop for Lease {
    fn drop(&mut self) {
        match (self.context.take(), self.target.take()) {
            (Some(context), _) => self.chrome.session.post(target::DisposeBrowserContextParams::new(context)),
            (None, Some(target)) => self.chrome.session.post(target::CloseTargetParams::new(target)),
            (None, None) => {}
        }
    }
}
