//! The way to another page of a list.

use serde::{Deserialize, Serialize};

use crate::markup::Page;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub url: String,
    pub evidence: Evidence,
}

/// What says that a link leads to the next page, from the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Evidence {
    /// Its words or its place, and its address too.
    Address,
    /// It is a pager's, but its address might as well be another article's.
    Pager,
    /// It says "Older", and its address counts down. That continues only a list that has been paged this way.
    Countdown,
    /// Only that it stands at the end of a list.
    Place,
}

impl Link {
    /// Whether what it leads to has to prove that it continues the list.
    pub fn is_guess(&self) -> bool {
        self.evidence != Evidence::Address
    }

    /// What it amounts to on this page, once the list has or has not been `paged`. None if it is not to be followed.
    pub fn weighed(self, from: &Page, paged: bool) -> Option<Self> {
        let counts_on = crate::judge::steps_on(from, &self.url);
        let evidence = match self.evidence {
            Evidence::Countdown if !paged => return None,
            // The later pages of an article may each have a title of their own.
            Evidence::Pager if paged && counts_on => Evidence::Address,
            Evidence::Place if paged || counts_on => Evidence::Pager,
            evidence => evidence,
        };
        Some(Self { evidence, ..self })
    }
}
