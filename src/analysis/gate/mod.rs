//! Whether the evidence is good enough to pass.

mod outcome;

pub use outcome::*;
