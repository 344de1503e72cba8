//! Tabs. Each is a page of its own: the whole tree runs in it before the next is selected.

use domloader_core::judge::{self, Element};
use domloader_core::outcome::Kind;
use domloader_core::protocol::Change;

use super::{pagination, scroll};
use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;
use crate::run::{Run, Scope};
use crate::tree::{self, Status};

#[derive(Default)]
pub struct Memory {
    /// The tab lists that this scope lies in, outermost first.
    path: Vec<Group>,
    done: Vec<Group>,
}

/// A tab list. A page may render it anew, so it is also known by its text.
#[derive(Clone)]
struct Group {
    list: Live,
    text: String,
    /// Its tabs filter a list whose pager stands outside their panel.
    owns_pager: bool,
}

impl Group {
    fn of(tab: &Live) -> Option<Self> {
        let list = judge::tab_list(tab).or_else(|| tab.parent())?;
        Some(Self { text: wording(&list), list, owns_pager: false })
    }

    fn is(&self, other: &Self) -> bool {
        self.list == other.list || (!self.list.is_connected() && self.text == other.text)
    }

    /// All its tabs as they are now, the selected one too.
    fn tabs(&self, run: &Run) -> Vec<Trigger> {
        let is_tab = |trigger: &&Trigger| trigger.kind() == Some(Kind::Tab) || judge::is_selected_tab(&trigger.element);
        let is_mine = |trigger: &&Trigger| {
            Self::of(&trigger.element).is_some_and(|group| self.is(&group)) && trigger.element.is_visible()
        };
        let mut tabs: Vec<_> = run.controls.judged().iter().filter(is_tab).filter(is_mine).cloned().collect();
        tabs.dedup_by(|inner, outer| outer.element.encloses(&inner.element) && (std::mem::swap(inner, outer), true).1);
        tabs
    }

    /// The box that shows the selected tab's content; failing that, the one that holds both tabs and content.
    fn panel(&self, run: &Run) -> Option<Live> {
        let tabs = self.tabs(run);
        let selected = tabs.iter().map(|tab| &tab.element).find(|tab| judge::is_selected_tab(*tab));
        let named = selected.and_then(|tab| tab.by_id(tab.attr("aria-controls")?)).filter(|_| !self.owns_pager);
        let list = tabs.first().and_then(|tab| Self::of(&tab.element)).map_or(self.list.clone(), |group| group.list);
        named.or_else(|| list.ancestors().find(|ancestor| ancestor.chars() > list.chars() + 60))
    }
}

impl Memory {
    /// For the next page of a pager, where every tab has something new.
    pub fn for_next_page(&self) -> Self {
        Self { path: self.path.clone(), done: Vec::new() }
    }

    pub fn is_inside_a_tab(&self) -> bool {
        !self.path.is_empty()
    }
}

/// Whether a pager or tab list belongs to the tab being visited, rather than to the page around it.
pub fn is_in_scope(run: &Run, element: &Live) -> bool {
    run.scope.tabs.path.last().is_none_or(|group| group.panel(run).is_some_and(|panel| panel.encloses(element)))
}

fn next_group(run: &Run) -> Option<Group> {
    let memory = &run.scope.tabs;
    let is_new = |group: &Group| !memory.path.iter().chain(&memory.done).any(|known| known.is(group));
    run.controls
        .due(Kind::Tab)
        .filter_map(|tab| Group::of(&tab.element))
        .find(|group| is_new(group) && is_in_scope(run, &group.list))
}

pub fn is_due(run: &mut Run) -> bool {
    next_group(run).is_some()
}

pub async fn visit_all(run: &mut Run) -> Status {
    while let Some(mut group) = next_group(run) {
        let tabs = group.tabs(run);
        let first = tabs.iter().position(|tab| judge::is_selected_tab(&tab.element));
        let mut shown = first.unwrap_or(0);
        exhaust_tab(run, &group).await;
        let mut waiting: Vec<_> = (0..tabs.len()).filter(|index| Some(*index) != first).rev().collect();
        while let Some(index) = waiting.pop() {
            let pager = pagination::state(run);
            if !select(run, &group, shown, index).await {
                continue;
            }
            shown = index;
            let outside = |run: &Run| pagination::any_outside(run, group.panel(run));
            if !group.owns_pager && outside(run) && pagination::state(run) != pager {
                group.owns_pager = true;
                // The tabs seen so far were left on their first page.
                waiting.extend(
                    (0..tabs.len()).filter(|seen| *seen != index && !waiting.contains(seen)).rev().collect::<Vec<_>>(),
                );
            }
            run.controls.start_afresh();
            exhaust_tab(run, &group).await;
        }
        run.scope.tabs.done.push(group);
    }
    Status::Success
}

async fn select(run: &mut Run, group: &Group, from: usize, to: usize) -> bool {
    scroll::rewind(run).await;
    run.review();
    let Some(tab) = group.tabs(run).into_iter().nth(to).filter(|tab| tab.kind() == Some(Kind::Tab)) else {
        return false;
    };
    let outcome = run.operate(&tab, Change::Tab { from: from as u32, to: to as u32 }, Policy::Stay).await;
    run.review();
    let worked = matches!(outcome, Outcome::Gained | Outcome::Reacted { .. });
    if worked {
        run.credit();
    }
    worked
}

async fn exhaust_tab(run: &mut Run, group: &Group) {
    let mut tabs = run.scope.tabs.for_next_page();
    tabs.path.push(group.clone());
    let scrolling = run.scope.scrolling.for_next_view();
    let outer = std::mem::replace(&mut run.scope, Scope { tabs, scrolling, ..Scope::default() });
    run.pagers.start_afresh();
    tree::exhaust(run).await;
    let inner = std::mem::replace(&mut run.scope, outer);
    run.scope.tabs.done.extend(inner.tabs.done);
    run.scope.scrolling = inner.scrolling;
}

/// Tabs often carry counts, which change.
fn wording(list: &Live) -> String {
    list.text(200).replace(|letter: char| letter.is_ascii_digit(), "")
}
