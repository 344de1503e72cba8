//! `domloader extension` and `domloader open`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::Args;

use super::{Exit, print, say, usage};
use crate::browser::{self, AGENT_WASM};
use crate::target::Target;
use crate::{Error, ErrorKind};

macro_rules! built {
    ($file:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

macro_rules! sources {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("../../../extension/", $path)))),*]
    };
}

#[rustfmt::skip]
const SOURCES: &[(&str, &[u8])] = sources![
    "manifest.json", "worker.js", "calls.js", "conductor.js", "store.js", "words.js",
    "keeper/keeper.html", "keeper/keeper.js", "keeper/session.js", "keeper/tab.js",
    "page/shell.js", "page/inspect.js",
    "ui/popup.html", "ui/popup.js", "ui/options.html", "ui/options.js", "ui/dom.js", "ui/style.css",
    "icons/16.png", "icons/32.png", "icons/48.png", "icons/128.png",
];

const ENGINE: &[(&str, &[u8])] = &[
    ("engine.js", built!("engine.js").as_bytes()),
    ("engine_bg.wasm", include_bytes!(concat!(env!("OUT_DIR"), "/engine_bg.wasm"))),
];

/// One that is in the page already cancels the event, so that a second run adds no second tracker.
const TRACKER: &str = concat!(
    "if (performance.dispatchEvent(new Event('domloader:tracker', { cancelable: true }))) {\n",
    "performance.addEventListener('domloader:tracker', (event) => event.preventDefault());\n",
    built!("tracker.js"),
    ";\n}\n",
);

const FALLBACK: &str = "page/fallback.js";

#[derive(Args)]
pub struct ExtensionArgs {
    /// The folder to write: a new or empty one, or one that holds an earlier copy
    dir: PathBuf,
}

#[derive(Args)]
pub struct OpenArgs {
    /// The page to open; https:// may be left out
    url: String,
    /// Where this Chrome keeps its sign-ins and the extension [default: ~/.local/share/domloader]
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
}

pub fn write(args: &ExtensionArgs) -> Result<Exit, Error> {
    let dir = unpack(&args.dir)?;
    print(&format!("The extension is in {}. To load it:\n{}", dir.display(), steps(&dir)))?;
    Ok(Exit::Complete)
}

/// Chrome runs without a debugging pipe, since sites refuse to sign in a browser that is under remote control.
pub fn open(args: &OpenArgs) -> Result<Exit, Error> {
    let url = Target::parse(&args.url).map_err(|error| usage(error.message))?.url;
    let program = browser::locate(None, browser::Mode::Headful)?;
    if !browser::has_display() {
        return Err(Error::new(ErrorKind::NoDisplay, "a visible Chrome needs a display; set DISPLAY"));
    }

    let cannot_start = |error: io::Error| {
        Error::new(ErrorKind::NoChrome, format!("{} could not be started: {error}", program.display()))
    };

    let mut chrome = Command::new(&program);
    let version = Command::new(&program).arg("--version").output().map_err(cannot_start)?.stdout;
    let version = String::from_utf8_lossy(&version);
    let home = args.profile.clone().or_else(|| data_folder(&version));
    let dir = unpack(&home.ok_or_else(|| usage("there is no home folder; give --profile"))?.join("extension"))?;
    // The flag takes a list, so it cannot name a path with a comma in it.
    if obeys_load_extension(&version) && !dir.to_string_lossy().contains(',') {
        chrome.arg(format!("--load-extension={}", dir.display()));
        print("Chrome is opening. Press Alt+Shift+O there, or choose domloader under the puzzle piece.")?;
    } else {
        print(&format!("This Chrome takes an extension only by hand, and then remembers it:\n{}", steps(&dir)))?;
    }
    chrome.arg(format!("--user-data-dir={}", dir.with_file_name("profile").display()));
    chrome
        .args(["--no-first-run", "--no-default-browser-check"])
        .args((!browser::has_sandbox()).then_some("--no-sandbox"));
    let ended = chrome.arg(url.as_str()).stdin(Stdio::null()).output().map_err(cannot_start)?;
    if ended.status.success() {
        return Ok(Exit::Complete);
    }
    let log = String::from_utf8_lossy(&ended.stderr);
    let message =
        format!("{} ended with {}: {}", program.display(), ended.status, log.lines().last().unwrap_or_default());
    Err(Error::new(ErrorKind::Browser, message))
}

/// Google's own builds have ignored the flag since version 137.
fn obeys_load_extension(version: &str) -> bool {
    !version.starts_with("Google Chrome") || version.contains("for Testing")
}

fn data_folder(version: &str) -> Option<PathBuf> {
    // A snap may open no hidden folder of the user's.
    if version.trim_end().ends_with(" snap") {
        return Some(env::home_dir()?.join("snap/chromium/common/domloader"));
    }
    let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".local/share")))?.join("domloader"))
}

fn steps(dir: &Path) -> String {
    format!(
        "  1. Open chrome://extensions and turn on Developer mode.\n  \
           2. Press \"Load unpacked\" and choose {}\n  \
           3. On any page, press Alt+Shift+O, or choose domloader under the puzzle piece.",
        dir.display()
    )
}

/// Writes the extension, and gives its absolute path.
fn unpack(dir: &Path) -> Result<PathBuf, Error> {
    let is_ours = dir.join("keeper/keeper.js").exists();
    if !is_ours && dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(usage(format!("{} holds other files; name a new or empty folder", dir.display())));
    }
    let agent = format!(
        "if (!Object.hasOwn(globalThis, 'domloaderAgent')) globalThis.domloaderAgent = {{\n\
         connect: {}.connect,\nbind(glue, WebAssembly) {{\n{}\nreturn wasm_bindgen;\n}},\nwasm: '{}',\n}};\n",
        built!("glue.js"),
        built!("agent.js"),
        STANDARD.encode(AGENT_WASM),
    );
    let fallback = translate().inspect_err(|cause| {
        say("warning", &format!("pages with a strict Content-Security-Policy will not work: {cause}"));
    });
    let scripts = [("page/agent.js", agent.as_bytes()), ("page/tracker.js", TRACKER.as_bytes())];
    let translation = fallback.iter().map(|script| (FALLBACK, script.as_bytes()));
    let write_all = || {
        // An earlier translation is of another agent.
        _ = fs::remove_file(dir.join(FALLBACK));
        for (name, contents) in SOURCES.iter().chain(ENGINE).copied().chain(scripts).chain(translation) {
            let path = dir.join(name);
            fs::create_dir_all(path.parent().unwrap_or(dir))?;
            fs::write(path, contents)?;
        }
        dir.canonicalize()
    };
    write_all().map_err(|error| Error::new(ErrorKind::Io, format!("{} could not be written: {error}", dir.display())))
}

/// The agent as plain JavaScript, for pages whose policy forbids WASM.
fn translate() -> Result<String, String> {
    let run = || {
        let module = tempfile::Builder::new().suffix(".wasm").tempfile()?;
        fs::write(&module, AGENT_WASM)?;
        // The prebuilt standard library uses these few features beyond the first set.
        let features = ["bulk-memory", "sign-ext", "nontrapping-float-to-int", "mutable-globals"];
        Command::new("wasm2js")
            .arg("--emscripten")
            .args(features.map(|name| format!("--enable-{name}")))
            .arg(module.path())
            .output()
    };
    let output = run().map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            "wasm2js is missing; run `apt-get install binaryen` or `brew install binaryen`, then this again".into()
        }
        _ => format!("wasm2js could not be run: {error}"),
    })?;
    if !output.status.success() {
        return Err(format!("wasm2js failed: {}", String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(format!("domloaderAgent.translation ??= {};\n", String::from_utf8_lossy(&output.stdout)))
}
