//! The answers to a tab's navigations: shown as they are, shown under a policy that lets the agent in, or taken as files.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    ContinueRequestParams, FailRequestParams, FulfillRequestParams, HeaderEntry, TakeResponseBodyAsStreamParams,
    TakeResponseBodyAsStreamReturns,
};
use chromiumoxide_cdp::cdp::browser_protocol::io::{CloseParams, ReadParams, ReadReturns};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use domloader_core::outcome::StopReason;
use domloader_core::verdict::Lead;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};

use super::cdp::{Session, command};
use super::intercept::{Paused, Response};
use super::tab_event::TabEvent;
use super::{Files, Visit, csp};
use crate::clock::Clock;
use crate::{Error, http};

/// The least and the most that is asked for at once. Chrome hands over only whole pieces until a body ends, so they
/// start small and grow with it.
const PIECE: (usize, usize) = (512, 4 << 20);

pub struct Documents {
    files: Files,
    max_body: usize,
    clock: Arc<Clock>,
    run: mpsc::UnboundedSender<TabEvent>,
    downloads: JoinSet<()>,
}

impl Documents {
    pub fn new(visit: &Visit, run: mpsc::UnboundedSender<TabEvent>) -> Self {
        Self {
            files: visit.files,
            max_body: visit.max_body,
            clock: visit.clock.clone(),
            run,
            downloads: JoinSet::new(),
        }
    }

    /// `is_the_page`: it was not one of our acts or a frame that asked for it. Says whether it is rewritten.
    pub fn resolve(&mut self, paused: Paused, session: Session, is_the_page: bool) -> bool {
        let Some(response) = paused.response() else {
            session.post(ContinueRequestParams::new(paused.request_id));
            return false;
        };
        let relaxed = csp::headers_allowing_wasm(&paused.response_headers);
        let (request, frame) = (paused.request_id, paused.frame_id);
        let download = Download { session, request, frame, run: self.run.clone(), max_body: self.max_body };
        let is_file = !response.is_shown && response.status != 0;
        while self.downloads.try_join_next().is_some() {}
        if is_file && is_the_page && self.files == Files::Taken {
            self.downloads.spawn(download.take(response, self.clock.deadline()));
        } else if is_file {
            download.report(response);
            download.abort();
        } else if let Some(headers) = relaxed {
            download.report(response.clone());
            // What has come of a page that is still arriving needs the time to be shown.
            let until = Instant::now() + self.clock.remaining() * 2 / 3;
            self.downloads.spawn(download.show(response, headers, until));
            return true;
        } else {
            download.report(response);
            download.session.post(ContinueRequestParams::new(download.request));
        }
        false
    }

    /// The run hears of it as of a document that got no answer.
    pub fn refuse(&self, paused: Paused, session: &Session) {
        self.run.send(TabEvent::Answered { frame: paused.frame_id, response: Response::default() }).ok();
        session.post(FailRequestParams::new(paused.request_id, ErrorReason::Failed));
    }
}

/// A paused answer whose body passes through here.
struct Download {
    session: Session,
    request: String,
    frame: String,
    run: mpsc::UnboundedSender<TabEvent>,
    max_body: usize,
}

impl Download {
    fn report(&self, response: Response) {
        self.run.send(TabEvent::Answered { frame: self.frame.clone(), response }).ok();
    }

    fn abort(&self) {
        self.session.post(FailRequestParams::new(self.request.clone(), ErrorReason::Aborted));
    }

    async fn take(self, response: Response, until: Instant) {
        let file = self.body(&response, until).await;
        self.report(Response { file, ..response });
        self.abort();
    }

    /// Chrome has parsed the policy by now, and only a whole new response makes it do so again.
    async fn show(self, response: Response, headers: Vec<HeaderEntry>, until: Instant) {
        let Some(body) = self.body(&response, until).await else {
            return self.session.post(FailRequestParams::new(self.request, ErrorReason::Failed));
        };
        self.session.post(command!(FulfillRequestParams, {
            "requestId": self.request, "responseCode": response.status, "responsePhrase": "OK",
            "responseHeaders": headers, "body": STANDARD.encode(body),
        }));
    }

    /// As much as comes in time. The run hears why that is not all.
    async fn body(&self, Response { url, status, .. }: &Response, until: Instant) -> Option<Vec<u8>> {
        let mut body = Vec::new();
        let event = match timeout_at(until, self.read(&mut body)).await {
            Ok(Ok(())) if body.len() > self.max_body => {
                TabEvent::TooLarge { frame: self.frame.clone(), error: http::too_large(url, self.max_body) }
            }
            Ok(Ok(())) => return Some(body),
            _ if matches!(status, 204 | 205) => return Some(body),
            Ok(Err(_)) => TabEvent::Cut(Lead::new(StopReason::LoadFailed, format!("{url} broke off"))),
            Err(_) => TabEvent::Cut(Lead::new(StopReason::Timeout, format!("{url} was still arriving"))),
        };
        self.run.send(event).ok();
        (1..=self.max_body).contains(&body.len()).then_some(body)
    }

    async fn read(&self, body: &mut Vec<u8>) -> Result<(), Error> {
        let taking = TakeResponseBodyAsStreamParams::new(self.request.clone());
        let TakeResponseBodyAsStreamReturns { stream } = self.session.ask(taking).await?;
        while body.len() <= self.max_body {
            let size = (body.len() / 4).clamp(PIECE.0, PIECE.1) as i64;
            let piece: ReadReturns =
                self.session.ask(ReadParams { size: Some(size), ..ReadParams::new(stream.clone()) }).await?;
            match piece.base64_encoded {
                Some(true) => STANDARD.decode_vec(&piece.data, body).unwrap_or_default(),
                _ => body.extend_from_slice(piece.data.as_bytes()),
            }
            if piece.eof {
                break;
            }
        }
        self.session.post(CloseParams::new(stream));
        Ok(())
    }
}
