//! A DevTools connection: commands with their replies, and events routed to the tab that they belong to.
//!
//! Commands use chromiumoxide's types. Events are read into types of our own with only the fields that we use, so
//! that a Chrome newer than those types cannot break them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use chromiumoxide_types::Command;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use crate::{Error, ErrorKind, lock};

pub type SessionId = Arc<str>;
type Reply = Result<Box<RawValue>, String>;

pub struct Event {
    pub session: SessionId,
    pub method: String,
    pub params: Box<RawValue>,
}

pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    next_id: AtomicU64,
    /// None once Chrome has gone.
    routes: Mutex<Option<Routes>>,
}

#[derive(Default)]
struct Routes {
    replies: HashMap<u64, (Option<SessionId>, oneshot::Sender<Reply>)>,
    events: HashMap<SessionId, mpsc::UnboundedSender<Event>>,
    /// The tab of each browser context.
    tabs: HashMap<String, SessionId>,
}

impl Routes {
    /// Chrome never answers the calls of a session that has gone.
    fn forget(&mut self, session: &SessionId) {
        self.events.remove(session);
        self.tabs.retain(|_, tab| tab != session);
        self.replies.retain(|_, (asked, _)| asked.as_ref() != Some(session));
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, C> {
    id: u64,
    method: &'a str,
    params: &'a C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    session_id: Option<&'a str>,
    method: Option<&'a str>,
    #[serde(borrow, alias = "result")]
    params: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OfSession {
    pub session_id: String,
}

impl Connection {
    /// The transport sends what the receiver yields, and calls `receive` and `disconnect`.
    pub fn new() -> (Arc<Self>, mpsc::UnboundedReceiver<String>) {
        let (outgoing, queue) = mpsc::unbounded_channel();
        (Arc::new(Self { outgoing, next_id: AtomicU64::new(1), routes: Mutex::new(Some(Routes::default())) }), queue)
    }

    pub fn receive(&self, message: &[u8]) {
        let Ok(message) = serde_json::from_slice::<Incoming>(message) else { return };
        let mut routes = lock(&self.routes);
        let Some(routes) = routes.as_mut() else { return };
        if let Some(id) = message.id {
            if let Some((_, waiter)) = routes.replies.remove(&id) {
                let reply = message
                    .params
                    .map(RawValue::to_owned)
                    .ok_or_else(|| message.error.map(|error| error.message).unwrap_or_default());
                waiter.send(reply).ok();
            }
            return;
        }
        let (Some(method), Some(params)) = (message.method, message.params) else { return };
        let other = || serde_json::from_str::<OfSession>(params.get()).ok().map(|of| SessionId::from(of.session_id));
        // A shared worker is attached to the browser itself, and is the business of its context's tab.
        let tab = || {
            let attached: serde_json::Value = serde_json::from_str(params.get()).ok()?;
            let worker = Some(&attached["targetInfo"]).filter(|target| target["type"] == "shared_worker")?;
            Some(&**routes.tabs.get(worker["browserContextId"].as_str()?)?)
        };
        let session = message.session_id.or_else(|| (method == "Target.attachedToTarget").then(tab)?);
        let route = session.and_then(|session| routes.events.get_key_value(session));
        let route = route.map(|(session, listener)| (session.clone(), listener.clone()));
        match (method, &route) {
            // A frame in another process has a session of its own, whose events go where its parent's do.
            ("Target.attachedToTarget", Some((_, listener))) => {
                routes.events.extend(other().map(|child| (child, listener.clone())))
            }
            ("Target.detachedFromTarget", _) => other().into_iter().for_each(|gone| routes.forget(&gone)),
            _ => {}
        }
        if let Some((session, listener)) = route {
            listener.send(Event { session, method: method.into(), params: params.to_owned() }).ok();
        }
    }

    /// Fails every call, and ends every stream of events.
    pub fn disconnect(&self) {
        *lock(&self.routes) = None;
    }

    pub fn is_open(&self) -> bool {
        lock(&self.routes).is_some()
    }
}

/// The browser itself, a tab, or a frame in a process of its own.
#[derive(Clone)]
pub struct Session {
    connection: Arc<Connection>,
    id: Option<SessionId>,
}

impl Session {
    pub fn browser(connection: Arc<Connection>) -> Self {
        Self { connection, id: None }
    }

    pub fn with_id(&self, id: SessionId) -> Self {
        Self { connection: self.connection.clone(), id: Some(id) }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.id == other.id
    }

    pub fn is_open(&self) -> bool {
        self.connection.is_open()
    }

    /// This session's events, and those of its frames and of the workers in its browser `context`.
    pub fn events(&self, context: Option<&str>) -> mpsc::UnboundedReceiver<Event> {
        let (listener, events) = mpsc::unbounded_channel();
        if let (Some(routes), Some(id)) = (lock(&self.connection.routes).as_mut(), &self.id) {
            // A frame that goes with its tab is not always detached first.
            routes.events.retain(|_, listener| !listener.is_closed());
            routes.replies.retain(|_, (_, waiter)| !waiter.is_closed());
            routes.events.insert(id.clone(), listener);
            routes.tabs.extend(context.map(|context| (context.into(), id.clone())));
        }
        events
    }

    /// Sends a command whose reply is of no interest. Chrome takes a session's commands in order.
    pub fn post(&self, command: impl Command) {
        self.send(&command, None);
    }

    pub async fn call(&self, command: impl Command) -> Result<(), Error> {
        self.ask::<IgnoredAny>(command).await.map(drop)
    }

    /// Sends at once, and reads the reply as `R`.
    pub fn ask<R: DeserializeOwned>(
        &self,
        command: impl Command,
    ) -> impl Future<Output = Result<R, Error>> + Send + 'static {
        let (waiter, reply) = oneshot::channel();
        self.send(&command, Some(waiter));
        let method = command.identifier();
        async move {
            let failed =
                |cause: String| Error::new(ErrorKind::Browser, format!("Chrome could not do {method}: {cause}"));
            let reply = reply.await.map_err(|_| gone())?.map_err(failed)?;
            serde_json::from_str(reply.get()).map_err(|error| failed(error.to_string()))
        }
    }

    fn send(&self, command: &impl Command, waiter: Option<oneshot::Sender<Reply>>) {
        let id = self.connection.next_id.fetch_add(1, Ordering::Relaxed);
        let message = Outgoing { id, method: &command.identifier(), params: command, session_id: self.id.as_deref() };
        let Ok(message) = serde_json::to_string(&message) else { return };
        if let Some(routes) = lock(&self.connection.routes).as_mut() {
            routes.replies.extend(waiter.map(|waiter| (id, (self.id.clone(), waiter))));
            self.connection.outgoing.send(message).ok();
        }
    }
}

pub fn gone() -> Error {
    Error::new(ErrorKind::Browser, "Chrome ended unexpectedly")
}

/// A command from JSON, which reads better than a builder where most fields are optional.
macro_rules! command {
    ($params:ty, $($json:tt)+) => {
        serde_json::from_value::<$params>(serde_json::json!($($json)+)).expect("the fields are the protocol's")
    };
}
pub(super) use command;
