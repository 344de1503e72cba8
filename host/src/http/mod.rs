//! The HTTP client: one request followed through its redirects, with the cookies of one fetch.

mod failure;
mod page;
mod response;
mod session;
mod xhtml;

use std::time::Duration;

use domloader_core::outcome::StopReason;
use domloader_core::verdict::Lead;
pub(crate) use failure::{Failure, cause};
use percent_encoding::{CONTROLS, percent_encode};
use reqwest::header::{CONTENT_ENCODING, HeaderMap, HeaderValue, LOCATION};
pub(crate) use response::{Body, Response, retry_delay};
pub(crate) use session::Session;
use tokio::sync::OnceCell;
use tokio::time::timeout_at;
use url::Url;

use crate::clock::Clock;
use crate::proxy::Access;
use crate::{Error, ErrorKind, target};

pub(crate) const MAX_REDIRECTS: usize = 20;
pub(crate) const MAX_HEADERS: usize = 256;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// Connection pools, shared by all fetches. Loading root certificates is slow, so `http:` URLs have one without.
pub(crate) struct Client {
    proxy: Option<Access>,
    plain: OnceCell<reqwest::Client>,
    secure: OnceCell<reqwest::Client>,
}

pub(crate) enum Answer {
    Redirect(Url),
    Final(Response),
}

impl Client {
    pub fn new(proxy: Option<Access>) -> Self {
        Self { proxy, plain: OnceCell::new(), secure: OnceCell::new() }
    }

    /// Sends one request. A body that breaks off or outlasts the deadline is returned as far as it came.
    pub async fn get(&self, url: &Url, session: &Session, max_body: usize, clock: &Clock) -> Result<Answer, Failure> {
        let request = self.pool(url).await?.get(url.clone()).headers(session.headers(url)?);
        let sent = timeout_at(clock.deadline(), request.send()).await.map_err(|_| Failure::timeout(url))?;
        let mut answer = sent.map_err(|error| Failure::of(&error, url))?;
        session.keep_cookies(answer.headers(), url);
        let status = answer.status().as_u16();
        if let (301..=303 | 307 | 308, Some(location)) = (status, answer.headers().get(LOCATION)) {
            return Ok(Answer::Redirect(redirect(url, location)?));
        }
        if let Some(coding) = coding_left(answer.headers()).filter(|_| answer.content_length() != Some(0)) {
            return Err(Failure::still_packed(url, coding));
        }
        let too_large = || too_large(url.as_str(), max_body);
        if answer.content_length().is_some_and(|length| length > max_body as u64) {
            return Err(too_large().into());
        }
        let mut body = Vec::new();
        let cut = loop {
            match timeout_at(clock.deadline(), answer.chunk()).await {
                Ok(Ok(None)) => break None,
                Ok(Ok(Some(chunk))) if body.len() + chunk.len() > max_body => return Err(too_large().into()),
                Ok(Ok(Some(chunk))) => body.extend_from_slice(&chunk),
                Ok(Err(error)) if body.is_empty() => return Err(Failure::of(&error, url)),
                Ok(Err(error)) => {
                    break Some(Lead::new(StopReason::LoadFailed, format!("{url} broke off: {}", cause(&error))));
                }
                Err(_) if body.is_empty() => return Err(Failure::timeout(url)),
                Err(_) => break Some(Lead::new(StopReason::Timeout, format!("{url} was still arriving"))),
            }
        };
        let headers = std::mem::take(answer.headers_mut());
        Ok(Answer::Final(Response { url: url.clone(), status, headers, body, cut }))
    }

    async fn pool(&self, url: &Url) -> Result<&reqwest::Client, Error> {
        let proxy = self.proxy;
        let pool = if url.scheme() == "https" {
            let build =
                async || crate::joined(tokio::task::spawn_blocking(move || builder(proxy)?.build()).await).await;
            self.secure.get_or_try_init(build).await
        } else {
            self.plain.get_or_try_init(async || builder(proxy)?.tls_certs_only([]).build()).await
        };
        pool.map_err(|error| {
            let message = format!("cannot set up TLS ({}); install the ca-certificates package", cause(&error));
            Error::new(ErrorKind::Certificate, message)
        })
    }
}

pub(crate) fn too_large(url: &str, max_body: usize) -> Error {
    let message = format!("{url} is larger than the limit of {} MiB; --max-body-mb raises it", max_body >> 20);
    Error::new(ErrorKind::TooLarge, message)
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
pub(crate) fn install_crypto() {
    // It fails only where the program around us has chosen a provider already.
    _ = rustls::crypto::ring::default_provider().install_default();
}

fn builder(proxy: Option<Access>) -> reqwest::Result<reqwest::ClientBuilder> {
    install_crypto();
    let builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        // A long list of hosts must not run the process out of sockets.
        .pool_idle_timeout(Duration::from_secs(10))
        .http2_adaptive_window(true)
        // As lenient as a browser.
        .http1_title_case_headers()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_max_headers(MAX_HEADERS);
    Ok(match proxy {
        Some(relay) => builder.proxy(
            reqwest::Proxy::all(format!("http://{}", relay.address))?.basic_auth(Access::USER, &relay.password()),
        ),
        None => builder,
    })
}

fn redirect(from: &Url, location: &HeaderValue) -> Result<Url, Error> {
    // Its bytes go back as they came, in whatever encoding they are.
    let location = percent_encode(location.as_bytes(), CONTROLS).to_string();
    let mut to = from.join(&location).ok().filter(|to| matches!(to.scheme(), "http" | "https")).ok_or_else(|| {
        let message = format!("{from} redirects to {:?}, which is not an http or https URL", target::shown(&location));
        Error::new(ErrorKind::InvalidUrl, message)
    })?;
    target::strip_credentials(&mut to);
    if to.fragment().is_none() {
        to.set_fragment(from.fragment());
    }
    Ok(to)
}

/// The client removes the header once it has decoded a body, which it does only for one coding in its usual spelling.
fn coding_left(headers: &HeaderMap) -> Option<&str> {
    const CODINGS: [&str; 5] = ["gzip", "x-gzip", "deflate", "br", "zstd"];
    // Servers also put things such as `utf-8` or `none` here, which browsers ignore.
    let is_coding = |word: &str| CODINGS.iter().any(|coding| word.trim().eq_ignore_ascii_case(coding));
    let mut values = headers.get_all(CONTENT_ENCODING).iter().filter_map(|value| value.to_str().ok());
    values.find(|value| value.split(',').any(is_coding))
}
