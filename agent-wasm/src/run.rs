//! One document's run, from its loading to its last view.

use domloader_core::protocol::{Change, Ending, Mission, Question, Start, ToHost};

use crate::branches::{Status, obstacle, pagination};
use crate::page::{Page, gate};
use crate::replay::replay;
use crate::runtime::executor::{self, until};
use crate::runtime::{glue, host, tracker};
use crate::tree::Tree;

pub fn run(start: Start) -> impl Future<Output = ()> {
    let (mut tree, mut page) = (Tree::new(start.turned), Page::new(start.clone()));
    page.acting.change = if start.is_next_page { Change::Page } else { Change::InPlace };
    async move {
        glue::set_running(true);
        gate::open(&page.brief);
        tracker::start(start.may_hurry, !page.brief.lacks_pointer);
        executor::unless(host::is_stopped, reveal(&mut page, &mut tree, start)).await;
        page.snapshot.send_view(page.acting.change);
        let (reacts_to_scroll, needs_consent) = (page.waits.reacts_to_scroll, obstacle::needs_consent(&page));
        gate::end_act();
        gate::held().iter().for_each(gate::refuse);
        if page.brief.is_borrowed {
            tracker::release()
        } else {
            gate::close()
        }
        tracker::stand_by();
        glue::aim_at(None);
        glue::set_running(false);
        host::tell(ToHost::Done(Ending { reacts_to_scroll, needs_consent, needs_fresh_start: tree.needs_fresh_start }));
    }
}

async fn reveal(page: &mut Page, tree: &mut Tree, start: Start) {
    until(glue::is_parsed).await;
    page.acting.since = glue::now();
    if !glue::has_scripting() {
        return;
    }
    // Everything that happens from here on is noticed, though nothing needs reading until it is over.
    glue::watch_document();
    let has_backstop = host::ask(Question::Backstop).await.yes;
    tracker::guard_hidden(!has_backstop || page.brief.shares_workers, !has_backstop);
    page.await_load(start.refresh).await;
    if page.brief.mission == Mission::Answer {
        obstacle::clear(page).await;
    } else if !start.is_next_page || shows_next_page(page).await {
        if !start.is_next_page {
            pagination::rewind(page, start.is_rewinding).await;
        }
        replay(page).await;
        tree.exhaust(page).await;
        obstacle::report(page);
    }
}

/// Its rows may be behind an obstacle, or still on their way.
async fn shows_next_page(page: &mut Page) -> bool {
    if pagination::arrive(page).await {
        return true;
    }
    if obstacle::clear(page).await == Status::Success {
        page.snapshot.send_view(Change::Page);
        if pagination::arrive(page).await {
            return true;
        }
    }
    page.await_late_rows().await && pagination::arrive(page).await
}
