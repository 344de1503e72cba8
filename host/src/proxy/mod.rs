//! The one way out to the network, when that way is not simply direct.
//!
//! Chrome cannot be given a proxy's password, and knows nothing of the address guard. So it and the HTTP client both
//! speak to this small proxy on loopback, and every connection of either is made in [`dial`].

mod dial;
mod guard;
mod upstream;

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dial::Dialer;
pub use guard::Guard;
use http_body_util::{Either, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, HeaderMap, PROXY_AUTHORIZATION};
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, Uri};
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
pub use upstream::Upstream;
use url::Url;

use crate::{Error, ErrorKind, http, lock};

const FAILURES_KEPT: usize = 256;

pub(crate) struct Proxy {
    address: SocketAddr,
    /// Bound at once, so that its address is known, and served from the first fetch on, when there is a runtime.
    waiting: Mutex<Option<std::net::TcpListener>>,
    server: Mutex<JoinSet<std::io::Result<()>>>,
    relay: Arc<Relay>,
}

struct Relay {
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
        let relay = Arc::new(Relay { dialer, client, failures: Mutex::default() });
        Ok(Some(Self { address, waiting: Mutex::new(Some(listener)), server: Mutex::default(), relay }))
    }

    pub fn address(&self) -> SocketAddr {
        self.address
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
