//! Small questions about single nodes of a syn tree.

use syn::{Expr, Lit, Pat, UnOp};

/// An expression without the parentheses around it.
pub fn unparenthesised(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

/// An arm's own pattern, and the expression after its `if`.
pub fn split_guard(arm: &syn::Arm) -> (&Pat, Option<&Expr>) {
    match &arm.pat {
        Pat::Guard(guarded) => (&guarded.pat, Some(&guarded.guard)),
        pattern => (pattern, None),
    }
}

/// Whether a condition binds names, so that its branch cannot do without it.
pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(both) => has_let(&both.right) || has_let(&both.left),
        _ => false,
    }
}

/// The last name in a path.
pub fn last_ident(path: &syn::Path) -> Option<&syn::Ident> {
    path.segments.last().map(|segment| &segment.ident)
}

/// The name of the function or method that an expression calls.
pub fn callee(expr: &Expr) -> Option<&syn::Ident> {
    match expr {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => last_ident(&function.path),
            _ => None,
        },
        _ => None,
    }
}

pub fn last_name(path: &syn::Path) -> String {
    last_ident(path).map_or_else(String::new, ToString::to_string)
}

pub fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.to_string(),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

pub fn is_float_zero(expr: &Expr) -> bool {
    match as_literal(expr) {
        Some(Lit::Float(float)) => float.base10_parse::<f64>().is_ok_and(|it| it == 0.0),
        Some(Lit::Int(whole)) => whole.suffix().starts_with('f') && whole.base10_digits() == "0",
        _ => false,
    }
}

pub fn is_negative_zero(expr: &Expr) -> bool {
    negated(expr).is_some_and(is_float_zero)
}

/// `x` in `-x`.
pub fn negated(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(&unary.expr),
        _ => None,
    }
}

pub fn path_ends_with(path: &syn::Path, name: &str) -> bool {
    last_ident(path).is_some_and(|last| last == name)
}

/// The span of a block with its braces.
pub fn braces(block: &syn::Block) -> proc_macro2::Span {
    block.brace_token.span.join()
}

pub fn as_literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Lit(literal) => Some(&literal.lit),
        _ => None,
    }
}

pub fn string_literal(expr: &Expr) -> Option<String> {
    match as_literal(expr)? {
        Lit::Str(text) => Some(text.value()),
        _ => None,
    }
}

/// `x` in `!x`.
pub fn inverted(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => Some(&unary.expr),
        _ => None,
    }
}

/// The block after `else`, unless that is another `if`.
pub fn else_block(branch: &syn::ExprIf) -> Option<&syn::Block> {
    match &*branch.else_branch.as_ref()?.1 {
        Expr::Block(otherwise) => Some(&otherwise.block),
        _ => None,
    }
}

/// `x` in `x: u8`.
pub fn untyped(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Type(typed) => &typed.pat,
        _ => pattern,
    }
}

/// `f64` in `f64::NAN`.
pub fn owner_name(path: &syn::Path) -> Option<String> {
    Some(path.segments.iter().nth_back(1)?.ident.to_string())
}

pub fn trait_path(bound: &syn::TypeParamBound) -> Option<&syn::Path> {
    match bound {
        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    }
}

/// Those of a path's last name.
pub fn generic_arguments(path: &syn::Path) -> Vec<&syn::GenericArgument> {
    match path.segments.last().map(|segment| &segment.arguments) {
        Some(syn::PathArguments::AngleBracketed(generic)) => generic.args.iter().collect(),
        _ => Vec::new(),
    }
}
