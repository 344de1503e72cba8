//! The scripts, and the requests of workers and frames, that are in flight. A page cannot see them from inside.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use domloader_core::patience::{Work, WorkKind};

/// A script that has arrived still has to be compiled and run.
const TIME_TO_RUN: Duration = Duration::from_millis(20);

/// A worker fetches in order to compute.
const TIME_TO_COMPUTE: Duration = Duration::from_millis(500);

/// What is on its way, or has only just arrived.
#[derive(Default)]
pub struct PendingScripts {
    requests: HashMap<String, Script>,
    /// When each frame first asked for anything.
    frames: HashMap<String, Instant>,
}

struct Script {
    frame: String,
    url: String,
    /// If it did block the parser, it has run by the time an agent asks. A preloaded module looks the same, and has not.
    may_block: bool,
    kind: WorkKind,
    asked: Instant,
    arrived: Option<Instant>,
}

impl PendingScripts {
    pub fn asked(&mut self, request: String, frame: String, url: String, may_block: bool) {
        let kind = WorkKind::Request;
        self.requests.insert(request, Script { frame, url, may_block, kind, asked: Instant::now(), arrived: None });
    }

    pub fn asked_by_worker(&mut self, request: String, frame: String, url: String) {
        let kind = WorkKind::Background;
        self.requests
            .insert(request, Script { frame, url, may_block: false, kind, asked: Instant::now(), arrived: None });
    }

    /// The page around a frame may be waiting to hear from it. That is as old as the frame, so that one which never
    /// stops asking holds nothing up.
    pub fn asked_by_frame(&mut self, request: String, frame: String, url: String) {
        let (kind, asked) = (WorkKind::Resource, *self.frames.entry(frame.clone()).or_insert_with(Instant::now));
        self.requests.insert(request, Script { frame, url, may_block: false, kind, asked, arrived: None });
    }

    pub fn ended(&mut self, request: &str) {
        if let Some(script) = self.requests.get_mut(request) {
            script.arrived = Some(Instant::now());
        }
    }

    /// The frame is getting a new document.
    pub fn forget(&mut self, frame: &str) {
        self.requests.retain(|_, script| script.frame != frame || script.kind == WorkKind::Resource);
    }

    pub fn pending(&mut self, frame: &str) -> Vec<Work> {
        self.requests.retain(|_, script| {
            let has_run = script.frame == frame && std::mem::take(&mut script.may_block);
            let time_to_run = if script.kind == WorkKind::Background { TIME_TO_COMPUTE } else { TIME_TO_RUN };
            script.arrived.is_none_or(|arrived| !has_run && arrived.elapsed() < time_to_run)
        });
        let as_work = |script: &Script| {
            let (kind, since) = match script.frame == frame {
                true => (script.kind, script.arrived.unwrap_or(script.asked)),
                false => (WorkKind::Resource, *self.frames.get(&script.frame)?),
            };
            // The tracker follows a frame's own requests for data.
            let is_tracked = script.frame == frame && script.kind == WorkKind::Resource;
            let label = format!("GET {}", script.url.split(['?', '#']).next().unwrap_or_default());
            let age = since.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
            (!is_tracked).then_some(Work { kind, label, age, acted: false })
        };
        self.requests.values().filter_map(as_work).collect()
    }
}
