use super::FAMILY;
use super::REFRESHES;
use crate::faults::clues::{called, effect, has_word};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::skip;
use crate::faults::site::Site;
use syn::Stmt;

pub const OPERATOR: Operator = Operator {
    name: "skipped-refresh",
    family: FAMILY,
    about: "Skips a call that recomputes, refreshes, invalidates or clears. If this survives, no test \
            reads the state after it has gone out of date.",
    before: "self.cells.insert(key, value); self.recompute_totals();",
    after: "self.cells.insert(key, value);",
    propose: Propose::Stmt(propose),
};

fn propose(site: &Site, stmt: &Stmt) -> Vec<Proposal> {
    let refreshes = effect(site, stmt).is_some_and(|it| has_word(&called(it), REFRESHES));
    Vec::from_iter(refreshes.then(|| skip(site, stmt)))
}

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
