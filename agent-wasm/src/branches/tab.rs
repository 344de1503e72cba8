//! Tabs. Each is a page of its own: the whole tree runs in it before the next is selected.

use domloader_core::judge;
use domloader_core::markup::Element;
use domloader_core::outcome::Kind;
use domloader_core::protocol::Change;

use super::pagination;
use super::scroll::{self, Scrolling};
use crate::page::Page;
use crate::page::act::Outcome;
use crate::page::controls::Trigger;
use crate::page::element::Live;
use crate::page::guard::Policy;

#[derive(Default)]
pub struct Tabs {
    /// The tab lists that this view lies in, outermost first.
    path: Vec<Group>,
    done: Vec<Group>,
    /// The section that this view is, if it lies within the last of those.
    section: Option<Live>,
}

/// A tab list. A page may render it anew, so it is also known by its text.
#[derive(Clone)]
pub struct Group {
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
    fn tabs(&self, page: &Page) -> Vec<Trigger> {
        let is_tab = |trigger: &&Trigger| {
            trigger.kind() == Some(Kind::Tab) || judge::is_selected_tab(&trigger.element, &page.brief.rules)
        };
        let is_mine = |trigger: &&Trigger| {
            Self::of(&trigger.element).is_some_and(|group| self.is(&group)) && trigger.element.is_visible()
        };
        let mut tabs: Vec<_> = page.controls.judged().iter().filter(is_tab).filter(is_mine).cloned().collect();
        tabs.dedup_by(|inner, outer| outer.element.encloses(&inner.element) && (std::mem::swap(inner, outer), true).1);
        tabs
    }

    /// The box that shows the selected tab's content; failing that, the one that holds both tabs and content.
    fn panel(&self, page: &Page) -> Option<Live> {
        let tabs = self.tabs(page);
        let selected = tabs.iter().map(|tab| &tab.element).find(|tab| judge::is_selected_tab(*tab, &page.brief.rules));
        let named = selected.and_then(|tab| tab.by_id(tab.attr("aria-controls")?)).filter(|_| !self.owns_pager);
        let list = tabs.first().and_then(|tab| Self::of(&tab.element)).map_or(self.list.clone(), |group| group.list);
        // The tabs of a sidebar switch nothing in the page's main part.
        let holder = || {
            list.ancestors().find(|ancestor| {
                ancestor.chars() > list.chars() + 60 || ancestor.matches("aside, [role=complementary]")
            })
        };
        named.or_else(holder)
    }
}

impl Tabs {
    /// For the next page of a pager, where every tab has something new.
    pub fn for_next_page(&self) -> Self {
        Self { path: self.path.clone(), done: Vec::new(), section: self.section.clone() }
    }

    pub fn in_section(&self, panel: Live) -> Self {
        Self { section: Some(panel), ..self.for_next_page() }
    }

    /// For the tab that a tour is at.
    pub fn within(&self, tour: &Tour) -> Self {
        Self { path: self.path.iter().chain([&tour.group]).cloned().collect(), ..Self::default() }
    }

    /// Takes in what was done in one of its tabs.
    pub fn extend(&mut self, inner: Self) {
        self.done.extend(inner.done);
    }

    pub fn finish(&mut self, tour: Tour) {
        self.done.push(tour.group);
    }

    /// That of the tab or section being visited. What lies outside it belongs to the page around it.
    pub fn panel(&self, page: &Page) -> Option<Live> {
        self.section.clone().or_else(|| self.path.last().map(|group| group.panel(page).unwrap_or(group.list.clone())))
    }

    /// A tour of the next tab list that has not had one.
    pub fn next_tour(&self, page: &Page) -> Option<Tour> {
        let is_new = |group: &Group| !self.path.iter().chain(&self.done).any(|known| known.is(group));
        let mut groups = page.controls.due(Kind::Tab).filter_map(|tab| Group::of(&tab.element));
        let group =
            groups.find(|group| is_new(group) && self.panel(page).is_none_or(|panel| panel.encloses(&group.list)))?;
        let tabs = group.tabs(page);
        let first = tabs.iter().position(|tab| judge::is_selected_tab(&tab.element, &page.brief.rules));
        let waiting = (0..tabs.len()).filter(|index| Some(*index) != first).rev().collect();
        Some(Tour { group, count: tabs.len(), shown: first.unwrap_or(0), waiting })
    }
}

/// The way through the tabs of one list.
pub struct Tour {
    group: Group,
    count: usize,
    shown: usize,
    /// The last is next.
    waiting: Vec<usize>,
}

impl Tour {
    /// For tabs that a probe has found, and has switched `from` one `to` another.
    pub fn after_probe(page: &Page, from: usize, to: usize) -> Option<Self> {
        let proved =
            page.controls.due(Kind::Tab).filter(|tab| page.controls.proved_as(&tab.element).is_some()).last()?;
        let group = Group::of(&proved.element)?;
        let count = group.tabs(page).len();
        Some(Self {
            group,
            count,
            shown: to,
            waiting: (0..count).filter(|at| ![from, to].contains(at)).rev().collect(),
        })
    }

    /// Selects the next tab, and says whether there was one.
    pub async fn advance(&mut self, page: &mut Page, scrolling: &mut Scrolling) -> bool {
        while let Some(index) = self.waiting.pop() {
            let pager = pagination::state(page);
            scroll::rewind(page, scrolling).await;
            scrolling.note_before_tab();
            if !self.select(page, index).await {
                continue;
            }
            self.shown = index;
            if !self.group.owns_pager
                && pagination::any_outside(page, self.group.panel(page))
                && pagination::state(page) != pager
            {
                self.group.owns_pager = true;
                // The tabs seen so far were left on their first page.
                let seen: Vec<_> =
                    (0..self.count).filter(|seen| *seen != index && !self.waiting.contains(seen)).collect();
                self.waiting.extend(seen.into_iter().rev());
            }
            let panel = self.group.panel(page);
            page.controls.start_afresh(panel.as_ref());
            return true;
        }
        false
    }

    async fn select(&self, page: &mut Page, to: usize) -> bool {
        page.review();
        let Some(tab) = self.group.tabs(page).into_iter().nth(to).filter(|tab| tab.kind() == Some(Kind::Tab)) else {
            return false;
        };
        let outcome = page.operate(&tab, Change::Tab { from: self.shown as u32, to: to as u32 }, Policy::Stay).await;
        page.review();
        let worked = matches!(outcome, Outcome::Gained | Outcome::Reacted { .. });
        if worked {
            page.credit();
        }
        worked
    }
}

/// Tabs often carry counts, which change.
fn wording(list: &Live) -> String {
    list.text(200).replace(|letter: char| letter.is_ascii_digit(), "")
}
