//! An answer, and what its bytes mean.

use std::time::{Duration, SystemTime};

use domloader_core::dom::{Document, Element};
use domloader_core::html;
use domloader_core::verdict::Lead;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use reqwest::header::{AsHeaderName, CONTENT_DISPOSITION, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use url::Url;

use super::xhtml;
use crate::{Error, ErrorKind};

/// A tree takes many times the memory of its markup, so the size of a body does not bound it well.
const MAX_TAGS: usize = 4_000_000;

pub(crate) struct Response {
    pub url: Url,
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Why the body is not all there.
    pub cut: Option<Lead>,
}

#[derive(Clone)]
pub(crate) enum Body {
    Page(Document),
    Text(String),
    Binary(Vec<u8>),
}

/// Reads a `Retry-After` value: seconds, or a date.
pub(crate) fn retry_delay(value: &str) -> Option<Duration> {
    let text = value.trim();
    let until = || Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    // Some servers send a fraction, and a number too large for a duration still means "not soon".
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
    seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)).or_else(until)
}

impl Response {
    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn content_type(&self) -> &str {
        self.header(CONTENT_TYPE).unwrap_or_default()
    }

    pub fn retry_after(&self) -> Option<Duration> {
        retry_delay(self.header(RETRY_AFTER)?)
    }

    pub fn read(&self) -> Result<Body, Error> {
        let media = self.content_type().split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let declared = charset(self.content_type());
        let disposition = self.header(CONTENT_DISPOSITION).unwrap_or_default();
        let is_download = disposition.to_ascii_lowercase().starts_with("attachment");
        let is_html = match media.as_str() {
            "" => self.body.trim_ascii_start().starts_with(b"<") || Encoding::for_bom(&self.body).is_some(),
            media => matches!(media, "text/html" | "application/xhtml+xml"),
        };
        if is_html && !is_download {
            return self.parse(declared, media.ends_with("xml")).map(Body::Page);
        }
        let is_text =
            media.starts_with("text/") || ["json", "xml", "javascript"].iter().any(|end| media.ends_with(end));
        let decoded = (is_text || media.is_empty()).then(|| declared.unwrap_or(UTF_8).decode(&self.body));
        // Text that does not decode is handed over as bytes, which loses nothing.
        Ok(match decoded {
            Some((text, _, false)) => Body::Text(text.into_owned()),
            _ => Body::Binary(self.body.clone()),
        })
    }

    /// A byte order mark outranks the header, which outranks a `<meta>`, as in the HTML standard.
    fn parse(&self, declared: Option<&'static Encoding>, is_xml: bool) -> Result<Document, Error> {
        if self.body.len() > MAX_TAGS && self.body.iter().filter(|&&byte| byte == b'<').count() > MAX_TAGS {
            let message = format!("{} has more than the limit of {MAX_TAGS} tags", self.url);
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let (text, used, is_malformed) = declared.unwrap_or(UTF_8).decode(&self.body);
        let parse = |text: &str| {
            let respelled = is_xml.then(|| xhtml::as_html(text)).flatten();
            html::parse(respelled.as_deref().unwrap_or(text), &self.url)
        };
        let document = parse(&text);
        if declared.is_some() || Encoding::for_bom(&self.body).is_some() {
            return Ok(document);
        }
        let meta = document.root.find(&|element| meta_charset(element).is_some()).and_then(|meta| meta_charset(meta));
        Ok(match meta.or(is_malformed.then_some(WINDOWS_1252)).filter(|&encoding| encoding != used) {
            Some(encoding) => parse(&encoding.decode(&self.body).0),
            None => document,
        })
    }
}

fn charset(content_type: &str) -> Option<&'static Encoding> {
    let lower = content_type.to_ascii_lowercase();
    let label = lower.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
    Encoding::for_label_no_replacement(label.split([';', ',', '"', '\'']).next()?.as_bytes())
}

fn meta_charset(element: &Element) -> Option<&'static Encoding> {
    if element.tag != "meta" {
        return None;
    }
    let encoding = match element.attr("charset") {
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes()),
        None if element.attr("http-equiv")?.eq_ignore_ascii_case("content-type") => charset(element.attr("content")?),
        None => None,
    };
    // A page whose `<meta>` could be read as ASCII is not UTF-16, whatever it says.
    encoding.map(Encoding::output_encoding)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn retry_after_reads_seconds_and_dates(seconds in 0..1_000_000_000_u64) {
            let delay = Duration::from_secs(seconds);
            prop_assert_eq!(retry_delay(&format!(" {seconds} ")), Some(delay));
            prop_assert_eq!(retry_delay(&format!("{seconds}.5")), Some(delay + Duration::from_millis(500)));
            prop_assert_eq!(retry_delay(&format!("1{seconds:030}")), Some(Duration::MAX));
            let dated = retry_delay(&httpdate::fmt_http_date(SystemTime::now() + delay)).unwrap();
            prop_assert!(dated <= delay && delay - dated < Duration::from_secs(60));
        }

        #[test]
        fn no_header_value_makes_a_reader_panic(
            text in "(Sun|Sunday|Nov|GMT|inf|NaN|charset|utf-8|[-+e.,:;=\" é0169]){0,24}|Sun, [0-9]{2} Feb [0-9]{4} [0-9:]{8} GMT",
        ) {
            _ = (retry_delay(&text), charset(&text));
        }

        #[test]
        fn xhtml_without_empty_tags_or_cdata_is_left_as_it_is(text in "(</?p>|<!--|-->|<\\?|\\?>|&amp;|[<>&\" é\n]){0,16}") {
            prop_assert!(xhtml::as_html(&text).is_none_or(|html| html == text));
        }
    }
}
