//! Serves the files under `tests/pages`, and `node_modules` under its own name.
//!
//! An `.html` file is a Jinja template. It sees `method`, `query`, `form`, `cookies`, the site's variables and
//! `rows(first, last)`, and may `{% set %}` a `status` and a map of `headers`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use minijinja::value::Serde;
use minijinja::{Environment, Value, path_loader};
use serde_json::json;
use url::form_urlencoded;

use crate::api::row;
use crate::site::Shared;

const PAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/pages");
const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_loader(path_loader(PAGES));
    templates.add_function("rows", |first: usize, last: usize| {
        Value::from(Serde((first..=last).map(row).collect::<Vec<_>>()))
    });
    templates
});

pub(crate) async fn serve(State(shared): State<Arc<Shared>>, request: Parts, body: String) -> Response {
    let name = request.uri.path().trim_start_matches('/');
    let file = Path::new(if name.starts_with("node_modules/") { PROJECT } else { PAGES }).join(name);
    assert!(file.exists() || !name.starts_with("node_modules/"), "{name} is missing: run `npm ci`");
    if name.contains("..") || !file.is_file() {
        return (StatusCode::NOT_FOUND, Html("<!doctype html><title>Not found</title><h1>Not found</h1>"))
            .into_response();
    }
    let content_type = match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => {
            return render(name, &context(&shared, &request, &body))
                .unwrap_or_else(|error| panic!("the template {name} is faulty: {error:#}"));
        }
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/json",
        _ => "application/octet-stream",
    };
    ([(CONTENT_TYPE, content_type)], Body::from(std::fs::read(file).unwrap())).into_response()
}

fn context(shared: &Shared, request: &Parts, body: &str) -> serde_json::Value {
    let fields = |text: &str| form_urlencoded::parse(text.as_bytes()).into_owned().collect::<BTreeMap<_, _>>();
    let cookies = request.headers.get(COOKIE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut context = json!(*shared.variables.lock().unwrap());
    context["method"] = json!(request.method.as_str());
    context["query"] = json!(fields(request.uri.query().unwrap_or_default()));
    context["form"] = json!(fields(body));
    context["cookies"] = json!(fields(&cookies.replace("; ", "&")));
    context
}

fn render(name: &str, context: &serde_json::Value) -> Result<Response, Box<dyn std::error::Error>> {
    let page = TEMPLATES.get_template(name)?.render_captured(Serde(context))?;
    let mut response = Html(page.output().trim_start().to_owned()).into_response();
    if let Some(status) = page.state().lookup("status") {
        *response.status_mut() = status.to_string().parse()?;
    }
    if let Some(headers) = page.state().lookup("headers") {
        for name in headers.try_iter()? {
            let value = headers.get_item(&name)?.to_string();
            response.headers_mut().insert(name.to_string().parse::<HeaderName>()?, value.parse()?);
        }
    }
    Ok(response)
}
