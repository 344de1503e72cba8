//! The little that the judge needs to know of a DOM.

/// An element of a live page or of parsed HTML. Shadow roots are seen flattened, as a person sees them.
///
/// In a page, `tag` and `attr` are free and every other call crosses into JavaScript, so ask for little.
pub trait Element: Clone + PartialEq {
    /// The lower-case local name.
    fn tag(&self) -> &str;
    fn attr(&self, name: &str) -> Option<&str>;
    /// Up to `limit` characters of its text, with white space collapsed, and without scripts and styles.
    fn text(&self, limit: usize) -> String;
    fn parent(&self) -> Option<Self>;
    fn first_child(&self) -> Option<Self>;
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
}
