use super::removals::removes;
use crate::faults::clues::{has_word, subject};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::force_check;
use crate::faults::precedence::symbol;
use crate::faults::site::Site;
use crate::syntax::{else_block, has_let, inverted, unparenthesised};
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "emptied-entry-kept",
    about: "Keeps an entry that the code removes once it is empty or its count is zero. If this \
            survives, no test tells an empty entry from an absent one.",
    before: "if group.is_empty() { groups.remove(&key); }",
    after: "if false { groups.remove(&key); }",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::If(branch) = site.parent_expr()? else {
        return None;
    };
    let value = when_empty(site, expr)?;
    let taken = if value {
        &branch.then_branch
    } else {
        else_block(branch)?
    };
    (has_removal(taken) && !has_let(expr)).then(|| force_check(site, expr, !value))
}

/// The value that a condition has once something is empty.
fn when_empty(site: &Site, condition: &Expr) -> Option<bool> {
    match unparenthesised(condition) {
        not if let Some(operand) = inverted(not) => when_empty(site, operand).map(|it| !it),
        Expr::Binary(test) => match (&*symbol(&test.op), site.text(&test.right)) {
            ("==" | "<=", "0") => Some(true),
            ("!=" | ">", "0") => Some(false),
            ("&&", _) => [&test.right, &test.left]
                .into_iter()
                .find_map(|it| when_empty(site, it).filter(|&it| it)),
            _ => None,
        },
        other => has_word(&subject(other), "empty emptied zero").then_some(true),
    }
}

fn has_removal(block: &syn::Block) -> bool {
    block
        .stmts
        .iter()
        .any(|stmt| matches!(stmt, Stmt::Expr(expr, _) if removes(expr)))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn the_removal_may_be_in_either_branch() {
        check(
            &OPERATOR,
            "if *n == 0 { m.remove(k); }",
            &["if false { m.remove(k); }"],
        );
        check(
            &OPERATOR,
            "if n > 0 { g() } else { e.remove(); }",
            &["if true { g() } else { e.remove(); }"],
        );
        check(&OPERATOR, "if v.is_empty() { return; }", &[]);
        check(&OPERATOR, "if !v.is_empty() { v.pop(); }", &[]);
    }
}
