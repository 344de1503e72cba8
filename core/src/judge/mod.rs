//! What a control means, decided apart from any DOM.
//!
//! [`describe`] reads an element into a plain [`Control`], and [`classify`] judges that: by structure and ARIA first,
//! by words second and by class names last. Each kind of trigger has a file that does both halves. A control that
//! means nothing to them may still stand where a trigger would, which makes it one of the [`candidates`] for a probe.

mod address;
mod candidates;
mod control;
mod frame;
mod label;
mod load_more;
mod obstacle;
mod pager;
mod parts;
mod reason;
mod refresh;
mod section;
mod sideline;
mod slides;
mod surroundings;
mod tab;
mod verdict;

pub use address::{is_nearby, stays_in_list, steps_on};
pub use candidates::{Candidate, Place, candidates, shows_its_panel};
pub use control::{Control, worth_a_look};
pub use frame::{FrameRole, frame_role};
pub use label::has_price;
pub use obstacle::{Obstacle, obstacle, wall};
pub use reason::Reason;
pub use refresh::Refresh;
pub use sideline::is_sideline;
pub use tab::{is_selected_tab, tab_list};
pub use verdict::{Verdict, classify, describe, is_harmful};
