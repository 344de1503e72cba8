//! A real pointer, for controls that ignore a script's events.

use chromiumoxide_cdp::cdp::browser_protocol::{dom, input};
use serde_json::Value;

use super::cdp::{Session, command};
use super::frames::Owner;
use crate::Error;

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
