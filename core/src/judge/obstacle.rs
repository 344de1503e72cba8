//! Consent banners, popups and age gates, and how to answer them while sharing least.

use super::address::is_same_site;
use super::control::Control;
use super::control::describe_alone;
use super::label::has_price;
use crate::markup::walk::{attr, attr_is, inside, marks};
use crate::markup::{Element, Page};
use crate::outcome::Kind;
use crate::rules::{Mark, Reading, Sense, numbers};

/// How much of an overlay's text is read, in characters.
const LONGEST_NOTICE: usize = 2000;
/// A closable box with more text than this, and nothing to sell, is what the visitor came for.
const LONGEST_POPUP: usize = 600;
/// A dialog with less text than this, and a few buttons, asks something.
const LONGEST_QUESTION: usize = 200;
/// A page with more text than this is more than a wall.
const LONGEST_WALL: usize = 1500;
const MOST_CONTROLS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub kind: Kind,
    /// Indices of the controls to try, best first. Empty if it has to be left standing.
    pub answers: Vec<usize>,
    /// The control that accepts everything, for when the content needs it.
    pub accept: Option<usize>,
}

/// What pressing a control would say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Answer {
    Reject,
    /// "No thanks".
    Decline,
    Save,
    Close,
    /// "OK", "Continue", "Yes".
    Yes,
    /// "Got it", which agrees to nothing.
    Noted,
    Accept,
    AcceptAll,
    /// "I am over 18", "Enter".
    Adult,
    No,
    /// "I am under 18".
    Leave,
    /// It subscribes, pays or signs in.
    Never,
    Other,
}

fn answer(e: &impl Element, page: &Page) -> Answer {
    let control = describe_alone(e, page);
    let label = &control.label;
    let words = if label.written.words() > 0 && label.written.senses != Sense::default() {
        label.written
    } else {
        label.spoken
    };
    let declines = words.first.has(Sense::DECLINE) && !label.has_price;
    let is_toggle = matches!(control.role.as_str(), "checkbox" | "switch" | "radio" | "tab")
        || e.tag() == "label" && e.attr("for").is_some() && !label.is_wordless();
    if control.disabled
        || is_toggle
        || e.tag() == "summary"
        || e.attr("aria-expanded").is_some() && !label.has(Sense::CLOSE)
    {
        return Answer::Other;
    }
    let takes_offer = label.has(Sense::PROMO) && label.has(Sense::ACCEPT);
    if !declines && label.has(Sense::LEAVE) {
        return Answer::Leave;
    }
    if !declines && (label.has(Sense::HARM) || label.has_price || takes_offer) || control.acts {
        return Answer::Never;
    }
    let said = by_words(&words, declines).unwrap_or_else(|| by_names(e, &control));
    // A wall without scripts is answered by a link back into the site.
    let is_answer_link = |link: &String| {
        is_same_site(page.url, link)
            && words.unknown() <= 1
            && (link.contains('?')
                || link
                    .rsplit('/')
                    .take(2)
                    .any(|name| page.rules.marks(name).has(Mark::ACCEPT | Mark::REJECT | Mark::AGE)))
            && !attr_is(e, "target", "_blank")
    };
    if control.href.as_ref().is_none_or(is_answer_link) { said } else { Answer::Other }
}

fn by_words(words: &Reading, declines: bool) -> Option<Answer> {
    let unknown = words.unknown();
    Some(if declines || words.has(Sense::DECLINE) && unknown <= 2 {
        Answer::Decline
    } else if words.has(Sense::ELSEWHERE) || unknown > 5 {
        return None;
    } else if words.has(Sense::REJECT) {
        Answer::Reject
    } else if words.has(Sense::ADULT) && !words.first.has(Sense::NO) {
        Answer::Adult
    } else if words.has(Sense::SAVE) && unknown <= 2 && !words.has(Sense::ALL) {
        Answer::Save
    } else if words.has(Sense::MENU | Sense::SHOW) && !words.has(Sense::ACCEPT | Sense::CLOSE) {
        Answer::Other
    } else if words.first.has(Sense::NO) && !words.has(Sense::YES) || words.first.has(Sense::NO) && unknown > 0 {
        Answer::No
    } else if words.has(Sense::ACCEPT) && unknown <= 3 {
        if words.has(Sense::ALL) { Answer::AcceptAll } else { Answer::Accept }
    } else if words.has(Sense::CLOSE) && unknown <= 2 {
        Answer::Close
    } else if words.has(Sense::NOTED) && unknown <= 1 {
        Answer::Noted
    } else if words.has(Sense::YES) && (unknown <= 1 || words.first.has(Sense::YES) && words.numbers > 0) {
        Answer::Yes
    } else {
        return None;
    })
}

/// For icons, and for languages that the vocabulary lacks.
fn by_names(e: &impl Element, control: &Control) -> Answer {
    let named = control.marks | control.label.icon;
    let dismisses = e.attr("data-dismiss").or(e.attr("data-bs-dismiss")).is_some();
    if named.has(Mark::HARM) {
        Answer::Never
    } else if named.has(Mark::REJECT) {
        Answer::Reject
    } else if control.name.eq_ignore_ascii_case("x")
        || (dismisses || named.has(Mark::CLOSE)) && control.label.spoken.words() <= 3
    {
        Answer::Close
    } else if named.has(Mark::ACCEPT) {
        Answer::Accept
    } else {
        Answer::Other
    }
}

/// A box that may be an obstacle: what it says, and the answers that it offers.
struct Notice {
    length: usize,
    words: Reading,
    names_an_age: bool,
    marks: Mark,
    is_dialog: bool,
    /// It holds the page's own landmarks.
    is_layout: bool,
    has_article: bool,
    offers: Vec<Answer>,
    /// Whether each control is a button, rather than a link to elsewhere.
    stays: Vec<bool>,
    has_price: bool,
}

impl Notice {
    fn of<E: Element>(e: &E, controls: &[E], page: &Page) -> Self {
        let text = e.text(LONGEST_NOTICE);
        let mut parts = inside(e, 30);
        parts.insert(0, e.clone());
        let is_dialog = |part: &E| {
            part.tag() == "dialog" || attr(part, "role").ends_with("dialog") || attr_is(part, "aria-modal", "true")
        };
        let is_landmark =
            |part: &E| matches!(part.tag(), "main" | "nav") || matches!(attr(part, "role"), "main" | "navigation");
        let wrappers = std::iter::successors(Some(e.clone()), E::first_child).take(3);
        let marks = wrappers.fold(Mark::default(), |all, part| all | marks(&part, page.rules));
        let mut words = page.rules.read(&text);
        // What it is about may be said only in a button's tooltip.
        let tooltips =
            controls.iter().take(8).flat_map(|control| [attr(control, "title"), attr(control, "aria-label")]);
        let names_cookies = tooltips.map(|tooltip| page.rules.read(tooltip)).any(|said| said.has(Sense::COOKIE));
        words.senses |= page.rules.read(attr(e, "aria-label")).senses;
        words.senses |= if names_cookies { Sense::COOKIE } else { Sense::default() };
        Self {
            length: text.chars().count(),
            words,
            names_an_age: numbers(&text).any(|number| matches!(number, 16..=21 | 25)),
            marks,
            is_dialog: parts.iter().take(8).any(|part| is_dialog(part) && part.is_visible()) || marks.has(Mark::DIALOG),
            is_layout: e.tag() == "header" || parts.iter().any(is_landmark),
            has_article: parts.iter().any(|part| matches!(part.tag(), "article" | "table")),
            stays: controls
                .iter()
                .take(MOST_CONTROLS)
                .map(|control| control.attr("href").is_none_or(|href| href.starts_with('#')))
                .collect(),
            has_price: has_price(&text, page.rules),
            offers: controls.iter().take(MOST_CONTROLS).map(|control| answer(control, page)).collect(),
        }
    }

    /// The controls that give these answers, in this order.
    fn giving(&self, answers: &[Answer]) -> Vec<usize> {
        let giving = |&wanted: &Answer| (0..self.offers.len()).filter(move |&index| self.offers[index] == wanted);
        answers.iter().flat_map(giving).collect()
    }

    fn offers_any(&self, answers: &[Answer]) -> bool {
        self.offers.iter().any(|offer| answers.contains(offer))
    }

    fn age_gate(&self) -> Option<Obstacle> {
        let asks_age = self.marks.has(Mark::AGE)
            || self.words.has(Sense::AGE)
                && (self.names_an_age
                    || self.offers_any(&[Answer::Adult])
                    || !self.words.has(Sense::COOKIE | Sense::PROMO));
        let is_consent = self.words.has(Sense::COOKIE)
            && self.offers_any(&[Answer::Reject, Answer::AcceptAll])
            && !self.offers_any(&[Answer::Adult]);
        let mut answers = self.giving(&[Answer::Adult, Answer::Yes, Answer::Noted, Answer::Accept]);
        // Of two answers, one of which turns the visitor away, the other lets them in, however it is worded.
        if answers.is_empty() && self.offers.len() == 2 && self.offers_any(&[Answer::No, Answer::Leave]) {
            answers = self.giving(&[Answer::Other, Answer::Close, Answer::Decline]);
            answers.retain(|&index| self.stays[index]);
        }
        (asks_age && !is_consent && (!answers.is_empty() || !self.offers_any(&[Answer::Close, Answer::Decline])))
            .then_some(Obstacle { kind: Kind::AgeGate, answers, accept: None })
    }

    fn consent(&self) -> Option<Obstacle> {
        use Answer::{Accept, AcceptAll, Close, Decline, No, Noted, Reject, Save, Yes};
        let asks = self.offers_any(&[Accept, AcceptAll, Reject]);
        let (cookie, privacy) = (self.words.has(Sense::COOKIE), self.words.has(Sense::PRIVACY));
        let is_consent = cookie && (privacy || asks || self.offers_any(&[Yes, Noted]) && self.length < 300)
            || !self.words.has(Sense::TERMS) && (self.marks.has(Mark::CONSENT) || privacy && asks);
        // Some cookies are for sale.
        (is_consent && (privacy || !self.has_price)).then(|| Obstacle {
            kind: Kind::Cookie,
            answers: self.giving(&[Reject, Decline, No, Save, Close, Noted, Yes, Accept, AcceptAll]),
            accept: self.giving(&[AcceptAll, Accept, Yes, Noted]).first().copied(),
        })
    }

    fn popup(&self) -> Option<Obstacle> {
        let sells = self.words.has(Sense::PROMO) || self.marks.has(Mark::PROMO);
        let wants_agreement = self.offers_any(&[Answer::Accept, Answer::AcceptAll]) && !sells;
        let is_content = !self.marks.has(Mark::PROMO)
            && (self.has_article || self.length > LONGEST_POPUP * if sells { 2 } else { 1 });
        if wants_agreement || is_content || self.marks.has(Mark::CHAT | Mark::NAVIGATION) && !self.is_dialog {
            return None;
        }
        let mut answers = self.giving(&[Answer::Close, Answer::Decline]);
        if sells {
            answers.extend(self.giving(&[Answer::Reject, Answer::No]));
        }
        if self.is_dialog && !self.words.has(Sense::TERMS | Sense::DESTROY) {
            answers.extend(self.giving(&[Answer::Noted]));
        }
        // "OK" only acknowledges where it is the one thing to say.
        if self.is_dialog && self.offers == [Answer::Yes] && !self.words.has(Sense::HARM | Sense::TERMS | Sense::PROMO)
        {
            answers.push(0);
        }
        let is_question = self.length < LONGEST_QUESTION && (1..=4).contains(&self.offers.len());
        let bars_the_way = self.is_dialog && (sells || is_question) || self.marks.has(Mark::PROMO);
        (!answers.is_empty() || bars_the_way).then_some(Obstacle { kind: Kind::Popup, answers, accept: None })
    }
}

/// Judges a box that floats over the page, given its visible controls.
pub fn obstacle<E: Element>(overlay: &E, controls: &[E], page: &Page) -> Option<Obstacle> {
    let notice = Notice::of(overlay, controls, page);
    let stands_apart = notice.is_dialog
        || notice.marks.has(Mark::CONSENT | Mark::AGE)
        || notice.offers_any(&[Answer::AcceptAll]) && notice.length < LONGEST_NOTICE;
    if !stands_apart && (notice.is_layout || notice.length >= LONGEST_NOTICE) {
        return None;
    }
    let is_answerable = |found: &Obstacle| stands_apart || !found.answers.is_empty();
    notice.age_gate().or_else(|| notice.consent()).filter(is_answerable).or_else(|| notice.popup())
}

/// Judges a page that may consist of nothing but a consent or age wall.
pub fn wall<E: Element>(body: &E, controls: &[E], page: &Page) -> Option<Obstacle> {
    let text = body.text(LONGEST_WALL);
    if controls.len() > 30
        || text.chars().count() >= LONGEST_WALL
        || !page.rules.read(&text).has(Sense::PRIVACY | Sense::AGE)
    {
        return None;
    }
    let notice = Notice::of(body, controls, page);
    let asks_age = notice.names_an_age && notice.words.has(Sense::AGE) && !notice.words.has(Sense::TERMS)
        || notice.words.has(Sense::AGE) && notice.offers_any(&[Answer::Adult]);
    let asks_consent = notice.offers_any(&[Answer::Accept, Answer::AcceptAll, Answer::Reject])
        && (notice.words.has(Sense::COOKIE) || notice.offers_any(&[Answer::AcceptAll]))
        && notice.words.has(Sense::PRIVACY);
    let found = notice.age_gate().filter(|_| asks_age).or_else(|| notice.consent().filter(|_| asks_consent));
    // "Continue" under a mention of years is not enough to leave a page by.
    let is_asked = asks_consent || notice.offers_any(&[Answer::Adult, Answer::No, Answer::Leave, Answer::Never]);
    found.filter(|found| is_asked && !found.answers.is_empty() && !notice.has_article)
}
