//! One document's run, from its loading to its last view.

use domloader_core::judge::{self, Element};
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Brief, Change, Ending, Mission, Question, Start, ToHost};

use crate::branches::{frame, obstacle, pagination, scroll, tab};
use crate::page::controls::Controls;
use crate::page::element::Live;
use crate::page::gate;
use crate::page::guard::{self, Policy};
use crate::page::late::Lateness;
use crate::page::revealed::Acting;
use crate::page::settle::{Depth, Wait};
use crate::page::sights::Sights;
use crate::page::subject::Subject;
use crate::runtime::executor::{self, until};
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};
use crate::tree::Status;
use crate::{page, tree};

/// A meta refresh within this many seconds is a redirect; a later one keeps a page up to date.
const REDIRECT_SECONDS: u32 = 10;

/// An error message and its button are no more texts than this.
const MESSAGE_PIECES: u32 = 3;

pub struct Run {
    pub brief: Brief,
    pub sights: Sights,
    pub controls: Controls,
    pub scope: Scope,
    pub obstacles: obstacle::Memory,
    pub pagers: pagination::Memory,
    pub frames: frame::Memory,
    pub acting: Acting,
    /// How the action under way changes the page.
    pub change: Change,
    pub acted_at: f64,
    /// Signs of loading that stayed with nothing pending.
    pub stale_signs: Vec<Live>,
    pub waited_while_empty: bool,
    /// The page has work that the tracker cannot see, so only silence shows that it is done.
    pub has_unseen_work: bool,
    /// Set if the tracker came after the page's scripts.
    pub lateness: Option<Lateness>,
    /// Names of controls that were waited for in vain.
    pub silent_names: Vec<String>,
    /// Kinds of control whose content has come although a request of theirs was refused.
    pub writes_on_the_side: Vec<Kind>,
    pub subject: Subject,
    pub reacts_to_scroll: bool,
    /// The survey at which taught controls were last looked up.
    pub taught_at: u32,
    is_next_page: bool,
    may_hurry: bool,
}

/// What counts afresh for each page and each tab.
#[derive(Default)]
pub struct Scope {
    pub cycles: u32,
    pub second_looks: u32,
    pub scrolling: scroll::Memory,
    pub tabs: tab::Memory,
    /// Hidden controls that a hover did not reveal.
    pub hovered: Vec<Live>,
}

impl Run {
    pub fn new(start: Start) -> Self {
        host::begin(start.brief.logging);
        guard::set(Policy::Loading);
        Self {
            has_unseen_work: false,
            lateness: tracker::is_late().then(Lateness::default),
            controls: Controls::new(start.brief.tuning.skip),
            brief: start.brief,
            sights: Sights::default(),
            scope: Scope::default(),
            obstacles: obstacle::Memory::after(start.answered),
            pagers: pagination::Memory::after(start.turned),
            frames: frame::Memory::default(),
            change: if start.is_next_page { Change::Page } else { Change::InPlace },
            acting: Acting::default(),
            acted_at: 0.0,
            stale_signs: Vec::new(),
            waited_while_empty: false,
            silent_names: Vec::new(),
            writes_on_the_side: Vec::new(),
            subject: Subject::default(),
            reacts_to_scroll: false,
            taught_at: 0,
            is_next_page: start.is_next_page,
            may_hurry: start.may_hurry,
        }
    }

    pub async fn gather(mut self) {
        glue::set_running(true);
        gate::open(&self.brief);
        tracker::start(self.may_hurry, !self.brief.lacks_pointer);
        executor::unless(host::is_stopped, self.reveal()).await;
        if !self.subject.was_left {
            self.sights.keep(self.change);
        }
        let ending = Ending { reacts_to_scroll: self.reacts_to_scroll, needs_consent: obstacle::needs_consent(&self) };
        gate::end_act();
        gate::held().iter().for_each(gate::refuse);
        if self.brief.is_borrowed {
            tracker::release()
        } else {
            gate::close()
        }
        tracker::stand_by();
        glue::aim_at(None);
        glue::set_running(false);
        host::tell(ToHost::Done(ending));
    }

    async fn reveal(&mut self) {
        until(glue::is_parsed).await;
        self.acted_at = glue::now();
        if !glue::has_scripting() {
            return;
        }
        // Everything that happens from here on is noticed, though nothing needs reading until it is over.
        glue::watch_document();
        let has_backstop = host::ask(Question::Backstop).await.yes;
        tracker::guard_hidden(!has_backstop || self.brief.shares_workers, !has_backstop);
        self.await_load().await;
        if self.brief.mission == Mission::Answer {
            obstacle::clear(self).await;
        } else if !self.is_next_page || self.shows_next_page().await {
            self.replay().await;
            tree::exhaust(self).await;
            obstacle::report(self);
        }
    }

    /// Its rows may be behind an obstacle, or still on their way.
    async fn shows_next_page(&mut self) -> bool {
        if pagination::arrive(self).await {
            return true;
        }
        if obstacle::clear(self).await == Status::Success {
            self.sights.keep(Change::Page);
            if pagination::arrive(self).await {
                return true;
            }
        }
        self.await_late_rows().await && pagination::arrive(self).await
    }

    async fn await_load(&mut self) {
        follow_meta_refresh();
        glue::stir();
        // With no script, nothing could fill it later.
        self.waited_while_empty = page::url().starts_with("http") && Live::query("script").is_empty();
        self.rewind_if_late().await;
        self.settle(Wait { depth: Depth::Thorough, change: Change::InPlace, expects: None }).await;
        self.sights.keep(std::mem::replace(&mut self.change, Change::InPlace));
        self.look();
        self.controls.mark_reviewed(self.sights.generation);
        self.subject = Subject::now();
        self.report_load_failures();
        let is_only_a_message = self.sights.content.pieces <= MESSAGE_PIECES && tracker::status().requests > 0;
        if let Some(failure) = is_only_a_message.then(|| self.reported_failure(judge::says_failed)).flatten() {
            host::fall_short(StopReason::LoadFailed, failure.describe());
        }
    }

    fn report_load_failures(&self) {
        let as_if_asked = self.sights.is_empty().then_some(Kind::Accordion);
        if let Some(failure) = tracker::status().losses(as_if_asked).next() {
            host::fall_short(StopReason::LoadFailed, failure.describe());
        }
    }

    /// Catches up with the page, and judges its new controls.
    pub fn look(&mut self) {
        self.sights.survey(self.change);
        self.controls.update(&self.brief.rules, !self.sights.recyclers.is_empty());
        self.find_taught_controls();
    }

    /// The same, with a second opinion on the controls that were there before.
    pub fn review(&mut self) {
        self.look();
        self.controls.review(&self.brief.rules, self.sights.generation);
    }

    /// Waits for everything that is still worth waiting for, and says whether content came of it.
    pub async fn drain(&mut self) -> bool {
        let before = self.sights.totals;
        self.settle(Wait { depth: Depth::Drained, change: Change::InPlace, expects: None }).await;
        self.sights.keep(Change::InPlace);
        if guard::policy() == Policy::Loading {
            self.report_load_failures();
        }
        self.sights.totals.pieces > before.pieces
    }

    /// Ends the run from wherever in the tree it is.
    pub async fn end_now<T>(&self) -> T {
        host::stop();
        glue::request_hop();
        std::future::pending().await
    }

    /// Counts the act that was last begun as one that worked.
    pub fn credit(&self) {
        host::tell(ToHost::Worked);
    }
}

/// Goes at once where the page would go by itself in a moment.
fn follow_meta_refresh() {
    let Some(meta) = Live::query("meta[http-equiv=refresh i]").into_iter().next() else { return };
    let Some((delay, target)) = meta.attr("content").and_then(|content| content.split_once([';', ','])) else { return };
    let target = target.trim();
    let target =
        target.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url")).map_or(target, |(_, url)| url);
    let target = target.trim().trim_matches(['\'', '"']);
    let is_soon = delay
        .trim()
        .split('.')
        .next()
        .and_then(|seconds| seconds.parse().ok())
        .is_some_and(|seconds: u32| seconds <= REDIRECT_SECONDS);
    let elsewhere = glue::resolve(target).filter(|url| url.starts_with("http") && *url != page::url());
    if let (true, Some(url), Some(location)) = (is_soon, elsewhere, page::document().location()) {
        log!("following a meta refresh");
        location.replace(&url).ok();
    }
}
