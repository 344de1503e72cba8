//! One run in one tab.

use std::iter;

use domloader_core::protocol::{Brief, ToHost};
use domloader_core::recipe::Plan;
use domloader_core::rules::Rules;
use domloader_core::session::{self, Event, FrameEvent};
use serde_json::json;
use url::Url;
use wasm_bindgen::prelude::*;

use crate::page::Page;
use crate::to_json;

/// Each method that takes the time, in milliseconds since the run began, returns a list of commands as JSON.
#[wasm_bindgen]
pub struct Session(session::Session);

#[wasm_bindgen]
impl Session {
    /// `plan` is what `Recipe.planFor` gave, if there is a recipe. `pace` is `{concurrency, rate}`, each optional.
    #[wasm_bindgen(constructor)]
    pub fn new(
        tuning: &str,
        plan: Option<String>,
        has_pointer: bool,
        pace: &str,
        time_ms: f64,
    ) -> Result<Session, JsError> {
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
        Ok(Self(session::Session::new(brief)))
    }

    #[wasm_bindgen(js_name = heartbeatMs)]
    pub fn heartbeat_ms() -> u32 {
        session::HEARTBEAT_MS as u32
    }

    pub fn handle(&mut self, now: f64, event: &str) -> Result<String, JsError> {
        Ok(self.commands_after(now, serde_json::from_str(event)?))
    }

    /// Takes a message as the agent wrote it. One that cannot be read ends only its own frame.
    pub fn hear(&mut self, now: f64, depth: usize, message: &str) -> String {
        let message = serde_json::from_str(message).unwrap_or_else(|error| ToHost::Failed(error.to_string()));
        self.commands_after(now, Event::Frame(depth, FrameEvent::Message(message)))
    }

    /// Apart from `handle`, since JSON has no infinite deadline.
    pub fn tick(&mut self, now: f64, deadline: f64) -> String {
        self.commands_after(now, Event::Tick { deadline })
    }

    fn commands_after(&mut self, now: f64, event: Event) -> String {
        self.0.handle(now, event);
        to_json(&iter::from_fn(|| self.0.next_command()).collect::<Vec<_>>())
    }

    /// `{step, rows, pages, elapsedMs, isHidden}`.
    pub fn progress(&self) -> String {
        let session::Progress { step, rows, pages } = self.0.progress();
        let (elapsed, is_hidden) = (self.0.elapsed_ms(), self.0.is_hidden());
        json!({ "step": step, "rows": rows, "pages": pages, "elapsedMs": elapsed, "isHidden": is_hidden }).to_string()
    }

    /// Ends the run. `asked` is the URL that was asked for.
    pub fn finish(self, asked: &str) -> Result<Page, JsError> {
        let (asked, (url, status)) = (Url::parse(asked)?, self.0.page().unwrap_or(("", 200)));
        let url = Url::parse(url).unwrap_or(asked.clone());
        // These hosts take no rule file.
        Ok(Page::new(self.0.progress().rows, self.0.finish(), &asked, url, status, &Rules::default()))
    }
}
