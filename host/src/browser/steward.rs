//! Attends to a tab's events. Whatever would block the page is dealt with here and now; the rest is passed on.

use std::collections::HashMap;
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::network;
use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, RunIfWaitingForDebuggerParams};
use domloader_core::protocol::ToAgent;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use super::cdp::{Event, Session, SessionId, command};
use super::intercept::{Paused, Response};
use super::scripts::WORLD;
use super::tab;
use crate::identity::Identity;

/// The agent of one document.
#[derive(Clone)]
pub struct Agent {
    pub session: Session,
    pub context: i64,
}

impl Agent {
    pub fn tell(&self, message: &ToAgent) {
        self.session.post(command!(CallFunctionOnParams, {
            "functionDeclaration": "(message) => domloader.receive(message)",
            "executionContextId": self.context,
            "arguments": [{ "value": message }],
        }));
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.context == other.context && self.session.is_same(&other.session)
    }
}

pub enum Happening {
    Said { frame: String, agent: Agent, json: String },
    Answered { frame: String, response: Response },
    FrameGone(String),
    ScriptAsked { frame: String, request: String, url: String, may_block: bool },
    WorkerAsked { frame: String, request: String, url: String },
    RequestEnded(String),
    Crashed,
}

struct Steward {
    tab: Session,
    identity: Arc<Identity>,
    /// The frame of each of the agent's execution contexts.
    frames: HashMap<(SessionId, i64), String>,
    /// The frames that have a session of their own.
    children: HashMap<SessionId, String>,
    /// The top frame of the session that started each worker.
    workers: HashMap<SessionId, String>,
    main_frame: String,
}

/// The happenings end when the tab or Chrome does.
pub fn attend(
    tab: Session,
    main_frame: String,
    mut events: mpsc::UnboundedReceiver<Event>,
    identity: Arc<Identity>,
) -> mpsc::UnboundedReceiver<Happening> {
    let (sender, happenings) = mpsc::unbounded_channel();
    let mut steward = Steward {
        tab,
        identity,
        frames: HashMap::new(),
        children: HashMap::new(),
        workers: HashMap::new(),
        main_frame,
    };
    tokio::spawn(async move {
        while let Some(event) = tokio::select! { event = events.recv() => event, () = sender.closed() => None } {
            if let Some(happening) = steward.handle(event) {
                sender.send(happening).ok();
            }
        }
    });
    happenings
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BindingCalled {
    payload: String,
    execution_context_id: i64,
}

impl Steward {
    fn handle(&mut self, Event { session: id, method, params }: Event) -> Option<Happening> {
        let session = self.tab.with_id(id.clone());
        let fields = || serde_json::from_str::<Value>(params.get()).ok();
        let text = |value: &Value| value.as_str().map(String::from);
        match method.as_str() {
            "Runtime.bindingCalled" => {
                let BindingCalled { payload, execution_context_id: context } =
                    serde_json::from_str(params.get()).ok()?;
                let frame = self.frames.get(&(id, context))?.clone();
                return Some(Happening::Said { frame, agent: Agent { session, context }, json: payload });
            }
            "Runtime.executionContextCreated" => {
                let context = &fields()?["context"];
                if context["name"] == WORLD {
                    self.frames.insert((id, context["id"].as_i64()?), text(&context["auxData"]["frameId"])?);
                }
            }
            "Fetch.requestPaused" => {
                let paused: Paused = serde_json::from_str(params.get()).ok()?;
                let frame = paused.frame_id.clone();
                return Some(Happening::Answered { frame, response: paused.resolve(&session, &self.identity)? });
            }
            "Network.requestWillBeSent" => {
                let sent = fields()?;
                if let Some(frame) = self.workers.get(&id).cloned().filter(|_| sent["type"] != "EventSource") {
                    let (request, url) = (text(&sent["requestId"])?, text(&sent["request"]["url"])?);
                    return Some(Happening::WorkerAsked { frame, request, url });
                }
                let may_block = sent["initiator"]["type"] == "parser" && sent["request"]["initialPriority"] != "Low";
                if sent["type"] == "Script" && sent["loaderId"] != "" {
                    let (frame, request) = (text(&sent["frameId"])?, text(&sent["requestId"])?);
                    return Some(Happening::ScriptAsked {
                        frame,
                        request,
                        url: text(&sent["request"]["url"])?,
                        may_block,
                    });
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                return Some(Happening::RequestEnded(text(&fields()?["requestId"])?));
            }
            // To confirm is to agree to something unknown. An alert has only one answer, and leaving is what we want.
            "Page.javascriptDialogOpening" => {
                let accept = matches!(fields()?["type"].as_str()?, "alert" | "beforeunload");
                session.post(HandleJavaScriptDialogParams::new(accept));
            }
            "Page.frameDetached" => {
                let detached = fields()?;
                return (detached["reason"] == "remove")
                    .then(|| text(&detached["frameId"]).map(Happening::FrameGone))?;
            }
            "Target.attachedToTarget" => {
                let attached = fields()?;
                let child = session.with_id(attached["sessionId"].as_str()?.into());
                let is_frame = attached["targetInfo"]["type"] == "iframe";
                if is_frame {
                    self.children
                        .insert(attached["sessionId"].as_str()?.into(), text(&attached["targetInfo"]["targetId"])?);
                }
                // The tracker does not run in a worker, so its requests are followed from here.
                if attached["targetInfo"]["type"] == "worker" {
                    let frame = self.children.get(&id).unwrap_or(&self.main_frame).clone();
                    self.workers.insert(attached["sessionId"].as_str()?.into(), frame);
                    child.post(command!(network::EnableParams, { "maxTotalBufferSize": 0, "maxPostDataSize": 0 }));
                }
                tokio::spawn(release(child, is_frame, self.identity.clone()));
            }
            "Inspector.targetCrashed" if session.is_same(&self.tab) => return Some(Happening::Crashed),
            // A frame's crash is that frame's loss. A service worker sends this whenever it stops.
            "Inspector.targetCrashed" => {
                return Some(Happening::Answered { frame: self.children.remove(&id)?, response: Response::default() });
            }
            _ => {}
        }
        None
    }
}

/// A new frame or worker is paused until we have set it up.
async fn release(child: Session, is_frame: bool, identity: Arc<Identity>) {
    if is_frame {
        tab::instrument(&child, true);
        tab::present_as(&child, &identity).await.ok();
    }
    child.post(RunIfWaitingForDebuggerParams::default());
}
