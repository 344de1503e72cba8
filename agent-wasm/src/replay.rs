//! Using a recipe. It is a hint and never a limit: the tree still runs afterwards, and finds whatever it missed.

use domloader_core::judge::Element;
use domloader_core::outcome::{Act, Kind};
use domloader_core::recipe::Target;

use crate::branches::{accordion, load_more, obstacle};
use crate::page::controls::Trigger;
use crate::run::Run;
use crate::runtime::host::log;

impl Run {
    /// Does the recipe's acts in order, up to the first that leaves the current view. Tabs, pagers and scrolling need
    /// each view finished before the next, which is the tree's job.
    pub async fn replay(&mut self) {
        for act in self.planned_acts().to_vec() {
            log!("replaying {}", act.kind.name());
            match act.kind {
                Kind::Cookie | Kind::Popup | Kind::AgeGate => drop(obstacle::clear(self).await),
                // An obstacle that the recipe does not know would swallow the presses.
                _ if obstacle::is_due(self) => return,
                Kind::LoadMore => {
                    let is_meant = |run: &Run, trigger: &Trigger| {
                        act.target.as_ref().is_none_or(|target| run.target_of(trigger).is_like(target))
                    };
                    load_more::exhaust_where(self, &is_meant).await;
                }
                Kind::Accordion => drop(accordion::open_all(self).await),
                Kind::Tab | Kind::Pagination | Kind::InfiniteScroll => return,
            }
        }
    }

    fn planned_acts(&self) -> &[Act] {
        self.brief.plan.as_ref().map_or(&[], |plan| &plan.acts)
    }

    fn taught_acts(&self) -> impl Iterator<Item = (Kind, &Target)> {
        self.planned_acts()
            .iter()
            .filter_map(|act| Some((act.kind, act.target.as_ref().filter(|target| target.taught)?)))
    }

    pub fn taught_target(&self, kind: Kind) -> Option<Target> {
        self.taught_acts().find(|(taught, _)| *taught == kind).map(|(_, target)| target.clone())
    }

    /// The judge would pass these over, so they are looked up whenever the page has changed.
    pub fn find_taught_controls(&mut self) {
        if std::mem::replace(&mut self.taught_at, self.sights.generation) == self.sights.generation {
            return;
        }
        let taught: Vec<_> = self.taught_acts().map(|(kind, target)| (kind, target.clone())).collect();
        self.controls.taught.retain(|(element, _)| element.is_connected());
        for (kind, target) in taught {
            for element in self.locate(&target).into_iter().filter(Element::is_visible) {
                self.controls.teach(element, kind, &self.brief.rules);
            }
        }
    }

    /// A dud is still pressed, since it may work today. What is spared is the waiting and the second try.
    pub fn is_known_dud(&self, trigger: &Trigger) -> bool {
        let duds = self.brief.plan.as_ref().map_or(&[][..], |plan| &plan.duds);
        !duds.is_empty() && {
            let target = self.target_of(trigger);
            duds.iter().any(|dud| dud.is_like(&target))
        }
    }
}
