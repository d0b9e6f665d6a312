//! The operators, one to a file.

mod binary_operator;

use super::Operator;

pub const CLASSIC: &str = "classic";
pub const STATEMENT: &str = "statement";
pub const CONDITION: &str = "condition";
pub const BOUND: &str = "bound";

/// The operators of the semantic families, in the order of their families.
pub const SEMANTIC: &[&[Operator]] = &[];

/// The operators that know only the syntax, in the order of their families.
pub const SYNTACTIC: &[Operator] = &[binary_operator::OPERATOR];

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
