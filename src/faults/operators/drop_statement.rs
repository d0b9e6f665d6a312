use crate::faults::macros;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::precedence::Precedence;
use crate::faults::site::Site;
use syn::{Expr, Pat, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "drop-statement",
    about: "Drops a call or an assignment that stands as a statement. \
            If this survives, no test checks its effect.",
    before: "names.sort(); names",
    after: "names",
    propose: Propose::Stmt(propose),
};

fn propose(site: &Site, stmt: &Stmt) -> Vec<Proposal> {
    let code = match stmt {
        Stmt::Expr(expr, semicolon)
            if is_assignment(expr) || semicolon.is_some() && is_call(expr) =>
        {
            site.brief(expr)
        }
        Stmt::Macro(call) if call.semi_token.is_some() && macros::is_for_effect(&call.mac) => {
            site.brief(&call.mac)
        }
        Stmt::Local(syn::Local {
            pat: Pat::Wild(_),
            init: Some(init),
            ..
        }) if is_call(&init.expr) => site.brief(&init.expr),
        _ => return Vec::new(),
    };
    let what = format!("delete statement {code}");
    vec![site.replace(&what, site.span(stmt), "")]
}

fn is_assignment(expr: &Expr) -> bool {
    Precedence::of(expr) == Precedence::Assign
}

fn is_call(expr: &Expr) -> bool {
    match expr {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Await(_) => true,
        Expr::Macro(call) => macros::is_for_effect(&call.mac),
        Expr::Try(tried) => is_call(&tried.expr),
        Expr::Unsafe(block) => {
            matches!(&block.block.stmts[..], [Stmt::Expr(only, None)] if is_call(only))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn calls_and_assignments_go_with_their_attributes() {
        check(&OPERATOR, "#[cfg(unix)] a.b()?; c", &["c"]);
        check(&OPERATOR, "a = 1; b += 2", &["b += 2", "a = 1;"]);
        check(&OPERATOR, r#"write!(out, "x")?; c"#, &["c"]);
        check(&OPERATOR, "assert!(a); c", &["c"]);
        check(&OPERATOR, "let _ = send(); c", &["c"]);
    }

    #[test]
    fn values_bindings_and_exits_stay() {
        check(
            &OPERATOR,
            "let a = b(); declare!(c); unreachable!(); return d(); e()",
            &[],
        );
    }
}
