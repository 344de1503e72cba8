//! What passes between a session and its host. Frames run one within another, so a frame is named by its depth, and
//! the main frame's is 0.

use serde::{Deserialize, Serialize};

use crate::outcome::StopReason;
use crate::protocol::{Question, ToAgent, ToHost};
use crate::view::Token;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Frame(usize, FrameEvent),
    /// Due every `HEARTBEAT_MS`. It brings the deadline, because a host may put that off.
    Tick {
        deadline: f64,
    },
    /// Agents wait while their tab is hidden, so that time does not count.
    Hidden(bool),
    /// Ends the run, keeping what was gathered.
    Stop(StopReason, String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameEvent {
    /// A request for a document was answered, or failed with status 0. Not every host can see this.
    Response { url: String, status: u16, is_shown: bool },
    /// What the frame holds now. `url` is none until the document has an agent.
    Document { url: Option<String>, status: u16, is_shown: bool, refresh: Option<String> },
    /// From the agent that was last started.
    Message(ToHost<Vec<Token>>),
    /// The agent has gone with its document, and the host needs a `Connect` to find the next.
    Disconnected,
    /// The frame can have no agent. The cause is in words for a person.
    Unreachable(String),
    /// The page has removed the frame.
    Removed,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Tell(usize, ToAgent),
    /// Answer this agent. The question is never `Frame` or `PageIsNew`.
    Answer(usize, Question),
    /// Add the frame that the innermost agent points at, and connect to it.
    Enter {
        has_source: bool,
    },
    /// Report the frame's `Document`, now or once it has one.
    Connect(usize),
    /// Drop the frame at this depth and those within it, and stop their agents.
    Leave(usize),
    /// The `Response` that was just reported is that of the page itself.
    KeepResponse,
    Log(String),
    /// The run is over: call `Session::finish`.
    Finish,
}
