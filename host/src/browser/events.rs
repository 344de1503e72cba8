//! Listens to a tab's events. Whatever would block the page is dealt with here and now; the rest is passed on.

use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide_cdp::cdp::browser_protocol::{fetch, network};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, CallFunctionOnParams, RunIfWaitingForDebuggerParams};
use domloader_core::effects::Request;
use domloader_core::protocol::Voucher;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::agent::Agent;
use super::backstop::Backstop;
use super::cdp::{Event, Session, SessionId, command, gone};
use super::documents::Documents;
use super::intercept::{Paused, Response};
use super::scripts::{BINDING, WORKER, WORLD};
use super::tab::{self, Tab};
use super::tab_event::TabEvent;
use super::traces::Traces;
use super::traffic::{SentHeaders, Traffic};
use super::{Visit, sockets};
use crate::Error;
use crate::identity::Identity;
use crate::proxy::Access;

struct Listener {
    tab: Session,
    identity: Arc<Identity>,
    backstop: Arc<Backstop>,
    shares_workers: bool,
    relay: Option<Access>,
    traffic: Traffic,
    /// The frame of each of the agent's execution contexts.
    frames: HashMap<(SessionId, i64), String>,
    /// The frames that have a session of their own.
    children: HashMap<SessionId, String>,
    /// The top frame of the session that started each worker.
    workers: HashMap<SessionId, String>,
    has_dedicated_worker: bool,
    main_frame: String,
}

/// A tab that is being listened to.
pub struct Watched {
    pub tab: Tab,
    /// They end when the tab or Chrome does.
    pub events: mpsc::UnboundedReceiver<TabEvent>,
    pub backstop: Arc<Backstop>,
    listener: JoinHandle<(mpsc::UnboundedReceiver<Event>, Traces)>,
}

impl Watched {
    pub fn new(mut tab: Tab, visit: &Visit) -> Result<Self, Error> {
        let mut events = tab.events.take().ok_or_else(gone)?;
        let (sender, receiver) = mpsc::unbounded_channel();
        let (catch_up, mut waiting) = mpsc::unbounded_channel();
        let backstop = Arc::new(Backstop::new(tab.session.clone(), tab.patterns(&visit.identity), visit, catch_up));
        let documents = Documents::new(visit, sender.clone());
        let mut listener = Listener {
            tab: tab.session.clone(),
            identity: visit.identity.clone(),
            backstop: backstop.clone(),
            shares_workers: tab.launch().cdp.is_some(),
            relay: tab.launch().relay,
            traffic: Traffic::new(backstop.clone(), documents, visit.max_body, &tab),
            frames: HashMap::new(),
            children: HashMap::new(),
            workers: HashMap::new(),
            has_dedicated_worker: false,
            main_frame: tab.id.clone(),
        };
        let listener = tokio::spawn(async move {
            loop {
                tokio::select! {
                    biased;
                    () = sender.closed() => break,
                    event = events.recv() => {
                        let Some(event) = event else { break };
                        if let Some(event) = listener.handle(event) {
                            sender.send(event).ok();
                        }
                    }
                    Some(done) = waiting.recv() => done.send(()).unwrap_or_default(),
                }
            }
            listener.backstop.close();
            (events, listener.traffic.traces)
        });
        Ok(Self { tab, events: receiver, backstop, listener })
    }

    /// Stops listening. From here on, a request that is paused stays so.
    pub async fn release(self) -> Option<(Tab, Traces)> {
        let Self { mut tab, events, listener, .. } = self;
        drop(events);
        let (events, traces) = listener.await.ok()?;
        tab.events = Some(events);
        Some((tab, traces))
    }
}

/// What a document or a worker says to the backstop. It must not queue behind the views that the run is merging.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ToBackstop {
    Passed(Voucher),
    /// A message on a socket, from where no agent runs.
    Unjudged {
        ticket: u32,
        request: Request,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BindingCalled {
    payload: String,
    execution_context_id: i64,
}

impl Listener {
    fn handle(&mut self, Event { session: id, method, params }: Event) -> Option<TabEvent> {
        let session = self.tab.with_id(id.clone());
        let fields = || serde_json::from_str::<Value>(params.get()).ok();
        let text = |value: &Value| value.as_str().map(String::from);
        match method.as_str() {
            "Runtime.bindingCalled" => {
                let BindingCalled { payload, execution_context_id: context } =
                    serde_json::from_str(params.get()).ok()?;
                let agent = Agent { session, context };
                if payload.starts_with(r#"{"passed":"#) || payload.starts_with(r#"{"unjudged":"#) {
                    self.hear(serde_json::from_str(&payload).ok()?, agent);
                    return None;
                }
                return Some(TabEvent::Said { frame: self.frames.get(&(id, context))?.clone(), agent, json: payload });
            }
            "Runtime.executionContextCreated" => {
                let context = &fields()?["context"];
                if context["name"] == WORLD {
                    self.frames.insert((id, context["id"].as_i64()?), text(&context["auxData"]["frameId"])?);
                }
            }
            "Fetch.requestPaused" => {
                let paused: Paused = serde_json::from_str(params.get()).ok()?;
                self.traffic.paused(paused, session, &self.main_frame);
            }
            "Fetch.authRequired" => {
                let asked = fields()?;
                let answer = match self.relay.filter(|_| asked["authChallenge"]["source"] == "Proxy") {
                    Some(relay) => {
                        json!({ "response": "ProvideCredentials", "username": Access::USER, "password": relay.password() })
                    }
                    None => json!({ "response": "CancelAuth" }),
                };
                session.post(command!(fetch::ContinueWithAuthParams, { "requestId": asked["requestId"], "authChallengeResponse": answer }));
            }
            "Network.requestWillBeSentExtraInfo" => {
                let SentHeaders { request_id, headers } = serde_json::from_str(params.get()).ok()?;
                self.traffic.traces.sent_headers(request_id, &headers);
            }
            "Network.responseReceivedExtraInfo" => {
                return self.traffic.located(serde_json::from_str(params.get()).ok()?, &self.main_frame);
            }
            "Network.dataReceived" => return self.traffic.grew(serde_json::from_str(params.get()).ok()?),
            "Network.loadingFailed" => return self.traffic.failed(&fields()?),
            "Network.requestWillBeSent" => {
                return self.traffic.sent(&fields()?, self.workers.get(&id), &self.main_frame);
            }
            "Network.responseReceived" => return self.traffic.received(serde_json::from_str(params.get()).ok()?),
            "Network.loadingFinished" => {
                return Some(self.traffic.ended(text(&fields()?["requestId"])?));
            }
            // To confirm is to agree to something unknown. An alert has only one answer, and leaving is what we want.
            "Page.javascriptDialogOpening" => {
                let dialog = fields()?;
                if let Some(address) = dialog["message"].as_str()?.strip_prefix(sockets::PROMPT) {
                    self.lend_headers(&session, &dialog, address);
                }
                let accept = matches!(dialog["type"].as_str()?, "alert" | "beforeunload");
                session.post(HandleJavaScriptDialogParams::new(accept));
            }
            "Network.webSocketCreated" => self.backstop.note_data(),
            // Only a frame that a script makes has a stack.
            "Page.frameAttached" if fields()?["stack"].is_object() => self.backstop.note_data(),
            "Page.frameDetached" => {
                let detached = fields()?;
                return (detached["reason"] == "remove")
                    .then(|| text(&detached["frameId"]).map(TabEvent::FrameGone))?;
            }
            "Target.attachedToTarget" => {
                let attached = fields()?;
                let child = session.with_id(attached["sessionId"].as_str()?.into());
                self.attach(id, child, attached["sessionId"].as_str()?.into(), &attached["targetInfo"]);
            }
            "Inspector.targetCrashed" if session.is_same(&self.tab) => return Some(TabEvent::Crashed),
            // A frame's crash is that frame's loss. A service worker sends this whenever it stops.
            "Inspector.targetCrashed" => {
                return Some(TabEvent::Answered { frame: self.children.remove(&id)?, response: Response::default() });
            }
            _ => {}
        }
        None
    }

    /// A worker's sockets get its page's extra headers too, and it goes on while the page is blocked.
    fn lend_headers(&self, tab: &Session, dialog: &Value, address: &str) {
        let frame = self.frames.iter().find(|(_, frame)| dialog["frameId"] == **frame);
        let session = frame.map_or(tab.clone(), |((session, _), _)| tab.with_id(session.clone()));
        sockets::lend_headers(&session, &self.identity, if self.has_dedicated_worker { "" } else { address });
    }

    fn hear(&self, message: ToBackstop, sender: Agent) {
        match message {
            ToBackstop::Passed(voucher) => self.backstop.vouch(voucher),
            ToBackstop::Unjudged { ticket, request } => {
                let backstop = self.backstop.clone();
                tokio::spawn(async move {
                    let word = backstop.ruling(&request).await;
                    sender.session.post(command!(CallFunctionOnParams, {
                        "functionDeclaration": "(ticket, word) => (globalThis.domloaderResolve ?? domloader.resolve)(ticket, word, '')",
                        "executionContextId": sender.context,
                        "arguments": [{ "value": ticket }, { "value": word }],
                    }));
                });
            }
        }
    }

    /// A new frame or worker is paused until we have set it up.
    fn attach(&mut self, parent: SessionId, child: Session, id: SessionId, target: &Value) {
        let kind = target["type"].as_str().unwrap_or_default();
        if kind == "iframe" {
            self.children.insert(id, target["targetId"].as_str().unwrap_or_default().into());
            tab::instrument(&child, true);
            self.backstop.add_frame(&child);
            tab::present_as(&child, &self.identity);
        } else if kind == "worker" || !self.shares_workers && matches!(kind, "shared_worker" | "service_worker") {
            // The tracker does not run in a worker, so its requests are followed from here.
            self.workers.insert(id, self.children.get(&parent).unwrap_or(&self.main_frame).clone());
            child.post(command!(network::EnableParams, { "maxTotalBufferSize": 0, "maxPostDataSize": 0 }));
            // Those of a dedicated worker are paused with its page's.
            if kind == "worker" {
                self.has_dedicated_worker = true;
                sockets::lend_headers(&self.tab.with_id(parent), &self.identity, "");
            } else {
                self.traffic.traces.is_lasting = true;
                child.post(fetch::EnableParams::default());
            }
            child.post(runtime::EnableParams::default());
            child.post(runtime::AddBindingParams::new(BINDING));
            child.post(runtime::EvaluateParams::new(WORKER));
            tab::present_as(&child, &self.identity);
        }
        child.post(RunIfWaitingForDebuggerParams::default());
    }
}
