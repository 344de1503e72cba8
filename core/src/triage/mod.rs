//! What a response shows: a block, a sign-in page, or a page that does or does not need a browser.

mod block;
mod inventory;
mod need;
mod numbered;
mod template;
#[cfg(test)]
mod tests;
mod walk;

pub use block::{Block, block, is_sign_in, refusal};
pub use inventory::Inventory;
pub use need::{Links, Need, Reason, assess, is_inert, is_shell, judged};
pub use numbered::numbered_after;
pub use template::scripts;
