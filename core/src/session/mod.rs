//! One run in one tab: its frames, its deadline and its end.
//!
//! Every host drives the same [`Session`]. It passes in an [`Event`] with the time, and then carries out each
//! [`Command`] in order. Nothing here does I/O or reads a clock.

mod machine;
mod messages;

pub use machine::{HEARTBEAT_MS, LAST_WORDS_MS, Progress, Session};
pub use messages::{Command, Event, FrameEvent};
