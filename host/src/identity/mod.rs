//! Who a fetch says it is: the same on every tier.

mod cookies;
mod header;

use std::sync::Arc;

pub use cookies::{Cookie, CookieFile, LocalStorage};
pub use header::Header;
use reqwest::header::HeaderValue;
use serde_json::{Value, json};
use url::Url;

use crate::{Error, ErrorKind};

/// Holds secrets, so it has no `Debug`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Identity {
    pub user_agent: Option<String>,
    /// The value of `Accept-Language`, such as `de-CH,de;q=0.9`.
    pub lang: Option<String>,
    pub cookies: Vec<Cookie>,
    pub headers: Vec<Header>,
    local_storage: Vec<LocalStorage>,
}

impl Identity {
    pub fn set_user_agent(&mut self, text: &str) -> Result<(), Error> {
        self.user_agent = Some(header_value("the user agent", text.into())?);
        Ok(())
    }

    pub fn set_lang(&mut self, text: &str) -> Result<(), Error> {
        // A locale such as `de_CH.UTF-8` names the same language as `de-CH`.
        self.lang = Some(header_value("the language", text.trim().trim_end_matches(".UTF-8").replace('_', "-"))?);
        Ok(())
    }

    pub fn add_header(&mut self, header: Header) {
        // These two must agree with what the page's scripts are told.
        match (header.name.to_ascii_lowercase().as_str(), &header.origin) {
            ("user-agent", None) => self.user_agent = Some(header.value),
            ("accept-language", None) => self.lang = Some(header.value),
            _ => self.headers.push(header),
        }
    }

    /// Takes in a file's cookies and local storage, and returns its warnings. Of two with one name, the later holds.
    pub fn add_cookie_file(&mut self, file: CookieFile) -> Vec<String> {
        self.cookies.extend(file.cookies);
        self.local_storage.extend(file.local_storage);
        file.warnings
    }

    /// What a browser's `localStorage` holds at the start, in the order in which to set it. An origin may recur.
    pub fn local_storage(&self) -> &[LocalStorage] {
        &self.local_storage
    }

    /// The JSON that reads back as these cookies: a list, or a storage state where there is local storage too.
    pub fn cookie_file(&self) -> Value {
        let cookies = Value::from_iter(self.cookies.iter().map(|cookie| {
            json!({
                "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "hostOnly": cookie.host_only,
                "path": cookie.path, "secure": cookie.secure, "httpOnly": cookie.http_only, "expires": cookie.expires,
                "sameSite": cookie.same_site,
            })
        }));
        let origins = Value::from_iter(self.local_storage.iter().map(|(origin, items)| {
            let items = items.iter().map(|(name, value)| json!({ "name": name, "value": value }));
            json!({ "origin": origin, "localStorage": Value::from_iter(items) })
        }));
        if self.local_storage.is_empty() { cookies } else { json!({ "cookies": cookies, "origins": origins }) }
    }

    /// Whether it has nothing that an eavesdropper could use.
    pub(crate) fn is_anonymous(&self) -> bool {
        self.headers.is_empty() && !self.has_storage()
    }

    /// The extra headers, as name and value, for a request to this URL. Ask again after each redirect.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = (&str, &str)> {
        let origin = Some(url.origin());
        self.headers.iter().filter(move |header| header.origin == origin).map(|header| (&*header.name, &*header.value))
    }

    /// The `Cookie` header for this URL: what was given as one, less what the site has set anew since, and the `stored`.
    pub(crate) fn cookie_header(&self, url: &Url, stored: &str) -> String {
        fn pairs(header: &str) -> impl Iterator<Item = &str> {
            header.split(';').map(str::trim).filter(|pair| !pair.is_empty())
        }
        let is_renewed = |pair: &str| pairs(stored).any(|other| other.split('=').next() == pair.split('=').next());
        let given = self.headers_for(url).filter(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        let kept = given.flat_map(|(_, value)| pairs(value)).filter(|pair| !is_renewed(pair));
        kept.chain(pairs(stored)).collect::<Vec<_>>().join("; ")
    }

    /// Whether it puts anything into a browser's profile.
    pub(crate) fn has_storage(&self) -> bool {
        !self.cookies.is_empty() || !self.local_storage.is_empty()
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

fn header_value(what: &str, text: String) -> Result<String, Error> {
    match HeaderValue::from_bytes(text.as_bytes()) {
        Ok(_) => Ok(text),
        Err(_) => Err(Error::new(ErrorKind::Usage, format!("{what} holds a control character"))),
    }
}
