//! Turns the parser's drafts into the immutable tree, with shadow roots flattened.

use std::collections::HashMap;

use super::drafts::{DOCUMENT, Data, Drafts, Id};
use crate::dom::{Element, Hints, MAX_DEPTH, Node};

pub fn freeze(mut drafts: Drafts) -> Vec<Node> {
    let top = drafts.take_children(DOCUMENT);
    Freezer { drafts, hosts: Vec::new() }.freeze_all(top, 1)
}

/// The children of a shadow host, by the name of the slot that they ask for.
type Slotted = HashMap<String, Vec<Id>>;

struct Freezer {
    drafts: Drafts,
    /// The shadow hosts that enclose the node at hand.
    hosts: Vec<Slotted>,
}

impl Freezer {
    fn attr(&self, index: Id, name: &str) -> Option<&str> {
        let Data::Element(_, attrs) = &self.drafts[index].data else { return None };
        attrs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn is(&self, index: Id, tag: &str) -> bool {
        matches!(&self.drafts[index].data, Data::Element(name, _) if &**name == tag)
    }

    fn freeze_all(&mut self, indices: Vec<Id>, depth: usize) -> Vec<Node> {
        let mut out = Vec::with_capacity(indices.len());
        let mut pending = indices;
        pending.reverse();
        while let Some(index) = pending.pop() {
            let children = self.drafts.take_children(index);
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

    fn freeze_children(&mut self, mut children: Vec<Id>, depth: usize) -> Vec<Node> {
        let is_shadow = |&child: &Id| self.is(child, "template") && self.attr(child, "shadowrootmode").is_some();
        let Some(at) = children.iter().position(is_shadow) else { return self.freeze_all(children, depth) };
        let shadow = self.drafts.take_children(children.remove(at));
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

    fn fill_slot(&mut self, slot: Id, fallback: Vec<Id>, depth: usize) -> Vec<Node> {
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

    fn freeze(&mut self, index: Id, children: Vec<Node>) -> Option<Node> {
        match std::mem::take(&mut self.drafts[index].data) {
            Data::Empty => None,
            Data::Text(text) => Some(Node::Text((&*text).into())),
            Data::Comment(text) => Some(Node::Comment((&*text).into())),
            Data::Element(name, attrs) => {
                Some(Node::Element(Element::new((*name).to_owned(), attrs, children, Hints::default())))
            }
        }
    }
}
