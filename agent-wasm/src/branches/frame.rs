//! Frames that hold content. The host runs an agent in each, and puts what that gathers where the frame was.

use domloader_core::judge::{self, Element, FrameRole, Page};
use domloader_core::protocol::{Answer, Change, Mission, Question};
use web_sys::ScrollLogicalPosition;

use crate::page;
use crate::page::element::Live;
use crate::run::Run;
use crate::runtime::glue;
use crate::runtime::host::{self, log};
use crate::tree::Status;

/// Anything smaller is a pixel, a badge or a button.
const MIN_SIDE: f64 = 40.0;

#[derive(Default)]
pub struct Memory {
    /// Each with the source that it had then.
    done: Vec<(Live, String)>,
}

pub fn is_due(run: &mut Run) -> bool {
    next_frame(run).is_some()
}

pub async fn gather_all(run: &mut Run) -> Status {
    while let Some(frame) = next_frame(run) {
        run.frames.done.push((frame.clone(), source_of(&frame)));
        log!("entering a frame");
        // Chrome neither loads a lazy frame nor renders a cross-origin one while it is off screen.
        if !frame.is_on_screen() {
            frame.scroll_into_view(ScrollLogicalPosition::Nearest);
        }
        let number = enter(&frame, Mission::Gather).await.frame;
        glue::mark(frame.node(), 0, number);
        run.sights.keep(Change::InPlace);
    }
    // Nothing in this document has changed, so the branches below may go straight on.
    Status::Failure
}

pub async fn enter(frame: &Live, mission: Mission) -> Answer {
    glue::point_at(frame.node());
    let has_source = frame.attr("srcdoc").is_some() || source_of(frame).starts_with("http");
    host::ask(Question::Frame { mission, has_source }).await
}

pub fn role_of(run: &Run, frame: &Live) -> FrameRole {
    judge::frame_role(frame, &Page { url: &page::url(), rules: &run.brief.rules })
}

fn source_of(frame: &Live) -> String {
    frame
        .attr("src")
        .or(frame.attr("data"))
        .filter(|source| !source.is_empty())
        .and_then(glue::resolve)
        .unwrap_or_default()
}

fn next_frame(run: &Run) -> Option<Live> {
    let is_done =
        |frame: &Live| run.frames.done.iter().any(|(done, source)| done == frame && *source == source_of(frame));
    let is_sizeable = |frame: &Live| frame.is_visible() && frame.rect().width().min(frame.rect().height()) >= MIN_SIDE;
    // A lazy loader has yet to give it its source.
    let is_waiting = |frame: &Live| frame.attr("data-src").is_some() && !source_of(frame).starts_with("http");
    let is_content = |frame: &Live| matches!(role_of(run, frame), FrameRole::Content) && !run.obstacles.covers(frame);
    run.sights
        .frames
        .iter()
        .find(|frame| !is_done(frame) && !is_waiting(frame) && is_sizeable(frame) && is_content(frame))
        .cloned()
}
