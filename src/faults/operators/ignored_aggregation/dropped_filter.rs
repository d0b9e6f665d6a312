use crate::faults::clues::is_iterator;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::force_check;
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use crate::syntax::has_let;
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "dropped-filter",
    about: "Lets everything through a `filter`, a `take_while`, a `skip_while` or an `if` that only \
            continues. If this survives, no test has an element that must be left out.",
    before: "items.iter().filter(|item| item.visible)",
    after: "items.iter().filter(|_| true)",
    propose: Propose::Expr(propose),
};

// The adapter stays, so that the iterator keeps its methods.
static FILTERS: Patterns = Patterns::new(&[
    ["$all.filter($test)", "$all.filter(|_| true)"],
    ["$all.take_while($test)", "$all.take_while(|_| true)"],
    ["$all.skip_while($test)", "$all.skip_while(|_| false)"],
]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    match expr {
        Expr::MethodCall(call) if let Some(test) = call.args.first() => {
            let can_refuse = match test {
                Expr::Closure(closure) => !matches!(*closure.body, Expr::Lit(_)),
                _ => is_iterator(&call.receiver),
            };
            let what = format_args!("drop the {}", call.method);
            can_refuse.then(|| FILTERS.propose(site, expr, what))?
        }
        _ => only_continues(site, expr).then(|| force_check(site, expr, false)),
    }
}

fn only_continues(site: &Site, condition: &Expr) -> bool {
    matches!(site.parent_expr(), Some(Expr::If(branch))
        if std::ptr::eq(&*branch.cond, condition)
            && !has_let(condition)
            && matches!(branch.then_branch.stmts[..], [Stmt::Expr(Expr::Continue(_), _)]))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn filters_are_dropped_in_chains_and_in_loops() {
        check(
            &OPERATOR,
            "v.skip_while(|x| x.0)",
            &["v.skip_while(|_| false)"],
        );
        check(
            &OPERATOR,
            "for x in v { if x.hidden { continue; } }",
            &["for x in v { if false { continue; } }"],
        );
        check(&OPERATOR, "query.filter(id.eq(1))", &[]);
        check(&OPERATOR, "v.filter(|_| true)", &[]);
    }
}
