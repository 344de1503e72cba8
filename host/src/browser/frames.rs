//! The ways into what an agent cannot enter by itself: frames, and closed shadow roots.

use chromiumoxide_cdp::cdp::browser_protocol::{dom, network};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams};
use chromiumoxide_types::{Command, Method, MethodId};
use serde_json::Value;

use super::agent::Agent;
use super::cdp::{Session, command};
use crate::Error;

/// An `<iframe>` element.
pub struct Owner {
    pub session: Session,
    pub node: i64,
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
