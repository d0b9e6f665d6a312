//! From each rule to its text, code, faults, killing tests and assertions.

mod chain;
mod markdown;
mod terminal;
#[cfg(test)]
mod tests;

pub use markdown::specs_markdown;
pub use terminal::{explain_rule, specs_text};
