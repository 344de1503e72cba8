//! A sign of more content that nothing has explained.

use serde::{Deserialize, Serialize};

use crate::outcome::StopReason;

/// A sign of more content that nothing has explained, or whatever else keeps a page from being whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
pub struct Lead {
    pub reason: StopReason,
    /// What was seen, in one sentence for a person.
    pub seen: String,
    /// The page or frame in which it was seen.
    pub url: Option<String>,
    /// The element that shows it, if one does.
    pub selector: Option<String>,
    /// What the user can do.
    pub advice: String,
    /// It is only about pages of the list that were not reached, which its links may make up for.
    #[serde(skip)]
    pub is_of_pager: bool,
}

impl Lead {
    /// The ledger adds the address, and the advice that goes with the reason.
    pub fn new(reason: StopReason, seen: impl Into<String>) -> Self {
        Self { reason, seen: seen.into(), url: None, selector: None, advice: String::new(), is_of_pager: false }
    }

    #[must_use]
    pub fn at(self, selector: String) -> Self {
        Self { selector: Some(selector), ..self }
    }

    #[must_use]
    pub fn advising(self, advice: &str) -> Self {
        Self { advice: advice.into(), ..self }
    }
}
