//! What a control is as a part of a section, a tab strip or a pager.

use crate::rules::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub is_open: bool,
    /// HTML, ARIA or a toolkit's attribute says that it folds. Otherwise that is inferred from its shape.
    pub is_declared: bool,
    /// Its label is the title of what it shows, not an order.
    pub is_titled: bool,
    /// What it shows is a menu.
    pub hides_menu: bool,
    /// It is one of several like items, and its panel is prose.
    pub is_chapter: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tab {
    pub is_selected: bool,
    /// Its role or a toolkit's attribute says that it is a tab.
    pub is_declared: bool,
    /// It names a panel that is in the document.
    pub has_panel: bool,
    /// It names one, which a framework may not have made yet.
    pub names_panel: bool,
    /// It links to another path, rather than noting itself in the query.
    pub leaves: bool,
}

/// What stands beside a control that may turn the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pager {
    /// Page numbers that count up.
    pub has_numbers: bool,
    /// "Page 2 of 9" or "1–10 of 57".
    pub has_counter: bool,
    pub has_previous: bool,
    /// A "Last" or a doubled arrow after it.
    pub has_last: bool,
    /// A plain Next, beside which a doubled arrow means the last page.
    pub has_next: bool,
    /// "Step 2 of 4".
    pub has_steps: bool,
    /// A row of a wizard's steps stands above it.
    pub is_below_stepper: bool,
    /// "May 2024".
    pub has_date: bool,
    /// It is the number after the current one, or the gap that follows the current one.
    pub is_successor: bool,
    /// One of the numbers is marked as the current one.
    pub has_current: bool,
    /// It is the lowest number, and a higher one is the current page.
    pub is_first: bool,
    /// And the page's address does not say which page it is.
    pub is_unasked: bool,
    /// Its wrapper is named for it, as in `li.next > a`.
    pub cell: Mark,
    /// It points left on a page that is read from the right.
    pub points_onward: bool,
    pub posts_back: bool,
    /// It turns a slideshow that has slides still to make.
    pub has_more_slides: bool,
}
