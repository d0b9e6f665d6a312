use crate::faults::clues::{is_iterator, is_one_of, mentions};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::model::Span;
use quote::ToTokens;
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "first-element-only",
    about: "Lets a fold, a sum or a loop see only its first element. If this survives, no test needs a \
            second one.",
    before: "parts.iter().sum::<u64>()",
    after: "parts.iter().take(1).sum::<u64>()",
    propose: Propose::Expr(propose),
};

const FOLDS: &str = "fold try_fold rfold reduce for_each try_for_each";
const TOTALS: &str = "sum product min max min_by max_by min_by_key max_by_key";

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    match expr {
        Expr::MethodCall(call) if folds(site, call) => {
            let end = Span::at(site.span(&call.receiver).end);
            let what = format!("let {} see only the first element", call.method);
            let edits = vec![site.edit(end, ".take(1)")];
            Some(site.proposal(&what, site.span(&call.method), edits))
        }
        Expr::ForLoop(each) if !runs_once(&each.body) => {
            let all = site.text(&each.expr);
            let first = match &*each.expr {
                Expr::Range(_) => format!("({all}).take(1)"),
                source if is_iterator(source) => format!("{all}.take(1)"),
                _ => format!("IntoIterator::into_iter({all}).take(1)"),
            };
            let what = format!("loop over only the first of {}", site.brief(&each.expr));
            Some(site.replace(&what, site.span(&each.expr), &first))
        }
        _ => None,
    }
}

fn folds(site: &Site, call: &syn::ExprMethodCall) -> bool {
    let name = call.method.to_string();
    if is_iterator(&call.receiver) {
        return is_one_of(&name, FOLDS) || is_one_of(&name, TOTALS);
    }
    // A type's own `fold` or `sum` has no `take` to go with it.
    let takes_closure = matches!(call.args.last(), Some(Expr::Closure(_)));
    let is_sum = is_one_of(&name, "sum product")
        && call.args.is_empty()
        && (call.turbofish.is_some()
            || !matches!(*call.receiver, Expr::Field(_))
                && !site.declared.has_function(None, &name));
    is_sum || takes_closure && is_one_of(&name, FOLDS)
}

fn runs_once(body: &syn::Block) -> bool {
    matches!(
        body.stmts.last(),
        Some(Stmt::Expr(Expr::Break(_) | Expr::Return(_), _))
    ) && !mentions(body.to_token_stream(), "continue")
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn any_loop_can_be_cut_short() {
        check(
            &OPERATOR,
            "for x in &v { g(x) }",
            &["for x in IntoIterator::into_iter(&v).take(1) { g(x) }"],
        );
        check(
            &OPERATOR,
            "for i in 0..n {}",
            &["for i in (0..n).take(1) {}"],
        );
        check(&OPERATOR, "for x in v.iter() { return x; }", &[]);
    }

    #[test]
    fn only_iterators_are_folded() {
        check(
            &OPERATOR,
            "it.fold(0, |a, b| a + b)",
            &["it.take(1).fold(0, |a, b| a + b)"],
        );
        check(&OPERATOR, "how.fold(values)", &[]);
        check(&OPERATOR, "a.max(b)", &[]);
    }
}
