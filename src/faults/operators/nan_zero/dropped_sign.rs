use crate::faults::clues::{called, value_text};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::syntax::unparenthesised;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "dropped-sign",
    about: "Drops an `abs` or a `copysign`. If this survives, no test has a value whose sign needs \
            changing.",
    before: "(a - b).abs() < tolerance",
    after: "a - b < tolerance",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let name = called(expr);
    let value = match (expr, &*name) {
        (Expr::MethodCall(call), "abs") if call.args.is_empty() => &*call.receiver,
        (Expr::MethodCall(call), "copysign") if call.args.len() == 1 => &*call.receiver,
        (Expr::Call(call), "abs") if call.args.len() == 1 => &call.args[0],
        (Expr::Call(call), "copysign") if call.args.len() == 2 => &call.args[0],
        _ => return None,
    };
    let value = unparenthesised(value);
    let what = format!("drop {name} of {}", site.brief(value));
    Some(site.rewrite(expr, &what, &value_text(site, value)))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn the_value_keeps_its_type_and_its_tree() {
        check(&OPERATOR, "2.0 * (a - b).abs()", &["2.0 * (a - b)"]);
        check(&OPERATOR, "f64::copysign(a, b)", &["a"]);
        check(
            &OPERATOR,
            "fn f(x: &f64) { x.abs() }",
            &["fn f(x: &f64) { *x }"],
        );
    }
}
