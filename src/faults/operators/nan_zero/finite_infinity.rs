use super::FAMILY;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::model::Form;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "finite-infinity",
    family: FAMILY,
    about: "Replaces an infinity with the nearest finite float. If this survives, no test gets as far \
            as an infinity.",
    before: "let mut best = f64::NEG_INFINITY;",
    after: "let mut best = f64::MIN;",
    propose: Propose::Expr(propose),
};

const CONSTANTS: &[[&str; 2]] = &[["INFINITY", "MAX"], ["NEG_INFINITY", "MIN"]];
/// As the float traits of `num-traits` name them.
const FUNCTIONS: &[[&str; 2]] = &[["infinity", "max_value"], ["neg_infinity", "min_value"]];

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let Expr::Path(path) = expr else {
        return Vec::new();
    };
    let segments = &path.path.segments;
    let Some(last) = segments.last().filter(|_| segments.len() > 1) else {
        return Vec::new();
    };
    let is_float = || site.declared.is_float(expr);
    let constant = CONSTANTS
        .iter()
        .find(|it| last.ident == it[0] && is_float());
    let pair = constant.or(FUNCTIONS.iter().find(|it| last.ident == it[0]));
    let proposal = pair.map(|[from, to]| {
        site.replace(
            &format!("replace {from} with {to}"),
            site.span(&last.ident),
            to,
            Form::Other,
        )
    });
    proposal.into_iter().collect()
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
