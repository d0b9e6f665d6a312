//! What `mutate` does with a command line that was written for cargo-mutants.

mod flags;
mod listing;

pub use flags::{Flags, answer, with_unneeded};
pub use listing::list;
