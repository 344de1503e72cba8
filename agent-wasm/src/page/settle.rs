//! Knowing when the page has finished reacting: wait for the work that is pending, and for no longer.

use domloader_core::patience::{self, Failure, GRACE_MS, Mood, UNBOUNDED, Work, WorkKind};
use domloader_core::protocol::{Change, Question, ToHost};
use domloader_core::tuning::Settle;

use super::element::Live;
use super::guard::{self, Policy};
use super::snapshot::Totals;
use super::state::Page;
use super::waits::{Depth, Wait};
use super::{gate, window};
use crate::runtime::executor::{doze, frame, hop, until};
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};
use domloader_core::markup;

/// The longest pause between two looks. Finished work ends a pause at once; this is for what gives no word.
const LOOK_AGAIN_MS: f64 = 50.0;
const LOOK_FOR_SCRIPTS_MS: f64 = 4.0;
/// A timer this short cannot be giving up on a script that is still on its way.
const SHORT_TIMER_MS: u32 = 100;
/// While a request is held, a longer timer may be giving up on it.
const BESIDE_HELD_MS: u32 = 400;
/// A page may answer each stand-in with another request.
const MAX_DECISIONS: usize = 40;
/// How long the tree holds back at first for a request that may be a long poll.
const HEAD_START_MS: u32 = 1000;
/// New work is ignored this long after the last gain: that of an action, and the page's own.
const CHURN_MS: f64 = 15_000.0;
const OWN_CHURN_MS: f64 = 5_000.0;
/// A page with this much text is the destination, so a timer that would leave it is stopped.
const DESTINATION_CHARS: u32 = 1000;
/// Frames and finished animations can each set off more of the same, without end.
const MAX_FRAMES: u32 = 6;
/// A task that takes longer may be waiting for a frame.
const PROMPT_TASK_MS: u32 = 30;

const UNDER_WAY: &[WorkKind] = &[
    WorkKind::Request,
    WorkKind::Background,
    WorkKind::Chain,
    WorkKind::Reply,
    WorkKind::Resource,
    WorkKind::Deferred,
    WorkKind::DeferredQuery,
    WorkKind::DeferredWrite,
    WorkKind::Task,
    WorkKind::Growth,
];
/// Waited for as a last resort only, so that they do not keep the timers from running.
const LOOPING: &[WorkKind] = &[WorkKind::Loop, WorkKind::Poll];

/// What a wait has been through.
#[derive(Default)]
struct Progress {
    started: f64,
    last_gain: f64,
    totals: Totals,
    frames: u32,
    framed_at: Option<u32>,
    scripts_checked: bool,
    /// The host knows of work that one of the page's own timers may be racing.
    is_racing_host: bool,
    waiting_for: String,
}

impl Page {
    pub async fn settle(&mut self, mut wait: Wait) {
        let started = glue::now();
        for _ in 0..MAX_DECISIONS {
            match self.brief.tuning.settle {
                Settle::Cause => self.await_work(&wait, glue::now()).await,
                Settle::Quiet => self.await_silence(glue::now()).await,
            }
            until(|| !guard::is_leaving()).await;
            tracker::status();
            self.omit_notices();
            self.snapshot.survey(wait.change);
            if !self.decide_held() {
                break;
            }
            wait.expects = self.acting.awaited().or(wait.expects);
        }
        gate::held().iter().for_each(gate::refuse);
        // A transition shows or hides things with no change to the DOM.
        self.obstacles.look_again();
        log!("settled in {} ms", (glue::now() - started) as u32);
    }

    async fn await_silence(&self, started: f64) {
        while let Some(left) = self.quiet_left(started) {
            doze(left).await;
        }
        // The silence is of our making while a request waits for its turn.
        if gate::deferred().iter().any(|work| work.kind == WorkKind::Request) {
            until(|| gate::deferred().iter().all(|work| work.kind != WorkKind::Request)).await;
            Box::pin(self.await_silence(glue::now())).await;
        }
    }

    /// How much longer the DOM has to stay as it is to have been silent for `quiet_ms`.
    fn quiet_left(&self, since: f64) -> Option<f64> {
        Some(glue::last_change().max(since) + f64::from(self.brief.tuning.quiet_ms) - glue::now())
            .filter(|left| *left > 0.0)
    }

    /// For a press that had no visible cause or effect: work that the tracker cannot see may yet change the page.
    pub async fn await_any_change(&self) -> bool {
        let (before, end) = (glue::changes(), glue::now() + f64::from(self.brief.tuning.quiet_ms));
        log!("waiting for any sign of life");
        while glue::changes() == before && glue::now() < end && !guard::is_leaving() {
            doze(8.0).await;
        }
        glue::changes() != before || guard::is_leaving()
    }

    /// Each round waits for one thing, or brings one about, and then looks again.
    async fn await_work(&mut self, wait: &Wait, started: f64) {
        let mut progress =
            Progress { started, last_gain: started, totals: self.snapshot.totals, ..Progress::default() };
        loop {
            hop().await;
            until(|| !guard::is_leaving()).await;
            let mut status = tracker::status();
            status.work.extend(gate::deferred());
            // Work that has only just begun is waited for whatever the page looks like, so the look is put off.
            if let Some(work) = status.work.iter().find(|work| is_fresh(work, wait.depth) && !progress.is_churn(work)) {
                progress.await_end(work, LOOK_AGAIN_MS).await;
                continue;
            }
            self.omit_notices();
            self.snapshot.survey(wait.change);
            self.snapshot.send_if_large(self.acting.change);
            progress.note(self.snapshot.totals);
            let mood = self.mood(wait, &status.work);
            let is_holding = !gate::held().is_empty();
            let is_thorough = wait.depth > Depth::Prompt || mood.loading || mood.fruitless || is_holding;
            let mood_for = |work: &Work| Mood { racing: may_race(work, &status.work, wait, mood), ..mood };
            let awaited = |kinds: &[WorkKind]| {
                let is_awaited = |work: &&Work| self.is_awaited(work, mood_for(work), wait.depth, &progress);
                status.work.iter().filter(|work| kinds.contains(&work.kind)).find(is_awaited)
            };
            let (under_way, looping) = (awaited(UNDER_WAY), awaited(LOOPING));
            // One of the page's own timers may be the timeout of a request that is still in its grace.
            let in_grace = |work: &Work| {
                UNDER_WAY.contains(&work.kind) && work.age < self.patience(work, mood_for(work), Depth::Drained)
            };
            let only_ours = progress.is_racing_host || status.work.iter().any(in_grace);
            let timer = status
                .work
                .iter()
                .find(|work| work.kind == WorkKind::Timer && (work.acted || !only_ours) && !progress.is_churn(work));
            let may_outrun_script = timer.is_some() && wait.change != Change::Scrolled;

            if let Some(work) = under_way {
                progress.await_end(work, LOOK_AGAIN_MS).await;
            } else if timer.is_some() && self.hurry(SHORT_TIMER_MS, only_ours) {
                progress.scripts_checked &= !is_thorough;
            } else if !progress.scripts_checked && (is_thorough || may_outrun_script) {
                self.await_scripts(mood, wait, &status.work, &mut progress).await;
            } else if is_holding {
                let has_moved = self.hurry(BESIDE_HELD_MS, true) || tracker::nudge(SHORT_TIMER_MS);
                if !has_moved && !progress.needs_frame(false) {
                    return;
                } else if !has_moved {
                    frame().await;
                }
            } else if let Some(timer) = timer {
                if !self.hurry(UNBOUNDED, only_ours) {
                    progress.await_end(timer, LOOK_AGAIN_MS).await;
                }
                progress.scripts_checked &= !is_thorough;
            } else if (is_thorough || wait.change == Change::Scrolled)
                && tracker::nudge(if is_thorough { 2000 } else { 500 })
            {
                continue;
            } else if !is_thorough {
                return;
            } else if progress.needs_frame(status.observing || mood.fruitless || wait.change == Change::Scrolled) {
                frame().await;
            } else if let Some(work) = looping {
                progress.await_end(work, LOOK_AGAIN_MS).await;
            } else if self.await_unaccounted(mood, wait, started).await {
                progress.scripts_checked = false;
            } else {
                return self.abandon(&status.work, wait.depth);
            }
        }
    }

    async fn await_scripts(&self, mood: Mood, wait: &Wait, others: &[Work], progress: &mut Progress) {
        let mut scripts = host::ask(Question::Scripts).await.work;
        // The host cannot know what asked for a script, so one that followed a fruitless press is put down to that.
        let waited = glue::now() - progress.started;
        for script in &mut scripts {
            script.acted = (mood.fruitless || mood.loading) && f64::from(script.age) < waited;
        }
        let mood_for = |script: &Work| Mood { racing: may_race(script, others, wait, mood), ..mood };
        progress.is_racing_host =
            scripts.iter().any(|script| script.age < self.patience(script, mood_for(script), Depth::Drained));
        match scripts.iter().find(|script| self.is_awaited(script, mood_for(script), wait.depth, progress)) {
            Some(script) => progress.await_end(script, LOOK_FOR_SCRIPTS_MS).await,
            None => progress.scripts_checked = true,
        }
    }

    fn is_awaited(&self, work: &Work, mood: Mood, depth: Depth, progress: &Progress) -> bool {
        work.age < self.patience(work, mood, depth) && (mood.empty || mood.loading || !progress.is_churn(work))
    }

    fn mood(&mut self, wait: &Wait, work: &[Work]) -> Mood {
        let may_fill = |work: &Work| match work.kind {
            WorkKind::Request => {
                !work.acted && work.age + HEAD_START_MS > GRACE_MS && self.may_be_for_content(&work.label)
            }
            kind => matches!(kind, WorkKind::Deferred | WorkKind::DeferredWrite),
        };
        let vacancy = work.iter().any(may_fill).then(|| self.snapshot.vacancy(&self.brief.rules)).flatten();
        Mood {
            empty: self.snapshot.is_empty() && !self.has_obstacle(),
            loading: self.snapshot.loading_signs(&self.brief.rules).any(|sign| !self.waits.stale_signs.contains(sign)),
            fruitless: wait.expects.is_some_and(|before| self.snapshot.totals.gain_since(before) == 0),
            vacant: vacancy.map(|(grade, _)| grade),
            racing: false,
            quiet_ms: self.brief.tuning.quiet_ms,
        }
    }

    fn patience(&self, work: &Work, mood: Mood, depth: Depth) -> u32 {
        let is_known_idle = self.brief.plan.as_ref().is_some_and(|plan| plan.idle_requests.contains(&work.label));
        let patience = work.patience(mood, is_known_idle);
        // The tree goes on acting while a request of the page's own has its grace.
        let is_the_pages_own =
            !work.acted && UNDER_WAY.contains(&work.kind) && !matches!(work.kind, WorkKind::Task | WorkKind::Growth);
        match depth {
            _ if !is_the_pages_own || mood.empty => patience,
            Depth::Drained => patience,
            Depth::Thorough if patience == UNBOUNDED => GRACE_MS,
            Depth::Thorough if work.kind == WorkKind::Reply && !mood.loading => 0,
            Depth::Thorough => patience.min(HEAD_START_MS),
            Depth::Prompt => 0,
        }
    }

    fn hurry(&self, within_ms: u32, only_ours: bool) -> bool {
        // A timer that refreshes or redirects a finished page must not be taken for part of its loading.
        if within_ms > SHORT_TIMER_MS && self.snapshot.totals.chars > DESTINATION_CHARS {
            match guard::policy() {
                Policy::Loading => guard::set(Policy::Stay),
                Policy::Answering => guard::set(Policy::Answered),
                _ => {}
            }
        }
        tracker::hurry(within_ms, only_ours)
    }

    /// With no work pending, an empty or loading page gets `quiet_ms` to change. Says whether to look again.
    async fn await_unaccounted(&mut self, mood: Mood, wait: &Wait, started: f64) -> bool {
        // A sign further down may be waiting to be scrolled to.
        let is_early = wait.depth < Depth::Drained && guard::policy() == Policy::Loading && !mood.empty;
        let is_loading =
            mood.loading && wait.change != Change::Scrolled && !is_early && self.signs_on_screen().next().is_some();
        if self.await_missed_work(mood, wait, is_loading, started).await {
            return true;
        }
        let is_blind = self.waits.has_unseen_work && (mood.fruitless || wait.depth == Depth::Drained);
        // Until the end, an empty page may just be one whose sections are closed.
        let is_final = wait.depth == Depth::Drained || mood.fruitless || self.acting.change == Change::Page;
        let is_empty = mood.empty && is_final && !self.waits.waited_while_empty;
        if !(is_loading || is_blind || is_empty) {
            return false;
        }
        let since = if mood.fruitless { started } else { self.acting.since };
        let overdue = glue::now() - started > f64::from(GRACE_MS);
        if let Some(left) = self.quiet_left(since).filter(|_| !overdue) {
            doze(left.min(16.0)).await;
            return true;
        }
        let looks = if is_loading {
            "seems to be loading"
        } else if is_empty {
            "is empty"
        } else {
            "has unseen work"
        };
        log!("the page {looks}, but nothing is pending and nothing changes, so it is taken as it is");
        let stale: Vec<_> = self.signs_on_screen().cloned().collect();
        self.waits.stale_signs.extend(stale);
        self.waits.waited_while_empty |= mood.empty;
        false
    }

    pub(super) fn may_be_for_content(&self, label: &str) -> bool {
        patience::may_be_for_content(label, &markup::Page { url: &window::url(), rules: &self.brief.rules })
    }

    fn signs_on_screen(&self) -> impl Iterator<Item = &Live> {
        self.snapshot
            .loading_signs(&self.brief.rules)
            .filter(|sign| !self.waits.stale_signs.contains(sign) && self.snapshot.is_in_sight(sign))
    }

    fn abandon(&mut self, work: &[Work], depth: Depth) {
        let requests = work.iter().filter(|work| matches!(work.kind, WorkKind::Request | WorkKind::Chain));
        for request in requests.filter(|_| depth == Depth::Drained) {
            log!("no longer waiting for {}", request.label);
            host::tell(ToHost::Abandoned(request.label.clone()));
            if request.kind == WorkKind::Request && self.may_be_for_content(&request.label) {
                self.waits.unanswered.push(Failure { label: request.label.clone(), status: 0 });
            }
        }
    }
}

/// Whether a timer may be about to give up on `work`. Once a press has its content, none of its own timers is.
fn may_race(work: &Work, pending: &[Work], wait: &Wait, mood: Mood) -> bool {
    let is_satisfied = wait.change == Change::Scrolled || wait.expects.is_some() && !mood.fruitless;
    let is_its_timer = |timer: &Work| timer.kind == WorkKind::Timer && timer.acted == work.acted;
    !(work.acted && is_satisfied) && pending.iter().any(is_its_timer)
}

fn is_fresh(work: &Work, depth: Depth) -> bool {
    const FRESH_MS: u32 = 200;
    work.age < FRESH_MS
        && (work.kind == WorkKind::Task || work.kind == WorkKind::Request && (work.acted || depth > Depth::Prompt))
}

impl Progress {
    async fn await_end(&mut self, work: &Work, at_most_ms: f64) {
        self.scripts_checked = false;
        if work.kind != WorkKind::Request && (work.kind != WorkKind::Task || work.age > PROMPT_TASK_MS) {
            glue::resume_rendering(true);
        }
        if host::is_logging() && self.waiting_for != work.label {
            log!("waiting for {:?}: {}", work.kind, work.label);
            self.waiting_for.clone_from(&work.label);
        }
        doze(at_most_ms).await;
    }

    fn note(&mut self, totals: Totals) {
        if totals.gain_since(std::mem::replace(&mut self.totals, totals)) > 0 {
            self.last_gain = glue::now();
        }
    }

    /// Whether it began so long after the last gain that it is only work breeding work, as advertising does.
    fn is_churn(&self, work: &Work) -> bool {
        glue::now() - f64::from(work.age) - self.last_gain > if work.acted { CHURN_MS } else { OWN_CHURN_MS }
    }

    /// Ends the running transitions, whose events come with the next frame, as do the reports of observers.
    fn needs_frame(&mut self, is_watched: bool) -> bool {
        if self.frames >= MAX_FRAMES {
            return false;
        }
        let changes = Some(glue::changes());
        let needed = glue::finish_animations() || (is_watched && self.framed_at != changes);
        self.frames += u32::from(needed);
        self.framed_at = if needed { changes } else { self.framed_at };
        needed
    }
}
