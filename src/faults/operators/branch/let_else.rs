use super::results::plain_result;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::model::Form;
use crate::syntax::branches::let_else;
use crate::syntax::panics;
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "let-else",
    about: "Makes the `else` of a `let` return another plain value, or panic where there is none. \
            If this survives, no test checks what happens when the pattern does not match.",
    before: "fn age(name: &str) -> u8 { let Some(user) = find(name) else { return 0 }; user.age }",
    after: "fn age(name: &str) -> u8 { let Some(user) = find(name) else { return 1 }; user.age }",
    propose: Propose::Stmt(propose),
};

fn propose(site: &Site, stmt: &Stmt) -> Vec<Proposal> {
    Vec::from_iter(replacement(site, stmt))
}

fn replacement(site: &Site, stmt: &Stmt) -> Option<Proposal> {
    let Stmt::Local(local) = stmt else {
        return None;
    };
    let block = let_else(local)?;
    let value = match block.stmts.last()? {
        Stmt::Macro(syn::StmtMacro { mac, .. })
        | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _)
            if panics(mac) =>
        {
            return None;
        }
        Stmt::Expr(Expr::Break(_) | Expr::Continue(_), _) => None,
        Stmt::Expr(Expr::Return(exit), _) => {
            (exit.expr.as_ref()).and_then(|old| plain_result(site, site.text(old)))
        }
        _ => plain_result(site, ""),
    };
    let code = value.map_or("unreachable!()".to_owned(), |it| format!("return {it}"));
    let (body, pattern) = (site.span(block), site.brief(&local.pat));
    let what = format!("replace the else of let {pattern} with {code}");
    let proposal = site.replace(&what, body, &format!("{{ {code} }}"));
    Some(proposal.with_form(Form::Branch { body }))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn an_else_with_no_plain_value_panics_unless_it_did() {
        check(
            &OPERATOR,
            "loop { let A(a) = b else { continue }; }",
            &["loop { let A(a) = b else { unreachable!() }; }"],
        );
        check(&OPERATOR, "let A(a) = b else { panic!() }; let c = d;", &[]);
    }

    #[test]
    fn a_closure_does_not_return_what_its_function_does() {
        check(
            &OPERATOR,
            "fn f() -> bool { g(|| { let A = b else { return 2 }; 3 }) }",
            &["fn f() -> bool { g(|| { let A = b else { unreachable!() }; 3 }) }"],
        );
    }
}
