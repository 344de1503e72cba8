//! The keys and values of a query or a body, whatever its format.
//!
//! JSON is scanned rather than parsed. A body may be cut short, hold several documents or follow a prefix, as in
//! Elasticsearch and socket.io, and a parser would add a tenth to the agent's size.

/// Formats within formats: JSON in a form's value, or a query string in a JSON string.
const MAX_NESTING: usize = 3;
/// More fields than this are data, and what a request means stands before them.
const MAX_FIELDS: usize = 2000;
/// A key that is longer is no name.
const LONGEST_KEY: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    /// Empty for a bare value, such as an item of an outermost array.
    pub key: String,
    pub value: String,
    /// The key of the object that it stands in; empty at the top.
    pub parent: String,
}

#[derive(Default)]
pub struct Fields(pub Vec<Field>);

impl Fields {
    pub fn add_query(&mut self, query: &str) {
        self.add_form(query, "", 0);
    }

    pub fn add_body(&mut self, body: &str) {
        if body.starts_with("--") {
            self.add_multipart(body);
        } else if is_json(body.trim_start_matches(|letter: char| letter.is_ascii_digit())) {
            self.add_json(body, "", 0);
        } else if is_form(body) {
            self.add_form(body, "", 0);
        } else if !body.is_empty() {
            self.add("", body, "", 0);
        }
    }

    fn add(&mut self, key: &str, value: &str, parent: &str, nesting: usize) {
        if self.0.len() >= MAX_FIELDS || key.len() > LONGEST_KEY {
            return;
        }
        if nesting < MAX_NESTING && is_json(value) {
            self.add_json(value, key, nesting + 1);
        } else if nesting < MAX_NESTING && value.contains('&') && !value.contains('/') && is_form(value) {
            self.add_form(value, key, nesting + 1);
        } else {
            self.0.push(Field { key: key.into(), value: value.into(), parent: parent.into() });
        }
    }

    fn add_form(&mut self, form: &str, parent: &str, nesting: usize) {
        for (key, value) in form_urlencoded::parse(form.as_bytes()) {
            // `filter[action]` stands in `filter`.
            let outer = key.split_once('[').map(|(outer, _)| outer);
            self.add(&key, &value, outer.unwrap_or(parent), nesting);
        }
    }

    fn add_multipart(&mut self, body: &str) {
        for part in body.split("; name=\"").skip(1) {
            let mut lines = part.lines();
            let key = lines.next().and_then(|rest| rest.split('"').next()).unwrap_or_default();
            let value = lines.skip_while(|header| !header.is_empty()).nth(1).unwrap_or_default();
            self.add(key, value, "", 0);
        }
    }

    fn add_json(&mut self, json: &str, outer: &str, nesting: usize) {
        // The key of each open object's latest member. An array's items keep the key of the array.
        let mut keys = vec![outer.to_owned()];
        let mut rest = json;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            let mut value = None;
            match first {
                '{' => keys.push(String::new()),
                '}' if keys.len() > 1 => drop(keys.pop()),
                '"' => {
                    let text;
                    (text, length) = string_at(rest);
                    match keys.last_mut().filter(|_| rest[length..].trim_ascii_start().starts_with(':')) {
                        Some(key) => *key = text,
                        None => value = Some(text),
                    }
                }
                _ if first.is_ascii_alphanumeric() => {
                    length = rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '.').unwrap_or(rest.len());
                    value = Some(rest[..length].to_owned());
                }
                _ => {}
            }
            if let Some(value) = value {
                let mut around = keys.iter().rev().map(String::as_str);
                self.add(around.next().unwrap_or_default(), &value, around.next().unwrap_or_default(), nesting);
            }
            rest = &rest[length..];
        }
    }
}

fn is_json(text: &str) -> bool {
    let text = text.trim_ascii_start();
    let is_object = |inner: &str| inner.trim_ascii_start().starts_with(['"', '}']);
    text.starts_with('[') || text.strip_prefix('{').is_some_and(is_object)
}

fn is_form(text: &str) -> bool {
    text.split_once('=').is_some_and(|(key, _)| !key.contains([' ', '{', '<']))
}

/// The JSON string that opens `json`, and its length there. Names are ASCII, so `\u` escapes are left as they are.
fn string_at(json: &str) -> (String, usize) {
    let mut text = String::new();
    let mut letters = json.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        text.push(match letter {
            '"' => return (text, at + 1),
            '\\' => match letters.next().map(|(_, escaped)| escaped) {
                Some('n' | 'r') => '\n',
                Some('t') => ' ',
                other => other.unwrap_or(' '),
            },
            _ => letter,
        });
    }
    (text, json.len())
}
