//! An answer other than the one that was asked for.

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Error, ErrorKind};

/// Has the shape of a failed fetch, so that a client looks for trouble in one place.
#[derive(Serialize, ToSchema)]
pub struct Refusal {
    #[schema(inline)]
    error: Cause,
}

#[derive(Serialize, ToSchema)]
struct Cause {
    kind: Reason,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Malformed,
    Unauthorized,
    CrossSite,
    NotFound,
    Method,
    SlowRequest,
    TooLarge,
    MediaType,
    Usage,
    Busy,
    Io,
    Draining,
}

impl Refusal {
    pub fn new(kind: Reason, message: impl Into<String>) -> Self {
        Self { error: Cause { kind, message: message.into() } }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(if error.kind == ErrorKind::Usage { Reason::Usage } else { Reason::Io }, error.message)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, header) = match self.error.kind {
            Reason::Malformed => (StatusCode::BAD_REQUEST, None),
            Reason::Unauthorized => (StatusCode::UNAUTHORIZED, Some((WWW_AUTHENTICATE, "Bearer"))),
            Reason::CrossSite => (StatusCode::FORBIDDEN, None),
            Reason::NotFound => (StatusCode::NOT_FOUND, None),
            Reason::Method => (StatusCode::METHOD_NOT_ALLOWED, None),
            Reason::SlowRequest => (StatusCode::REQUEST_TIMEOUT, None),
            Reason::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            Reason::MediaType => (StatusCode::UNSUPPORTED_MEDIA_TYPE, None),
            Reason::Usage => (StatusCode::UNPROCESSABLE_ENTITY, None),
            Reason::Busy => (StatusCode::TOO_MANY_REQUESTS, Some((RETRY_AFTER, "1"))),
            Reason::Io => (StatusCode::INTERNAL_SERVER_ERROR, None),
            Reason::Draining => (StatusCode::SERVICE_UNAVAILABLE, Some((RETRY_AFTER, "5"))),
        };
        (status, header.map(|(name, value)| [(name, HeaderValue::from_static(value))]), Json(self)).into_response()
    }
}
