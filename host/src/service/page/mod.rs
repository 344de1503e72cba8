//! The page at `/`, where a person tries a URL.

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::routing::get;

/// The preview is a sandboxed `srcdoc` frame, which inherits this: a fetched page keeps its inline styles, and can
/// neither run a script nor make the operator's browser request anything elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("style.css")),
    ("/page/main.mjs", SCRIPT, include_str!("main.mjs")),
    ("/page/dom.mjs", SCRIPT, include_str!("dom.mjs")),
    ("/page/timeline.mjs", SCRIPT, include_str!("timeline.mjs")),
    ("/page/result.mjs", SCRIPT, include_str!("result.mjs")),
];
const SCRIPT: &str = "text/javascript; charset=utf-8";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, media, text)| {
        router.route(path, get(([(CONTENT_TYPE, media), (CONTENT_SECURITY_POLICY, POLICY)], text)))
    })
}
