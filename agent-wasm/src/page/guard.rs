//! The second layer of restraint: whatever the judge thought of a control, it cannot take the page somewhere else.

use super::window;
use std::cell::RefCell;

use domloader_core::judge::stays_in_list;
use domloader_core::markup;
use domloader_core::protocol::ToHost;
use domloader_core::rules::Rules;

use crate::runtime::glue;
use crate::runtime::host::{self, log};

/// Which navigations may go ahead.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Policy {
    /// Nothing was pressed yet, so the page is finding its own way.
    #[default]
    Loading,
    /// An obstacle was answered, and may send its answer wherever it likes.
    Answering,
    /// The answer has been sent, and the page may still load itself anew.
    Answered,
    /// A pager was pressed.
    NextPage,
    Stay,
}

#[derive(Clone)]
pub struct Attempt {
    pub url: String,
    pub is_post: bool,
    pub is_reload: bool,
}

impl Attempt {
    /// Whether it would load another page of this list.
    pub fn turns_page(&self) -> bool {
        !self.is_reload
            && GUARD.with_borrow(|guard| {
                stays_in_list(&markup::Page { url: &window::url(), rules: &guard.rules }, &self.url)
            })
    }
}

#[derive(Default)]
struct Guard {
    rules: Rules,
    policy: Policy,
    leaving: bool,
    vetoed: Option<Attempt>,
}

thread_local! {
    static GUARD: RefCell<Guard> = RefCell::default();
}

pub fn begin(rules: &Rules) {
    GUARD.set(Guard { rules: rules.clone(), ..Guard::default() });
}

pub fn set(policy: Policy) {
    GUARD.with_borrow_mut(|guard| (guard.policy, guard.vetoed) = (policy, None));
}

pub fn policy() -> Policy {
    GUARD.with_borrow(|guard| guard.policy)
}

pub fn vet(attempt: Attempt) -> bool {
    let policy = policy();
    let allowed = match policy {
        Policy::Loading | Policy::Answering => true,
        Policy::Answered => attempt.is_reload || attempt.turns_page(),
        Policy::NextPage => attempt.turns_page(),
        Policy::Stay => false,
    };
    if allowed {
        let (url, has_tab_state) = ((!attempt.is_post).then_some(attempt.url), glue::has_tab_state());
        host::tell(ToHost::Leaving { by_act: policy != Policy::Loading, url, has_tab_state });
        GUARD.with_borrow_mut(|guard| guard.leaving = true);
    } else {
        log!("guard: stopped a navigation to {}", attempt.url.split('?').next().unwrap_or_default());
        GUARD.with_borrow_mut(|guard| guard.vetoed = Some(attempt));
    }
    allowed
}

/// Whether this document is about to be replaced.
pub fn is_leaving() -> bool {
    GUARD.with_borrow(|guard| guard.leaving)
}

pub fn stayed() {
    GUARD.with_borrow_mut(|guard| guard.leaving = false);
}

pub fn take_vetoed() -> Option<Attempt> {
    GUARD.with_borrow_mut(|guard| guard.vetoed.take())
}

/// A load-more may write its page number into the address; any other change of path is another page.
pub fn has_strayed(from: &str) -> bool {
    let to = window::url();
    let path = |url: &str| url.split(['?', '#']).next().map(String::from);
    path(from) != path(&to)
        && !GUARD.with_borrow(|guard| stays_in_list(&markup::Page { url: from, rules: &guard.rules }, &to))
}
