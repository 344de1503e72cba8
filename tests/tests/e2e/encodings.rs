//! Pages and files that are not in UTF-8.

use axum::Router;
use axum::extract::RawQuery;
use axum::http::{HeaderValue, StatusCode};
use axum::routing::get;
use domloader_tests::{Cli, Site};

use crate::http::without_chrome;

/// "Привет" in windows-1251.
const HELLO: &[u8] = b"\xcf\xf0\xe8\xe2\xe5\xf2";

fn serving(content_type: &'static str, body: Vec<u8>) -> Site {
    Site::with(Router::new().route("/", get(([("content-type", content_type)], body))))
}

#[test]
fn an_encoding_may_be_in_the_xml_declaration_or_nowhere() {
    let declared = b"<?xml version='1.0' encoding='macintosh'?><html><body><p>caf\x8e</p></body></html>";
    let undeclared = [b"<p>", HELLO, b", \xea\xe0\xea \xe4\xe5\xeb\xe0? \xd5\xee\xf0\xee\xf8\xee."].concat();
    for (content_type, body, text) in [
        ("application/xhtml+xml", declared.to_vec(), "café"),
        ("text/html", declared.to_vec(), "café"),
        ("text/html", undeclared, "Привет, как дела?"),
    ] {
        without_chrome().fetch(&serving(content_type, body).url("/"), &[]).complete().says(text);
    }
}

#[test]
fn a_file_is_saved_as_it_came() {
    for (content_type, body) in [
        ("application/rss+xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><rss>caf\xe9</rss>".to_vec()),
        ("text/plain; charset=iso-8859-1", Vec::from_iter(0..=255)),
        ("text/csv", b"\xef\xbb\xbfa,b\r\n".to_vec()),
        ("application/pdf", (0..=255).cycle().take(3 << 20).collect()),
    ] {
        for tier in ["simple", "headless"] {
            let (cli, site) = (Cli::new(), serving(content_type, body.clone()));
            let run = cli.run(&["fetch", &site.url("/"), "-o", "file", "--fetcher", tier]);
            assert!(std::fs::read(cli.path("file")).is_ok_and(|saved| saved == body), "{content_type}: {run:?}");
            assert_eq!((run.code, site.hits("/").len()), (Some(0), 1), "{content_type}: {run:?}");
        }
    }
}

#[test]
fn a_query_is_sent_in_its_page_s_encoding() {
    let search = async |RawQuery(query): RawQuery| {
        let rows = |first: usize| {
            (first..first + 4).map(|row| format!("<li class=item>Result {row} of the search")).collect::<String>()
        };
        let body = match query.as_deref() {
            None => [
                format!("<ul>{}</ul><nav class=pagination><a rel=next href='?q=", rows(1)).as_bytes(),
                HELLO,
                b"&page=2'>Next</a></nav>",
            ]
            .concat(),
            Some("q=%CF%F0%E8%E2%E5%F2&page=2") => format!("<ul>{}</ul>", rows(5)).into(),
            _ => b"<p>Nothing found".into(),
        };
        ([("content-type", "text/html; charset=windows-1251")], body)
    };
    let site = Site::with(Router::new().route("/", get(search)));
    for tier in ["simple", "headless"] {
        Cli::new().fetch(&site.url("/"), &["--fetcher", tier]).complete().rows(".item", 1..=8);
    }
}

#[test]
fn a_location_keeps_its_bytes() {
    let moved = (StatusCode::FOUND, [("location", HeaderValue::from_bytes(b"/caf\xe9").unwrap())]);
    let site = Site::with(Router::new().route("/", get(moved)).route("/caf%E9", get("Here")));
    without_chrome().fetch(&site.url("/"), &[]).complete().field("html", "Here");
}
