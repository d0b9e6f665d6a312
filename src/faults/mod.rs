//! From source text to patches with stable ids, and the places of checks and rule tags. No I/O.

mod branches;
mod checks;
mod clues;
mod conditions;
mod discover;
mod filters;
mod flow;
#[cfg(test)]
mod harness;
mod identity;
mod integers;
mod layers;
mod macros;
mod named;
mod noise;
mod operator;
mod operators;
mod patch;
mod pattern;
mod precedence;
mod print;
mod rules;
#[cfg(test)]
mod sample;
mod seen;
mod selection;
mod site;
mod skips;
mod surroundings;
mod tests_own_macros;
mod token_index;
mod walk;

pub use checks::checks;
pub use discover::{Discovery, discover};
pub use identity::function_hash;
pub use named::{as_named, edits_of, named};
pub use operator::Operator;
pub use operators::{catalogue, operators_called};
pub use patch::{diff, patch};
pub use rules::rules;
#[cfg(test)]
pub use rules::sample_rules;
#[cfg(test)]
pub use sample::project as sample_project;
pub use seen::{never_seen, sighted};
pub use selection::Selection;
