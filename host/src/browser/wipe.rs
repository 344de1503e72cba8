//! Makes a used tab fit for another fetch. Its process, its compiled code and its context's cache of scripts, styles and
//! pictures stay, and all else goes. In any doubt the context is thrown away instead.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetScriptExecutionDisabledParams;
use chromiumoxide_cdp::cdp::browser_protocol::{page, storage};
use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use serde_json::Value;

use super::cdp::command;
use super::events::Watched;
use super::tab::Tab;

/// Bounds the age of what a context has cached, and what its process can leak.
const VISITS_PER_CONTEXT: u32 = 50;

pub async fn wipe(watched: Watched) -> Option<Tab> {
    let frames = watched.backstop.frames();
    let (mut tab, traces) = watched.release().await?;
    tab.visits += 1;
    if !traces.can_be_wiped() || tab.visits >= VISITS_PER_CONTEXT {
        return None;
    }
    // Without scripts, a page can neither send nor store anything as it is left.
    let halt = || SetScriptExecutionDisabledParams::new(true);
    // A frame that has gone answers with an error.
    futures_util::future::join_all(frames.iter().map(|frame| frame.call(halt()))).await;
    tab.session.call(halt()).await.ok()?;
    let has_one_origin = traces.origins.len() == 1 && frames.is_empty();
    let can_stay = has_one_origin && clear_own_state(&tab).await.is_some();
    tab.session.call(page::NavigateParams::new("about:blank")).await.ok()?;
    clear_storage(&tab).await?;
    let mut unheard = std::iter::from_fn(|| tab.events.as_mut()?.try_recv().ok());
    if unheard.any(|event| matches!(event.method.as_str(), "Network.requestWillBeSent" | "Target.attachedToTarget")) {
        return None;
    }
    Arc::make_mut(&mut tab.cached).extend(traces.cached);
    if can_stay {
        tab.session.post(page::ResetNavigationHistoryParams::default());
        tab.session.call(SetScriptExecutionDisabledParams::new(false)).await.ok()?;
        return Some(tab);
    }
    // Only a new tab has no `sessionStorage` for the other origins.
    let mut fresh = Tab::open(tab.context.clone()).await.ok()?;
    tab.close();
    (fresh.cached, fresh.visits) = (tab.cached.clone(), tab.visits);
    fresh.assume(tab.identity.as_ref()?);
    Some(fresh)
}

/// Clears what belongs to the tab, from a world whose built-ins the page cannot have replaced.
async fn clear_own_state(tab: &Tab) -> Option<()> {
    let world: Value = tab.session.ask(page::CreateIsolatedWorldParams::new(tab.id.clone())).await.ok()?;
    let clear = command!(EvaluateParams, {
        "expression": "sessionStorage.clear(), (name = ''), true", "contextId": world["executionContextId"],
    });
    (tab.session.ask::<Value>(clear).await.ok()?["result"]["value"] == true).then_some(())
}

/// Chrome takes an origin that is none for all of them. Its docs do not promise that, so a cookie of ours has to go too.
async fn clear_storage(tab: &Tab) -> Option<()> {
    let (root, context) = (&tab.context.chrome.session, &tab.context.id);
    let witness = serde_json::json!({ "name": "wiped", "value": "no", "url": "http://domloader.invalid/" });
    root.call(command!(storage::SetCookiesParams, { "cookies": [witness], "browserContextId": context })).await.ok()?;
    tab.session.call(storage::ClearDataForOriginParams::new("*", "all")).await.ok()?;
    let left: Value = root.ask(command!(storage::GetCookiesParams, { "browserContextId": context })).await.ok()?;
    left["cookies"].as_array()?.is_empty().then_some(())
}
