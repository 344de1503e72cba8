//! What a row is known by, apart from what it says.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::dom::Element;

/// A hash of the site's own key: attributes such as `id`, `data-key` and `data-order-id`, or its checkbox's value.
pub fn declared(row: &Element) -> Option<u64> {
    let is_key = |name: &str| matches!(name.rsplit(['-', '_']).next(), Some("id" | "key" | "pk" | "uid" | "uuid"));
    let keys: Vec<_> = row.attrs.iter().filter(|(name, _)| is_key(name)).collect();
    if !keys.is_empty() {
        return Some(FixedState::default().hash_one(keys));
    }
    let checkbox = row.find(&|inner| inner.has_token("type", "checkbox"))?;
    checkbox.attr("value").map(|value| FixedState::default().hash_one(value))
}

/// A hash of where its links lead, if it has any.
pub fn links(row: &Element) -> Option<u64> {
    fn gather<'a>(element: &'a Element, targets: &mut Vec<&'a str>) {
        targets.extend(element.link_target());
        element.elements().for_each(|child| gather(child, targets));
    }
    let mut targets = Vec::new();
    gather(row, &mut targets);
    (!targets.is_empty()).then(|| FixedState::default().hash_one(targets))
}

/// Its first heading.
pub fn title(row: &Element) -> Option<&Element> {
    row.find(&|part| matches!(part.tag.as_str(), "h2" | "h3" | "h4" | "h5")).map(|heading| &**heading)
}
