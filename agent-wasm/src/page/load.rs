//! Waiting for what the page does by itself: as it loads, and before it is left.

use domloader_core::judge::Refresh;
use domloader_core::list;
use domloader_core::markup::Element;
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::patience::GRACE_MS;
use domloader_core::protocol::Change;

use super::element::Live;
use super::guard::{self, Policy};
use super::state::Page;
use super::subject::Subject;
use super::waits::{Depth, Lateness, Wait};
use super::window;
use crate::runtime::executor::doze;
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};
use domloader_core::rules::Rules;
use domloader_core::verdict::Lead;

/// An error message and its button are no more texts than this.
const MESSAGE_PIECES: u32 = 3;

impl Page {
    pub async fn await_load(&mut self, refresh: Option<String>) {
        follow_refresh(refresh, &self.brief.rules);
        glue::stir();
        // With no script, nothing could fill it later.
        self.waits.waited_while_empty = window::url().starts_with("http") && Live::query("script").is_empty();
        self.rewind_if_late().await;
        self.settle(Wait::of(Depth::Thorough)).await;
        self.snapshot.send_view(std::mem::take(&mut self.acting.change));
        self.look();
        self.controls.mark_reviewed(self.snapshot.generation);
        self.subject = Subject::now();
        self.report_load_failures();
        let is_only_a_message = self.snapshot.content.pieces <= MESSAGE_PIECES && tracker::status().requests > 0;
        if let Some(failure) = is_only_a_message.then(|| self.reported_failure(list::says_failed)).flatten() {
            host::fall_short(StopReason::LoadFailed, failure.describe());
        }
    }

    fn report_load_failures(&mut self) {
        let (status, as_if_asked) = (tracker::status(), self.snapshot.is_empty().then_some(Kind::Accordion));
        let failed: Vec<_> =
            status.failures.iter().filter(|failure| self.may_be_for_content(&failure.label)).cloned().collect();
        self.waits.unanswered.extend(failed);
        if let Some(failure) = status.losses(as_if_asked, window::url()).next() {
            host::fall_short(StopReason::LoadFailed, failure.describe());
        }
    }

    /// Waits for everything that is still worth waiting for, and says whether content came of it.
    pub async fn drain(&mut self) -> bool {
        let before = self.snapshot.totals;
        self.settle(Wait::of(Depth::Drained)).await;
        self.snapshot.send_view(Change::InPlace);
        if self.acting.kind.is_none() || guard::policy() == Policy::Loading {
            self.report_load_failures();
        }
        self.snapshot.totals.pieces > before.pieces
    }

    /// For a next page that shows nothing new: its rows may be on their way, seen or not. Says whether any came.
    pub async fn await_late_rows(&mut self) -> bool {
        let before = self.snapshot.totals;
        loop {
            self.settle(Wait::of(Depth::Drained)).await;
            if self.snapshot.totals.gain_since(before) > 0 {
                self.snapshot.send_view(Change::Page);
                self.waits.lateness = self.waits.lateness.map(|_| Lateness::default());
                return true;
            }
            if self.waits.lateness.is_none() || glue::now() - self.acting.since > f64::from(GRACE_MS) {
                return false;
            }
            doze(50.0).await;
        }
    }
}

/// Goes at once where the page would go by itself in a moment.
fn follow_refresh(header: Option<String>, rules: &Rules) {
    let meta = || Live::query("meta[http-equiv=refresh i]").first()?.attr("content").map(String::from);
    let Some(directive) = header.or_else(meta) else { return };
    let text = Live::query("main").pop().or_else(Live::body).map(|content| content.text(2000)).unwrap_or_default();
    let Some(refresh) = Refresh::read(&directive) else { return };
    let elsewhere = glue::resolve(refresh.target).filter(|url| url.starts_with("http") && *url != window::url());
    if let Some((url, location)) = elsewhere.filter(|_| refresh.is_due(text.len())).zip(window::document().location()) {
        log!("following a refresh");
        location.replace(&url).ok();
    } else if refresh.polls(&text, rules) {
        let lead = Lead::new(StopReason::Unverified, "the page asks to wait, and reloads itself");
        host::report(lead.advising("try again later"));
    }
}
