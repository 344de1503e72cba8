//! Text to a tree, with nesting capped.

use std::cell::RefCell;
use std::collections::HashMap;

use html5ever::buffer_queue::BufferQueue;
use html5ever::interface::TreeSink;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{LocalName, TokenizerResult};
use url::Url;

use super::arena::{Arena, Handle, is_formatting};
use super::serialize::is_void;
use crate::dom::{Document, Element, MAX_DEPTH, Node};

/// Unclosed formatting elements are copied into every later block, so their number multiplies the tree's size.
const MAX_FORMATTING: u16 = 16;

/// Those copies may make a tree this many times as heavy as its markup, and this many bytes more.
const MAX_GROWTH: (usize, usize) = (3, 1 << 20);

pub struct Parsed {
    pub document: Document,
    /// The encodings that its `<meta>` elements name.
    pub charsets: Vec<String>,
    /// Its tree outgrew its markup, and the rest was not read.
    pub is_overgrown: bool,
}

/// Parses a document as a browser would. `url` is where it came from.
pub fn parse(text: &str, url: &Url) -> Document {
    read(text, url).document
}

/// As [`parse`], with what else the parser found.
pub fn read(text: &str, url: &Url) -> Parsed {
    let builder = TreeBuilder::new(Arena::new(), Default::default());
    let max_weight = MAX_GROWTH.0 * text.len() + MAX_GROWTH.1;
    let tokenizer = Tokenizer::new(DepthCap { builder, max_weight, state: RefCell::default() }, Default::default());
    let (input, mut charsets) = (BufferQueue::default(), Vec::new());
    input.push_back(text.into());
    loop {
        match tokenizer.feed(&input) {
            TokenizerResult::Done => break,
            TokenizerResult::EncodingIndicator(label) => charsets.push(label.to_string()),
            TokenizerResult::Script(_) => {}
        }
    }
    tokenizer.end();
    drop(input);
    let is_overgrown = tokenizer.sink.is_overgrown();
    let top = tokenizer.sink.builder.sink.finish();
    let root = top.iter().find_map(Node::element).cloned().unwrap_or_else(|| Element::plain("html", &[], Vec::new()));
    let declared = declared_base(&root).and_then(|href| url.join(href).ok());
    let base = declared.filter(|base| !base.cannot_be_a_base()).unwrap_or_else(|| url.clone());
    Parsed { document: Document { base, root }, charsets, is_overgrown }
}

fn declared_base(element: &Element) -> Option<&str> {
    element.elements().find_map(|child| match child.tag.as_str() {
        "base" => child.attr("href"),
        "template" | "svg" => None,
        _ => declared_base(child),
    })
}

/// Closes an element that lies too deep as soon as another tag comes. The tree builder searches its open elements
/// at most tags, so an unbounded stack would take quadratic time.
struct DepthCap {
    builder: TreeBuilder<Handle, Arena>,
    max_weight: usize,
    state: RefCell<TooDeep>,
}

#[derive(Default)]
struct TooDeep {
    open: Option<LocalName>,
    /// How many end tags of each name belong to elements that were closed early.
    owed: HashMap<LocalName, usize>,
}

impl DepthCap {
    fn is_overgrown(&self) -> bool {
        self.builder.sink.weight.get() > self.max_weight
    }

    fn close(&self, name: LocalName, line: u64) {
        let kind = TagKind::EndTag;
        let tag = Tag { kind, name, self_closing: false, attrs: Vec::new(), had_duplicate_attributes: false };
        let _ = self.builder.process_token(Token::TagToken(tag), line);
    }
}

impl TokenSink for DepthCap {
    type Handle = Handle;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Handle> {
        if self.is_overgrown() {
            return TokenSinkResult::Continue;
        }
        let Token::TagToken(tag) = &token else { return self.builder.process_token(token, line) };
        let mut state = self.state.borrow_mut();
        if let Some(name) = state.open.take() {
            self.close(name.clone(), line);
            *state.owed.entry(name).or_default() += 1;
        }
        if tag.kind == TagKind::EndTag {
            if let Some(owed @ 1..) = state.owed.get_mut(&tag.name) {
                *owed -= 1;
                return TokenSinkResult::Continue;
            }
            return self.builder.process_token(token, line);
        }
        let name = tag.name.clone();
        let self_closed = tag.self_closing && self.adjusted_current_node_present_but_not_in_html_namespace();
        self.builder.sink.inserted.set(None);
        let result = self.builder.process_token(token, line);
        if let Some(depth) = self.builder.sink.inserted.get() {
            let stays_open = matches!(result, TokenSinkResult::Continue) && !self_closed && !is_void(&name);
            if stays_open
                && (usize::from(depth.elements) >= MAX_DEPTH
                    || depth.formatting > MAX_FORMATTING && is_formatting(&name))
            {
                state.open = Some(name);
            } else if !state.owed.is_empty() {
                state.owed.remove(&name);
            }
        }
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
