use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::syntax::last_ident;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "finite-infinity",
    about: "Replaces an infinity with the nearest finite float. If this survives, no test gets as far \
            as an infinity.",
    before: "let mut best = f64::NEG_INFINITY;",
    after: "let mut best = f64::MIN;",
    propose: Propose::Expr(propose),
};

const CONSTANTS: &[[&str; 2]] = &[["INFINITY", "MAX"], ["NEG_INFINITY", "MIN"]];
/// As the float traits of `num-traits` name them.
const FUNCTIONS: &[[&str; 2]] = &[["infinity", "max_value"], ["neg_infinity", "min_value"]];

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::Path(path) = expr else {
        return None;
    };
    let last = last_ident(&path.path).filter(|_| path.path.segments.len() > 1)?;
    let is_it = |pair: &&[&str; 2]| last == pair[0];
    let constant = CONSTANTS
        .iter()
        .find(is_it)
        .filter(|_| site.declared.is_float(expr));
    let [from, to] = constant.or(FUNCTIONS.iter().find(is_it))?;
    Some(site.replace(&format!("replace {from} with {to}"), site.span(last), to))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_the_infinities_of_floats_change() {
        check(
            &OPERATOR,
            "x == std::f32::INFINITY",
            &["x == std::f32::MAX"],
        );
        check(&OPERATOR, "T::neg_infinity()", &["T::min_value()"]);
        check(&OPERATOR, "Cost::INFINITY", &[]);
        check(&OPERATOR, "f64::MAX", &[]);
    }
}
