//! A failed request, put into words that name the cause.

use std::error::Error as StdError;
use std::{io, iter};

use url::Url;

use crate::{Error, ErrorKind};

pub(crate) struct Failure {
    pub error: Error,
    /// Another try may succeed.
    pub transient: bool,
    /// The server hung up, as some do on clients that are no browser, or answered in a way that only a browser reads.
    pub browser_may_cope: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, transient: false, browser_may_cope: false }
    }
}

impl Failure {
    pub(super) fn timeout(url: &Url) -> Self {
        Error::new(ErrorKind::Timeout, format!("{url} did not answer in time; --timeout allows longer")).into()
    }

    pub(super) fn still_packed(url: &Url, coding: &str) -> Self {
        let message = format!("{url} is compressed as {coding:?}, which only a browser unpacks");
        Self { browser_may_cope: true, ..Error::new(ErrorKind::Connection, message).into() }
    }

    pub(super) fn of(error: &reqwest::Error, url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default();
        let place = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
        let failure = |transient, message: String| Self {
            error: Error::new(ErrorKind::Connection, message),
            transient,
            browser_may_cope: !error.is_connect(),
        };
        if error.is_builder() {
            return Error::new(ErrorKind::InvalidUrl, format!("{url} cannot be requested: {}", cause(error))).into();
        }
        match find::<rustls::Error>(error) {
            Some(rustls::Error::InvalidCertificate(fault)) => {
                let advice = "if you trust its issuer, add that to the system's certificates or to SSL_CERT_FILE";
                let message = format!("the certificate of {host} is not valid ({fault}); {advice}");
                // A browser fetches an intermediate certificate that the server has left out.
                let browser_may_cope = *fault == rustls::CertificateError::UnknownIssuer;
                return Self { browser_may_cope, ..Error::new(ErrorKind::Certificate, message).into() };
            }
            Some(fault) if error.is_connect() => {
                let failure =
                    failure(false, format!("no TLS connection to {place} ({fault}); it may speak plain http://"));
                // A browser has some older ciphers too.
                let browser_may_cope =
                    matches!(fault, rustls::Error::AlertReceived(_) | rustls::Error::PeerIncompatible(_));
                return Self { browser_may_cope, ..failure };
            }
            _ => {}
        }
        if chain(error).any(|link| link.to_string().starts_with("dns error")) {
            return failure(false, format!("the name {host} was not found ({}); check its spelling", cause(error)));
        }
        if find::<io::Error>(error).is_some_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
            let advice = "check the address, and that the server is running";
            return failure(true, format!("{place} refused the connection; {advice}"));
        }
        failure(true, format!("the connection to {place} failed: {}", cause(error)))
    }
}

/// The innermost error, which is the one that says what happened.
pub(crate) fn cause(error: &(dyn StdError + 'static)) -> String {
    chain(error).last().map(ToString::to_string).unwrap_or_default()
}

fn find<'a, T: StdError + 'static>(error: &'a (dyn StdError + 'static)) -> Option<&'a T> {
    chain(error).find_map(|link| link.downcast_ref())
}

/// `io::Error::source` skips the error that it wraps, so that one is asked for by name.
fn chain<'a>(error: &'a (dyn StdError + 'static)) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    iter::successors(Some(error), |&link| match link.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(inner) => Some(inner),
        None => link.source(),
    })
}
