//! What a visit leaves behind in its tab and its context, which decides what the next may have of them.

use std::collections::{HashMap, HashSet};

use url::{Origin, Url};

/// Pages and their data are always asked for again, so that each fetch gets what the server says to it, and says now.
pub const NEVER_SHARED: [&str; 3] = ["Document", "XHR", "Fetch"];

#[derive(Default)]
pub struct Traces {
    /// The origins of its documents. Each may have a `sessionStorage` in the tab.
    pub origins: HashSet<Origin>,
    /// The addresses of its documents and data, unless they never change.
    pub cached: HashSet<String>,
    /// The requests under way that are no GET. One of them may outlive its page, and set a cookie.
    pub posts: HashSet<String>,
    /// Requests that said who asks, and those whose answer the cache may keep although it is private.
    with_credentials: HashSet<String>,
    private: HashSet<String>,
    /// It has left something that no wipe removes: a worker that outlives its page, or a password that Chrome keeps.
    pub is_lasting: bool,
}

impl Traces {
    pub fn sent(&mut self, request: &str, kind: &str, method: &str, url: &str) {
        if method != "GET" {
            self.posts.insert(request.into());
        } else if NEVER_SHARED.contains(&kind) {
            self.cached.insert(url.into());
        }
        if kind == "Document" {
            self.origins.extend(Url::parse(url).ok().map(|url| url.origin()));
        }
    }

    pub fn sent_headers(&mut self, request: String, headers: &HashMap<String, String>) {
        let is_credential =
            |name: &String| ["cookie", "authorization"].iter().any(|known| name.eq_ignore_ascii_case(known));
        if headers.keys().any(is_credential) {
            self.with_credentials.insert(request);
        }
    }

    pub fn received(&mut self, request: &str, kind: &str, url: &str, status: u16, cache_control: &str) {
        let has = |wanted: &str| cache_control.split(',').any(|part| part.trim().eq_ignore_ascii_case(wanted));
        self.is_lasting |= status == 401;
        if !NEVER_SHARED.contains(&kind) {
            let is_kept = !["no-store", "no-cache", "max-age=0"].into_iter().any(has);
            self.private.extend((has("private") && is_kept).then(|| request.to_owned()));
        } else if has("immutable") && !has("private") && kind != "Document" {
            self.cached.remove(url);
        }
    }

    /// Whether a wipe leaves nothing that tells one fetch of another.
    pub fn can_be_wiped(&self) -> bool {
        !self.is_lasting && self.posts.is_empty() && self.private.is_disjoint(&self.with_credentials)
    }
}
