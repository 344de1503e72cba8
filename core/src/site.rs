//! How state is filed: by domain, and within a domain by the shape of a URL.

use url::Url;

/// The lower-case host, without port or leading `www.`.
pub fn domain(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    host.strip_prefix("www.").unwrap_or(host).trim_matches(['[', ']']).to_owned()
}

/// The domain that a person means by a bare name or a whole URL.
pub fn typed_domain(text: &str) -> Option<String> {
    let text = text.trim();
    let spellings = [text.to_owned(), format!("http://{text}"), format!("http://[{text}]")];
    spellings.iter().filter_map(|text| Url::parse(text).ok()).find(Url::has_host).map(|url| domain(&url))
}

/// A domain as it stands in a file name. Whatever it holds, the result names no other folder.
pub fn file_stem(domain: &str) -> String {
    domain.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// What URLs of one kind of page have in common: `/shop/42/red-hat?b=1&a=2` becomes `/shop/*/*?a&b`.
///
/// No query value survives, so a shape holds no token and is safe to store.
pub fn shape(url: &Url) -> String {
    let mut shape = path_shape(url.path());
    let mut keys: Vec<_> = url.query_pairs().map(|(key, _)| key).filter(|key| !is_tracking(key)).collect();
    keys.iter_mut().filter(|key| is_variable(key)).for_each(|key| *key = "*".into());
    keys.sort();
    keys.dedup();
    if !keys.is_empty() {
        shape = format!("{shape}?{}", keys.join("&"));
    }
    // A single-page application may keep its route in the fragment.
    if let Some(route) = url.fragment().map(|text| text.trim_start_matches('!')).filter(|text| text.starts_with('/')) {
        shape = format!("{shape}#{}", path_shape(route.split('?').next().unwrap_or_default()));
    }
    shape
}

fn path_shape(path: &str) -> String {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let shaped = segments.iter().enumerate().map(|(index, segment)| {
        let is_extension = |text: &str| text.len() <= 5 && text.starts_with(|c: char| c.is_ascii_alphabetic());
        let dot = segment.rfind('.').filter(|&dot| is_extension(&segment[dot + 1..]));
        let (stem, extension) = segment.split_at(dot.unwrap_or(segment.len()));
        // Below a section, the last segment names one of its members.
        let is_member = index > 0 && index + 1 == segments.len();
        format!("{}{extension}", if is_member || is_variable(stem) { "*" } else { stem })
    });
    format!("/{}", shaped.collect::<Vec<_>>().join("/"))
}

/// An id, a date or a slug, as opposed to the name of a section.
fn is_variable(text: &str) -> bool {
    text.len() > 24 || text.contains(|c: char| c.is_ascii_digit() || c == '%') || text.matches(['-', '_']).count() > 1
}

fn is_tracking(key: &str) -> bool {
    key.starts_with("utm_") || matches!(key, "gclid" | "fbclid" | "msclkid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn domains_are_named_as_yosoi_names_them() {
        for (typed, expected) in [
            ("https://WWW.Shop.Example.com:8443/a", "shop.example.com"),
            (" www.example.com ", "example.com"),
            ("localhost:3000", "localhost"),
            ("http://[::1]:80/", "::1"),
            ("::1", "::1"),
        ] {
            assert_eq!(typed_domain(typed).as_deref(), Some(expected));
        }
        assert_eq!(file_stem("shop.my-example.com"), "shop_my-example_com");
        assert_eq!(file_stem("../..\\x:1"), "______x_1");
    }

    #[test]
    fn shapes_keep_sections_and_drop_members() {
        for (path, expected) in [
            ("/", "/"),
            ("/about/", "/about"),
            ("/shop/42/red-hat?b=1&a=2&utm_source=x", "/shop/*/*?a&b"),
            ("/docs/intro.html#install", "/docs/*.html"),
            ("/how-to-dig", "/*"),
            ("/#/users/7?token=secret", "/#/users/*"),
        ] {
            assert_eq!(shape(&Url::parse(&format!("http://example.com{path}")).unwrap()), expected);
        }
    }
}
