//! From source text to patches with stable ids, and the places of checks and rule tags. No I/O.

mod extent;
mod filters;
#[cfg(test)]
mod harness;
mod layers;
mod macros;
mod operator;
mod operators;
mod precedence;
mod print;
#[cfg(test)]
mod sample;
mod site;
mod walk;

pub use operator::Operator;

mod checks;
mod named;

pub use checks::checks;
pub use named::{as_named, named};

mod rules;

pub use rules::rules;
#[cfg(test)]
pub use rules::sample_rules;
