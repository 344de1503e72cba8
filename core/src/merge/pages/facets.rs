//! Facets: links that filter a list, each with a count. Some sites count again on every page, from there onward.

use foldhash::HashSet;

use crate::dom::{Element, Node};
use crate::merge::tree::{Item, SHORT, holds};

#[derive(Default)]
struct Facets {
    /// Hashes of the texts that have letters.
    labels: HashSet<u64>,
    /// Labels in links with a query, other labels, and texts without letters.
    filters: usize,
    headings: usize,
    counts: usize,
    has_cells: bool,
}

/// Whether `new` is the facets of `old`, in any order, with other counts and no further label.
pub fn are_recounted(old: &Item, new: &Item) -> bool {
    let may_be = new.controls > 1 && new.size <= 100 * SHORT && !new.holds(holds::MEDIA | holds::PAGER);
    let Some((a, b)) = old.element().zip(new.element()).filter(|_| may_be && old.words != new.words) else {
        return false;
    };
    let (mut was, mut now) = (Facets::default(), Facets::default());
    was.gather(a, false);
    now.gather(b, false);
    !now.has_cells
        && now.filters > now.headings.max(1)
        && (1..=2 * now.filters).contains(&now.counts)
        // Rows such as "Order <b>11</b>" share one label.
        && 2 * (now.labels.len().saturating_sub(now.headings)) >= now.filters.max(3)
        && now.labels.is_subset(&was.labels)
}

impl Facets {
    fn gather(&mut self, element: &Element, in_filter: bool) {
        let in_filter = in_filter || element.tag == "a" && element.attr("href").is_some_and(|href| href.contains('?'));
        self.has_cells |= element.tag == "td";
        for (at, node) in element.children.iter().enumerate() {
            let summary = element.summary_at(at);
            match node {
                _ if summary.opening == 0 => {}
                Node::Element(child) => self.gather(child, in_filter),
                _ if summary.wording == 0 => self.counts += 1,
                _ => {
                    self.labels.insert(summary.words);
                    *if in_filter { &mut self.filters } else { &mut self.headings } += 1;
                }
            }
        }
    }
}
