//! A column's name, from the markup of its fields.

use super::fields::{Field, Kind};
use crate::dom::Element;
use crate::rules::{Literal, Rules};

/// How far around a text its name is looked for.
const LEVELS: usize = 3;

pub fn name_of(field: &Field, rules: &Rules) -> String {
    // The last is the row, whose name is that of all its fields.
    let near = &field.path[..(field.path.len() - 1).clamp(1, LEVELS)];
    let stated =
        |element: &&Element| ["itemprop", "data-label"].iter().find_map(|name| element.attr(name)).map(String::from);
    let by_markup = |element: &&Element| match element.tag.as_str() {
        "time" => Some("date".into()),
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Some("title".into()),
        _ => by_class(element, rules),
    };
    match field.kind {
        Kind::Text => {
            near.iter().find_map(stated).or_else(|| near.iter().find_map(by_markup)).unwrap_or_else(|| "text".into())
        }
        Kind::Link => "link".into(),
        Kind::Picture => "image".into(),
    }
}

/// `product-card__old-price` gives `old_price`, and `card-title` gives `title`.
fn by_class(element: &Element, rules: &Rules) -> Option<String> {
    let names = element
        .attr("data-testid")
        .into_iter()
        .chain(element.attr("class").unwrap_or_default().split_ascii_whitespace());
    // A tool's classes have digits, or capitals at random.
    let is_worded = |class: &&str| {
        let is_random = !class.contains(['-', '_']) && class.bytes().filter(u8::is_ascii_uppercase).count() > 1;
        !is_random && class.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte))
    };
    names.filter(is_worded).find_map(|class| {
        let class = class.split("--").next()?.to_ascii_lowercase();
        let own = class.rsplit_once("__").map(|(_, own)| own);
        let words: Vec<_> = own.unwrap_or(&class).split(['-', '_']).collect();
        let is_telling = |word: &&str| word.len() > 2 && !rules.literal(word).has(Literal::LAYOUT_CLASS);
        let name = if own.is_some() || words.len() == 1 { &words[..] } else { &words[1..] };
        (is_telling(words.first()?) && is_telling(words.last()?)).then(|| name.join("_"))
    })
}
