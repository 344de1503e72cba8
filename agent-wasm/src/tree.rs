//! The behavior tree: a Selector of Sequences, restarted after every success until every branch fails. Then what is
//! left is probed, and whatever sign of more content remains is reported.

use std::pin::Pin;

use domloader_core::outcome::{Kind, StopReason};
use domloader_core::verdict::Lead;

use crate::branches::accordion::Opened;
use crate::branches::pagination::{self, Pagers, Turn};
use crate::branches::probe::{Finding, Probes, Setting};
use crate::branches::scroll::{self, Scrolling};
use crate::branches::tab::{Tabs, Tour};
use crate::branches::{Status, accordion, frame, load_more, obstacle};
use crate::leads::{self, Feeding};
use crate::page::Page;
use crate::page::element::Live;
use crate::page::snapshot::micros_since;
use crate::runtime::host::{self, log};
use crate::runtime::{glue, tracker};

/// Timers that are further off are left alone, even on a page that waits for something.
const FAR_TIMERS_MS: u32 = 30_000;

/// The first of these whose condition holds and whose action succeeds ends a tick.
const SELECTOR: &[Sequence] = &[
    Sequence { when: |_, page| page.has_obstacle(), then: |_, page| Box::pin(obstacle::clear(page)) },
    Sequence { when: |_, page| load_more::is_due(page), then: |_, page| Box::pin(load_more::exhaust(page)) },
    Sequence {
        when: |tree, page| accordion::is_due(page, tree.view.section.as_ref()),
        then: |tree, page| Box::pin(tree.open_sections(page)),
    },
    Sequence { when: |_, page| frame::is_due(page), then: |_, page| Box::pin(frame::gather_all(page)) },
    Sequence {
        when: |tree, page| tree.view.tabs.next_tour(page).is_some(),
        then: |tree, page| Box::pin(tree.visit_tabs(page)),
    },
    Sequence { when: |tree, page| tree.has_next_page(page), then: |tree, page| Box::pin(tree.turn_page(page)) },
    Sequence {
        when: |tree, page| scroll::is_due(page, &mut tree.view.scrolling),
        then: |tree, page| Box::pin(scroll::exhaust(page, &mut tree.view.scrolling)),
    },
    Sequence {
        when: |tree, page| load_more::is_hidden(page, &tree.view.hovered),
        then: |tree, page| Box::pin(load_more::reveal_by_hover(page, &mut tree.view.hovered)),
    },
];

/// A condition, then an action. The action succeeds if it got somewhere, having exhausted the triggers of its kind.
struct Sequence {
    when: fn(&mut Tree, &mut Page) -> bool,
    then: for<'a> fn(&'a mut Tree, &'a mut Page) -> Action<'a>,
}

type Action<'a> = Pin<Box<dyn Future<Output = Status> + 'a>>;

/// What the branches remember.
pub struct Tree {
    view: View,
    pagers: Pagers,
    pub needs_fresh_start: bool,
}

/// What counts afresh for each page and each tab.
#[derive(Default)]
struct View {
    cycles: u32,
    second_looks: u32,
    scrolling: Scrolling,
    tabs: Tabs,
    hovered: Vec<Live>,
    probes: Probes,
    /// The panel of a section that has to stay open, so that those outside it are left closed.
    section: Option<Live>,
}

impl Tree {
    /// `turned` pages have come before this document.
    pub fn new(turned: u32) -> Self {
        Self { view: View::default(), pagers: Pagers::after(turned), needs_fresh_start: false }
    }

    /// Reveals everything in the current page or tab.
    pub async fn exhaust(&mut self, page: &mut Page) {
        let max_cycles = page.brief.tuning.max_cycles;
        // Late content is a reason to look again, but a live feed must not be one for ever.
        while self.view.cycles.max(self.view.second_looks) < max_cycles {
            if self.tick(page).await == Status::Success {
                self.view.cycles += 1;
            } else if !page.snapshot.is_spoiled() && page.drain().await || self.is_due(page) {
                self.view.second_looks += 1;
            } else if self.probe(page).await == Status::Success {
                self.view.cycles += 1;
            } else {
                return;
            }
        }
        if self.is_due(page) || self.probe(page).await == Status::Success {
            host::fall_short(StopReason::MaxCycles, format!("triggers remain after {max_cycles} cycles"));
        }
    }

    async fn tick(&mut self, page: &mut Page) -> Status {
        for branch in SELECTOR {
            page.review();
            if (branch.when)(self, page) {
                self.require_unspoiled(page).await;
                let status = (branch.then)(self, page).await;
                glue::resume_rendering(false);
                if status == Status::Success {
                    return Status::Success;
                }
            }
        }
        Status::Failure
    }

    fn is_due(&mut self, page: &mut Page) -> bool {
        page.review();
        SELECTOR.iter().any(|branch| (branch.when)(self, page))
    }

    /// A section with tabs or a pager is a view of its own, since the next section may close it.
    async fn open_sections(&mut self, page: &mut Page) -> Status {
        let mut status = Status::Failure;
        loop {
            match accordion::open_some(page, self.view.section.as_ref()).await {
                Opened::All(last) => return if last == Status::Success { last } else { status },
                Opened::Nested(panel) => {
                    let (tabs, scrolling) =
                        (self.view.tabs.in_section(panel.clone()), self.view.scrolling.for_next_view());
                    self.visit(page, View { tabs, scrolling, section: Some(panel), ..View::default() }).await;
                    status = Status::Success;
                }
            }
        }
    }

    async fn visit(&mut self, page: &mut Page, inner: View) {
        let outer = std::mem::replace(&mut self.view, inner);
        self.pagers.start_afresh();
        Box::pin(self.exhaust(page)).await;
        let inner = std::mem::replace(&mut self.view, outer);
        self.view.tabs.extend(inner.tabs);
        self.view.scrolling = inner.scrolling;
    }

    async fn visit_tabs(&mut self, page: &mut Page) -> Status {
        while let Some(tour) = self.view.tabs.next_tour(page) {
            self.tour(page, tour).await;
        }
        Status::Success
    }

    async fn tour(&mut self, page: &mut Page, mut tour: Tour) {
        loop {
            self.require_unspoiled(page).await;
            let tabs = self.view.tabs.within(&tour);
            let scrolling = self.view.scrolling.for_tab(tabs.panel(page).as_ref());
            self.visit(page, View { tabs, scrolling, section: self.view.section.clone(), ..View::default() }).await;
            if !tour.advance(page, &mut self.view.scrolling).await {
                return self.view.tabs.finish(tour);
            }
        }
    }

    fn has_next_page(&self, page: &Page) -> bool {
        page.controls.due(Kind::Pagination).next().is_some()
            && pagination::is_due(page, &self.pagers, self.view.tabs.panel(page).as_ref())
    }

    async fn turn_page(&mut self, page: &mut Page) -> Status {
        // Finish this page first. If that brings anything, the branches above have to look at it.
        let scrolling = &mut self.view.scrolling;
        if scroll::is_due(page, scrolling) && scroll::exhaust(page, scrolling).await == Status::Success
            || page.drain().await
        {
            return Status::Success;
        }
        scroll::rewind(page, scrolling).await;
        page.review();
        let setting = Setting { panel: self.view.tabs.panel(page), follows_documents: false, is_leaving: true };
        if matches!(self.view.probes.run(page, &setting).await, Finding::Extends) {
            return Status::Success;
        }
        self.require_unspoiled(page).await;
        self.view.probes.doubts.drain(..).for_each(host::report);
        match pagination::turn_page(page, &mut self.pagers, setting.panel.as_ref()).await {
            Turn::Turned => self.begin_next_page(page),
            Turn::Interrupted => {}
            Turn::Ended => return Status::Failure,
        }
        Status::Success
    }

    fn begin_next_page(&mut self, page: &mut Page) {
        self.view = View {
            tabs: self.view.tabs.for_next_page(),
            scrolling: self.view.scrolling.for_next_view(),
            section: self.view.section.take(),
            ..View::default()
        };
        page.controls.start_afresh(self.view.section.as_ref());
    }

    /// The last resort. Unless it finds a way to more, it reports the leads that are left open.
    async fn probe(&mut self, page: &mut Page) -> Status {
        let started = glue::now();
        let feeding = Feeding { by_scrolling: self.view.scrolling.has_fed(), by_paging: self.pagers.have_turned() };
        // They are read from the page as it is before any probe.
        let mut open = if page.snapshot.is_spoiled() { Vec::new() } else { leads::open(page, feeding) };
        let setting = Setting {
            panel: self.view.tabs.panel(page),
            follows_documents: self.pagers.follow_documents(),
            is_leaving: false,
        };
        match self.view.probes.run(page, &setting).await {
            Finding::Extends => {}
            Finding::Pager => {
                self.pagers.count_probe(page);
                self.begin_next_page(page);
            }
            Finding::Tabs { from, to } => {
                if let Some(tour) = Tour::after_probe(page, from, to) {
                    page.controls.start_afresh(None);
                    self.tour(page, tour).await;
                }
            }
            Finding::NeedsFreshStart => self.start_afresh(page).await,
            Finding::Nothing => {
                let may_wait = !page.snapshot.is_spoiled()
                    && setting.panel.is_none()
                    && !feeding.by_scrolling
                    && tracker::has_far_timers(FAR_TIMERS_MS);
                if may_wait && leads::is_waiting(page) && page.probe_timers(FAR_TIMERS_MS).await {
                    return Status::Success;
                }
                // A list that has been fed to its end has had its control, and no other is in doubt.
                let is_fed = feeding.by_paging || page.controls.has_extended();
                open.extend(self.view.probes.doubts.drain(..).filter(|_| !is_fed));
                log!("probes and leads: {} open after {} us", open.len(), micros_since(started));
                open.into_iter().for_each(host::report);
                return Status::Failure;
            }
        }
        Status::Success
    }

    async fn require_unspoiled(&mut self, page: &Page) {
        if page.snapshot.is_spoiled() {
            self.start_afresh(page).await;
        }
    }

    /// Ends the run, for a host to begin another in which the probes that changed the page are left out.
    async fn start_afresh(&mut self, page: &Page) {
        self.needs_fresh_start = true;
        let lead =
            Lead::new(StopReason::Unverified, "a control that was probed changed the page before all of it was seen");
        host::report(lead.advising("teach the control that leads to more, or fetch the page with the command line"));
        page.end_now().await
    }
}
