//! The check at the network, where a page cannot get around it.
//!
//! A request that may change something leaves only if the tracker has vouched for it, or once the running agent has
//! ruled on it. That covers workers, frames, and whatever else the gate in the page does not see. This is also where
//! the requests that our acts cause take their turn with the host.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams};
use domloader_core::effects::{self, Channel, Effect, Request};
use domloader_core::markup::Page;
use domloader_core::protocol::Voucher;
use domloader_core::rules::Rules;
use serde_json::Value;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::Visit;
use super::agent::Agent;
use super::cdp::{Session, command};
use super::intercept::{Patterns, Paused};
use crate::clock::Clock;
use crate::identity::Identity;
use crate::lock;
use crate::politeness::{Host, Hosts};

/// A page that does not answer in this time is blocked, perhaps by the very request that we are asking about.
const BLOCKED: Duration = Duration::from_secs(3);
/// A request that is not answered in this time may be a long poll, and gives up its place to the next.
const LONG_POLL: Duration = Duration::from_secs(10);
/// Waiting for turns puts the deadline off, to at most this many times the time that there was.
const LONGEST_PACED: u32 = 5;

/// Answered once the tab's events so far have been attended to.
pub type CatchUp = mpsc::UnboundedSender<oneshot::Sender<()>>;

pub struct Backstop {
    tab: Session,
    url: Url,
    rules: Arc<Rules>,
    identity: Arc<Identity>,
    patterns: Patterns,
    hosts: Arc<Hosts>,
    clock: Arc<Clock>,
    since: Instant,
    latest_deadline: Instant,
    catch_up: CatchUp,
    vouched: Notify,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    vouchers: effects::Backstop,
    /// The agent that is running.
    judge: Option<Agent>,
    is_pausing: bool,
    has_acted: bool,
    has_seen_data: bool,
    is_strained: bool,
    /// The pages that another tab has loaded already. A navigation to one is never let out.
    withheld: Vec<Url>,
    /// The addresses that our acts have called.
    acted_on: HashSet<String>,
    /// The sessions of frames in other processes.
    frames: Vec<Session>,
    /// For each paced request that is under way, by its id in the Network domain, what gives up its place.
    places: HashMap<String, oneshot::Sender<()>>,
    checks: JoinSet<()>,
}

impl Backstop {
    pub fn new(tab: Session, patterns: Patterns, visit: &Visit, catch_up: CatchUp) -> Self {
        Self {
            tab,
            patterns,
            url: visit.url.clone(),
            rules: visit.rules.clone(),
            identity: visit.identity.clone(),
            hosts: visit.hosts.clone(),
            clock: visit.clock.clone(),
            since: Instant::now(),
            latest_deadline: Instant::now() + visit.clock.remaining() * LONGEST_PACED,
            catch_up,
            vouched: Notify::new(),
            state: Mutex::default(),
        }
    }

    /// From now on requests are paused for us. Until a page is parsed, all that it asks for is its own business.
    pub async fn raise(&self, agent: &Agent) {
        let sessions = {
            let mut state = lock(&self.state);
            let is_raised = state.judge.replace(agent.clone()).is_some();
            if is_raised { return } else { state.frames.clone() }
        };
        let patterns = || self.patterns.command(true);
        sessions.iter().for_each(|frame| frame.post(patterns()));
        self.tab.call(patterns()).await.ok();
        lock(&self.state).is_pausing = true;
    }

    /// Notes a request that a script made. Another site's code is no data, unless it calls back with some.
    pub fn note_request(&self, request: &Request) {
        if !self.has_seen_data() {
            let intent = request.read(&Page { url: self.url.as_str(), rules: &self.rules });
            let is_code =
                request.channel == Channel::Resource && !intent.is_own_site && !request.url.contains("callback=");
            lock(&self.state).has_seen_data |= intent.effect != Effect::Measurement && !is_code;
        }
    }

    pub fn note_data(&self) {
        lock(&self.state).has_seen_data = true;
    }

    /// Whether a script has asked for data or made a frame.
    pub fn has_seen_data(&self) -> bool {
        lock(&self.state).has_seen_data
    }

    fn now(&self) -> f64 {
        self.since.elapsed().as_secs_f64() * 1000.0
    }

    /// A frame's run is over, and the agent that asked for it goes on.
    pub fn return_to(&self, agent: &Agent) {
        lock(&self.state).judge = Some(agent.clone());
    }

    pub fn add_frame(&self, frame: &Session) {
        let mut state = lock(&self.state);
        frame.post(self.patterns.command(state.judge.is_some()));
        state.frames.push(frame.clone());
    }

    /// The sessions of the frames that have had a process of their own.
    pub fn frames(&self) -> Vec<Session> {
        lock(&self.state).frames.clone()
    }

    pub fn withhold(&self, pages: Vec<Url>) {
        lock(&self.state).withheld = pages;
    }

    pub fn note_strain(&self) {
        lock(&self.state).is_strained = true;
    }

    /// Whether a server has failed a request, or turned it away for coming too soon.
    pub fn is_strained(&self) -> bool {
        lock(&self.state).is_strained
    }

    pub fn has_acted(&self) -> bool {
        lock(&self.state).has_acted
    }

    pub fn note_act(&self) {
        lock(&self.state).has_acted = true;
    }

    pub fn vouch(&self, voucher: Voucher) {
        let mut state = lock(&self.state);
        if !voucher.is_own {
            state.acted_on.insert(voucher.url.clone());
        }
        // Until then requests are not paused, and would leave their vouchers for others to use.
        if state.is_pausing {
            state.vouchers.add(voucher, self.now());
        }
        self.vouched.notify_waiters();
    }

    /// The request with this id has been answered, or has failed.
    pub fn answered(&self, request: &str) {
        lock(&self.state).places.remove(request);
    }

    /// A server has asked for a pause. One that only tells the page's error reports to wait says nothing about the rest.
    pub fn pause(&self, url: &Url, is_get: bool, delay: Duration) {
        let posted = Request { method: "POST".into(), url: url.to_string(), ..Request::default() };
        let is_api = url.path().contains("graphql") || posted.is_plain_read(&self.rules);
        if is_get || is_api || lock(&self.state).acted_on.contains(url.as_str()) {
            self.hosts.get(url).pause(delay);
        }
    }

    /// The tab is done, and whatever is still waiting never leaves.
    pub fn close(&self) {
        lock(&self.state).checks.abort_all();
    }

    /// Lets a request go, at once or in due course, or answers it in the server's place.
    pub fn check(self: &Arc<Self>, session: Session, paused: Paused, is_main_frame: bool) {
        let request = paused.as_request(is_main_frame);
        let is_paced = matches!(request.channel, Channel::Data | Channel::Navigation) && paused.is_finite();
        let host = Url::parse(&request.url).ok().filter(|_| is_paced).map(|url| self.hosts.get(&url));
        let host = host.filter(|host| host.limits_requests());
        let mut state = lock(&self.state);
        if is_main_frame && paused.is_link() && state.withheld.iter().any(|page| page.as_str() == request.url) {
            return;
        }
        let voucher = state.vouchers.claim(&request, self.now());
        let is_suspect = voucher.is_none() && state.judge.is_some() && !paused.is_redirected();
        let is_suspect = is_suspect && !request.is_plain_read(&self.rules);
        if !is_suspect && host.is_none() {
            return paused.go_on(&session, &self.identity);
        }
        while state.checks.try_join_next().is_some() {}
        let this = self.clone();
        state.checks.spawn(async move {
            let voucher = if is_suspect { this.await_voucher(&session, &request).await } else { voucher };
            let status = if is_suspect && voucher.is_none() { this.ruling(&request).await } else { 0 };
            let is_own = voucher.map_or(!lock(&this.state).has_acted, |voucher| voucher.is_own);
            match host {
                _ if status != 0 => paused.stand_in(&session, status),
                Some(host) => this.go_in_turn(&session, paused, &host, is_own).await,
                None => paused.go_on(&session, &this.identity),
            }
        });
    }

    /// A voucher comes by another way than its request, and may be behind it. Once the page has answered something
    /// that we asked later, none is on its way.
    async fn await_voucher(&self, session: &Session, request: &Request) -> Option<Voucher> {
        let is_frame = lock(&self.state).frames.iter().any(|frame| frame.is_same(session));
        let flushed = async {
            timeout(BLOCKED, if is_frame { session } else { &self.tab }.call(EvaluateParams::new("0"))).await.ok();
            let (done, caught_up) = oneshot::channel();
            self.catch_up.send(done).ok();
            caught_up.await.ok();
        };
        tokio::pin!(flushed);
        loop {
            let vouched = self.vouched.notified();
            if let Some(voucher) = lock(&self.state).vouchers.claim(request, self.now()) {
                return Some(voucher);
            }
            tokio::select! {
                () = vouched => {}
                () = &mut flushed => return lock(&self.state).vouchers.claim(request, self.now()),
            }
        }
    }

    /// The running agent's word: 0 to let the request go, or the status of its stand-in answer.
    pub async fn ruling(&self, request: &Request) -> u16 {
        let Some(agent) = lock(&self.state).judge.clone() else { return 0 };
        if let Ok(Ok(())) = timeout(BLOCKED, agent.session.call(EvaluateParams::new("0"))).await {
            let judge = command!(CallFunctionOnParams, {
                "functionDeclaration": "(request) => domloader.judge(request)",
                "executionContextId": agent.context,
                "arguments": [{ "value": request }],
                "awaitPromise": true,
            });
            let word = agent.session.ask::<Value>(judge).await.ok();
            if let Some(word) = word.and_then(|word| word["result"]["value"].as_u64()?.try_into().ok()) {
                return word;
            }
        }
        // The agent has gone with its document, or cannot answer.
        let writes = request.read(&Page { url: "", rules: &self.rules }).effect == Effect::Write;
        if writes && lock(&self.state).has_acted { 200 } else { 0 }
    }

    /// Everything waits out a pause that the server asked for. The page's own requests need no turn.
    async fn go_in_turn(&self, session: &Session, paused: Paused, host: &Host, is_own: bool) {
        let may_extend = self.clock.deadline() < self.latest_deadline;
        let place = if is_own { None } else { host.request_turn(may_extend.then_some(&self.clock)).await };
        while let Some(pause) = host.pause_left() {
            if pause >= self.clock.remaining() {
                return paused.stand_in(session, 429);
            }
            sleep(pause).await;
        }
        let (give_up, given_up) = oneshot::channel();
        if let Some(id) = paused.network_id.clone().filter(|_| place.is_some()) {
            lock(&self.state).places.insert(id, give_up);
        }
        paused.go_on(session, &self.identity);
        if place.is_some() {
            timeout(LONG_POLL, given_up).await.ok();
        }
    }
}
