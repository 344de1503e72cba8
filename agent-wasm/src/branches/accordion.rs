//! Collapsed sections. They are opened many at a time, so that their requests overlap; any that is found closed
//! afterwards, as when each closes the last, is opened again by itself.

use domloader_core::outcome::Kind;
use domloader_core::protocol::Change;

use super::{frame, load_more};
use crate::page::controls::Trigger;
use crate::page::guard::Policy;
use crate::page::press::{BATCH_SIZE, Outcome};
use crate::run::Run;
use crate::tree::Status;

pub fn is_due(run: &mut Run) -> bool {
    run.controls.due(Kind::Accordion).next().is_some()
}

pub async fn open_all(run: &mut Run) -> Status {
    let mut opened = false;
    // Once sections have closed one another, the rest probably will.
    let mut one_by_one = false;
    loop {
        let mut due = run.controls.due(Kind::Accordion).peekable();
        let Some(&first) = due.peek() else { return Status::of(opened) };
        let first = first.clone();
        one_by_one |= first.history.presses.get() > 0;
        let batch: Vec<_> =
            due.filter(|trigger| !one_by_one && trigger.history.presses.get() == 0).take(BATCH_SIZE).cloned().collect();
        let outcome =
            if batch.len() > 1 { run.press_together(&batch, Kind::Accordion).await } else { open(run, &first).await };
        opened |= matches!(outcome, Outcome::Gained | Outcome::Reacted { .. });
        if matches!(outcome, Outcome::Strayed) {
            run.controls.unspent(Kind::Accordion).for_each(|trigger| trigger.history.spent.set(true));
        }
        // What a section holds has to be had before the next one closes it.
        load_more::exhaust(run).await;
        if frame::is_due(run) {
            frame::gather_all(run).await;
        }
    }
}

async fn open(run: &mut Run, trigger: &Trigger) -> Outcome {
    let outcome = run.operate(trigger, Change::InPlace, Policy::Stay).await;
    trigger.history.spent.set(true);
    if matches!(outcome, Outcome::Gained | Outcome::Reacted { .. }) {
        run.credit();
    }
    outcome
}
