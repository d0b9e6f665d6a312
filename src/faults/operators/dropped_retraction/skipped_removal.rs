use super::removals::removes;
use crate::faults::operator::{Operator, Propose};

pub const OPERATOR: Operator = Operator {
    name: "skipped-removal",
    about: "Skips a call that removes, pops, retains or drains. If this survives, no test checks that \
            what was taken out is gone.",
    before: "self.members.remove(&id); self.notify();",
    after: "self.notify();",
    propose: Propose::Skip(|_, effect| removes(effect)),
};

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_calls_whose_result_is_unused_are_skipped() {
        check(&OPERATOR, "v.retain(keep); g()", &["g()"]);
        check(&OPERATOR, "let _ = v.pop_front(); g()", &["g()"]);
        check(&OPERATOR, "let x = v.pop();", &[]);
        check(&OPERATOR, "v.populate();", &[]);
    }
}
