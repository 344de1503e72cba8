//! Lets the agent's WASM compile under a Content-Security-Policy, and changes nothing else about it.

use chromiumoxide_cdp::cdp::browser_protocol::fetch::HeaderEntry;

const WASM: &str = "'wasm-unsafe-eval'";

/// The headers for a body that has been decoded, with WASM allowed; none if it already is.
pub fn headers_allowing_wasm(headers: &[HeaderEntry]) -> Option<Vec<HeaderEntry>> {
    let is = |header: &HeaderEntry, name: &str| header.name.eq_ignore_ascii_case(name);
    let relaxed = |header: &HeaderEntry| is(header, "content-security-policy").then(|| allow_wasm(&header.value))?;
    headers.iter().find_map(relaxed)?;
    let kept = headers.iter().filter(|header| !is(header, "content-encoding") && !is(header, "content-length"));
    Some(kept.map(|header| HeaderEntry::new(&header.name, relaxed(header).unwrap_or(header.value.clone()))).collect())
}

/// The header's value with WASM allowed; none if it already is.
fn allow_wasm(header: &str) -> Option<String> {
    let policies: Vec<_> = header.split(',').map(|policy| (policy, relax(policy))).collect();
    let is_changed = policies.iter().any(|(_, relaxed)| relaxed.is_some());
    is_changed.then(|| {
        policies.into_iter().map(|(policy, relaxed)| relaxed.unwrap_or(policy.into())).collect::<Vec<_>>().join(",")
    })
}

fn relax(policy: &str) -> Option<String> {
    let mut directives: Vec<String> = policy.split(';').map(String::from).collect();
    // The first directive of a name counts, and `default-src` only where there is no `script-src`.
    let find = |name: &str| {
        directives.iter().position(|directive| {
            directive.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case(name))
        })
    };
    let index = find("script-src").or_else(|| find("default-src"))?;
    let words = || directives[index].split_whitespace();
    if words().any(|word| word.eq_ignore_ascii_case(WASM) || word.eq_ignore_ascii_case("'unsafe-eval'")) {
        return None;
    }
    // `'none'` has to stand alone. A list without sources allows as little.
    directives[index] =
        words().filter(|word| !word.eq_ignore_ascii_case("'none'")).chain([WASM]).collect::<Vec<_>>().join(" ");
    Some(directives.join(";"))
}

#[cfg(test)]
mod tests {
    use super::allow_wasm;

    #[test]
    fn only_the_directive_that_governs_scripts_changes() {
        let relaxed = allow_wasm("default-src 'none'; Script-Src 'self'; script-src *, default-src 'none'").unwrap();
        assert_eq!(
            relaxed,
            "default-src 'none';Script-Src 'self' 'wasm-unsafe-eval'; script-src *,default-src 'wasm-unsafe-eval'"
        );
    }

    #[test]
    fn a_policy_that_allows_wasm_is_left_alone() {
        for policy in ["frame-ancestors 'none'", "script-src 'self' 'unsafe-eval'", "script-src-elem 'self'", ""] {
            assert_eq!(allow_wasm(policy), None);
        }
    }
}
