//! Whether a request goes to the page's own site, or to a third party.
//!
//! A site is a registrable domain, by the Public Suffix List. The list is larger than the agent, so the agent is told
//! its document's site by the host.

use std::sync::OnceLock;

static TOLD: OnceLock<String> = OnceLock::new();

/// For the agent, which lives in one document.
pub fn belong_to(site: String) {
    TOLD.get_or_init(|| site);
}

/// `url` may have a method before it.
pub fn is_own(url: &str, page_url: &str) -> bool {
    let site = TOLD.get().map_or_else(|| site_of(page_url), String::as_str);
    host_of(url).strip_suffix(site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub fn site_of(url: &str) -> &str {
    let host = host_of(url);
    #[cfg(feature = "host")]
    if !host.ends_with(|last: char| last.is_ascii_digit() || last == ']') {
        return psl::domain_str(host).unwrap_or(host);
    }
    host
}

fn host_of(url: &str) -> &str {
    let authority = url.split('/').nth(2).unwrap_or_default();
    authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host)
}

#[cfg(all(test, feature = "host"))]
mod tests {
    use super::is_own;

    #[test]
    fn a_site_ends_where_its_public_suffix_begins() {
        assert!(is_own("GET https://api.shop.co.uk:8443/rows", "https://www.shop.co.uk/"));
        assert!(!is_own("https://stats.co.uk/hit", "https://www.shop.co.uk/"));
        assert!(!is_own("https://myshop.co.uk/", "https://shop.co.uk/"));
        assert!(!is_own("https://bob.github.io/", "https://ann.github.io/"));
        assert!(!is_own("http://10.0.1.1/", "http://127.0.1.1/"));
        assert!(is_own("http://[::1]:81/", "http://[::1]/"));
    }
}
