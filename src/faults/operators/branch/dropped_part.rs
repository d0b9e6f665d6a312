use crate::faults::clues::{called, is_one_of};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::{Node, Site};
use crate::model::Form;
use crate::syntax::as_literal;
use syn::{Expr, Lit};

pub const OPERATOR: Operator = Operator {
    name: "dropped-part",
    about: "Puts the default in place of a field or an argument, or flips a `bool`, in a function or a closure \
            that has no other fault. If this survives, no test checks that the value is passed on.",
    before: "fn new(name: String) -> User { User { name } }",
    after: "fn new(name: String) -> User { User { name: Default::default() } }",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let is_among =
        |all: &syn::punctuated::Punctuated<Expr, _>| all.iter().any(|it| std::ptr::eq(it, expr));
    let is_a_part = match site.parent()? {
        Node::Field(_) => true,
        Node::Expr(Expr::Call(call)) => is_among(&call.args),
        Node::Expr(Expr::MethodCall(call)) => is_among(&call.args),
        _ => false,
    };
    if !is_a_part || site.function().is_none() || site.is_type_level() {
        return None;
    }
    let what = |new: &str| format!("replace {} with {new}", site.brief(expr));
    if let Some(Lit::Bool(flag)) = as_literal(expr) {
        let other = (!flag.value).to_string();
        return Some(
            site.replace(&what(&other), site.span(expr), &other)
                .with_form(Form::Literal),
        );
    }
    let default = "Default::default()";
    carries_a_value(site, expr).then(|| site.rewrite(expr, &what(default), default))
}

/// It is no literal, closure or reference, and does not look like a default already.
fn carries_a_value(site: &Site, expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) => !["None", "PhantomData"]
            .iter()
            .any(|it| site.text(expr).ends_with(it)),
        Expr::Call(call) if call.args.is_empty() => {
            !is_one_of(&called(expr), "new default empty zero")
        }
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Field(_) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn what_may_be_a_default_stays() {
        check(
            &OPERATOR,
            "A { b: None, c: Vec::new(), d: 0, e: false }",
            &["A { b: None, c: Vec::new(), d: 0, e: true }"],
        );
        check(&OPERATOR, "a.b(&c, |d| d)", &[]);
    }
}
