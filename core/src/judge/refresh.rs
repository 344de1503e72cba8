//! Whether a refresh leads to the page, or only ends a session or reloads a dashboard.

use crate::rules::{Rules, Sense};

/// Seconds within which a refresh is a redirect: on any page, and on one that says little but that it has moved.
const SOON: u32 = 15;
const FROM_A_NOTICE: u32 = 60;
/// The size of such a page.
const NOTICE: usize = 600;

pub struct Refresh<'a> {
    seconds: u32,
    /// Empty if it reloads the page.
    pub target: &'a str,
}

impl<'a> Refresh<'a> {
    /// Reads a directive such as `0; url=/new`.
    pub fn read(directive: &'a str) -> Option<Self> {
        let directive = directive.trim_ascii_start();
        let (delay, target) = directive.split_once([';', ',', ' ']).unwrap_or((directive, ""));
        let target = target.trim_matches([';', ',', ' ']);
        let named = target.split_once('=').filter(|(key, _)| key.trim_ascii().eq_ignore_ascii_case("url"));
        let target = named.map_or(target, |(_, url)| url).trim_ascii().trim_matches(['\'', '"']);
        Some(Self { seconds: delay.split('.').next()?.parse().ok()?, target })
    }

    /// Whether it leads on from a page of this size.
    pub fn is_due(&self, size: usize) -> bool {
        !self.target.is_empty() && self.seconds <= if size < NOTICE { FROM_A_NOTICE } else { SOON }
    }

    /// Whether it reloads a page that says this until what it asks to wait for is ready.
    pub fn polls(&self, text: &str, rules: &Rules) -> bool {
        self.target.is_empty()
            && self.seconds <= FROM_A_NOTICE
            && text.len() < NOTICE
            && rules.read(text).has(Sense::LOADING)
    }
}
