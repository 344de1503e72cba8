//! What one tier brought, judged in the same way for every tier.

use domloader_core::dom::Document;
use domloader_core::outcome::{Act, Refusal, Shortfall, StopReason};
use domloader_core::output::{self, Content};
use domloader_core::triage::{self, Block, Inventory};
use hyper::StatusCode;
use url::Url;

use crate::http::Body;
use crate::{FetchResult, Tier};

/// How an answer fails to be the page that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Blocked(Block),
    SignIn,
    ErrorStatus,
    /// It has scripts, and nothing to read.
    Empty,
}

pub(super) struct Yield {
    pub tier: Tier,
    pub final_url: Url,
    pub status: u16,
    pub content_type: String,
    pub body: Body,
    /// About how many bytes it is.
    pub weight: usize,
    pub fault: Option<Fault>,
    pub shortfall: Option<Shortfall>,
    pub acts: Vec<Act>,
    pub pages: u32,
    pub abandoned: Vec<String>,
    pub refused: Vec<Refusal>,
    pub replayed: bool,
    pub reacts_to_scroll: bool,
    pub assumed_static: bool,
    pub screenshot: Option<Vec<u8>>,
}

impl Yield {
    pub fn new(tier: Tier, final_url: Url, status: u16, content_type: String, body: Body, weight: usize) -> Self {
        Self {
            tier,
            final_url,
            status,
            content_type,
            body,
            weight,
            fault: None,
            shortfall: None,
            acts: Vec::new(),
            pages: 1,
            abandoned: Vec::new(),
            refused: Vec::new(),
            replayed: false,
            reacts_to_scroll: false,
            assumed_static: false,
            screenshot: None,
        }
    }

    pub fn document(&self) -> Option<&Document> {
        match &self.body {
            Body::Page(document) => Some(document),
            _ => None,
        }
    }

    /// Marks a block, a sign-in page, an error page or an empty one as what it is.
    pub fn judged(mut self, asked: &Url) -> Self {
        self.fault = self.find_fault(asked);
        let status = StatusCode::from_u16(self.status).map_or(self.status.to_string(), |status| status.to_string());
        let session = "--cookies or --cdp brings your own session";
        let (reason, detail) = match self.fault {
            None => return self,
            Some(Fault::Empty) if self.shortfall.is_some() => return self,
            Some(Fault::Empty) => {
                (StopReason::LoadFailed, "the page is empty, and its scripts have not filled it".into())
            }
            Some(Fault::ErrorStatus) => (StopReason::LoadFailed, format!("{} answered {status}", self.final_url)),
            Some(Fault::SignIn) => (StopReason::Blocked, format!("the site asks you to sign in; {session}")),
            Some(Fault::Blocked(Block::Challenge)) => {
                (StopReason::Blocked, format!("the site shows a check for robots ({status}); {session}"))
            }
            Some(Fault::Blocked(Block::Refused)) => {
                (StopReason::Blocked, format!("the site refused {} ({status})", self.final_url))
            }
        };
        self.shortfall = Some(Shortfall::new(reason, detail));
        self
    }

    fn find_fault(&self, asked: &Url) -> Option<Fault> {
        let document = self.document();
        if self.status == 401 || document.is_some_and(|page| triage::is_sign_in(asked, &self.final_url, page)) {
            return Some(Fault::SignIn);
        }
        let block = document.map_or_else(|| triage::refusal(self.status), |page| triage::block(self.status, page));
        let error = || (self.status >= 300).then_some(Fault::ErrorStatus);
        block
            .map(Fault::Blocked)
            .or_else(error)
            .or_else(|| document.is_some_and(triage::is_shell).then_some(Fault::Empty))
    }

    /// Marks what HTTP brought as partial, where the browser that was to check it fell short.
    pub fn unchecked(self, browser: Option<&Shortfall>) -> Self {
        let explain = |Shortfall { reason, detail }: &Shortfall| {
            Shortfall::new(*reason, format!("this is the page without its scripts: {detail}"))
        };
        Self { shortfall: self.shortfall.or_else(|| browser.map(explain)), ..self }
    }

    /// Whether it holds text or images that HTTP did not bring. `before` is none where HTTP brought no good page.
    pub fn adds_to(&self, before: Option<&Inventory>) -> bool {
        self.fault.is_some()
            || before.zip(self.document()).is_none_or(|(before, document)| before.lacks_some_of(document))
    }

    /// Whether a run was cut short with less than HTTP had brought.
    pub fn is_behind(&self, before: Option<&Inventory>) -> bool {
        self.shortfall.is_some() && before.is_some_and(|before| before.size() > self.size()) && !self.adds_to(before)
    }

    /// The better of this and what a later tier brought.
    pub fn or_better(self, later: Self) -> Self {
        let rank = |one: &Self| {
            let standing = match one.fault {
                None => 2,
                Some(Fault::Empty) => 0,
                Some(_) => 1,
            };
            (standing, one.shortfall.is_none(), if one.fault.is_none() { one.size() } else { 0 })
        };
        if rank(&later) >= rank(&self) { later } else { self }
    }

    fn size(&self) -> usize {
        self.document().map_or(self.weight, |document| Inventory::of(document).size())
    }

    pub fn into_result(self, content: Content) -> FetchResult {
        let (content, html, body) = match self.body {
            Body::Page(document) => (Some(content), Some(output::render(&document, content)), None),
            Body::Text(text) => (None, Some(text), None),
            Body::Binary(bytes) => (None, None, Some(bytes)),
        };
        FetchResult {
            final_url: Some(self.final_url.into()),
            status: Some(self.status),
            content_type: Some(self.content_type),
            tier: Some(self.tier),
            complete: self.shortfall.is_none(),
            stop_reason: Some(self.shortfall.as_ref().map_or(StopReason::Exhausted, |shortfall| shortfall.reason)),
            detail: self.shortfall.map(|shortfall| shortfall.detail),
            acts: self.acts,
            pages: self.pages,
            abandoned: self.abandoned,
            refused: self.refused,
            replayed: self.replayed,
            assumed_static: self.assumed_static,
            screenshot: self.screenshot,
            content,
            html,
            body,
            ..FetchResult::default()
        }
    }
}
