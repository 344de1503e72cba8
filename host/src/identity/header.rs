//! An extra request header, and the origin that it is for.

use std::str::FromStr;

use reqwest::header::{HeaderName, HeaderValue};
use url::{Origin, Url};

use crate::{Error, ErrorKind};

#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    /// The only origin that receives it. A fetch fills in its own URL's origin where there is none.
    pub origin: Option<Origin>,
    pub name: String,
    pub value: String,
}

impl Header {
    /// Whether it looks as if it proves who the user is.
    pub fn is_credential(&self) -> bool {
        const MARKS: [&str; 13] = [
            "auth", "cookie", "token", "key", "secret", "sess", "pass", "cred", "sig", "srf", "jwt", "bearer ",
            "basic ",
        ];
        let scheme = self.value.split_inclusive(' ').next().filter(|word| word.ends_with(' ')).unwrap_or_default();
        let text = format!("{}:{scheme}", self.name).to_ascii_lowercase();
        MARKS.iter().any(|mark| text.contains(mark))
    }
}

/// Reads `Name: value` or `https://example.com Name: value`. No message repeats the text, which may be secret.
impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let usage = |message: String| Error::new(ErrorKind::Usage, message);
        let malformed = || usage("write a header as 'Name: value' or 'https://example.com Name: value'".into());
        let (origin, rest) = match text.trim().split_once(' ') {
            Some((first, rest))
                if ["http://", "https://"].iter().any(|scheme| first.to_ascii_lowercase().starts_with(scheme)) =>
            {
                (Some(Url::parse(first).map_err(|_| malformed())?.origin()), rest)
            }
            _ => (None, text),
        };
        let (name, value) =
            rest.split_once(':').map(|(name, value)| (name.trim(), value.trim())).ok_or_else(malformed)?;
        let known = HeaderName::try_from(name).ok().filter(|_| !value.starts_with("//")).ok_or_else(malformed)?;
        if matches!(known.as_str(), "host" | "connection" | "content-length" | "transfer-encoding" | "accept-encoding")
        {
            return Err(usage(format!("the header {name} belongs to the connection and cannot be set; leave it out")));
        }
        if known == reqwest::header::PROXY_AUTHORIZATION {
            return Err(usage("give a proxy's credentials in its URL, so that no site receives them".into()));
        }
        HeaderValue::from_bytes(value.as_bytes())
            .map_err(|_| usage(format!("the header {name} holds a control character")))?;
        Ok(Self { origin, name: name.to_owned(), value: value.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_header_reads_back(origin in "((http|HTTPS)://a\\.example(:81)?/? )?", name in "X[a-z-]{0,8}", value in "[!-.0-~é][ -~]{0,9}[!-~]") {
            let header: Header = format!(" {origin}{name} : {value}\r\n").parse().unwrap();
            let origin = Url::parse(&origin).ok().map(|url| url.origin());
            let expected = Header { origin, name, value };
            prop_assert!(header == expected);
        }

        #[test]
        fn a_header_is_one_line_or_is_refused_without_its_value(text in "(https?://|[a:/@ \t\r\n\u{0}é]){0,12}:[ a\r\n]{0,3}sesame") {
            match text.parse::<Header>() {
                Ok(Header { name, value, .. }) => prop_assert!(!(name + &value).contains(['\r', '\n', '\0'])),
                Err(error) => prop_assert!(!error.message.contains("sesame")),
            }
        }
    }
}
