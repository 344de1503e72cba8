//! The host's half of a run as a WASM module, for the extension and the npm package.
//!
//! It only exposes `domloader-core`. Values cross as JSON, and `extension/conductor.js` does the I/O.

mod backstop;
mod page;
mod recipe;
mod session;

use domloader_core::tuning::{Skip, Tuning};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

/// The default caps, as JSON.
#[wasm_bindgen(js_name = defaultTuning)]
pub fn default_tuning() -> String {
    to_json(&Tuning::DEFAULT)
}

/// The value of a tuning's `skip` for these names of kinds, as JSON.
#[wasm_bindgen(js_name = skipOf)]
pub fn skip_of(names: &str) -> Result<String, JsError> {
    Ok(to_json(&names.parse::<Skip>().map_err(|cause| JsError::new(&cause))?))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_throw()
}

/// The variant of an enum that results and recipes store under `name`.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, JsError> {
    Ok(serde_json::from_value(name.into())?)
}
