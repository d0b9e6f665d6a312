use crate::faults::clues::{subject, value_text};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::pattern::Patterns;
use crate::faults::precedence::{Precedence, symbol};
use crate::faults::site::Site;
use crate::syntax::{callee, is_float_zero, negated};
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "float-equality",
    about: "Compares floats by their bits in place of `==`, and by `==` in place of their bits or \
            `total_cmp`. If this survives, no test compares two NaNs, or the two zeros.",
    before: "old.to_bits() == new.to_bits()",
    after: "old == new",
    propose: Propose::Expr(propose),
};

static BY_VALUE: Patterns = Patterns::new(&[
    ["$a.total_cmp(&$b).is_eq()", "$a == $b"],
    ["$a.total_cmp(&$b).is_ne()", "$a != $b"],
]);

static BY_BITS: Patterns = Patterns::new(&[
    ["$a == $b", "$a.to_bits() == $b.to_bits()"],
    ["$a != $b", "$a.to_bits() != $b.to_bits()"],
]);

/// The float traits of `num-traits` have no `to_bits`.
static BY_PARTS: Patterns = Patterns::new(&[
    ["$a == $b", "$a.integer_decode() == $b.integer_decode()"],
    ["$a != $b", "$a.integer_decode() != $b.integer_decode()"],
]);

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::Binary(both) = expr else {
        let op = if callee(expr)? == "is_eq" { "==" } else { "!=" };
        let what = format_args!("compare by {op} in place of total_cmp");
        return BY_VALUE.propose(site, expr, what);
    };
    if !matches!(both.op, BinOp::Eq(_) | BinOp::Ne(_)) {
        return None;
    }
    let (left, op, right) = (&*both.left, symbol(&both.op), &*both.right);
    if let (Some(left), Some(right)) = (bits_of(left), bits_of(right)) {
        let (left, right) = (value_text(site, left), value_text(site, right));
        let what = format!("compare by {op} in place of bits");
        return Some(site.rewrite(expr, &what, &format!("{left} {op} {right}")));
    }
    let what = format!("compare by bits in place of {op}");
    if is_float_zero(right) {
        let bare = site.text(left);
        let value = if Precedence::of(left) == Precedence::Atom {
            bare.to_owned()
        } else {
            format!("({bare})")
        };
        return Some(site.rewrite(expr, &what, &format!("{value}.to_bits() {op} 0")));
    }
    // Any other constant has only one pattern of bits.
    let is_constant = |side: &Expr| {
        matches!(negated(side).unwrap_or(side), Expr::Lit(_)) || subject(side).contains("INFINITY")
    };
    let mut sides = [left, right].into_iter();
    let float = sides.find(|it| site.declared.is_float(it))?;
    match site.declared.type_of(float)? {
        _ if is_constant(left) || is_constant(right) => None,
        found if found.is_primitive_float() => BY_BITS.propose(site, expr, what),
        _ => BY_PARTS.propose(site, expr, what),
    }
}

fn bits_of(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::MethodCall(call) if call.method == "to_bits" => Some(&call.receiver),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn floats_are_known_by_their_declarations() {
        check(
            &OPERATOR,
            "fn f(a: f64) { a + b == c }",
            &["fn f(a: f64) { (a + b).to_bits() == c.to_bits() }"],
        );
        check(
            &OPERATOR,
            "struct S(f32); impl S { fn f(&self) { self.0 != b } }",
            &["struct S(f32); impl S { fn f(&self) { self.0.to_bits() != b.to_bits() } }"],
        );
        check(
            &OPERATOR,
            "fn f<T: Float>(a: T) { a == b }",
            &["fn f<T: Float>(a: T) { a.integer_decode() == b.integer_decode() }"],
        );
        check(&OPERATOR, "*x == 0.0", &["(*x).to_bits() == 0"]);
        check(&OPERATOR, "a.total_cmp(&b).is_eq()", &["a == b"]);
    }

    #[test]
    fn other_types_hidden_names_and_other_constants_are_left_alone() {
        check(&OPERATOR, "fn f(a: u8) { a == b }", &[]);
        check(&OPERATOR, "fn f(a: f64) { for a in v { a == b; } }", &[]);
        check(&OPERATOR, "fn f(a: f64) { a == 1.0 }", &[]);
    }
}
