//! Whether a frame is part of the page's content.

use crate::markup::walk::{ancestors, attr, marks};
use crate::markup::{Element, Page};
use crate::rules::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameRole {
    Content,
    /// A consent dialog: to be answered, not kept.
    Consent,
    /// Advertising, tracking, a CAPTCHA, a chat, a social button, a player or a payment field.
    Noise,
}

pub fn frame_role(frame: &impl Element, page: &Page) -> FrameRole {
    let rules = page.rules;
    let source = frame.attr("src").or(frame.attr("data-src")).or(frame.attr("data")).unwrap_or_default().trim_ascii();
    let source = source.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    let (host, path) = match source.split_once("//") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => ("", source.as_str()),
    };
    let host = host.split(':').next().unwrap_or_default();
    let is_at = |address: &str| {
        let (domain, start) = address.split_once('/').unwrap_or((address, ""));
        host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')) && path.starts_with(start)
    };
    if rules.consent_frames().any(is_at) {
        return FrameRole::Consent;
    }
    if rules.noise_frames().any(is_at) {
        return FrameRole::Noise;
    }

    let mut named = marks(frame, rules) | rules.marks(attr(frame, "name"));
    // A longer title or path segment is about its subject: "Ad spending by country" is a chart.
    let titles = [attr(frame, "title"), attr(frame, "aria-label")];
    let subdomain = host.split('.').next().filter(|_| host.matches('.').count() >= 2);
    for name in titles.into_iter().chain(subdomain).chain(path.split('/').take(4)) {
        let stem = name.split('.').next().unwrap_or_default();
        if stem.split([' ', '-', '_']).count() <= 3 {
            // Beside another word, cookies may be the kind that is baked.
            let name = stem.replace(' ', "-");
            named |= rules.marks(name.strip_suffix("-cookies").unwrap_or(&name));
        }
    }
    // A wrapper speaks for the frame only while it holds little else.
    for wrapper in ancestors(frame).take(3).take_while(|wrapper| wrapper.text(80).len() < 80) {
        named |= marks(&wrapper, rules) | rules.marks(attr(&wrapper, "aria-label"));
    }
    let is_speck = ["width", "height"].iter().all(|side| matches!(attr(frame, side).trim_end_matches("px"), "0" | "1"));
    // Slides and sandboxes ask for the full screen too, but are not named for what they play.
    let may_play = frame.attr("allowfullscreen").is_some() || attr(frame, "allow").contains("autoplay");
    let is_player = named.has(Mark::PLAYER) && (may_play || !host.is_empty());
    if named.has(Mark::CONSENT) {
        FrameRole::Consent
    } else if named.has(Mark::NOISE | Mark::CHAT | Mark::SHARE) || is_speck || is_player {
        FrameRole::Noise
    } else {
        FrameRole::Content
    }
}
