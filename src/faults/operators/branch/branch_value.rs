use super::results::{guessed_result, plain_result};
use crate::faults::clues::{PatternNames, index_of_arm, mentions, neighbours};
use crate::faults::flow::Next;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::print::brief;
use crate::faults::site::{Node, Site};
use crate::model::Form;
use crate::syntax::branches::Body;
use crate::syntax::{has_let, panics};
use quote::ToTokens;
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "branch-value",
    about: "Gives a plain value, or what a neighbour gives, in place of a match arm or the `else` of an `if let` \
            that has no other fault. Where no value is sure to fit, it also makes the branch panic. \
            If this survives, no test checks that case.",
    before: "fn label(user: Option<User>) -> String { match user { Some(user) => user.name, None => guest(), } }",
    after: r#"fn label(user: Option<User>) -> String { match user { Some(user) => user.name, None => "xyzzy".into(), } }"#,
    propose: Propose::Several(propose),
};

/// Other spellings of `Default::default()`.
const DEFAULTS: [&str; 7] = [
    "None",
    "false",
    "0",
    "\"\"",
    "vec![]",
    "Vec::new()",
    "String::new()",
];

fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let (case, arm) = match (site.parent(), expr) {
        _ if Body::of(expr).is_vacant() => return Vec::new(),
        (Some(Node::Arm(arm)), _) if std::ptr::eq(expr, &*arm.body) => {
            (format!("arm {}", site.brief(&arm.pat)), Some(arm))
        }
        (Some(Node::Expr(Expr::If(branch))), Expr::Block(_)) if has_let(&branch.cond) => {
            (format!("the else of if {}", site.brief(&branch.cond)), None)
        }
        _ => return Vec::new(),
    };
    let body = site.span(expr);
    let replace = |code: String| {
        let what = format!("replace {case} with {}", brief(&code));
        let is_bare = arm.is_some_and(|it| it.comma.is_some()) || code == "{}";
        let code = if is_bare {
            code
        } else {
            format!("{{ {code} }}")
        };
        site.replace(&what, body, &code)
            .with_form(Form::Branch { body })
    };
    replacements(site, expr, arm)
        .into_iter()
        .map(replace)
        .collect()
}

fn replacements(site: &Site, expr: &Expr, arm: Option<&syn::Arm>) -> Vec<String> {
    let (flow, last) = (site.flow(Node::Expr(expr)), last_value(expr));
    let returned = match last {
        Expr::Return(exit) => exit.expr.as_deref(),
        _ => None,
    };
    let old = site.text(returned.unwrap_or(last));
    let is_result = flow.next == Next::Caller;
    let plain = match (flow.takes_unit, is_result) {
        (true, _) => Some("{}".to_owned()),
        (false, true) => plain_result(site, old),
        (false, false) => (returned.and(plain_result(site, old))).map(|it| format!("return {it}")),
    };
    let borrowed = || Some(site.text(&neighbour(site, arm?)?.body).to_owned());
    if let Some(sure) = plain.or_else(borrowed) {
        return vec![sure];
    }
    let guess = match is_result {
        true => guessed_result(site, old),
        false => (!DEFAULTS.contains(&old)).then(|| "Default::default()".to_owned()),
    };
    let gives_up = matches!(last, Expr::Macro(it) if panics(&it.mac));
    guess
        .into_iter()
        .chain((!gives_up).then(|| "unreachable!()".to_owned()))
        .collect()
}

fn last_value(mut expr: &Expr) -> &Expr {
    while let Body::Block(block) = Body::of(expr)
        && let Some(Stmt::Expr(last, _)) = block.stmts.last()
    {
        expr = last;
    }
    expr
}

/// A near arm that does something else, and uses no name that either pattern binds.
fn neighbour<'a>(site: &Site<'a>, arm: &syn::Arm) -> Option<&'a syn::Arm> {
    let Node::Expr(Expr::Match(choice)) = *site.parents.iter().nth_back(1)? else {
        return None;
    };
    let own = PatternNames::of(arm).bound;
    neighbours(&choice.arms, index_of_arm(choice, arm)).find(|other| {
        let theirs = PatternNames::of(other).bound;
        let is_used = |name: &String| mentions(other.body.to_token_stream(), name);
        let is_value = !matches!(last_value(&other.body), Expr::Macro(_));
        is_value
            && other.attrs.is_empty()
            && other.body != arm.body
            && !theirs.iter().chain(&own).any(is_used)
    })
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::{check, discovered};

    #[test]
    fn the_value_fits_what_becomes_of_it() {
        check(
            &OPERATOR,
            "match a { A => b(), B => {} }",
            &["match a { A => {}, B => {} }"],
        );
        check(
            &OPERATOR,
            "let a = match b { A(c) => c, B => d() }; e(a)",
            &[
                "let a = match b { A(c) => d(), B => d() }; e(a)",
                "let a = match b { A(c) => c, B => { Default::default() } }; e(a)",
                "let a = match b { A(c) => c, B => { unreachable!() } }; e(a)",
            ],
        );
    }

    #[test]
    fn a_default_is_not_put_in_place_of_one() {
        check(
            &OPERATOR,
            "let a = match b { _ => None, }; e(a)",
            &["let a = match b { _ => unreachable!(), }; e(a)"],
        );
    }

    #[test]
    fn a_branch_with_another_fault_gets_none() {
        let faults = discovered("fn f(a: A) -> u8 { match a { A(n) => n + n, b => g(b) } }");
        let own = faults.iter().filter(|it| it.operator == OPERATOR.name);
        assert_eq!(
            Vec::from_iter(own.map(|it| &*it.name)),
            ["replace arm b with 1 in f"]
        );
    }
}
