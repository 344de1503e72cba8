//! `GET /openapi.json`: made from the handlers and types, with this service's own defaults and ceilings.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::{Service, fetch, health, metrics, recipes};

#[derive(OpenApi)]
#[openapi(paths(fetch::fetch, recipes::list, recipes::show, recipes::delete, health::healthz, metrics::metrics))]
struct Api;

pub async fn document(State(service): State<Arc<Service>>) -> Json<Value> {
    let mut document = json!(Api::openapi());
    let request = &mut document["components"]["schemas"]["FetchRequest"];
    request["required"] = json!(["url"]);
    request["properties"]["url"] = json!({ "type": "string", "description": "The page; https:// may be left out." });
    for (name, default, ceiling) in service.ceilings.numbers() {
        request["properties"][name]["default"] = number(default);
        request["properties"][name]["maximum"] = number(ceiling);
    }
    if service.token.is_some() {
        document["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
        document["security"] = json!([{ "token": [] }]);
        let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
        let operations = paths.filter_map(Value::as_object_mut).flat_map(|path| path.values_mut());
        for operation in operations.filter(|operation| operation.get("security").is_none()) {
            operation["responses"]["401"] = json!({
                "description": "The token is missing or wrong",
                "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Refusal" } } },
            });
        }
    }
    Json(document)
}

/// A generated client would send `50.0` for a count.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as u64) } else { json!(value) }
}
