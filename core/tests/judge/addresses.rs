use domloader_core::judge::{FrameRole, frame_role};
use domloader_core::markup::Page;
use domloader_core::rules::Rules;
use proptest::prelude::*;

use super::{URL, marked, parse};

fn stays(pair: &str) -> bool {
    let (from, to) = pair.split_once(' ').unwrap();
    stays_in_list(&format!("https://a.test{from}"), &format!("https://a.test{to}"))
}

#[test]
fn pages_of_one_list_stay_in_it() {
    for pair in [
        "/grid.aspx /grid.aspx",
        "/l /l?page=2",
        "/l?q=a+b /l?q=a%20b&sort=new&page=2",
        "/l?page=2#top /l?page=3",
        "/l /l?page%5Bnumber%5D=2",
        "/l /l?product_page=2",
        "/l?start=20 /l?start=40",
        "/db/t?_next=100 /db/t?_next=200",
        "/l?pageToken=abc /l?pageToken=def",
        "/admin/ /admin/?p=2",
        "/blog/ /blog/page/2/",
        "/blog/page/9/ /blog/page/10/",
        "/blog/seite/2 /blog/seite/3",
        "/news/index.html /news/index_2.html",
        "/news/list_2.html /news/list_3.html",
        "/l/p/2 /l/p/3",
        "/threads/tea.12/ /threads/tea.12/page-2",
        "/archive/2024 /archive/2024/page/2",
        "/#/users /#/users?page=2",
        "/ /news?p=2",
    ] {
        assert!(stays(pair), "{pair}");
    }
}

#[test]
fn other_pages_leave_it() {
    for pair in [
        "/l /checkout",
        "/l /other?page=2",
        "/blog/tea /blog/coffee",
        "/article/41 /article/42",
        "/l /l/48213",
        "/view?id=1 /view?id=2",
        "/?p=412 /?p=413",
        "/?page_id=2 /?page_id=3",
        "/?page=about /?page=contact",
        "/l?cat=tea&page=1 /l?cat=coffee&page=2",
        "/l /l?sort=price",
        "/form?step=1 /form?step=2",
        "/#/users /#/settings",
    ] {
        assert!(!stays(pair), "{pair}");
    }
    assert!(!stays_in_list("https://a.test/l", "https://b.test/l?page=2"));
}

#[test]
fn frames_are_sorted_by_address_and_name() {
    use FrameRole::{Consent, Content, Noise};
    for (expected, html) in [
        (Noise, "<iframe x src=https://tpc.googlesyndication.com/safeframe/1.html>"),
        (Noise, "<iframe x src=//www.youtube.com/embed/abc>"),
        (Noise, "<iframe x title=Advertisement src=/b.html>"),
        (Noise, "<iframe x src=/ads/banner.html>"),
        (Noise, "<iframe x id=google_ads_iframe_1>"),
        (Noise, "<div class=ad-slot><iframe x src=/b.html></iframe></div>"),
        (Noise, "<iframe x width=1 height=1 src=/t.html>"),
        (Noise, "<iframe x name=intercom-frame>"),
        (Consent, "<iframe x id=sp_message_iframe_1 title='SP Consent Message'>"),
        (Consent, "<iframe x src=https://cdn.privacy-mgmt.com/index.html>"),
        (Content, "<iframe x src=https://notdoubleclick.net/table>"),
        (Content, "<iframe x src=/downloads/roads.html class=shadow>"),
        (Content, "<iframe x title='Ad spending by country since 1990' src=/chart?ref=doubleclick.net>"),
        (Content, "<iframe x title='Oatmeal cookies' src=/recipes/oatmeal-cookies>"),
        (Content, "<iframe x src=https://disqus.com/embed/comments/>"),
        (Content, "<iframe x srcdoc='<p>Hello'>"),
    ] {
        let page = Page { url: URL, rules: &Rules::default() };
        assert_eq!(frame_role(&marked(&parse(html, URL)), &page), expected, "{html}");
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn any_address_is_a_post_back_to_itself(a in "[a-zp/?&=#%0-9é._-]{0,30}", b in "[a-zp/?&=#%0-9é._-]{0,30}") {
        let (a, b) = (format!("https://a.test/{a}"), format!("https://a.test/{b}"));
        prop_assert!(stays_in_list(&a, &a));
        prop_assert!(!stays_in_list(&a, &b.replace("a.test", "b.test")));
        stays_in_list(&a, &b);
    }
}

fn stays_in_list(url: &str, to: &str) -> bool {
    domloader_core::judge::stays_in_list(&Page { url, rules: &Rules::default() }, to)
}
