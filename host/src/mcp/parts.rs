//! Long results, kept for a while so that an assistant can read them in parts.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::lock;

/// Assistants cut off, or refuse, an answer of much more than this many bytes.
const PART: usize = 40_000;
const MOST_KEPT: usize = 64 << 20;
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);

pub struct Reading {
    /// What each part opens with.
    pub preamble: String,
    pub text: String,
}

#[derive(Default)]
pub struct Shelf(Mutex<VecDeque<(String, Instant, Arc<Reading>)>>);

impl Shelf {
    /// The first part.
    pub fn begin(&self, reading: Reading) -> String {
        // Nobody can guess it, so no caller of the service can read another's result.
        let name = format!("{:016x}{:016x}", random(), random());
        let first = part(&name, &reading, 0).unwrap_or_default();
        if reading.text.len() > PART {
            let mut kept = lock(&self.0);
            let mut size: usize = reading.text.len() + kept.iter().map(|(.., kept)| kept.text.len()).sum::<usize>();
            while let Some((.., old)) =
                kept.pop_front_if(|(_, since, _)| size > MOST_KEPT || since.elapsed() > KEPT_FOR)
            {
                size -= old.text.len();
            }
            kept.push_back((name, Instant::now(), Arc::new(reading)));
        }
        first
    }

    /// None for a cursor that is unknown, or whose result has been let go.
    pub fn go_on(&self, cursor: &str) -> Option<String> {
        let (name, start) = cursor.trim().split_once('.')?;
        let reading =
            lock(&self.0).iter().find(|(known, since, _)| known == name && since.elapsed() < KEPT_FOR)?.2.clone();
        part(name, &reading, start.parse().ok()?)
    }
}

fn random() -> u64 {
    getrandom::u64().expect("the system has random numbers")
}

/// It ends with a line where it can, so that no row is cut in two.
fn part(name: &str, Reading { preamble, text }: &Reading, start: usize) -> Option<String> {
    let rest = text.get(start..)?;
    let most = &rest[..rest.floor_char_boundary(PART)];
    let length =
        most.rfind('\n').filter(|&end| most.len() < rest.len() && end > PART / 2).map_or(most.len(), |end| end + 1);
    let end = start + length;
    let more = format!("part: bytes {start} to {end} of {}\nnext_cursor: {name}.{end}\n", text.len());
    Some(format!("{preamble}{}\n{}", if end < text.len() { &more } else { "" }, &rest[..length]))
}
