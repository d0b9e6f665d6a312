use super::FAMILY;
use super::subtraction;
use crate::faults::clues::effect;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::skip;
use crate::faults::site::Site;
use syn::Stmt;

pub const OPERATOR: Operator = Operator {
    name: "skipped-decrement",
    family: FAMILY,
    about: "Skips a statement that lowers a stored count or total. If this survives, no test reads it \
            after something was taken away.",
    before: "self.len -= 1; item",
    after: "item",
    propose: Propose::Stmt(propose),
};

fn propose(site: &Site, stmt: &Stmt) -> Vec<Proposal> {
    let lowers = effect(site, stmt).is_some_and(|it| subtraction(it).is_some());
    Vec::from_iter(lowers.then(|| skip(site, stmt)))
}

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
