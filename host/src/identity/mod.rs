//! Who a fetch says it is: the same on every tier.

use url::{Origin, Url};

/// Holds secrets, so it has no `Debug`.
#[derive(Clone, Default)]
pub struct Identity {
    pub user_agent: Option<String>,
    /// The value of `Accept-Language`, such as `de-CH,de;q=0.9`.
    pub lang: Option<String>,
    pub cookies: Vec<Cookie>,
    pub headers: Vec<Header>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Lower case, without a leading dot.
    pub domain: String,
    /// Sent to this host alone, and not to its subdomains.
    pub host_only: bool,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
    /// Seconds since 1970; none for a session cookie.
    pub expires: Option<i64>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    /// The only origin that receives it. A fetch fills in its own URL's origin where there is none.
    pub origin: Option<Origin>,
    pub name: String,
    pub value: String,
}

impl Identity {
    /// The extra headers, as name and value, for a request to this URL. Ask again after each redirect.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = (&str, &str)> {
        let origin = Some(url.origin());
        self.headers.iter().filter(move |header| header.origin == origin).map(|header| (&*header.name, &*header.value))
    }
}
