use std::io::{Cursor, Read};

use flate2::read::GzEncoder;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{read, unpacked};

const A: &str = "http://a.example/x,y";
const B: &str = "http://b.example/?p=1&q=2";

fn entries(bytes: impl Into<Vec<u8>>, column: Option<&str>) -> Result<Vec<(u64, String)>, String> {
    let entries = unpacked(Cursor::new(bytes.into()), 1 << 20).and_then(|text| read(text, column, false));
    let entries = entries.and_then(Iterator::collect::<Result<Vec<_>, _>>);
    Ok(entries.map_err(|error| error.to_string())?.into_iter().map(|entry| (entry.line, entry.url)).collect())
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(text.as_bytes(), flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn gzip_that_is_cut_off_or_too_large_is_an_error() {
    let packed = gzip(&format!("{A}\n{B}\n"));
    assert!(entries(&packed[..packed.len() - 12], None).is_err());
    assert!(entries(gzip(&" ".repeat(2 << 20)), None).unwrap_err().contains("limit"));
}

#[test]
fn every_way_of_saving_a_list_gives_its_urls_and_lines() {
    let escaped = B.replace('&', "&amp;");
    for (text, [first, second]) in [
        (format!("{A}\n{B}"), [1, 2]),
        (format!("\u{feff}# mine\r\n\r\n  {A}  # old\r\n\"{B}\"\r\n"), [3, 4]),
        (format!("{A}\r\r{B}\r"), [1, 3]),
        (format!("URL\n{A}\n{B}\n"), [2, 3]),
        (format!("name,url\n\"two\nlines\",\"{A}\"\n,\n5\" nail,{B}\n"), [2, 5]),
        (format!("sep=;\nLinks\n\nNr;Adresse;Preis\n1;{A};1,50\n2;{B};2\n"), [5, 6]),
        (format!("#\tImage link\tURL\n1\thttp://c.example\t{A}\n2\t\t{B}\n"), [2, 3]),
        (format!("one;{A}\ntwo;{B}\n"), [1, 2]),
        (format!("{A};Our shop\n{B};Theirs\n"), [1, 2]),
        (format!("Order;URL\n#1001;{A}\n# 1002;{A}\n#1003;{B}\n"), [2, 4]),
        (
            format!(
                "<?xml version='1.0'?>\n<urlset><url><loc> <![CDATA[{A}]]>\n</loc><i:image><i:loc>http://c.example</i:loc>\
                </i:image></url>\n<url><loc>{escaped}</loc></url></urlset>"
            ),
            [2, 4],
        ),
    ] {
        let expected = Ok(vec![(first, A.to_owned()), (second, B.to_owned())]);
        assert_eq!(entries(text.clone(), None), expected, "{text}");
        assert_eq!(entries(gzip(&text), None), expected, "{text}");
        let wide = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        assert_eq!(entries(Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)), None), expected, "{text}");
    }
}

#[test]
fn no_url_is_joined_to_its_neighbour_or_dropped() {
    let urls = |text: &'static str| {
        Vec::from_iter(read(Cursor::new(text), None, true).unwrap().map(|entry| entry.unwrap().url))
    };
    for text in [
        "http://a.example/1,Alpha\nhttp://a.example/2,Beta\n",
        "http://a.example/1,Alpha\nhttp://a.example/2,\"Two\nlines\"\n",
        "http://a.example/1,12\nhttp://a.example/2,7\n",
        "http://a.example/1 http://a.example/2\n",
        "http://a.example/1,http://a.example/2\n",
        "\"http://a.example/1\"; \"http://a.example/2\"\n",
        "http://a.example/1\thttp://a.example/2 # or http://a.example/3\n",
        "name,url\n\"# 1 seller\",http://a.example/1\nx,http://a.example/2\n",
    ] {
        assert_eq!(urls(text), ["http://a.example/1", "http://a.example/2"], "{text}");
    }
    for url in ["http://a.example/@52.1,13.4", "http://a.example/web/2020/http://b.example/"] {
        assert_eq!(urls(url), [url]);
    }
}

#[test]
fn a_bad_line_is_an_entry_too() {
    for text in ["not a url\nhttp://a.example\n", "a.example\nbad url\n", "name,url\nnone,\nb,b.example\n"] {
        assert_eq!(entries(text, None).unwrap().len(), 2, "{text}");
    }
}

#[test]
fn what_is_unclear_is_refused_with_its_cause() {
    let two = format!("image_url,page_url\n{B},{B}/2\n");
    assert_eq!(entries(two.clone(), Some("Page_URL")), Ok(vec![(2, format!("{B}/2"))]));
    for (text, cause) in [
        (two.as_str(), "--url-column"),
        ("name,url\n\"open,http://a.example\n", "line 2"),
        ("<!doctype html><html>", "<urlset>"),
        ("<urlset><url>", "cut off"),
        ("PK\u{3}\u{4}\0", "not text"),
    ] {
        assert!(entries(text, None).unwrap_err().contains(cause), "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_table_gives_back_its_urls(
        rows in vec(("[a-zé,;\t\"\n ]{0,12}", "http://[a-z]{1,8}\\.example/[a-z,;=?]{0,12}"), 1..8),
        separator in "[,;\t]",
        ending in "\n|\r\n|\r",
    ) {
        let row = |(name, url): &(String, String)| format!("\"{url}\"{separator}\"{}\"{ending}", name.replace('"', "\"\""));
        let text = format!("url{separator}name{ending}{}", rows.iter().map(row).collect::<String>());
        let urls: Vec<_> = entries(text, None).unwrap().into_iter().map(|(_, url)| url).collect();
        prop_assert_eq!(urls, rows.into_iter().map(|(_, url)| url).collect::<Vec<_>>());
    }

    #[test]
    fn a_plain_list_gives_back_its_urls_and_lines(
        rows in vec(("(|# [a-z ,;]{0,8}| |,,)", "https?://[a-z]{1,8}\\.example/([a-z,;=?|#'é]{0,12}[a-z])?"), 1..8),
        ending in "\n|\r\n",
    ) {
        let text: String = rows.iter().map(|(void, url)| format!("{void}{ending}{url}{ending}")).collect();
        let expected = (1..).zip(rows).map(|(row, (_, url))| (2 * row, url));
        prop_assert_eq!(entries(text, None), Ok(expected.collect()));
    }

    #[test]
    fn a_sitemap_gives_back_its_urls(
        urls in vec(("http://a\\.example/[a-z&;<>'\"#é]{0,12}", any::<bool>()), 0..8),
        (root, item) in prop_oneof![Just(("urlset", "url")), Just(("sitemapindex", "sitemap"))],
        gap in "(|\r?\n|<!-- <loc> -->)",
    ) {
        let spell = |(url, is_cdata): &(String, bool)| {
            let text = if *is_cdata { format!("<![CDATA[{url}]]>") } else { quick_xml::escape::escape(url).into_owned() };
            format!("<{item}>{gap}<loc>{gap}{text}{gap}</loc><lastmod>2026</lastmod></{item}>")
        };
        let text = format!("<{root}>{}</{root}>", urls.iter().map(spell).collect::<String>());
        let found = read(Cursor::new(text), None, false).unwrap().map(Result::unwrap).map(|entry| (entry.url, entry.is_sitemap));
        prop_assert!(found.eq(urls.into_iter().map(|(url, _)| (url, root != "urlset"))));
    }

    #[test]
    fn no_table_makes_its_reader_panic(text in "(url|http://|sep=|[#\"'<>:/,;|\\[\t\r\n é\u{feff}.a-]){0,40}") {
        _ = (entries(text.clone(), None), entries(text, Some("url")));
    }

    #[test]
    fn no_sitemap_makes_its_reader_panic(
        text in "<urlset>(</?(loc|url|urlset)>|<!\\[CDATA\\[|\\]\\]>|<!--|<\\?|&#x?|[<>&;/\"\n é09a]){0,30}",
        (at, byte) in any::<(prop::sample::Index, u8)>(),
    ) {
        for mut bytes in [gzip(&text), text.into_bytes()] {
            *at.get_mut(&mut bytes) = byte;
            _ = entries(bytes, None);
        }
    }
}
