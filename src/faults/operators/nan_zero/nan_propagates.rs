use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use crate::syntax::last_ident;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "nan-propagates",
    about: "Makes a float `min` or `max` return NaN when either side is NaN, in place of the other \
            side. If this survives, no test has a NaN among numbers.",
    before: "values.fold(start, f64::max)",
    after: "values.fold(start, |a: f64, b: f64| if a.is_nan() || b.is_nan() { a + b } else { a.max(b) })",
    propose: Propose::Expr(propose),
};

// `a != a` needs no known type, and a literal has none yet.
static PICKS: Patterns = Patterns::new(&[
    [
        "$a.$pick($b)",
        "match ($a, $b) { (a, _) if a != a => a, (_, b) if b != b => b, (a, b) => a.$pick(b) }",
    ],
    [
        "$float::$pick",
        "|a: $float, b: $float| if a.is_nan() || b.is_nan() { a + b } else { a.$pick(b) }",
    ],
]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let is_pick = |name: &syn::Ident| name == "min" || name == "max";
    let is_float = |it: &Expr| site.declared.is_float(it);
    let picks_a_float = match expr {
        Expr::MethodCall(call) => {
            is_pick(&call.method) && (is_float(&call.receiver) || call.args.iter().any(is_float))
        }
        Expr::Path(path) => {
            last_ident(&path.path).is_some_and(is_pick)
                && path.path.segments.len() == 2
                && is_float(expr)
        }
        _ => false,
    };
    picks_a_float.then(|| PICKS.propose(site, expr, "let a NaN through min or max"))?
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_floats_have_nans() {
        check(
            &OPERATOR,
            "g(x.min(1.0))",
            &[
                "g(match (x, 1.0) { (a, _) if a != a => a, (_, b) if b != b => b, (a, b) => a.min(b) })",
            ],
        );
        check(&OPERATOR, "x.min(1)", &[]);
        check(&OPERATOR, "v.fold(0, u8::max)", &[]);
    }
}
