//! The operators, one to a file, and the families that they make up.

mod binary_operator;
mod branch;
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

pub use branch::LAST_RESORTS;

pub const IGNORED_AGGREGATION: &str = "ignored-aggregation";
pub const CLASSIC: &str = "classic";
pub const BOUND: &str = "bound";
pub const BRANCH: &str = "branch";

pub struct Family {
    pub name: &'static str,
    pub operators: &'static [Operator],
}

/// Every built-in family of generated faults. One that comes earlier names a shared patch.
pub fn catalogue() -> Vec<Family> {
    let family = |name, operators| Family { name, operators };
    vec![
        family(IGNORED_AGGREGATION, ignored_aggregation::OPERATORS),
        family("stale-state", stale_state::OPERATORS),
        family("nan-zero", nan_zero::OPERATORS),
        family("dropped-retraction", dropped_retraction::OPERATORS),
        family(CLASSIC, CLASSIC_OPERATORS),
        family("statement", &[drop_statement::OPERATOR]),
        family("condition", &[force_condition::OPERATOR]),
        family(BOUND, BOUND_OPERATORS),
        family(BRANCH, branch::OPERATORS),
    ]
}

/// The operator of this name, or those of this family. Each comes with its family.
pub fn operators_called(name: &str) -> Vec<(&'static str, &'static Operator)> {
    let of_family = |family: Family| family.operators.iter().map(move |it| (family.name, it));
    let all = catalogue().into_iter().flat_map(of_family);
    all.filter(|(family, it)| *family == name || it.name == name)
        .collect()
}

/// The first catalogue that had a family.
pub fn first_catalogue(family: &str) -> u32 {
    if family == BRANCH { 2 } else { 1 }
}

const CLASSIC_OPERATORS: &[Operator] = &[
    function_body::OPERATOR,
    binary_operator::OPERATOR,
    unary_operator::OPERATOR,
    match_arm::OPERATOR,
    match_guard::OPERATOR,
    struct_field::OPERATOR,
];

const BOUND_OPERATORS: &[Operator] = &[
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
        for operator in catalogue().iter().flat_map(|family| family.operators) {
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
