//! What a page is about, to notice when scrolling runs on into the next article.

use super::element::Live;
use super::guard::has_strayed;
use super::window;

#[derive(Default)]
pub struct Subject {
    url: String,
    title: String,
    headlines: usize,
    has_been_doubted: bool,
}

impl Subject {
    pub fn now() -> Self {
        Self {
            url: window::url(),
            title: window::document().title(),
            headlines: Live::query("h1").len(),
            has_been_doubted: false,
        }
    }

    /// The first headline that has come since, once.
    pub fn new_headline(&mut self) -> Option<Live> {
        let headline = (!self.has_been_doubted && self.headlines > 0)
            .then(|| Live::query("h1").into_iter().nth(self.headlines))??;
        self.has_been_doubted = true;
        Some(headline)
    }

    /// A feed may change its address and its title as it scrolls, but it does not add a headline as well.
    pub fn is_left(&self) -> bool {
        has_strayed(&self.url) && window::document().title() != self.title && Live::query("h1").len() > self.headlines
    }
}
