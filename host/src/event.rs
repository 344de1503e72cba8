//! What a fetch reports while it runs.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

/// Where a fetch stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Progress {
    pub step: String,
    pub rows: u32,
    pub pages: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// A line of the step log: what was tried, passed over or waited for.
    Log {
        at_ms: u64,
        text: String,
    },
    Progress(Progress),
}

/// The sink for one fetch's events. Cloning is cheap, and the default discards everything.
#[derive(Clone, Default)]
pub struct Steps(Option<Arc<Sink>>);

struct Sink {
    started: Instant,
    logging: bool,
    listener: Box<dyn Fn(Event) + Send + Sync>,
}

impl Steps {
    /// Hears progress and the step log. The listener runs inside the fetch, so it must not block.
    pub fn logging(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(Sink { started: Instant::now(), logging: true, listener: Box::new(listener) })))
    }

    /// Hears progress only, which spares the fetch the cost of its log.
    pub fn progress_only(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(Sink { started: Instant::now(), logging: false, listener: Box::new(listener) })))
    }

    pub fn is_logging(&self) -> bool {
        self.0.as_ref().is_some_and(|sink| sink.logging)
    }

    pub fn log(&self, text: impl Into<String>) {
        if let Some(sink) = self.0.as_ref().filter(|sink| sink.logging) {
            (sink.listener)(Event::Log { at_ms: sink.started.elapsed().as_millis() as u64, text: text.into() });
        }
    }

    pub fn progress(&self, progress: Progress) {
        if let Some(sink) = &self.0 {
            (sink.listener)(Event::Progress(progress));
        }
    }
}

impl fmt::Debug for Steps {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Steps").field("logging", &self.is_logging()).finish()
    }
}
