//! Pressing a control to see what it does. Only reads may leave, and nothing is kept until the caller says so.

use domloader_core::outcome::{Act, Kind};
use domloader_core::protocol::{Change, ToHost, marks};
use domloader_core::recipe::Target;

use super::element::Live;
use super::guard::{self, Attempt, Policy};
use super::press::real_pointer;
use super::snapshot::{Totals, Trace};
use super::state::Page;
use super::waits::{Depth, Wait};
use super::{gate, window};
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// What came of a probe.
pub struct Effect {
    pub before: Totals,
    /// It tried to load another document.
    pub vetoed: Option<Attempt>,
    /// The page's router showed another page, and was sent back.
    pub strayed: bool,
    /// The address before it.
    pub url: String,
    /// It tried to send a write.
    pub writes: bool,
    /// What may have kept its content away: a request that failed or was refused, or an error.
    pub trouble: Option<String>,
    pub is_ignored: bool,
    /// Something has come to float over the page.
    pub opened_overlay: bool,
}

impl Page {
    pub async fn probe(&mut self, control: &Live, target: &Target, is_real: bool) -> Effect {
        let name = target.name.as_deref().unwrap_or(&target.value);
        log!("probe: pressing {name:?}");
        let before = self.begin(Kind::LoadMore, Some(target.clone()), 1, Policy::Stay);
        let overlays = |page: &Self| page.snapshot.overlays.iter().filter(|overlay| overlay.is_on_screen()).count();
        let overlays_before = overlays(self);
        gate::blame(0, Kind::LoadMore, true, name);
        if !(is_real && real_pointer(control, true).await) {
            glue::press(control.node());
        }
        self.settle(Wait::of(Depth::Thorough)).await;
        let (status, refused) = (tracker::status(), gate::refused());
        gate::end_act();
        self.note_action(status.requests);
        let (vetoed, strayed) = (guard::take_vetoed(), before.is_left());
        let is_ignored =
            vetoed.is_none() && refused.is_empty() && status.requests == 0 && glue::changes() == before.changes;
        let opaque = refused
            .iter()
            .find(|refused| refused.is_opaque || refused.is_doubtful && !refused.description.starts_with("GET"));
        let trouble = (opaque.map(|refused| format!("nothing came of {name:?} without {}", refused.description)))
            .or_else(|| {
                status
                    .threw
                    .as_ref()
                    .filter(|_| refused.is_empty())
                    .map(|error| format!("after {name:?}, the page's script threw {error:?}"))
            });
        let lost = status.losses(Some(Kind::LoadMore), window::url()).next();
        let trouble = trouble.or(lost.map(|failure| format!("after {name:?}, {}", failure.describe())));
        if strayed {
            self.go_back().await;
        }
        self.look();
        let writes = trouble.is_none() && !refused.is_empty();
        let opened_overlay = overlays(self) > overlays_before;
        Effect { before: before.totals, vetoed, strayed, url: before.url, writes, trouble, is_ignored, opened_overlay }
    }

    /// Keeps what the last probe brought, as an act of this kind.
    pub fn accept_probe(&mut self, kind: Kind, target: Target, change: Change) {
        log!("probe: it is a {} control", kind.name());
        host::tell(ToHost::Trying(Act { kind, cycles: 1, target: Some(target), rows: 0 }));
        self.snapshot.trace = Trace::None;
        self.snapshot.send_view(change);
        self.credit();
    }

    /// Keeps what the last probe did out of the result. `has_changed`: it has moved or hidden rows.
    pub fn discard_probe(&mut self, before: Totals, has_changed: bool) {
        let now = self.snapshot.totals;
        let is_spoiled =
            self.snapshot.is_spoiled() || has_changed || now.gain_since(before) > 0 || now.pieces < before.pieces;
        self.snapshot.trace = if is_spoiled { Trace::Spoiled } else { Trace::Slight(now) };
    }

    /// Lets the texts of a control that proved to be no trigger count as content again, which is no gain.
    pub fn unmark_probed(&mut self, control: &Live) {
        glue::unmark(control.node(), marks::PRESSED);
        self.look();
        if let Trace::Slight(totals) = &mut self.snapshot.trace {
            *totals = self.snapshot.totals;
        }
    }

    /// Runs the timers that are otherwise too far off to matter. Says whether they brought what the page waits for.
    pub async fn probe_timers(&mut self, within_ms: u32) -> bool {
        let signs = |page: &Self| page.snapshot.loading_signs(&page.brief.rules).count();
        let (before, signs_before, requests) = (self.snapshot.totals, signs(self), tracker::status().requests);
        let empty = self.snapshot.vacancy(&self.brief.rules).map(|(_, empty)| empty);
        tracker::heed_far_timers(within_ms);
        log!("probe: running the timers of the next {} s", within_ms / 1000);
        // One that leaves the page is no part of its loading.
        guard::set(Policy::Stay);
        self.settle(Wait::of(Depth::Drained)).await;
        let has_come = tracker::status().requests > requests
            || signs(self) < signs_before
            || empty.is_some_and(|empty| !empty.is_connected() || empty.chars() > 0);
        let is_content = has_come && self.snapshot.totals.gain_since(before) > 0;
        if is_content {
            self.snapshot.send_view(Change::InPlace);
        } else {
            self.discard_probe(before, false);
        }
        is_content
    }
}
