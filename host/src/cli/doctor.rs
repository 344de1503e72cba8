//! `domloader doctor`.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::{Exit, print};
use crate::{Error, Loader, Upstream, browser, state};

#[derive(Args)]
pub struct DoctorArgs {
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    /// Where the tier cache and recipes are kept
    #[arg(long, value_name = "DIR", default_value = state::DEFAULT_DIR)]
    state_dir: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Ok,
    /// Fetching works, short of something.
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    verdict: Verdict,
    detail: String,
}

pub async fn run(args: DoctorArgs) -> Result<Exit, Error> {
    let checks = [
        ("Chrome", chrome().await),
        ("display", display()),
        ("sandbox", sandbox()),
        ("state folder", state_folder(&args.state_dir)),
    ];
    let findings = checks.map(|(check, (verdict, detail))| Finding { check, verdict, detail });
    let line = |Finding { check, verdict, detail }: &Finding| {
        let verdict = match verdict {
            Verdict::Ok => "ok",
            Verdict::Warning => "warning",
            Verdict::Failed => "FAILED",
        };
        format!("{check:<14}{verdict:<9}{detail}")
    };
    let json = || format!("{:#}", serde_json::json!(findings));
    print(&if args.json { json() } else { findings.each_ref().map(line).join("\n") })?;
    Ok(if findings.iter().any(|finding| finding.verdict == Verdict::Failed) { Exit::Failed } else { Exit::Complete })
}

async fn chrome() -> (Verdict, String) {
    let check = async {
        let program = browser::locate(None, browser::Mode::Headless)?;
        let loader = Loader::builder().proxy(Upstream::Direct).build()?;
        let version = loader.check_chrome().await;
        loader.close().await;
        Ok::<_, Error>(format!("{}, at {}, opened a tab", version?, program.display()))
    };
    check.await.map_or_else(|error| (Verdict::Failed, error.message), |detail| (Verdict::Ok, detail))
}

fn display() -> (Verdict, String) {
    if browser::has_display() {
        return (Verdict::Ok, "one is set, for the visible Chrome that is the last resort".into());
    }
    let remedy = "to have it, run under xvfb-run (apt-get install xvfb xauth)";
    (Verdict::Warning, format!("none, so the last resort of a visible Chrome is skipped; {remedy}"))
}

fn sandbox() -> (Verdict, String) {
    if browser::has_sandbox() {
        return (Verdict::Ok, "Chrome is started with its sandbox on".into());
    }
    (Verdict::Warning, "off, because Chrome cannot use it as root; run domloader as another user".into())
}

/// Leaves nothing behind: a folder that does not exist yet is judged by the nearest one that does.
fn state_folder(folder: &Path) -> (Verdict, String) {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    let check = || {
        let nearest = folder.ancestors().find(|path| path.exists()).ok_or(io::ErrorKind::NotFound)?;
        tempfile::tempfile_in(nearest)?;
        io::Result::Ok(if nearest == folder { "is writable" } else { "will be made when it is first needed" })
    };
    match check() {
        Ok(state) => (Verdict::Ok, format!("{} {state}", folder.display())),
        Err(error) => {
            (Verdict::Failed, format!("cannot write to {}: {error}; --state-dir names another", folder.display()))
        }
    }
}
