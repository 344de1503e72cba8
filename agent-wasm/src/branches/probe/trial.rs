//! One candidate: what its press would change, and what it has proved to be.

use domloader_core::judge::{self, Candidate, Place};
use domloader_core::list::List;
use domloader_core::markup::walk::{attr, cell, selector};
use domloader_core::markup::{self, Element};
use domloader_core::outcome::Kind;
use domloader_core::recipe::{Locate, Target};

use crate::page::controls::signature_of;
use crate::page::element::Live;
use crate::page::probe::Effect;
use crate::page::snapshot::Trace;
use crate::page::{self, Page};

/// How much of a block is compared.
const SAMPLE_ELEMENTS: usize = 300;

/// An element that can be found again after the page has rendered it anew.
struct Anchor {
    element: Live,
    selector: String,
}

pub struct Trial {
    pub candidate: Candidate<Live>,
    pub target: Target,
    pub signature: String,
    /// What a recipe rules out with it. The heads of sections have other names on every page.
    pub dud: Target,
    control: Anchor,
    /// For each of its places, the box that it would change.
    blocks: Vec<Anchor>,
    /// The control beside it, which may lead the other way.
    twin: Option<Anchor>,
}

/// What there is in one of a candidate's places.
pub struct Look {
    /// The keys of a list's rows, or the texts of any other block.
    pub content: Vec<String>,
    /// How far along the page says that the list is.
    position: Option<usize>,
    /// How the control is styled.
    style: String,
}

impl Anchor {
    fn of(element: &Live) -> Self {
        Self { element: element.clone(), selector: selector(element) }
    }

    fn now(&self) -> Option<Live> {
        Some(self.element.refreshed())
            .filter(Live::is_connected)
            .or_else(|| Live::query(&self.selector).into_iter().next())
    }
}

impl Look {
    /// How much of its content `other` does not have.
    pub fn lacked_by(&self, other: &Self) -> usize {
        let mut known = other.content.clone();
        known.sort_unstable();
        self.content.iter().filter(|key| known.binary_search(key).is_err()).count()
    }

    /// Whether `other` has all its content, in the same order, and more.
    fn is_extended_by(&self, other: &Self) -> bool {
        let mut rest = other.content.iter();
        other.content.len() > self.content.len() && self.content.iter().all(|key| rest.any(|other| other == key))
    }
}

impl Trial {
    pub fn of(candidate: Candidate<Live>, page: &Page) -> Self {
        let block = |place: &Place<Live>| match place {
            Place::Edge { list, .. } => Anchor::of(&list.holder),
            Place::Strip { panel: block, .. } | Place::Head { block, .. } | Place::Excerpt { block } => {
                Anchor::of(block)
            }
        };
        let target = page.controls.name(&candidate.element, &candidate.control);
        let by_make = || Target {
            by: Locate::Css,
            value: make_selector(&candidate.element),
            name: None,
            nth: None,
            taught: false,
        };
        Self {
            dud: if matches!(candidate.places[..], [Place::Head { .. }]) { by_make() } else { target.clone() },
            target,
            signature: signature_of(&candidate.element),
            control: Anchor::of(&candidate.element),
            blocks: candidate.places.iter().map(block).collect(),
            twin: if let Place::Edge { twin: Some(twin), .. } = &candidate.places[0] {
                Some(Anchor::of(twin))
            } else {
                None
            },
            candidate,
        }
    }

    /// The control, if it is still there as it was.
    pub fn control(&self) -> Option<Live> {
        self.control.now().filter(|now| now.is_visible() && signature_of(now) == self.signature)
    }

    pub fn selector(&self) -> String {
        self.control.selector.clone()
    }

    /// A look at each of its places.
    pub fn look(&self, page: &Page) -> Vec<Look> {
        let styles = |part: Live| {
            ["class", "style", "aria-current", "data-state", "data-active"].map(|name| attr(&part, name)).concat()
        };
        let style = self.control.now().map(|control| styles(cell(&control)) + &styles(control)).unwrap_or_default();
        let look = |(place, block): (&Place<Live>, &Anchor)| {
            let (content, position) = match (place, block.now()) {
                (Place::Edge { list, .. }, Some(holder)) => (list.keys_in(&holder), position_of(&holder, page)),
                (_, block) => (block.as_ref().map(|block| texts_of(block, page)).unwrap_or_default(), None),
            };
            Look { content, position, style: style.clone() }
        };
        self.candidate.places.iter().zip(&self.blocks).map(look).collect()
    }

    /// What the control has proved to be, and in which of its places.
    pub async fn proof(
        &self,
        page: &mut Page,
        before: &[Look],
        after: &[Look],
        effect: &Effect,
    ) -> Option<(Kind, usize)> {
        let has_gained = page.snapshot.totals.gain_since(effect.before) > 0;
        let novel = (page.snapshot.totals.novel - effect.before.novel) as usize;
        for (at, ((place, before), after)) in self.candidate.places.iter().zip(before).zip(after).enumerate() {
            let fresh = after.lacked_by(before);
            let kept = after.content.len() - fresh;
            let has_grown = has_gained && 2 * kept >= before.content.len().saturating_sub(1);
            let kind = match place {
                _ if effect.strayed || fresh == 0 => None,
                // One that sorts or filters shows texts that have been seen, and at most a caption that has not.
                Place::Strip { .. } => {
                    (after.style != before.style && novel >= fresh.min(3).max(fresh / 4)).then_some(Kind::Tab)
                }
                Place::Head { .. } => has_grown.then_some(Kind::Accordion),
                Place::Excerpt { .. } => (has_gained && !effect.opened_overlay).then_some(Kind::LoadMore),
                Place::Edge { .. } if before.is_extended_by(after) => Some(Kind::LoadMore),
                // A live list shifts by a row or two. One that is sorted or filtered shares more.
                Place::Edge { .. } if kept > (after.content.len() / 4).max(1) || !has_gained => None,
                Place::Edge { .. } => self.has_turned(page, before, after, effect).await.then_some(Kind::Pagination),
            };
            if let Some(kind) = kind {
                return Some((kind, at));
            }
        }
        None
    }

    /// Whether the rows that took the place of the others are the next page, rather than just other rows.
    async fn has_turned(&self, page: &mut Page, before: &Look, after: &Look, effect: &Effect) -> bool {
        let rows = before.content.len();
        if let Some((from, to)) = before.position.zip(after.position) {
            return to == from + 1 || to == from + rows;
        }
        let has_moved_on = judge::steps_on(&markup::Page { url: &effect.url, rules: &page.brief.rules }, &page::url());
        if has_moved_on || page.has_asked_for_next(rows) {
            return true;
        }
        // Its twin has to lead back, and the control itself on again.
        let Some(twin) = &self.twin else { return false };
        let trace = std::mem::replace(&mut page.snapshot.trace, Trace::Spoiled);
        let mut is_undone = true;
        for (control, expected) in [(twin, before), (&self.control, after)] {
            if let Some(control) = control.now().filter(|_| is_undone) {
                page.probe(&control, &self.target, false).await;
            }
            is_undone &= self.look(page)[0].content == expected.content;
        }
        page.snapshot.trace = trace;
        is_undone
    }
}

fn make_selector(element: &Live) -> String {
    format!("{}[class={:?}]", element.tag(), attr(element, "class"))
}

fn position_of(holder: &Live, page: &Page) -> Option<usize> {
    List::of(holder)?
        .edges()
        .iter()
        .flat_map(|edge| edge.counts(&page.brief.rules))
        .find_map(|(count, _)| count.place())
}

/// The texts of a block, each once. Prices are left out, since a switch of currency changes nothing else.
fn texts_of(block: &Live, page: &Page) -> Vec<String> {
    let (mut texts, mut waiting) = (Vec::new(), vec![block.clone()]);
    for _ in 0..SAMPLE_ELEMENTS {
        let Some(part) = waiting.pop() else { break };
        let own = part.texts();
        texts.extend(
            own.iter()
                .map(|text| text.trim_ascii())
                .filter(|text| text.len() > 40 || !text.is_empty() && !judge::has_price(text, &page.brief.rules))
                .map(String::from),
        );
        waiting
            .extend(part.children().take(40).filter(|child| child.chars() > 0).collect::<Vec<_>>().into_iter().rev());
    }
    texts.sort_unstable();
    texts.dedup();
    texts
}
