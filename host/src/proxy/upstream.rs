//! The user's proxy settings, as typed or from the environment.

use hyper::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use url::Url;

use crate::{Error, ErrorKind};

/// The proxy that all requests go through. It may hold a password, so it has no `Debug`.
#[derive(Clone, Default)]
pub enum Upstream {
    /// As `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` say.
    #[default]
    Environment,
    Direct,
    /// `http://`, `https://` or `socks5://`, then `USER:PASSWORD@` if needed, then `HOST:PORT`.
    Url(String),
}

impl Upstream {
    /// What a user's setting means: a URL, an empty text for no proxy, or nothing for the environment's.
    pub fn typed(setting: Option<&str>) -> Self {
        match setting.map(str::trim) {
            None => Self::Environment,
            Some("") => Self::Direct,
            Some(url) => Self::Url(url.to_owned()),
        }
    }

    pub(super) fn matcher(&self) -> Result<Option<Matcher>, Error> {
        let variable = |name: &str| {
            let spellings = [name.to_lowercase(), name.to_owned()];
            spellings.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.trim().is_empty())
        };
        let builder = match self {
            Self::Direct => return Ok(None),
            Self::Url(url) => Matcher::builder().all(checked("the proxy", url)?),
            Self::Environment => {
                let read = |name| variable(name).map_or(Ok(String::new()), |url| checked(name, &url));
                let (all, http, https) = (read("ALL_PROXY")?, read("HTTP_PROXY")?, read("HTTPS_PROXY")?);
                if all.is_empty() && http.is_empty() && https.is_empty() {
                    return Ok(None);
                }
                Matcher::builder().all(all).http(http).https(https).no(variable("NO_PROXY").unwrap_or_default())
            }
        };
        builder.build_strict().map(Some).map_err(|_| Error::new(ErrorKind::Usage, "the proxy settings cannot be read"))
    }
}

/// A proxy URL in the form that `Matcher` reads.
fn checked(source: &str, typed: &str) -> Result<String, Error> {
    let typed = typed.trim();
    let spell = || {
        let url = Url::parse(&if typed.contains("://") { typed.to_owned() } else { format!("http://{typed}") }).ok()?;
        let scheme = url.scheme().to_owned();
        let port = match scheme.as_str() {
            "http" | "https" => url.port_or_known_default()?,
            "socks5" | "socks5h" => url.port().unwrap_or(1080),
            _ => return None,
        };
        let credentials = match (url.username(), url.password()) {
            ("", None) => String::new(),
            (user, password) => format!("{user}:{}@", password.unwrap_or_default()),
        };
        let text = format!("{scheme}://{credentials}{}:{port}", url.host_str()?);
        (text.parse::<Uri>().is_ok() && url.path().len() <= 1 && url.query().or(url.fragment()).is_none())
            .then_some(text)
    };
    spell().ok_or_else(|| {
        let form = "http://USER:PASSWORD@HOST:PORT, or with https:// or socks5://";
        let message = format!("{source} is not a proxy URL; write {form}, and percent-encode / ? # in a password");
        Error::new(ErrorKind::Usage, message)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn credentials_reach_the_proxy_as_typed(user in "[!-9;-~]{0,6}", password in "[ -~é]{1,8}", host in "a\\.example|\\[::1\\]") {
            let encode = |text| percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC);
            let typed = format!("socks5://{}:{}@{host}", encode(&user), encode(&password));
            let matcher = Upstream::typed(Some(&typed)).matcher().unwrap().unwrap();
            let proxy = matcher.intercept(&Uri::from_static("http://b.example/")).unwrap();
            prop_assert_eq!(proxy.raw_auth(), Some((&*user, &*password)));
            prop_assert_eq!((proxy.uri().host(), proxy.uri().port_u16()), (Some(&*host), Some(1080)));
        }

        #[test]
        fn a_setting_is_refused_or_takes_every_request(
            typed in "((https?|socks[45]h?|HTTP)://)?(sesame|::1|80|[\\[\\]:/@?#%. éa]){1,8}",
            to in "https?://(a\\.example|127\\.0\\.0\\.1|\\[::1\\])(:81)?/",
        ) {
            match Upstream::Url(typed).matcher() {
                Ok(matcher) => prop_assert!(matcher.unwrap().intercept(&to.parse().unwrap()).is_some()),
                Err(error) => prop_assert!(!error.message.contains("sesame")),
            }
        }
    }
}
