use url::Url;

use super::*;
use crate::dom::Document;
use crate::rules::Rules;

const SCRIPT: &str = "<script src=/app.js></script>";
const PROSE: &str = "<h1>Bread</h1><p>Flour, water, salt and time make a loaf.</p>";

fn url(path: &str) -> Url {
    Url::parse("http://example.com/list").unwrap().join(path).unwrap()
}

fn page(html: &str) -> Document {
    crate::html::parse(html, &url(""))
}

fn need(html: &str) -> Need {
    assess(&page(html), &url(""), None, &Rules::default(), Default::default()).0
}

#[test]
fn blocks_are_told_from_pages_about_them() {
    let essay = format!("<title>Just a moment: on CAPTCHAs</title><p>{}", "Verify you are human, they say. ".repeat(5));
    for (status, html, expected) in [
        (403, "<title>Just a moment...</title>", Some(Block::Challenge)),
        (200, "<h1>Checking your browser before accessing example.com</h1>", Some(Block::Challenge)),
        (200, "<p>Bitte warten<div id=px-captcha></div>", Some(Block::Challenge)),
        (200, "<form><div class=cf-turnstile></div></form>", Some(Block::Challenge)),
        (429, PROSE, Some(Block::Refused)),
        (200, "<title>Access Denied</title>", Some(Block::Refused)),
        (200, "<h1>Contact</h1><form><input name=email><div class=g-recaptcha></div></form>", None),
        (200, &essay, None),
        (200, "<title>Client Challenge</title>", Some(Block::Challenge)),
        (403, "<form id=challenge-form></form>", Some(Block::Challenge)),
        (200, "<h1>Reverse a list</h1><form id=challenge-form><textarea name=code></textarea></form>", None),
        (200, "<h1>Bike for sale</h1><button class=g-recaptcha>Show phone number</button>", None),
        (503, "<h1>Down for maintenance</h1>", None),
    ] {
        assert_eq!(block(status, &page(html), &Rules::default()), expected, "{html}");
    }
}

#[test]
fn a_sign_in_page_counts_only_when_we_were_sent_there() {
    let is_sign_in = |asked: &Url, landed: &Url, page: &Document| is_sign_in(asked, landed, page, &Rules::default());
    let form = page("<form><input type=password></form>");
    assert!(is_sign_in(&url("/orders"), &url("/users/sign_in"), &page("<div id=app></div>")));
    assert!(is_sign_in(&url("/orders"), &url("/gate"), &form));
    assert!(!is_sign_in(&url("/login"), &url("/en/login"), &form));
    assert!(is_sign_in(&url("/index.php?title=Watchlist"), &url("/index.php?title=Entry"), &form));
    assert!(!is_sign_in(&url("/index.php?title=Entry"), &url("/index.php?title=Entry&lang=en"), &form));
    assert!(!is_sign_in(&url("/"), &url("/en"), &page("<header><input type=password></header><p>Welcome")));
}

#[test]
fn what_needs_no_script_needs_no_browser() {
    for extra in [
        "<details><summary>More</summary>Rye</details>",
        "<script type=application/ld+json>{}</script>",
        "<noscript><meta http-equiv=refresh content='0;url=/plain'><iframe src=/t></iframe></noscript>",
        "<meta http-equiv=refresh content=300>",
        "<iframe src=/pixel width=0 height=0></iframe>",
        "<p>Loading...</p>",
    ] {
        assert_eq!(need(&format!("{PROSE}{extra}")), Need::Nothing, "{extra}");
    }
}

#[test]
fn what_visibly_needs_script_needs_a_browser() {
    for extra in [
        "<div id=root><svg></svg></div>",
        "<noscript>Please enable JavaScript.</noscript>",
        "<p>Loading…</p>",
        "<img data-src=/a-{width}.png>",
        "<ul><li>a<li>b<li>c</ul><button>Load more</button>",
        "<details><summary>Reviews</summary></details>",
        "<div role=tablist><button role=tab aria-selected=true>Rye</button><button role=tab>Spelt</button></div>",
        "<iframe src=/table></iframe>",
        "<meta http-equiv=Refresh content='0; url=/new'>",
        "<meta http-equiv=refresh content='0 url=/new'>",
    ] {
        assert!(matches!(need(&format!("{PROSE}{extra}{SCRIPT}")), Need::Browser(_)), "{extra}");
    }
}

#[test]
fn what_stands_beside_an_article_is_left_to_the_check() {
    let article =
        format!("<main><h1>Bread</h1>{}</main>", format!("<p>{}</p>", "Flour and water. ".repeat(20)).repeat(12));
    let teasers: String = (1..5).map(|n| format!("<li><a href=/story/{n}>Another story about bread {n}</a>")).collect();
    for extra in [
        "<img data-src=/a.png>".to_owned(),
        "<aside><iframe src=/weather></iframe></aside>".into(),
        "<div class=video-wrapper><iframe src=//tv.example.net/embed/7 allowfullscreen></iframe></div>".into(),
        "<div class=likes-widget><span>Loading…</span></div>".into(),
        "<a href=#story>Continue reading the main story</a><div id=story></div>".into(),
        "<div class=modal><p>Profiles</p><button>Show more</button></div>".into(),
        format!("<div><ul>{teasers}</ul><a href=# class=next>Next</a></div>"),
    ] {
        assert!(matches!(need(&format!("{article}{extra}{SCRIPT}")), Need::Check { .. }), "{extra}");
    }
    for extra in
        ["<aside id=comments><button>Show comments</button></aside>", "<iframe src=/chart allowfullscreen></iframe>"]
    {
        assert!(matches!(need(&format!("{article}{extra}{SCRIPT}")), Need::Browser(_)), "{extra}");
    }
}

#[test]
fn a_template_ignores_words_but_not_what_a_script_could_use() {
    let article = |text: &str, extra: &str| need(&format!("<div class=post>{PROSE}{text}</div>{extra}{SCRIPT}"));
    let plain = article("", "<script>track(17, 'Bread Day')</script>");
    assert!(matches!(plain, Need::Check { template: Some(_) }));
    for vacancy in
        ["<ul></ul>", "<div id=searchResults> </div>", "<turbo-frame src=/a></turbo-frame>", "<div hx-get=/a></div>"]
    {
        assert_eq!(article("", vacancy), Need::Check { template: None });
    }
    assert_eq!(plain, article("<h2 id=rye>Rye</h2><p>Add <em>rye</em>.", "<script>track(4, 'Rye')</script>"));
    for (one, other) in [
        ("", "<div id=comments></div>"),
        ("", "<span id=price></span>"),
        ("", "<script src=/comments.js></script>"),
        ("<div class=reviews>Good.</div>", "<div class=reviews></div>"),
        ("<div data-widget=clock></div>", "<div data-widget=offers></div>"),
        ("<script>more = 0</script>", "<script>more = 3</script>"),
        ("<script>get('/ping')</script>", "<script>get('/comments')</script>"),
    ] {
        assert_ne!(article("", one), article("", other), "{other}");
    }
}

fn inventory(document: &Document) -> Inventory {
    Inventory::of(document, &Rules::default())
}

#[test]
fn an_inventory_notices_only_additions() {
    let before = inventory(&page("<p>rye and spelt</p><img src=/a.png>"));
    assert!(!before.lacks_some_of(&page("<b>spelt</b> and rye<img src=http://example.com/a.png>")));
    assert!(before.lacks_some_of(&page("<p>rye and spelt</p><p>rye</p>")));
    assert!(before.lacks_some_of(&page("<img src=/b.png>")));
}

#[test]
fn links_and_media_are_additions_but_a_decorated_link_is_not() {
    let before = inventory(&page("<a href=/rye>Rye</a><p style='background:url(a.png)'>"));
    let same = r#"<a href=/rye?_gl=1>Rye</a><a href=#top></a><p style='background: url("a.png")'>"#;
    assert!(!before.lacks_some_of(&page(same)));
    for added in ["<a href=/rye.pdf>Rye</a>", "<video src=/rye.mp4></video>", "<p style='background:url(b.png)'>"] {
        assert!(before.lacks_some_of(&page(added)), "{added}");
    }
}

#[test]
fn a_closed_menu_of_commands_is_no_addition() {
    let adds = |style: &str, inside: &str| {
        let menu = format!("<p>rye</p><ul class=dropdown-menu style='{style}'><li>{inside}</ul>");
        inventory(&page("<p>rye</p>")).lacks_some_of(&page(&menu))
    };
    assert!(!adds("display: none", "<a href=#>Sort ascending</a>"));
    assert!(adds("display: none", "<a href=/spelt>Spelt</a>"));
    assert!(adds("display: none", "Spelt"));
    assert!(adds("", "<a href=#>Spelt</a>"));
}

#[test]
fn a_number_is_an_addition_except_in_the_footer() {
    let timed = |price, ms| page(&format!("<article><footer>{price}</footer></article><footer>Took {ms}ms</footer>"));
    assert!(!inventory(&timed(5, 12)).lacks_some_of(&timed(5, 13)));
    assert!(inventory(&timed(5, 12)).lacks_some_of(&timed(6, 12)));
}

#[test]
fn numbered_pages_end_at_a_gap() {
    let links: String = [1, 2, 3, 4, 90].map(|n| format!("<a href=?page={n}>{n}</a>")).concat();
    let document = page(&format!("{links}<a href=/item/5>5</a>"));
    assert_eq!(numbered_after(&document, &url("?page=2")), [url("?page=3"), url("?page=4")]);
}

#[test]
fn a_consent_wall_without_scripts_needs_a_browser() {
    let form = "<form method=post><button name=v value=no>Reject all</button><button name=v>Accept all</button></form>";
    assert_eq!(need(&format!("<p>We and our partners use cookies.</p>{form}")), Need::Browser(Reason::Wall));
}
