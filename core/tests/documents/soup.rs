//! Markup that no one would write, through the parser, triage and each output.

use domloader_core::output::{Content, render};
use domloader_core::rules::Rules;
use domloader_core::triage;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Elements whose text a reader sees.
const SHOWN: &str = "div p span b i a ul ol li dl dt dd table caption thead tbody tfoot tr td th pre code blockquote \
    h1 h3 br hr button label select option details summary figure sup del x-y form nav main";
const ODD: &str = "script style noscript template svg math foreignObject desc mi annotation-xml title textarea xmp \
    iframe noembed plaintext frameset frame head body html meta base link img input object slot mglyph";
const ATTRIBUTES: &[&str] = &[
    "",
    "href=/a",
    "href=#",
    "href='?page=2' rel=next",
    "title='a|b\n\"'",
    "colspan=3",
    "rowspan=2",
    "rowspan=99999999999999999999 colspan=0",
    "role=grid",
    "role=row",
    "role=cell",
    "role=columnheader",
    "role=tab aria-controls=a",
    "id=a aria-expanded=false",
    "class=language-`",
    "start=99999999999999999999",
];
const LIVE_ATTRIBUTES: &[&str] = &[
    "onclick=go()",
    "href=javascript:go()",
    "src=a.js type=module",
    "http-equiv=refresh content='0;é'",
    "title='</noscript></style></title><img onerror=go()>'",
    "encoding=text/html",
    "shadowrootmode=open",
    "srcset='é 1x,,' style='a:url(\"é'",
];
const TEXTS: &[&str] = &[" ", "\n", "&lt;img onerror=go()&gt;", "<!--", "-->", "<![CDATA[", "'é\\", "\0", "1-2 of 3"];

fn tags(names: &'static str, attributes: &'static [&str]) -> impl Strategy<Value = String> {
    (select(names.split(' ').collect::<Vec<_>>()), select(attributes), 0..4).prop_map(|(name, attributes, kind)| {
        if kind == 0 { format!("</{name}>") } else { format!("<{name} {attributes}>") }
    })
}

/// `@` becomes a word that is on the page once.
fn soup(piece: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(prop_oneof![2 => piece, 1 => Just("@".to_owned())], 0..40);
    pieces.prop_map(|pieces| each(pieces.iter().enumerate(), |(at, piece)| piece.replace('@', &format!("w{at}w"))))
}

fn any_soup() -> impl Strategy<Value = String> {
    let texts = select(TEXTS).prop_map(str::to_owned);
    soup(prop_oneof![
        tags(SHOWN, ATTRIBUTES),
        tags(SHOWN, LIVE_ATTRIBUTES),
        tags(ODD, LIVE_ATTRIBUTES),
        tags(ODD, &[""]),
        texts
    ])
}

fn words(text: &str) -> impl Iterator<Item = String> {
    (0..40).map(|at| format!("w{at}w")).filter(move |word| text.contains(word))
}

fn acts(element: &Element) -> bool {
    element.is_code()
        || element.has_token("http-equiv", "refresh")
        || element
            .attrs
            .iter()
            .any(|(name, value)| name.starts_with("on") || name == "href" && value.starts_with("javascript:"))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_format_has_every_word(markup in soup(tags(SHOWN, ATTRIBUTES))) {
        let page = view(&markup);
        for content in [Content::Html, Content::Clean, Content::Markdown] {
            let text = render(&page, content);
            prop_assert_eq!(words(&markup).find(|word| !text.contains(word)), None, "{:?}: {}", content, text);
        }
    }

    #[test]
    fn no_output_runs_when_it_is_opened(markup in any_soup()) {
        let page = view(&markup);
        render(&page, Content::Markdown);
        for content in [Content::Html, Content::Clean] {
            let text = render(&page, content);
            prop_assert!(view(&text).root.find(&acts).is_none(), "{:?}: {}", content, text);
        }
    }

    #[test]
    fn a_trip_through_text_loses_no_word(markup in any_soup()) {
        let root = view(&markup).root;
        let again = serialize(&view(&serialize(&root)).root);
        prop_assert_eq!(words(&root.text()).find(|word| !again.contains(word)), None, "{}", again);
    }

    #[test]
    fn triage_trusts_no_page_that_has_a_script(markup in any_soup(), status in select(&[200, 403, 503][..])) {
        let page = view(&format!("<script>{}</script>{markup}", markup.replace('<', "x") + "go()"));
        let url = page.base.clone();
        prop_assert_ne!(triage::assess(&page, &url, None, &Rules::default(), Default::default()).0, triage::Need::Nothing);
        prop_assert!(triage::block(status, &page, &Rules::default()).is_some() || status != 403);
        prop_assert!(!triage::Inventory::of(&page, &Rules::default()).lacks_some_of(&page));
    }
}
