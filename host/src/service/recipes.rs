//! `/v1/recipes`.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Reason, Refusal, Service};
use crate::{A3NodeStorage, Error, RecipeSummary, joined};

type Domain = Result<Path<String>, PathRejection>;

#[derive(Default, Serialize, ToSchema)]
pub struct Recipes {
    recipes: Vec<RecipeSummary>,
    /// Files that could not be used, and why.
    warnings: Vec<String>,
}

/// List the recipes that `a3node` replays
#[utoipa::path(get, path = "/v1/recipes", operation_id = "list_recipes", responses(
    (status = 200, description = "Every recipe, in order of domain", body = Recipes),
))]
pub async fn list(State(service): State<Arc<Service>>) -> Result<Json<Recipes>, Refusal> {
    let mut list = Recipes::default();
    for found in in_storage(service, A3NodeStorage::list).await? {
        match found {
            Ok(recipe) => list.recipes.push((&recipe).into()),
            Err(error) => list.warnings.push(error.message),
        }
    }
    Ok(Json(list))
}

/// Show one domain's recipe
#[utoipa::path(get, path = "/v1/recipes/{domain}", operation_id = "show_recipe", params(("domain" = String, Path)), responses(
    (status = 200, description = "The recipe", body = RecipeSummary),
    (status = 404, description = "There is none", body = Refusal),
    (status = 422, description = "That is not a domain", body = Refusal),
))]
pub async fn show(State(service): State<Arc<Service>>, domain: Domain) -> Result<Json<RecipeSummary>, Refusal> {
    let domain = named(domain)?;
    let recipe = in_storage(service, move |storage| storage.load(&domain)).await?;
    Ok(Json(recipe.as_ref().ok_or_else(missing)?.into()))
}

/// Forget one domain's recipe
#[utoipa::path(delete, path = "/v1/recipes/{domain}", operation_id = "delete_recipe", params(("domain" = String, Path)), responses(
    (status = 204, description = "It is gone"),
    (status = 404, description = "There was none", body = Refusal),
    (status = 422, description = "That is not a domain", body = Refusal),
))]
pub async fn delete(State(service): State<Arc<Service>>, domain: Domain) -> Result<StatusCode, Refusal> {
    let domain = named(domain)?;
    let was_there = in_storage(service, move |storage| storage.delete(&domain)).await?;
    was_there.then_some(StatusCode::NO_CONTENT).ok_or_else(missing)
}

fn named(domain: Domain) -> Result<String, Refusal> {
    domain.map(|Path(domain)| domain).map_err(|fault| Refusal::new(Reason::Usage, fault.body_text()))
}

fn missing() -> Refusal {
    Refusal::new(Reason::NotFound, "there is no recipe for that domain")
}

async fn in_storage<T: Send + 'static>(
    service: Arc<Service>,
    work: impl FnOnce(&A3NodeStorage) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    joined(tokio::task::spawn_blocking(move || work(service.loader.recipes())).await).await
}
