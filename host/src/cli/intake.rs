//! From a list to the pages of a batch: an index is followed to its sitemaps, and each URL is admitted or refused.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use url::Origin;

use super::job::Job;
use super::list::{Entry, Source};
use super::usage;
use crate::identity::Identity;
use crate::target::Target;
use crate::{Error, ErrorKind};

/// The protocol has one level of index, and real sites have two or three.
const MAX_INDEX_DEPTH: usize = 5;
const READ_AHEAD: usize = 64;

/// A URL that is owed a result.
pub struct Task {
    /// Its line in the user's list, or that of the sitemap which led to it.
    pub line: u64,
    pub url: String,
    /// Why it is not to be fetched.
    pub admitted: Result<(), Error>,
}

pub struct Intake {
    job: Arc<Job>,
    runtime: Handle,
    scope: Scope,
    /// Indexes may name one sitemap twice, or each other.
    sitemaps_read: HashSet<String>,
}

type Tasks = mpsc::Sender<Result<Task, Error>>;

impl Intake {
    /// Refuses at once a file whose URLs would share a credential between origins.
    pub fn new(job: Arc<Job>, source: &Source) -> Result<Self, Error> {
        let mut scope = Scope::of(&job.options.identity);
        if let Some(entries) = scope.header.as_ref().and_then(|_| source.preview()) {
            entries?.try_for_each(|entry| scope.admit(&entry?.url))?;
        }
        Ok(Self { job, runtime: Handle::current(), scope, sitemaps_read: HashSet::new() })
    }

    /// Reading blocks, so it has a thread, which the channel holds back. An error is the end of the list.
    pub fn start(mut self, source: Source) -> mpsc::Receiver<Result<Task, Error>> {
        let (tasks, receiver) = mpsc::channel(READ_AHEAD);
        std::thread::spawn(move || {
            if let Err(error) = self.read(&source, None, 0, &tasks) {
                _ = tasks.blocking_send(Err(error));
            }
        });
        receiver
    }

    fn read(&mut self, source: &Source, index_line: Option<u64>, depth: usize, tasks: &Tasks) -> Result<(), Error> {
        for entry in source.entries(|url| self.download(url))? {
            let Entry { line, url, is_sitemap } = entry?;
            let line = index_line.unwrap_or(line);
            let admitted = if is_sitemap { self.follow(&url, line, depth + 1, tasks) } else { self.scope.admit(&url) };
            // A sitemap that cannot be read gets an error result in place of its pages, and the others go on.
            if !is_sitemap || admitted.is_err() {
                _ = tasks.blocking_send(Ok(Task { line, url, admitted }));
            }
            if tasks.is_closed() {
                break;
            }
        }
        Ok(())
    }

    fn follow(&mut self, url: &str, line: u64, depth: usize, tasks: &Tasks) -> Result<(), Error> {
        // `pages.xml` would otherwise be taken for a host.
        if !url.contains("://") {
            return Err(Error::new(ErrorKind::InvalidUrl, "an index must give the whole URL of each sitemap"));
        }
        if depth > MAX_INDEX_DEPTH {
            let message = format!("indexes of sitemaps are nested deeper than the limit of {MAX_INDEX_DEPTH}");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        if self.sitemaps_read.contains(url) {
            return Ok(());
        }
        self.read(&Source::Web { url: url.into(), column: None }, Some(line), depth, tasks)
    }

    fn download(&mut self, url: &str) -> Result<Vec<u8>, Error> {
        self.scope.admit(url)?;
        self.sitemaps_read.insert(url.into());
        let (job, url, (sender, receiver)) = (self.job.clone(), url.to_owned(), oneshot::channel());
        // A task and not `block_on`, because the runtime may shut down while this thread waits.
        self.runtime.spawn(async move { sender.send(job.loader.download(&url, &job.options).await) });
        receiver.blocking_recv().map_err(|_| Error::new(ErrorKind::Internal, "the download was cut off"))?
    }
}

/// Keeps a credential that names no origin from going to every origin of a list.
struct Scope {
    header: Option<String>,
    origin: Option<Origin>,
}

impl Scope {
    fn of(identity: &Identity) -> Self {
        let loose = identity.headers.iter().find(|header| header.origin.is_none() && header.is_credential());
        Self { header: loose.map(|header| header.name.clone()), origin: None }
    }

    fn admit(&mut self, url: &str) -> Result<(), Error> {
        let Some((name, Ok(target))) = self.header.as_ref().map(|name| (name, Target::parse(url))) else {
            return Ok(());
        };
        let origin = target.url.origin();
        let first = self.origin.get_or_insert_with(|| origin.clone());
        if *first == origin {
            return Ok(());
        }
        let (first, other) = (first.ascii_serialization(), origin.ascii_serialization());
        Err(usage(format!(
            "the list has both {first} and {other}, so say which the {name} header is for: --header '{first} {name}: …'"
        )))
    }
}
