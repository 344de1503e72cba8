//! Using a recipe. It is a hint and never a limit: the tree still runs afterwards, and finds whatever it missed.

use domloader_core::outcome::Kind;

use crate::branches::{load_more, obstacle};
use crate::page::Page;
use crate::page::controls::Trigger;
use crate::runtime::host::log;

/// Does the recipe's acts in order, up to the first that leaves the current view. Sections, tabs, pagers and scrolling need
/// each view finished before the next, which is the tree's job.
pub async fn replay(page: &mut Page) {
    for act in page.brief.plan.as_ref().map(|plan| plan.acts.clone()).unwrap_or_default() {
        log!("replaying {}", act.kind.name());
        match act.kind {
            Kind::Cookie | Kind::Popup | Kind::AgeGate => drop(obstacle::clear(page).await),
            // An obstacle that the recipe does not know would swallow the presses.
            _ if page.has_obstacle() => return,
            Kind::LoadMore => {
                let is_meant = |page: &Page, trigger: &Trigger| {
                    act.target.as_ref().is_none_or(|target| page.controls.target_of(trigger).is_like(target))
                };
                load_more::exhaust_where(page, &is_meant).await;
            }

            Kind::Accordion | Kind::Tab | Kind::Pagination | Kind::InfiniteScroll => return,
        }
    }
}
