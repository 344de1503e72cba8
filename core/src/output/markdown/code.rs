//! Blocks of code, however a highlighter or an editor has marked them up.

use crate::dom::{Element, Node};

/// A `<pre>`, or the lines of a CodeMirror editor.
pub fn is_block(element: &Element) -> bool {
    element.tag == "pre" || element.has_token("class", "cm-content")
}

/// The language that an element names for the code in it.
pub fn language(element: &Element) -> Option<&str> {
    let classes = || element.attr("class").unwrap_or_default().split_ascii_whitespace();
    let prefixes = ["language-", "lang-", "highlight-source-", "highlight-"];
    let prefixed = || classes().find_map(|class| prefixes.iter().find_map(|prefix| class.strip_prefix(prefix)));
    // rustdoc has the bare name.
    let bare = || classes().find(|class| *class == "rust" && element.tag == "pre");
    let name = element.attr("data-language").or(element.attr("data-lang")).or_else(prefixed).or_else(bare)?;
    (!name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-+#._".contains(c))).then_some(name)
}

/// The block that an element only wraps, beside a button and the name of its language.
pub fn wrapped(element: &Element) -> Option<Node> {
    let name = language(element)?;
    let is_trimming = |part: &Element| {
        part.tag == "button"
            || part.tag != "pre" && matches!(part.text().trim(), text if text.is_empty() || text == name)
    };
    let mut parts = element.elements().filter(|part| !is_trimming(part));
    let (only, None) = (parts.next()?, parts.next()) else { return None };
    let pre = if is_block(only) {
        only
    } else {
        only.find(&is_block).filter(|pre| pre.text().trim() == only.text().trim())?
    };
    let has_text = element.children.iter().any(|node| matches!(node, Node::Text(text) if !text.trim().is_empty()));
    (!has_text).then(|| block(pre, Some(name)))
}

/// Highlighters make lines of blocks and breaks, which must come out as the lines of the code.
pub fn block(pre: &Element, around: Option<&str>) -> Node {
    fn gather(element: &Element, code: &mut String) {
        for node in &element.children {
            match node {
                Node::Element(child) if child.tag == "br" => code.push('\n'),
                Node::Element(child) => {
                    let end_line = |code: &mut String| {
                        let is_block = matches!(child.tag.as_str(), "div" | "p" | "li" | "tr");
                        code.extend((is_block && !code.is_empty() && !code.ends_with('\n')).then_some('\n'));
                    };
                    end_line(code);
                    gather(child, code);
                    end_line(code);
                }
                Node::Text(text) => code.push_str(text),
                Node::Comment(_) => {}
            }
        }
    }
    let mut code = String::new();
    gather(pre, &mut code);
    let inner = pre.find(&|inner| inner.tag == "code").and_then(|code| language(code));
    let class = inner.or(language(pre)).or(around).map(|name| format!("language-{name}")).unwrap_or_default();
    let code = Element::plain("code", &[("class", &class)], vec![Node::Text(code.into())]);
    Node::Element(Element::plain("pre", &[], vec![Node::Element(code)]))
}
