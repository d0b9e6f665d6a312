use crate::faults::clues::{called, is_one_of, is_place};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::force_check;
use crate::faults::site::Site;
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "constant-float-check",
    about: "Makes a check for NaN or for an infinity always true, or always false. If this survives, no \
            test has such a value here.",
    before: "if mean.is_nan() { return None; }",
    after: "if false { return None; }",
    propose: Propose::Several(propose),
};

const CHECKS: &str = "is_nan is_finite is_infinite is_normal is_subnormal";

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let is_check = match expr {
        Expr::MethodCall(call) => call.args.is_empty() && is_one_of(&called(expr), CHECKS),
        Expr::Call(call) => call.args.len() == 1 && is_one_of(&called(expr), CHECKS),
        Expr::Binary(both) => {
            matches!(both.op, BinOp::Eq(_) | BinOp::Ne(_))
                && is_place(&both.left)
                && both.left == both.right
        }
        _ => false,
    };
    let values = [false, true].into_iter().filter(|_| is_check);
    values.map(|value| force_check(site, expr, value)).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn every_spelling_of_a_check_is_forced() {
        check(&OPERATOR, "a | x.is_finite()", &["a | false", "a | true"]);
        check(&OPERATOR, "g(f64::is_nan(x))", &["g(false)", "g(true)"]);
        check(&OPERATOR, "g(x != x)", &["g(false)", "g(true)"]);
        check(
            &OPERATOR,
            "if !x.is_nan() {}",
            &["if true {}", "if false {}"],
        );
        check(&OPERATOR, "x != y", &[]);
    }
}
