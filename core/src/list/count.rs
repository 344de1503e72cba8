//! What a page says about the length of a list: "1-25 of 480", "全480件中 1-25件", "Page 2 of 9", "90 results".

use crate::rules::{Note, Rules, Sense};

/// A line with more words is a sentence that happens to hold numbers.
const MOST_WORDS: usize = 9;
const YEARS: std::ops::Range<usize> = 1900..2100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Rows(Range),
    /// "Page 2 of 9".
    Pages {
        current: usize,
        total: usize,
    },
    /// "3 / 12" or "Photo 3 of 12", which may count anything.
    Position {
        current: usize,
        total: usize,
    },
    Total(usize),
}

/// The rows on show, and how many there are in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub first: usize,
    pub last: usize,
    pub total: usize,
    /// Its words say that it is a count, and not only its numbers.
    pub is_worded: bool,
}

impl Count {
    pub fn read(text: &str, rules: &Rules) -> Option<Self> {
        // DataTables adds "(filtered from 57 total entries)".
        let text = text.split_once("(filtered").map_or(text, |(count, _)| count);
        // Others go on to say how long the search took.
        let opening =
            || Self::read_line(text.split_once(", ")?.0, rules).filter(|count| matches!(count, Self::Rows(_)));
        Self::read_line(text, rules).or_else(opening)
    }

    fn read_line(text: &str, rules: &Rules) -> Option<Self> {
        let (numbers, gaps) = split(text);
        // The digits of a hash or a part number have letters right beside them.
        let touches_letter = |(index, gap): (usize, &&str)| {
            let is_letter = |letter: char| letter.is_ascii_alphabetic();
            (index > 0 && gap.starts_with(is_letter)) || (index < numbers.len() && gap.ends_with(is_letter))
        };
        let is_line = gaps.iter().map(|gap| words(gap)).sum::<usize>() <= MOST_WORDS;
        if numbers.is_empty()
            || !is_line
            || gaps.iter().enumerate().any(touches_letter)
            || text.contains(['%', '$', '€', '£', '+'])
        {
            return None;
        }
        let (notes, reading) = (rules.notes(text), rules.read(text));
        let (is_hedged, has_unit) = (notes.has(Note::HEDGE), notes.has(Note::UNIT));
        let is_short = |gap: &str, most: usize| (1..=most).contains(&words(gap));
        let is_of = |gap: &str| is_short(gap, 3) && (gap.trim_ascii() == "/" || rules.notes(gap).has(Note::OF));
        let is_dash = |gap: &str| is_short(gap, 1) && !gap.contains([':', '.', ',']) && !is_of(gap);
        let has_words = |gap: &str| rules.read(gap).words() > 0;
        let rows = |first, last, total, is_worded| {
            (!is_hedged && 1 <= first && first < last && last <= total).then_some(Self::Rows(Range {
                first,
                last,
                total,
                is_worded,
            }))
        };
        match *numbers.as_slice() {
            [a, b, total] if a <= b && b <= total && is_dash(gaps[1]) && is_short(gaps[2], 3) => {
                let is_date = YEARS.contains(&total) && b <= 31;
                // "1 Basket 2 Payment 3 Done"
                let counts_up = b - a == 1 && total - b == 1;
                let is_worded = is_of(gaps[2]) && (!is_date || words(gaps[2]) == 1)
                    || has_unit
                    || rules.notes(gaps[3]).has(Note::TOTAL);
                let from_zero = usize::from(a == 0 && is_worded);
                rows(a + from_zero, b + from_zero, total, is_worded)
                    .filter(|_| is_worded || !is_date && !counts_up && has_words(gaps[2]))
            }
            [total, a, b] if is_dash(gaps[2]) && has_words(gaps[1]) => rows(a, b, total, has_unit),
            [total, shown] if shown < total && has_unit && is_of(gaps[1]) => rows(1, shown, total, true),
            [current, total] if (1..=total).contains(&current) => match is_of(gaps[1]) {
                true if reading.has(Sense::PAGE) && !is_hedged => Some(Self::Pages { current, total }),
                true if notes.has(Note::SHOWN) => rows(1, current, total, true),
                _ => (reading.unknown() <= 1).then_some(Self::Position { current, total }),
            },
            [total] if !is_hedged && !YEARS.contains(&total) => {
                let names_rows = |word: &str| rules.notes(word).has(Note::RESULTS);
                let precedes =
                    !has_words(gaps[1]) && gaps[0].split(' ').rfind(|word| has_words(word)).is_some_and(names_rows);
                (precedes || gaps[1].split_ascii_whitespace().take(2).any(names_rows)).then_some(Self::Total(total))
            }
            _ => None,
        }
    }

    /// Whether this is one of the numbers in a text, however it is grouped there.
    pub fn is_in(text: &str, number: usize) -> bool {
        split(text).0.contains(&number)
    }

    /// How far along it says that the list is.
    pub fn place(self) -> Option<usize> {
        match self {
            Self::Rows(range) => Some(range.first),
            Self::Pages { current, .. } | Self::Position { current, .. } => Some(current),
            Self::Total(_) => None,
        }
    }
}

fn words(text: &str) -> usize {
    text.split([' ', '\n', '\t', '\r', '\u{a0}']).filter(|word| !word.is_empty()).count()
}

/// The numbers of a text, thousands separators and all, and the text before, between and after them.
fn split(mut rest: &str) -> (Vec<usize>, Vec<&str>) {
    let (mut numbers, mut gaps) = (Vec::new(), Vec::new());
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        gaps.push(&rest[..start]);
        rest = &rest[start..];
        let mut number = 0usize;
        loop {
            let (group, after) = rest.split_at(digits(rest));
            number = number.saturating_mul(1000).saturating_add(group.parse().unwrap_or(usize::MAX));
            rest = after;
            match rest.strip_prefix([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']) {
                Some(more) if digits(more) == 3 => rest = more,
                _ => break,
            }
        }
        numbers.push(number);
    }
    gaps.push(rest);
    (numbers, gaps)
}
