//! What an agent asks for because a page cannot do it: a real pointer, the way into a frame, the scripts in flight.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use chromiumoxide_cdp::cdp::browser_protocol::{dom, input, network};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams};
use chromiumoxide_types::{Command, Method, MethodId};
use domloader_core::patience::{Work, WorkKind};
use serde_json::Value;

use super::cdp::{Session, command};
use super::steward::Agent;
use crate::Error;

/// A script that has arrived still has to be compiled and run.
const TIME_TO_RUN: Duration = Duration::from_millis(20);

/// A worker fetches in order to compute.
const TIME_TO_COMPUTE: Duration = Duration::from_millis(500);

/// An `<iframe>` element.
pub struct Owner {
    session: Session,
    node: i64,
}

/// The frame that `agent` points at: its id, and its element.
pub async fn pointed_frame(agent: &Agent) -> Option<(String, Owner)> {
    let pointed = command!(EvaluateParams, { "expression": "domloader.pointedAt()", "contextId": agent.context });
    let element: Value = agent.session.ask(pointed).await.ok()?;
    let described = command!(dom::DescribeNodeParams, { "objectId": element["result"]["objectId"] });
    let node = &agent.session.ask::<Value>(described).await.ok()?["node"];
    Some((
        node["frameId"].as_str()?.into(),
        Owner { session: agent.session.clone(), node: node["backendNodeId"].as_i64()? },
    ))
}

/// Moves the pointer to a point of the innermost of the nested frames that `owners` hold, and clicks.
pub async fn point(tab: &Session, owners: &[&Owner], (x, y): (i32, i32), click: bool) -> Result<(), Error> {
    let (mut x, mut y) = (f64::from(x), f64::from(y));
    for (index, owner) in owners.iter().enumerate() {
        // A box is given relative to the top frame of its session, so one per session is enough.
        if owners.get(index + 1).is_none_or(|inner| !inner.session.is_same(&owner.session)) {
            let model: Value =
                owner.session.ask(command!(dom::GetBoxModelParams, { "backendNodeId": owner.node })).await?;
            let corner = |axis: usize| model["model"]["content"][axis].as_f64().unwrap_or_default();
            (x, y) = (x + corner(0), y + corner(1));
        }
    }
    let event = |kind: &str, button: &str| command!(input::DispatchMouseEventParams, { "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 });
    if !click {
        return tab.call(event("mouseMoved", "none")).await;
    }
    tab.post(event("mouseMoved", "none"));
    tab.post(event("mousePressed", "left"));
    tab.call(event("mouseReleased", "left")).await
}

/// chromiumoxide leaves this out as deprecated. But `DOM.getDocument` fails on a deep tree, and a snapshot lacks roots.
#[derive(serde::Serialize)]
struct GetFlattenedDocument {
    depth: i32,
    pierce: bool,
}

impl Method for GetFlattenedDocument {
    fn identifier(&self) -> MethodId {
        "DOM.getFlattenedDocument".into()
    }
}

impl Command for GetFlattenedDocument {
    type Response = Value;
}

/// Hands the agent the closed shadow roots that came in the markup of `request`, which no script ever sees made.
pub async fn reveal_closed_roots(agent: &Agent, request: &str) -> Result<(), Error> {
    let session = &agent.session;
    let search = command!(network::SearchInResponseBodyParams, { "requestId": request, "query": "shadowrootmode=.?closed", "isRegex": true });
    if session.ask::<Value>(search).await?["result"][0].is_null() {
        return Ok(());
    }
    session.post(dom::EnableParams::default());
    let all: Value = session.ask(GetFlattenedDocument { depth: -1, pierce: true }).await?;
    session.post(dom::DisableParams::default());
    let roots = all["nodes"].as_array().into_iter().flatten().map(|node| &node["shadowRoots"][0]);
    for root in roots.filter(|root| root["shadowRootType"] == "closed") {
        let resolve = command!(dom::ResolveNodeParams, { "backendNodeId": root["backendNodeId"], "executionContextId": agent.context });
        if let Ok(resolved) = session.ask::<Value>(resolve).await {
            let adopt = "function () { if (this.ownerDocument === document) domloader.adoptRoot(this); }";
            session.post(command!(CallFunctionOnParams, { "objectId": resolved["object"]["objectId"], "functionDeclaration": adopt }));
        }
    }
    Ok(())
}

/// The scripts, and the requests of workers and frames, that are on their way or have only just arrived.
#[derive(Default)]
pub struct Scripts {
    requests: HashMap<String, Script>,
    /// When each frame first asked for anything.
    frames: HashMap<String, Instant>,
}

struct Script {
    frame: String,
    url: String,
    /// If it did block the parser, it has run by the time an agent asks. A preloaded module looks the same, and has not.
    may_block: bool,
    kind: WorkKind,
    asked: Instant,
    arrived: Option<Instant>,
}

impl Scripts {
    pub fn asked(&mut self, request: String, frame: String, url: String, may_block: bool) {
        let kind = WorkKind::Request;
        self.requests.insert(request, Script { frame, url, may_block, kind, asked: Instant::now(), arrived: None });
    }

    pub fn asked_by_worker(&mut self, request: String, frame: String, url: String) {
        let kind = WorkKind::Background;
        self.requests
            .insert(request, Script { frame, url, may_block: false, kind, asked: Instant::now(), arrived: None });
    }

    /// The page around a frame may be waiting to hear from it. That is as old as the frame, so that one which never
    /// stops asking holds nothing up.
    pub fn asked_by_frame(&mut self, request: String, frame: String, url: String) {
        let (kind, asked) = (WorkKind::Resource, *self.frames.entry(frame.clone()).or_insert_with(Instant::now));
        self.requests.insert(request, Script { frame, url, may_block: false, kind, asked, arrived: None });
    }

    pub fn ended(&mut self, request: &str) {
        if let Some(script) = self.requests.get_mut(request) {
            script.arrived = Some(Instant::now());
        }
    }

    /// The frame is getting a new document.
    pub fn forget(&mut self, frame: &str) {
        self.requests.retain(|_, script| script.frame != frame || script.kind == WorkKind::Resource);
    }

    pub fn pending(&mut self, frame: &str) -> Vec<Work> {
        self.requests.retain(|_, script| {
            let has_run = script.frame == frame && std::mem::take(&mut script.may_block);
            let time_to_run = if script.kind == WorkKind::Background { TIME_TO_COMPUTE } else { TIME_TO_RUN };
            script.arrived.is_none_or(|arrived| !has_run && arrived.elapsed() < time_to_run)
        });
        let as_work = |script: &Script| {
            let (kind, since) = match script.frame == frame {
                true => (script.kind, script.arrived.unwrap_or(script.asked)),
                false => (WorkKind::Resource, *self.frames.get(&script.frame)?),
            };
            // The tracker follows a frame's own requests for data.
            let is_tracked = script.frame == frame && script.kind == WorkKind::Resource;
            let label = format!("GET {}", script.url.split(['?', '#']).next().unwrap_or_default());
            let age = since.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
            (!is_tracked).then_some(Work { kind, label, age, acted: false })
        };
        self.requests.values().filter_map(as_work).collect()
    }
}
