//! A tab's requests and answers: what the run has to hear of them, and what the backstop does.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use domloader_core::effects::{Channel, Request};
use serde::Deserialize;
use serde_json::Value;

use super::backstop::Backstop;
use super::cdp::Session;
use super::documents::Documents;
use super::intercept::{MEDIA_PIECES, Paused, Response};
use super::tab::Tab;
use super::tab_event::TabEvent;
use super::traces::Traces;
use crate::http::{retry_delay, too_large};

pub struct Traffic {
    backstop: Arc<Backstop>,
    /// How many pieces of each sound or film have been asked for.
    media: HashMap<String, u32>,
    pub traces: Traces,
    /// What earlier visits may have left in the cache.
    cached: Arc<HashSet<String>>,
    documents: Documents,
    max_body: usize,
    /// The documents under way, by their requests.
    arriving: HashMap<String, Arriving>,
    is_for_intranet: bool,
    /// The page came from an address that is not public.
    is_local: bool,
    /// It came through us, which makes Chrome forget that.
    is_rewritten: bool,
}

#[derive(Default)]
struct Arriving {
    frame: String,
    url: String,
    bytes: usize,
    /// It is from a public address, and this Chrome would let it call local ones.
    is_barred: bool,
    is_let_in: bool,
}

impl Traffic {
    pub fn new(backstop: Arc<Backstop>, documents: Documents, max_body: usize, tab: &Tab) -> Self {
        let (media, traces, arriving) = Default::default();
        Self {
            backstop,
            media,
            traces,
            cached: tab.cached.clone(),
            documents,
            max_body,
            arriving,
            is_for_intranet: tab.launch().is_for_intranet,
            is_local: false,
            is_rewritten: false,
        }
    }

    pub fn paused(&mut self, mut paused: Paused, session: Session, main_frame: &str) {
        let frame = paused.frame_id.clone();
        if !paused.is_outgoing() {
            if let Some(arriving) = paused.network_id.as_ref().and_then(|request| self.arriving.get_mut(request)) {
                if arriving.is_barred {
                    return self.documents.refuse(paused, &session);
                }
                arriving.is_let_in = true;
            }
            let is_the_page = frame == main_frame && !self.backstop.has_acted();
            let is_rewritten = self.documents.resolve(paused, session, is_the_page);
            if frame == main_frame {
                self.is_rewritten = is_rewritten;
            }
            return;
        }
        paused.must_reload = self.cached.contains(paused.url());
        let pieces = paused.media().map(|url| self.media.entry(url.into()).and_modify(|n| *n += 1).or_insert(1));
        if pieces.is_none_or(|pieces| *pieces <= MEDIA_PIECES) {
            self.backstop.check(session, paused, frame == main_frame);
        }
    }

    /// Chrome has the headers of an answer, and knows from where. A page that is public must not run unchecked.
    pub fn located(&mut self, Located { request_id, space }: Located, main_frame: &str) -> Option<TabEvent> {
        let is_local = matches!(space.as_str(), "Local" | "Loopback" | "Private");
        let arriving = self.arriving.get_mut(&request_id)?;
        let is_the_page = arriving.frame == main_frame;
        if is_the_page {
            self.is_local = is_local;
        }
        arriving.is_barred = self.is_for_intranet && !is_local;
        (arriving.is_barred && (is_the_page || arriving.is_let_in))
            .then(|| TabEvent::LeftIntranet(arriving.url.clone()))
    }

    pub fn grew(&mut self, Grown { request_id, data_length }: Grown) -> Option<TabEvent> {
        let arriving = self.arriving.get_mut(&request_id)?;
        arriving.bytes += data_length;
        let Arriving { frame, url, .. } =
            (arriving.bytes > self.max_body).then(|| self.arriving.remove(&request_id))??;
        Some(TabEvent::TooLarge { frame, error: too_large(&url, self.max_body) })
    }

    pub fn failed(&mut self, failed: &Value) -> Option<TabEvent> {
        let cause =
            failed["corsErrorStatus"]["corsError"].as_str().or(failed["errorText"].as_str()).unwrap_or_default();
        if self.is_local && self.is_rewritten && (cause.contains("LocalNetwork") || cause.contains("LOCAL_NETWORK")) {
            return Some(TabEvent::ShutOutOfIntranet);
        }
        Some(self.ended(failed["requestId"].as_str()?.into()))
    }

    /// `worker_of` is the frame of the worker that sends it, if one does.
    pub fn sent(&mut self, sent: &Value, worker_of: Option<&String>, main_frame: &str) -> Option<TabEvent> {
        let text = |value: &Value| value.as_str().map(String::from);
        let (request, url) = (text(&sent["requestId"])?, text(&sent["request"]["url"])?);
        let (kind, is_scripts) = (sent["type"].as_str()?, sent["initiator"]["type"] == "script");
        self.traces.sent(&request, kind, sent["request"]["method"].as_str()?, &url);
        if matches!(kind, "XHR" | "Fetch" | "EventSource") || kind == "Script" && is_scripts {
            let (channel, method) = (Channel::of_resource(kind, false), text(&sent["request"]["method"])?);
            self.backstop.note_request(&Request { channel, method, url: url.clone(), ..Request::default() });
        }
        let frame = worker_of.cloned().or_else(|| text(&sent["frameId"]))?;
        if kind == "Document" {
            self.arriving
                .insert(request.clone(), Arriving { frame: frame.clone(), url: url.clone(), ..Arriving::default() });
        }
        match kind {
            "EventSource" => None,
            _ if worker_of.is_some() => Some(TabEvent::WorkerAsked { frame, request, url }),
            "Script" if sent["loaderId"] != "" => {
                let may_block = sent["initiator"]["type"] == "parser" && sent["request"]["initialPriority"] != "Low";
                Some(TabEvent::ScriptAsked { frame, request, url, may_block })
            }
            "Document" | "XHR" | "Fetch" if frame != main_frame => Some(TabEvent::FrameAsked { frame, request, url }),
            _ => None,
        }
    }

    pub fn received(&mut self, Received { request_id, kind, frame_id, response }: Received) -> Option<TabEvent> {
        let header = |wanted: &str| {
            response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.clone())
        };
        let cache_control = header("cache-control").unwrap_or_default();
        self.traces.received(&request_id, &kind, &response.url, response.status, &cache_control);
        if matches!(response.status, 429 | 500..) && super::traces::NEVER_SHARED.contains(&kind.as_str()) {
            self.backstop.note_strain();
        }
        let delay = header("retry-after").filter(|_| matches!(response.status, 429 | 503));
        if let Some((delay, url)) = delay.as_deref().and_then(retry_delay).zip(response.url.parse().ok()) {
            self.backstop.pause(&url, kind == "Document" || !self.traces.posts.contains(&request_id), delay);
        }
        self.backstop.answered(&request_id);
        let frame = frame_id.filter(|_| kind == "Document" && response.from_service_worker)?;
        let response = Response::new(response.url.clone(), Some(request_id), response.status, &header);
        Some(TabEvent::Answered { frame, response: Response { is_from_worker: true, ..response } })
    }

    pub fn ended(&mut self, request: String) -> TabEvent {
        self.backstop.answered(&request);
        self.traces.posts.remove(&request);
        self.arriving.remove(&request);
        TabEvent::RequestEnded(request)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Received {
    request_id: String,
    #[serde(rename = "type")]
    kind: String,
    frame_id: Option<String>,
    response: Headers,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Headers {
    url: String,
    status: u16,
    headers: HashMap<String, String>,
    #[serde(default)]
    from_service_worker: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Located {
    request_id: String,
    #[serde(rename = "resourceIPAddressSpace")]
    space: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grown {
    request_id: String,
    data_length: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SentHeaders {
    pub request_id: String,
    pub headers: HashMap<String, String>,
}
