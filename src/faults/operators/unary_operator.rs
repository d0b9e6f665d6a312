use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::precedence::{starts_statement, starts_with_block};
use crate::faults::site::Site;
use crate::model::Form;
use crate::syntax::leftmost_operand;
use syn::{Expr, UnOp};

pub const OPERATOR: Operator = Operator {
    name: "unary-operator",
    about: "Drops a `!` or a `-`. If this survives, no test checks the sense or the sign of the value.",
    before: "!queue.is_empty()",
    after: "queue.is_empty()",
    propose: Propose::Expr(propose),
};

pub(super) fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::Unary(unary) = expr else {
        return None;
    };
    let what = match unary.op {
        UnOp::Not(_) => "delete !",
        UnOp::Neg(_) => "delete -",
        _ => return None,
    };
    let operand = site.span(&unary.expr);
    let mut proposal = site.replace(what, site.span(&unary.op), "");
    let goes_on = site.parent_expr().is_some() || leftmost_operand(&unary.expr).is_some();
    if goes_on && starts_with_block(&unary.expr) && starts_statement(site, expr) {
        proposal.edits.extend(site.parenthesise(operand));
    }
    Some(proposal.with_form(Form::DropUnary { operand }))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn what_is_left_keeps_its_meaning() {
        check(&OPERATOR, "return-a", &["return a"]);
        check(&OPERATOR, "-{ a } * b", &["({ a }) * b"]);
        check(&OPERATOR, "b * -{ a }", &["b * { a }"]);
        check(&OPERATOR, "!unsafe { a }", &["unsafe { a }"]);
        check(&OPERATOR, "match *a { -1 => b }", &[]);
    }
}
