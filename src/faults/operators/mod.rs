//! The operators, one to a file.

mod binary_operator;
mod constant;
mod drop_statement;
mod dropped_retraction;
mod force_condition;
mod function_body;
mod ignored_aggregation;
mod integer_literal;
mod match_arm;
mod match_guard;
mod moves;
mod nan_zero;
mod range_end;
mod stale_state;
mod struct_field;
mod unary_operator;

use super::Operator;

pub const IGNORED_AGGREGATION: &str = "ignored-aggregation";
pub const CLASSIC: &str = "classic";
pub const STATEMENT: &str = "statement";
pub const CONDITION: &str = "condition";
pub const BOUND: &str = "bound";

/// The operators of the semantic families, in the order of their families.
pub const SEMANTIC: &[&[Operator]] = &[
    ignored_aggregation::OPERATORS,
    stale_state::OPERATORS,
    nan_zero::OPERATORS,
    dropped_retraction::OPERATORS,
];

/// The operators that know only the syntax, in the order of their families.
pub const SYNTACTIC: &[Operator] = &[
    function_body::OPERATOR,
    binary_operator::OPERATOR,
    unary_operator::OPERATOR,
    match_arm::OPERATOR,
    match_guard::OPERATOR,
    struct_field::OPERATOR,
    drop_statement::OPERATOR,
    force_condition::OPERATOR,
    integer_literal::OPERATOR,
    constant::OPERATOR,
    range_end::OPERATOR,
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::harness::{squeeze, variants};

    #[test]
    fn every_example_is_true() {
        for operator in SEMANTIC.iter().copied().flatten().chain(SYNTACTIC) {
            let variants = variants(operator, operator.before);
            let after = squeeze(operator.after);
            assert!(
                variants.contains(&after),
                "{}: {variants:#?}",
                operator.name
            );
        }
    }
}
