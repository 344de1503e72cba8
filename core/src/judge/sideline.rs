//! What stands beside the subject of a page: sidebars, footers, dialogs, and teasers for other pages.

use std::iter::{once, successors};

use crate::list::List;
use crate::markup::Element;
use crate::markup::walk::{ancestors, attr, before, inside, levels, marks};
use crate::rules::{Mark, Rules};

const FAR: usize = 24;
/// A box that is less than this much larger than its control holds no list.
const SMALLEST_LIST: usize = 120;
/// A row that is larger is content of its own, and a list that is longer is more than a suggestion.
const LARGEST_TEASER: usize = 700;
const MOST_TEASERS: usize = 12;
const SHORTEST_TITLE: usize = 20;
const SHORTEST_PARAGRAPH: usize = 200;

/// Where a list of teasers stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Teasers {
    InSideline,
    /// After a text that is far longer. It may yet be what a visitor came for.
    BelowArticle,
}

fn page_size<E: Element>(e: &E) -> usize {
    successors(e.parent(), E::parent).last().map_or(0, |root| root.size())
}

/// Readers' comments and reviews are content wherever they stand.
fn is_in_thread(e: &impl Element, rules: &Rules) -> bool {
    levels(e).take(6).any(|level| marks(&level, rules).has(Mark::THREAD))
}

/// Whether it lies in a part of the page that frames its content. A box with such a name that holds much of the page
/// is the layout.
pub fn is_sideline<E: Element>(e: &E, rules: &Rules) -> bool {
    frames_the_page(e, rules) && !is_in_thread(e, rules)
}

fn frames_the_page<E: Element>(e: &E, rules: &Rules) -> bool {
    let named = Mark::SIDEBAR | Mark::NEIGHBOUR | Mark::NOISE | Mark::PROMO | Mark::CONSENT | Mark::CHAT | Mark::DIALOG;
    let is_sectioned =
        |part: &E| ancestors(part).any(|above| matches!(above.tag(), "main" | "article" | "section" | "table"));
    let frames_content = |above: &E| match (above.tag(), attr(above, "role")) {
        ("aside", _) | (_, "complementary" | "contentinfo" | "banner" | "search") => true,
        ("header" | "footer", _) => !is_sectioned(above),
        _ => marks(above, rules).has(named | Mark::NAVIGATION),
    };
    let found = ancestors(e).take(FAR).find(frames_content);
    found.is_some_and(|part| 3 * part.size() < page_size(e))
}

impl Teasers {
    /// The teasers that a control would add to or turn, if that is what the nearest list holds.
    pub fn around<E: Element>(e: &E, rules: &Rules) -> Option<Self> {
        let mut boxes = ancestors(e).take(6).filter(|above| above.size() > e.size() + SMALLEST_LIST).take(2);
        let (block, list) = boxes.find_map(|block| {
            let holders = once(block.clone()).chain(inside(&block, 30)).filter(|part| 2 * part.size() > block.size());
            Some((block.clone(), holders.filter_map(|holder| List::of(&holder)).last()?))
        })?;
        let rows: Vec<E> =
            list.rows().filter(|row| levels(e).take(6).all(|level| level != *row)).take(MOST_TEASERS + 1).collect();
        // In a thread, a row has to be largely a link to be a teaser for a comment, and not the comment.
        let is_thread = is_in_thread(e, rules);
        if rows.len() > MOST_TEASERS
            || 3 * block.size() > page_size(e)
            || !rows.iter().all(|row| is_teaser(row, if is_thread { row.size() / 3 } else { 0 }))
        {
            None
        } else if frames_the_page(e, rules) {
            Some(Self::InSideline)
        } else {
            follows_article(&block).then_some(Self::BelowArticle)
        }
    }
}

fn is_teaser<E: Element>(row: &E, least_title: usize) -> bool {
    let is_title = |part: &E| {
        part.tag() == "a" && part.size() > SHORTEST_TITLE.max(least_title) && !attr(part, "href").starts_with('#')
    };
    row.size() < LARGEST_TEASER && (is_title(row) || inside(row, 30).iter().any(is_title))
}

fn follows_article<E: Element>(block: &E) -> bool {
    let is_paragraph = |part: &E| part.tag() == "p" && part.size() > SHORTEST_PARAGRAPH;
    let earlier = levels(block).take(6).flat_map(|level| before(&level).take(12));
    let parts = earlier
        .filter(|part| part.size() > SHORTEST_PARAGRAPH)
        .flat_map(|part| inside(&part, 80).into_iter().chain([part]));
    parts.filter(is_paragraph).map(|paragraph| paragraph.size()).sum::<usize>()
        > block.size().max(4 * SHORTEST_PARAGRAPH)
}
