use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::Site;
use crate::model::{Edit, Form, Span};
use crate::syntax::branches::Body;
use crate::syntax::has_let;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "never-matches",
    about: "Makes an `if let` or a `while let` act as if its pattern never matched. \
            If this survives, no test needs what its block does.",
    before: "if let Some(nick) = nick { name = nick; }",
    after: "if let Some(nick) = nick {}",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let (keyword, condition, block) = match expr {
        Expr::If(branch) => ("if", &*branch.cond, &branch.then_branch),
        Expr::While(repeat) => ("while", &*repeat.cond, &repeat.body),
        _ => return None,
    };
    let body = site.span(block);
    let edits = match expr {
        _ if !has_let(condition) || Body::Block(block).is_vacant() => return None,
        Expr::If(branch) if branch.else_branch.is_some() => take_the_else(site, expr, branch),
        Expr::If(_) => vec![site.edit(body, "{}")],
        _ => vec![site.edit(body, "{ break }")],
    };
    let what = format!("never match {keyword} {}", site.brief(condition));
    let proposal = site.proposal(&what, site.span(condition), edits);
    Some(proposal.with_form(Form::Branch { body }))
}

/// Before edition 2024 nothing can follow a `let` in a condition, and an `if let` is a `match` in all but name.
fn take_the_else(site: &Site, whole: &Expr, branch: &syn::ExprIf) -> Vec<Edit> {
    let end = Span::at(site.span(&branch.cond).end);
    let (Expr::Let(test), Some((keyword, _)), ..2024) =
        (&*branch.cond, &branch.else_branch, site.file.edition)
    else {
        return vec![site.edit(end, " && false")];
    };
    let follows_an_else = matches!(site.parent_expr(), Some(Expr::If(outer))
        if outer.else_branch.iter().any(|(_, it)| std::ptr::eq(&**it, whole)));
    let (open, close) = match follows_an_else {
        true => ("{ match ", " } }"),
        false => ("match ", " }"),
    };
    let head = Span::new(
        site.span(&branch.if_token.span).start,
        site.span(&test.expr).start,
    );
    vec![
        site.edit(head, open),
        site.edit(end, &format!(" {{ {} if false =>", site.text(&test.pat))),
        site.edit(site.span(&keyword.span), "_ =>"),
        site.edit(Span::at(site.span(whole).end), close),
    ]
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::{check, check_in_edition};

    #[test]
    fn what_is_matched_is_still_evaluated() {
        check(
            &OPERATOR,
            "while let A(a) = b() { c(a) }",
            &["while let A(a) = b() { break }"],
        );
        check(
            &OPERATOR,
            "if let A = b() { c } else { d }",
            &["if let A = b() && false { c } else { d }"],
        );
        check(&OPERATOR, "if a { b } if let A = c {}", &[]);
    }

    #[test]
    fn an_older_edition_takes_the_else_through_a_match() {
        check_in_edition(
            2021,
            &OPERATOR,
            "if a { b } else if let A(c) = d { c } else if e { f } else { g }",
            &["if a { b } else { match d { A(c) if false => { c } _ => if e { f } else { g } } }"],
        );
    }
}
