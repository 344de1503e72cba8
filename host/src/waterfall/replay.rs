//! Recipes around a visit. They only save time, so trouble with one is a warning.

use domloader_core::recipe::Plan;
use domloader_core::tuning::Skip;
use tokio::task::spawn_blocking;

use super::fetch::Fetch;
use super::tier_result::TierResult;
use crate::joined;

impl Fetch {
    pub(super) async fn recall_recipe(&self) -> Option<Plan> {
        if !self.options.a3node {
            return None;
        }
        let (recipes, url) = (self.shared.recipes.clone(), self.url.clone());
        let load = move || recipes.load(url.as_str()).map(|recipe| recipe.map(|recipe| recipe.plan_for(&url)));
        let plan = joined(spawn_blocking(load).await).await.unwrap_or_else(|error| {
            self.warn(format!("{error}; the page is probed afresh"));
            None
        });
        if let Some(plan) = &plan {
            self.log(|| format!("replaying the recipe for {}: {} acts", self.domain, plan.acts.len()));
        }
        plan
    }

    /// Only a whole page teaches anything: a partial or blocked one would spoil a good recipe.
    pub(super) async fn record_recipe(&self, visited: &TierResult, learned: Plan) {
        let skips = self.options.tuning.skip != Skip::NOTHING;
        if !self.options.a3node || skips || !visited.ledger.is_clear() {
            return;
        }
        let (recipes, url, replayed) = (self.shared.recipes.clone(), self.url.clone(), visited.replayed);
        if let Err(error) = joined(spawn_blocking(move || recipes.record(&url, &learned, replayed)).await).await {
            self.warn(format!("{error}; the result is not affected"));
        }
    }
}
