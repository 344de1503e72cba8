//! A URL as a person typed it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::{Error, ErrorKind};

const MAX_LENGTH: usize = 32 << 10;
const SHOWN_LENGTH: usize = 200;

pub(crate) struct Target {
    /// Without credentials, so that it is safe to log.
    pub url: Url,
    /// The `Authorization` value for a user name and password in the URL.
    pub authorization: Option<String>,
    /// No scheme was typed, and HTTPS is our guess.
    pub guessed_https: bool,
}

impl Target {
    pub fn parse(typed: &str) -> Result<Self, Error> {
        let text = trim(typed);
        let invalid = |why: &str| Error::new(ErrorKind::InvalidUrl, format!("{:?} {why}", shorten(&shown(text))));
        if text.len() > MAX_LENGTH {
            return Err(invalid(&format!("is longer than the limit of {MAX_LENGTH} bytes for a URL")));
        }
        if text.is_empty() {
            return Err(Error::new(ErrorKind::InvalidUrl, "the URL is empty"));
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(invalid("holds bytes that are not UTF-8; save the list as UTF-8"));
        }
        let has_scheme = has_scheme(text);
        let spelled = if has_scheme { text.to_owned() } else { format!("http://{}", text.trim_start_matches("//")) };
        let advice = "write it like https://example.com/page";
        let mut url = Url::parse(&spelled).map_err(|error| invalid(&format!("is not a URL ({error}); {advice}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid(&format!("has the scheme {}:, but only http and https can be fetched", url.scheme())));
        }
        let mut guessed_https = false;
        if !has_scheme {
            if !starts_with_host(text, &url) {
                return Err(invalid(&format!("is not a URL; {advice}")));
            }
            // Addresses, local names and odd ports seldom have a certificate.
            let is_public_name = url.domain().is_some() && !is_loopback(&url);
            // A URL forgets its scheme's own port, so a typed `:80` shows only under the other scheme.
            let has_port = |url: &Url| url.port().is_some();
            let secure = Url::parse(&spelled.replacen("http", "https", 1));
            guessed_https = is_public_name && !has_port(&url) && !secure.as_ref().is_ok_and(has_port);
            if guessed_https || url.port() == Some(443) {
                _ = url.set_scheme("https");
            }
        }
        let authorization = (!url.username().is_empty() || url.password().is_some()).then(|| {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            format!("Basic {}", STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>()))
        });
        strip_credentials(&mut url);
        Ok(Self { url, authorization, guessed_https })
    }
}

/// What was typed, without the spaces around it or credentials in it.
pub(crate) fn shown(typed: &str) -> String {
    let text = trim(typed);
    let scheme = text.split_once(':').filter(|_| has_scheme(text)).map_or("", |(scheme, _)| scheme);
    let after_scheme = &text[scheme.len() + usize::from(!scheme.is_empty())..];
    let rest = after_scheme.trim_start_matches(['/', '\\']);
    let start = text.len() - rest.len();
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    // An unescaped `/`, `?` or `#` in a password ends the authority early, and leaves no URL.
    let is_broken = || authority.contains(':') && Url::parse(&format!("http://{authority}")).is_err();
    let searched = if rest.contains('@') && is_broken() { rest } else { authority };
    // Without slashes or a password, it is a mail address.
    match searched.rfind('@').filter(|_| rest.len() < after_scheme.len() || authority.contains(':')) {
        Some(at) => format!("{}{}", &text[..start], &text[start + at + 1..]),
        None => text.to_owned(),
    }
}

pub(crate) fn strip_credentials(url: &mut Url) {
    _ = url.set_username("");
    _ = url.set_password(None);
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    domloader_core::pace::is_loopback(url.host_str().unwrap_or_default())
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(SHOWN_LENGTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `host:8080` and `user:password@host` only look as if they had one.
fn has_scheme(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let is_port = !authority.is_empty() && authority.bytes().all(|byte| byte.is_ascii_digit());
    let is_password = authority.contains('@') && !scheme.eq_ignore_ascii_case("mailto");
    scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)) && !is_port && !is_password
}

/// A word, a number, a file path or a mail address would also parse as a host.
fn starts_with_host(text: &str, url: &Url) -> bool {
    let is_mail = !url.username().is_empty() && url.password().is_none();
    let is_path = text.starts_with(['/', '.', '\\']) && !text.starts_with("//");
    let is_host = match url.host() {
        Some(Host::Domain(name)) => {
            let is_spelled_well = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            is_spelled_well && (name.contains('.') || name == "localhost" || url.port().is_some())
        }
        Some(Host::Ipv4(address)) => text.contains(&address.to_string()),
        _ => true,
    };
    is_host && !is_mail && !is_path
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn urls_work_as_people_type_them() {
        for (typed, expected) in [
            (" example.com/a b \r", "https://example.com/a%20b"),
            ("HTTP://Example.com", "http://example.com/"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("127.0.0.1", "http://127.0.0.1/"),
            ("[::1]:81", "http://[::1]:81/"),
            ("example.com:443", "https://example.com/"),
            ("example.com/?to=http://b.example", "https://example.com/?to=http://b.example"),
            ("ann:secret@example.com", "https://example.com/"),
            ("ann:80secret@example.com/?at=12:80", "https://example.com/?at=12:80"),
            ("example.com:80/a", "http://example.com/a"),
        ] {
            assert_eq!(Target::parse(typed).unwrap().url.as_str(), expected);
        }
    }

    #[test]
    fn other_things_are_refused() {
        for typed in ["", "not a url", "word", "42", "/tmp/a.html", "a@b.example", "mailto:a@b.example", "ftp://a.b/"] {
            assert_eq!(Target::parse(typed).err().map(|error| error.kind), Some(ErrorKind::InvalidUrl), "{typed}");
        }
    }

    #[test]
    fn credentials_become_a_header_and_are_not_shown() {
        let typed = "http://ann:p%40ss@example.com/a@b";
        assert_eq!(Target::parse(typed).unwrap().authorization.unwrap(), "Basic YW5uOnBAc3M=");
        assert_eq!(shown(typed), "http://example.com/a@b");
        assert_eq!(shown("ann:secret@example.com/?to=http://b"), "example.com/?to=http://b");
        assert_eq!(shown("http://ann:sec/ret@example.com/"), "http://example.com/");
        assert_eq!(shown("mailto:ann@example.com"), "mailto:ann@example.com");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_password_is_shown(
            typed in "(https?:[/\\\\]{0,3}|//|)[a-z]{1,3}:[a-z0-9:@%é]{0,3}sesame[a-z:@]{0,2}@a\\.example(:8)?(/(http://|[a@:?#]){0,4})?",
        ) {
            let said = Target::parse(&typed).map_or_else(|error| error.message, |target| target.url.into());
            prop_assert!(!(said + &shown(&typed)).contains("sesame"));
        }

        #[test]
        fn what_is_accepted_reads_back_as_itself(typed in "(https?:|//|a\\.b|80|443|::1|[\\[\\]:/@?#%.\\\\ \téa1]){0,12}") {
            _ = shown(&typed);
            if let Ok(Target { url, .. }) = Target::parse(&typed) {
                prop_assert_eq!(Target::parse(url.as_str()).map(|target| target.url), Ok(url));
            }
        }
    }
}
