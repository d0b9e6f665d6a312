//! The built-in families and their operators, for the manual and `explain`.

use super::Operator;
use super::operators::{SEMANTIC, SYNTACTIC};

pub struct Family {
    pub name: &'static str,
    pub operators: Vec<&'static Operator>,
}

/// Every built-in family of generated faults. One that comes earlier names a shared patch.
pub fn catalogue() -> Vec<Family> {
    let operators: Vec<_> = SEMANTIC
        .iter()
        .copied()
        .flatten()
        .chain(SYNTACTIC)
        .collect();
    let families = operators.chunk_by(|a, b| a.family == b.family);
    let family = |operators: &[&'static Operator]| Family {
        name: operators[0].family,
        operators: operators.to_vec(),
    };
    families.map(family).collect()
}
