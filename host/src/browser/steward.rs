//! Attends to a tab's events. Whatever would block the page is dealt with here and now; the rest is passed on.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide_cdp::cdp::browser_protocol::{fetch, network};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, CallFunctionOnParams, RunIfWaitingForDebuggerParams};
use domloader_core::effects::Request;
use domloader_core::protocol::{ToAgent, Voucher};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use super::backstop::Backstop;
use super::cdp::{Event, Session, SessionId, command};
use super::intercept::{MEDIA_PIECES, Paused, Response};
use super::scripts::{BINDING, WORKER, WORLD};
use super::{Visit, tab};
use crate::http::retry_delay;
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
    Said {
        frame: String,
        agent: Agent,
        json: String,
    },
    Answered {
        frame: String,
        response: Response,
    },
    FrameGone(String),
    ScriptAsked {
        frame: String,
        request: String,
        url: String,
        may_block: bool,
    },
    WorkerAsked {
        frame: String,
        request: String,
        url: String,
    },
    /// A frame's request for its document or for data.
    FrameAsked {
        frame: String,
        request: String,
        url: String,
    },
    RequestEnded(String),
    Crashed,
}

struct Steward {
    tab: Session,
    identity: Arc<Identity>,
    backstop: Arc<Backstop>,
    shares_workers: bool,
    /// How many pieces of each sound or film have been asked for.
    media: HashMap<String, u32>,
    /// The requests under way that are no GET.
    posts: HashSet<String>,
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
    tab: &tab::Tab,
    mut events: mpsc::UnboundedReceiver<Event>,
    visit: &Visit,
    shares_workers: bool,
) -> (mpsc::UnboundedReceiver<Happening>, Arc<Backstop>) {
    let (sender, happenings) = mpsc::unbounded_channel();
    let (catch_up, mut waiting) = mpsc::unbounded_channel();
    let backstop = Arc::new(Backstop::new(tab.session.clone(), visit, catch_up));
    let mut steward = Steward {
        tab: tab.session.clone(),
        identity: visit.identity.clone(),
        backstop: backstop.clone(),
        shares_workers,
        media: HashMap::new(),
        posts: HashSet::new(),
        frames: HashMap::new(),
        children: HashMap::new(),
        workers: HashMap::new(),
        main_frame: tab.id.clone(),
    };
    tokio::spawn(async move {
        loop {
            tokio::select! {
                biased;
                () = sender.closed() => break,
                event = events.recv() => {
                    let Some(event) = event else { break };
                    steward.handle(event).map(|happening| sender.send(happening));
                }
                Some(done) = waiting.recv() => done.send(()).unwrap_or_default(),
            }
        }
        steward.backstop.close();
    });
    (happenings, backstop)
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

impl Steward {
    fn handle(&mut self, Event { session: id, method, params }: Event) -> Option<Happening> {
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
                return Some(Happening::Said { frame: self.frames.get(&(id, context))?.clone(), agent, json: payload });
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
                if !paused.is_outgoing() {
                    return Some(Happening::Answered { frame, response: paused.resolve(&session)? });
                }
                let pieces =
                    paused.media().map(|url| self.media.entry(url.into()).and_modify(|n| *n += 1).or_insert(1));
                if pieces.is_none_or(|pieces| *pieces <= MEDIA_PIECES) {
                    self.backstop.check(session, paused, frame == self.main_frame);
                }
            }
            "Network.responseReceived" => return self.received(serde_json::from_str(params.get()).ok()?),
            "Network.requestWillBeSent" => {
                let sent = fields()?;
                self.posts.extend(text(&sent["requestId"]).filter(|_| sent["request"]["method"] != "GET"));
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
                let frame = text(&sent["frameId"]).filter(|frame| *frame != self.main_frame)?;
                let (request, url) = (text(&sent["requestId"])?, text(&sent["request"]["url"])?);
                let is_awaited = matches!(sent["type"].as_str()?, "Document" | "XHR" | "Fetch");
                return is_awaited.then_some(Happening::FrameAsked { frame, request, url });
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                let request = text(&fields()?["requestId"])?;
                self.backstop.answered(&request);
                self.posts.remove(&request);
                return Some(Happening::RequestEnded(request));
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
                self.attach(id, child, attached["sessionId"].as_str()?.into(), &attached["targetInfo"]);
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

    fn received(&self, Received { request_id, kind, frame_id, response }: Received) -> Option<Happening> {
        let header = |wanted: &str| {
            response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.clone())
        };
        let delay = header("retry-after").filter(|_| matches!(response.status, 429 | 503));
        if let Some((delay, url)) = delay.as_deref().and_then(retry_delay).zip(response.url.parse().ok()) {
            self.backstop.pause(&url, kind == "Document" || !self.posts.contains(&request_id), delay);
        }
        self.backstop.answered(&request_id);
        let frame = frame_id.filter(|_| kind == "Document" && response.from_service_worker)?;
        let response = Response::new(response.url.clone(), Some(request_id), response.status, &header);
        Some(Happening::Answered { frame, response: Response { is_from_worker: true, ..response } })
    }

    /// A new frame or worker is paused until we have set it up.
    fn attach(&mut self, parent: SessionId, child: Session, id: SessionId, target: &Value) {
        let kind = target["type"].as_str().unwrap_or_default();
        let is_frame = kind == "iframe";
        if is_frame {
            self.children.insert(id, target["targetId"].as_str().unwrap_or_default().into());
            tab::instrument(&child, true);
            self.backstop.add_frame(&child);
        } else if kind == "worker" || !self.shares_workers && matches!(kind, "shared_worker" | "service_worker") {
            // The tracker does not run in a worker, so its requests are followed from here.
            self.workers.insert(id, self.children.get(&parent).unwrap_or(&self.main_frame).clone());
            child.post(command!(network::EnableParams, { "maxTotalBufferSize": 0, "maxPostDataSize": 0 }));
            // Those of a dedicated worker are paused with its page's.
            if kind != "worker" {
                child.post(fetch::EnableParams::default());
            }
            child.post(runtime::EnableParams::default());
            child.post(runtime::AddBindingParams::new(BINDING));
            child.post(runtime::EvaluateParams::new(WORKER));
        }
        let identity = self.identity.clone();
        tokio::spawn(async move {
            if is_frame {
                tab::present_as(&child, &identity).await.ok();
            }
            child.post(RunIfWaitingForDebuggerParams::default());
        });
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Received {
    request_id: String,
    #[serde(rename = "type")]
    kind: String,
    frame_id: Option<String>,
    response: Headers,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Headers {
    url: String,
    status: u16,
    headers: HashMap<String, String>,
    #[serde(default)]
    from_service_worker: bool,
}
