//! Everything that the agent knows of its document.

use domloader_core::outcome::Kind;
use domloader_core::protocol::{Brief, Start, ToHost};

use super::acting::Acting;
use super::controls::Controls;
use super::element::Live;
use super::guard;
use super::obstacles::{self, Found, Obstacles, Search};
use super::snapshot::{Snapshot, micros_since};
use super::subject::Subject;
use super::waits::{Lateness, Waits};
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// From this many texts on, a frame costs more than a step does.
const LONG_PAGE: u32 = 1500;

pub struct Page {
    pub brief: Brief,
    pub snapshot: Snapshot,
    pub controls: Controls,
    pub obstacles: Obstacles,
    pub acting: Acting,
    pub waits: Waits,
    /// The frames that were entered, each with the source that it had then.
    pub entered: Vec<(Live, String)>,
    /// Kinds of control whose content has come although a request of theirs was refused.
    pub(super) writes_on_the_side: Vec<Kind>,
    pub(super) subject: Subject,
}

impl Page {
    pub fn new(start: Start) -> Self {
        host::begin(start.brief.logging);
        domloader_core::party::belong_to(start.site);
        guard::begin(&start.brief.rules);
        Self {
            controls: Controls::new(&start.brief),
            brief: start.brief,
            snapshot: Snapshot::default(),
            obstacles: Obstacles::after(start.answered),
            acting: Acting::default(),
            waits: Waits { lateness: tracker::is_late().then(Lateness::default), ..Waits::default() },
            entered: Vec::new(),
            writes_on_the_side: Vec::new(),
            subject: Subject::default(),
        }
    }

    /// Catches up with the page, and judges its new controls.
    pub fn look(&mut self) {
        self.snapshot.survey(self.acting.change);
        self.controls.update(&self.brief.rules, !self.snapshot.recyclers.is_empty());
        self.controls.find_taught(&self.brief.rules, self.snapshot.generation);
    }

    /// The same, with a second opinion on the controls that were there before.
    pub fn review(&mut self) {
        self.look();
        self.controls.review(&self.brief.rules, self.snapshot.generation);
    }

    /// The obstacle that is on top.
    pub fn find_obstacle(&mut self) -> Option<Found> {
        // Until then, no element is on top of another.
        glue::resume_rendering(false);
        let Self { brief, snapshot, controls, obstacles, .. } = self;
        obstacles::find(&mut Search { brief, snapshot, controls, obstacles })
    }

    pub fn has_obstacle(&mut self) -> bool {
        if self.obstacles.clear_at == Some(self.snapshot.generation) {
            return false;
        }
        self.look();
        let started = glue::now();
        let is_found = self.find_obstacle().is_some();
        if !is_found {
            log!("obstacles: none in {} us", micros_since(started));
            self.obstacles.clear_at = Some(self.snapshot.generation);
        }
        is_found
    }

    /// The act under way answers an obstacle, so the page may only now begin to load.
    pub fn watch_answer(&mut self, answer: &Live) {
        (self.acting.answer, self.waits.waited_while_empty) = (Some(answer.clone()), false);
    }

    /// Has a long page not rendered between the steps that follow, until one needs a frame or the branch ends.
    pub fn spare_frames(&self) {
        if self.snapshot.totals.pieces.max(self.controls.judged().len() as u32) > LONG_PAGE && !self.brief.is_borrowed {
            glue::pause_rendering();
        }
    }

    /// Counts the act that was last begun as one that worked.
    pub fn credit(&self) {
        host::tell(ToHost::Worked);
    }

    /// Ends the run from wherever in the tree it is.
    pub async fn end_now<T>(&self) -> T {
        host::stop();
        glue::request_hop();
        std::future::pending().await
    }
}
