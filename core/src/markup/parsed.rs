//! Parsed HTML and merged documents as [`Element`]s.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::element::{Element, PIECE_SIZE};
use super::walk::{attr, attr_is, has_token};
use crate::dom::{self, Document, Node};

/// An element of a [`Document`], which unlike the document's own knows its parent and siblings.
#[derive(Clone)]
pub struct Parsed<'d> {
    tree: Rc<Tree<'d>>,
    index: usize,
}

struct Tree<'d> {
    document: &'d Document,
    /// In document order.
    places: Vec<Place<'d>>,
    ids: OnceCell<HashMap<&'d str, usize>>,
}

struct Place<'d> {
    element: &'d dom::Element,
    parent: Option<usize>,
    previous: Option<usize>,
    next: Option<usize>,
    last_child: Option<usize>,
    size: usize,
    is_visible: bool,
}

fn holds_no_text(tag: &str) -> bool {
    matches!(tag, "script" | "style" | "template" | "noscript" | "head")
}

fn hides_itself(element: &dom::Element) -> bool {
    let hiding = ["display:none", "visibility:hidden", "max-height:0", "max-height:0px"];
    let hides = |style: &str| {
        let style = style.replace(' ', "").to_ascii_lowercase();
        style.split(';').any(|rule| hiding.contains(&rule.trim().trim_end_matches("!important")))
    };
    holds_no_text(&element.tag)
        || element.attr("hidden").is_some()
        || element.tag == "dialog" && element.attr("open").is_none()
        || element.attr("style").is_some_and(hides)
}

impl<'d> Parsed<'d> {
    /// The `<html>` element.
    pub fn root(document: &'d Document) -> Self {
        let mut places: Vec<Place> = Vec::new();
        let mut waiting = vec![(&*document.root, None::<usize>)];
        while let Some((element, parent)) = waiting.pop() {
            let index = places.len();
            let previous = parent.and_then(|parent| places[parent].last_child.replace(index));
            if let Some(previous) = previous {
                places[previous].next = Some(index);
            }
            let is_visible = parent.is_none_or(|parent| places[parent].is_visible) && !hides_itself(element);
            let mut size = if element.tag == "img" { PIECE_SIZE } else { 0 };
            for child in element.children.iter().rev() {
                match child {
                    Node::Element(child) => waiting.push((child, Some(index))),
                    Node::Text(text) if !text.trim_ascii().is_empty() => size += text.trim_ascii().len() + PIECE_SIZE,
                    _ => {}
                }
            }
            places.push(Place { element, parent, previous, next: None, last_child: None, size, is_visible });
        }
        for index in (0..places.len()).rev() {
            let Place { element, parent, size, .. } = &mut places[index];
            if holds_no_text(&element.tag) || element.hints.overlay {
                *size = 0;
            } else if let (Some(parent), size) = (*parent, *size) {
                places[parent].size += size;
            }
        }
        Self { tree: Rc::new(Tree { document, places, ids: OnceCell::new() }), index: 0 }
    }

    /// Every element of its document, in document order.
    pub fn all(&self) -> impl Iterator<Item = Self> + use<'d> {
        let tree = Rc::clone(&self.tree);
        (0..tree.places.len()).map(move |index| Self { tree: Rc::clone(&tree), index })
    }

    /// The document's own element.
    pub fn element(&self) -> &'d dom::Element {
        self.place().element
    }

    fn place(&self) -> &Place<'d> {
        &self.tree.places[self.index]
    }

    fn sibling(&self, step: impl Fn(&Place) -> Option<usize>) -> Option<Self> {
        let places = &self.tree.places;
        let mut row = std::iter::successors(step(self.place()), |&index| step(&places[index]));
        self.at(row.find(|&index| !holds_no_text(&places[index].element.tag)))
    }

    fn at(&self, index: Option<usize>) -> Option<Self> {
        index.map(|index| Self { tree: Rc::clone(&self.tree), index })
    }
}

impl PartialEq for Parsed<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && Rc::ptr_eq(&self.tree, &other.tree)
    }
}

impl Element for Parsed<'_> {
    fn tag(&self) -> &str {
        &self.element().tag
    }

    fn attr(&self, name: &str) -> Option<&str> {
        self.element().attr(name)
    }

    fn text(&self, limit: usize) -> String {
        let (mut text, mut length, mut is_apart) = (String::new(), 0, false);
        let mut open = vec![self.element().children.iter()];
        // Rows without text must not make a short look at a long list slow.
        for _ in 0..limit.saturating_mul(8).saturating_add(200) {
            let Some(siblings) = open.last_mut() else { break };
            match siblings.next() {
                None => _ = open.pop(),
                Some(Node::Element(child)) if !holds_no_text(&child.tag) => open.push(child.children.iter()),
                Some(Node::Text(part)) => {
                    for letter in part.chars() {
                        if letter.is_whitespace() {
                            is_apart = length > 0;
                            continue;
                        }
                        for letter in std::mem::take(&mut is_apart).then_some(' ').into_iter().chain([letter]) {
                            if length == limit {
                                return text;
                            }
                            text.push(letter);
                            length += 1;
                        }
                    }
                }
                Some(_) => {}
            }
        }
        text
    }

    fn texts(&self) -> Vec<String> {
        let mut texts = vec![String::new()];
        for child in &self.element().children {
            match (child, texts.last_mut()) {
                (Node::Text(text), Some(last)) => last.push_str(text),
                (Node::Element(child), _) if !holds_no_text(&child.tag) => texts.push(String::new()),
                _ => {}
            }
        }
        texts
    }

    fn size(&self) -> usize {
        self.place().size
    }

    fn last_child(&self) -> Option<Self> {
        self.at(self.place().last_child)
    }

    fn parent(&self) -> Option<Self> {
        self.at(self.place().parent)
    }

    fn first_child(&self) -> Option<Self> {
        let next = self.index + 1;
        self.at(self.tree.places.get(next).filter(|place| place.parent == Some(self.index)).map(|_| next))
    }

    fn previous_sibling(&self) -> Option<Self> {
        self.sibling(|place| place.previous)
    }

    fn next_sibling(&self) -> Option<Self> {
        self.sibling(|place| place.next)
    }

    fn by_id(&self, id: &str) -> Option<Self> {
        // In reverse, so that the first of two equal ids wins.
        let places = self.tree.places.iter().enumerate().rev();
        let ids = self
            .tree
            .ids
            .get_or_init(|| places.filter_map(|(at, place)| Some((place.element.attr("id")?, at))).collect());
        self.at(ids.get(id).copied())
    }

    fn link(&self) -> Option<String> {
        self.tree.document.base.join(self.attr("href")?).ok().map(String::from)
    }

    fn is_visible(&self) -> bool {
        self.place().is_visible
    }

    fn is_control(&self) -> bool {
        match self.tag() {
            "a" | "button" | "summary" => true,
            "input" => ["button", "submit", "image"].iter().any(|kind| attr_is(self, "type", kind)),
            "html" | "body" | "link" | "form" => false,
            _ => {
                ["button", "tab", "link", "treeitem"].iter().any(|role| has_token(attr(self, "role"), role))
                    || self.attr("aria-expanded").is_some()
                    || self.is_clickable()
            }
        }
    }

    fn is_animated(&self) -> bool {
        false
    }

    fn is_clickable(&self) -> bool {
        self.element().attrs.iter().any(|(name, value)| match name.as_str() {
            "onclick" | "ng-click" | "hx-get" | "data-hx-get" | "hx-post" | "data-toggle" | "data-bs-toggle" => true,
            "style" => value.replace(' ', "").contains("cursor:pointer"),
            "data-action" => value.contains("click->"),
            _ => ["@click", "x-on:click", "v-on:click", "wire:click"].iter().any(|start| name.starts_with(start)),
        })
    }
}
