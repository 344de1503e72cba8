//! The `domloader` command: a thin layer over [`Loader`](crate::Loader).

mod args;
mod batch;
mod debug;
mod display;
mod doctor;
mod extension;
mod fetch;
mod folder;
mod intake;
mod job;
mod joint_table;
mod jsonl;
mod list;
mod manual;
mod mcp;
mod recipes;
mod serve;
mod settings;
mod sink;
mod tiers;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use crate::{Error, ErrorKind, FetchResult};

const EXAMPLES: &str = "\
Examples:
  domloader fetch example.com/shop > shop.html
  domloader fetch example.com/docs --format markdown -o docs.md
  domloader fetch --input urls.csv --output-dir pages --resume

`domloader fetch --help` explains the results and every option.";

/// Give it a URL and get the whole page: every batch, tab and page of it, in one document.
#[derive(Parser)]
#[command(name = "domloader", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Fetch a page, or a list of pages, whole
    Fetch(Box<args::FetchArgs>),
    /// List, show, delete or import the recipes that --a3node replays
    Recipes(recipes::RecipesArgs),
    /// Show or forget which tier each domain needs
    Tiers(tiers::TiersArgs),
    /// Write the Chrome extension, which does the same in your own browser
    Extension(extension::ExtensionArgs),
    /// Open a page in a visible Chrome that has the extension
    Open(extension::OpenArgs),
    /// Serve fetches over HTTP, with a page to try a URL
    Serve(Box<serve::ServeArgs>),
    /// Give a coding assistant pages and rows, over the Model Context Protocol
    Mcp(Box<mcp::McpArgs>),
    /// Check Chrome, the display, the sandbox and the state folder
    Doctor(doctor::DoctorArgs),
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Print the man page, or write one for each command
    Man(manual::ManArgs),
}

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Complete,
    Failed,
    Usage,
    Partial,
    Signal(i32),
}

impl Exit {
    fn of(result: &FetchResult) -> Self {
        match (&result.error, result.complete) {
            (Some(_), _) => Self::Failed,
            (None, false) => Self::Partial,
            (None, true) => Self::Complete,
        }
    }

    fn code(self) -> u8 {
        match self {
            Self::Complete => 0,
            Self::Failed => 1,
            Self::Usage => 2,
            Self::Partial => 3,
            Self::Signal(number) => 128 + number as u8,
        }
    }
}

/// Runs a command line, the program's name first, and returns the exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { Exit::Usage } else { Exit::Complete }.code();
        }
    };
    let outcome = match cli.command {
        Command::Fetch(args) => block_on(fetch::run(*args)),
        Command::Recipes(args) => recipes::run(&args),
        Command::Tiers(args) => tiers::run(&args),
        Command::Extension(args) => extension::write(&args),
        Command::Open(args) => extension::open(&args),
        Command::Serve(args) => block_on(serve::run(*args)),
        Command::Mcp(args) => block_on(mcp::run(*args)),
        Command::Doctor(args) => block_on(doctor::run(args)),
        Command::Completions(args) => manual::completions(&args),
        Command::Man(args) => manual::man(&args),
    };
    let exit = outcome.unwrap_or_else(|error| {
        say("error", &error.message);
        if error.kind == ErrorKind::Usage { Exit::Usage } else { Exit::Failed }
    });
    exit.code()
}

fn block_on(command: impl Future<Output = Result<Exit, Error>>) -> Result<Exit, Error> {
    allow_many_files();
    let runtime = tokio::runtime::Runtime::new().map_err(|error| Error::new(ErrorKind::Io, error.to_string()))?;
    let outcome = runtime.block_on(command);
    // A name look-up or a parse whose fetch was cancelled is not worth waiting for.
    runtime.shutdown_background();
    outcome
}

/// A batch keeps connections to many hosts, and the usual soft limit is 256 or 1024.
fn allow_many_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each call is given a valid `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max.min(10_240).max(limit.rlim_cur);
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}

/// Resolves on Ctrl-C or SIGTERM. A second signal ends the process at once.
fn interruption() -> Result<impl Future<Output = Exit>, Error> {
    let listen = |kind| signal(kind).map_err(|error| Error::new(ErrorKind::Io, error.to_string()));
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    let (sender, receiver) = tokio::sync::oneshot::channel();
    tokio::spawn(async move {
        let mut next = async || {
            tokio::select! {
                _ = interrupt.recv() => Exit::Signal(libc::SIGINT),
                _ = terminate.recv() => Exit::Signal(libc::SIGTERM),
            }
        };
        _ = sender.send(next().await);
        let exit = next().await;
        std::process::exit(exit.code().into());
    });
    Ok(async { receiver.await.unwrap_or(Exit::Failed) })
}

fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Usage, message)
}

/// Writes a line to standard error. Messages quote pages, which must not be able to steer a terminal.
fn say(label: &str, text: &str) {
    _ = writeln!(io::stderr(), "{label}: {}", printable(text));
}

/// Writes lines to standard output; a reader that has gone is no fault.
fn print(text: &str) -> Result<(), Error> {
    match writeln!(io::stdout(), "{}", printable(text)) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(ErrorKind::Io, error.to_string())),
        _ => Ok(()),
    }
}

fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}
