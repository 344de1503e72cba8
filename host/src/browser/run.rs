//! Drives the core's session in one tab: tells it what Chrome reports, and carries out its commands.

use std::collections::HashMap;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::GetHeapUsageParams;
use domloader_core::journal::Record;
use domloader_core::merge::MEMORY_BUDGET;
use domloader_core::outcome::StopReason;
use domloader_core::protocol::{Answer, Brief, Question, ToAgent, ToHost};
use domloader_core::session::{self, Command, Event, FrameEvent, HEARTBEAT_MS, LAST_WORDS_MS, Session};
use domloader_core::verdict::Lead;
use serde_json::Value;
use tokio::time::{Instant, interval_at, sleep, sleep_until, timeout};
use url::Url;

use super::agent::Agent;
use super::cdp::{self, gone};
use super::events::Watched;
use super::frames::{self, Owner};
use super::intercept::Response;
use super::pages_ahead::{PagesAhead, SLOW_PAGE};
use super::pending_scripts::PendingScripts;
use super::tab_event::TabEvent;
use super::{Files, Visit, pointer};
use crate::event::Progress;
use crate::{Error, ErrorKind};

const HEARTBEAT: Duration = Duration::from_millis(HEARTBEAT_MS);
const CLICK: Duration = Duration::from_secs(2);
const WEIGHING: Duration = Duration::from_millis(500);

struct Frame {
    id: String,
    /// The agent that was last started.
    agent: Option<Agent>,
    owner: Option<Owner>,
}

struct Run<'a> {
    watched: Watched,
    visit: &'a Visit,
    ahead: PagesAhead,
    /// When the page that is showing was asked for.
    page_began: Instant,
    asked_for_data: bool,
    session: Session,
    began: Instant,
    /// The session's frames, by depth.
    frames: Vec<Frame>,
    /// The latest agent of every frame, with its document's URL.
    agents: HashMap<String, (Agent, String)>,
    responses: HashMap<String, Response>,
    /// That of the page itself, as opposed to a later page of its list.
    response: Option<Response>,
    scripts: PendingScripts,
    /// The documents that did not arrive whole.
    cuts: Vec<Lead>,
    is_over: bool,
}

pub struct Ended {
    pub response: Response,
    pub record: Record,
    /// A script asked for data or made a frame.
    pub asked_for_data: bool,
    /// The tab that the run ended in.
    pub watched: Watched,
    /// The run ended by itself, and had no other tab.
    pub is_reusable: bool,
}

/// Loads the URL and runs the tree in it.
pub async fn drive(watched: Watched, visit: &Visit, brief: Brief) -> Result<Ended, Error> {
    let mut navigation = Box::pin(watched.tab.session.ask::<Value>(NavigateParams::new(visit.url.as_str())));
    let mut is_navigating = true;
    let (mut weighed, mut weighing) = (watched.tab.session.clone(), Box::pin(overgrown(watched.tab.session.clone())));
    let mut run = Run::new(watched, visit, brief);
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    let events = async {
        while !run.is_over {
            tokio::select! {
                biased;
                () = past_deadline(visit, Duration::ZERO), if !run.session.is_stopping() => run.time_out(),
                event = run.watched.events.recv() => run.handle(event.ok_or_else(gone)?).await?,
                outcome = &mut navigation, if is_navigating => {
                    is_navigating = false;
                    run.navigated(outcome?["errorText"].as_str())?;
                }
                () = &mut weighing, if !run.session.is_stopping() => {
                    run.send(Event::Stop(StopReason::MaxMemory, format!("the page passed {} MB in Chrome", MEMORY_BUDGET >> 20)));
                }
                _ = heartbeat.tick() => run.tick(),
            }
            while let Some(command) = run.session.next_command() {
                run.execute(command).await;
            }
            if !weighed.is_same(&run.watched.tab.session) {
                weighed = run.watched.tab.session.clone();
                weighing.set(overgrown(weighed.clone()));
            }
        }
        Ok::<_, Error>(())
    };
    // A frozen page can hold up a command for ever, and the session gets no ticks meanwhile.
    let cut_off = past_deadline(visit, Duration::from_millis(LAST_WORDS_MS));
    match tokio::select! { outcome = events => Some(outcome), () = cut_off => None } {
        Some(outcome) => outcome?,
        None => run.time_out(),
    }
    run.finish()
}

/// The deadline moves while requests wait for their turn.
async fn past_deadline(visit: &Visit, by: Duration) {
    while Instant::now() < visit.clock.deadline() + by {
        sleep_until(visit.clock.deadline() + by).await;
    }
}

/// Ends once the page's scripts, DOM and buffers together pass the budget.
async fn overgrown(tab: cdp::Session) {
    loop {
        sleep(WEIGHING).await;
        let usage: Value = tab.ask(GetHeapUsageParams::default()).await.unwrap_or_default();
        let parts = ["usedSize", "embedderHeapUsedSize", "backingStorageSize"].map(|part| usage[part].as_f64());
        if parts.into_iter().flatten().sum::<f64>() > MEMORY_BUDGET as f64 {
            return;
        }
    }
}

pub fn shut_out_of_intranet() -> Error {
    Error::new(ErrorKind::Browser, "Chrome takes a page whose policy was rewritten for a public one")
}

/// A document from a service worker has the policy that it was stored with, which may forbid the agent.
pub fn shut_out_by_worker() -> Error {
    Error::new(ErrorKind::Browser, "the agent cannot run in a document from the site's service worker")
}

impl<'a> Run<'a> {
    fn new(watched: Watched, visit: &'a Visit, brief: Brief) -> Self {
        Self {
            visit,
            ahead: PagesAhead::default(),
            page_began: Instant::now(),
            asked_for_data: false,
            session: Session::new(brief),
            began: Instant::now(),
            frames: vec![Frame { id: watched.tab.id.clone(), agent: None, owner: None }],
            watched,
            agents: HashMap::new(),
            responses: HashMap::new(),
            response: None,
            scripts: PendingScripts::default(),
            cuts: Vec::new(),
            is_over: false,
        }
    }

    fn send(&mut self, event: Event) {
        self.session.handle(self.began.elapsed().as_secs_f64() * 1000.0, event);
    }

    fn tick(&mut self) {
        let deadline = self.visit.clock.deadline().duration_since(self.began);
        self.send(Event::Tick { deadline: deadline.as_secs_f64() * 1000.0 });
    }

    fn time_out(&mut self) {
        self.send(Event::Tick { deadline: 0.0 });
    }

    /// The session hears only of the frames that it has entered.
    fn report(&mut self, id: &str, event: FrameEvent) {
        if let Some(depth) = self.frames.iter().position(|frame| frame.id == id) {
            self.send(Event::Frame(depth, event));
        }
    }

    fn report_document(&mut self, id: &str) {
        let response = self.responses.get(id);
        let (status, is_shown) = response.map_or((200, true), |response| (response.status, response.is_shown));
        let url = self.agents.get(id).map(|(_, url)| url.clone());
        let refresh = response.and_then(|response| response.refresh.clone());
        self.report(id, FrameEvent::Document { url, status, is_shown, refresh });
    }

    fn navigated(&mut self, error: Option<&str>) -> Result<(), Error> {
        let Some(error) = error else { return Ok(()) };
        // Chrome counts it an error when we stop a download, and when an error status has no body.
        self.is_over = self.response.is_some();
        let reached = self.responses.get(&self.watched.tab.id).and_then(|response| response.url.parse().ok());
        if self.is_over { Ok(()) } else { Err(network_error(error, reached.unwrap_or_else(|| self.visit.url.clone()))) }
    }

    async fn handle(&mut self, event: TabEvent) -> Result<(), Error> {
        match event {
            TabEvent::Said { frame, agent, json } => self.hear(frame, agent, json).await?,
            TabEvent::Answered { frame, response } => {
                if response.is_from_worker
                    && !response.is_shown
                    && frame == self.watched.tab.id
                    && self.visit.files == Files::Taken
                    && self.response.is_none()
                {
                    return Err(shut_out_by_worker());
                }

                let (url, status, is_shown) = (response.url.clone(), response.status, response.is_shown);
                if is_shown {
                    self.scripts.forget(&frame);
                    self.agents.remove(&frame);
                }
                self.report(&frame, FrameEvent::Response { url, status, is_shown });
                self.responses.insert(frame, response);
            }
            TabEvent::FrameGone(frame) => self.report(&frame, FrameEvent::Removed),
            TabEvent::ScriptAsked { frame, request, url, may_block } => {
                self.scripts.asked(request, frame, url, may_block)
            }
            TabEvent::WorkerAsked { frame, request, url } => self.scripts.asked_by_worker(request, frame, url),
            TabEvent::FrameAsked { frame, request, url } => self.scripts.asked_by_frame(request, frame, url),
            TabEvent::RequestEnded(request) => self.scripts.ended(&request),
            TabEvent::Cut(lead) => self.cuts.push(lead),
            TabEvent::TooLarge { frame, error }
                if frame == self.watched.tab.id && !self.watched.backstop.has_acted() =>
            {
                return Err(error);
            }
            TabEvent::TooLarge { error, .. } => self.send(Event::Stop(StopReason::MaxMemory, error.message)),
            TabEvent::ShutOutOfIntranet
                if self.watched.tab.launch().cdp.is_some() || self.watched.tab.launch().is_for_intranet =>
            {
                self.cuts.push(Lead::new(StopReason::LoadFailed, shut_out_of_intranet().message));
            }
            TabEvent::ShutOutOfIntranet => return Err(shut_out_of_intranet()),
            TabEvent::LeftIntranet(url) => {
                let detail = format!("{url} is public, and was not let into a tab that may call local addresses");
                return Err(Error::new(ErrorKind::Forbidden, detail));
            }
            TabEvent::Crashed => return Err(Error::new(ErrorKind::Browser, "the page crashed its tab")),
        }
        Ok(())
    }

    async fn hear(&mut self, id: String, agent: Agent, json: String) -> Result<(), Error> {
        let message = crate::compute(json.len(), move || serde_json::from_str(&json)).await;
        let is_started = |frame: &Frame| frame.agent.as_ref().is_some_and(|started| started.is_same(&agent));
        match message.unwrap_or_else(|error| ToHost::Failed(error.to_string())) {
            ToHost::Ready { url } => {
                self.agents.insert(id.clone(), (agent, url));
                self.report_document(&id);
            }
            ToHost::Failed(_) if self.responses.get(&id).is_some_and(|response| response.is_from_worker) => {
                return Err(shut_out_by_worker());
            }
            _ if !self.frames.iter().any(is_started) => {}
            message @ ToHost::Trying(_) => {
                self.report(&id, FrameEvent::Message(message));
                self.watched.backstop.note_act();
                let session::Progress { step, rows, pages } = self.session.progress();
                let step = step.map_or("loading", |kind| kind.name()).into();
                self.visit.steps.progress(Progress { step, rows, pages });
            }
            ToHost::Leaving { by_act, url: Some(url), has_tab_state } if id == self.watched.tab.id => {
                self.report(&id, FrameEvent::Message(ToHost::Leaving { by_act, url: None, has_tab_state }));
                self.leave_for(&url, !has_tab_state).await;
            }
            message => self.report(&id, FrameEvent::Message(message)),
        }
        Ok(())
    }

    /// The main frame is turning to `url`. Says whether another tab has loaded that already.
    async fn leave_for(&mut self, url: &str, may_load_ahead: bool) -> bool {
        let Ok(mut url) = Url::parse(url) else { return false };
        url.set_fragment(None);
        let referrer = self.agents.get(&self.watched.tab.id).map(|(_, url)| url.clone()).unwrap_or_default();
        let is_loaded = self.ahead.has(&url);
        if is_loaded {
            self.asked_for_data |= self.watched.backstop.has_seen_data();
            self.ahead.turn_to(&url, &mut self.watched).await;
            self.frames[0] = Frame { id: self.watched.tab.id.clone(), agent: None, owner: None };
        }
        let was_slow = std::mem::replace(&mut self.page_began, Instant::now()).elapsed() > SLOW_PAGE;
        let is_wanted = may_load_ahead && (was_slow || is_loaded) && self.watched.tab.launch().cdp.is_none();
        let later = if is_wanted { self.session.pages_after(&url) } else { Vec::new() };
        self.ahead.load(later, &referrer, &self.watched, self.visit);
        is_loaded
    }

    async fn execute(&mut self, command: Command) {
        match command {
            Command::Tell(depth, message) => {
                if let (0, ToAgent::Go(url)) = (depth, &message)
                    && self.leave_for(url, false).await
                {
                    return;
                }
                let frame = &mut self.frames[depth];
                if let ToAgent::Start(_) = message {
                    frame.agent = self.agents.get(&frame.id).map(|(agent, _)| agent.clone());
                }
                frame.agent.iter().for_each(|agent| agent.tell(&message));
            }
            Command::Answer(depth, question) => self.answer(depth, question).await,
            Command::Enter { .. } => self.enter().await,
            Command::Connect(depth) => self.report_document(&self.frames[depth].id.clone()),
            Command::Leave(depth) => {
                self.frames.drain(depth..).filter_map(|frame| frame.agent).for_each(|agent| agent.tell(&ToAgent::Stop));
                self.frames[depth - 1].agent.iter().for_each(|agent| self.watched.backstop.return_to(agent));
            }
            Command::KeepResponse => self.response = self.responses.get(&self.watched.tab.id).cloned(),
            Command::Log(line) => self.visit.steps.log(line),
            Command::Finish => self.is_over = true,
        }
    }

    /// The agent that has asked something. It asks nothing before its document is parsed, so its closed roots exist.
    async fn asker(&mut self, depth: usize) -> Option<Agent> {
        let Frame { id, agent, .. } = &self.frames[depth];
        if let Some(request) = self.responses.get_mut(id).and_then(|response| response.request.take()) {
            frames::reveal_closed_roots(agent.as_ref()?, &request).await.ok();
        }
        agent.clone()
    }

    async fn answer(&mut self, depth: usize, question: Question) {
        let Some(agent) = self.asker(depth).await else { return };
        let answer = match question {
            Question::Backstop => {
                self.watched.backstop.raise(&agent).await;
                Answer::of(true)
            }
            Question::Scripts => Answer { work: self.scripts.pending(&self.frames[depth].id), ..Answer::default() },
            Question::Point { x, y, click } => {
                let owners: Vec<_> = self.frames[..=depth].iter().filter_map(|frame| frame.owner.as_ref()).collect();
                // A click that removes its own frame is never acknowledged.
                let pointed = timeout(CLICK, pointer::point(&self.watched.tab.session, &owners, (x, y), click)).await;
                Answer::of(!matches!(pointed, Ok(Err(_))))
            }
            Question::Frame { .. } | Question::PageIsNew => Answer::default(),
        };
        agent.tell(&ToAgent::Answer(answer));
    }

    async fn enter(&mut self) {
        let depth = self.frames.len();
        let pointed = async { frames::pointed_frame(&self.asker(depth - 1).await?).await };
        let Some((id, owner)) = pointed.await else { return self.send(Event::Frame(depth, FrameEvent::Removed)) };
        self.frames.push(Frame { id: id.clone(), agent: None, owner: Some(owner) });
        self.report_document(&id);
    }

    fn finish(self) -> Result<Ended, Error> {
        let is_reusable = !self.session.is_stopping() && !self.ahead.has_begun();
        let (mut record, host) = (self.session.finish(), self.visit.url.host_str().unwrap_or_default());
        self.cuts.into_iter().for_each(|cut| record.ledger.open(cut));
        let timed_out = || {
            let message = format!("{host} gave no page before the deadline; a longer --timeout may help");
            Error::new(ErrorKind::Timeout, message)
        };
        let response = self.response.ok_or_else(timed_out)?;
        match record.ledger.leads().first().filter(|_| response.file.is_none()) {
            Some(Lead { reason: StopReason::MaxMemory, seen, .. }) if record.document.is_none() => {
                Err(Error::new(ErrorKind::TooLarge, seen))
            }
            Some(Lead { reason: StopReason::Timeout, .. }) if record.document.is_none() => Err(timed_out()),
            Some(Lead { seen, .. }) if record.document.is_none() => Err(Error::new(ErrorKind::Browser, seen)),
            _ => {
                let asked_for_data = self.asked_for_data || self.watched.backstop.has_seen_data();
                Ok(Ended { response, record, asked_for_data, watched: self.watched, is_reusable })
            }
        }
    }
}

/// `error` is one of Chromium's `net::ERR_` names.
fn network_error(error: &str, url: url::Url) -> Error {
    let (kind, cause) = match error.trim_start_matches("net::ERR_") {
        "TOO_MANY_REDIRECTS" => (ErrorKind::RedirectLoop, "redirects in a loop; it may need cookies (--cookies)"),
        "NAME_NOT_RESOLVED" => (ErrorKind::Connection, "was not found; check the spelling"),
        "CONNECTION_REFUSED" => {
            (ErrorKind::Connection, "refused the connection; check the port, and that the server is up")
        }
        name if name.starts_with("CERT_") || name.starts_with("SSL_") => {
            (ErrorKind::Certificate, "has no certificate that can be trusted")
        }
        _ => (ErrorKind::Connection, "could not be reached"),
    };
    let message = format!("{} {cause} ({error})", url.host_str().unwrap_or_default());
    Error { reached: Some(url.into()), ..Error::new(kind, message) }
}
