//! Patches that several semantic operators make.
//!
//! Where a syntactic family makes the same patch, these give the same edits and form, so the two merge.

use super::{binary_operator, unary_operator};
use crate::faults::clues::condition_around;
use crate::faults::operator::Proposal;
use crate::faults::site::Site;
use crate::model::Form;
use crate::syntax::last_ident;
use syn::Expr;

/// Gives a boolean expression a fixed value.
pub fn force_check(site: &Site, check: &Expr, value: bool) -> Proposal {
    let what = format!("replace {} with {value}", site.brief(check));
    let Some((condition, is_negated)) = condition_around(site, check) else {
        return site.rewrite(check, &what, &value.to_string());
    };
    site.force(&what, site.span(condition), value != is_negated)
}

pub fn drop_minus(site: &Site, expr: &Expr) -> Option<Proposal> {
    let proposal = unary_operator::propose(site, expr)?;
    let name = site.name(format_args!("drop the sign of {}", site.brief(expr)));
    Some(Proposal { name, ..proposal })
}

pub fn swap_operator(site: &Site, expr: &Expr, symbol: &str) -> Option<Proposal> {
    let mut swaps = binary_operator::propose(site, expr).into_iter();
    swaps.find(|swap| matches!(swap.form, Form::Operator { to, .. } if to == symbol))
}

/// Swaps a method's or a function's name for the other of its pair.
pub fn swap_name(site: &Site, expr: &Expr, pairs: &[[&str; 2]]) -> Option<Proposal> {
    let is_called =
        matches!(site.parent_expr(), Some(Expr::Call(it)) if std::ptr::eq(&*it.func, expr));
    let name = match expr {
        Expr::MethodCall(call) => &call.method,
        Expr::Path(it) if is_called || it.path.segments.len() > 1 => last_ident(&it.path)?,
        _ => return None,
    };
    let mut both_ways = pairs
        .iter()
        .flat_map(|&[one, other]| [(one, other), (other, one)]);
    let (from, to) = both_ways.find(|(from, _)| name == from)?;
    let owner = match expr {
        Expr::MethodCall(call) => site.declared.type_of(&call.receiver).map(|it| it.name),
        Expr::Path(it) if it.path.get_ident().is_some() => Some(String::new()),
        _ => None,
    };
    let declares = |name| owner.is_some() && site.declared.has_function(owner.as_deref(), name);
    let is_bare = owner.as_deref() == Some("") && matches!(expr, Expr::Path(_));
    if (is_bare || declares(from)) && !declares(to) {
        return None;
    }
    let what = format!("replace {from} with {to}");
    Some(site.replace(&what, site.span(name), to))
}
