//! The messages between the agent and its host.

use serde::{Deserialize, Serialize};

/// What happened to the page since the view before. It tells the merge how to read a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The page loaded, grew or unfolded. A row that differs is the same row, changed.
    InPlace,
    /// Something was scrolled, so a virtual list may have recycled its rows.
    Scrolled,
    /// Another tab of one tab list was selected. Tabs are counted from 0, in reading order.
    Tab { from: u32, to: u32 },
    /// A pager moved on, in this document or by loading another.
    Page,
}
