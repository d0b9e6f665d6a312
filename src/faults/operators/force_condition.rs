use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::syntax::has_let;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "force-condition",
    about: "Forces the condition of an `if` to `true` or to `false`, and that of a `while` to `false`. \
            If this survives, no test needs the condition to go the other way.",
    before: "if balance < price { return None; }",
    after: "if false { return None; }",
    propose: Propose::Several(propose),
};

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    // `while true` would show only that some test enters the loop, and costs a hang to do so.
    let (keyword, condition, values) = match expr {
        Expr::If(branch) => ("if", &*branch.cond, &[true, false][..]),
        Expr::While(repeat) => ("while", &*repeat.cond, &[false][..]),
        _ => return Vec::new(),
    };
    if has_let(condition) || matches!(condition, Expr::Lit(_)) {
        return Vec::new();
    }
    let (span, code) = (site.span(condition), site.brief(condition));
    let force = |&value: &bool| {
        let what = format!("replace {keyword} condition {code} with {value}");
        site.force(&what, span, value)
    };
    values.iter().map(force).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn an_if_goes_both_ways_and_a_while_one() {
        check(&OPERATOR, "if(a) {}", &["if true {}", "if false {}"]);
        check(&OPERATOR, "while a < b {}", &["while false {}"]);
    }

    #[test]
    fn bindings_and_constant_conditions_stay() {
        check(&OPERATOR, "if let A(a) = b && a {} while true {}", &[]);
    }
}
