//! Bold and italic text. Whether stars can open or close depends on the letters around them, which are known only once
//! all is written. So marks stand in for them until then, and become tags where stars would be shown as they are.

use htmd::element_handler::{Element, HandlerResult, Handlers};

/// Noncharacters: the opening and closing mark of strong text, and of emphasised text.
pub const MARKS: [char; 4] = ['\u{fdd2}', '\u{fdd3}', '\u{fdd4}', '\u{fdd5}'];
const STARS: [&str; 2] = ["**", "*"];
const TAGS: [&str; 4] = ["<strong>", "</strong>", "<em>", "</em>"];

pub fn marked(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let [open, close] = if matches!(element.tag, "b" | "strong") { [MARKS[0], MARKS[1]] } else { [MARKS[2], MARKS[3]] };
    let content = handlers.walk_children_content(element.node, element.context).replace([open, close], "");
    let mark = |line: &str| match line.trim() {
        "" => line.to_owned(),
        text => line.replacen(text, &format!("{open}{text}{close}"), 1),
    };
    // Other emphasis inside has been marked line by line too.
    Some(content.split('\n').map(mark).collect::<Vec<_>>().join("\n").into())
}

pub fn resolve(text: String) -> String {
    if !text.contains(MARKS) {
        return text;
    }
    // Where one run ends and its like begins, it goes on.
    let text = text.replace(&format!("{}{}", MARKS[1], MARKS[0]), "").replace(&format!("{}{}", MARKS[3], MARKS[2]), "");
    let marks: Vec<_> = text
        .match_indices(MARKS)
        .filter_map(|(at, mark)| Some((at, MARKS.iter().position(|known| mark.starts_with(*known))?)))
        .collect();
    let (mut as_tags, mut open) = (vec![true; marks.len()], [None; 2]);
    for (index, &(at, mark)) in marks.iter().enumerate() {
        if mark % 2 == 0 {
            open[mark / 2] = Some(index);
        } else if let Some(opening) = open[mark / 2].take() {
            let (start, end) = (marks[opening].0, at + MARKS[0].len_utf8());
            let (before, within, after) = (&text[..start], &text[start..end], &text[end..]);
            let fits = flanks(within.chars(), before.chars().rev(), MARKS[1 + 2 * (1 - mark / 2)])
                && flanks(within.chars().rev(), after.chars(), MARKS[2 * (1 - mark / 2)]);
            (as_tags[opening], as_tags[index]) = (!fits, !fits);
        }
    }
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for ((at, mark), as_tag) in marks.into_iter().zip(as_tags) {
        out.extend([&text[done..at], if as_tag { TAGS[mark] } else { STARS[mark / 2] }]);
        done = at + MARKS[0].len_utf8();
    }
    out + &text[done..]
}

/// CommonMark's rule, from the letters inward and outward of a mark: stars beside punctuation need a gap on their
/// other side. They must not touch a `neighbour`'s stars either.
fn flanks(mut inward: impl Iterator<Item = char>, mut outward: impl Iterator<Item = char>, neighbour: char) -> bool {
    let (inner, outer) = (inward.nth(1).unwrap_or(' '), outward.next().unwrap_or(' '));
    let is_gap = outer.is_whitespace()
        || outer.is_ascii_punctuation()
        || MARKS.contains(&outer)
        || "，。、：；！？“”‘’«»–—…".contains(outer);
    outer != neighbour
        && !matches!(outer, '*' | '\\')
        && !matches!(inner, '*' | '\\')
        && !MARKS.contains(&inner)
        && (inner.is_alphanumeric() || is_gap)
}
