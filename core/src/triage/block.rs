//! Pages that stand in for the one that was asked for.
//!
//! Words alone prove nothing, since an article may quote any of them. They count only on a page that has little
//! else to say, and under a success status only as its title or headline.

use url::Url;

use super::walk::letters;
use crate::dom::{Document, Element};
use crate::rules::{Literal, Note, Rules, UrlWord};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// A check for robots. Some clear by themselves in a browser.
    Challenge,
    /// The site turned us away.
    Refused,
}

/// Letters and digits beyond which a page is more than an interstitial.
const INTERSTITIAL: usize = 1500;
/// The same, where only the wording speaks against the page.
const NOTICE: usize = 400;

/// Whether this answer is a block rather than the page.
pub fn block(status: u16, document: &Document, rules: &Rules) -> Option<Block> {
    let root = &document.root;
    let refused = refusal(status);
    let size = letters(root, INTERSTITIAL);
    if size >= INTERSTITIAL {
        return refused;
    }
    if root.find(&|element| is_vendor_challenge(element, rules)).is_some() {
        return Some(Block::Challenge);
    }
    let has_captcha = root.find(&|element| is_captcha(element, rules)).is_some();
    if refused.is_some() || status == 503 {
        let worded = rules.notes(&root.text()).has(Note::CHALLENGE);
        return if worded || has_captcha { Some(Block::Challenge) } else { refused };
    }
    if size >= NOTICE {
        return None;
    }
    if is_headed(root, Note::CHALLENGE, rules) || has_captcha && root.find(&takes_typing).is_none() {
        return Some(Block::Challenge);
    }
    is_headed(root, Note::REFUSAL, rules).then_some(Block::Refused)
}

/// The block that a status means, whatever comes with it.
pub fn refusal(status: u16) -> Option<Block> {
    matches!(status, 401 | 403 | 429 | 451).then_some(Block::Refused)
}

/// Whether a request for `asked` was sent to a sign-in page at `landed` instead.
pub fn is_sign_in(asked: &Url, landed: &Url, document: &Document, rules: &Rules) -> bool {
    let place = |url: &Url| (crate::site::domain(url), url.path().trim_end_matches('/').to_owned());
    // One script may serve every page of a site, by its query.
    let keeps_query = asked.query_pairs().all(|pair| landed.query_pairs().any(|other| other == pair));
    if place(asked) == place(landed) && keeps_query || names_sign_in(asked, rules) {
        return false;
    }
    let root = &document.root;
    let has_password = root.find(&is_password).is_some();
    let is_thin = letters(root, INTERSTITIAL) < INTERSTITIAL;
    if names_sign_in(landed, rules) {
        return has_password || is_thin || landed.query().is_some();
    }
    // A real page may carry a sign-in box in its frame.
    has_password && is_thin && holds_password_in_content(root)
}

fn holds_password_in_content(element: &Element) -> bool {
    let is_frame = matches!(element.tag.as_str(), "header" | "nav" | "aside" | "footer" | "dialog");
    !is_frame && (is_password(element) || element.elements().any(|child| holds_password_in_content(child)))
}

fn names_sign_in(url: &Url, rules: &Rules) -> bool {
    let subdomain = url.domain().and_then(|host| host.split('.').next());
    let mut stems = url.path().split('/').chain(subdomain).filter_map(|segment| segment.split('.').next());
    stems.any(|stem| rules.url_word(stem).has(UrlWord::SIGN_IN))
}

fn is_password(element: &Element) -> bool {
    element.tag == "input" && element.attr("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password"))
}

/// Whether one of the names in a class list, an address or a piece of code has this meaning.
fn names(text: Option<&str>, meaning: Literal, rules: &Rules) -> bool {
    let mut names = text.unwrap_or_default().split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'));
    names.any(|name| !name.is_empty() && rules.literal(name).has(meaning))
}

fn is_vendor_challenge(element: &Element, rules: &Rules) -> bool {
    names(element.attr("id"), Literal::CHALLENGE_ID, rules)
        || match element.tag.as_str() {
            "script" => {
                names(element.attr("src"), Literal::CHALLENGE_SCRIPT, rules)
                    || element.is_code() && names(Some(element.raw_text()), Literal::CHALLENGE_CODE, rules)
            }
            "iframe" => names(element.attr("src"), Literal::CHALLENGE_FRAME, rules),
            "form" => names(element.attr("action"), Literal::CHALLENGE_FORM, rules),
            _ => false,
        }
}

/// An invisible CAPTCHA guards a button of the page, and asks nothing of a reader.
fn is_captcha(element: &Element, rules: &Rules) -> bool {
    let is_invisible =
        matches!(element.tag.as_str(), "button" | "input") || element.has_token("data-size", "invisible");
    names(element.attr("id"), Literal::CAPTCHA_ID, rules)
        || !is_invisible && names(element.attr("class"), Literal::CAPTCHA_CLASS, rules)
}

/// A contact or sign-up form has fields beside its CAPTCHA; a challenge has none.
fn takes_typing(element: &Element) -> bool {
    match element.tag.as_str() {
        "input" => !matches!(element.attr("type"), Some("hidden" | "submit" | "button" | "checkbox")),
        "textarea" => !element.attr("name").is_some_and(|name| name.contains("captcha")),
        _ => false,
    }
}

/// Whether the title or headline is a phrase with this meaning, alone or with the usual tail.
fn is_headed(root: &Element, meaning: Note, rules: &Rules) -> bool {
    ["title", "h1", "h2"].iter().filter_map(|tag| root.find(&|element| element.tag == *tag)).any(|heading| {
        let text = heading.text();
        let mut phrases = rules.note_phrases(&text).skip_while(|phrase| phrase.has(Note::PREAMBLE));
        phrases.next().is_some_and(|phrase| phrase.has(meaning))
            && phrases.next().is_none_or(|phrase| phrase.has(Note::TAIL))
    })
}
