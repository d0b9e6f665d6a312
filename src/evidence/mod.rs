//! From cells to the journal and the matrix.

mod accepted;
mod document;
mod findings;
mod rules;
#[cfg(test)]
pub mod sample;

pub use accepted::*;
pub use document::*;
pub use findings::*;
pub use rules::*;
