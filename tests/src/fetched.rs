//! A result, read as a scraper would: parse the HTML, then select by CSS.

use std::fmt;
use std::ops::Index;

use dom_query::Document;
use serde_json::Value;
use url::Url;

use crate::Run;

/// One result. Index it for a field of its JSON. Assertions chain, and a failure prints what the run reported.
pub struct Fetched {
    pub json: Value,
    /// The exit status of the run.
    pub code: Option<i32>,
    pub stderr: String,
    document: Document,
}

impl Fetched {
    pub(crate) fn new(json: Value, run: &Run) -> Self {
        let document = Document::from(json["html"].as_str().unwrap_or_default());
        // What a page says in its source code is not what it shows.
        document.select("script, style, noscript").set_text("");
        Self { json, code: run.code, stderr: run.stderr.clone(), document }
    }

    pub fn html(&self) -> &str {
        self["html"].as_str().unwrap_or_default()
    }

    /// The text of each element that matches, with runs of white space made one space.
    pub fn texts(&self, css: &str) -> Vec<String> {
        self.document
            .select(css)
            .iter()
            .map(|node| node.text().split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    }

    /// One attribute of each element that matches and has it.
    pub fn attributes(&self, css: &str, name: &str) -> Vec<String> {
        self.document.select(css).iter().filter_map(|node| node.attr(name)).map(String::from).collect()
    }

    /// As [`Fetched::attributes`], resolved as a browser would: against `<base>`, or else the final URL.
    pub fn links(&self, css: &str, name: &str) -> Vec<String> {
        let url = Url::parse(self["final_url"].as_str().unwrap_or_default()).expect("a final URL");
        let base = url.join(self.attributes("base", "href").first().map_or("", String::as_str)).expect("a base URL");
        self.attributes(css, name).iter().map(|link| base.join(link).expect("a link").into()).collect()
    }

    /// The first number in the text of each element that matches, or 0 where there is none.
    pub fn numbers(&self, css: &str) -> Vec<usize> {
        let first = |text: &String| text.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok());
        self.texts(css).iter().map(|text| first(text).unwrap_or(0)).collect()
    }

    /// The kind of each act, in order.
    pub fn kinds(&self) -> Vec<&str> {
        self["acts"].as_array().into_iter().flatten().filter_map(|act| act["kind"].as_str()).collect()
    }

    /// Asserts that the result calls itself whole.
    #[track_caller]
    pub fn complete(&self) -> &Self {
        self.field("error", Value::Null).field("stop_reason", "exhausted").field("complete", true)
    }

    /// Asserts that the result calls itself partial, for this reason.
    #[track_caller]
    pub fn stopped(&self, reason: &str) -> &Self {
        self.field("error", Value::Null).field("stop_reason", reason).field("complete", false)
    }

    #[track_caller]
    pub fn field(&self, name: &str, expected: impl Into<Value>) -> &Self {
        let expected = expected.into();
        self.check(self[name] == expected, format_args!("{name} is {}, not {expected}", self[name]))
    }

    /// Asserts that the matches are exactly these rows, in this order. A row is known by the first number in it.
    #[track_caller]
    pub fn rows(&self, css: &str, expected: impl IntoIterator<Item = usize>) -> &Self {
        let (found, expected) = (self.numbers(css), Vec::from_iter(expected));
        self.check(found == expected, format_args!("`{css}` holds rows [{}], not [{}]", runs(&found), runs(&expected)))
    }

    #[track_caller]
    pub fn count(&self, css: &str, expected: usize) -> &Self {
        let found = self.document.select(css).length();
        self.check(found == expected, format_args!("`{css}` matches {found} elements, not {expected}"))
    }

    /// Asserts that the body holds `text` exactly once.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        self.occurs(text, 1)
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        self.occurs(text, 0)
    }

    /// Asserts that an act of this kind is reported.
    #[track_caller]
    pub fn did(&self, kind: &str) -> &Self {
        self.check(self.kinds().contains(&kind), format_args!("no {kind} act is reported"))
    }

    #[track_caller]
    fn occurs(&self, text: &str, expected: usize) -> &Self {
        let found = self.texts("body").concat().matches(text).count();
        self.check(found == expected, format_args!("{text:?} occurs {found} times, not {expected}"))
    }

    #[track_caller]
    fn check(&self, holds: bool, fault: fmt::Arguments) -> &Self {
        assert!(holds, "{fault}\n{self:?}");
        self
    }
}

impl From<Run> for Fetched {
    #[track_caller]
    fn from(run: Run) -> Self {
        let Ok([only]) = <[Self; 1]>::try_from(run.results()) else { panic!("expected one result: {run:?}") };
        only
    }
}

impl Index<&str> for Fetched {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        &self.json[name]
    }
}

/// Everything but the page itself, which would bury the rest.
impl fmt::Debug for Fetched {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut summary = self.json.clone();
        summary["html"] = format!("({} bytes)", self.html().len()).into();
        write!(out, "result: {summary}\nexit status: {:?}\nstderr: {}", self.code, self.stderr)
    }
}

/// Writes 1, 2, 3, 7 as `1-3 7`.
fn runs(numbers: &[usize]) -> String {
    let describe = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(describe).collect::<Vec<_>>().join(" ")
}
