//! Our Markdown, as a CommonMark library reads it.

use domloader_core::output::{Content, render};
use proptest::prelude::*;
use proptest::sample::select;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::*;

const PIECES: &[&str] = &[
    "<p>",
    "</p>",
    "<pre>",
    "</pre>",
    "<code>",
    "</code>",
    "<b>",
    "</b>",
    "<h2>",
    "</h2>",
    "<ul><li>",
    "</ul>",
    "<br>",
    "<blockquote>",
    "<table><tr><td>",
    "<td>",
    "</table>",
    "<sup>",
    "</sup>",
    "</a>",
    "</span>",
    "<a href=/a>",
    "<span class='math math-inline'>",
    "<span class='math math-display'>",
    "<pre class='language-`'>",
    "<code class='language-a`b'>",
    "<a href='data:text/html,x'>",
    "<a href='vbscript:x'>",
    "<a href='/a) <i>'>",
    "<a href=/a title='\") <i>'>",
    "<a href=/a title='\n\n<i>\\'>",
    "<img data-src='javascript:x' alt='](javascript:x)'>",
    "<img src=/a alt='<i>`'>",
    "<img data-srcset='javascript:x'>",
    "<embed src='blob:x'>",
    "<iframe src=/a title='<i>'></iframe>",
    "&lt;img src=x onerror=x&gt;",
    "&lt;",
    "i&gt;",
    "\u{fdd0}",
    "\u{fdd1}",
    "[a](javascript:x)",
    "[a]",
    "(javascript:x)",
    "[a]: javascript:x",
    "&lt;javascript:x&gt;",
    "`",
    "```",
    "~~~",
    "\\",
    "|",
    "$",
    "!",
    "a",
    " ",
    "    ",
    "\n",
    "\n\n",
];
const OUR_TAGS: [&str; 7] = ["del", "s", "sup", "sub", "br", "strong", "em"];

fn unmeant(markdown: &str) -> Option<Event<'_>> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES).find(|event| match event {
        Event::Html(tag) | Event::InlineHtml(tag) => !OUR_TAGS.contains(&tag.trim().trim_matches(['<', '/', ' ', '>'])),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            !dest_url.starts_with("https://example.com/")
        }
        _ => false,
    })
}

#[test]
fn a_formula_stays_one() {
    let text = render(view(r"<p>If <span class='math math-inline'>a_1 &lt;b \cdot c</span>"), Content::Markdown);
    assert_eq!(text, "If $a_1 < b \\cdot c$\n");
}

#[test]
fn a_large_page_reads_as_a_small_one_does() {
    let each = |part: fn(usize) -> String| (1..=6000).map(part).collect::<String>();
    let page = format!(
        "<main>{}<ol>{}</ol><table><tr><th>A<th>B{}</table>The <b>end</b></main>",
        each(|n| format!("<p>Text <b>{n}</b></p>\n")),
        each(|n| format!("<li>Item {n}</li>\n")),
        each(|n| format!("<tr><td>{n}<td>x")),
    );
    let text = render(view(&page), Content::Markdown).replace("  ", " ").replace("  ", " ").replace("---", "-");
    let expected = format!(
        "{}{}\n| A | B |\n| - | - |\n{}\nThe **end**\n",
        each(|n| format!("Text **{n}**\n\n")),
        each(|n| format!("{n}. Item {n}\n")),
        each(|n| format!("| {n} | x |\n")),
    );
    assert_eq!(text.lines().zip(expected.lines()).find(|(found, wanted)| found != wanted), None);
    assert_eq!(text.len(), expected.len());
}

#[test]
fn it_renders_as_the_page_read() {
    for (markup, expected) in [
        (
            "<b>33%</b>of <b>Price:</b>10 <b>a</b><b>b</b> <i>c</i>",
            "<strong>33%</strong>of <strong>Price:</strong>10 **ab** *c*",
        ),
        ("<h2> </h2><h2>A<br>B</h2>", "## A B"),
        ("<div class=language-js><button></button><span>js</span><pre>a()</pre></div>", "```js\na()\n```"),
        ("<pre class='rust item'>a()</pre>", "```rust\na()\n```"),
        ("<div class=cm-content data-language=python><div>a*b</div><div>c</div></div>", "```python\na*b\nc\n```"),
        (
            "<span class=name>a.txt</span><span class=age>1 minute</span> <span>$</span><span class=n>50</span>",
            "a.txt 1 minute \\$50",
        ),
        ("<i class=material-icons>home</i>Start <ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "Start 漢(kan)"),
        ("<code>a <a href=/b>b</a></code>", "`a` [`b`](https://example.com/b)"),
        ("<ol reversed><li>a<li value=7>b<li>c</ol>", "3\\. a\n\n7\\. b\n\n6\\. c"),
    ] {
        assert_eq!(render(view(markup), Content::Markdown).trim(), expected);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_star_of_ours_is_shown(markup in "(</?b>|</?i>|<br>|<a href=/a>|</a>|[a漢 %:(.。\"]){0,12}") {
        let markdown = render(view(&markup), Content::Markdown);
        let is_star = |event: &Event| matches!(event, Event::Text(text) if text.contains('*'));
        prop_assert_eq!(Parser::new(&markdown).find(is_star), None, "{:?}", markdown);
    }

    #[test]
    fn no_text_becomes_an_element(pieces in prop::collection::vec(select(PIECES), 0..14)) {
        let markdown = render(view(&pieces.concat()), Content::Markdown);
        prop_assert_eq!(unmeant(&markdown), None, "{:?}", markdown);
    }
}
