//! Shapes of code that several families look for.

use super::{Type, called, has_word, is_one_of};
use crate::faults::site::{Node, Site};
use crate::syntax::{has_let, unparenthesised};
use syn::{BinOp, Expr, Stmt, UnOp};

/// Whether the enclosing function's own name has one of the words.
pub fn in_function_with(site: &Site, list: &str) -> bool {
    has_word(&site.function_name(), list)
}

/// Whether an expression is plainly a new iterator.
pub fn is_iterator(expr: &Expr) -> bool {
    const SOURCES: &str = "iter iter_mut into_iter keys values values_mut into_keys into_values drain chars \
                           char_indices bytes lines split split_whitespace windows chunks range range_mut \
                           enumerate rev filter_map flat_map skip skip_while take_while step_by chain";
    // `Option` has these too.
    const ADAPTERS: &str = "map filter copied cloned flatten zip take inspect";
    match unparenthesised(expr) {
        Expr::Range(range) => range.start.is_some(),
        whole @ Expr::MethodCall(call) => {
            let name = called(whole);
            is_one_of(&name, SOURCES) || is_one_of(&name, ADAPTERS) && is_iterator(&call.receiver)
        }
        _ => false,
    }
}

/// Whether an expression can be evaluated twice: a name, or a field of one.
pub fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) => true,
        Expr::Field(field) => is_place(&field.base),
        Expr::Paren(inner) => is_place(&inner.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_place(&unary.expr),
        _ => false,
    }
}

pub fn is_comparison(op: &BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

/// What a statement does for its effect alone: `x` in `x;`, `x?;`, `x.unwrap();` and `let _ = x;`.
pub fn effect<'a>(site: &Site, stmt: &'a Stmt) -> Option<&'a Expr> {
    let mut expr = match stmt {
        Stmt::Expr(expr, Some(_)) => expr,
        Stmt::Expr(expr, None) if gives_nothing(site, expr) => expr,
        Stmt::Local(local) if matches!(local.pat, syn::Pat::Wild(_)) => &local.init.as_ref()?.expr,
        _ => return None,
    };
    loop {
        expr = match expr {
            Expr::Try(inner) => &inner.expr,
            Expr::Await(inner) => &inner.base,
            Expr::MethodCall(call) if is_one_of(&called(expr), "unwrap expect ok") => {
                &call.receiver
            }
            _ => return Some(expr),
        };
    }
}

/// Whether the last expression of the current block must have the type `()`.
fn gives_nothing(site: &Site, last: &Expr) -> bool {
    match site.parents.iter().nth_back(1) {
        _ if matches!(last, Expr::Assign(_)) => true,
        Some(Node::Function(function)) => function.sig.output == syn::ReturnType::Default,
        Some(Node::Expr(Expr::If(branch))) => branch.else_branch.is_none(),
        Some(Node::Expr(Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))) => true,
        _ => false,
    }
}

/// Whether the offered expression is used for its effect alone.
pub fn is_discarded(site: &Site, expr: &Expr) -> bool {
    let statement = site.parents.iter().rev().find_map(|parent| match parent {
        Node::Stmt(stmt) => Some(*stmt),
        _ => None,
    });
    let is_effect = |stmt| effect(site, stmt).is_some_and(|it| std::ptr::eq(it, expr));
    statement.is_some_and(|stmt| !matches!(stmt, Stmt::Expr(_, None)) && is_effect(stmt))
}

/// The condition that the offered expression is the whole of, and whether a `!` stands between them.
pub fn condition_around<'a>(site: &Site<'a>, expr: &'a Expr) -> Option<(&'a Expr, bool)> {
    let (mut whole, mut is_negated) = (expr, false);
    for parent in site.parents.iter().rev() {
        let condition = match *parent {
            Node::Expr(outer @ Expr::Unary(unary)) if matches!(unary.op, UnOp::Not(_)) => {
                (whole, is_negated) = (outer, !is_negated);
                continue;
            }
            Node::Expr(Expr::If(branch)) => &*branch.cond,
            Node::Expr(Expr::While(repeat)) => &*repeat.cond,
            Node::Arm(arm) => crate::syntax::split_guard(arm).1?,
            _ => return None,
        };
        return (std::ptr::eq(condition, whole) && !has_let(whole)).then_some((whole, is_negated));
    }
    None
}

/// An expression as an operand of any operator, with a `*` if it is known to be a reference.
pub fn value_text(site: &Site, expr: &Expr) -> String {
    let found = site.declared.type_of(expr);
    let star = if found.is_some_and(|it: Type| it.is_reference) {
        "*"
    } else {
        ""
    };
    format!("{star}{}", site.text(expr))
}
