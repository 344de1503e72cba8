//! What one fetch sends, and the cookies that it collects on its way.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use cookie_store::CookieStore;
use reqwest::header::{ACCEPT, ACCEPT_LANGUAGE, COOKIE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE, USER_AGENT};
use url::Url;

use crate::identity::Identity;
use crate::{Error, ErrorKind, lock};

const DEFAULT_USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; domloader/", env!("CARGO_PKG_VERSION"), ")");
const ACCEPTED: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

pub(crate) struct Session {
    pub identity: Arc<Identity>,
    jar: Mutex<Jar>,
}

#[derive(Default)]
struct Jar {
    store: CookieStore,
    /// Hosts whose cookies were copied from the identity. A browser's export holds thousands, so only these are.
    seeded: HashSet<String>,
}

impl Session {
    pub fn new(identity: Arc<Identity>) -> Self {
        Self { identity, jar: Mutex::default() }
    }

    pub(super) fn keep_cookies(&self, answer: &HeaderMap, url: &Url) {
        for value in answer.get_all(SET_COOKIE) {
            _ = lock(&self.jar).store.parse(&String::from_utf8_lossy(value.as_bytes()), url);
        }
    }

    pub(super) fn headers(&self, url: &Url) -> Result<HeaderMap, Error> {
        let identity = &self.identity;
        let mut headers = HeaderMap::new();
        for (name, value) in identity.headers_for(url) {
            let parsed = HeaderName::try_from(name).map_err(|_| unsendable(name))?;
            let mut value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| unsendable(name))?;
            value.set_sensitive(true);
            headers.append(parsed, value);
        }
        for (name, value) in [
            (USER_AGENT, identity.user_agent.as_deref().unwrap_or(DEFAULT_USER_AGENT)),
            (ACCEPT, ACCEPTED),
            (ACCEPT_LANGUAGE, identity.lang.as_deref().unwrap_or("en-US,en;q=0.9")),
        ] {
            let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| unsendable(name.as_str()))?;
            headers.entry(name).or_insert(value);
        }
        let stored = lock(&self.jar).pairs_for(url, identity);
        if !stored.is_empty() {
            let joined = identity.cookie_header(url, &stored.join("; "));
            let mut joined = HeaderValue::from_bytes(joined.as_bytes()).map_err(|_| unsendable("Cookie"))?;
            joined.set_sensitive(true);
            headers.insert(COOKIE, joined);
        }
        Ok(headers)
    }
}

impl Jar {
    /// Longer paths come first, as RFC 6265 has it: of two cookies with one name, a server reads the first.
    fn pairs_for(&mut self, url: &Url, identity: &Identity) -> Vec<String> {
        self.seed(url.host_str().unwrap_or_default(), identity);
        let mut cookies = self.store.matches(url);
        cookies.sort_by_key(|cookie| (Reverse(cookie.path.len()), cookie.name()));
        cookies.iter().map(|cookie| format!("{}={}", cookie.name(), cookie.value())).collect()
    }

    fn seed(&mut self, host: &str, identity: &Identity) {
        let Self { store, seeded } = self;
        if identity.cookies.is_empty() || seeded.contains(host) {
            return;
        }
        // A cookie that an earlier host shares is in the jar already, and the site may have changed it since.
        let cookies = identity.cookies.iter().filter(|cookie| cookie.is_for(host) && !cookie.is_expired());
        for cookie in cookies.filter(|cookie| !seeded.iter().any(|earlier| cookie.is_for(earlier))) {
            let mut text = format!("{}={}; Path={}", cookie.name, cookie.value, cookie.path);
            if !cookie.host_only {
                text += &format!("; Domain={}", cookie.domain);
            }
            if cookie.secure {
                text += "; Secure";
            }
            if let Ok(url) = Url::parse(&format!("https://{host}/")) {
                _ = store.parse(&text, &url);
            }
        }
        seeded.insert(host.to_owned());
    }
}

fn unsendable(name: &str) -> Error {
    Error::new(ErrorKind::Usage, format!("the header {name:?} holds a character that HTTP does not allow"))
}
