//! The HTTP service: a thin layer over one [`Loader`].
//!
//! A request passes `access`, and a fetch takes a place in the `queue` and stays under the `ceilings`.

mod access;
mod ceilings;
mod connections;
mod fetch;
mod health;
mod mcp;
mod metrics;
mod openapi;
mod page;
mod queue;
mod recipes;
mod refusal;

use std::sync::Arc;

use axum::routing::{delete, get, post};
use axum::{Router, middleware};
pub use ceilings::{Ceiling, Ceilings};
use refusal::{Reason, Refusal};
use tokio::net::TcpListener;

use crate::{Error, Loader};

pub struct Config {
    /// Give it a [`Guard`](crate::Guard) unless every caller may reach this machine's own network.
    pub loader: Loader,
    pub ceilings: Ceilings,
    /// What callers send as `Authorization: Bearer`. Without one, only requests addressed to loopback are answered.
    pub token: Option<String>,
    /// Fetches under way or waiting at once.
    pub max_pending: u32,
    /// Bytes of answers that may wait for their clients to read them.
    pub max_unsent: usize,
}

pub struct Service {
    loader: Loader,
    ceilings: Ceilings,
    token: Option<String>,
    queue: queue::Queue,
    health: health::Monitor,
    metrics: metrics::Metrics,
}

impl Service {
    pub fn new(Config { loader, ceilings, token, max_pending, max_unsent }: Config) -> Arc<Self> {
        let (queue, health) = (queue::Queue::new(max_pending, max_unsent), health::Monitor::default());
        Arc::new(Self { loader, ceilings, token, queue, health, metrics: metrics::Metrics::new(max_pending) })
    }

    /// Chrome's name and version, or why it does not work. None when no fetch may use it.
    pub async fn chrome(&self) -> Option<Result<String, Error>> {
        if self.ceilings.allow_chrome() { Some(self.health.chrome(&self.loader).await) } else { None }
    }

    /// Serves until `stop` resolves and every fetch that was accepted has been answered.
    pub async fn serve(self: Arc<Self>, listener: TcpListener, stop: impl Future<Output = ()>) {
        let drained = async {
            stop.await;
            self.queue.drain().await;
        };
        connections::serve(listener, self.clone().router(), drained).await;
    }

    fn router(self: Arc<Self>) -> Router {
        let private = Router::new()
            .route("/v1/fetch", post(fetch::fetch))
            .route("/v1/recipes", get(recipes::list))
            .route("/v1/recipes/{domain}", delete(recipes::delete).get(recipes::show))
            .route("/metrics", get(metrics::metrics))
            .route_service("/mcp", mcp::endpoint(self.clone()))
            .route_layer(middleware::from_fn_with_state(self.clone(), access::require_token));
        Router::new()
            .route("/healthz", get(health::healthz))
            .route("/openapi.json", get(openapi::document))
            .merge(page::routes())
            .merge(private)
            .fallback(async || Refusal::new(Reason::NotFound, "there is no such route; /openapi.json lists them"))
            .method_not_allowed_fallback(async || Refusal::new(Reason::Method, "the Allow header lists the methods"))
            .layer(middleware::from_fn_with_state(self.clone(), access::screen))
            .with_state(self)
    }
}
