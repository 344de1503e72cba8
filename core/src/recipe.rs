//! A3Node recipes: what worked on a domain, to be tried first next time.

#[cfg(feature = "host")]
mod file;
#[cfg(all(test, feature = "host"))]
mod tests;

#[cfg(feature = "host")]
pub use file::{Recipe, RecipeError};
use serde::{Deserialize, Serialize};

use crate::outcome::Act;
pub use crate::target::{Locate, Target};

/// What one kind of page needed: given to a run as a hint, and learned afresh by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub acts: Vec<Act>,
    /// Requests that hung and never mattered, as method and URL without the query.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle_requests: Vec<String>,
    /// Controls that brought nothing when pressed, and those that a probe showed to be something else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub duds: Vec<Target>,
}
