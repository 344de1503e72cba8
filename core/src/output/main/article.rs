//! The article on a page. dom_smoothie, a port of Firefox's reader mode, says which elements it is made of, and those
//! are then cut out of our own tree, so that their markup stays as it was.

use std::ptr;
use std::sync::Arc;

use dom_smoothie::{Config, Readability};
use foldhash::HashSet;

use super::weights::Weights;
use crate::dom::{Document, Element, Hints, Node};
use crate::html;
use crate::output::prune::{Keep, is_button, is_never_read, is_unseen, prune_body};
use crate::rules::{Mark, Rules};

const NUMBER: &str = "data-n";
/// With less text than this, what was found is an introduction or a caption.
const SHORTEST: usize = 250;
const NOTE: usize = 400;
const PARAGRAPH: usize = 180;

/// A larger page is a list, and reader mode takes too long over it.
const MOST_ELEMENTS: usize = 100_000;

type Set = HashSet<*const Element>;

pub struct Article<'d> {
    /// The elements whose own text belongs to it.
    parts: Set,
    /// Those, and the elements around them.
    holders: Set,
    /// The innermost element that holds all of it.
    scope: &'d Element,
    text: usize,
}

impl<'d> Article<'d> {
    pub fn find(document: &'d Document, weights: &Weights) -> Option<Self> {
        let body = document.part("body").filter(|body| body.size() <= MOST_ELEMENTS)?;
        let mut elements = Vec::new();
        let markup = html::serialize(&numbered(body, &mut elements));
        let config = Config { disable_json_ld: true, ..Config::default() };
        let found = Readability::new(markup, None, Some(config)).ok()?.parse().ok()?.content;
        let opening = format!(" {NUMBER}=\"");
        let numbers = found.split(&opening).skip(1).filter_map(|rest| rest.split('"').next()?.parse::<usize>().ok());
        let parts = numbers.filter_map(|number| elements.get(number).copied().map(ptr::from_ref)).collect();
        let mut article = Self { parts, holders: Set::default(), scope: body, text: 0 };

        article.note_holders(body);
        while let [only] =
            article.scope.elements().filter(|child| article.holds(child) && weights.text(child) > 0).collect::<Vec<_>>()
                [..]
            && own_text(article.scope) == 0
        {
            article.scope = only;
        }
        (article.text > 0).then_some(article)
    }

    fn note_holders(&mut self, element: &Element) -> bool {
        let is_part = self.parts.contains(&ptr::from_ref(element));
        self.text += if is_part { own_text(element) } else { 0 };
        let holds = element.elements().fold(is_part, |holds, child| self.note_holders(child) | holds);
        self.holders.extend(holds.then_some(ptr::from_ref(element)));
        holds
    }

    fn holds(&self, element: &Element) -> bool {
        self.holders.contains(&ptr::from_ref(element))
    }

    /// The page with only the article, its heading, and the `rows` of its main list if those are content too. None if
    /// the page turns out to be no article.
    pub fn cut_out(
        &self,
        document: &'d Document,
        is_declared: bool,
        rows: &[&Element],
        weights: &Weights,
        rules: &Rules,
    ) -> Option<Document> {
        let prose = |rows: &mut dyn Iterator<Item = &&Element>| {
            rows.map(|row| weights.text(row) - weights.links(row)).sum::<usize>()
        };
        let (all_rows, in_rows) = (prose(&mut rows.iter()), prose(&mut rows.iter().filter(|row| self.holds(row))));
        // One post of a forum or a few rows of many; or a text that only introduces a list.
        let is_of_rows = 2 * in_rows > self.text;
        let has_rows = is_of_rows || !is_declared && 2 * (all_rows - in_rows) > self.text;
        if self.text < SHORTEST {
            return None;
        }
        let heading =
            document.root.find(&|element| element.tag == "h1" && weights.text(element) > weights.links(element));
        let whole: Set = rows
            .iter()
            .copied()
            .filter(|_| has_rows)
            .chain(heading.map(|heading| &**heading))
            .map(ptr::from_ref)
            .collect();
        let mut cut = Cut { article: self, whole, around: Set::default(), weights, rules };
        if let Some(heading) = heading {
            cut.note_introduction(&document.root, heading, &mut false);
        }
        cut.note_whole(&document.root, false);
        Some(prune_body(document, &mut |element| cut.keep(element)))
    }
}

struct Cut<'a> {
    article: &'a Article<'a>,
    /// What stays although reader mode may have left it out, and the elements around that.
    whole: Set,
    around: Set,
    weights: &'a Weights,
    rules: &'a Rules,
}

impl Cut<'_> {
    /// The paragraphs between the heading and the text, which reader mode misses when they are in a box of their own.
    /// Says whether the text has begun.
    fn note_introduction(&mut self, element: &Element, heading: &Element, is_past_heading: &mut bool) -> bool {
        *is_past_heading |= ptr::eq(element, heading);
        let (text, address) = (own_text(element), ptr::from_ref(element));
        if self.article.parts.contains(&address) && 2 * text >= PARAGRAPH && !ptr::eq(element, heading) {
            return true;
        }
        self.whole.extend((*is_past_heading && text >= PARAGRAPH).then_some(address));
        let is_read = |child: &Element| !is_never_read(child) && child.tag != "figure";
        element.elements().any(|child| {
            is_read(child)
                && !(*is_past_heading && self.is_aside(child))
                && self.note_introduction(child, heading, is_past_heading)
        })
    }

    /// Reader mode drops code, tables and closed panels that have too few words, or too many links.
    fn note_whole(&mut self, element: &Element, in_scope: bool) -> bool {
        let in_scope = in_scope || ptr::eq(element, self.article.scope);
        let is_data = element.tag == "table" && element.find(&|inner| inner.tag == "th").is_some();
        let is_kept_anyway =
            is_data || matches!(element.tag.as_str(), "pre" | "details") || element.attr("role") == Some("tabpanel");
        if in_scope && is_kept_anyway {
            self.whole.insert(element);
        }
        // In a sentence, a link that runs a script is a word and no button.
        if self.article.parts.contains(&ptr::from_ref(element)) && own_text(element) > 0 {
            let words = element.elements().filter(|child| child.tag == "a" && is_button(child));
            self.whole.extend(words.map(|word| ptr::from_ref(&**word)));
        }
        let is_whole = self.whole.contains(&ptr::from_ref(element));
        let holds = is_whole || element.elements().fold(false, |holds, child| self.note_whole(child, in_scope) | holds);
        self.around.extend(holds.then_some(ptr::from_ref(element)));
        holds
    }

    fn keep(&self, element: &Element) -> Keep {
        let address = ptr::from_ref(element);
        if self.whole.contains(&address) || element.is_style() {
            Keep::All
        } else if !self.around.contains(&address) && (!self.article.holds(element) || self.is_aside(element)) {
            Keep::Nothing
        } else if self.article.parts.contains(&address) {
            Keep::Some
        } else {
            Keep::Parts
        }
    }

    /// What reader mode leaves in an article, though it is no part of it.
    fn is_aside(&self, element: &Element) -> bool {
        let (text, links) = (self.weights.text(element), self.weights.links(element));
        let names = ["class", "id"].into_iter().filter_map(|name| element.attr(name));
        let marks = names.fold(Mark::default(), |all, names| all | self.rules.marks(names));
        let holds = |tag: &str| element.find(&|inner| inner.tag == tag).is_some();
        let is_named = marks.has(
            Mark::BOILERPLATE
                | Mark::SHARE
                | Mark::PROMO
                | Mark::NOISE
                | Mark::NAVIGATION
                | Mark::THREAD
                | Mark::CONSENT,
        );
        let is_box =
            matches!(element.tag.as_str(), "ul" | "div" | "section" | "p" | "article" | "aside" | "header" | "footer")
                && text > 0;
        // A caption, a byline or a date. The pictures stay, with their `alt` texts.
        let is_note = || {
            text < NOTE
                && (element.tag == "figcaption"
                    || marks.has(Mark::CAPTION)
                    || is_box && text < NOTE / 3 && holds("time"))
                && !holds("img")
        };
        let is_teaser =
            || is_box && (10 * links > 8 * text || text < NOTE && element.find(&is_linked_heading).is_some());
        3 * text < self.article.text
            && (is_named || is_button(element) || is_unseen(element, self.rules) || is_note() || is_teaser())
    }
}

fn is_linked_heading(element: &Element) -> bool {
    let is_heading = |element: &Element| matches!(element.tag.as_str(), "h2" | "h3" | "h4" | "h5");
    let is_link = |element: &Element| element.link_target().is_some_and(|target| !target.contains('#'));
    is_link(element) && element.find(&is_heading).is_some()
        || is_heading(element) && own_text(element) == 0 && element.find(&is_link).is_some()
}

fn own_text(element: &Element) -> usize {
    element.children.iter().map(|node| if let Node::Text(text) = node { text.trim().len() } else { 0 }).sum()
}

/// A copy with only what reader mode looks at, in which each element has its index in `elements`.
fn numbered<'d>(element: &'d Element, elements: &mut Vec<&'d Element>) -> Arc<Element> {
    let is_read = |name: &str| {
        matches!(
            name,
            "class" | "id" | "role" | "href" | "src" | "hidden" | "style" | "aria-hidden" | "itemprop" | "rel"
        )
    };
    // Reader mode puts bare text in the place of a link that runs a script.
    let is_script = |value: &str| value.starts_with("javascript:");
    let mut attrs: Vec<_> =
        element.attrs.iter().filter(|(name, value)| is_read(name) && !is_script(value)).cloned().collect();
    let number = elements.len().to_string();
    attrs.push((NUMBER.into(), number.clone()));
    elements.push(element);
    let children = element.children.iter().filter_map(|node| match node {
        Node::Element(child) => (!is_never_read(child)).then(|| Node::Element(numbered(child, elements))),
        // Reader mode puts a paragraph of its own in the place of such a box.
        Node::Text(text) if matches!(element.tag.as_str(), "div" | "td" | "font") && !text.trim().is_empty() => {
            Some(Node::Element(Element::plain("span", &[(NUMBER, &number)], vec![node.clone()])))
        }
        Node::Text(_) => Some(node.clone()),
        Node::Comment(_) => None,
    });
    Element::new(element.tag.clone(), attrs, children.collect(), Hints::default())
}
