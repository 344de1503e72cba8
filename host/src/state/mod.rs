//! What is remembered between runs, in the layout that Yosoi documents.

mod files;
mod recipes;
mod tiers;

pub use files::read_rules;
pub(crate) use files::{
    TEMPORARY_PREFIX, age, domain_file, domain_files, folder_of, now, read_json, read_text, unless_absent,
    write_atomically,
};
pub use recipes::{A3NodeStorage, RecipeSummary};
pub(crate) use tiers::Recollection;
pub use tiers::{TierEntry, Tiers};

pub const DEFAULT_DIR: &str = ".yosoi";
