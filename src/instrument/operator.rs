//! The binary operators that a guard can choose between at run time.

use crate::runtime::layout::OPERATORS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator(usize);

impl Operator {
    pub fn of(symbol: &str) -> Option<Operator> {
        let code = OPERATORS.iter().position(|known| *known == symbol);
        code.map(Operator)
    }

    /// The number by which the runtime knows it.
    pub fn code(self) -> usize {
        self.0
    }

    pub fn symbol(self) -> &'static str {
        OPERATORS[self.0]
    }

    /// Comparisons borrow their operands, and the others take them.
    pub fn is_comparison(self) -> bool {
        matches!(self.symbol(), "==" | "!=" | "<" | "<=" | ">" | ">=")
    }
}
