//! What a control is called, in words, arrows and icons.

use crate::markup::Element;
use crate::markup::walk::{attr, inside, marks};
use crate::rules::{Literal, Mark, Reading, Rules, Sense, digit, numbers};

/// More text than this is content, not a label.
pub const LONGEST_LABEL: usize = 160;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The name that a screen reader would give it.
    pub name: String,
    /// What the name says.
    pub spoken: Reading,
    /// What its visible text says, which `aria-label` may have replaced in the name.
    pub written: Reading,
    /// Its arrows, signs and icons.
    pub icon: Mark,
    /// The number that is all it says, as in "3" or "Go to page 3".
    pub number: Option<u32>,
    pub has_price: bool,
}

impl Label {
    /// Reads only the element's own subtree.
    pub fn of(e: &impl Element, rules: &Rules) -> Self {
        let text = if e.tag() == "input" { attr(e, "value").to_owned() } else { e.text(LONGEST_LABEL) };
        let mut icon = signs(&text);
        // An icon font draws `expand_more` as a picture.
        let mut words = String::new();
        for word in text.split_ascii_whitespace() {
            let drawn = if word.contains('_') { rules.marks(word) } else { Mark::default() };
            icon |= drawn;
            if drawn == Mark::default() {
                words.push_str(word);
                words.push(' ');
            }
        }
        let written = rules.read(&words);
        let mut given = attr(e, "aria-label").to_owned();
        if written.words() + written.numbers == 0 {
            for part in std::iter::once(e.clone()).chain(inside(e, 5)) {
                if given.is_empty() {
                    let names = ["aria-label", "alt", "title", "label"].map(|name| attr(&part, name));
                    given = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default().to_owned();
                }
                icon |= picture(&part, rules);
            }
        }
        let has_price = written.numbers > 0 && has_price(&text, rules);
        let number = page_number(&text, written);
        let mut label = Self { name: text, spoken: written, written, icon, number, has_price };
        label.rename(given, rules);
        label
    }

    /// Gives it the name that its author chose, if there is one.
    pub fn rename(&mut self, name: String, rules: &Rules) {
        if !name.is_empty() {
            self.name = name.chars().take(LONGEST_LABEL).collect();
            self.spoken = rules.read(&self.name);
            self.number = self.number.or(page_number(&self.name, self.spoken).filter(|_| self.spoken.has(Sense::PAGE)));
        }
    }

    pub fn has(&self, any: Sense) -> bool {
        self.spoken.has(any) || self.written.has(any)
    }

    /// Whether its name or its visible text passes the test.
    pub fn reads(&self, test: impl Fn(&Reading) -> bool) -> bool {
        test(&self.spoken) || test(&self.written)
    }

    pub fn is_wordless(&self) -> bool {
        self.spoken.words() + self.spoken.numbers == 0
    }

    /// Whether it names a subject, as a question or an API route does, rather than giving an order.
    pub fn is_topic(&self) -> bool {
        // Some scripts put no spaces between their words.
        let is_sentence =
            self.spoken.words() >= 3 || !self.name.contains(' ') && self.name.len() > 3 * 5 && !self.name.is_ascii();
        let asks = self.name.contains(['?', '？', '؟']) && is_sentence;
        let is_route = |(method, path): (&str, &str)| {
            matches!(
                method.trim_ascii(),
                "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "get" | "post" | "put" | "patch" | "delete"
            ) && !path.starts_with(' ')
        };
        asks && !self.spoken.first.has(Sense::HARM) || self.name.split_once('/').is_some_and(is_route)
    }
}

/// What an element says of itself as an icon: its names, and those of the file or symbol that it draws.
pub fn picture(e: &impl Element, rules: &Rules) -> Mark {
    let source = match e.tag() {
        "img" | "input" => attr(e, "src"),
        "use" => e.attr("href").or(e.attr("xlink:href")).unwrap_or_default(),
        _ => attr(e, "name"),
    };
    let file = if source.starts_with("data:") { "" } else { source.rsplit(['/', '#']).next().unwrap_or_default() };
    marks(e, rules) | rules.marks(file)
}

/// The meaning of the arrows and signs in a text. A doubled or barred arrow may lead to the last page.
fn signs(text: &str) -> Mark {
    let mut marks = Mark::default();
    for letter in text.chars() {
        marks |= match letter {
            '>' | '›' | '→' | '❯' | '▶' | '►' | '▸' | '⟩' | '〉' | '＞' | '➔' | '➜' | '➡' | '⟶' | '⇒' | '⮕' => {
                if marks.has(Mark::RIGHT) {
                    Mark::LAST
                } else {
                    Mark::RIGHT
                }
            }
            '»' | '≫' | '⟫' | '》' | '⏩' => Mark::RIGHT | Mark::LAST,
            '|' | '⏭' | '⇥' => Mark::LAST,
            '<' | '‹' | '←' | '❮' | '◀' | '◄' | '◂' | '⟨' | '〈' | '＜' | '⟵' | '«' | '≪' => {
                Mark::LEFT
            }
            '+' | '＋' | '▼' | '▾' | '▽' | '⌄' | '˅' | '∨' | '↓' | '⊕' => Mark::DOWN,
            '−' | '▲' | '▴' | '⌃' | '˄' | '⊖' => Mark::OPEN,
            '×' | '✕' | '✖' | '✗' | '✘' | '╳' | '⨯' | '❌' | '🗙' => Mark::CLOSE,
            '☰' | '⋮' | '⋯' | '≡' => Mark::MENU,
            '🗑' | '🛒' | '👍' | '👎' | '♥' | '❤' => Mark::HARM,
            _ => continue,
        };
    }
    marks
}

pub fn has_price(text: &str, rules: &Rules) -> bool {
    let names_currency = |pair: &[&str]| {
        let is_currency = |word: &str| rules.literal(word.trim_end_matches(['.', ','])).has(Literal::CURRENCY);
        pair.iter().any(|word| is_currency(word))
            && pair.iter().any(|word| word.starts_with(|first| digit(first).is_some()))
    };
    text.contains(|sign| matches!(sign, '$' | '¢'..='¥' | '฿' | '৳' | '₠'..='⃀' | '円' | '￥'))
        || text.split(' ').collect::<Vec<_>>().windows(2).any(names_currency)
}

pub fn page_number(text: &str, reading: Reading) -> Option<u32> {
    let is_bare = reading.words() == 0 && !text.contains(['#', '№', '+', '%', '$', '€', '£', '★']);
    let is_worded = reading.has(Sense::PAGE) && reading.unknown() <= 1 && !reading.has(Sense::NEXT | Sense::LAST);
    (reading.numbers == 1 && (is_bare || is_worded)).then(|| numbers(text).next()).flatten()
}
