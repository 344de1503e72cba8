//! Whether a request may leave, by what it does and what caused it.

use super::{Channel, Effect, Intent, Request};
use crate::judge::Page;
use crate::outcome::Kind;

/// Requests of a page's own that are remembered. One that polls with ever new values must not fill the memory.
const MAX_REMEMBERED: usize = 1000;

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

    /// Notes what came of a request that was held and then let go.
    pub fn learn(&mut self, intent: &Intent, brought_content: bool) {
        if self.outcome_of(intent).is_none() {
            self.tried.push((intent.operation, brought_content));
        }
    }

    /// Whether the like of it has been let go before, and then whether it brought content.
    pub fn outcome_of(&self, intent: &Intent) -> Option<bool> {
        self.tried.iter().find(|(operation, _)| *operation == intent.operation).map(|(_, brought)| *brought)
    }

    /// The ruling on a request that comes of an act of this kind.
    pub fn rule(&self, intent: &Intent, channel: Channel, act: Kind) -> Ruling {
        let answers_consent = matches!(act, Kind::Cookie | Kind::AgeGate);
        match intent.effect {
            Effect::Read | Effect::Query => Ruling::Go,
            _ if answers_consent && intent.stores_consent => Ruling::Go,
            Effect::Write if !intent.may_step || act == Kind::InfiniteScroll => Ruling::Refuse,
            _ if channel == Channel::Hidden => Ruling::Refuse,
            // An API's name may only sound like analytics.
            Effect::Measurement if channel != Channel::Data || act == Kind::InfiniteScroll => Ruling::Drop,
            Effect::Opaque if act.extends_list() || channel == Channel::Navigation && answers_consent => Ruling::Go,
            Effect::Opaque | Effect::Write | Effect::Measurement => match (self.outcome_of(intent), intent.effect) {
                (Some(true), _) => Ruling::Go,
                (Some(false), Effect::Measurement) => Ruling::Drop,
                (Some(false), _) => Ruling::Refuse,
                (None, _) => Ruling::Hold,
            },
        }
    }
}
