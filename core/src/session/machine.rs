//! The stack of frames, each with its journal. Each frame waits for the one after it.

use std::collections::VecDeque;

use url::Url;

use super::messages::{Command, Event, FrameEvent};
use crate::journal::{Journal, Next, Record};
use crate::outcome::{Kind, StopReason};
use crate::protocol::{Answer, Brief, Mission, Question, ToAgent};
use crate::triage::{self, Block};

pub const HEARTBEAT_MS: u64 = 100;
/// For the agents' last views, once they have been told to stop.
pub const LAST_WORDS_MS: u64 = 1000;
const FRAME_LOAD_MS: f64 = 15_000.0;
/// A challenge that has not cleared by itself in this time will not.
const CHALLENGE_MS: f64 = 8000.0;
/// A challenge may clear without loading another document, so its page is read again this often.
const CHALLENGE_POLL_MS: f64 = 1000.0;
const LEFT: &str = "the page was left before it was finished";

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The frame's first document has no agent yet.
    Loading {
        since: f64,
    },
    /// The agent has been started, and has not spoken yet.
    Starting,
    Running,
    BetweenDocuments,
    Challenged {
        since: f64,
    },
}

struct Frame {
    journal: Journal,
    state: State,
    /// Such a frame holds a blank document until its own has come.
    has_source: bool,
}

impl Frame {
    fn has_agent(&self) -> bool {
        matches!(self.state, State::Starting | State::Running)
    }
}

pub struct Progress {
    pub step: Option<Kind>,
    pub rows: u32,
    pub pages: u32,
}

pub struct Session {
    frames: Vec<Frame>,
    commands: VecDeque<Command>,
    page: Option<(String, u16)>,
    now: f64,
    hidden_ms: f64,
    is_hidden: bool,
    first_challenged: Option<f64>,
    /// On the host's clock, since a run that is stopped in a hidden tab must end too.
    stopped_at: Option<f64>,
    is_over: bool,
}

impl Session {
    pub fn new(brief: Brief) -> Self {
        // The owner of a borrowed tab may have written the page into a blank document.
        let has_source = !brief.is_borrowed;
        let main = Frame { journal: Journal::new(brief), state: State::Loading { since: 0.0 }, has_source };
        Self {
            frames: vec![main],
            commands: VecDeque::new(),
            page: None,
            now: 0.0,
            hidden_ms: 0.0,
            is_hidden: false,
            first_challenged: None,
            stopped_at: None,
            is_over: false,
        }
    }

    /// `now` is in milliseconds since the run began.
    pub fn handle(&mut self, now: f64, event: Event) {
        if self.is_hidden {
            self.hidden_ms += now - self.now;
        }
        self.now = now;
        match event {
            _ if self.is_over => {}
            Event::Frame(depth, event) if depth < self.frames.len() => self.handle_frame(depth, event),
            Event::Frame(..) => {}
            Event::Tick { deadline } => self.tick(deadline),
            Event::Hidden(is_hidden) => self.is_hidden = is_hidden,
            Event::Stop(reason, detail) => self.stop(reason, &detail),
        }
    }

    pub fn next_command(&mut self) -> Option<Command> {
        self.commands.pop_front()
    }

    /// The time that counts towards the deadline.
    pub fn elapsed_ms(&self) -> f64 {
        self.now - self.hidden_ms
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    pub fn is_stopping(&self) -> bool {
        self.stopped_at.is_some()
    }

    /// The URL and status of the page itself, as opposed to a later page of its list.
    pub fn page(&self) -> Option<(&str, u16)> {
        self.page.as_ref().map(|(url, status)| (url.as_str(), *status))
    }

    /// The numbered pages that will follow `next`, for a host that can load them beforehand.
    pub fn pages_after(&self, next: &Url) -> Vec<Url> {
        self.frames[0].journal.pages_after(next)
    }

    pub fn progress(&self) -> Progress {
        let (main, step) = (&self.frames[0].journal, self.frames.iter().rev().find_map(|frame| frame.journal.step()));
        Progress { step, rows: main.rows(), pages: main.pages() }
    }

    pub fn finish(mut self) -> Record {
        self.unwind(1);
        self.frames.swap_remove(0).journal.finish()
    }

    fn handle_frame(&mut self, depth: usize, event: FrameEvent) {
        let frame = &mut self.frames[depth];
        match event {
            FrameEvent::Message(message) if frame.has_agent() => {
                frame.state = State::Running;
                let next = frame.journal.record(message);
                self.follow(depth, next);
            }
            FrameEvent::Response { url, status, is_shown } => self.take_response(depth, url, status, is_shown),
            FrameEvent::Document { url, status, is_shown, refresh } => {
                self.take_document(depth, url, status, is_shown, refresh)
            }
            // Wherever a person has taken the tab, they did not ask for a run there.
            FrameEvent::Disconnected if frame.state == State::Running && !frame.journal.is_leaving() => {
                self.fail(depth, LEFT)
            }
            FrameEvent::Disconnected => self.reconnect(depth),
            FrameEvent::Unreachable(cause) => self.fail(depth, &cause),
            FrameEvent::Removed if depth > 0 => self.end(depth),
            FrameEvent::Message(_) | FrameEvent::Removed => {}
        }
    }

    fn take_response(&mut self, depth: usize, url: String, status: u16, is_shown: bool) {
        let frame = &mut self.frames[depth];
        let (is_paging, is_first) = (frame.journal.is_paging(), depth == 0 && self.page.is_none());
        // A download that one of our presses set off does not replace the page.
        let replaces_page = is_shown || is_first || frame.journal.step().is_none();
        if depth == 0 && !is_paging && status != 0 && replaces_page {
            self.page = Some((url, status));
            self.commands.push_back(Command::KeepResponse);
            if !is_shown {
                self.close();
            }
            return;
        }
        let next = match status {
            // The host hears why from the navigation itself.
            0 if is_first => Next::Nothing,
            0 => frame.journal.cut_short(StopReason::LoadFailed, "a document could not be loaded"),
            400.. if is_paging => frame.journal.arrive(&url, status),
            _ if is_shown => Next::Nothing,
            _ if frame.has_agent() => frame.journal.stayed(),
            _ => Next::Finish,
        };
        self.follow(depth, next);
    }

    fn take_document(
        &mut self,
        depth: usize,
        url: Option<String>,
        status: u16,
        is_shown: bool,
        refresh: Option<String>,
    ) {
        let frame = &self.frames[depth];
        let url = url.filter(|url| !(frame.has_source && url == "about:blank"));
        let is_error_page = url.as_ref().is_some_and(|url| url.starts_with("chrome-error:"));
        // The journal judges the status of a further page.
        let is_refused = status >= 400 && !frame.journal.is_paging();
        if depth > 0 && (is_error_page || !is_shown || is_refused) {
            // A frame that is missing, refuses to be framed or is no page shows nobody anything, so nothing is lost.
            let is_lost = matches!(status, 0 | 408 | 429 | 500..);
            return if is_lost { self.fail(depth, "the document could not be loaded") } else { self.end(depth) };
        }
        let Some(url) = url.filter(|_| !is_error_page) else { return };
        if self.is_stopping() {
            return self.end(depth);
        } else if depth == 0 && self.has_left_challenge_for(&url) {
            return self.fail(depth, LEFT);
        }
        self.commands.push_back(Command::Log(format!("document: {}", url.split('?').next().unwrap_or_default())));
        self.drop_frames_within(depth);
        let frame = &mut self.frames[depth];
        if depth == 0 && !frame.journal.is_paging() {
            self.page = Some((url.clone(), status));
        }
        frame.state = State::Starting;
        frame.journal.expect_refresh(refresh);
        let next = frame.journal.arrive(&url, status);
        self.follow(depth, next);
    }

    /// No agent guards a tab while it waits for a challenge, so its owner may have taken it to another site.
    fn has_left_challenge_for(&self, url: &str) -> bool {
        let (main, origin) = (&self.frames[0].journal, |url| Url::parse(url).ok().map(|url| url.origin()));
        let is_unguarded = self.first_challenged.is_some() && main.brief().is_borrowed && !main.is_leaving();
        is_unguarded && self.page().is_some_and(|(page, _)| origin(page) != origin(url))
    }

    fn reconnect(&mut self, depth: usize) {
        if self.is_stopping() {
            return self.end(depth);
        }
        self.drop_frames_within(depth);
        let state = &mut self.frames[depth].state;
        if !matches!(state, State::Loading { .. }) {
            *state = State::BetweenDocuments;
        }
        self.commands.push_back(Command::Connect(depth));
    }

    /// Whatever a document was waiting for has gone with it.
    fn drop_frames_within(&mut self, depth: usize) {
        if self.frames.len() > depth + 1 {
            self.frames.truncate(depth + 1);
            self.commands.push_back(Command::Leave(depth + 1));
        }
    }

    fn follow(&mut self, depth: usize, next: Next) {
        let command = match next {
            Next::Nothing => return,
            Next::Log(line) => Command::Log("  ".repeat(depth) + &line),
            Next::Finish => return self.end(depth),
            // A run that is stopping loads no further page, clicks nothing and enters no frame.
            Next::Tell(ToAgent::Go(_)) if self.is_stopping() => return self.end(depth),
            _ if self.is_stopping() => Command::Tell(depth, ToAgent::Stop),
            Next::Tell(message) => Command::Tell(depth, message),
            Next::Answer(Question::Frame { mission, has_source }) => self.enter(depth, mission, has_source),
            Next::Answer(question) => Command::Answer(depth, question),
        };
        self.commands.push_back(command);
    }

    fn enter(&mut self, parent: usize, mission: Mission, has_source: bool) -> Command {
        self.drop_frames_within(parent);
        let Some(journal) = self.frames[parent].journal.for_frame(mission) else {
            return Command::Tell(parent, ToAgent::Answer(Answer::default()));
        };
        self.frames.push(Frame { journal, state: State::Loading { since: self.elapsed_ms() }, has_source });
        Command::Enter { has_source }
    }

    fn tick(&mut self, deadline: f64) {
        let (depth, elapsed) = (self.frames.len() - 1, self.elapsed_ms());
        match (self.stopped_at, self.frames[depth].state) {
            (Some(at), _) if self.now - at >= LAST_WORDS_MS as f64 => self.close(),
            (None, _) if elapsed >= deadline => {
                self.stop(StopReason::Timeout, "the deadline came before the page was finished")
            }
            (_, State::Starting | State::Running) => self.commands.push_back(Command::Tell(depth, ToAgent::Nudge)),
            (_, State::Loading { since }) if depth > 0 && elapsed - since > FRAME_LOAD_MS => {
                self.fail(depth, "the document did not load")
            }
            (_, State::Challenged { since }) if elapsed - since > CHALLENGE_POLL_MS => self.reconnect(depth),
            _ => {}
        }
    }

    /// The innermost agent is stopped first, so that each frame is in the last view of the one around it.
    fn stop(&mut self, reason: StopReason, detail: &str) {
        if self.is_stopping() {
            return;
        }
        self.stopped_at = Some(self.now);
        self.frames[0].journal.fall_short(reason, detail);
        let depth = self.frames.len() - 1;
        let can_answer = self.frames[depth].has_agent() && !self.frames[depth].journal.is_leaving();
        self.follow(depth, if can_answer { Next::Tell(ToAgent::Stop) } else { Next::Finish });
    }

    fn fail(&mut self, depth: usize, detail: &str) {
        self.frames[depth].journal.fall_short(StopReason::LoadFailed, detail);
        if depth == 0 { self.close() } else { self.end(depth) }
    }

    /// Ends the run of a frame, and answers the agent that asked for it.
    fn end(&mut self, depth: usize) {
        if depth > 0 {
            let answer = self.unwind(depth);
            self.commands.push_back(Command::Leave(depth));
            self.follow(depth - 1, Next::Tell(ToAgent::Answer(answer)));
        } else if self.should_wait_for_challenge() {
            let since = self.elapsed_ms();
            self.drop_frames_within(0);
            self.first_challenged.get_or_insert(since);
            self.frames[0].state = State::Challenged { since };
            self.commands.push_back(Command::Log("waiting for a challenge to clear by itself".into()));
        } else {
            self.close();
        }
    }

    /// Hands the journal of each frame at `depth` or deeper to its parent's.
    fn unwind(&mut self, depth: usize) -> Answer {
        let mut answer = Answer::default();
        for inner in (depth..self.frames.len()).rev() {
            let frame = self.frames.remove(inner);
            answer = self.frames[inner - 1].journal.add_frame(frame.journal);
        }
        answer
    }

    fn should_wait_for_challenge(&self) -> bool {
        let (main, status) = (&self.frames[0].journal, self.page().map_or(0, |(_, status)| status));
        let has_time = self.first_challenged.is_none_or(|since| self.elapsed_ms() - since < CHALLENGE_MS);
        let is_challenge = |page| triage::block(status, &page, &main.brief().rules) == Some(Block::Challenge);
        has_time && !self.is_stopping() && main.is_short() && main.document().is_some_and(is_challenge)
    }

    fn close(&mut self) {
        self.is_over = true;
        self.commands.push_back(Command::Finish);
    }
}
