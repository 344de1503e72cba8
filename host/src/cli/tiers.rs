//! `domloader tiers`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use domloader_core::site;

use super::{Exit, print, say, usage};
use crate::Error;
use crate::state::{self, Tiers};

#[derive(Args)]
pub struct TiersArgs {
    #[command(subcommand)]
    action: Action,
    /// Where the tier cache is kept
    #[arg(long, value_name = "DIR", default_value = state::DEFAULT_DIR, global = true)]
    state_dir: PathBuf,
}

#[derive(Subcommand)]
enum Action {
    /// Show each domain's tier, when it was found, and the URL shapes that begin over HTTP
    List,
    /// Forget one domain, or all of them
    Clear { domain: Option<String> },
}

pub fn run(args: &TiersArgs) -> Result<Exit, Error> {
    let tiers = Tiers::new(&args.state_dir);
    match &args.action {
        Action::List => list(&tiers)?,
        Action::Clear { domain } => {
            let read = |typed: &String| site::typed_domain(typed).ok_or(usage(format!("{typed:?} is not a domain")));
            let count = tiers.clear(domain.as_ref().map(read).transpose()?.as_deref())?;
            print(&format!("forgot {count} {}", if count == 1 { "domain" } else { "domains" }))?;
        }
    }
    Ok(Exit::Complete)
}

fn list(tiers: &Tiers) -> Result<(), Error> {
    let entries = tiers.list()?;
    if entries.is_empty() {
        say("note", "no tier is cached yet");
    }
    for entry in entries {
        match entry {
            Ok(entry) => {
                let found = entry.discovered_at.as_deref().unwrap_or("-");
                let age = if entry.is_fresh() { "" } else { " (due for a check)" };
                let shapes = entry.http_shapes().collect::<Vec<_>>().join(" ");
                print(&format!("{}\t{}\t{found}{age}\t{shapes}", entry.domain, entry.fetcher.name()))?;
            }
            Err(error) => say("warning", &error.message),
        }
    }
    Ok(())
}
