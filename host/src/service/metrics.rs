//! `GET /metrics`. No label holds a URL or a domain: they would be unbounded, and may be private.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

use super::Service;
use crate::{FetchResult, StopReason, Tier};

const BUCKETS: [f64; 13] = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0];

type Label = (&'static str, &'static str);

pub struct Metrics {
    registry: Registry,
    responses: Family<[(&'static str, u16); 1], Counter>,
    fetches: Family<[Label; 3], Counter>,
    durations: Family<[Label; 1], Histogram>,
    cancelled: Counter,
    pending: Gauge,
    unsent: Gauge,
}

impl Metrics {
    pub fn new(max_pending: u32) -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("domloader"),
            responses: Family::default(),
            fetches: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
            cancelled: Counter::default(),
            pending: Gauge::default(),
            unsent: Gauge::default(),
        };
        let Self { registry, responses, fetches, durations, cancelled, pending, unsent } = &mut metrics;
        registry.register("responses", "Answers by HTTP status", responses.clone());
        registry.register("fetches", "Finished fetches", fetches.clone());
        registry.register_with_unit(
            "fetch_duration",
            "A fetch's time, waits included",
            Unit::Seconds,
            durations.clone(),
        );
        registry.register("fetches_cancelled", "Fetches whose client hung up", cancelled.clone());
        registry.register("pending", "Fetches under way, waiting or being sent", pending.clone());
        registry.register_with_unit("unsent", "Answers that clients have yet to read", Unit::Bytes, unsent.clone());
        registry.register("max_pending", "The most fetches that may be pending", ConstGauge::new(max_pending));
        metrics
    }

    pub fn answered(&self, status: StatusCode) {
        self.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    pub fn watch(&self) -> Watch<'_> {
        Watch(Some(self))
    }
}

/// Counts a fetch as cancelled if it is dropped unfinished.
pub struct Watch<'a>(Option<&'a Metrics>);

impl Watch<'_> {
    pub fn finish(mut self, result: &FetchResult) {
        let Some(metrics) = self.0.take() else { return };
        let tier = ("tier", result.tier.map_or("none", Tier::name));
        let stop_reason = result.stop_reason.map_or("none", StopReason::name);
        let (outcome, reason) = match &result.error {
            Some(error) => ("failed", error.kind.name()),
            None => (if result.complete { "complete" } else { "partial" }, stop_reason),
        };
        metrics.fetches.get_or_create(&[tier, ("outcome", outcome), ("reason", reason)]).inc();
        metrics.durations.get_or_create(&[tier]).observe(Duration::from_millis(result.elapsed_ms).as_secs_f64());
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if let Some(metrics) = self.0 {
            metrics.cancelled.inc();
        }
    }
}

/// Read the metrics, for Prometheus
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text"),
))]
pub async fn metrics(State(service): State<Arc<Service>>) -> impl IntoResponse {
    let load = service.queue.load();
    service.metrics.pending.set(load.pending.into());
    service.metrics.unsent.set(load.unsent as i64);
    let mut text = String::new();
    encode(&mut text, &service.metrics.registry).expect("a string takes any text");
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}
