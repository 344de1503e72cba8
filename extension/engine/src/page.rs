//! What a run came to.

use domloader_core::journal::Record;
use domloader_core::outcome::{Shortfall, StopReason};
use domloader_core::output;
use domloader_core::triage::{self, Block};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::named;

#[wasm_bindgen]
pub struct Page {
    record: Record,
    rows: u32,
    url: String,
    status: u16,
}

impl Page {
    pub fn new(rows: u32, mut record: Record, url: &str, status: u16) -> Self {
        record.shortfall = match (fault(&record, status), record.shortfall.take()) {
            (Some(fault), _) if fault.reason == StopReason::Blocked => Some(fault),
            (fault, shortfall) => shortfall.or(fault),
        };
        Self { record, rows, url: url.into(), status }
    }
}

#[wasm_bindgen]
impl Page {
    /// The verdict as JSON, under the names that the command line's results have.
    pub fn summary(&self) -> String {
        let Record { document, shortfall, acts, pages, abandoned, refused, .. } = &self.record;
        let title = document.as_ref().and_then(|document| document.root.find(&|element| element.tag == "title"));
        json!({
            "final_url": self.url,
            "status": self.status,
            "title": title.map(|title| title.text().trim().to_owned()).unwrap_or_default(),
            "has_document": document.is_some(),
            "complete": shortfall.is_none(),
            "stop_reason": shortfall.as_ref().map_or(StopReason::Exhausted, |shortfall| shortfall.reason),
            "detail": shortfall.as_ref().map(|shortfall| &shortfall.detail),
            "acts": acts,
            "rows": self.rows,
            "pages": pages,
            "abandoned": abandoned,
            "refused": refused,
        })
        .to_string()
    }

    /// The document as `html`, `clean` or `markdown`; empty if there is none.
    pub fn render(&self, content: &str) -> Result<String, JsError> {
        let content = named(content)?;
        Ok(self.record.document.as_ref().map(|document| output::render(document, content)).unwrap_or_default())
    }
}

/// How the document fails to be a page at all.
fn fault(record: &Record, status: u16) -> Option<Shortfall> {
    let failed = |detail: &str| Some(Shortfall::new(StopReason::LoadFailed, detail));
    let Some(document) = &record.document else { return failed("nothing could be read") };
    match triage::block(status, document) {
        Some(Block::Challenge) => Some(Shortfall::new(StopReason::Blocked, "the site shows a check for robots")),
        Some(Block::Refused) => Some(Shortfall::new(StopReason::Blocked, "the site refused to show the page")),
        None if status >= 400 => failed(&format!("the site answered {status}")),
        None if record.ending.needs_consent => {
            Some(Shortfall::new(StopReason::Obstacle, "the page stayed empty after its cookies were refused"))
        }
        None if triage::is_shell(document) => failed("the page is empty, and its scripts have not filled it"),
        None => None,
    }
}
