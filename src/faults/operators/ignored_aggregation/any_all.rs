use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use crate::syntax::callee;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "any-all",
    about: "Swaps `any` for `all`, and the other way round. If this survives, no test has elements of \
            which only some qualify.",
    before: "cells.iter().any(is_error)",
    after: "cells.iter().all(is_error)",
    propose: Propose::Expr(propose),
};

static SWAPS: Patterns = Patterns::new(&[
    ["$all.any($test)", "$all.all($test)"],
    ["$all.all($test)", "$all.any($test)"],
]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let name = callee(expr)?;
    let other = if name == "any" { "all" } else { "any" };
    SWAPS.propose(site, expr, format_args!("replace {name} with {other}"))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_calls_with_a_test_are_swapped() {
        check(&OPERATOR, "!v.all(|x| x)", &["!v.any(|x| x)"]);
        check(&OPERATOR, "flags.all()", &[]);
    }
}
