use crate::faults::integers;
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::precedence::Precedence;
use crate::faults::site::Site;
use crate::model::Span;
use crate::syntax::{last_name, unparenthesised};
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "range-end",
    about: "Makes a range end one later or one sooner. \
            If this survives, no test needs the last value, or minds one more.",
    before: "for day in first..=last {}",
    after: "for day in first..=last - 1 {}",
    propose: Propose::Several(propose),
};

// Swapping `..` and `..=` would change the range's type, which often does not compile.
fn propose(site: &Site, expr: &Expr) -> Vec<Proposal> {
    let Expr::Range(syn::ExprRange { end: Some(end), .. }) = expr else {
        return Vec::new();
    };
    if is_moved_elsewhere(end) || site.is_type_level() {
        return Vec::new();
    }
    let (span, code) = (site.span(end), site.brief(end));
    let step = |step: &str| {
        let mut edits = Vec::new();
        if !Precedence::of(end).fits_left_of(Precedence::Sum) {
            edits.extend(site.parenthesise(span));
        }
        edits.push(site.edit(Span::at(span.end), step));
        let what = format!("replace range end {code} with {code}{step}");
        site.proposal(&what, span, edits)
    };
    vec![step(" + 1"), step(" - 1")]
}

/// Literals and constants have operators of their own.
fn is_moved_elsewhere(end: &Expr) -> bool {
    match unparenthesised(end) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => matches!(*unary.expr, Expr::Lit(_)),
        Expr::Path(name) => !last_name(&name.path).contains(char::is_lowercase),
        sum @ Expr::Binary(binary) if Precedence::of(sum) == Precedence::Sum => {
            integers::literal(&binary.right).is_some()
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn the_whole_end_moves() {
        check(&OPERATOR, "a[..n]", &["a[..n + 1]", "a[..n - 1]"]);
        check(
            &OPERATOR,
            "a..b << c",
            &["a..(b << c) + 1", "a..(b << c) - 1"],
        );
    }

    #[test]
    fn open_and_literal_ends_stay() {
        check(&OPERATOR, "g(a.., ..9, 'a'..='z', ..n + 1, ..MAX)", &[]);
    }
}
