//! Reads a page's statement of how much of a list it shows: "1-25 of 480", "全480件中 1-25件", "Showing 20 of 100".

use super::words::{among, mentions_page};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    pub first: usize,
    pub last: usize,
    pub total: usize,
    /// Its words say that it is a count, and not only its numbers.
    pub is_worded: bool,
}

const OF: &str = "of|sur|von|de|di|su|van|av|af|z|ze|из|з|din|från|από|من|מתוך|dari|trong|จาก|/";
const SHOWING: &str = "showing|displaying|viewing|viewed|shown|loaded|results|items|products|entries|records|affichage|\
    affichés|résultats|zeige|angezeigt|ergebnisse|ergebnissen|mostrando|resultados|risultati|resultaten|показано";
/// Words that make the total a guess, or the numbers something other than rows.
const HEDGES: &str = "about|approximately|around|over|more|environ|etwa|ungefähr|aproximadamente|circa|selected|stars|\
    step|steps|slide|slides|days|weeks|ages|top";

impl Statement {
    pub fn read(text: &str) -> Option<Self> {
        // DataTables adds "(filtered from 57 total entries)".
        let text = text.split("(filtered").next()?.to_lowercase();
        let (numbers, gaps) = split(&text);
        let has = |words: &str, text: &str| {
            text.split(|c: char| !c.is_alphabetic() && c != '/').any(|word| among(words, word))
        };
        // The digits of a hash or a part number have letters right beside them.
        let touches_letter = |(index, gap): (usize, &&str)| {
            let is_letter = |c: char| c.is_ascii_alphabetic();
            (index > 0 && gap.starts_with(is_letter)) || (index < numbers.len() && gap.ends_with(is_letter))
        };
        if gaps.iter().enumerate().any(touches_letter) {
            return None;
        }
        let word_count = gaps.iter().flat_map(|gap| gap.split_whitespace()).count();
        if word_count > 9 || has(HEDGES, &text) || text.contains(['%', '$', '€', '£', '約', '约', '+']) {
            return None;
        }
        let is_short = |gap: &str, most: usize| gap.split_whitespace().count() <= most && !gap.trim().is_empty();
        let is_of = |gap: &str| is_short(gap, 3) && gap.split_whitespace().filter(|word| among(OF, word)).count() == 1;
        let is_eastern = text.contains(['件', '共', '中', '条', '개', '건']);
        let is_range =
            |gap: &str| is_short(gap, 1) && !gap.contains(['/', ':', '.', ',']) && !among("of|sur|von|de", gap.trim());
        let (first, last, total, is_worded) = match *numbers.as_slice() {
            [a, b, total] if a <= b && b <= total && is_range(gaps[1]) && is_short(gaps[2], 3) => {
                let is_year = (1900..2100).contains(&total) && b <= 31;
                // "1 Basket 2 Payment 3 Done"
                let counts_up = b - a == 1 && total - b == 1;
                let is_worded = is_of(gaps[2]) || is_eastern;
                (is_worded || !is_year && !counts_up && gaps[2].contains(char::is_alphabetic))
                    .then_some((a, b, total, is_worded))?
            }
            [total, a, b] if is_range(gaps[2]) && gaps[1].contains(char::is_alphabetic) => (a, b, total, is_eastern),
            [shown, total] if is_of(gaps[1]) && has(SHOWING, &text) && !mentions_page(&text) => (1, shown, total, true),
            [total, shown] if gaps[1].contains("件中") => (1, shown, total, true),
            _ => return None,
        };
        (1 <= first && first < last && last <= total).then_some(Self { first, last, total, is_worded })
    }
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
