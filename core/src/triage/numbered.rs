//! The pages that a pager links to by number.

use std::collections::HashMap;

use url::Url;

use super::walk::walk;
use crate::dom::Document;

/// The links whose numbers count on from that of `next`, and whose addresses differ from it only in digits.
pub fn numbered_after(document: &Document, next: &Url) -> Vec<Url> {
    let pattern = |url: &Url| url[..url::Position::AfterQuery].replace(|c: char| c.is_ascii_digit(), "");
    let wanted = pattern(next);
    let mut by_number = HashMap::new();
    let mut first = None;
    walk(&document.root, &mut |element| {
        let Some(href) = element.attr("href").filter(|_| element.tag == "a") else { return };
        let Ok(number) = element.text().trim().parse::<u32>() else { return };
        let Some(mut link) = document.base.join(href).ok().filter(|link| link.origin() == next.origin()) else {
            return;
        };
        link.set_fragment(None);
        if link == *next {
            first = Some(number);
        } else if pattern(&link) == wanted {
            by_number.insert(number, link);
        }
    });
    let later = first.into_iter().flat_map(|first| (first..u32::MAX).skip(1));
    later.map_while(|number| by_number.remove(&number)).collect()
}
