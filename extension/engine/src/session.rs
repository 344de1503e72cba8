//! One frame's run.

use domloader_core::journal::{self, Next};
use domloader_core::outcome::StopReason;
use domloader_core::protocol::{Brief, ToAgent, ToHost};
use domloader_core::recipe::Plan;
use serde_json::json;
use url::Url;
use wasm_bindgen::prelude::*;

use crate::page::Page;
use crate::{named, to_json};

/// Methods that return a step give `{tell}` with a message for the agent, `{ask}` with a question for the host,
/// `{finish}`, or `{}`.
#[wasm_bindgen]
pub struct Journal(journal::Journal);

#[wasm_bindgen]
impl Journal {
    /// `plan` is what `Recipe.planFor` gave, if there is a recipe. `pace` is `{concurrency, rate}`, each optional.
    #[wasm_bindgen(constructor)]
    pub fn new(
        tuning: &str,
        plan: Option<String>,
        has_pointer: bool,
        pace: &str,
        time_ms: f64,
    ) -> Result<Journal, JsError> {
        let plan: Option<Plan> = plan.as_deref().map(serde_json::from_str).transpose()?;
        // Without a pointer, what brought nothing elsewhere cannot be told from what ignores us.
        let plan = plan.map(|plan| if has_pointer { plan } else { Plan { duds: Vec::new(), ..plan } });
        let brief = Brief {
            tuning: serde_json::from_str(tuning)?,
            plan,
            lacks_pointer: !has_pointer,
            is_borrowed: true,
            shares_workers: true,
            pace: Some(serde_json::from_str(pace)?),
            time_ms: Some(time_ms as u32),
            ..Brief::default()
        };
        Ok(Self(journal::Journal::new(brief)))
    }

    /// A document has an agent. Returns a step.
    pub fn arrive(&mut self, url: &str, status: u16) -> String {
        step(self.0.arrive(url, status))
    }

    /// Takes a message from the agent. Returns a step.
    pub fn record(&mut self, message: &str) -> String {
        step(self.0.record(serde_json::from_str(message).unwrap_or_else(|error| ToHost::Failed(error.to_string()))))
    }

    /// The journal for a frame of this document, unless there are too many.
    #[wasm_bindgen(js_name = forFrame)]
    pub fn for_frame(&mut self, mission: &str) -> Result<Option<Journal>, JsError> {
        Ok(self.0.for_frame(named(mission)?).map(Self))
    }

    /// Takes in a frame's run. Returns a step.
    #[wasm_bindgen(js_name = addFrame)]
    pub fn add_frame(&mut self, frame: Journal) -> String {
        step(Next::Tell(ToAgent::Answer(self.0.add_frame(frame.0))))
    }

    #[wasm_bindgen(js_name = fallShort)]
    pub fn fall_short(&mut self, reason: &str, detail: &str) -> Result<(), JsError> {
        self.0.fall_short(named::<StopReason>(reason)?, detail);
        Ok(())
    }

    /// Whether the agent let a navigation through, and its document has yet to come.
    #[wasm_bindgen(js_name = isLeaving)]
    pub fn is_leaving(&self) -> bool {
        self.0.is_leaving()
    }

    #[wasm_bindgen(js_name = isPaging)]
    pub fn is_paging(&self) -> bool {
        self.0.is_paging()
    }

    /// `{step, rows, pages}`.
    pub fn progress(&self) -> String {
        json!({ "step": self.0.step(), "rows": self.0.rows(), "pages": self.0.pages() }).to_string()
    }

    /// Ends the run. `url` and `status` are those of the page itself, which a request for `asked` led to.
    pub fn finish(self, asked: &str, url: &str, status: u16) -> Result<Page, JsError> {
        let asked = Url::parse(asked)?;
        Ok(Page::new(self.0.rows(), self.0.finish(), &asked, Url::parse(url).unwrap_or(asked.clone()), status))
    }
}

fn step(next: Next) -> String {
    match next {
        Next::Nothing | Next::Log(_) => "{}".into(),
        Next::Tell(message) => format!(r#"{{"tell":{}}}"#, to_json(&message)),
        Next::Answer(question) => json!({ "ask": question }).to_string(),
        Next::Finish => json!({ "finish": true }).to_string(),
    }
}
