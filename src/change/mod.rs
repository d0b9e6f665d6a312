//! What differs between two states of the sources. It does no I/O.

pub mod digest;
pub mod docs;
pub mod examples;
pub mod units;
