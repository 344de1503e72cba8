//! A page's own content, the parts that a user selects, and what a page states about itself.

use domloader_core::outcome::{Act, Kind};
use domloader_core::output::{Content, Extract, Extracted};

use super::*;

const AROUND: &str = "<header><a href=/>Daily Pot</a></header><nav><a href=/news>News</a></nav>\
    <aside>Most read today</aside><footer>All rights reserved</footer>";

fn extracted(markup: &str, extract: Extract, acts: &[Act]) -> Result<Extracted, String> {
    extract.from(view(markup), acts, Content::Markdown, &Rules::default())
}

fn main_of(markup: &str, acts: &[Act]) -> String {
    let text =
        extracted(&format!("{markup}{AROUND}"), Extract { main: true, ..Extract::default() }, acts).unwrap().text;
    assert!(["Daily Pot", "News", "Most read", "rights"].iter().all(|around| !text.contains(around)), "{text}");
    text
}

fn prose(name: &str) -> String {
    format!(
        "<p>{name} begins here, {}and ends.</p>",
        "goes on at some length, as the paragraphs of a story do, ".repeat(4)
    )
}

fn comments() -> String {
    let comment =
        |n| format!("<div class=comment><b class=who>Reader {n}</b><p>Remark {n}.</p><button>Like</button></div>");
    format!("<div id=comments>{}</div>", (1..=6).map(comment).collect::<String>())
}

#[test]
fn an_article_keeps_its_heading_and_its_code() {
    let story = format!(
        "<h1>Glazes</h1><div>{}<pre>fire(900)</pre>{}<div class=share>Share this</div></div>",
        prose("One"),
        prose("Two")
    );
    let text = main_of(&format!("<meta property=og:type content=article>{story}{}", comments()), &[]);
    assert!(
        text.starts_with("# Glazes\n\nOne begins") && text.contains("fire(900)") && text.ends_with("and ends.\n"),
        "{text}"
    );
}

#[test]
fn an_article_keeps_its_introduction_and_the_words_of_scripted_links() {
    let body = format!("{}<p>A <a href='javascript:void(0)'>kiln</a> is hot.</p>", prose("One").repeat(12));
    let page = format!("<div><h1>Glazes</h1><div><div>{}</div></div></div><div><div>{body}</div></div>", prose("Lead"));
    let text = main_of(&page, &[]);
    assert!(text.contains("Lead begins") && text.contains("A kiln is hot."), "{text}");
}

#[test]
fn what_was_revealed_is_content_but_its_buttons_are_not() {
    let acts = [Act { kind: Kind::LoadMore, cycles: 1, target: None, rows: 3 }];
    let text = main_of(
        &format!("<meta property=og:type content=article><div>{}</div>{}", prose("One").repeat(3), comments()),
        &acts,
    );
    assert_eq!((text.matches("Remark").count(), text.matches("Like").count()), (6, 0), "{text}");
}

#[test]
fn a_forum_and_a_list_under_an_introduction_keep_every_row() {
    let post = |n: usize| {
        format!(
            "<div class=post><b class=who>User {n}</b><div>{}</div></div>",
            prose("Post").repeat(if n == 2 { 4 } else { 0 }) + "<p>Yes."
        )
    };
    assert_eq!(main_of(&(1..=5).map(post).collect::<String>(), &[]).matches("User").count(), 5);
    let pot = |n| format!("<li><h3><a href=/{n}>Pot {n}</a></h3><span class=price>€{n}.00, with its lid</span>");
    let shop = format!("<div>{}</div><ul>{}</ul>", prose("Intro").repeat(2), (1..=30).map(pot).collect::<String>());
    assert_eq!(main_of(&shop, &[]).matches("[Pot").count(), 30);
}

#[test]
fn selectors_keep_and_drop() {
    let page = "<p>Before<table><tr><th>A<tr class=x><td>1<i>!</i><tr><td>2</table>";
    let narrowed = |select: &str| {
        extracted(page, Extract { select: Some(select.into()), drop: Some("i".into()), ..Extract::default() }, &[])
    };
    assert_eq!(narrowed("tr.x, th").unwrap().text.replace([' ', '-'], ""), "|A|\n||\n|1|\n");
    assert!(narrowed("video").is_err_and(|lack| lack.contains("video")));
    assert!(Extract { drop: Some("p[".into()), ..Extract::default() }.check().is_err());
}

#[test]
fn metadata_is_as_the_page_states_it() {
    let data = r#"{"@graph":[{"@type":"NewsArticle","datePublished":"2026-05-01","author":[{"name":"Ann"},"Bo"]}]}"#;
    let page = format!(
        "<html lang=de><title> Töpfe\n</title><meta name=Description content=Glasur><link rel=canonical href=/a>\
        <script type=application/ld+json>{data}</script><a href=/b#x>b</a><a href=../b>b</a><a href=mailto:a@b>m</a><a href=#top>t</a>"
    );
    assert_eq!(
        serde_json::json!(extracted(&page, Extract::default(), &[]).unwrap().metadata),
        serde_json::json!({
            "title": "Töpfe", "lang": "de", "description": "Glasur", "canonical": "https://example.com/a",
            "published": "2026-05-01", "modified": null, "author": "Ann, Bo", "links": ["https://example.com/b"],
        })
    );
}
