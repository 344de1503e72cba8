//! Words and consent-platform rules, as data.
