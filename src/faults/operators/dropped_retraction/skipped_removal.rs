use super::FAMILY;
use super::removes;
use crate::faults::clues::effect;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::skip;
use crate::faults::site::Site;
use syn::Stmt;

pub const OPERATOR: Operator = Operator {
    name: "skipped-removal",
    family: FAMILY,
    about: "Skips a call that removes, pops, retains or drains. If this survives, no test checks that \
            what was taken out is gone.",
    before: "self.members.remove(&id); self.notify();",
    after: "self.notify();",
    propose: Propose::Stmt(propose),
};

fn propose(site: &Site, stmt: &Stmt) -> Vec<Proposal> {
    Vec::from_iter(
        effect(site, stmt)
            .is_some_and(removes)
            .then(|| skip(site, stmt)),
    )
}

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
