//! From source text to patches with stable ids, and the places of checks and rule tags. No I/O.

mod catalogue;
mod clues;
mod conditions;
mod diff;
mod discover;
mod extent;
mod filters;
#[cfg(test)]
mod harness;
mod identity;
mod integers;
mod layers;
mod macros;
mod never_seen;
mod noise;
mod operator;
mod operators;
mod pattern;
mod precedence;
mod print;
#[cfg(test)]
mod sample;
mod selection;
mod site;
mod skips;
mod token_index;
mod tokens;
mod walk;

pub use catalogue::{Family, catalogue};
pub use diff::patch;
pub use discover::{Discovery, discover};
pub use identity::function_hash;
pub use never_seen::never_seen;
pub use operator::Operator;
pub use selection::Selection;
pub use token_index::tokens;

mod checks;
mod named;

pub use checks::checks;
pub use named::{as_named, named};

mod rules;

pub use rules::rules;
#[cfg(test)]
pub use rules::sample_rules;

pub mod changes;

pub use named::edits_of;
#[cfg(test)]
pub use sample::project as sample_project;
