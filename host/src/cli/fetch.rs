//! `domloader fetch`.

use std::sync::Arc;

use super::args::{FetchArgs, Format, OutputArgs};
use super::batch;
use super::display::Display;
use super::job::Job;
use super::jsonl::json_line;
use super::list::Source;
use super::sink::{self, Sink};
use super::{Exit, interruption, say, usage};
use crate::{Content, Error, Fetcher, Options, joined};

pub async fn run(args: FetchArgs) -> Result<Exit, Error> {
    let urls = [args.urls, args.url].concat();
    let source = match (args.input, urls.len()) {
        (Some(file), _) => Source::open(file, args.url_column)?,
        (None, 0) => return Err(usage("give a URL, as in `domloader fetch example.com`, or a list with --input FILE")),
        (None, _) => Source::Arguments(urls),
    };
    let only_url = source.only_url().filter(|_| args.output.output_dir.is_none());
    let (as_json, content) = args.output.resolve(only_url.is_some())?;
    let identity = args.session.identity()?;
    let (mut options, _) =
        args.page.apply(&Options { content, identity, screenshot: args.output.debug, ..Options::default() })?;
    let is_one_table = content == Content::Csv && !as_json && only_url.is_none() && args.output.output_dir.is_none();
    if !as_json && content != Content::Csv && (options.extract.rows || options.extract.list.is_some()) {
        return Err(usage("--rows and --list are for --format jsonl or --format csv"));
    }
    options.extract.rows |= is_one_table;
    let job = Arc::new(Job {
        options,
        loader: args.loader.builder()?.build()?,
        debug_dir: args.output.debug.then(|| args.loader.state_dir.join("debug")),
    });
    if job.options.fetcher == Fetcher::Simple && args.loader.cdp.is_some() {
        return Err(usage("--cdp names a browser, which --fetcher simple does not use; leave one of them out"));
    }
    let interruption = interruption()?;
    if job.options.fetcher == Fetcher::Headless {
        job.loader.warm();
    }
    let outcome = match only_url {
        Some(url) => one(&job, url, as_json, &args.output, interruption).await,
        None => batch::run(&job, source, || Sink::open(&args.output, as_json, content), interruption).await,
    };
    if let Some(warning) = job.loader.close().await {
        say("warning", &warning);
    }
    outcome
}

async fn one(
    job: &Arc<Job>,
    url: &str,
    as_json: bool,
    output: &OutputArgs,
    interruption: impl Future<Output = Exit>,
) -> Result<Exit, Error> {
    sink::check_destination(output.output.as_deref())?;
    let display = Display::for_one();
    let (job, url, show) = (job.clone(), url.to_owned(), display.listener());
    // As a task, the fetch shares a thread with its requests, and none has to be woken between two pages.
    let mut fetch = tokio::spawn(async move { job.fetch(&url, show).await });
    let result = tokio::select! {
        finished = &mut fetch => joined(finished).await,
        exit = interruption => {
            fetch.abort();
            _ = fetch.await;
            return Ok(exit);
        }
    };
    drop(display);
    result.warnings.iter().for_each(|warning| say("warning", warning));
    if as_json {
        sink::write_one(output.output.as_deref(), &json_line(&result), true)?;
    } else if let Some(bytes) = result.bytes() {
        sink::write_one(output.output.as_deref(), bytes, result.html.is_some())?;
    }
    for list in result.lists.iter().filter(|_| result.lists.len() > 1 && !as_json) {
        let (taken, heading) =
            (if list.taken { "took" } else { "also" }, list.heading.as_deref().unwrap_or("no heading"));
        say(taken, &format!("--list {} ({heading}): {} rows of {}", list.number, list.rows, list.columns.join(", ")));
    }
    if let Some(error) = &result.error {
        say("error", &error.message);
    }
    for lead in &result.leads {
        say("partial", &format!("{} ({}); {}", lead.seen, lead.reason.name(), lead.advice));
    }
    Ok(Exit::of(&result))
}

impl OutputArgs {
    /// Whether results are written as JSON, and the form of their text.
    fn resolve(&self, is_one_page: bool) -> Result<(bool, Content), Error> {
        let shares_a_stream = !is_one_page && self.output_dir.is_none();
        let chosen = self.content.map(Content::from);
        match self.format.map(Format::content) {
            Some(Some(content)) if shares_a_stream && content != Content::Csv => Err(usage(
                "several pages need --output-dir DIR, or --format jsonl (where --content picks clean or markdown)",
            )),
            Some(Some(content)) if chosen.is_some_and(|chosen| chosen != content) => {
                Err(usage("--content is for --format jsonl, and contradicts this --format; leave one of them out"))
            }
            Some(Some(content)) => Ok((false, content)),
            Some(None) => Ok((true, chosen.unwrap_or_default())),
            None => Ok((shares_a_stream, chosen.unwrap_or_default())),
        }
    }
}
