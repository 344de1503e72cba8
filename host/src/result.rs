//! What a fetch returns.

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use domloader_core::outcome::{Act, Refusal, StopReason};
use domloader_core::output::{Content, ListSummary, Metadata};
use domloader_core::verdict::Lead;
use serde::{Serialize, Serializer};

use crate::{Error, Tier};

/// A page and an honest word on whether it is whole, or the reason that there is none.
#[derive(Clone, Debug, Default, Serialize, utoipa::ToSchema)]
pub struct FetchResult {
    /// As it was asked for, less any user name and password.
    pub url: String,
    pub final_url: Option<String>,
    pub status: Option<u16>,
    pub content_type: Option<String>,
    pub tier: Option<Tier>,
    /// True only when no lead is open.
    pub complete: bool,
    pub stop_reason: Option<StopReason>,
    /// For a partial result, one sentence on what was left or what failed.
    pub detail: Option<String>,
    /// Every sign of more content that is left unexplained. The first gives `stop_reason` and `detail`.
    pub leads: Vec<Lead>,
    /// Set only when there is no page to return.
    pub error: Option<Error>,
    pub acts: Vec<Act>,
    pub pages: u32,
    /// Requests of the page that hung and were given up on.
    pub abandoned: Vec<String>,
    /// Requests that were not let out, since they might have changed something on the server.
    pub refused: Vec<Refusal>,
    /// Whether a recipe guided the run.
    pub replayed: bool,
    /// The page has scripts, and was not checked in a browser because its template needed none before.
    pub assumed_static: bool,
    pub warnings: Vec<String>,
    pub elapsed_ms: u64,
    #[serde(flatten)]
    pub metadata: Metadata,
    /// The lists that the page has, if rows were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<ListSummary>,
    /// The list that was taken, as a record for each row.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<std::collections::BTreeMap<String, String>>>)]
    pub rows: Option<Vec<serde_json::Map<String, serde_json::Value>>>,
    /// The form of `html`; none when the answer was not a web page.
    pub content: Option<Content>,
    /// The page, or the text of an answer such as JSON.
    pub html: Option<String>,
    /// The bytes of an answer that is no web page, unless they are `html` in UTF-8.
    #[serde(rename = "body_base64", serialize_with = "base64", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, content_encoding = "base64")]
    pub body: Option<Vec<u8>>,
    /// A PNG, if one was asked for and a browser was used.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

impl FetchResult {
    pub fn failed(url: impl Into<String>, error: Error) -> Self {
        Self { url: url.into(), error: Some(error), ..Self::default() }
    }

    /// YAML that says where Markdown came from, when, and whether it is whole. A JSON value is valid YAML.
    pub(crate) fn front_matter(&self) -> String {
        let Metadata { title, author, published, .. } = &self.metadata;
        let fields = serde_json::json!({
            "url": self.final_url, "title": title, "author": author, "published": published,
            "fetched_at": crate::state::now(), "complete": self.complete, "stop_reason": self.stop_reason, "detail": self.detail,
        });
        let stated = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        format!("---\n{}---\n\n", stated.map(|(name, value)| format!("{name}: {value}\n")).collect::<String>())
    }

    /// What is to be saved: a page in its form, and anything else as it came.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.body.as_deref().or(self.html.as_deref().map(str::as_bytes))
    }
}

fn base64<S: Serializer>(body: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&Base64Display::new(body.as_deref().unwrap_or_default(), &STANDARD))
}
