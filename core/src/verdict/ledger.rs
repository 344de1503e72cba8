//! The open leads of one fetch, and the only place that says "complete".

use serde::Serialize;
use url::Url;

use super::fault::Fault;
use super::lead::Lead;
use crate::dom::Document;
use crate::html::links::anonymous;
use crate::list::{self, Missing, Views};
use crate::outcome::{Kind, StopReason};
use crate::rules::Rules;
use crate::tuning::Skip;

/// Further leads change no verdict, and are not listed.
const MAX_LEADS: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// The one that best explains the result first.
    leads: Vec<Lead>,
    fault: Option<Fault>,
}

/// The word on a page, under the names that results have.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub complete: bool,
    pub stop_reason: StopReason,
    pub detail: Option<String>,
    pub leads: Vec<Lead>,
}

impl Ledger {
    /// The first cause leads, unless the run was then ended from outside, or it is only a doubt.
    pub fn open(&mut self, lead: Lead) {
        let rank = |lead: &Lead| match lead.reason {
            StopReason::Timeout | StopReason::Stopped => 0,
            StopReason::Unverified => 2,
            _ => 1,
        };
        if !self.leads.iter().any(|known| known.seen == lead.seen) {
            self.leads.insert(self.leads.partition_point(|known| rank(known) <= rank(&lead)), lead);
            self.leads.truncate(MAX_LEADS);
        }
    }

    /// Opens a lead for a block, a sign-in page, an error page or an empty one.
    pub fn check_answer(&mut self, asked: &Url, landed: &Url, status: u16, document: Option<&Document>, rules: &Rules) {
        self.fault = Fault::of(asked, landed, status, document, rules);
        match self.fault {
            // Any other lead says why.
            Some(Fault::Empty) if !self.is_clear() => {}
            Some(fault) => self.leads = vec![fault.lead(landed, status)],
            None => {}
        }
    }

    /// Opens a lead if the page counts more than is held, unless the user had a way to more skipped.
    pub fn check_counts(&mut self, views: Views, rules: &Rules, skip: Skip) {
        if Kind::ALL.iter().any(|kind| skip.has(*kind) && kind.extends_list()) {
            return;
        }
        if let Some(Missing { unit, held, expected, selector }) = list::missing(views, rules) {
            let reason = if views.batches > 0 { StopReason::LoadFailed } else { StopReason::Unverified };
            let lead = Lead::new(reason, format!("the page counts {expected} {unit}, but only {held} were found"))
                .at(selector);
            let advice = "fetch the other pages by their addresses, or teach the control that leads to them";
            self.open(Lead { is_of_pager: true, ..lead.advising(advice) });
        }
    }

    pub fn is_clear(&self) -> bool {
        self.leads.is_empty()
    }

    pub fn leads(&self) -> &[Lead] {
        &self.leads
    }

    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Takes in the leads of a part of the page, or of another try at it. `context` opens their sentences.
    pub fn absorb(&mut self, other: &Self, context: &str) {
        for lead in &other.leads {
            self.open(Lead { seen: format!("{context}{}", lead.seen), ..lead.clone() });
        }
    }

    /// `page` is where a lead was seen, unless it says otherwise.
    pub fn verdict(&self, page: &Url) -> Verdict {
        let completed = |lead: &Lead| {
            let url = lead.url.as_deref().and_then(|url| Url::parse(url).ok()).unwrap_or_else(|| page.clone());
            let advice = if lead.advice.is_empty() { advice_on(lead.reason) } else { &lead.advice };
            Lead { url: Some(anonymous(url).into()), advice: advice.into(), ..lead.clone() }
        };
        Verdict {
            complete: self.is_clear(),
            stop_reason: self.leads.first().map_or(StopReason::Exhausted, |lead| lead.reason),
            detail: self.leads.first().map(|lead| lead.seen.clone()),
            leads: self.leads.iter().map(completed).collect(),
        }
    }
}

fn advice_on(reason: StopReason) -> &'static str {
    match reason {
        StopReason::Exhausted => "",
        StopReason::MaxCycles => "raise max_cycles",
        StopReason::MaxClickCycles => "raise max_click_cycles",
        StopReason::MaxPages => "raise max_pages",
        StopReason::MaxScrollCycles => "raise max_scroll_cycles",
        StopReason::MaxMemory => "fetch the list in parts, or skip a kind of control",
        StopReason::Timeout => "raise the timeout",
        StopReason::LoadFailed => "try again later",
        StopReason::Obstacle | StopReason::Blocked => "bring your own session: --cookies, --cdp or the extension",
        StopReason::Unverified => {
            "if the request only reads, name it in a rule file; if it is no content, skip its kind"
        }
        StopReason::Stopped => "let the run finish",
    }
}
