//! Puts the content of frames where their `<iframe>` stood.

use std::collections::HashMap;
use std::sync::Arc;

use crate::dom::{Document, Element, MAX_DEPTH, Node};
use crate::html::links;

const MARK: &str = "data-domloader-frame";

/// Replaces each `<iframe>` that has a frame number with a `<div data-domloader-frame="URL">` around that frame's body.
pub fn stitch(document: &Document, frames: &HashMap<u32, Document>) -> Document {
    let root = Stitcher { frames, open: Vec::new() }.rewrite(&document.root, 1);
    Document { root: root.unwrap_or_else(|| document.root.clone()), base: document.base.clone() }
}

struct Stitcher<'a> {
    frames: &'a HashMap<u32, Document>,
    /// The frames being filled, so that none is put inside itself.
    open: Vec<u32>,
}

impl Stitcher<'_> {
    /// `None` if it holds no frame.
    fn rewrite(&mut self, element: &Element, depth: usize) -> Option<Arc<Element>> {
        if let Some(number) = element.hints.frame.filter(|number| !self.open.contains(number))
            && let Some(frame) = self.frames.get(&number)
        {
            self.open.push(number);
            let content = self.content(frame, depth);
            self.open.pop();
            return Some(content);
        }
        let mut children = None;
        for (at, child) in element.children.iter().enumerate() {
            if let Some(stitched) = child.element().and_then(|child| self.rewrite(child, depth + 1)) {
                children.get_or_insert_with(|| element.children.clone())[at] = Node::Element(stitched);
            }
        }
        // A parser ends a paragraph at a block, and allows no link in a link or form in a form.
        let children = children?;
        let nests =
            |child: &Node| child.element().is_some_and(|child| child.find(&|inner| inner.tag == element.tag).is_some());
        let breaks =
            element.tag == "p" || matches!(element.tag.as_str(), "a" | "form" | "button") && children.iter().any(nests);
        // It also drops whatever is in a frameset.
        let tag = match element.tag.as_str() {
            "frameset" if depth == 2 => "body",
            tag if breaks || tag == "frameset" => "div",
            tag => tag,
        };
        Some(Element::new(tag.to_owned(), element.attrs.clone(), children, element.hints.clone()))
    }

    fn content(&mut self, frame: &Document, depth: usize) -> Arc<Element> {
        let data = frame.part("head").into_iter().flat_map(|head| head.elements()).filter(|element| element.is_json());
        let body = frame.part("body").or(frame.part("frameset")).unwrap_or(&frame.root);
        let nodes: Vec<Node> = data.cloned().map(Node::Element).chain(body.children.iter().cloned()).collect();
        let address = links::anonymous(frame.base.clone());
        let wrapper = Element::plain("div", &[(MARK, address.as_str())], unstyled(&nodes, depth + 1));
        let wrapper = links::absolute(&wrapper, &frame.base);
        self.rewrite(&wrapper, depth).unwrap_or(wrapper)
    }
}

/// Without what would act on the whole parent document, and no deeper than a tree may be.
fn unstyled(nodes: &[Node], depth: usize) -> Vec<Node> {
    let copy = |node: &Node| match node {
        Node::Element(element) if element.is_style() || element.tag == "base" => None,
        Node::Element(element) if depth >= MAX_DEPTH => {
            (!element.is_unrendered()).then(|| Node::Text(element.text().into()))
        }
        Node::Element(element) => {
            Some(Node::Element(element.rebuilt(element.attrs.clone(), unstyled(&element.children, depth + 1))))
        }
        other => Some(other.clone()),
    };
    nodes.iter().filter_map(copy).collect()
}
