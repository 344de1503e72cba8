//! Frames that hold content. The host runs an agent in each, and puts what that gathers where the frame was.

use domloader_core::judge::{self, FrameRole};
use domloader_core::markup;
use domloader_core::markup::Element;
use domloader_core::protocol::{Answer, Change, Mission, Question};
use web_sys::ScrollLogicalPosition;

use super::Status;
use crate::page;
use crate::page::Page;
use crate::page::element::Live;
use crate::runtime::glue;
use crate::runtime::host::{self, log};

/// Anything smaller is a pixel, a badge or a button.
const MIN_SIDE: f64 = 40.0;
const MIN_COLUMN: f64 = 200.0;

pub fn is_due(page: &Page) -> bool {
    next_frame(page).is_some()
}

pub async fn gather_all(page: &mut Page) -> Status {
    while let Some(frame) = next_frame(page) {
        page.entered.push((frame.clone(), source_of(&frame)));
        log!("entering a frame");
        // Chrome neither loads a lazy frame nor renders a cross-origin one while it is off screen.
        if !frame.is_on_screen() {
            frame.scroll_into_view(ScrollLogicalPosition::Nearest);
        }
        let number = enter(&frame, Mission::Gather).await.frame;
        glue::mark(frame.node(), 0, number);
        page.snapshot.send_view(Change::InPlace);
    }
    // Nothing in this document has changed, so the branches below may go straight on.
    Status::Failure
}

pub async fn enter(frame: &Live, mission: Mission) -> Answer {
    glue::point_at(frame.node());
    let has_source = frame.attr("srcdoc").is_some() || source_of(frame).starts_with("http");
    host::ask(Question::Frame { mission, has_source }).await
}

fn role_of(page: &Page, frame: &Live) -> FrameRole {
    judge::frame_role(frame, &markup::Page { url: &page::url(), rules: &page.brief.rules })
}

fn source_of(frame: &Live) -> String {
    frame
        .attr("src")
        .or(frame.attr("data"))
        .filter(|source| !source.is_empty())
        .and_then(glue::resolve)
        .unwrap_or_default()
}

fn next_frame(page: &Page) -> Option<Live> {
    let is_done = |frame: &Live| page.entered.iter().any(|(done, source)| done == frame && *source == source_of(frame));
    // One that spans a column and has no height yet is waiting for its document to say how tall it is.
    let sizes_itself = |frame: &Live| {
        frame.rect().height() == 0.0 && frame.rect().width() >= MIN_COLUMN && source_of(frame).starts_with("http")
    };
    let is_sizeable = |frame: &Live| {
        frame.is_visible() && (frame.rect().width().min(frame.rect().height()) >= MIN_SIDE || sizes_itself(frame))
    };
    // A lazy loader has yet to give it its source.
    let is_waiting = |frame: &Live| frame.attr("data-src").is_some() && !source_of(frame).starts_with("http");
    let is_content = |frame: &Live| matches!(role_of(page, frame), FrameRole::Content) && !page.obstacles.covers(frame);
    page.snapshot
        .frames
        .iter()
        .find(|frame| !is_done(frame) && !is_waiting(frame) && is_sizeable(frame) && is_content(frame))
        .cloned()
}
