//! What a run came to.

use domloader_core::journal::Record;
use domloader_core::outcome::StopReason;
use domloader_core::output;
use domloader_core::rules::Rules;
use domloader_core::verdict::{Lead, Verdict};
use serde_json::json;
use url::Url;
use wasm_bindgen::prelude::*;

use crate::named;

#[wasm_bindgen]
pub struct Page {
    record: Record,
    rows: u32,
    url: Url,
    status: u16,
}

impl Page {
    pub fn new(rows: u32, mut record: Record, asked: &Url, url: Url, status: u16, rules: &Rules) -> Self {
        if record.document.is_none() {
            record.ledger.open(Lead::new(StopReason::LoadFailed, "nothing could be read"));
        } else if record.ending.needs_consent {
            record.ledger.open(Lead::new(StopReason::Obstacle, "the page stayed empty after its cookies were refused"));
        }
        record.ledger.check_answer(asked, &url, status, record.document.as_ref(), rules);
        Self { record, rows, url, status }
    }
}

#[wasm_bindgen]
impl Page {
    /// The verdict as JSON, under the names that the command line's results have.
    pub fn summary(&self) -> String {
        let Record { document, ledger, acts, pages, abandoned, refused, .. } = &self.record;
        let Verdict { complete, stop_reason, detail, leads } = ledger.verdict(&self.url);
        let title = document.as_ref().and_then(|document| document.root.find(&|element| element.tag == "title"));
        json!({
            "final_url": self.url.as_str(),
            "status": self.status,
            "title": title.map(|title| title.text().trim().to_owned()).unwrap_or_default(),
            "has_document": document.is_some(),
            "complete": complete,
            "stop_reason": stop_reason,
            "detail": detail,
            "leads": leads,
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
