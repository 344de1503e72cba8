//! A page's own content. An article is what a reader mode finds; any other page loses only what stands around it.

mod article;
mod weights;

use foldhash::HashMap;

use self::article::Article;
use self::weights::Weights;
use super::prune::{Keep, is_button, is_content_box, is_landmark, is_never_read, is_unseen, one_line, prune_body};
use super::rows::main_rows;
use crate::dom::{Document, Element};
use crate::rules::{Mark, Rules};

/// A button whose label stands this often on a page is one that each row has.
const REPEATS: usize = 3;

/// `is_article`: the page says that it is one. `has_revealed`: our acts have added to it, and none of that may be lost.
pub fn own_content(document: Document, is_article: bool, has_revealed: bool, rules: &Rules) -> Document {
    let bare = without_surroundings(&document, has_revealed, rules);
    let weights = Weights::of(&bare.root);
    if weights.text(&bare.root) == 0 {
        return document;
    }
    let article = (!has_revealed).then(|| Article::find(&bare, &weights)).flatten();
    let (Some(article), rows) = (article, main_rows(&bare, rules)) else { return bare };
    article.cut_out(&bare, is_article, &rows, &weights, rules).unwrap_or_else(|| bare.clone())
}

fn without_surroundings(document: &Document, has_revealed: bool, rules: &Rules) -> Document {
    let weights = Weights::of(&document.root);
    let mut surroundings =
        Surroundings { weights: &weights, rules, has_revealed, labels: HashMap::default(), found: Vec::new() };
    surroundings.search(&document.root, weights.text(&document.root), false);
    let repeated = surroundings.labels.into_values().filter(|buttons| buttons.len() >= REPEATS).flatten();
    let unwanted: foldhash::HashSet<_> =
        surroundings.found.into_iter().chain(repeated).map(std::ptr::from_ref).collect();
    prune_body(document, &mut |element| match unwanted.contains(&std::ptr::from_ref(element)) {
        true => Keep::Nothing,
        false if element.height() == 1 => Keep::All,
        false => Keep::Some,
    })
}

struct Surroundings<'a> {
    weights: &'a Weights,
    rules: &'a Rules,
    has_revealed: bool,
    /// The buttons that have each label.
    labels: HashMap<String, Vec<&'a Element>>,
    found: Vec<&'a Element>,
}

impl<'a> Surroundings<'a> {
    fn search(&mut self, parent: &'a Element, page_text: usize, in_content: bool) {
        for element in parent.elements() {
            let text = self.weights.text(element);
            // A wrapper around most of the page may have any name.
            if element.hints.overlay
                || 2 * text < page_text + self.weights.links(element) && self.is_around(element, in_content)
            {
                self.found.push(element);
            } else if is_button(element) && element.attr("role") != Some("tab") {
                self.labels.entry(one_line(&element.text())).or_default().push(element);
            } else if !is_never_read(element) {
                self.search(element, page_text, in_content || is_content_box(element));
            }
        }
    }

    fn is_around(&self, element: &Element, in_content: bool) -> bool {
        let names = ["class", "id"].into_iter().filter_map(|name| element.attr(name));
        let marks = names.fold(Mark::default(), |all, names| all | self.rules.marks(names));
        let (text, links) = (self.weights.text(element), self.weights.links(element));
        let is_menu =
            2 * links > text && (is_unseen(element, self.rules) && !self.has_revealed || marks.has(Mark::NAVIGATION));
        let is_pager = marks.has(Mark::PAGER_BOX) && element.size() < 60 && text < 150;
        let was_used = |inner: &Element| inner.hints.pressed || matches!(inner.attr("role"), Some("tab" | "tabpanel"));
        let holds_content = || {
            element.find(&|inner| inner.tag == "main" || self.has_revealed && was_used(inner)).is_some()
                && !is_pager
                && element.tag != "nav"
        };
        !matches!(element.tag.as_str(), "body" | "main")
            && (is_landmark(element, in_content) || is_menu || is_pager)
            && !holds_content()
    }
}
