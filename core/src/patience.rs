//! How long pending work is worth waiting for, and which failures cost content.

use serde::{Deserialize, Serialize};

use crate::list::Vacancy;
use crate::markup::Page;
use crate::outcome::Kind;
use crate::party;
use crate::rules::{Note, Term};

/// For a request that may be a slow answer or a long poll.
pub const GRACE_MS: u32 = 3_000;
/// For one that an empty box is probably waiting for.
const SLOW_ANSWER_MS: u32 = 10_000;
/// For a loop that is getting somewhere, or that is all an empty page has going.
const LONG_MS: u32 = 15_000;
/// For a request that hung on an earlier visit and never mattered.
const KNOWN_IDLE_MS: u32 = 200;
/// For a request that a timer made early: if it is hardly needed, and if it may well be.
const SOON_MS: u32 = 2_000;
const HORIZON_MS: u32 = 5_100;
/// A write that is this little early would have been sent before anyone could leave.
const MOMENT_MS: u32 = 100;
/// Only the deadline ends the wait.
pub const UNBOUNDED: u32 = u32::MAX;

/// Something that the page has started and not finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    pub kind: WorkKind,
    /// For a request, its method and its URL without the query.
    pub label: String,
    /// Milliseconds since it began; for a round of a loop, since the loop did. For what is deferred, until it
    /// may leave.
    pub age: u32,
    /// It descends from the agent's click or scroll.
    pub acted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkKind {
    Request,
    /// A worker's request, of which it is not known whether it is meant to end.
    Background,
    /// A message that is expected from a stream or a worker.
    Reply,
    /// A frame, a picture or a font that a script may be waiting for.
    Resource,
    /// A request that came of a clock that is ahead, and waits for its real time.
    Deferred,
    /// The same, where it names a search or a page of a list.
    DeferredQuery,
    /// The same, where it is a write or goes to another site.
    DeferredWrite,
    /// A short hop: a frame, a posted message, a storage read.
    Task,
    Timer,
    /// A round of a loop whose last round added to the page.
    Growth,
    /// A request that is made again as soon as it is answered.
    Chain,
    /// A request that is made again after a pause.
    Poll,
    /// A clock, an animation or a check on something.
    Loop,
}

/// What the page looks like while its work is pending.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mood {
    pub empty: bool,
    /// It shows that it is loading.
    pub loading: bool,
    /// The last press should have brought content, and has not yet.
    pub fruitless: bool,
    /// Its plainest empty box, if any work is pending that it may be meant for.
    pub vacant: Option<Vacancy>,
    /// A timer is pending that may be about to give up on the work.
    pub racing: bool,
    pub quiet_ms: u32,
}

impl Work {
    /// The age up to which this is waited for.
    pub fn patience(&self, mood: Mood, known_idle: bool) -> u32 {
        let starved = mood.empty || mood.loading;
        let owed = self.acted && mood.fruitless;
        let has_room = mood.loading || mood.vacant.is_some() && !self.acted;
        match self.kind {
            WorkKind::Timer => UNBOUNDED,
            WorkKind::Task => mood.quiet_ms,
            WorkKind::Growth => LONG_MS,
            WorkKind::Request if self.acted || starved => UNBOUNDED,
            WorkKind::Request if mood.vacant == Some(Vacancy::Plain) && !known_idle => SLOW_ANSWER_MS,
            WorkKind::Chain if owed || starved => UNBOUNDED,
            WorkKind::Background if owed || starved => LONG_MS,
            WorkKind::Request | WorkKind::Chain | WorkKind::Background if known_idle => KNOWN_IDLE_MS,
            WorkKind::Request | WorkKind::Chain | WorkKind::Background => GRACE_MS,
            WorkKind::Reply | WorkKind::Poll if owed || starved => LONG_MS,
            WorkKind::Reply => mood.quiet_ms,
            WorkKind::Resource if owed || starved || mood.racing => GRACE_MS,
            WorkKind::Resource => 0,
            WorkKind::Deferred | WorkKind::DeferredQuery | WorkKind::DeferredWrite if mood.empty => LONG_MS,
            WorkKind::Deferred | WorkKind::DeferredQuery if owed => LONG_MS,
            WorkKind::DeferredQuery if !self.acted => HORIZON_MS,
            WorkKind::Deferred | WorkKind::DeferredQuery if has_room => HORIZON_MS,
            WorkKind::Deferred | WorkKind::DeferredQuery => SOON_MS,
            WorkKind::DeferredWrite if has_room => SOON_MS,
            WorkKind::DeferredWrite => MOMENT_MS,
            WorkKind::Loop if owed || mood.empty => GRACE_MS,
            WorkKind::Poll | WorkKind::Loop => 0,
        }
    }
}

/// A request that failed. `status` is 0 when no answer came.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub label: String,
    pub status: u16,
}

impl Failure {
    /// The status of a failure that the page reported itself; the label is then its message.
    pub const IN_WORDS: u16 = 200;

    /// That of a script that threw; the label is then its error.
    pub const THREW: u16 = 1;

    /// Whether it probably carried content, when the `act` that made it (or the page's loading) brought none.
    /// Trackers fail all the time, and a feed may mark its end with a 404.
    pub fn costs_content(&self, act: Option<Kind>, page_url: &str) -> bool {
        let (reads, own) = (self.label.starts_with("GET "), party::is_own(&self.label, page_url));
        let extends_list = matches!(act, Some(Kind::LoadMore | Kind::Pagination));
        match (self.status, act) {
            (500.. | 429, None) => reads && own,
            (500.. | 429, _) => reads || own || extends_list,
            (_, None) | (404 | 410, Some(Kind::LoadMore | Kind::InfiniteScroll)) => false,
            (_, Some(Kind::InfiniteScroll)) => own,
            _ => (own && (reads || extends_list)) || (reads && extends_list),
        }
    }

    pub fn url(&self) -> &str {
        self.label.split_once(' ').map_or("", |(_, url)| url)
    }

    /// Whether the server asked for a pause.
    pub fn is_overload(&self) -> bool {
        matches!(self.status, 429 | 503)
    }

    pub fn describe(&self) -> String {
        match self.status {
            0 => format!("{} got no answer", self.label),
            Self::THREW => format!("the page's script threw {:?}", self.label),
            Self::IN_WORDS => format!("the page says {:?}", self.label),
            status => format!("{} was answered with {status}", self.label),
        }
    }
}

/// Whether the request with this label may be for content: the site's own, and neither a measurement nor one of the
/// calls about the visitor that any page makes.
pub fn may_be_for_content(label: &str, page: &Page) -> bool {
    let Some(name) = label.splitn(4, '/').nth(3).and_then(|path| path.rsplit('/').find(|part| !part.is_empty())) else {
        return false;
    };
    let measures =
        page.rules.terms(name).any(|term| term.has(Term::MEASURE | Term::VENDOR | Term::HEARTBEAT | Term::CONSENT));
    party::is_own(label, page.url) && !measures && !page.rules.notes(name).has(Note::SIDE_CALL)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALM: Mood =
        Mood { empty: false, loading: false, fruitless: false, vacant: None, racing: false, quiet_ms: 800 };

    fn work(kind: WorkKind, acted: bool) -> Work {
        Work { kind, label: String::new(), age: 0, acted }
    }

    #[test]
    fn a_hanging_request_holds_the_run_only_if_it_may_be_the_content() {
        let unasked = work(WorkKind::Request, false);
        assert_eq!(unasked.patience(CALM, false), GRACE_MS);
        assert_eq!(unasked.patience(CALM, true), KNOWN_IDLE_MS);
        assert_eq!(unasked.patience(Mood { loading: true, ..CALM }, true), UNBOUNDED);
        assert_eq!(work(WorkKind::Request, true).patience(CALM, true), UNBOUNDED);
    }

    #[test]
    fn clocks_and_polls_hold_nothing_up() {
        for kind in [WorkKind::Loop, WorkKind::Poll] {
            assert_eq!(work(kind, true).patience(CALM, false), 0);
            assert!(work(kind, true).patience(Mood { fruitless: true, ..CALM }, false) > 0);
        }
    }

    #[test]
    fn a_deferred_request_is_waited_for_only_as_far_as_the_page_seems_to_need_it() {
        let waits = |kind, mood| work(kind, false).patience(mood, false);
        assert_eq!(waits(WorkKind::DeferredQuery, CALM), HORIZON_MS);
        assert_eq!(waits(WorkKind::Deferred, CALM), SOON_MS);
        assert_eq!(waits(WorkKind::DeferredWrite, CALM), MOMENT_MS);
        assert_eq!(waits(WorkKind::DeferredWrite, Mood { vacant: Some(Vacancy::Possible), ..CALM }), SOON_MS);
        assert_eq!(waits(WorkKind::DeferredWrite, Mood { empty: true, ..CALM }), LONG_MS);
    }

    #[test]
    fn a_trackers_failure_costs_nothing_and_the_sites_own_does() {
        let costs = |label: &str, status, act| {
            Failure { label: label.into(), status }.costs_content(act, "https://www.shop.example/list")
        };
        assert!(costs("GET https://api.shop.example:8443/rows", 500, None));
        assert!(costs("POST https://www.shop.example/graphql", 0, Some(Kind::LoadMore)));
        assert!(!costs("POST https://stats.other.example/hit", 0, Some(Kind::LoadMore)));
        assert!(!costs("GET https://www.shop.example/me", 401, None));
        assert!(!costs("GET https://www.shop.example/page/9", 404, Some(Kind::InfiniteScroll)));
    }
}
