//! The gate, applied: every request that comes of a press, or of a clock that is ahead, passes through here.
//!
//! `core::effects` rules on it. This file keeps those that have to wait: for their real time, for their turn, for a
//! pause that the server asked for, or to see whether the content comes without them. It is called from within the
//! page's own code, in the middle of a press, so its state lives apart from the run's.

use super::ahead::ReadAhead;
use super::window;
use std::cell::RefCell;

use domloader_core::effects::{Channel, Effect, Gate, Intent, Request, Ruling, STAND_IN};
use domloader_core::judge::stays_in_list;
use domloader_core::markup;
use domloader_core::outcome::{Kind, Refusal};
use domloader_core::pace::{self, Limits, Turns};
use domloader_core::patience::{Work, WorkKind};
use domloader_core::protocol::{Brief, ToHost};
use domloader_core::rules::Rules;
use serde::{Deserialize, Serialize};

use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// Between two looks at whether a request has made room for the next.
const LOOK_FOR_ROOM_MS: f64 = 10.0;

/// One press of an act, which the tracker hands back with each request that descends from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Press {
    act: u32,
    /// Its place among those that were pressed together.
    index: usize,
    kind: Kind,
    /// Only its place speaks for the control, so nothing but a read may come of it.
    is_probe: bool,
    control: String,
}

/// What led to a request.
#[derive(Deserialize)]
pub struct Origin {
    press: Option<Press>,
    /// The press is only the latest, and need not be the cause.
    is_loose: bool,
    timing: Timing,
    /// How many milliseconds sooner than in real time it was made.
    lead: f64,
    /// How long it has to wait, to come no sooner after the last call than the page meant.
    throttle: f64,
    can_wait: bool,
}

/// Which kind of timer stands before a request.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Timing {
    AtOnce,
    /// One that is long enough to be a debounce.
    Later,
    /// A loop that may be looking at the scroll position.
    Check,
    /// A loop that keeps the time.
    Clock,
}

/// A request that has not left.
#[derive(Clone)]
pub struct Waiting {
    pub ticket: u32,
    request: Request,
    pub intent: Intent,
    press: Option<Press>,
    timing: Timing,
    /// It may be asking for the rows that the current act is after.
    feeds: bool,
    is_early: bool,
    is_held: bool,
    has_turn: bool,
    made: f64,
    due: f64,
}

/// A request of the current act that was refused.
#[derive(Clone)]
pub struct Refused {
    pub index: usize,
    pub is_doubtful: bool,
    /// Nothing says what it would have done.
    pub is_opaque: bool,
    /// It was made a while after the press, as a page saves its state.
    pub is_afterthought: bool,
    pub control: String,
    pub description: String,
}

struct Host {
    origin: String,
    turns: Turns,
    paused_until: f64,
}

#[derive(Default)]
struct State {
    gate: Gate,
    ahead: ReadAhead,
    rules: Rules,
    limits: Option<Limits>,
    hosts: Vec<Host>,
    ends_at: f64,
    act: u32,
    latest: Option<Press>,
    is_acting: bool,
    waiting: Vec<Waiting>,
    refused: Vec<Refused>,
    /// How many requests for data the current act has caused.
    sent: usize,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// What is to become of a request. The page is told only once the state is no longer borrowed, since it may ask again.
enum Fate {
    Send,
    Wait,
    StandIn(u16),
}

pub fn open(brief: &Brief) {
    STATE.with_borrow_mut(|state| {
        (state.rules, state.limits, state.latest) = (brief.rules.clone(), brief.pace, None);
        state.ends_at = brief.time_ms.map_or(f64::INFINITY, |time| glue::now() + f64::from(time));
    });
    glue::open_gate();
}

/// The tab is about to be closed, so what has not left by now never will.
pub fn close() {
    STATE.with_borrow(|state| {
        let is_listed = |waiting: &&Waiting| !matches!(waiting.intent.effect, Effect::Read | Effect::Measurement);
        state.waiting.iter().filter(is_listed).for_each(|waiting| waiting.report("it was not yet due"));
    });
}

pub fn begin_act() {
    STATE.with_borrow_mut(|state| {
        (state.act, state.sent) = (state.act + 1, 0);
        state.refused.clear();
    });
    tracker::act();
}

/// What follows is the doing of this press of the current act.
pub fn blame(index: usize, kind: Kind, is_probe: bool, control: &str) {
    let press = Press { act: STATE.with_borrow(|state| state.act), index, kind, is_probe, control: control.into() };
    tracker::blame(&press);
    STATE.with_borrow_mut(|state| (state.latest, state.is_acting) = (Some(press), true));
}

pub fn end_act() {
    STATE.with_borrow_mut(|state| state.is_acting = false);
    tracker::rest();
}

/// Says whether a request may go at once; if not, its ticket is resolved in due course. Without an `origin` it comes
/// from a worker or another frame. `own` are requests that the page has made by itself since the last call.
pub fn judge(ticket: u32, request: Request, origin: Option<Origin>, own: &[Request]) -> bool {
    let origin = origin.unwrap_or_else(|| {
        let (press, is_loose) = STATE.with_borrow(|state| (state.latest.clone(), !state.is_acting));
        Origin { press, is_loose, timing: Timing::AtOnce, lead: tracker::early_for(), throttle: 0.0, can_wait: true }
    });
    match STATE.with_borrow_mut(|state| state.judge(ticket, request, origin, own)) {
        Fate::Send => return true,
        Fate::Wait => tend(),
        Fate::StandIn(status) => glue::resolve_request(ticket, status, STAND_IN),
    }
    false
}

/// Lets go whatever has waited long enough.
pub fn tend() {
    while let Some((ticket, status)) = STATE.with_borrow_mut(State::next_to_leave) {
        glue::resolve_request(ticket, status, STAND_IN);
    }
    let next = STATE.with_borrow(|state| state.due().map(|waiting| waiting.due).reduce(f64::min));
    if let Some(next) = next {
        glue::tend_gate_after(if next > glue::now() { next - glue::now() } else { LOOK_FOR_ROOM_MS }.ceil());
    }
}

/// The server has asked for a pause, in its answer to `url`.
pub fn pause(url: String, ms: f64) {
    let request = Request { url, ..Request::default() };
    log!("{} asks for a pause of {} ms", request.origin(), ms as u32);
    STATE.with_borrow_mut(|state| {
        let host = state.host(request.origin());
        host.paused_until = host.paused_until.max(glue::now() + ms);
    });
}

/// How much is left of the pause that the server at `url` asked for, and whether the run has the time for it.
pub fn pause_left(url: &str) -> (f64, bool) {
    let request = Request { url: url.into(), ..Request::default() };
    STATE.with_borrow_mut(|state| {
        let until = state.host(request.origin()).paused_until;
        ((until - glue::now()).max(0.0), until < state.ends_at)
    })
}

/// The requests that are waiting for their time, as work that may be worth waiting for.
pub fn deferred() -> Vec<Work> {
    STATE.with_borrow(|state| state.due().map(Waiting::as_work).collect())
}

/// The requests that wait to see whether the content comes without them.
pub fn held() -> Vec<Waiting> {
    STATE.with_borrow(|state| state.waiting.iter().filter(|waiting| waiting.is_held).cloned().collect())
}

pub fn sent() -> usize {
    STATE.with_borrow(|state| state.sent)
}

pub fn refused() -> Vec<Refused> {
    STATE.with_borrow(|state| state.refused.clone())
}

pub fn release(held: &Waiting) {
    log!("gate: the content does not come without {}", held.label());
    STATE.with_borrow_mut(|state| {
        state.waiting.iter_mut().for_each(|waiting| waiting.is_held &= waiting.ticket != held.ticket)
    });
    tend();
}

pub fn refuse(held: &Waiting) {
    STATE.with_borrow_mut(|state| {
        state.waiting.retain(|waiting| waiting.ticket != held.ticket);
        state.note_refusal(held);
    });
    glue::resolve_request(held.ticket, held.stand_in(), STAND_IN);
}

pub fn learn(held: &Waiting, brought_content: bool) {
    let Some(press) = &held.press else { return };
    STATE.with_borrow_mut(|state| state.gate.learn(&held.intent, press.kind, brought_content));
}

pub fn outcome_of(intent: &Intent) -> Option<bool> {
    STATE.with_borrow(|state| state.gate.outcome_of(intent))
}

impl State {
    fn judge(&mut self, ticket: u32, request: Request, origin: Origin, own: &[Request]) -> Fate {
        let context = markup::Page { url: &window::url(), rules: &self.rules };
        own.iter().for_each(|request| self.gate.remember(&request.read(&context)));
        let intent = self.gate.read(&request, &context);
        let may_be_api = intent.is_own_site && request.channel == Channel::Data;
        let ruling = match &origin.press {
            Some(press) if press.is_probe => Gate::rule_on_probe(&intent),
            // What an observer or a message sets off is no more a section's than a scroll's.
            Some(_) if origin.is_loose => self.gate.rule(&intent, request.channel, Kind::InfiniteScroll),
            Some(press) => self.gate.rule(&intent, request.channel, press.kind),
            None if intent.effect == Effect::Measurement && origin.lead > 0.0 && !may_be_api => Ruling::Drop,
            None => Ruling::Go,
        };
        let act = self.latest.as_ref().filter(|_| self.is_acting).map(|press| press.kind);
        let feeds = match intent.effect {
            Effect::Read | Effect::Query => act.is_some_and(Kind::extends_list),
            Effect::Opaque => may_be_api && origin.timing == Timing::Check && act == Some(Kind::InfiniteScroll),
            Effect::Write | Effect::Measurement => false,
        };
        let is_early = origin.lead > 0.0 && intent.effect != Effect::Read && !feeds;
        if origin.press.is_none() && !is_early {
            self.gate.remember(&intent);
        }
        let delay = if is_early { origin.lead.max(origin.throttle) } else { origin.throttle };
        let is_current = origin.press.as_ref().is_some_and(|press| self.is_acting && press.act == self.act);
        let is_paced = origin.press.is_some() && matches!(request.channel, Channel::Data | Channel::Navigation);
        self.sent += usize::from(is_paced);
        let is_free = !is_paced || self.is_unlimited(&request);
        let is_known_read = ruling == Ruling::Go && Gate::rule_on_probe(&intent) == Ruling::Go;
        if let Some(act) = act.filter(|_| is_paced && is_known_read && request.channel == Channel::Data) {
            self.read_ahead(&request, act, delay > 0.0);
        }
        let (is_held, made) = (ruling == Ruling::Hold, glue::now());
        let (has_turn, due) = (!is_paced, made + delay);
        let (press, timing) = (origin.press, origin.timing);
        let waiting = Waiting { ticket, request, intent, press, timing, feeds, is_early, is_held, has_turn, made, due };
        match ruling {
            Ruling::Go if delay == 0.0 && is_free => return Fate::Send,
            Ruling::Go | Ruling::Hold if !origin.can_wait && !is_early => return Fate::Send,
            Ruling::Go if origin.can_wait => self.waiting.push(waiting),
            Ruling::Hold if origin.can_wait && is_current => self.waiting.push(waiting),
            _ => {
                self.note_refusal(&waiting);
                return Fate::StandIn(waiting.stand_in());
            }
        }
        Fate::Wait
    }

    /// Has the tracker send the next of a series after this request, as far as its host's limits allow at once.
    fn read_ahead(&mut self, request: &Request, act: Kind, is_throttled: bool) {
        let (concurrency, gap) = self.limits_of(request);
        let host = self.host(request.origin());
        let (mut turns, is_paused) = (host.turns, host.paused_until > glue::now());
        let Some((series, window)) = self.ahead.note(request, act, is_throttled || is_paused, &self.rules) else {
            return;
        };
        let mut guesses = Vec::new();
        // The request itself has yet to take its turn.
        while turns.spare(glue::now(), gap) > 1
            && let Some(guess) = series.guess(window.min(concurrency - 1))
        {
            turns.take(glue::now(), gap);
            guesses.push(guess);
        }
        self.host(request.origin()).turns = turns;
        tracker::send_after(request, &guesses);
    }

    fn is_unlimited(&mut self, request: &Request) -> bool {
        let (concurrency, gap) = self.limits_of(request);
        concurrency == usize::MAX && gap == 0.0 && self.host(request.origin()).paused_until <= glue::now()
    }

    /// How many requests its host may have at once, and the time between two.
    fn limits_of(&self, request: &Request) -> (usize, f64) {
        let is_loopback = pace::is_loopback(request.origin().rsplit('/').next().unwrap_or_default());
        self.limits.map_or((usize::MAX, 0.0), |limits| (limits.concurrency(is_loopback), limits.gap_ms(is_loopback)))
    }

    fn host(&mut self, origin: &str) -> &mut Host {
        let index = self.hosts.iter().position(|host| host.origin == origin).unwrap_or_else(|| {
            self.hosts.push(Host { origin: origin.into(), turns: Turns::default(), paused_until: 0.0 });
            self.hosts.len() - 1
        });
        &mut self.hosts[index]
    }

    fn due(&self) -> impl Iterator<Item = &Waiting> {
        self.waiting.iter().filter(|waiting| !waiting.is_held)
    }

    /// The ticket of a request whose wait is over, with 0 to send it or the status that stands in for its answer.
    fn next_to_leave(&mut self) -> Option<(u32, u16)> {
        let now = glue::now();
        for index in 0..self.waiting.len() {
            if self.waiting[index].is_held || self.waiting[index].due > now {
                continue;
            }
            let (concurrency, gap) = self.limits_of(&self.waiting[index].request);
            let (origin, ends_at) = (self.waiting[index].request.origin().to_owned(), self.ends_at);
            let paused_until = self.host(&origin).paused_until;
            if paused_until > now && paused_until >= ends_at {
                return Some((self.waiting.remove(index).ticket, 429));
            } else if paused_until > now {
                self.waiting[index].due = paused_until;
            } else if !std::mem::replace(&mut self.waiting[index].has_turn, true) {
                self.waiting[index].due = self.host(&origin).turns.take(now, gap);
            }
            let has_room = || concurrency == usize::MAX || tracker::in_flight(&origin) < concurrency;
            if self.waiting[index].due <= now && has_room() {
                let leaving = self.waiting.remove(index);
                if leaving.press.is_none() {
                    self.gate.remember(&leaving.intent);
                }
                return Some((leaving.ticket, 0));
            }
        }
        None
    }

    fn note_refusal(&mut self, waiting: &Waiting) {
        if waiting.intent.effect == Effect::Measurement {
            return;
        }
        let is_hidden = waiting.request.channel == Channel::Hidden;
        waiting.report(if is_hidden { "it could not be checked" } else { "it may change something" });
        let description = match is_hidden {
            true => "a request that cannot be checked from here".into(),
            false => format!("{}, which may change something", waiting.label()),
        };
        if let Some(press) = waiting.press.as_ref().filter(|press| press.act == self.act) {
            let (is_doubtful, control) = (waiting.intent.is_doubtful, format!("{:?}", press.control));
            // A form that is sent to another page does not turn this one.
            let leaves = waiting.request.channel == Channel::Navigation
                && !stays_in_list(&markup::Page { url: &window::url(), rules: &self.rules }, &waiting.request.url);
            let is_opaque = matches!(waiting.intent.effect, Effect::Opaque | Effect::Query) && !leaves;
            let is_afterthought = waiting.timing != Timing::AtOnce;
            self.refused.push(Refused {
                index: press.index,
                is_doubtful,
                is_opaque,
                is_afterthought,
                control,
                description,
            });
        }
    }
}

impl Waiting {
    /// Which press of its act it came of.
    pub fn index(&self) -> usize {
        self.press.as_ref().map_or(0, |press| press.index)
    }

    /// The status that it gets in place of an answer. As in `js/tracker/exits.js`.
    fn stand_in(&self) -> u16 {
        if self.intent.effect == Effect::Measurement { 202 } else { 200 }
    }

    pub fn label(&self) -> String {
        format!("{} {}", self.request.method, self.request.address())
    }

    fn report(&self, why: &str) {
        let control = self.press.as_ref().map_or("(a timer)", |press| &press.control);
        log!("refused {}, from {control:?}: {why}", self.label());
        let (method, url) = (self.request.method.clone(), self.request.address().into());
        host::tell(ToHost::Refused(Refusal { method, url, control: control.into() }));
    }

    fn as_work(&self) -> Work {
        let (left, acted) = ((self.due - glue::now()).max(0.0) as u32, self.press.is_some());
        let is_looping = matches!(self.timing, Timing::Check | Timing::Clock);
        let replaces_page = self.request.channel == Channel::Navigation;
        let (kind, age) = match self.intent.effect {
            _ if self.feeds || acted && !self.is_early => (WorkKind::Request, (glue::now() - self.made) as u32),
            // A loop's request matters only to a page that has nothing else to wait for.
            Effect::Read | Effect::Query if is_looping => (WorkKind::Poll, left),
            _ if is_looping => (WorkKind::Loop, left),
            Effect::Read => (WorkKind::Deferred, left),
            Effect::Query if !replaces_page => (WorkKind::DeferredQuery, left),
            Effect::Opaque if acted || self.intent.is_own_site && !replaces_page => (WorkKind::Deferred, left),
            _ => (WorkKind::DeferredWrite, left),
        };
        Work { kind, label: self.label(), age, acted: acted || self.feeds }
    }
}
