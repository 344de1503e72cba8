//! The caps and waits of a run, with their defaults.

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::outcome::Kind;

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
    /// What is left alone. Content that it would have revealed does not make a result partial.
    #[serde(default)]
    pub skip: Skip,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        max_cycles: 20,
        max_click_cycles: 50,
        max_pages: 50,
        max_scroll_cycles: 10,
        quiet_ms: 800,
        settle: Settle::Cause,
        skip: Skip::NOTHING,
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

/// A set of kinds of act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skip(u8);

impl Skip {
    pub const NOTHING: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);

    #[must_use]
    pub fn with(self, kind: Kind) -> Self {
        Self(self.0 | 1 << kind as u8)
    }

    pub fn has(self, kind: Kind) -> bool {
        self.with(kind) == self
    }
}

/// Reads names as results spell them, or `all`, with commas or spaces between them.
impl FromStr for Skip {
    type Err = String;

    fn from_str(names: &str) -> Result<Self, String> {
        let mut names = names.split([',', ';', ' ']).filter(|name| !name.is_empty());
        names.try_fold(Self::NOTHING, |skip, written| {
            let name = written.to_ascii_lowercase().replace('-', "_");
            match Kind::ALL.into_iter().find(|kind| kind.name() == name) {
                Some(kind) => Ok(skip.with(kind)),
                None if name == "all" => Ok(Self::ALL),
                None => Err(format!("{written:?} is not among {} and all", Kind::ALL.map(Kind::name).join(", "))),
            }
        })
    }
}

impl FromIterator<Self> for Skip {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}
