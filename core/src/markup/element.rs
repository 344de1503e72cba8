//! The little that has to be known of a DOM.

use crate::rules::Rules;

/// What each text and each picture adds to an element's size, besides its letters.
pub const PIECE_SIZE: usize = 10;

/// The document that an element is read in.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    pub url: &'a str,
    pub rules: &'a Rules,
}

/// An element of a live page or of parsed HTML. Shadow roots are seen flattened, as a person sees them.
///
/// In a page, `tag` and `attr` are free and every other call crosses into JavaScript, so ask for little.
pub trait Element: Clone + PartialEq {
    /// The lower-case local name.
    fn tag(&self) -> &str;
    fn attr(&self, name: &str) -> Option<&str>;
    /// Up to `limit` characters of its text, with white space collapsed, and without scripts and styles.
    fn text(&self, limit: usize) -> String;
    /// Its own texts: one before each child element, and one after the last.
    fn texts(&self) -> Vec<String>;
    /// How much there is to see in it: the length of its text, and [`PIECE_SIZE`] for each text and picture.
    fn size(&self) -> usize;
    fn parent(&self) -> Option<Self>;
    fn first_child(&self) -> Option<Self>;
    fn last_child(&self) -> Option<Self>;
    /// Scripts, styles and templates do not count as siblings.
    fn previous_sibling(&self) -> Option<Self>;
    fn next_sibling(&self) -> Option<Self>;
    /// The element with this id in the same document or shadow root.
    fn by_id(&self, id: &str) -> Option<Self>;
    /// Its `href`, resolved to an absolute URL.
    fn link(&self) -> Option<String>;
    fn is_visible(&self) -> bool;
    /// Whether it has a click listener or a pointer cursor of its own.
    fn is_clickable(&self) -> bool;
    /// Whether a person could press it.
    fn is_control(&self) -> bool;
    fn is_animated(&self) -> bool;
}
