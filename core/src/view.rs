//! Rebuilds a document from the nodes that the agent sends.
//!
//! Nodes come children first, so the format needs no nesting. A subtree that has not changed comes as its number
//! alone, which makes a view cost what changed rather than what is there.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{self, MapAccess, SeqAccess, Visitor};

use crate::dom::{Element, Hints, MAX_DEPTH, Node};
use crate::protocol::marks;

#[derive(Debug)]
pub enum Token {
    /// A string.
    Text(Arc<str>),
    /// `{"comment": text}`.
    Comment(Arc<str>),
    /// A number: the element last sent under it.
    Same(u32),
    /// `{"run": [number, from, to]}`: those children of the element last sent under that number.
    Run(u32, usize, usize),
    /// An array.
    Element(ElementToken),
}

/// Number, tag, how many of the nodes before it are its children, attribute names and values, marks, frame, offsets.
#[derive(Debug, Deserialize)]
pub struct ElementToken(u32, String, usize, Vec<String>, u8, u32, Option<Vec<i32>>);

/// The elements that one document's agent has sent.
#[derive(Default)]
pub struct Mirror {
    elements: HashMap<u32, Arc<Element>>,
    root: Option<Arc<Element>>,
}

impl Mirror {
    /// Gives the document's root as it is now; none if the tokens do not fit what came before.
    pub fn update(&mut self, tokens: Vec<Token>) -> Option<Arc<Element>> {
        let mut stack = Vec::new();
        for token in tokens {
            let node = match token {
                Token::Text(text) => Node::Text(text),
                Token::Comment(text) => Node::Comment(text),
                Token::Same(number) => Node::Element(self.elements.get(&number)?.clone()),
                Token::Run(number, from, to) => {
                    stack.extend_from_slice(self.elements.get(&number)?.children.get(from..to)?);
                    continue;
                }
                Token::Element(ElementToken(number, tag, count, attrs, marked, frame, offsets)) => {
                    let children = stack.split_off(stack.len().checked_sub(count)?);
                    let mut attrs = attrs.into_iter();
                    let attrs = std::iter::from_fn(|| attrs.next().zip(attrs.next())).collect();
                    let hints = Hints {
                        identity: Some(number),
                        overlay: marked & marks::OVERLAY != 0,
                        pressed: marked & marks::PRESSED != 0,
                        ticking: marked & marks::TICKING != 0,
                        frame: (frame != 0).then_some(frame),
                        offsets,
                    };
                    let mut element = Element::new(tag, attrs, children, hints);
                    if element.height() > MAX_DEPTH {
                        // Well short of the limit, so that the next levels up need not do it again.
                        element = lowered(&element, MAX_DEPTH / 2);
                    }
                    self.elements.insert(number, element.clone());
                    Node::Element(element)
                }
            };
            stack.push(node);
        }
        // Several surveys may lie between two views; each leaves its root, and the last one counts.
        if let Some(Node::Element(root)) = stack.pop() {
            self.root = Some(root);
        }
        self.root.clone()
    }
}

/// A script can nest elements without end. Those below `levels` become siblings, as they do in a parser.
fn lowered(element: &Arc<Element>, levels: usize) -> Arc<Element> {
    if element.height() <= levels {
        return element.clone();
    }
    let mut children = Vec::new();
    for node in &element.children {
        match node {
            Node::Element(child) if levels > 2 => children.push(Node::Element(lowered(child, levels - 1))),
            _ => spread(node, &mut children),
        }
    }
    element.rebuilt(element.attrs.clone(), children)
}

/// Each element keeps the text that it opens with, and the rest follows it.
fn spread(node: &Node, out: &mut Vec<Node>) {
    let Node::Element(element) = node else { return out.push(node.clone()) };
    let own = element.children.iter().take_while(|child| child.element().is_none()).count();
    out.push(Node::Element(element.rebuilt(element.attrs.clone(), element.children[..own].to_vec())));
    if !element.is_unrendered() {
        element.children[own..].iter().for_each(|child| spread(child, out));
    }
}

// By hand, because an untagged enum would buffer every token and try each variant in turn.
impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TokenVisitor)
    }
}

struct TokenVisitor;

impl<'de> Visitor<'de> for TokenVisitor {
    type Value = Token;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a node of a view")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Token, E> {
        Ok(Token::Text(text.into()))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Token, E> {
        number.try_into().map(Token::Same).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Token, A::Error> {
        ElementToken::deserialize(de::value::SeqAccessDeserializer::new(fields)).map(Token::Element)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Token, A::Error> {
        Ok(match fields.next_key::<String>()?.as_deref() {
            Some("run") => fields.next_value().map(|(number, from, to)| Token::Run(number, from, to))?,
            _ => Token::Comment(fields.next_value::<String>()?.into()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::html::serialize;

    fn update(mirror: &mut Mirror, json: &str) -> Option<String> {
        mirror.update(serde_json::from_str(json).unwrap()).map(|root| serialize(&root))
    }

    #[test]
    fn an_unchanged_subtree_is_sent_by_number() {
        let mut mirror = Mirror::default();
        let first = r#"["a", [1,"li",1,["class","x"],0,0,null], {"comment":"c"}, [0,"ul",2,[],0,0,null]]"#;
        assert_eq!(update(&mut mirror, first).unwrap(), r#"<ul><li class="x">a</li><!--c--></ul>"#);
        let second = r#"[1, "b", [2,"li",1,[],0,0,null], [0,"ul",2,[],0,0,null]]"#;
        assert_eq!(update(&mut mirror, second).unwrap(), r#"<ul><li class="x">a</li><li>b</li></ul>"#);
        assert_eq!(
            update(&mut mirror, r#"[{"run":[0,1,2]}, "c", [0,"ul",2,[],0,0,null]]"#).unwrap(),
            "<ul><li>b</li>c</ul>"
        );
    }

    #[test]
    fn nesting_by_script_is_capped_and_keeps_its_text_in_order() {
        let opening: String = (0..5000).map(|n| format!(r#""{n} ","#)).collect();
        let closing: String = (0..5000).map(|n| format!(r#",[{n},"div",2,[],0,0,null]"#)).collect();
        let root = Mirror::default().update(serde_json::from_str(&format!(r#"[{opening}"end"{closing}]"#)).unwrap());
        let root = root.unwrap();
        assert!(root.height() <= MAX_DEPTH);
        assert_eq!(root.text(), opening.replace(['"', ','], "") + "end");
    }

    #[test]
    fn tokens_that_do_not_fit_are_refused() {
        assert_eq!(update(&mut Mirror::default(), "[7]"), None);
        assert_eq!(update(&mut Mirror::default(), r#"[[0,"ul",2,[],0,0,null]]"#), None);
    }
}
