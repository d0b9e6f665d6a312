use super::removals::subtraction;
use crate::faults::operator::{Operator, Propose};

pub const OPERATOR: Operator = Operator {
    name: "skipped-decrement",
    about: "Skips a statement that lowers a stored count or total. If this survives, no test reads it \
            after something was taken away.",
    before: "self.len -= 1; item",
    after: "item",
    propose: Propose::Skip(|_, effect| subtraction(effect).is_some()),
};

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn every_spelling_of_a_decrement_is_skipped() {
        check(&OPERATOR, "*n = n.saturating_sub(1); g()", &["g()"]);
        check(&OPERATOR, "total = total - x; g()", &["g()"]);
        check(&OPERATOR, "live.fetch_sub(1, SeqCst); g()", &["g()"]);
    }

    #[test]
    fn loop_counters_and_other_differences_are_left_alone() {
        check(&OPERATOR, "i -= 1;", &[]);
        check(&OPERATOR, "self.gap = end - start;", &[]);
    }
}
