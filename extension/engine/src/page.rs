//! What a run came to.

use domloader_core::journal::Record;
use domloader_core::outcome::StopReason;
use domloader_core::output::{Extract, Extracted};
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

    /// The document as `html`, `clean`, `markdown` or `csv`, with its metadata and any rows, as JSON. `extract` is JSON too.
    pub fn extract(&self, content: &str, extract: &str) -> Result<String, JsError> {
        let (content, extract) = (named(content)?, read_extract(extract)?);
        let document = self.record.document.clone().ok_or_else(|| JsError::new("nothing could be read"))?;
        let extracted = extract.from(document, &self.record.acts, content, &Rules::default());
        let Extracted { text, metadata, table, lists } = extracted.map_err(|lack| JsError::new(&lack))?;
        let records = table
            .and_then(Result::ok)
            .filter(|_| extract.rows || extract.list.is_some())
            .map(|table| table.into_records());
        Ok(json!({ "html": text, "metadata": metadata, "records": records, "lists": lists }).to_string())
    }
}

/// Fails on options that `Page::extract` would not take.
#[wasm_bindgen(js_name = checkExtract)]
pub fn check_extract(json: &str) -> Result<(), JsError> {
    read_extract(json).map(drop)
}

fn read_extract(json: &str) -> Result<Extract, JsError> {
    let extract: Extract = serde_json::from_str(json)?;
    extract.check().map(|()| extract).map_err(|fault| JsError::new(&fault))
}
