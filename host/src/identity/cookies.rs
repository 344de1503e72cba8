//! Cookie files: Netscape's `cookies.txt`, Playwright's storage state, and the JSON that browser extensions export.
//!
//! No message quotes the file, since any part of it may be secret.

use std::path::Path;
use std::str::FromStr;

use serde_json::Value;
use url::Host;

use crate::{Error, ErrorKind, state};

#[derive(Clone, PartialEq, Eq)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Lower case, without a leading dot.
    pub domain: String,
    /// Sent to this host alone, and not to its subdomains.
    pub host_only: bool,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
    /// Seconds since 1970; none for a session cookie.
    pub expires: Option<i64>,
    /// `Strict`, `Lax` or `None`. Chrome takes a cookie without one for `Lax`, and keeps it from other sites' pages.
    pub same_site: Option<&'static str>,
}

/// An origin such as `https://example.com`, and the names and values in its `localStorage`.
pub type LocalStorage = (String, Vec<(String, String)>);

impl Cookie {
    pub fn is_for(&self, host: &str) -> bool {
        host.strip_suffix(&self.domain).is_some_and(|rest| rest.is_empty() || !self.host_only && rest.ends_with('.'))
    }

    pub fn is_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= jiff::Timestamp::now().as_second())
    }

    /// Puts the domain and path into their plain form, and refuses what would not stay one cookie in a header.
    fn checked(mut self) -> Result<Self, &'static str> {
        let domain = self.domain.trim().trim_start_matches('.');
        // Some tools write the port too, which cookies ignore.
        let without_port = || Host::parse(domain.rsplit_once(':').map_or(domain, |(host, _)| host));
        let host = Host::parse(domain).or_else(|_| without_port()).map_err(|_| "its domain is not a host name")?;
        self.host_only |= !matches!(host, Host::Domain(_));
        self.domain = host.to_string();
        if !self.path.starts_with('/') {
            self.path = "/".into();
        }
        let breaks = |text: &String| text.contains(|c: char| c == ';' || c.is_control());
        if [&self.name, &self.value, &self.path].into_iter().any(breaks) || self.name.contains('=') {
            return Err("it holds a semicolon or a control character");
        }
        Ok(self)
    }
}

/// The cookies of a file that are still good, and what the user should know about the rest of it.
#[derive(Default)]
pub struct CookieFile {
    pub cookies: Vec<Cookie>,
    pub local_storage: Vec<LocalStorage>,
    pub warnings: Vec<String>,
}

impl CookieFile {
    pub fn read(file: &Path) -> Result<Self, Error> {
        let text = state::read_text(file).map_err(|error| Error::new(ErrorKind::Usage, error.to_string()));
        text.and_then(|text| text.parse()).map_err(|error| {
            Error::new(ErrorKind::Usage, format!("cannot read the cookies in {}: {error}", file.display()))
        })
    }
}

impl FromStr for CookieFile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // JSON may come with a comment or a code fence around it. Emptied, such lines keep the others' numbers.
        let is_remark = |line: &str| ["//", "#", "```"].iter().any(|mark| line.trim_start().starts_with(mark));
        let bare: String = text.split_inclusive('\n').map(|line| if is_remark(line) { "\n" } else { line }).collect();
        let is_json = bare.trim_start().starts_with(['[', '{']) && !bare.trim_start().starts_with("[:");
        let read =
            if is_json { json(&bare) } else { netscape(text).map(|cookies| Self { cookies, ..Self::default() }) };
        let mut file = read.map_err(|message| Error::new(ErrorKind::Usage, message))?;
        let count = file.cookies.len();
        file.cookies.retain(|cookie| !cookie.is_expired());
        match (count, file.cookies.len()) {
            (0, _) if file.local_storage.is_empty() => file.warnings.push("the cookie file holds no cookies".into()),
            (1.., 0) => file.warnings.push("every cookie in the cookie file has expired; export it again".into()),
            _ => {}
        }
        Ok(file)
    }
}

fn netscape(text: &str) -> Result<Vec<Cookie>, String> {
    let text = text.replace("\r\n", "\n");
    let is_comment = |line: &str| line.starts_with(['#', '`']) && !line.starts_with("#HttpOnly_");
    let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim_start));
    let lines: Vec<_> =
        lines.filter(|(_, line)| !is_blank(line) && !is_comment(line.trim_start_matches('"'))).collect();
    // What stands above the first cookie is a title or a header row.
    let first = lines.iter().position(|(_, line)| separator(line).is_some()).unwrap_or(0);
    let read = |&(number, line)| {
        netscape_line(line).and_then(Cookie::checked).map_err(|fault| format!("line {number} is not a cookie: {fault}"))
    };
    lines[first..].iter().map(read).collect()
}

/// The one that makes a flag of the second field. Pasting turns tabs into spaces, and a spreadsheet into commas.
fn separator(line: &str) -> Option<&'static str> {
    let is_flag = |field: &&str| flag(field.trim().trim_matches('"')).is_some();
    ["\t", ";", ",", " "].into_iter().find(|separator| fields(line, separator).get(1).is_some_and(is_flag))
}

fn fields<'a>(line: &'a str, separator: &str) -> Vec<&'a str> {
    line.split(separator).filter(|field| separator != " " || !field.is_empty()).collect()
}

fn netscape_line(line: &str) -> Result<Cookie, &'static str> {
    const FIELDS: &str = "it needs seven fields parted by tabs (domain, subdomains, path, secure, expiry, name, value)";
    let separator = separator(line).ok_or(FIELDS)?;
    let fields = fields(line, separator);
    let [domain, subdomains, path, secure, expires, name, value @ ..] = &fields[..] else { return Err(FIELDS) };
    let [domain, subdomains, path, secure, expires, name] =
        [domain, subdomains, path, secure, expires, name].map(|field| field.trim().trim_matches('"'));
    let value = value.join(separator);
    let value = value.trim_end_matches(separator);
    let value = match value.trim().strip_prefix('"').and_then(|inner| inner.strip_suffix('"')) {
        // A spreadsheet quotes a cell with a separator or with quotes, which it doubles. Other quotes are part of the value.
        Some(inner)
            if inner.contains("\"\"")
                || inner.contains(separator) && separator != " "
                || fields[1].starts_with('"') =>
        {
            inner.replace("\"\"", "\"")
        }
        _ => value.trim().to_owned(),
    };
    let plain = domain.strip_prefix("#HttpOnly_");
    let flag = |text| flag(text).ok_or("its second and fourth fields must be TRUE or FALSE");
    Ok(Cookie {
        name: name.to_owned(),
        value,
        domain: plain.unwrap_or(domain).to_owned(),
        host_only: !flag(subdomains)?,
        path: path.to_owned(),
        secure: flag(secure)?,
        http_only: plain.is_some(),
        expires: expiry(&ungrouped(expires))?,
        same_site: None,
    })
}

/// `4,102,444,800` as `4102444800`.
fn ungrouped(number: &str) -> String {
    let groups: Vec<_> = number.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    if groups.len() > 2 && groups[1..].iter().all(|group| group.len() == 3) {
        groups.concat()
    } else {
        number.to_owned()
    }
}

fn json(text: &str) -> Result<CookieFile, String> {
    let file: Value = serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let origins = elements(&file, "origins");
    let stored = |(index, entry)| local_storage(entry).map_err(|fault| format!("origin {} {fault}", index + 1));
    let mut local_storage = origins.iter().enumerate().map(stored).collect::<Result<Vec<_>, _>>()?;
    local_storage.retain(|(_, items)| !items.is_empty());
    let mut warnings = Vec::new();
    if origins.iter().any(|origin| !elements(origin, "indexeddb").is_empty()) {
        warnings.push("the IndexedDB of the storage state is not used; --cdp brings a whole session".into());
    }
    let list = field(&file, &["cookies"]).unwrap_or(&file).as_array();
    let list = list.ok_or("it is neither a list of cookies nor an object with one under \"cookies\"")?;
    let read = |(index, entry)| {
        json_entry(entry)
            .and_then(Cookie::checked)
            .map_err(|fault| format!("entry {} is not a cookie: {fault}", index + 1))
    };
    Ok(CookieFile { cookies: list.iter().enumerate().map(read).collect::<Result<_, _>>()?, local_storage, warnings })
}

fn local_storage(entry: &Value) -> Result<LocalStorage, &'static str> {
    let text = |object, name| Some(field(object, &[name])?.as_str()?.to_owned());
    let url = text(entry, "origin").and_then(|origin| url::Url::parse(&origin).ok()).ok_or("is not a URL")?;
    let items = elements(entry, "localstorage").iter().map(|item| text(item, "name").zip(text(item, "value")));
    let items = items.collect::<Option<_>>().ok_or("has an item whose name or value is not text")?;
    // An origin such as `file://` is that of no page that can be fetched.
    Ok((url.origin().ascii_serialization(), if url.origin().is_tuple() { items } else { Vec::new() }))
}

fn elements<'a>(object: &'a Value, name: &str) -> &'a [Value] {
    field(object, &[name]).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn json_entry(entry: &Value) -> Result<Cookie, &'static str> {
    let text =
        |names: &[&str]| field(entry, names).map(|value| value.as_str().map_or(value.to_string(), str::to_owned));
    let flag = |name| text(&[name]).map(|text| flag(&text).ok_or("a flag is neither true nor false")).transpose();
    let from_url = || Some(url::Url::parse(&text(&["url"])?).ok()?.host_str()?.to_owned());
    let domain = text(&["domain", "host"]).or_else(from_url).ok_or("it has no domain")?;
    let expires = text(&["expires", "expirationdate", "expiry"]).unwrap_or_default();
    let secure = flag("secure")?.unwrap_or(false);
    Ok(Cookie {
        name: text(&["name"]).ok_or("it has no name")?,
        value: text(&["value"]).ok_or("it has no value")?,
        host_only: flag("hostonly")?.unwrap_or(!domain.starts_with('.')),
        domain,
        path: text(&["path"]).unwrap_or_default(),
        secure,
        same_site: match text(&["samesite"]).unwrap_or_default().to_ascii_lowercase().as_str() {
            "strict" => Some("Strict"),
            "lax" => Some("Lax"),
            // Chrome would reject it without `Secure`.
            "none" | "no_restriction" if secure => Some("None"),
            _ => None,
        },
        http_only: flag("httponly")?.unwrap_or(false),
        expires: if flag("session")? == Some(true) { None } else { expiry(&expires)? },
    })
}

/// Exporters spell a key as `httpOnly`, `HttpOnly` or `http_only`.
fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let is_wanted = |key: &str| names.contains(&key.replace('_', "").to_ascii_lowercase().as_str());
    object.as_object()?.iter().find(|(key, value)| is_wanted(key) && !value.is_null()).map(|(_, value)| value)
}

fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" => Some(false),
        _ => None,
    }
}

fn expiry(text: &str) -> Result<Option<i64>, &'static str> {
    /// As seconds this is past the year 9999, so a larger number counts milliseconds.
    const MILLISECONDS: f64 = 3e11;
    if text.is_empty() || text.eq_ignore_ascii_case("session") {
        return Ok(None);
    }
    let date = || text.parse::<jiff::Timestamp>().map(|time| time.as_second() as f64);
    let number = text.parse::<f64>().or_else(|_| date()).map_err(|_| "its expiry is not in seconds since 1970")?;
    let seconds = if number > MILLISECONDS { number / 1000.0 } else { number };
    Ok((seconds > 0.0).then_some(seconds as i64))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_format_gives_the_same_cookie() {
        let expected = Cookie {
            name: "sid".into(),
            value: "a=b".into(),
            domain: "example.com".into(),
            host_only: false,
            path: "/".into(),
            secure: true,
            http_only: true,
            expires: Some(4102444800),
            same_site: None,
        };
        for text in [
            "# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.Example.com\tTRUE\t/\tTRUE\t4102444800\tsid\ta=b\t\r\n",
            "My cookies\n;;\n#HttpOnly_.example.com;TRUE;/;TRUE;4.102.444.800;sid;a=b;\n",
            "#HttpOnly_.example.com  true  /  true  4102444800  sid  a=b\n.example.com TRUE / FALSE 1 old gone",
            r#"{"cookies":[{"name":"sid","value":"a=b","domain":".example.com","path":"/","expires":4102444800,
                "httpOnly":true,"secure":true,"sameSite":"unspecified"}],"origins":[]}"#,
            r#"```json
                // Exported today
                [{"name":"sid","value":"a=b","domain":"example.com","hostOnly":false,"expirationDate":4102444800.5,
                "httpOnly":true,"secure":true,"storeId":null}]
                ```"#,
        ] {
            assert!(text.parse::<CookieFile>().unwrap().cookies == [expected.clone()], "{text}");
        }
        assert!(expected.is_for("shop.example.com") && !expected.is_for("badexample.com"));
    }

    #[test]
    fn a_storage_state_brings_local_storage_and_can_be_written_again() {
        let mut text = r#"{"cookies":[{"name":"a","value":"1","domain":"a.example","secure":true,"sameSite":"None"}],
            "origins":[{"origin":"https://A.example:443/","localStorage":[{"name":"jwt","value":"x;\"y"}]}]}"#
            .to_owned();
        for _ in 0..2 {
            let mut identity = crate::identity::Identity::default();
            assert!(identity.add_cookie_file(text.parse().unwrap()).is_empty());
            assert_eq!(identity.local_storage(), [("https://a.example".into(), vec![("jwt".into(), "x;\"y".into())])]);
            assert_eq!(identity.cookies[0].same_site, Some("None"));
            text = identity.cookie_file().to_string();
        }
    }

    #[test]
    fn a_fault_is_located_but_not_quoted() {
        for (text, place) in [("\nsid=secret", "line 2"), (r#"[{"name":"sid","value":"secret"}]"#, "entry 1")] {
            let message = text.parse::<CookieFile>().err().unwrap().message;
            assert!(message.contains(place) && !message.contains("secret"), "{message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cookie_survives_both_formats(
            (name, value, path) in ("[a-zA-Z_#.-]{1,6}", "([!-:<-~é]([ !-:<-~]{0,10}[!-:<-~])?)?", "/[a-z,/]{0,6}"),
            (host_only, secure, http_only) in any::<(bool, bool, bool)>(),
            expires in prop::option::of(4_000_000_000..200_000_000_000_i64),
        ) {
            let domain = "a.example".into();
            let cookie = Cookie { name, value, domain, host_only, path, secure, http_only, expires, same_site: None };
            let Cookie { name, value, path, .. } = &cookie;
            let (mark, wide, end) = (if http_only { "#HttpOnly_" } else { "" }, !host_only, expires.unwrap_or(0));
            let mut identity = crate::identity::Identity::default();
            identity.cookies.push(cookie.clone());
            let line = format!("{mark}a.example\t{wide}\t{path}\t{secure}\t{end}\t{name}\t{value}\n");
            for text in [line, identity.cookie_file().to_string()] {
                prop_assert!(text.parse::<CookieFile>().unwrap().cookies == [cookie.clone()], "{text}");
            }
        }

        #[test]
        fn whatever_is_read_stays_one_cookie(
            text in prop_oneof![
                "((#HttpOnly_|[.:\"é\\[a1]){0,4}[\t ,;]TRUE([\t ,;](TRUE|inf|1e9|[/\"=.,é01\r\u{1}]){0,3}){3,7}\n){1,2}",
                r#"\[\{("(name|value|domain|url|path|expires|secure|sameSite)":(null|true|-1|1e300|\[\]|"[a.;=:/]{0,4}"),){0,9}"name":"a","value":"","host":"b"\}\]"#,
                r#"\{"cookies":\[\],"origins":\[(1|\{"origin":(null|"(http|file):/*a?"),"localStorage":(1|\[\{"name":"a"(,"value":(1|""))?\}\])\})\]\}"#,
            ],
        ) {
            for Cookie { name, value, path, .. } in text.parse::<CookieFile>().unwrap_or_default().cookies {
                let pair = format!("{name}={value}{path}");
                prop_assert!(!pair.contains(';') && reqwest::header::HeaderValue::try_from(pair).is_ok());
            }
        }
    }
}
