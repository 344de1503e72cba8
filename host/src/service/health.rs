//! `GET /healthz`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use tokio::sync::Mutex;
use utoipa::ToSchema;

use super::Service;
use crate::{Error, Loader, joined};

/// A check costs a tab, and anyone may ask for one.
const GOOD_FOR: Duration = Duration::from_secs(10);
const BAD_FOR: Duration = Duration::from_secs(1);

type Finding = Result<String, Error>;

/// The latest finding on Chrome, and when it runs out.
#[derive(Default)]
pub struct Monitor(Arc<Mutex<Option<(Finding, Instant)>>>);

impl Monitor {
    pub async fn chrome(&self, loader: &Loader) -> Finding {
        let mut latest = self.0.clone().lock_owned().await;
        if let Some((finding, _)) = latest.as_ref().filter(|(_, expiry)| *expiry > Instant::now()) {
            return finding.clone();
        }
        let loader = loader.clone();
        // It goes on if the prober hangs up, or one less patient than Chrome's start would never get an answer.
        let check = tokio::spawn(async move {
            let finding = loader.check_chrome().await;
            *latest = Some((finding.clone(), Instant::now() + if finding.is_ok() { GOOD_FOR } else { BAD_FOR }));
            finding
        });
        joined(check.await).await
    }
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    #[schema(inline)]
    status: Status,
    version: &'static str,
    /// Chrome's name and version.
    chrome: Option<String>,
    /// Why Chrome does not work.
    error: Option<Error>,
    needs_token: bool,
}

#[derive(PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    NoChrome,
    Draining,
}

/// Check that the service and its Chrome work
#[utoipa::path(get, path = "/healthz", security(()), responses(
    (status = 200, description = "Chrome opened a tab within the last ten seconds, or is not needed", body = Health),
    (status = 503, description = "Chrome does not work, or the service is shutting down", body = Health),
))]
pub async fn healthz(State(service): State<Arc<Service>>) -> (StatusCode, Json<Health>) {
    let (status, chrome, error) = if service.queue.load().is_draining {
        (Status::Draining, None, None)
    } else {
        match service.chrome().await.transpose() {
            Ok(chrome) => (Status::Ok, chrome, None),
            Err(error) => (Status::NoChrome, None, Some(error)),
        }
    };
    let code = if status == Status::Ok { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let needs_token = service.token.is_some();
    (code, Json(Health { status, version: env!("CARGO_PKG_VERSION"), chrome, error, needs_token }))
}
