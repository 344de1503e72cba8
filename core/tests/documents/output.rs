use domloader_core::output::{Content, render};

use super::*;

const PAGE: &str = r#"<meta charset=latin1><meta http-equiv=Refresh content=0><base href=/b/><title>T</title>
<meta http-equiv=Content-Security-Policy content=x><style>p{}</style><script src=a.js></script><script type=module>go()</script>
<script type=application/ld+json>{"a":"<b>"}</script><body onload=go()><noscript><meta http-equiv=refresh content=1></noscript>
<div _overlay>Cookies</div><p class=c style=color:red data-sku=7 data-gtm-id=9><a href=" Java&#9;Script:go()">x</a> <a href=d>é</a></p>
<iframe srcdoc="<script>go()</script>"></iframe><div role=tabpanel hidden>Panel</div>"#;

#[test]
fn html_is_faithful_and_inert() {
    let html = render(view_at("https://me:secret@example.com/", PAGE), Content::Html);
    assert!(
        html.starts_with("<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"><base href=\"https://example.com/b/\">")
    );
    for kept in [
        r#"<script src="a.js" type="text/plain">"#,
        r#"type="text/plain">go()"#,
        r#"ld+json">{"a":"<b>"}<"#,
        "Cookies",
        "sandbox=\"\"",
    ] {
        assert!(html.contains(kept), "{kept} in {html}");
    }
    assert_eq!(html.matches(" http-equiv").count(), 1, "only our own policy: {html}");
    for gone in ["latin1", "secret", " onload", " href=\" Java", " type=\"module", "href=\"/b/"] {
        assert!(!html.contains(gone), "{gone} in {html}");
    }
}

#[test]
fn clean_keeps_what_selectors_need() {
    let html = render(view(PAGE), Content::Clean);
    assert!(
        html.contains(r#"<p class="c" data-sku="7"><a>x</a> <a href="https://example.com/b/d">é</a></p>"#),
        "{html}"
    );
    for gone in ["<script", "style", "Cookies", "onload", "Refresh"] {
        assert!(!html.contains(gone), "{gone} in {html}");
    }
}

#[test]
fn markdown_keeps_lists_code_links_and_hidden_panels() {
    let more = "<ul><li>One<li><img src=data:, data-src=i.png alt=I></ul><pre><code class=language-rs>a &lt; b</code></pre>\
        <details><summary>Why</summary>Because</details><p>&lt;img src=x&gt;</p>";
    let text = render(view(&format!("{PAGE}{more}")), Content::Markdown);
    for kept in [
        "[é](https://example.com/b/d)",
        "Panel",
        "- One\n- ![I](https://example.com/b/i.png)",
        "```rs\na < b\n```",
        "Because",
        "\\<img",
    ] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    assert!(!text.contains("Cookies") && !text.contains("go()"), "{text}");
}

#[test]
fn markdown_tables_lose_no_cell() {
    for (markup, rows) in [
        (
            "<table><thead><tr><th colspan=2>A<tr><th>B<th>C<tbody><tr><th rowspan=2>D<td>E<tr><td>F</table>",
            "|A||;|B|C|;|D|E|;||F|",
        ),
        ("<table><tr><td>A<td>B</table>", "|||;|A|B|"),
        (
            "<div role=grid><div role=row><b role=columnheader>A</b></div><div><div role=row><b role=gridcell>B</b></div></div></div>",
            "|A|;|B|",
        ),
    ] {
        let text = render(view(markup), Content::Markdown).replace(' ', "");
        assert_eq!(text.lines().filter(|line| !line.contains('-')).collect::<Vec<_>>().join(";"), rows, "{text}");
    }
}

#[test]
fn a_markdown_link_is_one_line_with_a_label_and_a_full_address() {
    for (markup, expected) in [
        ("<a href=/u> <div><svg></svg></div> <div><span>Next</span><div>Usage</div></div></a>", "[Next Usage](@/u)"),
        ("See<a href=/u> <b>th</b><span>is</span> </a>now", "See [**th**is](@/u) now"),
        ("<a href='/?a=1&b=2'>A</a> <a href='/?a&amp;lt;'>B</a>", "[A](@/?a=1&b=2) [B](@/?a\\&lt;)"),
        ("<a href=/ aria-label=Home><svg></svg></a>", "[Home](@/)"),
        ("<a href=/><img src=/i.png alt=Logo></a>", "[![Logo](@/i.png)](@/)"),
        ("<h2>Install<a href=#install>¶</a></h2>", "## Install"),
        ("<a href=#install>Install</a> <a href=''>Guide</a>", "[Install](@/list/#install) [Guide](@/list/)"),
        ("<a href=/u title=Run><pre>a\nb</pre></a>", "```\na\nb\n```\n\n[Run](@/u \"Run\")"),
    ] {
        assert_eq!(render(view(markup), Content::Markdown).trim().replace("https://example.com", "@"), expected);
    }
}

#[test]
fn markdown_shows_what_fields_hold_but_no_secret() {
    let row = "<td><input type=number value=7><td><input type=checkbox checked><td><input type=checkbox>\
        <td><select><option>new<option selected>sent</select><td><input type=hidden value=a><input type=Password value=b>";
    let text = render(view(&format!("<table><tr>{row}</table>")), Content::Markdown).replace(' ', "");
    assert!(text.contains("|7|✓||new**sent**||"), "{text}");
}

#[test]
fn markdown_keeps_apart_what_the_page_shows_apart() {
    for (markup, expected) in [
        ("<del>8</del>5 10<sup>3 </sup>m", "<del>8</del>5 10<sup>3</sup> m"),
        ("<del><p>&lt;b&gt;</p></del>", "\\<b>"),
        ("<x-cell>1</x-cell><x-cell>2</x-cell><svg><text>3</text><text>4</text></svg>", "1 2 3 4"),
        (
            "<b role=heading aria-level=3>A</b><span role=listitem>1</span><span role=listitem>2</span>",
            "### A\n\n1\n\n2",
        ),
        (
            "<pre class=language-py><div>if <a href=/a>a</a>:</div><div>  b<br></div><div><br></div>c</pre>",
            "```py\nif a:\n  b\n\nc\n```",
        ),
        ("<object data=/a.pdf title=Menu>Soup</object>", "[Menu](@/a.pdf) Soup"),
        ("<img src=data:, data-srcset='/a.png 2x'><img src=x.gif data-original=/b.png>", "![](@/a.png)![](@/b.png)"),
    ] {
        assert_eq!(render(view(markup), Content::Markdown).trim().replace("https://example.com", "@"), expected);
    }
}

#[test]
fn a_ragged_table_gives_markdown_in_proportion_to_its_cells() {
    let markup = format!("<table><tr>{}{}", "<td rowspan=9999>a".repeat(1000), "<tr><td>b".repeat(1000));
    let text = render(view(&markup), Content::Markdown);
    assert!(text.len() < markup.len() && text.matches(['a', 'b']).count() == 2000);
}
