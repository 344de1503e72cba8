//! Who a fetch says it is: the same on every tier.

mod cookies;
mod header;

use std::sync::Arc;

pub use cookies::{Cookie, CookieFile};
pub use header::Header;
use url::Url;

/// Holds secrets, so it has no `Debug`.
#[derive(Clone, Default)]
pub struct Identity {
    pub user_agent: Option<String>,
    /// The value of `Accept-Language`, such as `de-CH,de;q=0.9`.
    pub lang: Option<String>,
    pub cookies: Vec<Cookie>,
    pub headers: Vec<Header>,
}

impl Identity {
    /// The extra headers, as name and value, for a request to this URL. Ask again after each redirect.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = (&str, &str)> {
        let origin = Some(url.origin());
        self.headers.iter().filter(move |header| header.origin == origin).map(|header| (&*header.name, &*header.value))
    }

    /// The identity of a fetch of `url`, whose origin gets the headers that name none, and the URL's own credentials.
    pub(crate) fn bound_to(self: &Arc<Self>, url: &Url, authorization: Option<String>) -> Arc<Self> {
        if authorization.is_none() && self.headers.iter().all(|header| header.origin.is_some()) {
            return self.clone();
        }
        let mut bound = Self::clone(self);
        if let Some(value) = authorization {
            bound.headers.retain(|header| !header.name.eq_ignore_ascii_case("authorization"));
            bound.headers.push(Header { origin: None, name: "Authorization".into(), value });
        }
        for header in &mut bound.headers {
            header.origin.get_or_insert_with(|| url.origin());
        }
        Arc::new(bound)
    }
}
