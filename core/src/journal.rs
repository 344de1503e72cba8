//! The host's record of one frame's run. It outlives each document's agent, and does no I/O, so every host shares it.

use std::collections::{HashMap, HashSet, VecDeque};

use url::Url;

use crate::dom::Document;
use crate::list::{self, Evidence, Link, Views};
use crate::markup::Page;
use crate::merge::{self, MEMORY_BUDGET, Merge};
use crate::outcome::{Act, Kind, Refusal, StopReason};
use crate::protocol::{Answer, Brief, Change, Ending, Mission, Question, Start, ToAgent, ToHost};
use crate::recipe::{Plan, Target};
use crate::triage::{numbered_after, refusal};
use crate::verdict::{Lead, Ledger};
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
#[derive(Default)]
pub struct Record {
    pub document: Option<Document>,
    pub ledger: Ledger,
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
    /// The last page showed the same rows as the one before it.
    was_twin: bool,
    /// The document that a pager loaded does not show the list, though it may once an obstacle is answered.
    is_astray: bool,
    is_new_document: bool,
    has_view: bool,
    turned: u32,
    answered: Vec<Kind>,
    detours: Vec<String>,
    later: VecDeque<Link>,
    queued: HashSet<String>,
    /// What spoke for the link that was followed, until its document proves to continue the list.
    guess: Option<Evidence>,
    /// The page as it opened, if the run has gone back from there to the list's first page.
    midway: Option<Document>,
    rewind: Option<String>,
    /// The agent of the current document has finished.
    is_done: bool,
    url: Option<String>,
    refresh: Option<String>,
    ledger: Ledger,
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
    Rewind,
}

impl Journal {
    pub fn new(brief: Brief) -> Self {
        Self { merge: Merge::new(brief.rules.clone()), brief, ..Self::default() }
    }

    pub fn brief(&self) -> &Brief {
        &self.brief
    }

    /// Whether the documents that come now are further pages rather than the page itself.
    pub fn is_paging(&self) -> bool {
        self.turned > 0 || self.guess.is_some() || self.midway.is_some() || self.departure == Some(Departure::Pager)
    }

    /// Whether the agent let a navigation through, and its document has yet to come.
    pub fn is_leaving(&self) -> bool {
        self.departure.is_some()
    }

    /// The document that is about to arrive came with this `Refresh` header, which no page can see.
    pub fn expect_refresh(&mut self, header: Option<String>) {
        self.refresh = header;
    }

    /// A document has an agent. `status` is that of its response.
    pub fn arrive(&mut self, url: &str, status: u16) -> Next {
        self.queued.insert(url.into());
        let departure = self.departure.take();
        let by_pager = departure == Some(Departure::Pager);
        let is_repeat = self.detours.iter().any(|earlier| earlier == url);
        if by_pager {
            if matches!(status, 400 | 404 | 405 | 410) && self.guess.is_some() && self.turned == 0 {
                return Next::Finish;
            } else if status >= 400 {
                let reason = if refusal(status).is_some() { StopReason::Blocked } else { StopReason::LoadFailed };
                return self.cut_short(reason, format!("page {} was answered with {status}", self.pages() + 1));
            }
            self.turned += u32::from(self.guess.is_none());
            self.detours.clear();
        } else if departure == Some(Departure::Rewind) {
            if status >= 400 || self.queued.len() > self.brief.tuning.max_pages as usize {
                return self.cut_short(StopReason::LoadFailed, "the first page of the list could not be reached");
            }
            (self.merge, self.has_view) = (Merge::new(self.brief.rules.clone()), false);
        } else if self.detours.len() >= MAX_DETOURS {
            return self.cut_short(StopReason::LoadFailed, "the page keeps reloading or redirecting");
        } else if departure.is_none() && !self.acts.is_empty() && self.guess.is_none() {
            return self.cut_short(StopReason::LoadFailed, "the page navigated away before it was finished");
        } else {
            self.detours.push(url.into());
        }
        if departure == Some(Departure::Answer) {
            self.answered.extend(self.trying.as_ref().map(|act| act.kind));
            self.confirm();
        }
        // What came before a redirect or a wall's answer was not the page.
        if !by_pager && self.acts.iter().all(|act| act.kind.is_obstacle()) && !self.is_paging() {
            self.merge = Merge::new(self.brief.rules.clone());
            (self.has_view, self.ledger) = (false, Ledger::default());
        }
        (self.mirror, self.is_new_document, self.is_done, self.url) =
            (Mirror::default(), true, false, Some(url.into()));
        Next::Tell(ToAgent::Start(Box::new(Start {
            brief: self.brief.clone(),
            site: crate::party::site_of(url).into(),
            turned: self.turned,
            is_next_page: by_pager || self.is_astray || self.guess.is_some(),
            is_rewinding: departure == Some(Departure::Rewind),
            answered: self.answered.clone(),
            refresh: self.refresh.take(),
            may_hurry: status < 400 && (by_pager || !is_repeat || departure == Some(Departure::Answer)),
        })))
    }

    /// The navigation that the agent let through gave no document.
    pub fn stayed(&mut self) -> Next {
        self.departure = None;
        if !self.is_done {
            return Next::Tell(ToAgent::Stayed);
        }
        if self.guess.take().is_none() {
            self.fall_short(StopReason::LoadFailed, format!("what followed page {} is no web page", self.pages()));
        }
        self.go_on()
    }

    /// Takes any message but `Ready`, which goes to `arrive`.
    pub fn record(&mut self, message: ToHost<Vec<Token>>) -> Next {
        match message {
            ToHost::Ready { .. } | ToHost::Passed(_) => {}
            ToHost::View { change, base, nodes } => return self.add_view(change, &base, nodes.unwrap_or_default()),
            ToHost::Trying(act) => (self.trying, self.departure) = (Some(act), None),
            ToHost::Worked => self.confirm(),
            ToHost::Dud(target) => push_new(&mut self.duds, target),
            ToHost::Leaving { by_act, .. } => {
                self.departure = Some(match self.trying.as_ref().filter(|_| by_act) {
                    Some(act) if act.kind.is_obstacle() => Departure::Answer,
                    Some(_) => Departure::Pager,
                    None => Departure::Own,
                });
            }
            ToHost::Later(link) => self.put_by(link),
            ToHost::Rewind(url) => self.rewind(url),
            ToHost::Abandoned(request) => push_new(&mut self.abandoned, request),
            ToHost::Refused(refusal) => self.add_refusal(refusal),
            // A page that a guess has led to is not yet the result's concern.
            ToHost::Lead(_) if self.guess.is_some() => {}
            ToHost::Lead(lead) => self.open(lead),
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

    fn put_by(&mut self, link: Link) {
        let here = Page { url: self.url.as_deref().unwrap_or_default(), rules: &self.brief.rules };

        if let Some(link) = link.weighed(&here, self.turned > 0).filter(|link| self.queued.insert(link.url.clone())) {
            self.later.insert(self.later.partition_point(|known| known.evidence <= link.evidence), link);
        }
    }

    fn rewind(&mut self, url: Option<String>) {
        let Some((opening, latest)) = self.merge.ends().map(|(first, latest)| (first.clone(), latest.clone())) else {
            return;
        };
        if self.midway.is_none() {
            // The way forward leads through this page again.
            self.queued.clear();
            self.midway = Some(opening);
        }
        if url.is_none() {
            (self.merge, self.extra_pages, self.trying) = (Merge::new(self.brief.rules.clone()), 0, None);
            self.merge.add(&latest, Change::InPlace);
        }
        self.rewind = url;
    }

    fn add_view(&mut self, change: Change, base: &str, tokens: Vec<Token>) -> Next {
        let opens_document = std::mem::take(&mut self.is_new_document);
        let (Some(root), Ok(base)) = (self.mirror.update(tokens), Url::parse(base)) else {
            return self.cut_short(StopReason::LoadFailed, "the page could not be read");
        };
        let view = Document { root, base };
        if let Some(evidence) = self.guess {
            let continues = |(_, page): (_, &Document)| list::continues(page, &view, evidence, &self.brief.rules);
            self.is_new_page = change == Change::Page && self.merge.ends().is_some_and(continues);
            if !self.is_new_page {
                return Next::Nothing;
            } else if self.is_at_the_cap() {
                return self.end_at_the_cap();
            }
            (self.guess, self.turned) = (None, self.turned + 1);
        }
        let before = self.merge.ends().filter(|_| change == Change::Page).map(|(_, latest)| latest.clone());
        let gain = self.merge.add(&view, change);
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
            // Two pages of a list may be equal, so the pager ends only if the one after them is equal too.
            let is_twin =
                gain.repeat && before.is_some_and(|before| list::are_twins(&before, &view, &self.brief.rules));
            self.is_new_page |= !std::mem::replace(&mut self.was_twin, is_twin) && is_twin;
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
        self.is_done = true;
        if self.guess.take().is_some() {
            return self.go_on();
        }
        self.ending.reacts_to_scroll |= ending.reacts_to_scroll;
        self.ending.needs_fresh_start |= ending.needs_fresh_start;
        // The agent sees only the last page or tab, which may be short.
        self.ending.needs_consent = ending.needs_consent && self.acts.iter().all(|act| act.kind.is_obstacle());
        self.go_on()
    }

    fn is_at_the_cap(&self) -> bool {
        self.turned + 1 >= self.brief.tuning.max_pages
    }

    fn end_at_the_cap(&mut self) -> Next {
        self.cut_short(StopReason::MaxPages, format!("the list goes on after {} pages", self.turned + 1))
    }

    /// Loads the next of the pages that were put by.
    fn go_on(&mut self) -> Next {
        if let Some(url) = self.rewind.take() {
            self.departure = Some(Departure::Rewind);
            return Next::Tell(ToAgent::Go(url));
        }
        let Some(link) = self.later.pop_front() else { return Next::Finish };
        if self.is_at_the_cap() && !link.is_guess() {
            return self.end_at_the_cap();
        }
        self.guess = link.is_guess().then_some(link.evidence);
        self.trying = Some(Act { kind: Kind::Pagination, cycles: 1, target: None, rows: 0 });
        self.departure = Some(Departure::Pager);
        Next::Tell(ToAgent::Go(link.url))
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
            self.fall_short(StopReason::MaxMemory, detail);
            return None;
        }
        let brief = Brief { mission, ..self.brief.clone() };
        Some(Self { depth: self.depth + 1, frames_entered: self.frames_entered + 1, ..Self::new(brief) })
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
        self.ending.needs_fresh_start |= frame.ending.needs_fresh_start;
        self.ledger.absorb(&frame.ledger, "in a frame, ");
        Answer { frame: number, ..Answer::default() }
    }

    pub fn fall_short(&mut self, reason: StopReason, seen: impl Into<String>) {
        self.open(Lead::new(reason, seen));
    }

    fn open(&mut self, lead: Lead) {
        let is_of_pager = self.depth == 0 && self.step() == Some(Kind::Pagination);
        self.ledger.open(Lead { url: self.url.clone(), is_of_pager, ..lead });
    }

    pub fn cut_short(&mut self, reason: StopReason, detail: impl Into<String>) -> Next {
        self.fall_short(reason, detail);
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

    /// The numbered pages after `next`, to which a pager is turning, as far as the run may go.
    pub fn pages_after(&self, next: &Url) -> Vec<Url> {
        let latest = self.merge.ends().filter(|_| self.departure == Some(Departure::Pager));
        let mut pages = latest.map(|(_, latest)| numbered_after(latest, next)).unwrap_or_default();
        pages.truncate(self.brief.tuning.max_pages.saturating_sub(self.turned + 2) as usize);
        pages
    }

    /// The document so far, without its frames.
    pub fn document(&self) -> Option<Document> {
        self.merge.document().filter(|_| self.has_view)
    }

    pub fn finish(mut self) -> Record {
        if let Some(midway) = self.midway.take() {
            self.has_view = true;
            self.extra_pages += u32::from(self.merge.catch_up(&midway).rows > 0);
        }
        let document = self.document();
        if let Some((merged, (first, latest))) = document.as_ref().zip(self.merge.ends()) {
            let batches = self
                .acts
                .iter()
                .filter(|act| act.kind.extends_list() && act.rows > 0)
                .map(|act| act.cycles as usize)
                .sum();
            self.ledger.check_counts(
                Views { first, latest, merged, batches },
                &self.brief.rules,
                self.brief.tuning.skip,
            );
        }
        let with_frames =
            |document| if self.frames.is_empty() { document } else { merge::stitch(&document, &self.frames) };
        Record {
            document: document.map(with_frames),
            pages: self.pages(),
            ledger: self.ledger,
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
        self.ledger.is_clear() && self.acts.iter().all(is_planned)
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
