//! The mutable tree that html5ever builds.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::interface::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, Namespace, QualName};

use super::drafts::{DOCUMENT, Data, Depth, Drafts, Id};
use super::freeze::freeze;
use crate::dom::Node;

/// About the least markup that makes a node, in bytes.
const LEAST_MARKUP: usize = 4;

#[derive(Clone, Debug)]
pub struct Handle {
    id: Id,
    namespace: Namespace,
    name: LocalName,
    holds_html: bool,
}

impl Handle {
    fn nameless(id: Id) -> Self {
        Self { id, namespace: Namespace::default(), name: LocalName::default(), holds_html: false }
    }
}

impl ElemName for &Handle {
    fn ns(&self) -> &Namespace {
        &self.namespace
    }

    fn local_name(&self) -> &LocalName {
        &self.name
    }
}

pub struct Arena {
    drafts: RefCell<Drafts>,
    /// The depth of the element inserted last.
    pub inserted: Cell<Option<Depth>>,
    /// The bytes of markup that its nodes stand for, had none of them been copied by the parser.
    pub weight: Cell<usize>,
}

pub fn is_formatting(tag: &str) -> bool {
    matches!(tag, "b" | "big" | "code" | "em" | "font" | "i" | "s" | "small" | "strike" | "strong" | "tt" | "u")
}

impl Arena {
    pub fn new() -> Self {
        Self { drafts: RefCell::new(Drafts::new()), inserted: Cell::new(None), weight: Cell::new(0) }
    }

    fn create(&self, data: Data) -> Id {
        let attrs = if let Data::Element(_, attrs) = &data { &attrs[..] } else { &[] };
        let size = |(name, value): &(String, String)| 1 + name.len() + value.len();
        self.weight.update(|weight| weight + LEAST_MARKUP + attrs.iter().map(size).sum::<usize>());
        self.drafts.borrow_mut().add(data)
    }

    /// Puts `child` before `next`, or else at the end.
    fn insert(&self, parent: Id, next: Option<Id>, child: NodeOrText<Handle>) {
        let child = match child {
            NodeOrText::AppendNode(handle) => handle,
            NodeOrText::AppendText(text) => {
                let mut drafts = self.drafts.borrow_mut();
                if let Some(before) = drafts.before(parent, next)
                    && let Data::Text(earlier) = &mut drafts[before].data
                {
                    return earlier.push_tendril(&text);
                }
                drop(drafts);
                Handle::nameless(self.create(Data::Text(text)))
            }
        };
        let mut drafts = self.drafts.borrow_mut();
        drafts.insert(parent, next, child.id);
        if !child.name.is_empty() {
            let above = drafts[parent].depth;
            let formatting = above.formatting.saturating_add(is_formatting(&child.name).into());
            drafts[child.id].depth = Depth { elements: above.elements.saturating_add(1), formatting };
            self.inserted.set(Some(drafts[child.id].depth));
        }
    }

    fn parent_of(&self, node: &Handle) -> Option<Id> {
        self.drafts.borrow()[node.id].parent
    }
}

impl TreeSink for Arena {
    type Handle = Handle;
    type Output = Vec<Node>;
    type ElemName<'a> = &'a Handle;

    fn finish(self) -> Vec<Node> {
        freeze(self.drafts.into_inner())
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> Handle {
        Handle::nameless(DOCUMENT)
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> &'a Handle {
        target
    }

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let id = self.create(Data::Element(name.local.clone(), attrs.iter().map(pair).collect()));
        Handle { id, namespace: name.ns, name: name.local, holds_html: flags.mathml_annotation_xml_integration_point }
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        Handle::nameless(self.create(Data::Comment(text)))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.insert(parent.id, None, child);
    }

    fn append_based_on_parent_node(&self, element: &Handle, previous: &Handle, child: NodeOrText<Handle>) {
        match self.parent_of(element) {
            Some(parent) => self.insert(parent, Some(element.id), child),
            None => self.append(previous, child),
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        if let Some(parent) = self.parent_of(sibling) {
            self.insert(parent, Some(sibling.id), child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_template_contents(&self, target: &Handle) -> Handle {
        target.clone()
    }

    fn same_node(&self, x: &Handle, y: &Handle) -> bool {
        x.id == y.id
    }

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn add_attrs_if_missing(&self, target: &Handle, more: Vec<Attribute>) {
        if let Data::Element(_, attrs) = &mut self.drafts.borrow_mut()[target.id].data {
            for (name, value) in more.iter().map(pair) {
                if attrs.iter().all(|(known, _)| *known != name) {
                    attrs.push((name, value));
                }
            }
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        self.drafts.borrow_mut().detach(target.id);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let mut drafts = self.drafts.borrow_mut();
        for child in drafts.take_children(node.id) {
            drafts.insert(new_parent.id, None, child);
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

fn pair(Attribute { name, value }: &Attribute) -> (String, String) {
    let name = match name.prefix.as_deref() {
        None | Some("") => (*name.local).to_owned(),
        Some(prefix) => format!("{prefix}:{}", &*name.local),
    };
    (name, (**value).to_owned())
}
