use crate::faults::flow::Next;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::{Node, Site};
use crate::model::Form;
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "drop-exit",
    about: "Drops an early `return`, `continue` or `break`. Where a value is needed, the default takes its place. \
            If this survives, no test minds that the code after it runs too.",
    before: "if cached { hits += 1; return; } load();",
    after: "if cached { hits += 1; } load();",
    propose: Propose::Any(propose),
};

fn propose(site: &Site, node: Node) -> Vec<Proposal> {
    let (exit, span, nothing) = match (node, site.parent()) {
        (Node::Stmt(stmt @ Stmt::Expr(exit, _)), _) => (exit, site.span(stmt), ""),
        (Node::Expr(exit), Some(Node::Arm(arm))) if std::ptr::eq(exit, &*arm.body) => {
            (exit, site.span(exit), "{}")
        }
        _ => return Vec::new(),
    };
    let goes_to = match exit {
        Expr::Return(_) => Next::Caller,
        Expr::Continue(it) if it.label.is_none() => Next::Loop,
        Expr::Continue(_) | Expr::Break(_) => Next::Nothing,
        _ => return Vec::new(),
    };
    let (flow, code) = (site.flow(node), site.brief(exit));
    let proposal = match flow.takes_unit {
        _ if [goes_to, Next::Nothing].contains(&flow.next) => return Vec::new(),
        true => site.replace(&format!("delete {code}"), span, nothing),
        false => {
            let what = format!("replace {code} with Default::default()");
            site.replace(&what, span, "Default::default()")
        }
    };
    vec![match node {
        Node::Expr(_) => proposal.with_form(Form::Branch { body: span }),
        _ => proposal,
    }]
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn an_arm_goes_on_with_nothing_or_with_a_default() {
        check(
            &OPERATOR,
            "loop { match a { A => break, B => b() } }",
            &["loop { match a { A => {}, B => b() } }"],
        );
        check(
            &OPERATOR,
            "let a = match b { A(a) => a, B => return }; c(a)",
            &["let a = match b { A(a) => a, B => Default::default() }; c(a)"],
        );
    }

    #[test]
    fn an_exit_that_skips_nothing_or_that_must_be_there_stays() {
        check(
            &OPERATOR,
            "for a in b { if a { continue; } } if c { return; }",
            &[],
        );
        check(
            &OPERATOR,
            "fn f() -> u8 { if a { return 1; } else { return 2; } }",
            &[],
        );
        check(&OPERATOR, "let A(a) = b else { return; }; c(a)", &[]);
    }
}
