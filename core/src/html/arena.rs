//! The mutable tree that html5ever builds, and its conversion to the immutable one.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, QualName};

use crate::dom::{Element, Hints, MAX_DEPTH, Node};

const DOCUMENT: usize = 0;
const BYTES_PER_NODE: usize = 20;
/// Nodes that get room beforehand. A long page may be one text.
const MOST_RESERVED: usize = 1 << 16;
/// About the least markup that makes a node, in bytes.
const LEAST_MARKUP: usize = 4;

#[derive(Clone)]
pub struct Handle {
    index: usize,
    name: Option<Rc<QualName>>,
    holds_html: bool,
}

#[derive(Default)]
enum Data {
    #[default]
    Empty,
    Element(Rc<QualName>, Vec<Attribute>),
    Text(StrTendril),
    Comment(StrTendril),
}

/// How far down an element was inserted.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    pub elements: usize,
    /// Ancestors such as `<b>`, all of which the parser opens again in each block that follows.
    pub formatting: usize,
}

#[derive(Default)]
struct Draft {
    data: Data,
    parent: Option<usize>,
    children: Vec<usize>,
    depth: Depth,
}

pub struct Arena {
    drafts: RefCell<Vec<Draft>>,
    /// The depth of the element inserted last.
    pub inserted: Cell<Option<Depth>>,
    /// The bytes of markup that its nodes stand for, had none of them been copied by the parser.
    pub weight: Cell<usize>,
}

pub fn is_formatting(tag: &str) -> bool {
    matches!(tag, "b" | "big" | "code" | "em" | "font" | "i" | "s" | "small" | "strike" | "strong" | "tt" | "u")
}

impl Arena {
    /// An arena for about this many bytes of markup.
    pub fn new(bytes: usize) -> Self {
        let mut drafts = Vec::with_capacity((bytes / BYTES_PER_NODE).min(MOST_RESERVED));
        drafts.push(Draft::default());
        Self { drafts: RefCell::new(drafts), inserted: Cell::new(None), weight: Cell::new(0) }
    }

    fn create(&self, data: Data) -> Handle {
        let attrs = if let Data::Element(_, attrs) = &data { &attrs[..] } else { &[] };
        let size = |attr: &Attribute| 1 + attr.name.local.len() + attr.value.len();
        self.weight.update(|weight| weight + LEAST_MARKUP + attrs.iter().map(size).sum::<usize>());
        let mut drafts = self.drafts.borrow_mut();
        drafts.push(Draft { data, ..Draft::default() });
        Handle { index: drafts.len() - 1, name: None, holds_html: false }
    }

    /// The parent of a node and its place there. The parser works at the end of a list, so the search starts there.
    fn place(&self, index: usize) -> Option<(usize, usize)> {
        let drafts = self.drafts.borrow();
        let parent = drafts[index].parent?;
        Some((parent, drafts[parent].children.iter().rposition(|&child| child == index)?))
    }

    fn insert(&self, parent: usize, at: usize, child: NodeOrText<Handle>) {
        let child = match child {
            NodeOrText::AppendNode(handle) => handle,
            NodeOrText::AppendText(text) => {
                let mut drafts = self.drafts.borrow_mut();
                if let Some(&before) = drafts[parent].children[..at].last()
                    && let Data::Text(earlier) = &mut drafts[before].data
                {
                    return earlier.push_tendril(&text);
                }
                drop(drafts);
                self.create(Data::Text(text))
            }
        };
        let mut drafts = self.drafts.borrow_mut();
        drafts[parent].children.insert(at, child.index);
        drafts[child.index].parent = Some(parent);
        if let Some(name) = &child.name {
            let above = drafts[parent].depth;
            let formatting = above.formatting + usize::from(is_formatting(&name.local));
            drafts[child.index].depth = Depth { elements: above.elements + 1, formatting };
            self.inserted.set(Some(drafts[child.index].depth));
        }
    }
}

impl TreeSink for Arena {
    type Handle = Handle;
    type Output = Vec<Node>;
    type ElemName<'a> = &'a QualName;

    fn finish(self) -> Vec<Node> {
        let mut freezer = Freezer { drafts: self.drafts.into_inner(), hosts: Vec::new() };
        let top = std::mem::take(&mut freezer.drafts[DOCUMENT].children);
        freezer.freeze_all(top, 1)
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> Handle {
        Handle { index: DOCUMENT, name: None, holds_html: false }
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> &'a QualName {
        target.name.as_deref().expect("html5ever asks only for the names of elements")
    }

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let name = Rc::new(name);
        let index = self.create(Data::Element(name.clone(), attrs)).index;
        Handle { index, name: Some(name), holds_html: flags.mathml_annotation_xml_integration_point }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        self.create(Data::Comment(text))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create(Data::Comment(data))
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        let end = self.drafts.borrow()[parent.index].children.len();
        self.insert(parent.index, end, child);
    }

    fn append_based_on_parent_node(&self, element: &Handle, previous: &Handle, child: NodeOrText<Handle>) {
        match self.place(element.index) {
            Some((parent, at)) => self.insert(parent, at, child),
            None => self.append(previous, child),
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        if let Some((parent, at)) = self.place(sibling.index) {
            self.insert(parent, at, child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_template_contents(&self, target: &Handle) -> Handle {
        target.clone()
    }

    fn same_node(&self, x: &Handle, y: &Handle) -> bool {
        x.index == y.index
    }

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn add_attrs_if_missing(&self, target: &Handle, more: Vec<Attribute>) {
        if let Data::Element(_, attrs) = &mut self.drafts.borrow_mut()[target.index].data {
            for attr in more {
                if attrs.iter().all(|known| known.name != attr.name) {
                    attrs.push(attr);
                }
            }
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        if let Some((parent, at)) = self.place(target.index) {
            let mut drafts = self.drafts.borrow_mut();
            drafts[parent].children.remove(at);
            drafts[target.index].parent = None;
        }
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let mut drafts = self.drafts.borrow_mut();
        for child in std::mem::take(&mut drafts[node.index].children) {
            drafts[child].parent = Some(new_parent.index);
            drafts[new_parent.index].children.push(child);
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &Handle) -> bool {
        handle.holds_html
    }

    /// A shadow root stays a template here, and is flattened when the tree is frozen.
    fn allow_declarative_shadow_roots(&self, _: &Handle) -> bool {
        false
    }
}

/// The children of a shadow host, by the name of the slot that they ask for.
type Slotted = HashMap<String, Vec<usize>>;

struct Freezer {
    drafts: Vec<Draft>,
    /// The shadow hosts that enclose the node at hand.
    hosts: Vec<Slotted>,
}

impl Freezer {
    fn attr(&self, index: usize, name: &str) -> Option<&str> {
        let Data::Element(_, attrs) = &self.drafts[index].data else { return None };
        attrs.iter().find(|attr| &*attr.name.local == name).map(|attr| &*attr.value)
    }

    fn is(&self, index: usize, tag: &str) -> bool {
        matches!(&self.drafts[index].data, Data::Element(name, _) if &*name.local == tag)
    }

    fn freeze_all(&mut self, indices: Vec<usize>, depth: usize) -> Vec<Node> {
        let mut out = Vec::with_capacity(indices.len());
        let mut pending = indices;
        pending.reverse();
        while let Some(index) = pending.pop() {
            let children = std::mem::take(&mut self.drafts[index].children);
            if depth >= MAX_DEPTH {
                // At the floor, an element keeps its leading text and the rest follows it.
                let text = children.iter().take_while(|&&child| matches!(self.drafts[child].data, Data::Text(_)));
                let (own, rest) = children.split_at(text.count());
                pending.extend(rest.iter().rev());
                let own = own.iter().filter_map(|&child| self.freeze(child, Vec::new())).collect();
                out.extend(self.freeze(index, own));
            } else if self.is(index, "slot") && !self.hosts.is_empty() {
                out.extend(self.fill_slot(index, children, depth + 1));
            } else {
                let children = self.freeze_children(children, depth + 1);
                out.extend(self.freeze(index, children));
            }
        }
        out
    }

    fn freeze_children(&mut self, mut children: Vec<usize>, depth: usize) -> Vec<Node> {
        let is_shadow = |&child: &usize| self.is(child, "template") && self.attr(child, "shadowrootmode").is_some();
        let Some(at) = children.iter().position(is_shadow) else { return self.freeze_all(children, depth) };
        let shadow = std::mem::take(&mut self.drafts[children.remove(at)].children);
        let mut slotted = Slotted::new();
        for &child in &children {
            slotted.entry(self.attr(child, "slot").unwrap_or_default().to_owned()).or_default().push(child);
        }
        self.hosts.push(slotted);
        let mut flat = self.freeze_all(shadow, depth);
        self.hosts.pop();
        // Children that no slot took are still content. Those already frozen are empty by now.
        flat.extend(self.freeze_all(children, depth));
        flat
    }

    fn fill_slot(&mut self, slot: usize, fallback: Vec<usize>, depth: usize) -> Vec<Node> {
        let name = self.attr(slot, "name").unwrap_or_default().to_owned();
        let Some(assigned) = self.hosts.last_mut().and_then(|host| host.remove(&name)) else {
            return self.freeze_all(fallback, depth);
        };
        // Assigned nodes belong to the tree outside this host, and so do any slots among them.
        let host = self.hosts.pop();
        let nodes = self.freeze_all(assigned, depth);
        self.hosts.extend(host);
        nodes
    }

    fn freeze(&mut self, index: usize, children: Vec<Node>) -> Option<Node> {
        match std::mem::take(&mut self.drafts[index].data) {
            Data::Empty => None,
            Data::Text(text) => Some(Node::Text((&*text).into())),
            Data::Comment(text) => Some(Node::Comment((&*text).into())),
            Data::Element(name, attrs) => {
                let attrs = attrs.iter().map(|attr| (qualified(&attr.name), (*attr.value).to_owned())).collect();
                Some(Node::Element(Element::new((*name.local).to_owned(), attrs, children, Hints::default())))
            }
        }
    }
}

fn qualified(name: &QualName) -> String {
    match name.prefix.as_deref() {
        None | Some("") => (*name.local).to_owned(),
        Some(prefix) => format!("{prefix}:{}", &*name.local),
    }
}
