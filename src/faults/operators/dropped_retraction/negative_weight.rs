use super::removals::REMOVALS;
use crate::faults::clues::{
    called, has_word, in_function_with, is_one_of, subject, value_text, words_of_name,
};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::operators::moves::{drop_minus, force_check};
use crate::faults::site::{Node, Site};
use crate::syntax::negated;
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "negative-weight",
    about: "Ignores a negative weight or delta, or makes it positive. If this survives, no test takes \
            anything back.",
    before: "fn apply(&mut self, weight: i64) { self.count += weight; }",
    after: "fn apply(&mut self, weight: i64) { self.count += weight.max(0); }",
    propose: Propose::Several(propose),
};

const WEIGHTS: &str = "weight delta diff multiplicity change";

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    match expr {
        Expr::Path(_) | Expr::Field(_) if is_weight(expr) => clamp(site, expr),
        Expr::Unary(_)
            if negated(expr).is_some_and(|it| is_weight(it) || is_given_as_weight(site, it)) =>
        {
            drop_minus(site, expr).into_iter().collect()
        }
        Expr::Binary(test)
            if matches!(test.op, BinOp::Lt(_))
                && is_weight(&test.left)
                && site.text(&test.right) == "0" =>
        {
            vec![force_check(site, expr, false)]
        }
        _ => Vec::new(),
    }
}

fn is_weight(expr: &Expr) -> bool {
    let name = subject(expr);
    !name.contains(char::is_uppercase)
        && words_of_name(&name)
            .last()
            .is_some_and(|it| is_one_of(&it, WEIGHTS))
}

/// The `1` of `weight: -1`, or of `apply(old, -1)` in a function that takes something away.
fn is_given_as_weight(site: &Site, amount: &Expr) -> bool {
    match site.parent() {
        Some(Node::Field(field)) => has_word(site.text(&field.member), WEIGHTS),
        Some(Node::Expr(Expr::Call(_) | Expr::MethodCall(_) | Expr::Tuple(_))) => {
            matches!(amount, Expr::Lit(_))
                && (in_function_with(site, REMOVALS) || in_function_with(site, "clear"))
        }
        _ => false,
    }
}

fn clamp(site: &Site, weight: &Expr) -> Vec<Proposal> {
    let zero = match site.declared.type_of(weight) {
        Some(found)
            if found.is_signed() && (is_added(site, weight) || is_argument(site, weight)) =>
        {
            "0"
        }
        Some(found) if found.is_primitive_float() && is_added(site, weight) => "0.0",
        None if is_added(site, weight) => "0",
        _ => return Vec::new(),
    };
    let (code, name) = (value_text(site, weight), site.brief(weight));
    let code = if code.starts_with('*') {
        format!("({code})")
    } else {
        code
    };
    let ignore = format!("ignore a negative {name}");
    let flip = format!("make a negative {name} positive");
    vec![
        site.rewrite(weight, &ignore, &format!("{code}.max({zero})")),
        site.rewrite(weight, &flip, &format!("{code}.abs()")),
    ]
}

/// Whether a weight is added to something, perhaps after a conversion or a multiplication.
fn is_added(site: &Site, weight: &Expr) -> bool {
    let mut inner = weight;
    for outer in site.outer_exprs() {
        match outer {
            Expr::Binary(it) if matches!(it.op, BinOp::AddAssign(_) | BinOp::Add(_)) => {
                return std::ptr::eq(&*it.right, inner);
            }
            Expr::Binary(it) if matches!(it.op, BinOp::Mul(_)) => {}
            Expr::Cast(_) | Expr::Paren(_) => {}
            _ if is_one_of(&called(outer), "from into") => {}
            _ => break,
        }
        inner = outer;
    }
    false
}

fn is_argument(site: &Site, weight: &Expr) -> bool {
    let arguments = match site.parent_expr() {
        Some(Expr::Call(call)) => &call.args,
        Some(Expr::MethodCall(call)) => &call.args,
        _ => return false,
    };
    arguments.iter().any(|it| std::ptr::eq(it, weight))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn a_weight_is_known_by_its_name_and_its_use() {
        check(
            &OPERATOR,
            "n += i64::from(d.weight);",
            &[
                "n += i64::from(d.weight.max(0));",
                "n += i64::from(d.weight.abs());",
            ],
        );
        check(&OPERATOR, "Delta { weight: -1 }", &["Delta { weight: 1 }"]);
        check(
            &OPERATOR,
            "fn remove() { apply(old, -1) }",
            &["fn remove() { apply(old, 1) }"],
        );
        check(&OPERATOR, "if delta < 0 { g() }", &["if false { g() }"]);
    }

    #[test]
    fn unsigned_weights_and_other_numbers_are_left_alone() {
        check(&OPERATOR, "fn f(weight: u32) { n += weight; }", &[]);
        check(&OPERATOR, "weight += 1;", &[]);
        check(&OPERATOR, "g(-1)", &[]);
    }
}
