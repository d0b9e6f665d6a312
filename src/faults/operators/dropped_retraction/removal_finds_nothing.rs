use super::removals::removes;
use crate::faults::clues::{called, is_discarded, is_one_of};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::{Function, Site};
use crate::syntax::split_guard;
use syn::{Expr, Pat};

pub const OPERATOR: Operator = Operator {
    name: "removal-finds-nothing",
    about: "Skips a removal whose result is used: a `remove` or a `pop` gives `None`, and a `drain` \
            empties a copy. If this survives, no test needs that removal.",
    before: "if let Some(old) = map.remove(&key) { total -= old; }",
    after: "if let Some(old) = if true { None } else { map.remove(&key) } { total -= old; }",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::MethodCall(call) = expr else {
        return None;
    };
    if !removes(expr) || is_discarded(site, expr) {
        return None;
    }
    if call.method == "drain" {
        return can_drain_a_copy(site).then(|| COPIES.propose(site, expr, "drain a copy"))?;
    }
    // The call stays in a dead branch, since a bare `None` would have no type.
    is_option(site, expr, call).then(|| {
        let what = format!("let {} find nothing", site.brief(expr));
        let code = format!("if true {{ None }} else {{ {} }}", site.text(expr));
        site.rewrite(expr, &what, &code)
    })
}

static COPIES: Patterns = Patterns::new(&[
    ["$all.drain($range)", "$all.clone().drain($range)"],
    ["$all.drain()", "$all.clone().drain()"],
]);

/// The copy lives for one statement, and a type parameter is seldom `Clone`.
fn can_drain_a_copy(site: &Site) -> bool {
    let is_consumed = matches!(
        site.parent_expr(),
        Some(Expr::ForLoop(_) | Expr::MethodCall(_))
    );
    let has_parameters = |function: Function| function.sig.generics.type_params().next().is_some();
    is_consumed && !site.scope.prefix.contains('<') && !site.function().is_some_and(has_parameters)
}

fn is_option(site: &Site, expr: &Expr, call: &syn::ExprMethodCall) -> bool {
    const OPTION_METHODS: &str = "is_some is_none is_some_and ok_or ok_or_else";
    let is_some =
        |pattern: &Pat| matches!(pattern, Pat::TupleStruct(it) if it.path.is_ident("Some"));
    match site.parent_expr() {
        // `None` would only panic there.
        Some(outer) if is_one_of(&called(outer), "unwrap expect unwrap_unchecked") => false,
        Some(Expr::Let(binding)) => is_some(&binding.pat),
        Some(Expr::Match(choice)) => choice.arms.iter().any(|arm| is_some(split_guard(arm).0)),
        Some(outer) if is_one_of(&called(outer), OPTION_METHODS) => true,
        _ => match site.declared.type_of(expr) {
            Some(found) => found.name == "Option",
            None if call.method == "remove" => {
                (site.declared.type_of(&call.receiver)).is_some_and(|it| it.is_std_map())
            }
            None => {
                is_one_of(&called(expr), "pop pop_front pop_back pop_first pop_last")
                    && call.args.is_empty()
            }
        },
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_options_can_be_none() {
        check(
            &OPERATOR,
            "g(v.pop())",
            &["g(if true { None } else { v.pop() })"],
        );
        check(
            &OPERATOR,
            "g(m.remove(k).is_some())",
            &["g(if true { None } else { m.remove(k) }.is_some())"],
        );
        check(&OPERATOR, "let x = v.remove(0);", &[]);
        check(&OPERATOR, "g(v.pop().unwrap())", &[]);
        check(&OPERATOR, "v.pop();", &[]);
    }

    #[test]
    fn a_drain_empties_a_copy() {
        check(
            &OPERATOR,
            "for x in v.drain(..) {}",
            &["for x in v.clone().drain(..) {}"],
        );
        check(&OPERATOR, "let rest = v.drain(..);", &[]);
    }
}
