//! The host's record of one frame's run. It outlives each document's agent, and does no I/O, so every host shares it.

use std::collections::{HashMap, HashSet, VecDeque};

use url::Url;

use crate::dom::Document;
use crate::merge::{self, MEMORY_BUDGET, Merge};
use crate::outcome::{Act, Kind, Refusal, Shortfall, StopReason};
use crate::protocol::{Answer, Brief, Change, Ending, Mission, Question, Start, ToAgent, ToHost};
use crate::recipe::{Plan, Target};
use crate::triage::refusal;
use crate::view::{Mirror, Token};

/// Documents in a row that no pager asked for: redirects in script, reloads, answers to a wall.
const MAX_DETOURS: usize = 12;
const MAX_FRAMES: u32 = 200;
const MAX_FRAME_DEPTH: u32 = 8;
/// Further requests are refused all the same, but not listed.
const MAX_REFUSALS: usize = 1000;

/// What the host has to do after a message.
#[derive(Debug)]
pub enum Next {
    Nothing,
    Tell(ToAgent),
    /// Only the host can answer this.
    Answer(Question),
    Log(String),
    Finish,
}

/// What a run came to.
pub struct Record {
    pub document: Option<Document>,
    pub shortfall: Option<Shortfall>,
    pub acts: Vec<Act>,
    pub pages: u32,
    pub abandoned: Vec<String>,
    pub refused: Vec<Refusal>,
    pub duds: Vec<Target>,
    pub ending: Ending,
}

#[derive(Default)]
pub struct Journal {
    brief: Brief,
    merge: Merge,
    mirror: Mirror,
    frames: HashMap<u32, Document>,
    /// How many frames this one is within, and how many the whole run has entered.
    depth: u32,
    frames_entered: u32,
    /// The act being tried, with the rows that it has brought so far.
    trying: Option<Act>,
    departure: Option<Departure>,
    is_new_page: bool,
    /// The document that a pager loaded does not show the list, though it may once an obstacle is answered.
    is_astray: bool,
    is_new_document: bool,
    has_view: bool,
    turned: u32,
    answered: Vec<Kind>,
    detours: Vec<String>,
    later: VecDeque<String>,
    queued: HashSet<String>,
    shortfall: Option<Shortfall>,
    acts: Vec<Act>,
    extra_pages: u32,
    abandoned: Vec<String>,
    refused: Vec<Refusal>,
    duds: Vec<Target>,
    ending: Ending,
}

/// What set off the navigation that is under way.
#[derive(Clone, Copy, PartialEq)]
enum Departure {
    Own,
    Answer,
    Pager,
}

impl Journal {
    pub fn new(brief: Brief) -> Self {
        Self { brief, ..Self::default() }
    }

    pub fn brief(&self) -> &Brief {
        &self.brief
    }

    /// Whether the documents that come now are further pages rather than the page itself.
    pub fn is_paging(&self) -> bool {
        self.turned > 0 || self.departure == Some(Departure::Pager)
    }

    /// Whether the agent let a navigation through, and its document has yet to come.
    pub fn is_leaving(&self) -> bool {
        self.departure.is_some()
    }

    /// A document has an agent. `status` is that of its response.
    pub fn arrive(&mut self, url: &str, status: u16) -> Next {
        let departure = self.departure.take();
        let by_pager = departure == Some(Departure::Pager);
        let is_repeat = self.detours.iter().any(|earlier| earlier == url);
        if by_pager {
            if status >= 400 {
                let reason = if refusal(status).is_some() { StopReason::Blocked } else { StopReason::LoadFailed };
                return self.cut_short(reason, format!("page {} was answered with {status}", self.pages() + 1));
            }
            self.turned += 1;
            self.detours.clear();
        } else if self.detours.len() >= MAX_DETOURS {
            return self.cut_short(StopReason::LoadFailed, "the page keeps reloading or redirecting");
        } else if departure.is_none() && !self.acts.is_empty() {
            return self.cut_short(StopReason::LoadFailed, "the page navigated away before it was finished");
        } else {
            self.detours.push(url.into());
        }
        if departure == Some(Departure::Answer) {
            self.answered.extend(self.trying.as_ref().map(|act| act.kind));
            self.confirm();
        }
        // What came before a redirect or a wall's answer was not the page.
        if !by_pager && self.acts.iter().all(|act| act.kind.is_obstacle()) && self.turned == 0 {
            (self.merge, self.has_view, self.shortfall) = (Merge::new(), false, None);
        }
        (self.mirror, self.is_new_document) = (Mirror::default(), true);
        Next::Tell(ToAgent::Start(Box::new(Start {
            brief: self.brief.clone(),
            turned: self.turned,
            is_next_page: by_pager || self.is_astray,
            answered: self.answered.clone(),
            may_hurry: status < 400 && (by_pager || !is_repeat || departure == Some(Departure::Answer)),
        })))
    }

    /// The navigation that the agent let through gave no document.
    pub fn stayed(&mut self) -> Next {
        self.departure = None;
        Next::Tell(ToAgent::Stayed)
    }

    /// Takes any message but `Ready`, which goes to `arrive`.
    pub fn record(&mut self, message: ToHost<Vec<Token>>) -> Next {
        match message {
            ToHost::Ready { .. } | ToHost::Passed(_) => {}
            ToHost::View { change, base, nodes } => return self.add_view(change, &base, nodes.unwrap_or_default()),
            ToHost::Trying(act) => (self.trying, self.departure) = (Some(act), None),
            ToHost::Worked => self.confirm(),
            ToHost::Dud(target) => push_new(&mut self.duds, target),
            ToHost::Leaving { by_act } => {
                self.departure = Some(match self.trying.as_ref().filter(|_| by_act) {
                    Some(act) if act.kind.is_obstacle() => Departure::Answer,
                    Some(_) => Departure::Pager,
                    None => Departure::Own,
                });
            }
            ToHost::Later(url) => self.later.extend(self.queued.insert(url.clone()).then_some(url)),
            ToHost::Abandoned(request) => push_new(&mut self.abandoned, request),
            ToHost::Refused(refusal) => self.add_refusal(refusal),
            ToHost::Short(shortfall) => self.fall_short(shortfall),
            ToHost::Log(line) => return Next::Log(line),
            ToHost::Ask(Question::PageIsNew) => return Next::Tell(ToAgent::Answer(Answer::of(self.is_new_page))),
            ToHost::Ask(question) => return Next::Answer(question),
            ToHost::Done(ending) => return self.end_document(ending),
            ToHost::Failed(cause) => {
                return self.cut_short(StopReason::LoadFailed, format!("the agent failed: {cause}"));
            }
        }
        Next::Nothing
    }

    fn add_view(&mut self, change: Change, base: &str, tokens: Vec<Token>) -> Next {
        let opens_document = std::mem::take(&mut self.is_new_document);
        let (Some(root), Ok(base)) = (self.mirror.update(tokens), Url::parse(base)) else {
            return self.cut_short(StopReason::LoadFailed, "the page could not be read");
        };
        let gain = self.merge.add(&Document { root, base }, change);
        self.has_view = true;
        if let Some(act) = &mut self.trying {
            act.rows = act.rows.saturating_add(gain.rows);
        }
        if change == Change::Page {
            self.is_astray = gain.foreign;
            if gain.foreign && !opens_document {
                return self.end_astray();
            }
            self.is_new_page = !gain.repeat && (gain.rows > 0 || gain.text > 0);
            self.extra_pages += u32::from(self.is_new_page);
        }
        if self.merge.retained_bytes() > MEMORY_BUDGET {
            return self.cut_short(StopReason::MaxMemory, format!("the page passed {} MB", MEMORY_BUDGET >> 20));
        }
        Next::Nothing
    }

    fn end_astray(&mut self) -> Next {
        self.cut_short(StopReason::LoadFailed, format!("what followed page {} is not the same list", self.pages()))
    }

    fn end_document(&mut self, ending: Ending) -> Next {
        if self.is_astray {
            return self.end_astray();
        }
        self.ending.reacts_to_scroll |= ending.reacts_to_scroll;
        // The agent sees only the last page or tab, which may be short.
        self.ending.needs_consent = ending.needs_consent && self.acts.iter().all(|act| act.kind.is_obstacle());
        let Some(url) = self.later.pop_front() else { return Next::Finish };
        if self.turned + 1 >= self.brief.tuning.max_pages {
            return self.cut_short(StopReason::MaxPages, format!("the list goes on after {} pages", self.turned + 1));
        }
        self.trying = Some(Act { kind: Kind::Pagination, cycles: 1, target: None, rows: 0 });
        self.departure = Some(Departure::Pager);
        Next::Tell(ToAgent::Go(url))
    }

    /// Counts what was last tried as done.
    fn confirm(&mut self) {
        if let Some(act) = self.trying.take() {
            self.add_act(act);
        }
    }

    /// A run of one kind is one act, so that 120 accordions or 50 pages do not make 120 or 50 entries.
    fn add_act(&mut self, act: Act) {
        match self.acts.iter_mut().find(|earlier| is_same_act(earlier, &act)) {
            Some(earlier) => {
                earlier.cycles = earlier.cycles.saturating_add(act.cycles);
                earlier.rows = earlier.rows.saturating_add(act.rows);
            }
            None => self.acts.push(act),
        }
    }

    fn add_refusal(&mut self, refusal: Refusal) {
        if self.refused.len() < MAX_REFUSALS {
            push_new(&mut self.refused, refusal);
        }
    }

    /// The journal for a frame of this document. None, and a shortfall, if there are too many.
    pub fn for_frame(&mut self, mission: Mission) -> Option<Self> {
        if self.frames_entered >= MAX_FRAMES || self.depth >= MAX_FRAME_DEPTH {
            let detail =
                format!("the page has more than {MAX_FRAMES} frames, or frames more than {MAX_FRAME_DEPTH} deep");
            self.fall_short(Shortfall::new(StopReason::MaxMemory, detail));
            return None;
        }
        let brief = Brief { mission, ..self.brief.clone() };
        Some(Self { brief, depth: self.depth + 1, frames_entered: self.frames_entered + 1, ..Self::default() })
    }

    /// Takes in the run of a frame of this document, and gives the answer for the agent that asked for it.
    pub fn add_frame(&mut self, mut frame: Self) -> Answer {
        frame.refused.drain(..).for_each(|refusal| self.add_refusal(refusal));
        self.frames_entered = frame.frames_entered;
        let was_answered = frame.trying.is_some() || !frame.acts.is_empty();
        if frame.brief.mission == Mission::Answer {
            return Answer::of(was_answered);
        }
        let (frame, number) = (frame.finish(), self.frames.len() as u32 + 1);
        let number = frame.document.map_or(0, |document| (self.frames.insert(number, document), number).1);
        frame.acts.into_iter().for_each(|act| self.add_act(act));
        frame.abandoned.into_iter().for_each(|request| push_new(&mut self.abandoned, request));
        frame.duds.into_iter().for_each(|dud| push_new(&mut self.duds, dud));
        self.ending.reacts_to_scroll |= frame.ending.reacts_to_scroll;
        if let Some(Shortfall { reason, detail }) = frame.shortfall {
            self.fall_short(Shortfall::new(reason, format!("in a frame, {detail}")));
        }
        Answer { frame: number, ..Answer::default() }
    }

    /// The first cause stands, unless the run was then ended from outside.
    pub fn fall_short(&mut self, shortfall: Shortfall) {
        if self.shortfall.is_none() || matches!(shortfall.reason, StopReason::Timeout | StopReason::Stopped) {
            self.shortfall = Some(shortfall);
        }
    }

    pub fn cut_short(&mut self, reason: StopReason, detail: impl Into<String>) -> Next {
        self.fall_short(Shortfall::new(reason, detail));
        Next::Finish
    }

    /// Whether so little is held that it could be an interstitial.
    pub fn is_short(&self) -> bool {
        self.turned == 0 && self.acts.iter().all(|act| act.rows == 0) && self.merge.retained_bytes() < 1 << 20
    }

    pub fn pages(&self) -> u32 {
        1 + self.extra_pages
    }

    pub fn rows(&self) -> u32 {
        self.acts.iter().chain(&self.trying).map(|act| act.rows).fold(0, u32::saturating_add)
    }

    pub fn step(&self) -> Option<Kind> {
        self.trying.as_ref().map(|act| act.kind)
    }

    /// The document so far, without its frames.
    pub fn document(&self) -> Option<Document> {
        self.merge.document().filter(|_| self.has_view)
    }

    pub fn finish(self) -> Record {
        let with_frames =
            |document| if self.frames.is_empty() { document } else { merge::stitch(&document, &self.frames) };
        Record {
            document: self.document().map(with_frames),
            pages: self.pages(),
            shortfall: self.shortfall.or_else(|| self.merge.shortfall_unless(self.brief.tuning.skip)),
            acts: self.acts,
            abandoned: self.abandoned,
            refused: self.refused,
            duds: self.duds,
            ending: self.ending,
        }
    }
}

impl Record {
    /// What to try first next time.
    pub fn learned(&self) -> Plan {
        Plan { acts: self.acts.clone(), idle_requests: self.abandoned.clone(), duds: self.duds.clone() }
    }

    /// Whether `plan` was enough: the page is whole, and needed nothing that the plan lacks.
    pub fn followed(&self, plan: &Plan) -> bool {
        let is_planned = |act: &Act| {
            plan.acts
                .iter()
                .any(|planned| is_same_act(planned, act) || (planned.kind == act.kind && planned.target.is_none()))
        };
        self.shortfall.is_none() && self.acts.iter().all(is_planned)
    }
}

/// Sections and tabs are named after their content, which differs from page to page; other controls keep their names.
fn is_same_act(a: &Act, b: &Act) -> bool {
    let named_by_content = matches!(a.kind, Kind::Accordion | Kind::Tab | Kind::InfiniteScroll);
    let is_taught = |act: &Act| act.target.as_ref().is_some_and(|target| target.taught);
    a.kind == b.kind
        && match (&a.target, &b.target) {
            (Some(x), Some(y)) if !named_by_content || is_taught(a) || is_taught(b) => x.is_like(y),
            _ => true,
        }
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
