//! The real extension in a visible Chromium, used by `tests/extension/scenes.mjs` as a person would.

use std::process::Command;

use crate::{Fetched, Run, binary};

/// Plays one scene at `url`, and gives the popup's verdict with the file that it saved.
#[track_caller]
pub fn scene(name: &str, url: &str, argument: &str) -> Fetched {
    let mut node = Command::new("node");
    node.args(["extension/scenes.mjs", name, url, argument]).current_dir(env!("CARGO_MANIFEST_DIR"));
    Fetched::from(Run::from(node.env("DOMLOADER_BINARY", binary()).output().expect("node runs")))
}
