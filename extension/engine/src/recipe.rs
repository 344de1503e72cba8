//! Recipe files, the same that the command line reads.

use domloader_core::outcome::Act;
use domloader_core::recipe::{self, Target};
use domloader_core::site;
use url::Url;
use wasm_bindgen::prelude::*;

use crate::{named, to_json};

#[wasm_bindgen]
pub struct Recipe(recipe::Recipe);

#[wasm_bindgen]
impl Recipe {
    pub fn parse(text: &str) -> Result<Recipe, JsError> {
        Ok(Self(recipe::Recipe::parse(text)?))
    }

    /// One without acts. Times are in RFC 3339.
    pub fn empty(domain: &str, now: &str) -> Recipe {
        Self(recipe::Recipe::new(domain, now))
    }

    /// The domain whose recipe serves `url`.
    #[wasm_bindgen(js_name = domainOf)]
    pub fn domain_of(url: &str) -> Result<String, JsError> {
        Ok(site::domain(&Url::parse(url)?))
    }

    pub fn domain(&self) -> String {
        self.0.domain().into()
    }

    #[wasm_bindgen(js_name = fileName)]
    pub fn file_name(&self) -> String {
        format!("a3node_{}.json", site::file_stem(self.0.domain()))
    }

    pub fn text(&self) -> String {
        self.0.to_json()
    }

    /// The acts for the domain's first kind of page, as JSON.
    pub fn acts(&self) -> String {
        to_json(&self.0.acts())
    }

    /// What to try first at `url`, as JSON.
    #[wasm_bindgen(js_name = planFor)]
    pub fn plan_for(&self, url: &str) -> Result<String, JsError> {
        Ok(to_json(&self.0.plan_for(&Url::parse(url)?)))
    }

    /// Adds that at `url`, the control that `target` names is of this `kind`.
    pub fn teach(&mut self, url: &str, kind: &str, target: &str, now: &str) -> Result<(), JsError> {
        let (url, target): (_, Target) = (Url::parse(url)?, serde_json::from_str(target)?);
        let act = Act { kind: named(kind)?, cycles: 1, target: Some(target), rows: 0 };
        let mut plan = self.0.plan_for(&url);
        // First, so that it outranks whatever the control was taught to be before.
        plan.acts.retain(|known| known.target != act.target);
        plan.acts.insert(0, act);
        self.0.record(&url, &plan, false, now);
        Ok(())
    }
}
