//! `domloader serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, value_parser};
use tokio::net::{TcpListener, TcpSocket};

use super::args::LoaderArgs;
use super::{Exit, interruption, say, usage};
use crate::service::{Ceiling, Ceilings, Config, Service};
use crate::{Error, ErrorKind, Guard, Options, Overrides, state};

const GUIDE: &str = r#"The Loading options are the defaults of a request, which may send its own up to the ceilings.

Examples:
  domloader serve
  curl localhost:8642/v1/fetch --json '{"url": "example.com/shop", "content": "markdown"}'
  domloader serve --listen 0.0.0.0:8642 --token-file /etc/domloader/token --ceiling timeout=120

The page at / tries a URL, and /openapi.json describes the routes."#;

/// A burst of connections waits here rather than being dropped and sent again a second later.
const BACKLOG: u32 = 4096;

#[derive(Args)]
#[command(after_help = GUIDE, mut_arg("cdp", |cdp| cdp.hide(true)))]
pub struct ServeArgs {
    /// IP:PORT, or a port on loopback; any other address needs a token
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8642", value_parser = address)]
    listen: SocketAddr,
    /// What callers must send as `Authorization: Bearer TOKEN`
    #[arg(long, env = "DOMLOADER_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// A file that holds the token, which keeps it out of the list of processes
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    guard: GuardArgs,
    /// Fetches under way or waiting at once; further ones get 429
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u32).range(1..=4000))]
    max_pending: u32,
    /// MiB of answers that may wait for slow clients to read them; past it, fetches get 429
    #[arg(long, value_name = "N", default_value_t = 512, value_parser = value_parser!(u16).range(1..))]
    max_unsent_mb: u16,
    /// The most that a request may ask for, such as timeout=120; may be repeated [default: timeout=300, 1000 for
    /// max_pages and the cycles, quiet_ms=10000, retries=5, and --max-body-mb]
    #[arg(long, value_name = "NAME=N")]
    ceiling: Vec<Ceiling>,
    #[command(flatten)]
    page: Overrides,
    #[command(flatten)]
    loader: LoaderArgs,
}

#[derive(Args)]
pub struct GuardArgs {
    /// Let fetches contact loopback, private and link-local addresses
    #[arg(long)]
    allow_private: bool,
    /// Let fetches contact this one listener, although it is not public; may be repeated
    #[arg(long, value_name = "IP:PORT", value_parser = address)]
    allow_address: Vec<SocketAddr>,
}

impl GuardArgs {
    pub fn guard(&self) -> Option<Guard> {
        (!self.allow_private).then(|| Guard { exempt: self.allow_address.clone() })
    }
}

pub async fn run(args: ServeArgs) -> Result<Exit, Error> {
    if args.loader.cdp.is_some() {
        return Err(usage("--cdp would give every caller that Chrome's cookies and network; leave it out"));
    }
    let token = args.token()?;
    if token.is_none() && !args.listen.ip().to_canonical().is_loopback() {
        let remedy = "set DOMLOADER_TOKEN or --token-file; `openssl rand -hex 32` makes one";
        return Err(usage(format!("{} is not a loopback address, so it needs a token: {remedy}", args.listen.ip())));
    }
    let loader = args.loader.builder()?.guard(args.guard.guard()).build()?;
    let ceilings = Ceilings::new(args.page.clone().apply(&Options::default())?.0, &args.ceiling);
    let (max_pending, max_unsent) = (args.max_pending, usize::from(args.max_unsent_mb) << 20);
    let service = Service::new(Config { loader: loader.clone(), ceilings, token, max_pending, max_unsent });

    let interruption = interruption()?;
    let (address, listener) = listen(args.listen).map_err(|error| {
        Error::new(ErrorKind::Io, format!("cannot listen on {}: {error}; --listen names another address", args.listen))
    })?;
    say("listening", &format!("http://{address}"));
    let checker = service.clone();
    tokio::spawn(async move {
        if let Some(Err(error)) = checker.chrome().await {
            say("warning", &format!("pages that need a browser will fail: {error}"));
        }
    });
    let stop = async {
        interruption.await;
        say("draining", "finishing the fetches that were accepted; a second signal ends them");
    };
    service.serve(listener, stop).await;
    if let Some(warning) = loader.close().await {
        say("warning", &warning);
    }
    Ok(Exit::Complete)
}

impl ServeArgs {
    fn token(&self) -> Result<Option<String>, Error> {
        let read = |file: &PathBuf| {
            state::read_text(file)
                .map_err(|error| usage(format!("cannot read the token in {}: {error}", file.display())))
        };
        let Some(text) = self.token_file.as_ref().map(read).transpose()?.or(self.token.clone()) else {
            return Ok(None);
        };
        let token = text.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(usage("a token is one word of ASCII letters, digits and marks, and cannot be empty"));
        }
        Ok(Some(token.into()))
    }
}

fn listen(address: SocketAddr) -> std::io::Result<(SocketAddr, TcpListener)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok((socket.local_addr()?, socket.listen(BACKLOG)?))
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().trim_start_matches("http://").trim_end_matches('/').to_ascii_lowercase();
    let on_loopback = text.trim_start_matches("localhost:").parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| "expected IP:PORT, such as 127.0.0.1:8642 or [::1]:8642")
}
