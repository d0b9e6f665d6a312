//! Evidence as people and other programs read it.

pub mod ci;
mod format;
mod gate;
mod gated;
mod html;
mod hunks;
pub mod json;
pub mod markdown;
pub mod nextest;
mod phrases;
#[cfg(test)]
mod sample;
mod specs;
pub mod terminal;
mod test_names;
pub mod words;

pub use format::Format;
use gate::gate_lines;
pub use gate::gate_text;
pub use gated::Gated;
pub use html::html;
pub use phrases::{counts, is_called, label, own_files, unparsed};
pub use specs::{explain_rule, specs_markdown, specs_text};
