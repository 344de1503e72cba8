//! The session, with a script in place of a host and its agents.

use domloader_core::outcome::StopReason;
use domloader_core::protocol::{Brief, ToAgent};
use domloader_core::session::{Command, Event, Session};
use serde_json::{Value, json};

use super::serialize;

const URL: &str = "https://example.com/";
const DEADLINE: f64 = 60_000.0;
const CHALLENGE: &str = "Checking your browser";

/// Each method returns the commands that followed, in short.
struct Host {
    session: Session,
    now: f64,
}

impl Host {
    /// A run whose main frame has shown `text`.
    fn new(text: &str) -> Self {
        let mut host = Self { session: Session::new(Brief { is_borrowed: true, ..Brief::default() }), now: 0.0 };
        assert_eq!(host.load(0, URL, 200), "start 0");
        host.show(0, text, 0);
        host
    }

    fn send(&mut self, event: Value) -> String {
        self.session.handle(self.now, serde_json::from_value::<Event>(event).unwrap());
        let in_short = |command| match command {
            Command::Log(_) => None,
            Command::Tell(depth, ToAgent::Start(_)) => Some(format!("start {depth}")),
            Command::Tell(depth, ToAgent::Answer(answer)) => Some(format!("frame {} to {depth}", answer.frame)),
            Command::Tell(depth, message) => Some(format!("{message:?} {depth}").to_lowercase()),
            Command::Enter { .. } => Some("enter".into()),
            other => Some(format!("{other:?}").to_lowercase()),
        };
        std::iter::from_fn(|| self.session.next_command()).filter_map(in_short).collect::<Vec<_>>().join(", ")
    }

    fn wait(&mut self, ms: f64) -> String {
        self.now += ms;
        self.send(json!({"tick": {"deadline": DEADLINE}}))
    }

    fn report(&mut self, depth: usize, event: Value) -> String {
        self.send(json!({"frame": [depth, event]}))
    }

    fn load(&mut self, depth: usize, url: &str, status: u16) -> String {
        self.report(depth, json!({"document": {"url": url, "status": status, "is_shown": true}}))
    }

    fn say(&mut self, depth: usize, message: Value) -> String {
        self.report(depth, json!({"message": message}))
    }

    /// Sends a view with a headline, and an `<iframe>` that is marked with `frame`.
    fn show(&mut self, depth: usize, text: &str, frame: u32) {
        let element = |id, tag, children, frame| json!([id, tag, children, [], 0, frame, null]);
        let (headline, iframe) = (element(1, "h1", 1, 0), element(2, "iframe", 0, frame));
        let nodes = json!([text, headline, iframe, element(3, "body", 2, 0), element(4, "html", 1, 0)]);
        self.say(depth, json!({"view": {"change": "in_place", "base": URL, "nodes": nodes}}));
    }

    fn ask_for_frame(&mut self, depth: usize) -> String {
        self.say(depth, json!({"ask": {"frame": {"mission": "gather", "has_source": true}}}))
    }

    fn enter(&mut self, depth: usize, text: &str) {
        assert_eq!(self.ask_for_frame(depth - 1), "enter");
        assert_eq!(self.load(depth, "about:blank", 200), "");
        assert_eq!(self.load(depth, URL, 200), format!("start {depth}"));
        self.show(depth, text, 0);
    }

    fn done(&mut self, depth: usize) -> String {
        let ending = json!({"reacts_to_scroll": false, "needs_consent": false, "needs_fresh_start": false});
        self.say(depth, json!({"done": ending}))
    }

    /// The document, and the reason of each lead.
    fn finish(self) -> (String, Vec<StopReason>) {
        let record = self.session.finish();
        (serialize(&record.document.unwrap().root), record.ledger.leads().iter().map(|lead| lead.reason).collect())
    }
}

#[test]
fn frames_within_frames() {
    let mut host = Host::new("outer");
    host.enter(1, "middle");
    host.enter(2, "inner");
    assert_eq!(host.wait(100.0), "nudge 2");
    assert_eq!(host.done(2), "leave(2), frame 1 to 1");
    host.show(1, "middle", 1);
    assert_eq!(host.done(1), "leave(1), frame 1 to 0");
    host.show(0, "outer", 1);
    assert_eq!(host.done(0), "finish");
    let (html, leads) = host.finish();
    assert!(["outer", "middle", "inner"].map(|text| html.find(text).unwrap()).is_sorted() && leads.is_empty());
}

#[test]
fn frame_that_never_loads() {
    let mut host = Host::new("outer");
    host.ask_for_frame(0);
    assert_eq!(host.wait(14_900.0), "");
    assert_eq!(host.wait(200.0), "leave(1), frame 0 to 0");
    assert_eq!(host.load(1, URL, 200), "");
    assert_eq!(host.finish().1, [StopReason::LoadFailed]);
}

#[test]
fn only_a_frame_that_might_have_loaded_is_a_loss() {
    for (status, leads) in [(404, 0), (403, 0), (429, 1), (503, 1)] {
        let mut host = Host::new("outer");
        host.ask_for_frame(0);
        assert_eq!(host.load(1, URL, status), "leave(1), frame 0 to 0");
        assert_eq!(host.finish().1.len(), leads, "{status}");
    }
}

#[test]
fn missing_page_of_a_pager_in_a_frame_is_a_loss() {
    let mut host = Host::new("outer");
    host.enter(1, "inner");
    host.say(1, json!({"later": {"url": "/2", "evidence": "Address"}}));
    assert_eq!(host.done(1), r#"go("/2") 1"#);
    assert_eq!(host.report(1, json!("disconnected")), "connect(1)");
    assert_eq!(host.load(1, URL, 404), "leave(1), frame 1 to 0");
    assert_eq!(host.finish().1, [StopReason::LoadFailed]);
}

#[test]
fn deadline_inside_a_frame() {
    let mut host = Host::new("outer");
    host.enter(1, "inner");
    host.say(1, json!({"later": {"url": "/2", "evidence": "Address"}}));
    assert_eq!(host.wait(DEADLINE), "stop 1");
    assert_eq!(host.ask_for_frame(1), "stop 1");
    assert_eq!(host.done(1), "leave(1), stop 0");
    assert_eq!(host.done(0), "finish");
    assert_eq!(host.finish().1, [StopReason::Timeout]);
}

#[test]
fn hidden_time_counts_only_for_last_words() {
    let mut host = Host::new("outer");
    host.ask_for_frame(0);
    host.send(json!({"hidden": true}));
    assert_eq!((host.wait(2.0 * DEADLINE).as_str(), host.session.elapsed_ms()), ("", 0.0));
    assert_eq!(host.send(json!({"stop": ["stopped", "you stopped it"]})), "leave(1), stop 0");
    assert_eq!(host.wait(1000.0), "finish");
    assert_eq!(host.finish().1, [StopReason::Stopped]);
}

#[test]
fn page_that_is_left_ends_the_run() {
    let mut host = Host::new("outer");
    host.enter(1, "inner");
    assert_eq!(host.report(0, json!("disconnected")), "finish");
    assert_eq!(host.finish().1, [StopReason::LoadFailed]);
}

#[test]
fn challenge_that_clears() {
    let mut host = Host::new(CHALLENGE);
    assert_eq!(host.done(0), "");
    assert_eq!(host.report(0, json!("disconnected")), "connect(0)");
    assert_eq!(host.load(0, URL, 200), "start 0");
    host.show(0, "Catalogue", 0);
    assert_eq!(host.done(0), "finish");
    let (html, leads) = host.finish();
    assert!(html.contains("Catalogue") && !html.contains(CHALLENGE) && leads.is_empty(), "{html}");
}

#[test]
fn challenge_that_never_clears() {
    let mut host = Host::new(CHALLENGE);
    while host.done(0).is_empty() {
        assert_eq!(host.wait(1100.0), "connect(0)");
        assert_eq!(host.load(0, URL, 200), "start 0");
        host.show(0, CHALLENGE, 0);
    }
    assert_eq!(host.now, 8800.0);
}

#[test]
fn borrowed_tab_is_not_followed_from_a_challenge_to_another_site() {
    let mut host = Host::new(CHALLENGE);
    host.done(0);
    assert_eq!(host.load(0, "https://mail.example.org/", 200), "finish");
}
