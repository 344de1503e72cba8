//! The messages between the agent and its host.

use serde::{Deserialize, Serialize};

use crate::list::Link;
use crate::outcome::{Act, Kind, Refusal};
use crate::pace::Limits;
use crate::patience::Work;
use crate::recipe::{Plan, Target};
use crate::rules::Rules;
use crate::tuning::Tuning;
use crate::verdict::Lead;

/// What happened to the page since the view before. It tells the merge how to read a difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The page loaded, grew or unfolded. A row that differs is the same row, changed.
    #[default]
    InPlace,
    /// Something was scrolled, so a virtual list may have recycled its rows.
    Scrolled,
    /// Another tab of one tab list was selected. Tabs are counted from 0, in reading order.
    Tab { from: u32, to: u32 },
    /// A pager moved on, in this document or by loading another.
    Page,
}

/// From the agent. `Nodes` is a view's nodes: a JavaScript array in the page, and tokens in the host.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHost<Nodes> {
    /// A new document has an agent, which waits for `Start`.
    Ready {
        url: String,
    },
    /// The page as it is now. Without `nodes`, it is as it was.
    View {
        change: Change,
        base: String,
        nodes: Option<Nodes>,
    },
    /// What is about to be tried. The views that follow are credited to it.
    Trying(Act),
    /// What was last tried worked.
    Worked,
    /// A control that brought nothing, or that a probe showed to be something else.
    Dud(Target),
    /// A navigation was let through: of the act that was last tried, or else the page's own.
    Leaving {
        by_act: bool,
        /// Its address, if it is a GET.
        #[serde(default)]
        url: Option<String>,
        /// The page keeps something in `sessionStorage`, which another tab would lack.
        #[serde(default)]
        has_tab_state: bool,
    },
    /// The next page of a list, to be visited once this document is done.
    Later(Link),
    /// The list has opened past its first page. The run begins again from this address, or from the page as it is now.
    Rewind(Option<String>),
    /// A request that is no longer waited for.
    Abandoned(String),
    Refused(Refusal),
    /// From the tracker of any document, whether its agent runs or not.
    Passed(Voucher),
    /// A lead that the agent could not close.
    Lead(Lead),
    Log(String),
    Ask(Question),
    Done(Ending),
    /// The agent itself broke.
    Failed(String),
}

/// The word that a request has been through the gate in the page.
#[derive(Debug, Serialize, Deserialize)]
pub struct Voucher {
    pub method: String,
    pub url: String,
    /// The page made it by itself.
    pub is_own: bool,
}

/// What a page cannot do or know by itself. The agent asks one at a time, and waits for the `Answer`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// Check requests at the network from now on. Yes, if the host does that.
    Backstop,
    /// Which scripts are on their way? `import()` cannot be seen from inside.
    Scripts,
    /// Did the last `Change::Page` bring a page of the list that was not held yet?
    PageIsNew,
    /// Move a real pointer here, in this frame's viewport, and click if asked.
    Point { x: i32, y: i32, click: bool },
    /// Run an agent in the frame that this agent points at.
    Frame { mission: Mission, has_source: bool },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub yes: bool,
    /// For `Scripts`.
    pub work: Vec<Work>,
    /// For `Frame`: the number to mark the frame with, or 0 if it has no content.
    pub frame: u32,
}

impl Answer {
    pub fn of(yes: bool) -> Self {
        Self { yes, ..Self::default() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToAgent {
    Start(Box<Start>),
    Answer(Answer),
    /// Load this URL in place of the finished document.
    Go(String),
    /// The navigation that was let through gave no new document.
    Stayed,
    /// Look again. A sandboxed document has no timers or events to wake its agent.
    Nudge,
    /// Send the last view, and end.
    Stop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mission {
    /// Reveal everything.
    #[default]
    Gather,
    /// This document is the inside of an overlay: answer it.
    Answer,
}

/// What a run is asked to do; the same for each of its documents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Brief {
    pub tuning: Tuning,
    pub rules: Rules,
    pub plan: Option<Plan>,
    pub mission: Mission,
    pub logging: bool,
    /// Refusing consent left the page empty, so accept.
    pub must_consent: bool,
    /// The host cannot answer `Question::Point`, so a control that ignores a script is out of reach.
    pub lacks_pointer: bool,
    /// The tab is somebody else's, who goes on using it after the run.
    pub is_borrowed: bool,
    /// Shared and service workers also work for other tabs, so the host does not check their requests.
    pub shares_workers: bool,
    /// For a host that does not pace requests at the network.
    pub pace: Option<Limits>,
    /// How long the run may take, so that no pause is begun that would outlast it.
    pub time_ms: Option<u32>,
}

/// The brief, and where the run stands: an agent dies with its document, and the next takes over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub brief: Brief,
    /// The registrable domain of this document.
    pub site: String,
    /// Pages that a pager has turned by navigating.
    pub turned: u32,
    /// Whether a pager brought this document.
    pub is_next_page: bool,
    /// The run is on its way back to the list's first page.
    pub is_rewinding: bool,
    /// Obstacles whose answer loaded a document.
    pub answered: Vec<Kind>,
    /// The `Refresh` header of this document.
    pub refresh: Option<String>,
    /// Whether timers may run early. A challenge page may be timing us.
    pub may_hurry: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Ending {
    pub reacts_to_scroll: bool,
    /// Consent was refused where it could have been given, and the page stayed empty.
    pub needs_consent: bool,
    /// A probe changed the page, and what is left to probe needs it as it was.
    pub needs_fresh_start: bool,
}

/// Bits that an element of a view may carry; see `dom::Hints`.
pub mod marks {
    pub const OVERLAY: u8 = 1;
    pub const PRESSED: u8 = 2;
    pub const TICKING: u8 = 4;
}
