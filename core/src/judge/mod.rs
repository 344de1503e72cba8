//! What a control means, decided apart from any DOM.
//!
//! [`describe`] reads an [`Element`] into a plain [`Control`], and [`classify`] judges that: by structure and ARIA
//! first, by words second and by class names last. Each kind of trigger has a file that does both halves.

mod address;
mod control;
mod element;
mod frame;
mod label;
mod load_more;
mod obstacle;
mod pager;
#[cfg(feature = "host")]
pub mod parsed;
mod section;
mod slides;
mod status;
mod surroundings;
mod tab;
mod verdict;
mod walk;

pub use address::stays_in_list;
pub use control::{Control, describe, worth_a_look};
pub use element::Element;
pub use frame::{FrameRole, frame_role};
pub use obstacle::{Obstacle, obstacle, wall};
pub use status::{announces_failure, is_notice, says_failed, says_loading};
pub use tab::{is_selected_tab, tab_list};
pub use verdict::{Reason, Verdict, classify, is_harmful};

use crate::rules::Rules;

/// The document that a control is judged in.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    pub url: &'a str,
    pub rules: &'a Rules,
}
