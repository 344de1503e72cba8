//! What a press has brought into view, whether the page added it or had it folded away.

use domloader_core::markup::Element;
use domloader_core::markup::walk::{after, levels};

use super::element::Live;
use crate::runtime::glue;

/// How far from a control its folded content is looked for: levels up, siblings along, levels down, elements in all.
const UP: usize = 6;
const ALONG: usize = 12;
const DOWN: usize = 4;
const MAX_ELEMENTS: usize = 200;
/// Past this much, there is no doubt that it is content.
const PLENTY_CHARS: usize = 200;
const NOT_CONTENT: &str = "h1, h2, h3, h4, h5, h6, th, summary, button, [role=tab], [role=heading], [role=button]";
const GAP: &str = "iframe, :is(ul, ol, dl, tbody, [role=list], [role=rowgroup], [role=feed]):not(:has(*))";

/// Where a control's content would show.
pub struct Region {
    control: Live,
    /// The one that it names.
    panel: Option<Live>,
    /// The next control of its kind, if several are pressed together.
    end: Option<Live>,
    /// Boxes with text that were out of sight.
    folded: Vec<Live>,
}

pub struct Revealed {
    pub has_text: bool,
    /// Something in it is surely still to be filled.
    pub has_gap: bool,
    /// Something in it may be.
    pub has_empty_box: bool,
    /// Another section has closed it again, so it is still to be pressed by itself.
    pub is_closed_again: bool,
    pub boxes: Vec<Live>,
}

fn is_open(part: &Live) -> bool {
    glue::is_open(part.node())
}

impl Region {
    /// Looks around a control before it is pressed.
    pub fn around(control: Live, panel: Option<Live>, end: Option<Live>) -> Self {
        let is_short_of_the_end = |part: &Live| end.as_ref().is_none_or(|end| !part.encloses(end));
        let later = levels(&control).take(UP).take_while(is_short_of_the_end);
        let later = later.flat_map(|level| after(&level).take(ALONG).take_while(is_short_of_the_end));
        let mut waiting: Vec<_> = panel.iter().cloned().chain(later).map(|part| (part, DOWN)).collect();
        waiting.reverse();
        let mut folded = Vec::new();
        for _ in 0..MAX_ELEMENTS {
            match waiting.pop() {
                None => break,
                Some((part, _)) if part.chars() == 0 => {}
                Some((part, _)) if !is_open(&part) => folded.push(part),
                Some((_, 0)) => {}
                Some((part, depth)) => waiting.extend(part.children().take(ALONG).map(|child| (child, depth - 1))),
            }
        }
        Self { control, panel, end, folded }
    }

    /// `is_novel`: the page has some text that it never had before.
    pub fn revealed(&self, is_novel: bool) -> Revealed {
        let is_content = |part: &Live| {
            !self.control.encloses(part) && part.node().closest(NOT_CONTENT).is_ok_and(|label| label.is_none())
        };
        let mut boxes: Vec<_> =
            self.folded.iter().filter(|part| part.is_connected() && is_open(part)).cloned().collect();
        let unfolded = boxes.len();
        boxes.extend(
            Live::all(glue::changed_boxes())
                .into_iter()
                .filter(|part| is_content(part) && is_open(part) && self.holds(part)),
        );
        let with_text = &boxes[..if is_novel { boxes.len() } else { unfolded }];
        let chars = with_text.iter().fold(0, |chars, part| chars + text_in(part, PLENTY_CHARS.saturating_sub(chars)));
        let shows = |selector: &str| {
            let holds_one = |part: &Live| part.node().query_selector(selector).ok().flatten().map(Live::new);
            boxes.iter().any(|part| part.matches(selector) || holds_one(part).is_some_and(|found| found.is_visible()))
        };
        Revealed {
            has_text: chars > 0,
            has_gap: shows(GAP),
            has_empty_box: chars < PLENTY_CHARS && shows("div:empty:last-child"),
            is_closed_again: self.control.matches("[aria-expanded=false], details:not([open]) > summary"),
            boxes,
        }
    }

    fn holds(&self, part: &Live) -> bool {
        let precedes = |other: &Live| glue::precedes(part.node(), other.node());
        let is_between = |end: &Live| !end.is_connected() || !precedes(&self.control) && precedes(end);
        self.panel.as_ref().is_some_and(|panel| panel.is_connected() && panel.encloses(part))
            || !self.control.is_connected()
            || self.end.as_ref().is_none_or(is_between)
            || self.control.parent().as_ref() == Some(part)
    }
}

/// How much text an element shows, apart from headings and controls. Counting stops at `enough`.
fn text_in(part: &Live, enough: usize) -> usize {
    if enough == 0 || part.matches(NOT_CONTENT) || !is_open(part) {
        return 0;
    }
    let own = part.texts().iter().map(|text| text.trim_ascii().len()).sum();
    part.children().fold(own, |chars: usize, child| chars + text_in(&child, enough.saturating_sub(chars)))
}
