//! How an act or a recipe names a control.

use serde::{Deserialize, Serialize};

/// How to find a control again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
pub struct Target {
    #[serde(rename = "type")]
    pub by: Locate,
    /// The role, or the CSS selector.
    pub value: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Which of the controls with this role and name, counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nth: Option<u32>,
    /// A person pointed at it, so it is pressed although the judge would not have picked it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub taught: bool,
}

impl Target {
    /// Whether both name the same control, whatever its position and the counts in its label.
    pub fn is_like(&self, other: &Self) -> bool {
        fn letters(target: &Target) -> impl Iterator<Item = char> {
            target.name.as_deref().unwrap_or_default().chars().filter(|letter| !letter.is_ascii_digit())
        }
        self.by == other.by && self.value == other.value && letters(self).eq(letters(other))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Locate {
    Role,
    Css,
}
