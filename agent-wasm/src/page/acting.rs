//! The act under way.

use domloader_core::outcome::Kind;
use domloader_core::protocol::Change;

use super::controls::Trigger;
use super::element::Live;
use super::gate::Waiting;
use super::regions::Region;
use super::snapshot::Totals;
use crate::runtime::glue;

#[derive(Default)]
pub struct Acting {
    pub(super) kind: Option<Kind>,
    pub(super) before: Totals,
    /// How it changes the page.
    pub change: Change,
    /// When it began; before the first act, when the document was parsed.
    pub since: f64,
    /// For each section or tab that is pressed, where its content would show.
    pub(super) regions: Vec<Region>,
    /// The keys of the main list's rows, if it is not yet known what the control does to them.
    pub(super) rows: Vec<String>,
    /// The obstacle's answer.
    pub(super) answer: Option<Live>,
    pub(super) trial: Option<Trial>,
}

/// A held request that was let go to see what it brings.
pub(super) struct Trial {
    pub request: Waiting,
    pub before: Totals,
    /// That of the latest request that was held by then.
    pub last_ticket: u32,
}

impl Acting {
    pub fn new(kind: Kind, before: Totals) -> Self {
        Self { kind: Some(kind), before, since: glue::now(), ..Self::default() }
    }

    /// Looks around the controls that are about to be pressed, in reading order. `next` is the first that is not.
    pub fn watch(&mut self, triggers: &[Trigger], next: Option<&Trigger>) {
        if matches!(self.kind, Some(Kind::Accordion | Kind::Tab)) {
            let ends = triggers.iter().skip(1).map(Some).chain([next]).map(|end| end.map(|end| end.element.clone()));
            let region = |(trigger, end): (&Trigger, _)| Region::around(trigger.element.clone(), trigger.panel(), end);
            self.regions = triggers.iter().zip(ends).map(region).collect();
            glue::record_changes(true);
        }
    }

    /// What the page had when a held request was last let go, if that is still to show what it brings.
    pub fn awaited(&self) -> Option<Totals> {
        self.trial.as_ref().map(|trial| trial.before)
    }
}
