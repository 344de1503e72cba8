//! Answers that are not the page that was asked for.

use url::Url;

use super::lead::Lead;
use crate::dom::Document;
use crate::outcome::StopReason;
use crate::rules::Rules;
use crate::triage::{self, Block};

/// How an answer fails to be the page that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Blocked(Block),
    SignIn,
    ErrorStatus,
    /// It has scripts, and nothing to read.
    Empty,
}

impl Fault {
    /// `document` is none where the answer is no web page.
    pub fn of(asked: &Url, landed: &Url, status: u16, document: Option<&Document>, rules: &Rules) -> Option<Self> {
        if status == 401 || document.is_some_and(|page| triage::is_sign_in(asked, landed, page, rules)) {
            return Some(Self::SignIn);
        }
        let block = document.map_or_else(|| triage::refusal(status), |page| triage::block(status, page, rules));
        let error = || (status >= 300).then_some(Self::ErrorStatus);
        block
            .map(Self::Blocked)
            .or_else(error)
            .or_else(|| document.is_some_and(triage::is_shell).then_some(Self::Empty))
    }

    pub(super) fn lead(self, landed: &Url, status: u16) -> Lead {
        let status = http::StatusCode::from_u16(status).map_or(status.to_string(), |status| status.to_string());
        match self {
            Self::Empty => Lead::new(StopReason::LoadFailed, "the page is empty, and its scripts have not filled it"),
            Self::ErrorStatus => Lead::new(StopReason::LoadFailed, format!("{landed} answered {status}")),
            Self::SignIn => Lead::new(StopReason::Blocked, "the site asks you to sign in"),
            Self::Blocked(Block::Challenge) => {
                Lead::new(StopReason::Blocked, format!("the site shows a check for robots ({status})"))
            }
            Self::Blocked(Block::Refused) => {
                Lead::new(StopReason::Blocked, format!("the site refused {landed} ({status})"))
            }
        }
    }
}
