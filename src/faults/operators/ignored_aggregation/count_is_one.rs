use crate::faults::clues::{Type, has_word, is_iterator, subject};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "count-is-one",
    about: "Makes a count always 1: an iterator's `count`, a length that is divided by, or a counter \
            that goes up. If this survives, no test counts two things.",
    before: "total / values.len() as f64",
    after: "total / 1usize as f64",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    match expr {
        Expr::MethodCall(call)
            if call.args.is_empty()
                && (call.method == "count" || call.method == "len" && is_quantity(site, expr)) =>
        {
            let is_usize = call.method == "len" || is_iterator(&call.receiver);
            let what = format!("replace {} with 1", site.brief(expr));
            Some(site.rewrite(expr, &what, if is_usize { "1usize" } else { "1" }))
        }
        Expr::Binary(step)
            if matches!(step.op, BinOp::AddAssign(_))
                && has_word(&subject(&step.left), "count counts counter tally") =>
        {
            let is_float =
                site.declared.is_float(&step.left) || site.declared.is_float(&step.right);
            let one = if is_float { "1.0" } else { "1" };
            let code = format!("{} = {one}", site.text(&step.left));
            let what = format!("keep {} at 1", site.brief(&step.left));
            Some(site.rewrite(expr, &what, &code))
        }
        _ => None,
    }
}

/// Most lengths are bounds and capacities. One that becomes a float, or is divided by, is a count.
fn is_quantity(site: &Site, length: &Expr) -> bool {
    let mut inner = length;
    for outer in site.outer_exprs() {
        match outer {
            Expr::Cast(cast) if Type::written(&cast.ty).is_primitive_float() => return true,
            Expr::Cast(_) | Expr::Paren(_) => inner = outer,
            Expr::Binary(it) => {
                return matches!(it.op, BinOp::Div(_)) && std::ptr::eq(&*it.right, inner);
            }
            _ => break,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn counts_are_fixed_and_bounds_are_not() {
        check(&OPERATOR, "v.iter().count()", &["1usize"]);
        check(&OPERATOR, "self.count += n;", &["self.count = 1;"]);
        check(&OPERATOR, "sum / v.len() as u32", &["sum / 1usize as u32"]);
        check(&OPERATOR, "i < v.len()", &[]);
        check(&OPERATOR, "v.len() / 2", &[]);
    }
}
