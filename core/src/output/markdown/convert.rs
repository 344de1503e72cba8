//! The call to htmd.

use htmd::HtmlToMarkdown;
use htmd::element_handler::{self, HandlerResult, Handlers};
use htmd::options::{BulletListMarker, Options};

use super::{emphasis, links};
use crate::dom::{Element, Node};
use crate::html;

/// A noncharacter that marks where a piece of code begins and ends while htmd runs.
const EDGE: char = '\u{fdd1}';

pub fn convert(shaped: Vec<Node>) -> String {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        ..Options::default()
    };
    let body = html::serialize(&Element::plain("body", &[], shaped))
        .replace(|letter| letter == EDGE || emphasis::MARKS.contains(&letter), "\u{fffd}");
    let text = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["del", "s", "sup", "sub"], tagged)
        .add_handler(vec!["code"], edged)
        .add_handler(vec!["b", "strong", "i", "em"], emphasis::marked)
        .build()
        .convert(body.as_str());
    let text = text.expect("htmd fails only at a depth limit, and none is set").replace(links::AMPERSAND, "&");
    let touching = [format!("`{EDGE}{EDGE}`"), format!("`{EDGE}`")];
    emphasis::resolve(touching.iter().fold(text, |text, edges| text.replace(edges, "` `")).replace(EDGE, ""))
}

/// Two pieces of code that touch would share their backticks, and what they held would be read as markup.
fn edged(handlers: &dyn Handlers, element: &element_handler::Element) -> Option<HandlerResult> {
    let content = handlers.fallback(element)?.content;
    let code = content.trim();
    let is_at_risk = !code.contains('\n') && (code.starts_with("``") || code.contains(['<', '[']));
    Some(if is_at_risk { content.replacen(code, &format!("{EDGE}{code}{EDGE}"), 1) } else { content }.into())
}

/// Without their tags, a price of 8 struck out before 5 would read 85, and ten to the third 103.
fn tagged(handlers: &dyn Handlers, element: &element_handler::Element) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let (tag, text) = (element.tag, content.trim());
    // A tag that stands alone on its line would turn the text after it into markup.
    let is_phrase = !text.is_empty() && !content.contains('\n');
    Some(if is_phrase { content.replacen(text, &format!("<{tag}>{text}</{tag}>"), 1) } else { content }.into())
}
