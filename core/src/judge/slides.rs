//! Slideshows that hold only the slides on show. An ordinary carousel has them all, and is never turned.

use super::Element;
use super::label::numbers;
use super::walk::{ancestors, children, inside, marks};
use crate::rules::{Mark, Rules};

/// Whether the slideshow around a control counts more slides than it holds, and is not at its last.
pub fn has_more<E: Element>(e: &E, rules: &Rules) -> bool {
    let Some(show) = ancestors(e).take(3).filter(|above| marks(above, rules).has(Mark::CAROUSEL)).last() else {
        return false;
    };
    let parts = inside(&show, 24);
    let Some((current, total)) = parts.iter().find_map(|part| counter(part, rules)) else { return false };
    let holds_all = |part: &E| children(part).filter(|slide| slide.tag() != "button").nth(total as usize - 1).is_some();
    current < total && !parts.iter().any(holds_all)
}

/// "3 / 12", "Photo 3 of 12".
fn counter(e: &impl Element, rules: &Rules) -> Option<(u32, u32)> {
    let text = e.text(24);
    let words = rules.read(&text);
    let mut found = numbers(&text);
    let (current, total) = (found.next()?, found.next()?);
    (text.len() < 24 && words.numbers == 2 && words.unknown() <= 1 && (1..=total).contains(&current))
        .then_some((current, total))
}
