//! What every fetch of one command shares.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::{debug, say};
use crate::event::{Event, Progress, Steps};
use crate::target::Target;
use crate::{FetchResult, Loader, Options, lock};

pub struct Job {
    pub loader: Loader,
    pub options: Options,
    pub debug_dir: Option<PathBuf>,
}

impl Job {
    pub async fn fetch(&self, url: &str, show: Option<Box<dyn Fn(Progress) + Send + Sync>>) -> FetchResult {
        let log = Arc::new(Mutex::new(String::new()));
        let is_watched = show.is_some();
        let written = log.clone();
        let listener = move |event| match event {
            Event::Log { at_ms, text } => lock(&written).push_str(&format!("{at_ms:>6} ms  {text}\n")),
            Event::Progress(progress) => show.iter().for_each(|show| show(progress.clone())),
        };
        let steps = match (&self.debug_dir, is_watched) {
            (Some(_), _) => Steps::logging(listener),
            (None, true) => Steps::progress_only(listener),
            (None, false) => Steps::default(),
        };
        let mut result = self.loader.fetch(url, &Options { steps, ..self.options.clone() }).await;
        if let Some(folder) = &self.debug_dir {
            let log = std::mem::take(&mut *lock(&log));
            let given = &self.options.identity;
            let sent =
                Target::parse(url).map_or(given.clone(), |target| given.bound_to(&target.url, target.authorization));
            match debug::save(folder, &result, &log, &sent) {
                Ok(saved) => say("debug", &saved.display().to_string()),
                Err(error) => result.warnings.push(format!("cannot save debug files in {}: {error}", folder.display())),
            }
        }
        result
    }
}
