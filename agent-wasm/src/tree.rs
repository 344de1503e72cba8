//! The behavior tree: a Selector of Sequences, restarted after every success until every branch fails.

use std::pin::Pin;

use domloader_core::outcome::StopReason;

use crate::branches::{accordion, frame, load_more, obstacle, pagination, scroll, tab};
use crate::run::Run;
use crate::runtime::host;

const TREE: Selector = Selector(&[
    Sequence { when: obstacle::is_due, then: |run| Box::pin(obstacle::clear(run)) },
    Sequence { when: load_more::is_due, then: |run| Box::pin(load_more::exhaust(run)) },
    Sequence { when: accordion::is_due, then: |run| Box::pin(accordion::open_all(run)) },
    Sequence { when: frame::is_due, then: |run| Box::pin(frame::gather_all(run)) },
    Sequence { when: tab::is_due, then: |run| Box::pin(tab::visit_all(run)) },
    Sequence { when: pagination::is_due, then: |run| Box::pin(pagination::turn_page(run)) },
    Sequence { when: scroll::is_due, then: |run| Box::pin(scroll::exhaust(run)) },
    Sequence { when: load_more::is_hidden, then: |run| Box::pin(load_more::reveal_by_hover(run)) },
]);

/// Runs its children in order until one succeeds.
struct Selector(&'static [Sequence]);

/// A condition, then an action. The action succeeds if it got somewhere, having exhausted the triggers of its kind.
struct Sequence {
    when: fn(&mut Run) -> bool,
    then: for<'a> fn(&'a mut Run) -> Pin<Box<dyn Future<Output = Status> + 'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Success,
    Failure,
}

impl Selector {
    async fn tick(&self, run: &mut Run) -> Status {
        for branch in self.0 {
            run.review();
            if (branch.when)(run) && (branch.then)(run).await == Status::Success {
                return Status::Success;
            }
        }
        Status::Failure
    }

    fn is_due(&self, run: &mut Run) -> bool {
        run.review();
        self.0.iter().any(|branch| (branch.when)(run))
    }
}

/// Reveals everything in the current page or tab.
pub async fn exhaust(run: &mut Run) {
    let max_cycles = run.brief.tuning.max_cycles;
    // Late content is a reason to look again, but a live feed must not be one for ever.
    while run.scope.cycles.max(run.scope.second_looks) < max_cycles {
        if TREE.tick(run).await == Status::Success {
            run.scope.cycles += 1;
        } else if run.drain().await || TREE.is_due(run) {
            run.scope.second_looks += 1;
        } else {
            return;
        }
    }
    if TREE.is_due(run) {
        host::fall_short(StopReason::MaxCycles, format!("triggers remain after {max_cycles} cycles"));
    }
}

impl Status {
    pub fn of(got_somewhere: bool) -> Self {
        if got_somewhere { Self::Success } else { Self::Failure }
    }
}
