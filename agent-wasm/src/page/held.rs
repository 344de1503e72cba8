//! Whether a press has brought its content, which decides the fate of the requests that the gate holds.

use domloader_core::effects::{Effect, STAND_IN};
use domloader_core::list;
use domloader_core::markup::Element;
use domloader_core::outcome::{Kind, StopReason};

use super::acting::Trial;
use super::element::Live;
use super::gate::{self, Refused, Waiting};
use super::regions::Revealed;
use super::state::Page;
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// More than this many that come at once are rows, whatever they are marked as.
const MOST_NOTICES: usize = 3;

impl Page {
    /// Lets go the held requests without which the content has not come, and refuses the others. Of those that are
    /// unknown, one goes at a time, so that a mistake stays one. Says whether there were any.
    pub fn decide_held(&mut self) -> bool {
        let held = gate::held();
        if let Some(Trial { request: tried, before, last_ticket }) = self.acting.trial.take() {
            // It may have fetched only the key to the next.
            let leads_on = held.iter().any(|next| next.index() == tried.index() && next.ticket > last_ticket);
            let has_gained = self.snapshot.totals.gain_since(before) > 0;
            gate::learn(&tried, has_gained || leads_on || self.has_come(&tried));
        }
        let is_measurement = |request: &Waiting| request.intent.effect == Effect::Measurement;
        let has_other_hope = tracker::status().requests > 0 || !held.iter().all(is_measurement);
        for request in &held {
            let is_needless = self.has_come(request) || is_measurement(request) && has_other_hope;
            match gate::outcome_of(&request.intent) {
                _ if is_needless && is_measurement(request) => {
                    gate::learn(request, false);
                    gate::refuse(request);
                }
                _ if is_needless => gate::refuse(request),
                Some(false) => {
                    if !is_measurement(request) && self.acting.answer.is_none() {
                        let detail = format!("{} was not sent again, since it had brought nothing", request.label());
                        host::fall_short(StopReason::Unverified, detail);
                    }
                    gate::refuse(request);
                }
                Some(true) => gate::release(request),
                None if self.acting.trial.is_some() => {}
                None => {
                    let last_ticket = held.last().map_or(0, |last| last.ticket);
                    self.acting.trial =
                        Some(Trial { request: request.clone(), before: self.snapshot.totals, last_ticket });
                    gate::release(request);
                }
            }
        }
        !held.is_empty()
    }

    /// Whether the content of the press that made this request is there, with no part of it still to come.
    fn has_come(&self, request: &Waiting) -> bool {
        let signs =
            || self.snapshot.loading_signs(&self.brief.rules).filter(|sign| !self.waits.stale_signs.contains(sign));
        if let Some(answer) = &self.acting.answer {
            let may_replace_teaser = request.intent.is_own_site && !self.has_gained();
            let may_hold_back = || self.snapshot.is_empty() || signs().next().is_some() || may_replace_teaser;
            return !answer.is_visible() && (self.acting.kind == Some(Kind::Popup) || !may_hold_back());
        }
        let Some(revealed) = self.revealed(request.index()) else { return self.has_gained() };
        let is_loading = signs().any(|sign| revealed.boxes.iter().any(|part| part.encloses(sign)));
        // Where a read has been answered, an empty box is no sign that it left anything out.
        revealed.has_text
            && !is_loading
            && !revealed.has_gap
            && (!revealed.has_empty_box || tracker::status().requests > 0)
    }

    fn has_gained(&self) -> bool {
        self.snapshot.totals.gain_since(self.acting.before) > 0
    }

    fn revealed(&self, index: usize) -> Option<Revealed> {
        Some(self.acting.regions.get(index)?.revealed(self.has_gained()))
    }

    /// The refusals of the current act whose press has shown nothing, where that may be why.
    pub fn fruitless_refusals(&self) -> Vec<Refused> {
        let is_alone = self.acting.regions.len() <= 1;
        let has_shown = |index| {
            is_alone && self.has_gained()
                || self.revealed(index).is_some_and(|new| new.has_text || new.is_closed_again && !is_alone)
        };
        let may_cost = |refused: &Refused| match self.acting.kind {
            Some(Kind::Tab | Kind::Accordion) => !refused.is_afterthought,
            kind => kind.is_some_and(Kind::extends_list),
        };
        gate::refused().into_iter().filter(|refused| may_cost(refused) && !has_shown(refused.index)).collect()
    }

    /// Keeps out of the result what the page says about a request that we refused, or makes of its stand-in answer.
    pub fn omit_notices(&self) {
        let changed = Live::all(glue::take_changed_after_stand_in());
        let may_be_rows = changed.len() > MOST_NOTICES;
        for element in changed {
            let text = element.text(80);
            let shows_stand_in = text.len() < 80 && text.contains("undefined") || text == STAND_IN;
            if shows_stand_in || !may_be_rows && list::is_notice(&element, &self.brief.rules) {
                log!("left out {text:?}, which came of a refused request");
                glue::omit(element.node());
            }
        }
    }
}
