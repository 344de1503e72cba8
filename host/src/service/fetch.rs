//! `POST /v1/fetch`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::queue::Place;
use super::{Reason, Refusal, Service};
use crate::event::{Event, Steps};
use crate::{ErrorKind, FetchResult, Options, Overrides, compute};

pub const MAX_REQUEST: usize = 1 << 20;
const REQUEST_TIME: Duration = Duration::from_secs(30);
/// Steps that a slow reader may fall behind by. Further ones are left out; the result never is.
const STEPS_KEPT: usize = 1024;

/// Fetch a page whole
///
/// A page that could not be had is a result too, with `error` set. With `Accept: text/event-stream`, the answer is
/// `log` and `progress` events and then one `result`, or a `refusal` in place of a 429. Hanging up cancels the fetch.
#[utoipa::path(post, path = "/v1/fetch", request_body = Overrides, responses(
    (status = 200, description = "The fetch ran; `complete` and `error` say how it went",
        content((FetchResult = "application/json"), ("text/event-stream"))),
    (status = 400, description = "The body is not a JSON object", body = Refusal),
    (status = 403, description = "The URL's address is not public, or a web page sent the request", body = Trouble),
    (status = 408, description = "The body took more than 30 seconds to arrive", body = Refusal),
    (status = 413, description = "The body is over 1 MiB", body = Refusal),
    (status = 415, description = "The content type is not application/json", body = Refusal),
    (status = 422, description = "The URL or an option is wrong, or over a ceiling", body = Trouble),
    (status = 429, description = "Too many fetches are pending, or too many answers unread", body = Refusal, headers(("Retry-After" = u32))),
    (status = 503, description = "The service is shutting down", body = Refusal, headers(("Retry-After" = u32))),
))]
pub async fn fetch(State(service): State<Arc<Service>>, headers: HeaderMap, body: Body) -> Result<Response, Refusal> {
    let (url, overrides) = read(&headers, body).await?;
    let (options, warnings) = service.ceilings.resolve(overrides)?;
    let place = service.queue.join()?;
    let job = Job { service, url, options, warnings };
    let wants_events = media_types(&headers, ACCEPT.as_str()).any(|media| media == "text/event-stream");
    if wants_events { Ok(with_events(job, place)) } else { at_once(job, place).await }
}

/// A refusal, or the result of a fetch that could not begin. Both have `error`.
#[derive(serde::Serialize, utoipa::ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes answers")]
pub enum Trouble {
    Refused(Refusal),
    Failed(Box<FetchResult>),
}

fn media_types(headers: &HeaderMap, name: &str) -> impl Iterator<Item = String> {
    let list = headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    list.split(',').map(|entry| entry.split(';').next().unwrap_or_default().trim().to_ascii_lowercase())
}

async fn read(headers: &HeaderMap, body: Body) -> Result<(String, Overrides), Refusal> {
    // A page can post a form or plain text anywhere, but JSON only after a preflight, which is never granted.
    if !media_types(headers, CONTENT_TYPE.as_str()).eq(["application/json"]) {
        return Err(Refusal::new(Reason::MediaType, "send JSON, with `Content-Type: application/json`"));
    }
    let malformed = |cause: String| {
        Refusal::new(Reason::Malformed, format!(r#"{cause}; send an object like {{"url": "https://example.com"}}"#))
    };
    let bytes = match tokio::time::timeout(REQUEST_TIME, Limited::new(body, MAX_REQUEST).collect()).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            return Err(Refusal::new(Reason::TooLarge, "the request is over the limit of 1 MiB"));
        }
        Ok(Err(error)) => return Err(malformed(error.to_string())),
        Err(_) => return Err(Refusal::new(Reason::SlowRequest, "the request's body did not arrive in 30 seconds")),
    };
    let mut fields: serde_json::Map<_, _> =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| malformed(error.to_string()))?;
    let Some(Value::String(url)) = fields.remove("url") else {
        return Err(Refusal::new(Reason::Usage, "url: expected the page's URL, as a string"));
    };
    Ok((url, Overrides::read(fields.into())?))
}

struct Job {
    service: Arc<Service>,
    url: String,
    options: Options,
    warnings: Vec<String>,
}

impl Job {
    /// The status to answer with, and the result as JSON.
    async fn run(self, place: &mut Place) -> Result<(StatusCode, String), Refusal> {
        let watch = self.service.metrics.watch();
        let mut result = self.service.loader.fetch(&self.url, &self.options).await;
        watch.finish(&result);
        result.warnings.extend(self.warnings);
        let status = match result.error.as_ref().map(|error| error.kind) {
            Some(ErrorKind::InvalidUrl) => StatusCode::UNPROCESSABLE_ENTITY,
            Some(ErrorKind::Forbidden) => StatusCode::FORBIDDEN,
            _ => StatusCode::OK,
        };
        let size = result.bytes().map_or(0, <[u8]>::len);
        let json = compute(size, move || serde_json::to_string(&result).expect("a result is JSON")).await;
        place.hold(json.len())?;
        Ok((status, json))
    }
}

async fn at_once(job: Job, mut place: Place) -> Result<Response, Refusal> {
    struct Held {
        json: String,
        _place: Place,
    }
    impl AsRef<[u8]> for Held {
        fn as_ref(&self) -> &[u8] {
            self.json.as_bytes()
        }
    }
    let (status, json) = job.run(&mut place).await?;
    let body = Bytes::from_owner(Held { json, _place: place });
    Ok((status, [(CONTENT_TYPE, "application/json")], body).into_response())
}

fn with_events(mut job: Job, mut place: Place) -> Response {
    let (sender, receiver) = mpsc::channel(STEPS_KEPT);
    let steps = sender.downgrade();
    job.options.steps = Steps::logging(move |event| {
        let name = if matches!(event, Event::Log { .. }) { "log" } else { "progress" };
        if let (Some(steps), Ok(event)) = (steps.upgrade(), sse::Event::default().event(name).json_data(event)) {
            _ = steps.try_send((event, None));
        }
    });
    // A task of its own, so that a slow reader does not hold up the page. It ends when the stream is dropped.
    let mut task = JoinSet::new();
    task.spawn(async move {
        let (name, json) = match job.run(&mut place).await {
            Ok((_, json)) => ("result", json),
            Err(refusal) => ("refusal", json!(refusal).to_string()),
        };
        let last = sse::Event::default().event(name).data(json);
        _ = sender.send((last, Some(place))).await;
    });
    // The place comes with the last event, and is given up when hyper, having sent that, asks for another.
    let events = stream::unfold((receiver, task, None::<Place>), async |(mut receiver, task, place)| {
        let (event, place) = if place.is_some() { None } else { receiver.recv().await }?;
        Some((Ok::<_, Infallible>(event), (receiver, task, place)))
    });
    // nginx would otherwise hold the events back until the end.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}
