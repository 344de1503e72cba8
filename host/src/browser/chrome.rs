//! Finding, starting and ending Chrome, or connecting to one that is already running.

use std::env;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::SetAutoAttachParams;
use command_fds::{CommandFdExt, FdMapping};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStderr, Command};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::cdp::{Connection, Session, command};
use super::profile::Profile;
use crate::proxy::Access;
use crate::{Error, ErrorKind};

const NAMES: [&str; 6] =
    ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", "microsoft-edge"];
/// Chrome without its windows, which opens a tab in a third of the time.
const SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const PLACES: [&str; 2] = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const FLAGS: &[&str] = &[
    // With a pipe, Chrome opens no port, and exits when we do, however that happens.
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--window-size=1280,1100",
    "--disable-background-networking",
    // Chrome calls its maker for these all the same, unless they lead nowhere. It refuses to connect to port 1.
    "--component-updater=url-source=data:,",
    "--gcm-checkin-url=data:,",
    "--gaia-url=http://localhost:1",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-field-trial-config",
    "--metrics-recording-only",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    // A page that eats memory crashes its own tab before it starves the others.
    "--js-flags=--max-old-space-size=1536",
    // The headless shell would keep the frames of other sites in the page's process.
    "--site-per-process",
    "--deny-permission-prompts",
    "--disable-hang-monitor",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Chrome otherwise ignores history changes after 200 in ten seconds.
    "--disable-ipc-flooding-protection",
];

/// The omnibox's pages would be rendered for every new window. The last two would give each document of a tab a new
/// frame, and send it the agent again.
const DISABLED: &str = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,Translate,MediaRouter,\
    OptimizationHints,PaintHolding,HttpsUpgrades,AutofillServerCommunication,SpareRendererForSitePerProcess,\
    NetworkTimeServiceQuerying,RenderDocument,ProactivelySwapBrowsingInstance";

const PROCESS_MEMORY: libc::rlim_t = 4 << 30;

/// Pages measure against the screen too, and the default one is smaller than our window.
const SCREEN: &str = "--screen-info={1920x1200}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Headless,
    Headful,
}

#[derive(Clone, Default)]
pub struct Launch {
    pub chrome: Option<PathBuf>,
    /// The DevTools address of a Chrome that the user already runs.
    pub cdp: Option<String>,
    /// Our own in-process HTTP proxy.
    pub relay: Option<Access>,
    /// It lets any page call local addresses, and so is shown no page from a public one.
    pub is_for_intranet: bool,
}

pub struct Chrome {
    pub session: Session,
    pub launch: Launch,
    /// None for a Chrome that is the user's.
    process: Option<Process>,
}

struct Process {
    child: Child,
    /// Dropped after the process has been killed.
    _profile: Profile,
}

impl Chrome {
    pub async fn start(mode: Mode, launch: &Launch) -> Result<Self, Error> {
        match &launch.cdp {
            Some(address) => Ok(Self { session: Self::connect(address).await?, launch: launch.clone(), process: None }),
            None => Self::launch(mode, launch).await,
        }
    }

    pub fn is_the_users(&self) -> bool {
        self.process.is_none()
    }

    async fn launch(mode: Mode, launch: &Launch) -> Result<Self, Error> {
        let program = locate(launch.chrome.as_deref(), mode)?;
        if mode == Mode::Headful && !has_display() {
            return Err(Error::new(
                ErrorKind::NoDisplay,
                "a visible Chrome needs a display; set DISPLAY, or run under xvfb-run",
            ));
        }
        let cannot_start = |error: std::io::Error| {
            Error::new(
                ErrorKind::NoChrome,
                format!("{} could not be started: {error}; set CHROME to a Chrome that works", program.display()),
            )
        };
        let profile = Profile::create()
            .map_err(|error| Error::new(ErrorKind::Io, format!("no temporary folder for Chrome: {error}")))?;
        let (commands_out, commands_in) = std::io::pipe().map_err(cannot_start)?;
        let (replies_out, replies_in) = std::io::pipe().map_err(cannot_start)?;
        let mut command = Command::new(std::path::absolute(&program).map_err(cannot_start)?);
        command.args(flags(mode, launch)).arg(format!("--user-data-dir={}", profile.path().display()));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        // Its own group keeps a Ctrl-C from ending it before we have saved what it gathered.
        command.process_group(0);
        // Chrome makes a socket there, whose path may have only about a hundred bytes.
        command.current_dir(profile.path()).env("TMPDIR", ".");
        let pipes = [(OwnedFd::from(commands_out), 3), (replies_in.into(), 4)];
        let pipes = pipes.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.as_std_mut().fd_mappings(pipes.into()).expect("the descriptors differ");
        // SAFETY: between fork and exec it makes two system calls, and allocates nothing.
        unsafe { command.pre_exec(limit_memory) };
        let mut child = command.spawn().map_err(cannot_start)?;
        drop(command);

        let last_words = tokio::spawn(last_line(child.stderr.take()));
        let commands = pipe::Sender::from_owned_fd(commands_in.into()).map_err(cannot_start)?;
        let replies = pipe::Receiver::from_owned_fd(replies_out.into()).map_err(cannot_start)?;
        let chrome = Self {
            session: over_pipes(commands, replies),
            launch: launch.clone(),
            process: Some(Process { child, _profile: profile }),
        };
        if chrome.session.call(GetVersionParams::default()).await.is_err() {
            drop(chrome);
            let cause = last_words.await.unwrap_or_default();
            let kind = if cause.contains("X server") || cause.contains("platform failed") {
                ErrorKind::NoDisplay
            } else {
                ErrorKind::NoChrome
            };
            return Err(Error::new(
                kind,
                format!("{} ended as it started ({cause}); CHROME can name another", program.display()),
            ));
        }
        let shared_workers = command!(SetAutoAttachParams, {
            "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "shared_worker" }],
        });
        chrome.session.post(shared_workers);
        Ok(chrome)
    }

    async fn connect(address: &str) -> Result<Session, Error> {
        let unreachable = |cause: String| {
            Error::new(
                ErrorKind::NoChrome,
                format!("no Chrome answers at {address} ({cause}); start one with --remote-debugging-port"),
            )
        };
        let url =
            if address.starts_with("ws") { address.into() } else { socket_url(address).await.map_err(unreachable)? };
        let unbounded = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let connecting = tokio_tungstenite::connect_async_with_config(url, Some(unbounded), true);
        let (mut sink, mut source) = connecting.await.map_err(|error| unreachable(error.to_string()))?.0.split();
        let (connection, mut queue) = Connection::new();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && sink.send(message.into()).await.is_ok()
            {}
            sink.close().await.ok();
        });
        let listener = Arc::downgrade(&connection);
        tokio::spawn(async move {
            while let (Some(Ok(message)), Some(connection)) = (source.next().await, listener.upgrade()) {
                connection.receive(&message.into_data());
            }
            listener.upgrade().inspect(|connection| connection.disconnect());
        });
        Ok(Session::browser(connection))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Nothing in the profile is worth an orderly exit.
        if let Some(group) = self.child.id().and_then(|id| libc::pid_t::try_from(id).ok()) {
            // SAFETY: a plain system call. The child has not been waited for, so the id is still its own.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
    }
}

/// The flag above bounds only the script heap. This bounds buffers and the DOM too, for each of Chrome's processes.
fn limit_memory() -> std::io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both pointers are to a live value.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_DATA, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.min(PROCESS_MEMORY);
            libc::setrlimit(libc::RLIMIT_DATA, &limit);
        }
    }
    Ok(())
}

/// The Chrome that was named, or the one that `CHROME` names, or the first in the usual places.
pub fn locate(named: Option<&Path>, mode: Mode) -> Result<PathBuf, Error> {
    if let Some(named) =
        named.map(PathBuf::from).or(env::var_os("CHROME").filter(|name| !name.is_empty()).map(PathBuf::from))
    {
        let missing = |_| {
            Error::new(
                ErrorKind::NoChrome,
                format!("there is no Chrome at {}; correct or unset CHROME", named.display()),
            )
        };
        return which::which(&named).map_err(missing);
    }
    let shells = SHELLS.iter().filter(|_| mode == Mode::Headless);
    shells.chain(&NAMES).chain(&PLACES).find_map(|name| which::which(name).ok()).ok_or_else(|| {
        Error::new(
            ErrorKind::NoChrome,
            "no Chrome was found; install one (apt-get install chromium), or set CHROME to its path",
        )
    })
}

pub fn has_display() -> bool {
    cfg!(target_os = "macos")
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Chrome refuses to start as root with its sandbox on.
pub fn has_sandbox() -> bool {
    // SAFETY: it takes no arguments and cannot fail.
    unsafe { libc::geteuid() != 0 }
}

fn flags(mode: Mode, launch: &Launch) -> Vec<String> {
    let mut flags: Vec<String> = FLAGS.iter().copied().map(String::from).collect();
    let local_checks = if launch.is_for_intranet { ",LocalNetworkAccessChecks" } else { "" };
    flags.push(format!("--disable-features={DISABLED}{local_checks}"));
    if mode == Mode::Headless {
        flags.extend(["--headless", "--disable-gpu", "--hide-scrollbars", SCREEN].map(String::from));
    }
    if !has_sandbox() {
        flags.push("--no-sandbox".into());
    }
    match launch.relay {
        // Nothing may go around the proxy: not loopback, and not UDP.
        Some(relay) => flags.extend([
            format!("--proxy-server=http://{}", relay.address),
            "--proxy-bypass-list=<-loopback>".into(),
            "--disable-quic".into(),
            "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        ]),
        None => flags.push("--no-proxy-server".into()),
    }
    flags
}

/// Messages are JSON, each ended by a zero byte.
fn over_pipes(mut commands: pipe::Sender, replies: pipe::Receiver) -> Session {
    let (connection, mut queue) = Connection::new();
    tokio::spawn(async move {
        while let Some(message) = queue.recv().await
            && commands.write_all((message + "\0").as_bytes()).await.is_ok()
        {}
    });
    let listener = connection.clone();
    tokio::spawn(async move {
        let mut messages = BufReader::with_capacity(1 << 16, replies).split(0);
        while let Ok(Some(message)) = messages.next_segment().await {
            listener.receive(&message);
        }
        listener.disconnect();
    });
    Session::browser(connection)
}

/// Reads to the end, so that Chrome never blocks on its log.
async fn last_line(log: Option<ChildStderr>) -> String {
    let mut last = String::from("it said nothing");
    let Some(mut lines) = log.map(|log| BufReader::new(log).split(b'\n')) else { return last };
    let mut has_cause = false;
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        // What follows a fatal error is its stack, and the complaints of other processes.
        if has_cause {
            continue;
        }
        has_cause = line.contains(":FATAL:");
        last = line.rsplit("] ").next().filter(|words| !words.trim().is_empty()).map_or(last, String::from);
    }
    last
}

/// Asks a DevTools HTTP endpoint for its browser's WebSocket.
async fn socket_url(address: &str) -> Result<String, String> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    crate::http::install_crypto();
    let scheme = if address.contains("://") { "" } else { "http://" };
    let asked = async {
        let client = reqwest::Client::builder().no_proxy().build()?;
        client.get(format!("{scheme}{}/json/version", address.trim_end_matches('/'))).send().await?.bytes().await
    };
    let body = asked.await.map_err(|error| error.to_string())?;
    serde_json::from_slice::<Version>(&body)
        .map(|version| version.web_socket_debugger_url)
        .map_err(|error| error.to_string())
}
