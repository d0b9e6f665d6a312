use super::words::REFRESHES;
use crate::faults::clues::{called, has_word};
use crate::faults::operator::{Operator, Propose};

pub const OPERATOR: Operator = Operator {
    name: "skipped-refresh",
    about: "Skips a call that recomputes, refreshes, invalidates or clears. If this survives, no test \
            reads the state after it has gone out of date.",
    before: "self.cells.insert(key, value); self.recompute_totals();",
    after: "self.cells.insert(key, value);",
    propose: Propose::Skip(|_, effect| has_word(&called(effect), REFRESHES)),
};

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_calls_whose_result_is_unused_are_skipped() {
        check(&OPERATOR, "cache.clear(); g()", &["g()"]);
        check(&OPERATOR, "refresh(a)?; g()", &["g()"]);
        check(&OPERATOR, "let n = reset();", &[]);
        check(&OPERATOR, "unclear();", &[]);
    }
}
