//! What a page is about, to notice when scrolling runs on into the next article.

use super::act::has_strayed;
use super::element::Live;

#[derive(Default)]
pub struct Subject {
    url: String,
    title: String,
    headlines: usize,
    pub was_left: bool,
}

impl Subject {
    pub fn now() -> Self {
        Self {
            url: super::url(),
            title: super::document().title(),
            headlines: Live::query("h1").len(),
            was_left: false,
        }
    }

    /// A feed may change its address and its title as it scrolls, but it does not add a headline as well.
    pub fn is_left(&self) -> bool {
        has_strayed(&self.url) && super::document().title() != self.title && Live::query("h1").len() > self.headlines
    }
}
