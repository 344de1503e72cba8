//! The routes that pages draw their data from. `docs/testing.md` lists them.

use std::convert::Infallible;
use std::future::pending;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Query;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::sleep;

pub(crate) fn routes() -> Router {
    const IMAGE: &str =
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><path d="M0 0h4v3H0" fill="teal"/></svg>"#;
    let download = [(CONTENT_TYPE, "application/zip"), (CONTENT_DISPOSITION, "attachment; filename=catalogue.zip")];
    Router::new()
        .route("/api/rows", any(batch))
        .route("/api/batch", any(batch))
        .route("/api/silence", get(silence))
        .route("/api/lines", get(lines))
        .route("/api/events", get(events))
        .route("/api/socket", get(socket))
        .route("/api/ok", any(async || Json(json!({}))))
        .route("/api/hang", any(pending::<()>))
        .route("/api/download", get((download, "PK")))
        .route("/img/{*name}", get(([(CONTENT_TYPE, "image/svg+xml")], IMAGE)))
        .route("/trap/{*name}", any(Html("<!doctype html><title>Trap</title><h1>The trap was sprung</h1>")))
}

/// An item of the endless catalogue. Only `id` holds digits, so that a test can read it back from a row's text.
#[derive(Serialize)]
pub(crate) struct Row {
    id: usize,
    name: String,
    note: String,
}

pub(crate) fn row(id: usize) -> Row {
    const STUFF: [&str; 7] = ["Amber", "Birch", "Copper", "Delft", "Enamel", "Flint", "Granite"];
    const THING: [&str; 11] =
        ["lantern", "kettle", "stool", "vase", "tray", "mirror", "clock", "bowl", "easel", "jug", "compass"];
    const TOWN: [&str; 5] = ["Porto", "Ghent", "Kyoto", "Tartu", "Oaxaca"];
    Row {
        id,
        name: format!("{} {}", STUFF[id % STUFF.len()], THING[id % THING.len()]),
        note: format!("Made by hand in {} and finished with oil and wax.", TOWN[id % TOWN.len()]),
    }
}

/// Which rows a request asks for.
#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
struct Window {
    from: usize,
    count: usize,
    total: usize,
    /// A batch that starts at or after this row answers 500.
    fail_from: usize,
    /// Milliseconds before each row of a stream, or each answer on a socket.
    gap: u64,
}

impl Default for Window {
    fn default() -> Self {
        Self { from: 1, count: 10, total: 30, fail_from: usize::MAX, gap: 0 }
    }
}

impl Window {
    fn rows(self) -> impl Iterator<Item = Row> {
        (self.from..=self.total).take(self.count).map(row)
    }

    fn batch(self) -> Value {
        let next = Some(self.from + self.count).filter(|&next| next <= self.total);
        json!({ "rows": self.rows().collect::<Vec<_>>(), "next": next, "total": self.total })
    }

    fn trickle(self) -> impl Stream<Item = String> {
        stream::iter(self.rows()).then(move |row| async move {
            sleep(Duration::from_millis(self.gap)).await;
            json!(row).to_string()
        })
    }
}

async fn batch(Query(window): Query<Window>) -> Response {
    if window.from >= window.fail_from {
        return (StatusCode::INTERNAL_SERVER_ERROR, Json(json!({ "error": "database is down" }))).into_response();
    }
    Json(window.batch()).into_response()
}

/// A second of sound: a WAV file of 8,000 one-byte samples.
async fn silence() -> impl IntoResponse {
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0";
    let parts: [&[u8]; 6] = [b"RIFF", &8036u32.to_le_bytes(), format, b"data", &8000u32.to_le_bytes(), &[128; 8000]];
    ([(CONTENT_TYPE, "audio/wav")], parts.concat())
}

/// A row of JSON per line, in a body that ends.
async fn lines(Query(window): Query<Window>) -> impl IntoResponse {
    let body = Body::from_stream(window.trickle().map(|row| Ok::<_, Infallible>(row + "\n")));
    ([(CONTENT_TYPE, "application/x-ndjson")], body)
}

/// A row per server-sent event, on a stream that then stays open.
async fn events(Query(window): Query<Window>) -> impl IntoResponse {
    Sse::new(window.trickle().map(|row| Ok::<_, Infallible>(Event::default().data(row))).chain(stream::pending()))
}

/// Answers each message, a row number, with the batch that starts there.
async fn socket(Query(window): Query<Window>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |mut socket| {
        while let Some(Ok(Message::Text(text))) = socket.recv().await {
            sleep(Duration::from_millis(window.gap)).await;
            let batch = Window { from: text.parse().expect("a row number"), ..window }.batch();
            _ = socket.send(Message::text(batch.to_string())).await;
        }
    })
}
