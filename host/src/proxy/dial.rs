//! Opening a connection: directly, or through an upstream HTTP or SOCKS5 proxy, and past the guard.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use http_body_util::Empty;
use hyper::body::Bytes;
use hyper::header::{HOST, PROXY_AUTHORIZATION};
use hyper::{Request, StatusCode, Uri};
use hyper_util::client::legacy::connect::proxy::SocksV5;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpStream, lookup_host};
use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tower_service::Service;

use super::{Guard, Upstream};
use crate::{Error, ErrorKind, http};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

type BoxError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub(super) struct Dialer(Arc<Routes>);

struct Routes {
    upstream: Option<Matcher>,
    guard: Option<Guard>,
    tls: OnceCell<TlsConnector>,
}

impl Dialer {
    pub fn if_needed(upstream: &Upstream, guard: Option<Guard>) -> Result<Option<Self>, Error> {
        let upstream = upstream.matcher()?;
        let is_needed = upstream.is_some() || guard.is_some();
        Ok(is_needed.then(|| Self(Arc::new(Routes { upstream, guard, tls: OnceCell::new() }))))
    }

    /// A stream that ends at the destination.
    pub async fn tunnel(&self, to: &Uri) -> Result<Stream, Error> {
        let open = async {
            let vetted = self.vet(to).await?;
            let Some(proxy) = self.proxy_for(to) else {
                let direct = match vetted {
                    Some(addresses) => TcpStream::connect(&addresses[..]).await.map_err(BoxError::from),
                    None => connect(&at(&place(to))?).await,
                };
                return direct.map(Stream::tcp).map_err(|error| unreachable(to, &error));
            };
            // The upstream gets the address that the guard saw, lest the name mean another by now.
            let far = vetted.and_then(|addresses| Some(addresses.first()?.to_string())).unwrap_or_else(|| place(to));
            if is_socks(&proxy) { socks(&proxy, &far).await } else { self.connect_method(&proxy, &far).await }
        };
        let late = |_| unreachable(to, &io::Error::from(io::ErrorKind::TimedOut).into());
        tokio::time::timeout(CONNECT_TIMEOUT, open).await.map_err(late)?
    }

    /// The HTTP proxy that takes whole requests for this `http:` URL. Many allow tunnels only to port 443.
    pub fn forwarder(&self, to: &Uri) -> Option<Intercept> {
        self.proxy_for(to).filter(|proxy| !is_socks(proxy) && self.0.guard.is_none())
    }

    fn proxy_for(&self, to: &Uri) -> Option<Intercept> {
        let upstream = self.0.upstream.as_ref()?;
        let under = |scheme| upstream.intercept(&format!("{scheme}://{}", place(to)).parse().ok()?);
        // A tunnel has no scheme. It carries TLS, or on another port perhaps a WebSocket of an `http:` page.
        match to.scheme_str() {
            Some(scheme) => under(scheme),
            None => under("https").or_else(|| under("http").filter(|_| to.port_u16() != Some(443))),
        }
    }

    /// Under a guard, the addresses that may be dialled.
    async fn vet(&self, to: &Uri) -> Result<Option<Vec<std::net::SocketAddr>>, Error> {
        let Some(guard) = &self.0.guard else { return Ok(None) };
        let found = lookup_host(place(to)).await.map_err(|error| unreachable(to, &error.into()))?;
        let allowed: Vec<_> = found.filter(|&address| guard.allows(address)).collect();
        if allowed.is_empty() {
            let message = format!("{} is not a public address, so it may not be contacted", place(to));
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        Ok(Some(allowed))
    }

    async fn reach(&self, proxy: &Intercept) -> Result<Stream, Error> {
        let open = async {
            let tcp = connect(proxy.uri()).await?;
            if proxy.uri().scheme_str() != Some("https") {
                return Ok(Stream::tcp(tcp));
            }
            let load = async || {
                http::install_crypto();
                rustls::ClientConfig::with_platform_verifier().map(|config| TlsConnector::from(Arc::new(config)))
            };
            let name = proxy.uri().host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
            Ok(Stream::new(self.0.tls.get_or_try_init(load).await?.connect(name.try_into()?, tcp).await?))
        };
        open.await.map_err(|error: BoxError| proxy_failed(proxy, "cannot be reached", &error))
    }

    async fn connect_method(&self, proxy: &Intercept, far: &str) -> Result<Stream, Error> {
        let stream = self.reach(proxy).await?;
        let failed = |error: BoxError| proxy_failed(proxy, &format!("did not connect us to {far}"), &error);
        let mut request = Request::connect(far).header(HOST, far);
        if let Some(credentials) = proxy.basic_auth() {
            request = request.header(PROXY_AUTHORIZATION, credentials);
        }
        let ask = async {
            let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
            tokio::spawn(connection.with_upgrades());
            Ok(sender.send_request(request.body(Empty::<Bytes>::new())?).await?)
        };
        let response = ask.await.map_err(failed)?;
        match response.status() {
            StatusCode::PROXY_AUTHENTICATION_REQUIRED | StatusCode::UNAUTHORIZED => Err(credentials_refused()),
            // The proxy works, and tells of a site that does not.
            status if status.is_server_error() => {
                Err(Error { kind: ErrorKind::Connection, ..failed(status.to_string().into()) })
            }
            status if !status.is_success() => Err(failed(status.to_string().into())),
            _ => {
                Ok(Stream::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(|error| failed(error.into()))?)))
            }
        }
    }
}

/// Connections for forwarded `http:` requests.
impl Service<Uri> for Dialer {
    type Response = TokioIo<Stream>;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Self::Response, Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, to: Uri) -> Self::Future {
        let dialer = self.clone();
        Box::pin(async move {
            Ok(TokioIo::new(match dialer.forwarder(&to) {
                Some(proxy) => Stream { ends_at_proxy: true, ..dialer.reach(&proxy).await? },
                None => dialer.tunnel(&to).await?,
            }))
        })
    }
}

/// The proxy resolves the name, so that no look-up goes around it.
async fn socks(proxy: &Intercept, far: &str) -> Result<Stream, Error> {
    let mut socks = SocksV5::new(proxy.uri().clone(), connector());
    if let Some((user, password)) = proxy.raw_auth() {
        socks = socks.with_auth(user.to_owned(), password.to_owned());
    }
    let stream = socks.call(at(far)?).await;
    let failed = |error: BoxError| proxy_failed(proxy, &format!("did not connect us to {far}"), &error);
    Ok(Stream::tcp(stream.map_err(|error| failed(error.into()))?.into_inner()))
}

fn is_socks(proxy: &Intercept) -> bool {
    proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks"))
}

/// It tries IPv6 and IPv4 side by side, which a bare `TcpStream` does not.
fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    connector
}

async fn connect(to: &Uri) -> Result<TcpStream, BoxError> {
    Ok(connector().call(to.clone()).await?.into_inner())
}

/// `host:port`.
pub(super) fn place(uri: &Uri) -> String {
    format!("{}:{}", uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(80))
}

fn at(place: &str) -> Result<Uri, Error> {
    format!("http://{place}").parse().map_err(|_| Error::new(ErrorKind::InvalidUrl, format!("{place:?} is no address")))
}

fn unreachable(to: &Uri, error: &BoxError) -> Error {
    Error::new(ErrorKind::Connection, format!("the connection to {} failed: {}", place(to), http::cause(&**error)))
}

fn proxy_failed(proxy: &Intercept, what: &str, error: &BoxError) -> Error {
    Error::new(ErrorKind::Proxy, format!("the proxy {} {what}: {}", place(proxy.uri()), http::cause(&**error)))
}

pub(super) fn credentials_refused() -> Error {
    Error::new(ErrorKind::Proxy, "the proxy wants another user name and password; write http://USER:PASSWORD@HOST:PORT")
}

trait Io: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Io for T {}

pub(super) struct Stream {
    io: Pin<Box<dyn Io>>,
    /// Requests on it must name their whole URL.
    ends_at_proxy: bool,
}

impl Stream {
    fn new(io: impl Io + 'static) -> Self {
        Self { io: Box::pin(io), ends_at_proxy: false }
    }

    fn tcp(stream: TcpStream) -> Self {
        _ = stream.set_nodelay(true);
        Self::new(stream)
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.ends_at_proxy)
    }
}

impl AsyncRead for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_read(context, into)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.io.as_mut().poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        /// hyper reads the head of a request, and this is what we make of its target. Nothing is dialled.
        #[test]
        fn no_target_goes_around_the_upstream(
            target in "(http://)?([a-z]{1,2}(:[a-z]?)?@)?(\\[(::1|a|)\\]|[a-zA-Z0-9._%-]{1,5})(:[0-9]{0,6})?(/[ -~]{0,4})?",
        ) {
            let dialer = Dialer::if_needed(&Upstream::Url("proxy.example".into()), None).unwrap().unwrap();
            if let Some(target) = target.parse::<Uri>().ok().filter(|target| target.host().is_some()) {
                prop_assert!(dialer.proxy_for(&target).is_some());
                let far = at(&place(&target)).unwrap();
                prop_assert_eq!(far.host(), target.host());
            }
        }
    }
}
