//! What differs between two states of the sources. It does no I/O.

pub mod digest;
pub mod docs;
pub mod examples;
mod set;
pub mod units;

pub use set::{ChangeSet, pair_up};
