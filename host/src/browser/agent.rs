//! The host's handle on the agent of one document.

use chromiumoxide_cdp::cdp::js_protocol::runtime::CallFunctionOnParams;
use domloader_core::protocol::ToAgent;

use super::cdp::{Session, command};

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
