use crate::faults::clues::called;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::{Node, Site};
use crate::model::{Form, Span};
use syn::{Expr, Stmt};

pub const OPERATOR: Operator = Operator {
    name: "ignored-error",
    about: "Makes a `?` go on in spite of an error or a `None`, with the default where a value is needed. \
            If this survives, no test makes that step fail, or none checks that the failure is passed on.",
    before: "let port = text.parse()?;",
    after: "let port = text.parse().unwrap_or_default();",
    propose: Propose::Expr(propose),
};

fn propose(site: &Site, expr: &Expr) -> Option<Proposal> {
    let Expr::Try(tried) = expr else {
        return None;
    };
    // Only the `?` gives such a value its type.
    if called(&tried.expr) == "Err" || site.text(&tried.expr) == "None" || !tried.attrs.is_empty() {
        return None;
    }
    let (operand, mark) = (
        site.span(&tried.expr),
        site.span(&tried.question_token.span),
    );
    let is_statement = matches!(site.parent(), Some(Node::Stmt(Stmt::Expr(_, Some(_)))));
    let edits = match is_statement {
        true => vec![
            site.edit(Span::at(operand.start), "let _ = "),
            site.edit(mark, ""),
        ],
        false => vec![site.edit(mark, ".unwrap_or_default()")],
    };
    let what = format!("ignore the error of {}", site.brief(&tried.expr));
    let form = Form::Try {
        operand,
        is_statement,
    };
    Some(site.proposal(&what, mark, edits).with_form(form))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn a_statement_needs_no_default() {
        check(
            &OPERATOR,
            "a()?.b()?; Err(c)?;",
            &[
                "let _ = a()?.b(); Err(c)?;",
                "a().unwrap_or_default().b()?; Err(c)?;",
            ],
        );
    }
}
