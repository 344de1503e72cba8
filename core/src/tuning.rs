//! The caps and waits of a run, with their defaults.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How far a run may go. A cap counts as hit only if more remains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// Restarts of the tree; each page and each tab counts afresh.
    pub max_cycles: u32,
    /// Clicks on one trigger. A re-rendered button is the same trigger.
    pub max_click_cycles: u32,
    /// Pages of one pager.
    pub max_pages: u32,
    /// Scrolls that lengthen a list. Stepping through what is already there does not count.
    pub max_scroll_cycles: u32,
    /// DOM silence that counts as stable where pending work cannot be accounted for.
    pub quiet_ms: u32,
    pub settle: Settle,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        max_cycles: 20,
        max_click_cycles: 50,
        max_pages: 50,
        max_scroll_cycles: 10,
        quiet_ms: 800,
        settle: Settle::Cause,
    };

    pub fn quiet(&self) -> Duration {
        Duration::from_millis(self.quiet_ms.into())
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How the agent decides that the page has finished reacting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Settle {
    /// Wait for the work that the last action caused.
    Cause,
    /// Wait for `quiet_ms` of DOM silence.
    Quiet,
}
