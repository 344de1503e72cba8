//! What a list is: its rows and their keys, what stands at its edges, the total that is claimed for it, and the
//! request that feeds it. The judge, the merge, the triage and the verdict all ask here.

#[cfg(feature = "host")]
mod aria;
mod count;
mod edges;
mod feed;
#[cfg(feature = "host")]
pub(crate) mod key;
mod link;
mod make;
mod rows;
#[cfg(feature = "host")]
mod sequel;
mod status;
#[cfg(feature = "host")]
mod tally;
mod vacancy;

pub use count::{Count, Range};
pub use edges::{Edge, Side};
pub use feed::{Exchange, Feed};
pub use link::{Evidence, Link};
pub use make::Make;
pub use rows::{List, are_rows, lists};
#[cfg(feature = "host")]
pub use sequel::{are_twins, continues, lacks_rows_of};
pub use status::{announces_failure, is_loading, is_notice, says_failed, says_loading, withholds};
#[cfg(feature = "host")]
pub use tally::{Missing, Views, missing};
pub use vacancy::{Vacancy, stands_for_content, vacancy};
