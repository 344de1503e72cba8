//! The one way out to the network, when that way is not simply direct.
//!
//! Chrome cannot sign in to every kind of proxy, and knows nothing of the address guard. So it and the HTTP client both
//! speak to this small proxy on loopback, and every connection of either is made in [`dial`].

mod dial;
mod guard;
mod upstream;

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use dial::Dialer;
pub use guard::Guard;
use http_body_util::{Either, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, HeaderMap, HeaderValue, PROXY_AUTHENTICATE, PROXY_AUTHORIZATION};
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, Uri};
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
pub use upstream::Upstream;
use url::Url;

use crate::{Error, ErrorKind, http, lock};

const FAILURES_KEPT: usize = 256;

/// How to reach the relay. Any local program can connect to it, so it has a password that only this process knows.
#[derive(Clone, Copy)]
pub struct Access {
    pub(crate) address: SocketAddr,
    secret: [u8; 16],
}

impl Access {
    pub(crate) const USER: &str = "domloader";

    pub(crate) fn password(&self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.secret))
    }
}

pub(crate) struct Proxy {
    access: Access,
    /// Bound at once, so that its address is known, and served from the first fetch on, when there is a runtime.
    waiting: Mutex<Option<std::net::TcpListener>>,
    server: Mutex<JoinSet<std::io::Result<()>>>,
    relay: Arc<Relay>,
}

struct Relay {
    /// The value of `Proxy-Authorization` that it takes.
    credentials: String,
    dialer: Dialer,
    client: Client<Dialer, Incoming>,
    /// The latest failures by `host:port`. A client sees only a closed connection, and the cause is looked up here.
    failures: Mutex<VecDeque<(String, Error)>>,
}

type Reply = Response<Either<Incoming, Empty<Bytes>>>;

impl Proxy {
    pub fn if_needed(upstream: &Upstream, guard: Option<Guard>) -> Result<Option<Self>, Error> {
        let Some(dialer) = Dialer::if_needed(upstream, guard)? else { return Ok(None) };
        let bind = || {
            let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            std::io::Result::Ok((listener.local_addr()?, listener))
        };
        let (address, listener) =
            bind().map_err(|error| Error::new(ErrorKind::Io, format!("cannot listen on loopback: {error}")))?;
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(Duration::from_secs(10))
            .http1_preserve_header_case(true)
            // As lenient as its clients are when they go direct.
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(http::MAX_HEADERS)
            .build(dialer.clone());
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| Error::new(ErrorKind::Io, format!("no random numbers: {error}")))?;
        let access = Access { address, secret };
        let credentials = format!("Basic {}", STANDARD.encode(format!("{}:{}", Access::USER, access.password())));
        let relay = Arc::new(Relay { credentials, dialer, client, failures: Mutex::default() });
        Ok(Some(Self { access, waiting: Mutex::new(Some(listener)), server: Mutex::default(), relay }))
    }

    pub fn access(&self) -> Access {
        self.access
    }

    pub fn start(&self) {
        if let Some(listener) = lock(&self.waiting).take() {
            lock(&self.server).spawn(serve(listener, self.relay.clone()));
        }
    }

    /// Why the latest connection for this URL failed, if it did.
    pub fn failure(&self, url: &Url) -> Option<Error> {
        let place = format!("{}:{}", url.host_str()?, url.port_or_known_default()?);
        lock(&self.relay.failures).iter().find(|(failed, _)| *failed == place).map(|(_, error)| error.clone())
    }
}

async fn serve(listener: std::net::TcpListener, relay: Arc<Relay>) -> std::io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let relay = relay.clone();
        let service = service_fn(move |request| relay.clone().answer(request));
        let mut server = hyper::server::conn::http1::Builder::new();
        server.preserve_header_case(true).auto_date_header(false);
        tokio::spawn(server.serve_connection(TokioIo::new(stream), service).with_upgrades());
    }
}

impl Relay {
    /// An error closes the connection. A 502 instead would pass for the site's own page.
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply, Error> {
        let given = request.headers().get(PROXY_AUTHORIZATION).map(HeaderValue::as_bytes).unwrap_or_default();
        if !bool::from(given.ct_eq(self.credentials.as_bytes())) {
            let mut challenge = Response::new(Either::Right(Empty::new()));
            *challenge.status_mut() = StatusCode::PROXY_AUTHENTICATION_REQUIRED;
            challenge.headers_mut().insert(PROXY_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"domloader\""));
            return Ok(challenge);
        }
        let place = dial::place(request.uri());
        let reply = match (request.method(), request.uri().scheme_str()) {
            (&Method::CONNECT, _) => self.tunnel(request).await,
            (_, Some("http")) => self.forward(request).await,
            _ => return Err(Error::new(ErrorKind::Usage, "not a request for a proxy")),
        };
        let mut failures = lock(&self.failures);
        failures.retain(|(failed, _)| *failed != place);
        if let Err(error) = &reply {
            failures.truncate(FAILURES_KEPT);
            failures.push_front((place, error.clone()));
        }
        reply
    }

    async fn tunnel(&self, request: Request<Incoming>) -> Result<Reply, Error> {
        let mut far = self.dialer.tunnel(request.uri()).await?;
        tokio::spawn(async move {
            if let Ok(near) = hyper::upgrade::on(request).await {
                _ = tokio::io::copy_bidirectional(&mut TokioIo::new(near), &mut far).await;
            }
        });
        Ok(Response::new(Either::Right(Empty::new())))
    }

    async fn forward(&self, mut request: Request<Incoming>) -> Result<Reply, Error> {
        let uri = request.uri().clone();
        strip_hop_by_hop(request.headers_mut());
        if let Some(credentials) = self.dialer.forwarder(&uri).as_ref().and_then(|proxy| proxy.basic_auth()) {
            request.headers_mut().insert(PROXY_AUTHORIZATION, credentials.clone());
        }
        let mut response = self.client.request(request).await.map_err(|error| explain(&error, &uri))?;
        if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err(dial::credentials_refused());
        }
        strip_hop_by_hop(response.headers_mut());
        Ok(response.map(Either::Left))
    }
}

fn explain(error: &hyper_util::client::legacy::Error, uri: &Uri) -> Error {
    let ours = std::error::Error::source(error).and_then(|source| source.downcast_ref::<Error>());
    ours.cloned().unwrap_or_else(|| {
        let message = format!("the connection to {} failed: {}", dial::place(uri), http::cause(error));
        Error::new(ErrorKind::Connection, message)
    })
}

fn strip_hop_by_hop(headers: &mut HeaderMap) {
    for name in [CONNECTION.as_str(), PROXY_AUTHORIZATION.as_str(), "proxy-connection", "keep-alive", "upgrade"] {
        headers.remove(name);
    }
}
