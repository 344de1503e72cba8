//! Runs the real `domloader` binary in a temporary folder.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::Fetched;

/// The path of an up-to-date `domloader` of this program's profile, or the one that `DOMLOADER` names.
pub fn binary() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| env::var_os("DOMLOADER").map_or_else(build, PathBuf::from));
    &BINARY
}

/// Cargo builds only a package's own binaries for its tests, so ask for this one.
fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    // Naming both packages resolves the same features as the build of the tests did, so its work is reused.
    cargo.args(["build", "-p", "domloader", "-p", "domloader-tests", "--bin", "domloader"]);
    cargo.args(["--quiet", "--message-format", "json-render-diagnostics"]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    // Some build scripts watch the variables that Cargo sets for a running test, and would start over.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let run = Run::from(cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().expect("cargo runs"));
    assert_eq!(run.code, Some(0), "domloader does not build:\n{}", run.stderr);
    run.json_lines().iter().find_map(|message| message["executable"].as_str()).expect("a built binary").into()
}

/// A user's working folder. Runs share it, and with it `.yosoi/`.
pub struct Cli {
    folder: TempDir,
    env: Vec<(String, OsString)>,
}

impl Cli {
    pub fn new() -> Self {
        Self { folder: TempDir::new().expect("a temporary folder"), env: Vec::new() }
    }

    /// Sets an environment variable for every run.
    #[must_use]
    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Where `name` is in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders above it, in the working folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, contents)).unwrap();
    }

    /// Writes a script that can be run.
    pub fn program(&self, name: &str, script: &str) {
        self.write(name, script);
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    /// The command, for a test that talks to the running process. It has no display and no proxy unless given one.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(args).current_dir(&self.folder).stdin(Stdio::null());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        command.envs(self.env.iter().cloned());
        command
    }

    /// Runs `domloader ARGS` to its end.
    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().expect("domloader starts").into()
    }

    /// Runs `domloader fetch URL --format jsonl FLAGS`.
    #[track_caller]
    pub fn fetch(&self, url: &str, flags: &[&str]) -> Fetched {
        Fetched::from(self.run(&[&["fetch", url, "--format", "jsonl"], flags].concat()))
    }

    /// As [`Cli::fetch`], straight in headless Chrome.
    #[track_caller]
    pub fn browse(&self, url: &str, flags: &[&str]) -> Fetched {
        self.fetch(url, &[&["--fetcher", "headless"], flags].concat())
    }
}

impl Default for Cli {
    fn default() -> Self {
        Self::new()
    }
}

/// What a finished process left behind.
#[derive(Clone, Debug)]
pub struct Run {
    /// The exit status, or `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output as a JSON value per line.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let lines = self.stdout.lines().map(serde_json::from_str).collect::<Result<_, _>>();
        lines.unwrap_or_else(|error| panic!("the output is not JSON lines ({error}): {self:?}"))
    }

    /// The results of a batch, in the order in which they came.
    #[track_caller]
    pub fn results(&self) -> Vec<Fetched> {
        self.json_lines().into_iter().map(|json| Fetched::new(json, self)).collect()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}
