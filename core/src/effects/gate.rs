//! Whether a request may leave, by what it does and what caused it.

use super::{Channel, Effect, Intent, Request};
use crate::markup::Page;
use crate::outcome::Kind;

/// Requests of a page's own that are remembered. One that polls with ever new values must not fill the memory.
const MAX_REMEMBERED: usize = 1000;
/// Among many sections a few may be empty, and say nothing about the request that fills the others.
const EMPTY_SECTIONS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Go,
    /// It goes only if the content does not come without it.
    Hold,
    Refuse,
    /// Refused without a word.
    Drop,
}

/// What one document has shown about its requests.
#[derive(Default)]
pub struct Gate {
    /// The shapes of the requests that the page made by itself.
    own: Vec<u32>,
    /// Operations that were held and then let go, and whether content came of them.
    tried: Vec<(u32, bool)>,
    /// The operation of each section that may merely have been empty.
    missed: Vec<u32>,
}

impl Gate {
    /// Reads a request in the light of those that the page made by itself.
    pub fn read(&self, request: &Request, page: &Page) -> Intent {
        let intent = request.read(page);
        let is_repeat = |shape| intent.effect != Effect::Measurement && self.own.contains(&shape);
        // A page that saves by itself also saves when it is pressed, so a write's repeat has to be about a page.
        let may_read = intent.effect != Effect::Write || intent.is_doubtful;
        match request.channel {
            Channel::Hidden => intent,
            _ if is_repeat(intent.shape) && may_read => Intent { effect: Effect::Read, ..intent },
            // Some number steps, under a key that we do not know.
            _ if intent.effect == Effect::Write && is_repeat(intent.outline) && !is_repeat(intent.shape) => {
                Intent { is_doubtful: true, may_step: true, ..intent }
            }
            _ => intent,
        }
    }

    /// Notes a request that the page made by itself.
    pub fn remember(&mut self, intent: &Intent) {
        for shape in [intent.shape, intent.outline] {
            if shape != 0 && self.own.len() < MAX_REMEMBERED && !self.own.contains(&shape) {
                self.own.push(shape);
            }
        }
    }

    /// Notes what came of a request that an act of this kind made, and that was held.
    pub fn learn(&mut self, intent: &Intent, act: Kind, brought_content: bool) {
        let misses = self.missed.iter().filter(|operation| **operation == intent.operation).count();
        if !brought_content && act == Kind::Accordion && intent.effect != Effect::Measurement && misses < EMPTY_SECTIONS
        {
            self.missed.push(intent.operation);
        } else if self.outcome_of(intent).is_none() {
            self.tried.push((intent.operation, brought_content));
        }
    }

    /// Whether the like of it brings content, if that is known.
    pub fn outcome_of(&self, intent: &Intent) -> Option<bool> {
        self.tried.iter().find(|(operation, _)| *operation == intent.operation).map(|(_, brought)| *brought)
    }

    /// The ruling on a request that comes of a control that nothing but its place speaks for. Only a read goes.
    pub fn rule_on_probe(intent: &Intent) -> Ruling {
        match intent.effect {
            Effect::Read => Ruling::Go,
            Effect::Query if intent.names_reading => Ruling::Go,
            Effect::Measurement => Ruling::Drop,
            Effect::Query | Effect::Opaque | Effect::Write => Ruling::Refuse,
        }
    }

    /// The ruling on a request that comes of an act of this kind.
    pub fn rule(&self, intent: &Intent, channel: Channel, act: Kind) -> Ruling {
        let answers_consent = matches!(act, Kind::Cookie | Kind::AgeGate);
        match intent.effect {
            Effect::Read => Ruling::Go,
            // A tab that saves its state may name a page too.
            Effect::Query if intent.names_reading || act.extends_list() => Ruling::Go,
            _ if answers_consent && intent.stores_consent => Ruling::Go,
            Effect::Write if !intent.may_step || act == Kind::InfiniteScroll => Ruling::Refuse,
            _ if channel == Channel::Hidden => Ruling::Refuse,
            Effect::Opaque if act.extends_list() || channel == Channel::Navigation && answers_consent => Ruling::Go,
            _ if self.outcome_of(intent) == Some(true) => Ruling::Go,
            // The name of a site's own API may only sound like analytics.
            Effect::Measurement if channel != Channel::Data || !intent.is_own_site => Ruling::Drop,
            Effect::Measurement if self.outcome_of(intent).is_some() => Ruling::Drop,
            _ => Ruling::Hold,
        }
    }
}
