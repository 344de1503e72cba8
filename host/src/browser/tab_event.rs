//! What a run hears of its tab.

use super::agent::Agent;
use super::intercept::Response;

pub enum TabEvent {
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
