//! Faults for each way out, and for the branches that no condition decides on.

mod branch_value;
mod drop_exit;
mod dropped_part;
mod ignored_error;
mod let_else;
mod never_matches;
mod results;

use crate::faults::Operator;

pub const OPERATORS: &[Operator] = &[
    never_matches::OPERATOR,
    let_else::OPERATOR,
    drop_exit::OPERATOR,
    ignored_error::OPERATOR,
    branch_value::OPERATOR,
    dropped_part::OPERATOR,
];

/// Their faults stand only where a branch would have none.
pub const LAST_RESORTS: [&str; 2] = [branch_value::OPERATOR.name, dropped_part::OPERATOR.name];
