//! A web site on loopback that belongs to one test.

use std::future::IntoFuture;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, Method};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::serve::ListenerExt;
use axum::{Router, routing};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::runtime::{Builder, Runtime};

use crate::{api, pages};

/// One request, as the site saw it.
#[derive(Clone, Debug)]
pub struct Hit {
    pub method: Method,
    /// The path and query.
    pub target: String,
    pub headers: HeaderMap,
    pub at: Instant,
}

/// What the handlers share with the test.
#[derive(Default)]
pub(crate) struct Shared {
    hits: Mutex<Vec<Hit>>,
    /// Variables that every template sees.
    pub(crate) variables: Mutex<Map<String, Value>>,
}

/// Serves `tests/pages` and the helper routes at two addresses, which a browser takes for unrelated sites.
/// It stops when dropped.
pub struct Site {
    address: SocketAddr,
    other: SocketAddr,
    shared: Arc<Shared>,
    _runtime: Runtime,
}

impl Site {
    pub fn new() -> Self {
        Self::with(Router::new())
    }

    /// A site that tries `routes` before the pages and helpers.
    pub fn with(routes: Router) -> Self {
        let shared = Arc::<Shared>::default();
        let trap_socket = routing::get(trap_socket).with_state(shared.clone());
        let standard = api::routes()
            .route("/api/trap-socket", trap_socket)
            .fallback(routing::any(pages::serve).with_state(shared.clone()));
        let app = routes.fallback_service(standard).layer(middleware::from_fn_with_state(shared.clone(), record));
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("a runtime");
        let [address, other] = [(); 2].map(|()| listen(&runtime, app.clone()));
        let site = Self { address, other, shared, _runtime: runtime };
        site.set("origin", format!("http://{address}")).set("other", format!("http://{other}"));
        site
    }

    /// The full URL of `path`, which may leave out its first slash.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{}", self.address, path.trim_start_matches('/'))
    }

    /// The same at the second address.
    pub fn other_url(&self, path: &str) -> String {
        format!("http://{}/{}", self.other, path.trim_start_matches('/'))
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The name under which state files know this site.
    pub fn domain(&self) -> String {
        self.address.ip().to_string()
    }

    /// Sets a template variable, so that a page can change between two visits.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> &Self {
        self.shared.variables.lock().unwrap().insert(name.into(), value.into());
        self
    }

    /// The requests so far, at both addresses, whose path and query start with `prefix`.
    pub fn hits(&self, prefix: &str) -> Vec<Hit> {
        self.shared.hits.lock().unwrap().iter().filter(|hit| hit.target.starts_with(prefix)).cloned().collect()
    }

    /// The times between those requests.
    pub fn gaps(&self, prefix: &str) -> Vec<Duration> {
        self.hits(prefix).windows(2).map(|pair| pair[1].at - pair[0].at).collect()
    }

    /// Asserts that nothing under `/trap/` was requested.
    #[track_caller]
    pub fn unharmed(&self) {
        let sprung: Vec<_> = self.hits("/trap/").iter().map(|hit| format!("{} {}", hit.method, hit.target)).collect();
        assert!(sprung.is_empty(), "traps were sprung: {sprung:?}");
    }
}

impl Default for Site {
    fn default() -> Self {
        Self::new()
    }
}

/// Serves `app` at an address of its own, since cookies and state files ignore the port.
fn listen(runtime: &Runtime, app: Router) -> SocketAddr {
    static NEXT: AtomicU16 = AtomicU16::new(1);
    let [high, low] = NEXT.fetch_add(1, Ordering::Relaxed).to_be_bytes();
    let listener = TcpListener::bind((Ipv4Addr::new(127, high + 1, low, 1), 0)).expect("a free loopback port");
    let address = listener.local_addr().unwrap();
    listener.set_nonblocking(true).unwrap();
    let _entered = runtime.enter();
    let listener = tokio::net::TcpListener::from_std(listener).unwrap().tap_io(|stream| _ = stream.set_nodelay(true));
    runtime.spawn(axum::serve(listener, app).into_future());
    address
}

#[derive(Deserialize)]
struct Delay {
    delay: u64,
}

/// Logs a request, and holds it for its `?delay=MILLISECONDS`.
async fn record(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    shared.hits.lock().unwrap().push(Hit {
        method: request.method().clone(),
        target: request.uri().path_and_query().map(ToString::to_string).unwrap_or_default(),
        headers: request.headers().clone(),
        at: Instant::now(),
    });
    if let Ok(Query(Delay { delay })) = Query::try_from_uri(request.uri()) {
        tokio::time::sleep(Duration::from_millis(delay)).await;
    }
    next.run(request).await
}

/// A socket on which any message springs a trap.
async fn trap_socket(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |mut socket| {
        while let Some(Ok(Message::Text(text))) = socket.recv().await {
            let (target, at) = (format!("/trap/socket {text}"), Instant::now());
            shared.hits.lock().unwrap().push(Hit { method: Method::GET, target, headers: HeaderMap::new(), at });
        }
    })
}
