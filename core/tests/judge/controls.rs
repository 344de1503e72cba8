//! A row of a table is `expected | HTML`, or `expected | the page's path | HTML`. The control has the attribute `x`,
//! and `LIST` stands for a list of products. Each `;`-separated label of `{a;b}` makes a control of its own.
//! Expected is a kind, `probe` (passed over, but a candidate), `open`, `disabled`, `harm` (never pressed, even when
//! taught) or `no` (any other pass).
//! The rows are model-labelled.

use domloader_core::judge::{self, Reason, Verdict};
use domloader_core::markup::Page;
use domloader_core::markup::{Element, Parsed};
use domloader_core::rules::Rules;

use super::{URL, marked, parse, rows};

const LIST: &str = "<ul><li>Red kettle</li><li>Blue teapot</li><li>Green bowl</li><li>White plate</li></ul>";

fn is_judged_as(expected: &str, html: &str, url: &str) -> Result<(), String> {
    let document = parse(&html.replace("LIST", LIST), url);
    let (e, page) = (marked(&document), Page { url, rules: &Rules::default() });
    let control = judge::describe(&e, &page);
    let verdict = judge::classify(&control, &page);
    let is_seen = judge::worth_a_look(&e, &page);
    let is_right = match verdict {
        Verdict::Trigger(kind) => {
            if is_seen {
                expected == kind.name()
            } else {
                expected == "no"
            }
        }
        Verdict::Pass(reason) => match expected {
            "open" => reason == Reason::AlreadyOpen,
            "probe" => {
                let lists = domloader_core::list::lists(&Parsed::root(&document), page.rules);
                let loose = Parsed::root(&document).all().filter(Parsed::is_control);
                judge::candidates(&lists, loose, &page).iter().any(|found| found.element.attr("x").is_some())
            }
            "disabled" => reason == Reason::Disabled,
            "harm" => judge::is_harmful(&control, &page),
            _ => expected == "no",
        },
    };
    if is_right { Ok(()) } else { Err(format!("{expected}, but {verdict:?} (worth a look: {is_seen}): {html}")) }
}

fn check(table: &str, at_least: usize) {
    let mut results = Vec::new();
    for row in rows(table) {
        let url = if row.len() == 3 { format!("https://shop.test{}", row[1]) } else { URL.to_owned() };
        let html = row[row.len() - 1];
        let (before, rest) = html.split_once('{').unwrap_or((html, "}"));
        let (labels, after) = rest.split_once('}').unwrap();
        results.extend(labels.split(';').map(|label| is_judged_as(row[0], &format!("{before}{label}{after}"), &url)));
    }
    let wrong: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(wrong.is_empty(), "{} of {} are wrong:\n{}", wrong.len(), results.len(), wrong.join("\n"));
    assert!(results.len() >= at_least, "only {} controls", results.len());
}

#[test]
fn labels_are_understood_in_every_language() {
    check(include_str!("languages.txt"), 180);
}

#[test]
fn widgets_are_known_by_their_structure() {
    check(include_str!("widgets.txt"), 100);
}

#[test]
fn whole_kinds_of_site_are_understood() {
    check(include_str!("sites.txt"), 150);
}

#[test]
fn markup_without_aria_or_with_misleading_names_is_understood() {
    check(include_str!("oddities.txt"), 80);
}

#[test]
fn ordinary_links_are_not_worth_a_look() {
    let page = Page { url: URL, rules: &Rules::default() };
    for html in ["<a x href=/p/1>Red kettle</a>", "<a x href=/><img alt=Home></a>", "<button x>Add to cart</button>"] {
        assert!(!judge::worth_a_look(&marked(&parse(html, URL)), &page), "{html}");
    }
}

#[test]
fn next_outranks_the_next_number() {
    let html =
        format!("{LIST}<nav><b>1</b> <a href=?page=2>2</a> <a href=?page=3>3</a> <a href=?page=2>Next</a></nav>");
    let document = parse(&html, URL);
    let judged = domloader_core::triage::judged(&Parsed::root(&document), &Page { url: URL, rules: &Rules::default() });
    let found: Vec<_> = judged
        .into_iter()
        .filter(|(.., verdict)| matches!(verdict, Verdict::Trigger(_)))
        .map(|(_, control, _)| control)
        .collect();
    let [number, next] = &found[..] else { panic!("{found:?}") };
    assert_eq!((number.name.as_str(), next.href.as_deref()), ("2", Some("https://shop.test/list?page=2")));
    assert!(next.next_page_rank() > number.next_page_rank());
}

#[test]
fn a_tab_knows_its_list() {
    let html = "<ul role=tablist id=strip><li><a x role=tab aria-selected=true>A</a><li><a role=tab>B</a></ul>";
    let document = parse(html, URL);
    assert_eq!(judge::tab_list(&marked(&document)).unwrap().element().attr("id"), Some("strip"));
    assert!(judge::is_selected_tab(&marked(&document), &Rules::default()));
}

#[test]
fn status_notes_are_told_from_prose() {
    let rules = Rules::default();
    let read =
        |text| [domloader_core::list::says_loading, domloader_core::list::says_failed].map(|says| says(text, &rules));
    for text in
        ["Loading…", "Loading invoices...", "Please wait", "Wird geladen …", "加载中", "جارٍ التحميل", "Загрузка"]
    {
        assert_eq!(read(text), [true, false], "{text}");
    }
    for text in ["Something went wrong.", "Couldn’t load more. Try again", "Loading failed", "読み込みに失敗しました"]
    {
        assert_eq!(read(text), [false, true], "{text}");
    }
    for text in ["No more results", "You've reached the end", "没有更多了", "Keine weiteren Artikel"] {
        assert_eq!(read(text), [false, false], "{text}");
    }
    for text in ["Loading dock", "Why the bridge failed under winter storms in northern Norway", "Load more", ""] {
        assert_eq!(read(text), [false; 2], "{text}");
    }
}
