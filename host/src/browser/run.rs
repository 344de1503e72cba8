//! Drives the agents of one tab: the main frame's, and those of the frames that it asks for, one within another.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use domloader_core::journal::{Journal, Next, Record};
use domloader_core::outcome::StopReason;
use domloader_core::protocol::{Answer, Brief, Question, ToAgent, ToHost};
use domloader_core::triage::{self, Block};
use domloader_core::verdict::Lead;
use domloader_core::view::Token;
use serde_json::Value;
use tokio::time::{Instant, interval_at, sleep_until, timeout};

use super::Visit;
use super::agent::Agent;
use super::backstop::Backstop;
use super::cdp::gone;
use super::frames::{self, Owner};
use super::intercept::Response;
use super::pending_scripts::PendingScripts;
use super::tab::Tab;
use super::tab_event::TabEvent;
use super::{events, pointer};
use crate::event::Progress;
use crate::{Error, ErrorKind};

const HEARTBEAT: Duration = Duration::from_millis(100);
/// For the agents' last views, once the deadline has come.
const LAST_WORDS: Duration = Duration::from_millis(1000);
const CLICK: Duration = Duration::from_secs(2);
const FRAME_LOAD: Duration = Duration::from_secs(15);
/// A challenge that has not cleared by itself in this time will not.
const CHALLENGE: Duration = Duration::from_secs(8);

/// One frame's run.
struct Level {
    frame: String,
    journal: Journal,
    /// The agent that is running; none while a document is awaited.
    agent: Option<Agent>,
    owner: Option<Owner>,
    /// A new frame holds a blank document until its own has come.
    awaits_source: bool,
    entered: Instant,
}

pub struct Run<'a> {
    tab: &'a Tab,
    visit: &'a Visit,
    backstop: Arc<Backstop>,
    /// The main frame first. Each waits for the one after it.
    levels: Vec<Level>,
    /// The latest agent of every frame, with its document's URL.
    agents: HashMap<String, (Agent, String)>,
    responses: HashMap<String, Response>,
    /// That of the page itself, as opposed to a later page of its list.
    response: Option<Response>,
    scripts: PendingScripts,
    challenged: Option<Instant>,
    is_stopping: bool,
    is_over: bool,
}

/// Loads the URL and runs the tree in it. Also says whether a script asked for data or made a frame.
pub async fn drive(tab: &mut Tab, visit: &Visit, brief: Brief) -> Result<(Response, Record, bool), Error> {
    let events = tab.events.take().ok_or_else(gone)?;
    let (mut tab_events, backstop) = events::listen(tab, events, visit, brief.shares_workers);
    let mut run = Run::new(tab, visit, brief, backstop);
    let mut navigation = Box::pin(tab.session.ask::<Value>(NavigateParams::new(visit.url.as_str())));
    let mut is_navigating = true;
    let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    let events = async {
        while !run.is_over {
            tokio::select! {
                biased;
                () = past_deadline(visit, Duration::ZERO), if !run.is_stopping => run.stop(),
                event = tab_events.recv() => run.handle(event.ok_or_else(gone)?).await?,
                outcome = &mut navigation, if is_navigating => {
                    is_navigating = false;
                    run.navigated(outcome?["errorText"].as_str())?;
                }
                _ = heartbeat.tick() => run.beat(),
            }
        }
        Ok::<_, Error>(())
    };
    let outcome = tokio::select! { outcome = events => Some(outcome), () = past_deadline(visit, LAST_WORDS) => None };
    match outcome {
        Some(outcome) => outcome?,
        None => run.stop(),
    }
    run.finish()
}

/// The deadline moves while requests wait for their turn.
async fn past_deadline(visit: &Visit, by: Duration) {
    while Instant::now() < visit.clock.deadline() + by {
        sleep_until(visit.clock.deadline() + by).await;
    }
}

/// A document from a service worker has the policy that it was stored with, which may forbid the agent.
pub fn shut_out_by_worker() -> Error {
    Error::new(ErrorKind::Browser, "the agent cannot run in a document from the site's service worker")
}

impl<'a> Run<'a> {
    fn new(tab: &'a Tab, visit: &'a Visit, brief: Brief, backstop: Arc<Backstop>) -> Self {
        let journal = Journal::new(brief);
        Self {
            tab,
            visit,
            backstop,
            levels: vec![Level {
                frame: tab.id.clone(),
                journal,
                agent: None,
                owner: None,
                awaits_source: true,
                entered: Instant::now(),
            }],
            agents: HashMap::new(),
            responses: HashMap::new(),
            response: None,
            scripts: PendingScripts::default(),
            challenged: None,
            is_stopping: false,
            is_over: false,
        }
    }

    fn depth_of(&self, frame: &str) -> Option<usize> {
        self.levels.iter().position(|level| level.frame == frame)
    }

    fn navigated(&mut self, error: Option<&str>) -> Result<(), Error> {
        let Some(error) = error else { return Ok(()) };
        // Chrome counts it an error when we stop a download, and when an error status has no body.
        self.is_over = self.response.is_some();
        let reached = self.responses.get(&self.levels[0].frame).and_then(|response| response.url.parse().ok());
        if self.is_over { Ok(()) } else { Err(network_error(error, reached.unwrap_or_else(|| self.visit.url.clone()))) }
    }

    async fn handle(&mut self, event: TabEvent) -> Result<(), Error> {
        match event {
            TabEvent::Said { frame, agent, json } => self.hear(frame, agent, json).await?,
            TabEvent::Answered { frame, response } => self.answered(frame, response),
            TabEvent::FrameGone(frame) => {
                if let Some(depth) = self.depth_of(&frame).filter(|depth| *depth > 0) {
                    self.end(depth);
                }
            }
            TabEvent::ScriptAsked { frame, request, url, may_block } => {
                self.scripts.asked(request, frame, url, may_block)
            }
            TabEvent::WorkerAsked { frame, request, url } => self.scripts.asked_by_worker(request, frame, url),
            TabEvent::FrameAsked { frame, request, url } => self.scripts.asked_by_frame(request, frame, url),
            TabEvent::RequestEnded(request) => self.scripts.ended(&request),
            TabEvent::Crashed => return Err(Error::new(ErrorKind::Browser, "the page crashed its tab")),
        }
        Ok(())
    }

    fn answered(&mut self, frame: String, response: Response) {
        self.responses.insert(frame.clone(), response.clone());
        if response.is_shown {
            self.scripts.forget(&frame);
            self.agents.remove(&frame);
        }
        let Some(depth) = self.depth_of(&frame) else { return };
        let level = &mut self.levels[depth];
        let (is_paging, is_first) = (level.journal.is_paging(), self.response.is_none());
        if depth == 0
            && !is_paging
            && response.status != 0
            && (response.is_shown || is_first || level.journal.step().is_none())
        {
            self.response = Some(response.clone());
            self.is_over |= !response.is_shown;
        }
        let next = match response.status {
            // The reply to the navigation itself says why.
            0 if depth == 0 && is_first => Next::Nothing,
            0 => level.journal.cut_short(StopReason::LoadFailed, "a document could not be loaded"),
            400.. if is_paging => level.journal.arrive(&response.url, response.status),
            _ if response.is_shown => Next::Nothing,
            _ if level.agent.is_none() => Next::Finish,
            _ => level.journal.stayed(),
        };
        self.follow(depth, next);
    }

    async fn hear(&mut self, frame: String, agent: Agent, json: String) -> Result<(), Error> {
        let message = crate::compute(json.len(), move || serde_json::from_str(&json)).await;
        match message.unwrap_or_else(|error| ToHost::Failed(error.to_string())) {
            ToHost::Ready { url } => {
                self.agents.insert(frame.clone(), (agent, url));
                self.depth_of(&frame).into_iter().for_each(|depth| self.start(depth));
            }
            ToHost::Failed(_) if self.responses.get(&frame).is_some_and(|response| response.is_from_worker) => {
                return Err(shut_out_by_worker());
            }
            message => self.record(agent, message).await,
        }
        Ok(())
    }

    async fn record(&mut self, agent: Agent, message: ToHost<Vec<Token>>) {
        let is_running = |level: &Level| level.agent.as_ref().is_some_and(|running| running.is_same(&agent));
        let Some(depth) = self.levels.iter().position(is_running) else { return };
        let reports_progress = matches!(message, ToHost::Trying(_));
        let next = self.levels[depth].journal.record(message);
        if reports_progress {
            self.backstop.note_act();
            let (journal, main) = (&self.levels[depth].journal, &self.levels[0].journal);
            let step = journal.step().map_or("loading", |kind| kind.name()).into();
            self.visit.steps.progress(Progress { step, rows: main.rows(), pages: main.pages() });
        }
        match next {
            Next::Answer(question) => self.answer(depth, &agent, question).await,
            other => self.follow(depth, other),
        }
    }

    /// Starts the agent of the frame's document, if that has one yet.
    fn start(&mut self, depth: usize) {
        let level = &self.levels[depth];
        let response = self.responses.get(&level.frame);
        let (status, is_shown) = response.map_or((200, true), |response| (response.status, response.is_shown));
        let agent =
            self.agents.get(&level.frame).filter(|(_, url)| !(level.awaits_source && url == "about:blank")).cloned();
        // A frame whose document failed is a loss. One that refuses to be framed, or is no page, shows nobody anything.
        let is_error_page = agent.as_ref().is_some_and(|(_, url)| url.starts_with("chrome-error:"));
        if depth > 0 && (is_error_page || !is_shown || status >= 400) {
            if matches!(status, 0 | 408 | 429 | 500..) {
                self.levels[depth].journal.cut_short(StopReason::LoadFailed, "the document could not be loaded");
            }
            return self.end(depth);
        }
        let Some((agent, url)) = agent.filter(|_| !is_error_page) else { return };
        self.visit.steps.log(format!("document: {}", url.split('?').next().unwrap_or_default()));
        // Whatever the old document was waiting for has gone with it.
        self.levels.truncate(depth + 1);
        let level = &mut self.levels[depth];
        level.agent = Some(agent);
        level.journal.expect_refresh(self.responses.get(&level.frame).and_then(|response| response.refresh.clone()));
        let next = level.journal.arrive(&url, status);
        self.follow(depth, next);
    }

    fn follow(&mut self, depth: usize, next: Next) {
        match next {
            Next::Nothing | Next::Answer(_) => {}
            Next::Log(line) => self.visit.steps.log("  ".repeat(depth) + &line),
            Next::Tell(message) => self.levels[depth].agent.iter().for_each(|agent| agent.tell(&message)),
            Next::Finish => self.end(depth),
        }
    }

    async fn answer(&mut self, depth: usize, agent: &Agent, question: Question) {
        // An agent asks nothing before its document is parsed.
        if let Some(request) =
            self.responses.get_mut(&self.levels[depth].frame).and_then(|response| response.request.take())
        {
            frames::reveal_closed_roots(agent, &request).await.ok();
        }
        let answer = match question {
            Question::Backstop => {
                self.backstop.raise(agent).await;
                Answer::of(true)
            }
            Question::Scripts => Answer { work: self.scripts.pending(&self.levels[depth].frame), ..Answer::default() },
            Question::Point { x, y, click } => {
                let owners: Vec<_> = self.levels[..=depth].iter().filter_map(|level| level.owner.as_ref()).collect();
                // A click that removes its own frame is never acknowledged.
                let pointed = timeout(CLICK, pointer::point(&self.tab.session, &owners, (x, y), click)).await;
                Answer::of(!matches!(pointed, Ok(Err(_))))
            }
            Question::Frame { mission, has_source } => {
                match frames::pointed_frame(agent).await.zip(self.levels[depth].journal.for_frame(mission)) {
                    Some(((frame, owner), journal)) => {
                        self.levels.push(Level {
                            frame,
                            journal,
                            agent: None,
                            owner: Some(owner),
                            awaits_source: has_source,
                            entered: Instant::now(),
                        });
                        return self.start(depth + 1);
                    }
                    None => Answer::default(),
                }
            }
            Question::PageIsNew => Answer::default(),
        };
        agent.tell(&ToAgent::Answer(answer));
    }

    /// Ends the run of a frame, and hands its record to the one that asked for it.
    fn end(&mut self, depth: usize) {
        if depth == 0 {
            return self.end_unless_challenged();
        }
        let mut answer = Answer::default();
        while self.levels.len() > depth {
            let Some(level) = self.levels.pop() else { break };
            level.agent.inspect(|agent| agent.tell(&ToAgent::Stop));
            if let Some(parent) = self.levels.last_mut() {
                answer = parent.journal.add_frame(level.journal);
            }
        }
        self.levels[depth - 1].agent.iter().for_each(|agent| self.backstop.return_to(agent));
        let message = if self.is_stopping { ToAgent::Stop } else { ToAgent::Answer(answer) };
        self.follow(depth - 1, Next::Tell(message));
    }

    fn end_unless_challenged(&mut self) {
        let (main, status) = (&mut self.levels[0], self.response.as_ref().map_or(0, |response| response.status));
        let is_challenge = || {
            main.journal.is_short()
                && main.journal.document().is_some_and(|page| triage::block(status, &page) == Some(Block::Challenge))
        };
        let may_wait = !self.is_stopping && self.challenged.is_none_or(|since| since.elapsed() < CHALLENGE);
        self.is_over = !(may_wait && is_challenge());
        if !self.is_over {
            self.visit.steps.log("waiting for a challenge to clear by itself");
            self.challenged.get_or_insert_with(Instant::now);
            (main.agent, main.entered) = (None, Instant::now());
        }
    }

    fn beat(&mut self) {
        let depth = self.levels.len() - 1;
        let level = &mut self.levels[depth];
        match &level.agent {
            Some(agent) => agent.tell(&ToAgent::Nudge),
            None if depth > 0 && level.entered.elapsed() > FRAME_LOAD => {
                level.journal.cut_short(StopReason::LoadFailed, "the document did not load");
                self.end(depth);
            }
            // A challenge may also clear without loading another document.
            None if depth == 0 && self.challenged.is_some() && level.entered.elapsed() > Duration::from_secs(1) => {
                self.start(0)
            }
            None => {}
        }
    }

    fn stop(&mut self) {
        self.is_stopping = true;
        let depth = self.levels.len() - 1;
        self.levels[0].journal.cut_short(StopReason::Timeout, "the deadline came before the page was finished");
        let level = &self.levels[depth];
        let next =
            if level.agent.is_some() && !level.journal.is_leaving() { Next::Tell(ToAgent::Stop) } else { Next::Finish };
        self.follow(depth, next);
    }

    fn finish(mut self) -> Result<(Response, Record, bool), Error> {
        let record = self.levels.swap_remove(0).journal.finish();
        let timed_out = || {
            Error::new(
                ErrorKind::Timeout,
                format!("{} gave no page before the deadline; a longer --timeout may help", host_of(self.visit)),
            )
        };
        let response = self.response.ok_or_else(timed_out)?;
        match record.ledger.leads().first() {
            Some(Lead { reason: StopReason::Timeout, .. }) if record.document.is_none() => Err(timed_out()),
            Some(Lead { seen, .. }) if record.document.is_none() => Err(Error::new(ErrorKind::Browser, seen)),
            _ => Ok((response, record, self.backstop.has_seen_data())),
        }
    }
}

fn host_of(visit: &Visit) -> &str {
    visit.url.host_str().unwrap_or_default()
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
