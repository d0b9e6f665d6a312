use super::removals::subtraction;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::{swap_name, swap_operator};
use crate::faults::site::{Node, Site};
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "retraction-adds",
    about: "Adds to a stored count or total where the code takes away. If this survives, no test reads \
            it after a removal.",
    before: "self.total -= old;",
    after: "self.total += old;",
    propose: Propose::Expr(propose),
};

const PAIRS: &[[&str; 2]] = &[
    ["saturating_sub", "saturating_add"],
    ["wrapping_sub", "wrapping_add"],
    ["checked_sub", "checked_add"],
    ["fetch_sub", "fetch_add"],
];

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let assignment = site.parents.iter().rev().find_map(|parent| match parent {
        Node::Expr(outer @ Expr::Assign(_)) => Some(*outer),
        _ => None,
    });
    let mut found = [Some(expr), assignment]
        .into_iter()
        .flatten()
        .filter_map(subtraction);
    match expr {
        _ if !found.any(|it| std::ptr::eq(it, expr)) => None,
        Expr::Binary(it) if matches!(it.op, BinOp::SubAssign(_)) => swap_operator(site, expr, "+="),
        Expr::Binary(_) => swap_operator(site, expr, "+"),
        _ => swap_name(site, expr, PAIRS),
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn every_spelling_of_a_decrement_adds() {
        check(&OPERATOR, "self.n = self.n - k;", &["self.n = self.n + k;"]);
        check(
            &OPERATOR,
            "self.n = self.n.checked_sub(k)?;",
            &["self.n = self.n.checked_add(k)?;"],
        );
        check(
            &OPERATOR,
            "live.fetch_sub(1, SeqCst);",
            &["live.fetch_add(1, SeqCst);"],
        );
        check(&OPERATOR, "let gap = a - b;", &[]);
    }
}
