//! A tab in a browser context of its own, set up so that each of its documents gets the tracker and the agent.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, emulation, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;

use super::cdp::{Event, OfSession, Session, command};
use super::chrome::Chrome;
use super::intercept;
use super::scripts::{AGENT, BINDING, FILL_STORAGE, TRACKER, WORLD};
use crate::Error;
use crate::identity::Identity;

pub struct Tab {
    pub session: Session,
    /// Also the id of its main frame.
    pub id: String,
    pub events: Option<mpsc::UnboundedReceiver<Event>>,
    _lease: Lease,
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
    pub async fn open(chrome: Arc<Chrome>) -> Result<Self, Error> {
        let root = chrome.session.clone();
        let mut lease = Lease { chrome, context: None, target: None };
        // The point of using a person's own Chrome is its session, which a new context would not have.
        if !lease.chrome.is_the_users() {
            lease.context = Some(root.ask::<Created>(target::CreateBrowserContextParams::default()).await?.id);
            root.post(
                command!(browser::SetDownloadBehaviorParams, { "behavior": "deny", "browserContextId": lease.context }),
            );
        }
        let blank = command!(target::CreateTargetParams, { "url": "about:blank", "browserContextId": lease.context, "newWindow": true });
        let id = root.ask::<Created>(blank).await?.id;
        lease.target = Some(id.clone());
        let attached: OfSession =
            root.ask(command!(target::AttachToTargetParams, { "targetId": id, "flatten": true })).await?;
        let session = root.with_id(attached.session_id.into());
        let events = Some(session.events(lease.context.as_deref()));
        instrument(&session, false);
        session.post(intercept::patterns(&Identity::default(), false));
        // A tab in the background gets neither frames nor observers' reports.
        session.call(emulation::SetFocusEmulationEnabledParams::new(true)).await?;
        Ok(Self { session, id, events, _lease: lease })
    }

    pub async fn assume(&self, identity: &Identity) -> Result<(), Error> {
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
        if !identity.headers.is_empty() {
            self.session.post(intercept::patterns(identity, false));
        }
        present_as(&self.session, identity).await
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

/// What has to be told to each session.
pub async fn present_as(session: &Session, identity: &Identity) -> Result<(), Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        user_agent: String,
    }
    if !identity.local_storage().is_empty() {
        let source = format!("({FILL_STORAGE})({})", json!(identity.local_storage()));
        session.post(command!(page::AddScriptToEvaluateOnNewDocumentParams, { "source": source, "worldName": WORLD }));
    }
    let user_agent = match (&identity.user_agent, &identity.lang) {
        (None, None) => return Ok(()),
        (Some(user_agent), _) => user_agent.clone(),
        (None, Some(_)) => session.ask::<Version>(browser::GetVersionParams::default()).await?.user_agent,
    };
    // Chrome adds the weights itself.
    let languages = identity.lang.as_ref().map(|lang| {
        lang.split(',').filter_map(|entry| entry.split(';').next()).map(str::trim).collect::<Vec<_>>().join(",")
    });
    session.post(
        command!(emulation::SetUserAgentOverrideParams, { "userAgent": user_agent, "acceptLanguage": languages }),
    );
    Ok(())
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
