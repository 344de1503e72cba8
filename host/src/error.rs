//! Why there is no page to return.

use serde::Serialize;

/// A failure, with a message that names its cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error, utoipa::ToSchema)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Where redirects had led the browser when its connection failed.
    #[serde(skip)]
    pub(crate) reached: Option<Box<url::Url>>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), reached: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    InvalidUrl,
    NoChrome,
    NoDisplay,
    /// Chrome or its tab failed. Another try may succeed.
    Browser,
    Connection,
    Certificate,
    RedirectLoop,
    Timeout,
    TooLarge,
    /// The upstream proxy could not be reached, or refused us.
    Proxy,
    /// The address guard forbids the address.
    Forbidden,
    /// The site's robots.txt forbids the URL.
    Robots,
    /// The page has no list to give as a table, or nothing that `select` matches.
    NoMatch,
    Usage,
    Io,
    /// A fault of our own.
    Internal,
}

impl ErrorKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidUrl => "invalid_url",
            Self::NoChrome => "no_chrome",
            Self::NoDisplay => "no_display",
            Self::Browser => "browser",
            Self::Connection => "connection",
            Self::Certificate => "certificate",
            Self::RedirectLoop => "redirect_loop",
            Self::Timeout => "timeout",
            Self::TooLarge => "too_large",
            Self::Proxy => "proxy",
            Self::Forbidden => "forbidden",
            Self::Robots => "robots",
            Self::NoMatch => "no_match",
            Self::Usage => "usage",
            Self::Io => "io",
            Self::Internal => "internal",
        }
    }
}
