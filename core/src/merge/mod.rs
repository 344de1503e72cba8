//! One document out of many views of a page.
//!
//! Each view is the page as it is now. The kept [`tree`] mirrors the latest view and holds on to what the page
//! removed. [`in_place`], [`tabs`] and [`pages`] each read one kind of difference, with the help of [`align`] and
//! [`windows`], and [`render`] writes the result. When in doubt they keep content.

mod align;
mod in_place;
mod pages;
mod render;
mod tabs;
mod tree;
mod windows;

use std::sync::Arc;

use url::Url;

use self::pages::{Pages, Verdict};
use self::render::Head;
pub use self::render::stitch;
pub use self::tree::Gain;
use self::tree::{Entry, Intake, Item, Names, summarize};
use crate::dom::{Document, Element, Node};
use crate::list;
use crate::protocol::Change;
use crate::rules::Rules;

/// The most that one merge should retain, in bytes.
pub const MEMORY_BUDGET: usize = 1 << 30;

#[derive(Default)]
pub struct Merge {
    rules: Arc<Rules>,
    state: Option<State>,
}

struct State {
    /// All of the document but its head.
    kept: Entry,
    head: Head,
    pages: Pages,
    latest: Document,
    /// The latest view, and the first view of the current page, without their heads.
    page: Arc<Element>,
    landing: Arc<Element>,
    /// The last view of the first page, once that has been left.
    first_page: Option<Document>,
    /// The first page's base, once that page or its first tab has been left.
    base: Option<Url>,
    /// A pager moved on but its list has not come, so the next view is judged as that page too.
    awaits_page: bool,
    retired_bytes: usize,
}

impl Merge {
    pub fn new(rules: impl Into<Arc<Rules>>) -> Self {
        Self { rules: rules.into(), state: None }
    }

    /// Takes in the page as it is after `change`.
    pub fn add(&mut self, view: &Document, change: Change) -> Gain {
        let page = headless(view);
        summarize(&page, &mut Names::new(&self.rules));
        let (rules, base) = (&*self.rules, Arc::new(view.base.clone()));
        let mut intake = Intake { rules, base, gain: Gain::default(), retired_bytes: 0, turns_page: false };
        match &mut self.state {
            Some(state) => state.add(view, &page, change, &mut intake),
            None => {
                intake.count(&as_item(&page));
                self.state = Some(State {
                    kept: Entry::new(&as_item(&page), &[], &intake.base),
                    head: Head::default(),
                    pages: Pages::default(),
                    latest: view.clone(),
                    page: page.clone(),
                    landing: page,
                    first_page: None,
                    base: None,
                    awaits_page: false,
                    retired_bytes: 0,
                });
            }
        }
        intake.gain
    }

    /// Takes in the page at which a list opened, unless the way from the list's first page has led to it again.
    pub fn catch_up(&mut self, midway: &Document) -> Gain {
        let is_missing = self.document().is_none_or(|merged| list::lacks_rows_of(&merged, midway, &self.rules));
        if is_missing { self.add(midway, Change::Page) } else { Gain::default() }
    }

    /// Everything seen so far, as one document.
    pub fn document(&self) -> Option<Document> {
        let state = self.state.as_ref()?;
        if state.kept.children.is_none() && state.base.is_none() {
            return Some(state.latest.clone());
        }
        let base = state.base.clone().unwrap_or_else(|| state.latest.base.clone());
        let page = render::render(&state.kept, &base);
        let page = page.element()?;
        let head = state.head.clone().render(&state.latest, &base).map(Node::Element);
        let root = page.rebuilt(page.attrs.clone(), head.into_iter().chain(page.children.iter().cloned()).collect());
        Some(Document { root, base })
    }

    /// The last view of the first page, and the latest view.
    pub fn ends(&self) -> Option<(&Document, &Document)> {
        self.state.as_ref().map(|state| (state.first_page.as_ref().unwrap_or(&state.latest), &state.latest))
    }

    /// Roughly how much memory the merge holds.
    pub fn retained_bytes(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.retired_bytes + state.kept.item.memory)
    }
}

impl State {
    fn add(&mut self, view: &Document, page: &Arc<Element>, change: Change, intake: &mut Intake) {
        let new = as_item(page);
        match change {
            Change::Tab { from, to } => {
                self.leave();
                tabs::update(&mut self.kept, &new, tabs::Switch { from, to, is_past_tabs: false }, intake);
            }
            Change::InPlace | Change::Scrolled if !self.awaits_page => {
                let reading = in_place::Reading { scrolled: change == Change::Scrolled, ..Default::default() };
                in_place::update(&mut self.kept, &new, reading, intake);
            }
            _ => {
                let verdict = self.pages.judge(&self.landing, &self.page, page, intake.rules);
                let Verdict::Page(turn, repeats) = verdict else {
                    self.awaits_page = true;
                    intake.gain.repeat = change == Change::Page && matches!(verdict, Verdict::End);
                    intake.gain.foreign = change == Change::Page && matches!(verdict, Verdict::Foreign);
                    return;
                };
                self.leave();
                self.first_page.get_or_insert_with(|| self.latest.clone());
                self.landing = page.clone();
                intake.turns_page = true;
                pages::update(&mut self.kept, &new, turn, repeats, intake);
                if repeats {
                    intake.gain = Gain { repeat: change == Change::Page, ..Gain::default() };
                }
            }
        }
        self.awaits_page = false;
        self.retired_bytes += intake.retired_bytes;
        (self.latest, self.page) = (view.clone(), page.clone());
    }

    fn leave(&mut self) {
        let base = self.base.get_or_insert_with(|| self.latest.base.clone());
        self.retired_bytes += self.head.keep(&self.latest, base);
    }
}

fn headless(view: &Document) -> Arc<Element> {
    let rest = view.root.children.iter().filter(|node| node.element().is_none_or(|element| element.tag != "head"));
    view.root.rebuilt(view.root.attrs.clone(), rest.cloned().collect())
}

fn as_item(root: &Arc<Element>) -> Item {
    Item { node: Node::Element(root.clone()), at: 0, summary: *root.summary(), row: false, places: Default::default() }
}
