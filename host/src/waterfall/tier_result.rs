//! What one tier brought, and which of two tiers brought more.

use domloader_core::dom::Document;
use domloader_core::outcome::{Act, Refusal};
use domloader_core::output::{Content, Extracted};
use domloader_core::rules::Rules;
use domloader_core::triage::Inventory;
use domloader_core::verdict::{Fault, Ledger, Verdict};
use url::Url;

use crate::http::Body;
use crate::{Error, ErrorKind, FetchResult, Options, Tier};

pub(super) struct TierResult {
    pub tier: Tier,
    pub final_url: Url,
    pub status: u16,
    pub content_type: String,
    pub body: Body,
    /// About how many bytes it is.
    pub weight: usize,
    pub ledger: Ledger,
    pub acts: Vec<Act>,
    pub pages: u32,
    pub abandoned: Vec<String>,
    pub refused: Vec<Refusal>,
    pub replayed: bool,
    /// Its scripts asked for data, made a frame or reacted to scrolling, so they may add to another page of its kind.
    pub is_dynamic: bool,
    pub assumed_static: bool,
    pub screenshot: Option<Vec<u8>>,
}

impl TierResult {
    pub fn new(tier: Tier, final_url: Url, status: u16, content_type: String, body: Body, weight: usize) -> Self {
        Self {
            tier,
            final_url,
            status,
            content_type,
            body,
            weight,
            ledger: Ledger::default(),
            acts: Vec::new(),
            pages: 1,
            abandoned: Vec::new(),
            refused: Vec::new(),
            replayed: false,
            is_dynamic: false,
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

    pub fn fault(&self) -> Option<Fault> {
        self.ledger.fault()
    }

    /// Marks a block, a sign-in page, an error page or an empty one as what it is.
    pub fn judged(mut self, asked: &Url, rules: &Rules) -> Self {
        let document = self.document().cloned();
        self.ledger.check_answer(asked, &self.final_url, self.status, document.as_ref(), rules);
        self
    }

    /// What HTTP brought, with the leads of the browser that was to check it.
    pub fn unchecked(mut self, browser: &Ledger) -> Self {
        self.ledger.absorb(browser, "this is the page without its scripts: ");
        self
    }

    /// Whether it holds text or images that HTTP did not bring. `before` is none where HTTP brought no good page.
    pub fn adds_to(&self, before: Option<&Inventory>) -> bool {
        self.fault().is_some()
            || before.zip(self.document()).is_none_or(|(before, document)| before.lacks_some_of(document))
    }

    /// Whether it has less than HTTP had brought: it was cut short, or its scripts took rows away.
    pub fn is_behind(&self, before: Option<&Inventory>) -> bool {
        let Some((before, document)) = before.zip(self.document()) else { return false };
        let was_cut_short = || !self.ledger.is_clear() && before.size() > self.size() && !self.adds_to(Some(before));
        before.has_rows_missing_from(document) || was_cut_short()
    }

    /// The better of this and what a later tier brought. No verdict makes up for rows that the other has.
    pub fn or_better(self, later: Self, rules: &Rules) -> Self {
        let has_more = |one: &Self, other: &Self| {
            one.document()
                .zip(other.document())
                .is_some_and(|(one, other)| Inventory::of(one, rules).has_rows_missing_from(other))
        };
        let rank = |one: &Self, other: &Self| match one.fault() {
            None => (2, has_more(one, other), one.ledger.is_clear(), one.size()),
            Some(Fault::Empty) => (0, false, false, 0),
            Some(_) => (1, false, false, 0),
        };
        if rank(&later, &self) >= rank(&self, &later) { later } else { self }
    }

    pub fn size(&self) -> usize {
        self.document().map_or(self.weight, Inventory::size_of)
    }

    pub fn into_result(self, options: &Options, rules: &Rules) -> FetchResult {
        let Verdict { complete, stop_reason, detail, leads } = self.ledger.verdict(&self.final_url);
        let result = FetchResult {
            final_url: Some(self.final_url.into()),
            status: Some(self.status),
            content_type: Some(self.content_type),
            tier: Some(self.tier),
            complete,
            stop_reason: Some(stop_reason),
            detail,
            leads,
            acts: self.acts,
            pages: self.pages,
            abandoned: self.abandoned,
            refused: self.refused,
            replayed: self.replayed,
            assumed_static: self.assumed_static,
            screenshot: self.screenshot,
            ..FetchResult::default()
        };
        match self.body {
            Body::Page(document) => with_page(result, document, options, rules),
            Body::File { bytes, text } if text.as_ref().is_some_and(|text| text.as_bytes() == bytes) => {
                FetchResult { html: text, ..result }
            }
            Body::File { bytes, text } => FetchResult { html: text, body: Some(bytes), ..result },
        }
    }
}

fn with_page(mut result: FetchResult, document: Document, options: &Options, rules: &Rules) -> FetchResult {
    let Extracted { mut text, metadata, table, lists } =
        match options.extract.from(document, &result.acts, options.content, rules) {
            Ok(extracted) => extracted,
            Err(lack) => {
                // A block or an error page is the better explanation.
                let message = result.detail.iter().fold(lack, |lack, detail| format!("{lack}, and {detail}"));
                return FetchResult { complete: false, error: Some(Error::new(ErrorKind::NoMatch, message)), ..result };
            }
        };
    (result.metadata, result.lists) = (metadata, lists);
    match table {
        Some(Ok(table)) if options.extract.rows || options.content != Content::Csv => {
            result.rows = Some(table.into_records())
        }
        Some(Err(lack)) => result.warnings.push(lack),
        _ => {}
    }
    if options.front_matter && options.content == Content::Markdown {
        text.insert_str(0, &result.front_matter());
    }
    FetchResult { content: Some(options.content), html: Some(text), ..result }
}
