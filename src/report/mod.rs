//! Evidence as people and other programs read it.

mod hunks;
pub mod markdown;
pub mod nextest;
mod phrases;
#[cfg(test)]
mod sample;
pub mod terminal;
mod test_names;
pub mod words;

mod gate;
mod specs;

pub use gate::{gate_lines, gate_text};
pub use specs::{explain_rule, specs_markdown, specs_text};

pub mod ci;
mod format;
mod gated;
mod html;

pub use format::Format;
pub use gated::Gated;
pub use html::html;
