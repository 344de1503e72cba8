//! The way to a list's next page.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub url: String,
    /// Only its place speaks for it, so what it leads to has to prove that it continues the list.
    pub is_guess: bool,
}
