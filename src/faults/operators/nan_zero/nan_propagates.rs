use super::FAMILY;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::site::Site;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "nan-propagates",
    family: FAMILY,
    about: "Makes a float `min` or `max` return NaN when either side is NaN, in place of the other \
            side. If this survives, no test has a NaN among numbers.",
    before: "values.fold(start, f64::max)",
    after: "values.fold(start, |a: f64, b: f64| if a.is_nan() || b.is_nan() { a + b } else { a.max(b) })",
    propose: Propose::Expr(propose),
};

// `a != a` needs no known type, and a literal has none yet.
static OF_METHODS: Patterns = Patterns::new(&[[
    "$a.$pick($b)",
    "match ($a, $b) { (a, _) if a != a => a, (_, b) if b != b => b, (a, b) => a.$pick(b) }",
    "let a NaN through min or max",
]]);

static OF_PATHS: Patterns = Patterns::new(&[[
    "$float::$pick",
    "|a: $float, b: $float| if a.is_nan() || b.is_nan() { a + b } else { a.$pick(b) }",
    "let a NaN through min or max",
]]);

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let is_pick = |name: &syn::Ident| name == "min" || name == "max";
    let is_float = |it: &Expr| site.declared.is_float(it);
    match expr {
        Expr::MethodCall(call)
            if is_pick(&call.method)
                && (is_float(&call.receiver) || call.args.iter().any(is_float)) =>
        {
            OF_METHODS.propose(site, expr)
        }
        Expr::Path(path)
            if path.path.segments.len() == 2
                && is_pick(&path.path.segments[1].ident)
                && is_float(expr) =>
        {
            OF_PATHS.propose(site, expr)
        }
        _ => Vec::new(),
    }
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
