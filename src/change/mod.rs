//! What differs between two states of the sources. It does no I/O.
//!
//! Both states are cut into units, which a [`ChangeSet`] compares. A journal stores the units of
//! its run. A diff gives the old text of its files, which is cut when it is needed.

pub mod diff;
pub mod digest;
pub mod docs;
pub mod examples;
mod marks;
pub mod mentions;
mod parts;
mod set;
pub mod units;

pub use marks::{Mark, MarkKind, marks};
pub use set::{ChangeSet, pair_up};
