//! The HTTP client: one request followed through its redirects, with the cookies of one fetch.

mod failure;
mod response;

use std::collections::HashSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use domloader_core::outcome::{Shortfall, StopReason};
pub(crate) use failure::{Failure, cause};
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{
    ACCEPT, ACCEPT_LANGUAGE, COOKIE, HeaderMap, HeaderName, HeaderValue, LOCATION, SET_COOKIE, USER_AGENT,
};
pub(crate) use response::{Body, Response, retry_delay};
use tokio::sync::OnceCell;
use tokio::time::timeout_at;
use url::Url;

use crate::clock::Clock;
use crate::identity::Identity;
use crate::{Error, ErrorKind, lock, target};

pub(crate) const MAX_REDIRECTS: usize = 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const DEFAULT_USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; domloader/", env!("CARGO_PKG_VERSION"), ")");
const ACCEPTED: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/// Connection pools, shared by all fetches. Loading root certificates is slow, so `http:` URLs have one without.
pub(crate) struct Client {
    proxy: Option<SocketAddr>,
    plain: OnceCell<reqwest::Client>,
    secure: OnceCell<reqwest::Client>,
}

/// What one fetch sends, and the cookies that it collects on its way.
pub(crate) struct Session {
    pub identity: Arc<Identity>,
    jar: Jar,
    /// Hosts whose cookies were copied from the identity. A browser's export holds thousands, so only these are.
    seeded: Mutex<HashSet<String>>,
}

pub(crate) enum Answer {
    Redirect(Url),
    Final(Response),
}

impl Client {
    pub fn new(proxy: Option<SocketAddr>) -> Self {
        Self { proxy, plain: OnceCell::new(), secure: OnceCell::new() }
    }

    /// Sends one request. A body that breaks off or outlasts the deadline is returned as far as it came.
    pub async fn get(&self, url: &Url, session: &Session, max_body: usize, clock: &Clock) -> Result<Answer, Failure> {
        let request = self.pool(url).await?.get(url.clone()).headers(session.headers(url)?);
        let sent = timeout_at(clock.deadline(), request.send()).await.map_err(|_| Failure::timeout(url))?;
        let mut answer = sent.map_err(|error| Failure::of(&error, url))?;
        session.jar.set_cookies(&mut answer.headers().get_all(SET_COOKIE).iter(), url);
        let status = answer.status().as_u16();
        if let (301..=303 | 307 | 308, Some(location)) = (status, answer.headers().get(LOCATION)) {
            return Ok(Answer::Redirect(redirect(url, location)?));
        }
        let too_large = || {
            let message = format!("{url} is larger than the limit of {} MiB; --max-body-mb raises it", max_body >> 20);
            Error::new(ErrorKind::TooLarge, message)
        };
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
                    break Some(Shortfall::new(StopReason::LoadFailed, format!("{url} broke off: {}", cause(&error))));
                }
                Err(_) if body.is_empty() => return Err(Failure::timeout(url)),
                Err(_) => break Some(Shortfall::new(StopReason::Timeout, format!("{url} was still arriving"))),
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

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
pub(crate) fn install_crypto() {
    // It fails only where the program around us has chosen a provider already.
    _ = rustls::crypto::ring::default_provider().install_default();
}

fn builder(proxy: Option<SocketAddr>) -> reqwest::Result<reqwest::ClientBuilder> {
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
        .http1_max_headers(256);
    Ok(match proxy {
        Some(address) => builder.proxy(reqwest::Proxy::all(format!("http://{address}"))?),
        None => builder,
    })
}

fn redirect(from: &Url, location: &HeaderValue) -> Result<Url, Error> {
    let location = String::from_utf8_lossy(location.as_bytes());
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

impl Session {
    pub fn new(identity: Arc<Identity>) -> Self {
        Self { identity, jar: Jar::default(), seeded: Mutex::default() }
    }

    fn headers(&self, url: &Url) -> Result<HeaderMap, Error> {
        let identity = &self.identity;
        let mut headers = HeaderMap::new();
        for (name, value) in identity.headers_for(url) {
            let parsed = HeaderName::try_from(name).map_err(|_| unsendable(name))?;
            let mut value = HeaderValue::try_from(value).map_err(|_| unsendable(name))?;
            value.set_sensitive(true);
            headers.append(parsed, value);
        }
        for (name, value) in [
            (USER_AGENT, identity.user_agent.as_deref().unwrap_or(DEFAULT_USER_AGENT)),
            (ACCEPT, ACCEPTED),
            (ACCEPT_LANGUAGE, identity.lang.as_deref().unwrap_or("en-US,en;q=0.9")),
        ] {
            let value = HeaderValue::try_from(value).map_err(|_| unsendable(name.as_str()))?;
            headers.entry(name).or_insert(value);
        }
        self.seed(url.host_str().unwrap_or_default());
        if let Some(stored) = self.jar.cookies(url) {
            let all: Vec<_> = headers.get_all(COOKIE).iter().chain([&stored]).map(HeaderValue::as_bytes).collect();
            let joined = HeaderValue::from_bytes(&all.join(&b"; "[..])).map_err(|_| unsendable("Cookie"))?;
            headers.insert(COOKIE, joined);
        }
        Ok(headers)
    }

    fn seed(&self, host: &str) {
        let mut seeded = lock(&self.seeded);
        if self.identity.cookies.is_empty() || seeded.contains(host) {
            return;
        }
        // A cookie that an earlier host shares is in the jar already, and the site may have changed it since.
        let cookies = self.identity.cookies.iter().filter(|cookie| cookie.is_for(host) && !cookie.is_expired());
        for cookie in cookies.filter(|cookie| !seeded.iter().any(|earlier| cookie.is_for(earlier))) {
            let mut text = format!("{}={}; Path={}", cookie.name, cookie.value, cookie.path);
            if !cookie.host_only {
                text += &format!("; Domain={}", cookie.domain);
            }
            if cookie.secure {
                text += "; Secure";
            }
            if let Ok(url) = Url::parse(&format!("https://{host}/")) {
                self.jar.add_cookie_str(&text, &url);
            }
        }
        seeded.insert(host.to_owned());
    }
}

fn unsendable(name: &str) -> Error {
    Error::new(ErrorKind::Usage, format!("the header {name:?} holds a character that HTTP does not allow"))
}
