//! Words and consent-platform rules, as data.

#[derive(Debug, Default)]
pub struct Rules {}
