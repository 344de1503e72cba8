use std::io::Cursor;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::read;

const A: &str = "http://a.example/x,y";
const B: &str = "http://b.example/?p=1&q=2";

fn entries(bytes: impl Into<Vec<u8>>, column: Option<&str>) -> Result<Vec<(u64, String)>, String> {
    let entries = read(Cursor::new(bytes.into()), column).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    Ok(entries.map_err(|error| error.to_string())?.into_iter().map(|entry| (entry.line, entry.url)).collect())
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
        let wide = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        assert_eq!(entries(Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)), None), expected, "{text}");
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
        ("<sitemapindex></sitemapindex>", "index of sitemaps"),
        ("<urlset><url>", "cut off"),
        ("PK\u{3}\u{4}\0", "not text"),
    ] {
        assert!(entries(text, None).unwrap_err().contains(cause), "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(128) })]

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
    fn no_text_makes_a_reader_panic(text in "(url|http://|<loc>|<urlset>|TRUE|[#\"'<>&@:/,;=\\[{\t\r\n é0.a-]){0,40}") {
        for (_, url) in entries(text.clone(), None).unwrap_or_default() {
            _ = crate::target::Target::parse(&url);
        }
        _ = (text.parse::<crate::identity::CookieFile>(), text.parse::<crate::identity::Header>());
    }
}
