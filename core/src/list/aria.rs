//! The sizes that ARIA attributes declare for grids and sets.

use foldhash::{HashMap, HashSet};

use super::rows::is_aside;
use crate::dom::Element;
use crate::markup::{Element as _, Parsed};
use crate::rules::Rules;

/// A declared size: the element that declares it, the rows held and the rows expected.
pub type Declared<'d> = (Parsed<'d>, usize, usize);

/// Elements that give the size of their set.
struct Set<'d> {
    latest: Parsed<'d>,
    held: usize,
    first: usize,
}

fn number(element: &Element, name: &str) -> Option<usize> {
    element.attr(name)?.trim().parse().ok()
}

/// `skipped` rows lie before the page that was asked for.
pub fn declared<'d>(root: &Parsed<'d>, skipped: usize, rules: &Rules) -> Vec<Declared<'d>> {
    let declares =
        |e: &Parsed| e.element().attrs.iter().any(|(name, _)| name == "aria-rowcount" || name == "aria-setsize");
    let (mut found, mut open) = (Vec::new(), HashMap::<_, Set>::default());
    let close = |set: Set<'d>| {
        let size = number(set.latest.element(), "aria-setsize").unwrap_or(0);
        (set.latest, set.held, size.saturating_sub(set.first.saturating_sub(1)))
    };
    let mut levels_by_parent = (None, 0, false);
    for e in root.all().filter(|e| declares(e) && e.size() > 0 && e.is_visible()) {
        // Siblings share what lies above them.
        if levels_by_parent.0 != e.parent() {
            let above: Vec<_> = std::iter::successors(e.parent(), Parsed::parent).collect();
            levels_by_parent = (e.parent(), above.len(), above.iter().any(|level| is_aside(level, rules)));
        }
        let (_, depth, lies_aside) = levels_by_parent;
        if lies_aside || is_aside(&e, rules) {
            continue;
        }
        if let Some(total) = number(e.element(), "aria-rowcount") {
            let mut grid = Grid::default();
            grid.count(e.element());
            found.extend(grid.against(total, skipped).map(|(held, expected)| (e.clone(), held, expected)));
        }
        if number(e.element(), "aria-setsize").is_some() {
            let place = |e: &Parsed| number(e.element(), "aria-posinset");
            let (key, first) = ((depth, &e.element().tag), place(&e).unwrap_or(1));
            // A set may go on under another parent, as after a heading. One that starts again there is another set.
            let goes_on = |set: &Set<'d>| set.latest.parent() == e.parent() || place(&set.latest) < place(&e);
            let (held, first) = match open.remove(&key) {
                Some(set) if goes_on(&set) => (set.held + 1, set.first.min(first)),
                ended => {
                    found.extend(ended.map(close));
                    (1, first)
                }
            };
            open.insert(key, Set { latest: e, held, first });
        }
    }
    found.extend(open.into_values().map(close));
    found
}

#[derive(Default)]
struct Grid {
    headers: usize,
    rows: usize,
    indices: HashSet<usize>,
    /// Some row has no index, or each page numbers its rows afresh.
    is_unindexed: bool,
}

impl Grid {
    fn count(&mut self, element: &Element) {
        let mut siblings = HashSet::default();
        for child in element.elements() {
            // The box around the rows may have their role too.
            let is_box = || child.elements().any(|inner| inner.attr("role") == Some("row") && inner.tag != "th");
            if child.tag != "tr" && (child.attr("role") != Some("row") || is_box()) {
                self.count(child);
            } else if element.tag == "thead" || child.find(&|cell| cell.attr("role") == Some("columnheader")).is_some()
            {
                self.headers += 1;
            } else {
                let index = number(child, "aria-rowindex");
                self.rows += 1;
                self.indices.extend(index);
                self.is_unindexed |= !index.is_some_and(|index| siblings.insert(index));
            }
        }
    }

    /// Rows held and rows expected. Pages differ on whether their count includes the header, so both are allowed.
    fn against(&self, total: usize, skipped: usize) -> Option<(usize, usize)> {
        // A grid with pinned columns shows each row in parts.
        let held = if self.is_unindexed { self.rows } else { self.indices.len() };
        let headers = self.headers.max(1);
        let before = self.indices.iter().min().map_or(0, |first| first.saturating_sub(headers + 1)).max(skipped);
        let expected = total.saturating_sub(before);
        (held > 0 && held + headers < expected).then_some((held, expected - self.headers.min(expected)))
    }
}
