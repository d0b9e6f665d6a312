//! From a value that a fault changes to an assertion that a person would write.

mod debug_text;
mod difference;
mod spelling;

pub use difference::{Views, assertions};
