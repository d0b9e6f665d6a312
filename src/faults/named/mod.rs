//! Named faults: the `[[fault]]` tables of `mutants.toml`, resolved to patches.

mod anchor;
mod change;
mod context;
mod items;
mod keys;
mod patch_file;
mod quote;
mod resolve;
mod search;
#[cfg(test)]
mod tests;
mod tokens;

pub use patch_file::edits_of;
pub use quote::as_named;
pub use resolve::named;

use context::{Context, Key};
