//! What a run hears of its tab.

use domloader_core::verdict::Lead;

use super::agent::Agent;
use super::intercept::Response;
use crate::Error;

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
    /// A document did not arrive whole.
    Cut(Lead),
    TooLarge {
        frame: String,
        error: Error,
    },
    /// Chrome has refused a local page a local address, because the page came through us and so seemed public.
    ShutOutOfIntranet,
    /// A document from a public address is on its way to the Chrome that would let it call local ones.
    LeftIntranet(String),
    Crashed,
}
