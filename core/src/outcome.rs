//! What a run did, and why it ended.

use serde::{Deserialize, Serialize};

use crate::target::Target;

/// A branch of the tree, under the name that results and recipes store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Cookie,
    Popup,
    AgeGate,
    LoadMore,
    Accordion,
    Tab,
    Pagination,
    InfiniteScroll,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Cookie,
        Self::Popup,
        Self::AgeGate,
        Self::LoadMore,
        Self::Accordion,
        Self::Tab,
        Self::Pagination,
        Self::InfiniteScroll,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cookie => "cookie",
            Self::Popup => "popup",
            Self::AgeGate => "age_gate",
            Self::LoadMore => "load_more",
            Self::Accordion => "accordion",
            Self::Tab => "tab",
            Self::Pagination => "pagination",
            Self::InfiniteScroll => "infinite_scroll",
        }
    }

    pub fn is_obstacle(self) -> bool {
        matches!(self, Self::Cookie | Self::Popup | Self::AgeGate)
    }

    /// Whether it brings further rows of a list.
    pub fn extends_list(self) -> bool {
        matches!(self, Self::LoadMore | Self::Pagination | Self::InfiniteScroll)
    }
}

/// Something that was done to the page, and what it brought.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
pub struct Act {
    pub kind: Kind,
    /// How many times it was done.
    pub cycles: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// Rows that the document gained by it.
    #[serde(default)]
    pub rows: u32,
}

/// A request that was not let out, since it might have changed something on the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
pub struct Refusal {
    /// `SEND` for a message on a socket or to a worker.
    pub method: String,
    /// Without its query.
    pub url: String,
    /// The name of the control that was pressed, or `(scrolling)`, or `(a timer)` for one that was run early.
    pub control: String,
}

/// Why a run ended. Only `Exhausted` makes a result complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Exhausted,
    MaxCycles,
    MaxClickCycles,
    MaxPages,
    MaxScrollCycles,
    MaxMemory,
    Timeout,
    LoadFailed,
    Obstacle,
    Blocked,
    /// A sign of more content is left unexplained.
    Unverified,
    /// The person or program that asked for the page called it off.
    Stopped,
}

impl StopReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Exhausted => "exhausted",
            Self::MaxCycles => "max_cycles",
            Self::MaxClickCycles => "max_click_cycles",
            Self::MaxPages => "max_pages",
            Self::MaxScrollCycles => "max_scroll_cycles",
            Self::MaxMemory => "max_memory",
            Self::Timeout => "timeout",
            Self::LoadFailed => "load_failed",
            Self::Obstacle => "obstacle",
            Self::Blocked => "blocked",
            Self::Unverified => "unverified",
            Self::Stopped => "stopped",
        }
    }
}
