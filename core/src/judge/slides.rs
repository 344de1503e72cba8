//! Slideshows that hold only the slides on show. An ordinary carousel has them all, and is never turned.

use crate::list::Count;
use crate::markup::Element;
use crate::markup::walk::{ancestors, children, inside, marks};
use crate::rules::{Mark, Rules};

/// Whether the slideshow around a control counts more slides than it holds, and is not at its last.
pub fn has_more<E: Element>(e: &E, rules: &Rules) -> bool {
    let Some(show) = ancestors(e).take(3).filter(|above| marks(above, rules).has(Mark::CAROUSEL)).last() else {
        return false;
    };
    let parts = inside(&show, 24);
    let counter = |part: &E| Count::read(&Some(part.text(24)).filter(|text| text.len() < 24)?, rules);
    let Some(Count::Position { current, total } | Count::Pages { current, total }) = parts.iter().find_map(counter)
    else {
        return false;
    };
    let holds_all = |part: &E| children(part).filter(|slide| slide.tag() != "button").nth(total - 1).is_some();
    current < total && !parts.iter().any(holds_all)
}
