//! What the rules make of a text, and of an element's names. Structure decides first; these break ties.

use foldhash::HashMap;

use crate::dom::Element;
use crate::list::{Make, says_loading};
use crate::rules::{Mark, Note, Rules, Sense};

/// Reads the names of a view's elements.
pub struct Names<'a> {
    pub rules: &'a Rules,
    /// Rows repeat a few class lists many times, so each is read once.
    classes: HashMap<&'a str, (u64, Mark)>,
}

impl<'a> Names<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, classes: HashMap::default() }
    }

    /// A bit for each of its classes, and what its attributes call it.
    pub fn read(&mut self, element: &'a Element) -> (u64, Mark) {
        let read = |list| *self.classes.entry(list).or_insert_with(|| read_classes(list, self.rules));
        let (classes, mut marks) = element.attr("class").map(read).unwrap_or_default();
        for (name, value) in &element.attrs {
            marks |= match name.as_str() {
                "id" | "aria-roledescription" => read_marks(value, self.rules),
                "aria-label" if self.rules.notes(value).has(Note::PAGER_NAME) => Mark::PAGER_BOX,
                "role" if value == "progressbar" && element.attr("aria-valuenow").is_none() => Mark::SPINNER,
                _ => continue,
            };
        }
        (classes, marks)
    }
}

pub fn mentions_page(text: &str, rules: &Rules) -> bool {
    rules.read(text).has(Sense::PAGE)
}

/// "Loading invoices…", but neither "Loading dock" nor an order that is "Processing…".
pub fn trails_off_loading(text: &str, rules: &Rules) -> bool {
    (text.ends_with('…') || text.ends_with("..."))
        && says_loading(text, rules)
        && rules.read(text).first.has(Sense::LOADING)
        && !rules.notes(text).has(Note::ROW_STATUS)
}

/// The bits and the marks of a class list.
fn read_classes(list: &str, rules: &Rules) -> (u64, Mark) {
    let classes = || list.split_ascii_whitespace();
    // A "loader" is the sign itself, but "loading" is also the state of content that is already there.
    let is_sign = |class: &str| rules.mark(class).has(Mark::BUSY) && !rules.read(class).has(Sense::LOADING);
    let sign = if classes().any(is_sign) { Mark::SPINNER } else { Mark::default() };
    (classes().fold(0, |all, class| all | Make::bit(class)), read_marks(list, rules) | sign)
}

/// `layout-sidebar` wraps the whole page, so only a whole name makes a sidebar.
fn read_marks(names: &str, rules: &Rules) -> Mark {
    let marks = rules.marks(names);
    let is_sidebar = |name| rules.mark(name).has(Mark::SIDEBAR);
    let is_part = marks.has(Mark::SIDEBAR) && !names.split_ascii_whitespace().any(is_sidebar);
    if is_part { Mark(marks.0 & !Mark::SIDEBAR.0) } else { marks }
}
