//! The library's loader and options.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use domloader::identity::{CookieFile, Identity};
use domloader::{Error, ErrorKind, Overrides, Politeness, Upstream, state};
use pyo3::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;
use tokio::task::{AbortHandle, JoinSet};

use crate::engine::{Engine, Finished};
use crate::raise;

fn read<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    Overrides::read(serde_json::from_str(json).map_err(|error| Error::new(ErrorKind::Usage, error.to_string()))?)
}

/// Checked options, and the warnings that each result under them carries.
#[derive(Clone, Default)]
#[pyclass(frozen, module = "domloader._native")]
pub struct Options {
    options: domloader::Options,
    warnings: Vec<String>,
}

#[pymethods]
impl Options {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn with_overrides(&self, json: &str) -> PyResult<Self> {
        let (options, warnings) = read::<Overrides>(json).and_then(|new| new.apply(&self.options)).map_err(raise)?;
        Ok(Self { options, warnings: [self.warnings.clone(), warnings].concat() })
    }

    fn with_cookie_file(&self, file: PathBuf) -> PyResult<Self> {
        let file = CookieFile::read(&file).map_err(raise)?;
        let mut changed = self.clone();
        let warnings = Arc::<Identity>::make_mut(&mut changed.options.identity).add_cookie_file(file);
        changed.warnings.extend(warnings);
        Ok(changed)
    }

    /// Its cookies, whichever form they came in, as the JSON that a service takes.
    fn cookies(&self) -> String {
        self.options.identity.cookie_file().to_string()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    state_dir: PathBuf,
    chrome: Option<PathBuf>,
    cdp: Option<String>,
    proxy: Option<String>,
    concurrency: Option<NonZeroUsize>,
    host_concurrency: Option<NonZeroUsize>,
    host_rate: Option<f64>,
    respect_robots: Option<bool>,
    rules: Option<PathBuf>,
}

impl Settings {
    fn build(self) -> Result<domloader::Loader, Error> {
        if self.host_rate.is_some_and(|rate| rate < 0.0) {
            return Err(Error::new(ErrorKind::Usage, "host_rate: expected pages a second, or 0 for no limit"));
        }
        let politeness = Politeness {
            concurrency: self.host_concurrency.map(usize::from),
            rate: self.host_rate,
            respect_robots: self.respect_robots.unwrap_or_default(),
        };
        domloader::Loader::builder()
            .state_dir(self.state_dir)
            .chrome(self.chrome)
            .cdp(self.cdp)
            .proxy(Upstream::typed(self.proxy.as_deref()))
            .concurrency(self.concurrency.map(usize::from))
            .politeness(politeness)
            .rules(self.rules.as_deref().map(state::read_rules).transpose()?)
            .build()
    }
}

#[pyclass(frozen, module = "domloader._native")]
pub struct Loader {
    loader: domloader::Loader,
    jobs: Mutex<JoinSet<()>>,
    runtime: &'static Runtime,
    finished: mpsc::Sender<Finished>,
    process: u32,
}

#[pymethods]
impl Loader {
    #[new]
    fn new(engine: &Engine, settings: &str) -> PyResult<Self> {
        let loader = read::<Settings>(settings).and_then(Settings::build).map_err(raise)?;
        let (runtime, finished) = (engine.runtime, engine.sender.clone());
        Ok(Self { loader, jobs: Mutex::default(), runtime, finished, process: std::process::id() })
    }

    /// The result comes out of the engine, with the ticket.
    fn start(&self, url: String, options: &Options, ticket: Py<PyAny>) -> Job {
        let (loader, finished, Options { options, warnings }) =
            (self.loader.clone(), self.finished.clone(), options.clone());
        let fetch = async move {
            let mut result = loader.fetch(&url, &options).await;
            result.warnings.extend(warnings);
            _ = finished.send((ticket, result));
        };
        let mut jobs = self.jobs();
        while jobs.try_join_next().is_some() {}
        Job(jobs.spawn_on(fetch, self.runtime.handle()))
    }

    /// Cancels the fetches under way and ends Chrome. Returns a warning if some state could not be saved.
    fn close(&self, py: Python<'_>) -> Option<String> {
        let mut jobs = std::mem::take(&mut *self.jobs());
        py.detach(|| {
            self.runtime.block_on(async {
                jobs.shutdown().await;
                self.loader.close().await
            })
        })
    }
}

impl Loader {
    fn jobs(&self) -> MutexGuard<'_, JoinSet<()>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // A forked child has a copy, and must not end its parent's Chrome.
        if self.process != std::process::id() {
            std::mem::forget((self.loader.clone(), std::mem::take(&mut self.jobs)));
        }
    }
}

#[pyclass(frozen, module = "domloader._native")]
pub struct Job(AbortHandle);

#[pymethods]
impl Job {
    fn cancel(&self) {
        self.0.abort();
    }
}
