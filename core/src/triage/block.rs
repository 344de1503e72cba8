//! Pages that stand in for the one that was asked for.
//!
//! Words alone prove nothing, since an article may quote any of them. They count only on a page that has little
//! else to say, and under a success status only as its title or headline.

use url::Url;

use super::walk::letters;
use crate::dom::{Document, Element};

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

const CHALLENGE_PHRASES: &[&str] = &[
    "just a moment",
    "one moment please",
    "checking your browser",
    "checking if the site connection is secure",
    "verifying your browser",
    "verify you are human",
    "verify you are a human",
    "verify that you are human",
    "verifying you are human",
    "are you a robot",
    "are you human",
    "are you a human",
    "robot or human",
    "robot check",
    "human verification",
    "bot verification",
    "client challenge",
    "vercel security checkpoint",
    "making sure you re not a bot",
    "pardon our interruption",
    "attention required",
    "ddos guard",
    "enable javascript and cookies to continue",
    "nur einen moment",
    "ihr browser wird überprüft",
    "un instant",
    "vérification de votre navigateur",
    "un momento",
    "comprobando tu navegador",
    "um momento",
    "ci siamo quasi",
    "even geduld",
    "один момент",
    "проверка браузера",
    "しばらくお待ちください",
    "请稍候",
    "人机验证",
];

const REFUSAL_PHRASES: &[&str] = &[
    "access denied",
    "access to this page has been denied",
    "403 forbidden",
    "request rejected",
    "request blocked",
    "sorry you have been blocked",
    "you have been blocked",
    "too many requests",
    "zugriff verweigert",
    "accès refusé",
    "acceso denegado",
];

const VENDOR_IDS: &[&str] = &["cf-challenge-running", "px-captcha", "anubis_challenge", "sec-if-cpt-container"];
/// Cloudflare's, which a site of quizzes or exercises may use as well.
const COMMON_IDS: &[&str] = &["challenge-form", "challenge-running", "challenge-error-text"];

const CAPTCHA_CLASSES: &[&str] = &["g-recaptcha", "h-captcha", "cf-turnstile"];

const SIGN_IN_SEGMENTS: &[&str] = &[
    "login",
    "logon",
    "signin",
    "sso",
    "authorize",
    "authenticate",
    "anmelden",
    "connexion",
    "wplogin",
    "servicelogin",
];

/// Whether this answer is a block rather than the page.
pub fn block(status: u16, document: &Document) -> Option<Block> {
    let root = &document.root;
    let refused = refusal(status);
    let size = letters(root, INTERSTITIAL);
    if size >= INTERSTITIAL {
        return refused;
    }
    if root.find(&is_vendor_challenge).is_some() {
        return Some(Block::Challenge);
    }
    let has_captcha = root.find(&is_captcha).is_some();
    if refused.is_some() || status == 503 {
        let text = words(&root.text());
        let worded = CHALLENGE_PHRASES.iter().any(|phrase| text.contains(phrase));
        return if worded || has_captcha { Some(Block::Challenge) } else { refused };
    }
    if size >= NOTICE {
        return None;
    }
    if is_headed(root, CHALLENGE_PHRASES) || has_captcha && root.find(&takes_typing).is_none() {
        return Some(Block::Challenge);
    }
    is_headed(root, REFUSAL_PHRASES).then_some(Block::Refused)
}

/// The block that a status means, whatever comes with it.
pub fn refusal(status: u16) -> Option<Block> {
    matches!(status, 401 | 403 | 429 | 451).then_some(Block::Refused)
}

/// Whether a request for `asked` was sent to a sign-in page at `landed` instead.
pub fn is_sign_in(asked: &Url, landed: &Url, document: &Document) -> bool {
    let place = |url: &Url| (crate::site::domain(url), url.path().trim_end_matches('/').to_owned());
    if place(asked) == place(landed) || names_sign_in(asked) {
        return false;
    }
    let root = &document.root;
    let has_password = root.find(&is_password).is_some();
    let is_thin = letters(root, INTERSTITIAL) < INTERSTITIAL;
    if names_sign_in(landed) {
        return has_password || is_thin || landed.query().is_some();
    }
    // A real page may carry a sign-in box in its frame.
    has_password && is_thin && holds_password_in_content(root)
}

fn holds_password_in_content(element: &Element) -> bool {
    let is_frame = matches!(element.tag.as_str(), "header" | "nav" | "aside" | "footer" | "dialog");
    !is_frame && (is_password(element) || element.elements().any(|child| holds_password_in_content(child)))
}

fn names_sign_in(url: &Url) -> bool {
    let subdomain = url.domain().and_then(|host| host.split('.').next());
    url.path().split('/').chain(subdomain).any(|segment| {
        let stem = segment.split('.').next().unwrap_or_default().replace(['-', '_'], "").to_ascii_lowercase();
        SIGN_IN_SEGMENTS.contains(&stem.as_str())
    })
}

fn is_password(element: &Element) -> bool {
    element.tag == "input" && element.attr("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password"))
}

fn is_vendor_challenge(element: &Element) -> bool {
    let source = element.attr("src").unwrap_or_default();
    element.attr("id").is_some_and(|id| VENDOR_IDS.contains(&id))
        || match element.tag.as_str() {
            "script" => {
                source.contains("captcha-delivery.com/")
                    || ["_cf_chl_opt", "window.gokuProps"].iter().any(|mark| element.raw_text().contains(mark))
            }
            "iframe" => source.contains("captcha-delivery.com/") || source.contains("_Incapsula_Resource"),
            "form" => element.attr("action").is_some_and(|action| action.contains("validateCaptcha")),
            _ => false,
        }
}

/// An invisible CAPTCHA guards a button of the page, and asks nothing of a reader.
fn is_captcha(element: &Element) -> bool {
    let is_invisible =
        matches!(element.tag.as_str(), "button" | "input") || element.has_token("data-size", "invisible");
    element.attr("id").is_some_and(|id| COMMON_IDS.contains(&id))
        || !is_invisible && CAPTCHA_CLASSES.iter().any(|name| element.has_token("class", name))
}

/// A contact or sign-up form has fields beside its CAPTCHA; a challenge has none.
fn takes_typing(element: &Element) -> bool {
    match element.tag.as_str() {
        "input" => !matches!(element.attr("type"), Some("hidden" | "submit" | "button" | "checkbox")),
        "textarea" => !element.attr("name").is_some_and(|name| name.contains("captcha")),
        _ => false,
    }
}

/// Whether the title or headline is one of these phrases, alone or with the usual tail.
fn is_headed(root: &Element, phrases: &[&str]) -> bool {
    const TAILS: &[&str] = &["cloudflare", "before accessing", "before continuing", "please wait", "to continue"];
    ["title", "h1", "h2"].iter().filter_map(|tag| root.find(&|element| element.tag == *tag)).any(|heading| {
        let text = words(&heading.text());
        let text = text.strip_prefix("please ").unwrap_or(&text);
        let mut tails = phrases.iter().filter_map(|phrase| text.strip_prefix(phrase)).map(str::trim_start);
        tails.any(|tail| tail.is_empty() || TAILS.iter().any(|usual| tail.starts_with(usual)))
    })
}

/// Lower-case words, parted by single spaces.
fn words(text: &str) -> String {
    let lower = text.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
