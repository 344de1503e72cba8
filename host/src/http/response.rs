//! An answer, and what its bytes mean.

use std::time::{Duration, SystemTime};

use domloader_core::dom::Document;
use domloader_core::verdict::Lead;
use encoding_rs::{Encoding, UTF_8};
use reqwest::header::{AsHeaderName, CONTENT_DISPOSITION, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use url::Url;

use super::page;
use crate::Error;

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
    /// Anything else, as it came, and as text if it is that.
    File {
        bytes: Vec<u8>,
        text: Option<String>,
    },
}

impl Body {
    pub fn file(content_type: &str, bytes: Vec<u8>) -> Self {
        let media = essence(content_type);
        let is_text =
            media.starts_with("text/") || ["json", "xml", "javascript"].iter().any(|end| media.ends_with(end));
        let encoding = charset(content_type).or_else(|| xmldecl::parse(&bytes)).unwrap_or(UTF_8);
        let decoded = (is_text || media.is_empty()).then(|| encoding.decode(&bytes));
        let text = decoded.filter(|(.., is_malformed)| !is_malformed).map(|(text, ..)| text.into_owned());
        Self::File { bytes, text }
    }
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
        let media = essence(self.content_type());
        let disposition = self.header(CONTENT_DISPOSITION).unwrap_or_default();
        let is_download = disposition.to_ascii_lowercase().starts_with("attachment");
        let is_html = match media.as_str() {
            "" => self.body.trim_ascii_start().starts_with(b"<") || Encoding::for_bom(&self.body).is_some(),
            media => matches!(media, "text/html" | "application/xhtml+xml"),
        };
        if is_html && !is_download {
            return page::read(self, charset(self.content_type()), media.ends_with("xml")).map(Body::Page);
        }
        Ok(Body::file(self.content_type(), self.body.clone()))
    }
}

fn essence(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn charset(content_type: &str) -> Option<&'static Encoding> {
    let lower = content_type.to_ascii_lowercase();
    let label = lower.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
    Encoding::for_label_no_replacement(label.split([';', ',', '"', '\'']).next()?.as_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::http::xhtml;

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
