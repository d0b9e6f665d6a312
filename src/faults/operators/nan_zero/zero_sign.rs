use crate::faults::clues::{called, has_word, is_comparison, is_one_of, subject, value_text};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::drop_minus;
use crate::faults::pattern::Patterns;
use crate::faults::site::{Node, Site};
use crate::syntax::{is_float_zero, is_negative_zero, negated};
use syn::{BinOp, Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "zero-sign",
    about: "Flips the sign of a zero, or loses it in a negation or a test of the sign. `0.0` is flipped \
            where a sum starts from it or the file tells the zeros apart. If this survives, no test \
            looks at the sign of a zero, which `==` cannot see.",
    before: "values.fold(-0.0, add)",
    after: "values.fold(0.0, add)",
    propose: Propose::Expr(propose),
};

static GENERIC: Patterns = Patterns::new(&[["$float::neg_zero()", "$float::zero()"]]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    match expr {
        _ if site.is_type_level() => None,
        Expr::Call(_) => GENERIC.propose(site, expr, "replace neg_zero with zero"),
        Expr::MethodCall(call) => sign_test(site, expr, call),
        _ if is_negative_zero(expr) => drop_minus(site, expr).filter(|_| !is_compared(site)),
        _ if is_float_zero(expr) => shows_its_sign(site).then(|| {
            let zero = site.text(expr);
            let what = format!("replace {zero} with -{zero}");
            site.rewrite(expr, &what, &format!("-{zero}"))
        }),
        _ => negation(site, expr),
    }
}

fn is_compared(site: &Site) -> bool {
    matches!(site.parent_expr(), Some(Expr::Binary(it)) if is_comparison(&it.op))
}

fn shows_its_sign(site: &Site) -> bool {
    match site.parent() {
        Some(Node::Expr(Expr::Unary(_) | Expr::Range(_))) => false,
        Some(Node::Expr(Expr::Binary(it))) if matches!(it.op, BinOp::Add(_)) => true,
        Some(Node::Expr(call)) if called(call) == "fold" => true,
        // Which zero these return is not specified.
        Some(Node::Expr(call)) if is_one_of(&called(call), "min max clamp") => false,
        Some(Node::Stmt(Stmt::Local(local)))
            if has_word(site.text(&local.pat), "sum total acc") =>
        {
            true
        }
        _ => site.declared.minds_zero_signs && !is_compared(site),
    }
}

/// `0.0 - x` is `-x` for every `x` but `0.0`.
fn negation(site: &Site, expr: &Expr) -> Option<Proposal> {
    let operand = negated(expr).filter(|it| {
        !matches!(it, Expr::Lit(_))
            && subject(it).contains(|it: char| !it.is_uppercase() && it != '_')
    })?;
    if !site.declared.minds_zero_signs || is_compared(site) || !site.declared.is_float(operand) {
        return None;
    }
    let (zero, value) = (zero_like(site, operand)?, value_text(site, operand));
    let what = format!("lose the sign of zero in {}", site.brief(expr));
    Some(site.rewrite(expr, &what, &format!("{zero} - {value}")))
}

fn sign_test(site: &Site, expr: &Expr, call: &syn::ExprMethodCall) -> Option<Proposal> {
    let op = match &*called(expr) {
        "is_sign_negative" => "<",
        "is_sign_positive" => ">=",
        _ => return None,
    };
    let zero = zero_like(site, &call.receiver)?;
    let code = format!("{} {op} {zero}", value_text(site, &call.receiver));
    let what = format!("replace {} with {op} 0", call.method);
    Some(site.rewrite(expr, &what, &code))
}

/// A zero of a value's type, unless that is known to be no float.
fn zero_like(site: &Site, value: &Expr) -> Option<String> {
    match site.declared.type_of(value) {
        Some(found) if !found.is_primitive_float() => site
            .declared
            .is_float(value)
            .then(|| format!("{}::zero()", found.name)),
        _ => Some("0.0".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn zeros_change_where_their_sign_can_show() {
        check(&OPERATOR, "(x + 0.0).to_bits()", &["(x + -0.0).to_bits()"]);
        check(&OPERATOR, "let mut sum = 0.0;", &["let mut sum = -0.0;"]);
        check(&OPERATOR, "T::neg_zero()", &["T::zero()"]);
        check(&OPERATOR, "!x.is_sign_negative()", &["!(x < 0.0)"]);
        check(
            &OPERATOR,
            "fn f(x: f64) { g(-x, -0.0) }",
            &[
                "fn f(x: f64) { g(0.0 -x, -0.0) }",
                "fn f(x: f64) { g(-x, 0.0) }",
            ],
        );
    }

    #[test]
    fn other_zeros_are_left_alone() {
        check(&OPERATOR, "x < 0.0 || x == -0.0", &[]);
        check(&OPERATOR, "Point::new(0.0, 1.0)", &[]);
        check(&OPERATOR, "fn f(x: f64) { -x }", &[]);
    }
}
