//! What the rows of one list have in common.

use crate::markup::Element;
use crate::markup::walk::attr;

/// The build of an element. What is not known of it stays zero, and then sets no two elements apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Make<'a> {
    pub tag: &'a str,
    pub role: &'a str,
    /// A row of one wide cell: a group's heading, or a message in place of the rows.
    pub spans_table: bool,
    /// A [`Make::bit`] for each of its classes.
    pub classes: u64,
    /// A [`Make::bit`] for each kind of element below it.
    pub parts: u64,
    /// A hash of the tags that lead down to its first text.
    pub spine: u64,
    pub elements: u32,
}

impl<'a> Make<'a> {
    /// What an element shows of itself at a glance. The merge, which has every subtree summed up, knows more.
    pub fn of(e: &'a impl Element) -> Self {
        // Other tags say enough by themselves, and a `div` often has classes for its state after the first.
        let class = attr(e, "class").split_ascii_whitespace().next().filter(|_| e.tag() == "div");
        let spans_table = e.tag() == "tr" && e.first_child().is_some_and(|cell| is_wide(&cell));
        Self {
            tag: e.tag(),
            role: attr(e, "role"),
            spans_table,
            classes: class.map_or(0, Self::bit),
            ..Self::default()
        }
    }

    /// Names that differ only in a final number share their bit.
    pub fn bit(name: &str) -> u64 {
        let letters = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).bytes();
        1 << (letters.fold(0u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)) >> 58)
    }

    /// Whether its markup alone says that it is one of a list.
    pub fn is_list_item(self) -> bool {
        matches!(self.tag, "li" | "tr" | "dt" | "dd" | "article" | "option")
            || matches!(self.role, "row" | "listitem" | "article" | "option")
    }

    /// Whether the two could be rows of one list.
    pub fn is_like(self, other: Make) -> bool {
        let (a, b) = (self, other);
        if a.tag != b.tag || a.spans_table != b.spans_table {
            return false;
        }
        let (small, large) = (a.elements.min(b.elements), a.elements.max(b.elements));
        let (shares_class, has_no_class) = (a.classes & b.classes != 0, a.classes | b.classes == 0);
        let is_kin = shares_class || has_no_class || a.tag == "a" || a.tag.contains('-');
        // Cards open alike, whatever extras some of them carry.
        let opens_alike = is_kin && a.spine != 0 && a.spine == b.spine;
        if a.is_list_item() || a.tag == "p" || opens_alike {
            // Rows of a layout table differ wildly in size.
            return large <= 8 * small + 30;
        }
        let (shared, all) = ((a.parts & b.parts).count_ones(), (a.parts | b.parts).count_ones());
        if shares_class {
            (2 * shared >= all || a.classes == b.classes && (shared > 0 || large <= 4)) && large <= 4 * small + 4
        } else {
            has_no_class && 3 * shared >= 2 * all && large <= 2 * small + 2
        }
    }
}

fn is_wide(cell: &impl Element) -> bool {
    cell.attr("colspan").is_some_and(|span| span != "1") && cell.next_sibling().is_none()
}
