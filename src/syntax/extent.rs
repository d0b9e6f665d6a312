//! The first and last token of a node.
//!
//! `Spanned::span` prints the whole node to find these, which is quadratic over a long expression.

use crate::model::{self, Text};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Stmt};

pub trait Extent {
    /// Counted from the start of the text that was parsed.
    fn extent(&self) -> model::Span;
}

/// Counted from the start of the text that was parsed.
pub fn bytes(span: Span) -> model::Span {
    span.byte_range().into()
}

/// The bytes of a node that [`super::parse`] made from this text, on this thread.
pub fn span_of(text: &Text, node: &impl Extent) -> model::Span {
    span_from(text.code_start(), node)
}

/// The bytes of a node that was parsed from the text after an offset.
pub(super) fn span_from(origin: usize, node: &impl Extent) -> model::Span {
    node.extent().moved(origin)
}

/// Nodes that are small enough to print.
macro_rules! by_printing {
    ($($node:ty),*) => {$(
        impl Extent for $node {
            fn extent(&self) -> model::Span {
                bytes(self.span())
            }
        }
    )*};
}

by_printing!(
    syn::BinOp,
    syn::UnOp,
    syn::RangeLimits,
    syn::Ident,
    syn::Lit,
    syn::Member,
    syn::Path,
    syn::Pat,
    syn::Type,
    syn::Item,
    syn::ImplItem,
    syn::TraitItem,
    syn::Variant
);

impl Extent for Span {
    fn extent(&self) -> model::Span {
        bytes(*self)
    }
}

impl<T: Extent> Extent for Box<T> {
    fn extent(&self) -> model::Span {
        T::extent(self)
    }
}

impl Extent for syn::Block {
    fn extent(&self) -> model::Span {
        bytes(self.brace_token.span.join())
    }
}

impl Extent for syn::Macro {
    fn extent(&self) -> model::Span {
        between(self.path.span(), self.delimiter.span().close())
    }
}

impl Extent for syn::Arm {
    fn extent(&self) -> model::Span {
        let first = outer(&self.attrs).unwrap_or_else(|| self.pat.span());
        let comma = self.comma.map(|comma| comma.span);
        between(first, comma.unwrap_or_else(|| last_token(&self.body)))
    }
}

impl Extent for syn::FieldValue {
    fn extent(&self) -> model::Span {
        let first = outer(&self.attrs).unwrap_or_else(|| self.member.span());
        between(first, last_token(&self.expr))
    }
}

impl Extent for Stmt {
    fn extent(&self) -> model::Span {
        match self {
            Stmt::Local(local) => between(
                outer(&local.attrs).unwrap_or(local.let_token.span),
                local.semi_token.span,
            ),
            Stmt::Item(item) => item.extent(),
            // A lone `;` has no expression to take a place from.
            Stmt::Expr(Expr::Verbatim(nothing), Some(semi)) if nothing.is_empty() => {
                bytes(semi.span)
            }
            Stmt::Expr(expr, Some(semi)) => between(first_token(expr), semi.span),
            Stmt::Expr(expr, None) => expr.extent(),
            Stmt::Macro(call) => {
                let first = outer(&call.attrs).unwrap_or_else(|| call.mac.path.span());
                let close = call.mac.delimiter.span().close();
                between(first, call.semi_token.map_or(close, |semi| semi.span))
            }
        }
    }
}

impl Extent for Expr {
    fn extent(&self) -> model::Span {
        between(first_token(self), last_token(self))
    }
}

fn between(first: Span, last: Span) -> model::Span {
    model::Span::new(bytes(first).start, bytes(last).end)
}

/// The operand that an expression starts with, or the one that has the attributes before it.
pub(super) fn first_operand(mut expr: &Expr) -> &Expr {
    while let Some(operand) = leftmost_operand(expr).filter(|_| attributes(expr).is_empty()) {
        expr = operand;
    }
    expr
}

/// The operand that an expression ends with, at any depth.
pub fn last_operand(mut expr: &Expr) -> &Expr {
    while let Some(operand) = rightmost_operand(expr) {
        expr = operand;
    }
    expr
}

pub(super) fn outer(attributes: &[Attribute]) -> Option<Span> {
    let first = attributes.first()?;
    matches!(first.style, syn::AttrStyle::Outer).then_some(first.pound_token.span)
}

/// syn has no common accessor for these.
pub(super) fn attributes(expr: &Expr) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                $(Expr::$kind(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop
        Group If Index Infer Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference
        Repeat Return Struct Try TryBlock Tuple Unary Unsafe While Yield)
}

/// The expression that another one starts with, if it does not start with a token of its own.
pub fn leftmost_operand(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Assign(expr) => Some(&expr.left),
        Expr::Await(expr) => Some(&expr.base),
        Expr::Binary(expr) => Some(&expr.left),
        Expr::Call(expr) => Some(&expr.func),
        Expr::Cast(expr) => Some(&expr.expr),
        Expr::Field(expr) => Some(&expr.base),
        Expr::Index(expr) => Some(&expr.expr),
        Expr::MethodCall(expr) => Some(&expr.receiver),
        Expr::Range(expr) => expr.start.as_deref(),
        Expr::Try(expr) => Some(&expr.expr),
        _ => None,
    }
}

/// The expression that another one ends with, if it does not end with a token of its own.
fn rightmost_operand(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Assign(expr) => Some(&expr.right),
        Expr::Binary(expr) => Some(&expr.right),
        Expr::Break(expr) => expr.expr.as_deref(),
        Expr::Closure(expr) => Some(&expr.body),
        Expr::If(expr) => expr.else_branch.as_ref().map(|(_, branch)| &**branch),
        Expr::Let(expr) => Some(&expr.expr),
        Expr::Range(expr) => expr.end.as_deref(),
        Expr::RawAddr(expr) => Some(&expr.expr),
        Expr::Reference(expr) => Some(&expr.expr),
        Expr::Return(expr) => expr.expr.as_deref(),
        Expr::Unary(expr) => Some(&expr.expr),
        _ => None,
    }
}

fn first_token(expr: &Expr) -> Span {
    let labelled = |label: &Option<syn::Label>, keyword: Span| {
        label
            .as_ref()
            .map_or(keyword, |label| label.name.apostrophe)
    };
    let expr = first_operand(expr);
    match expr {
        _ if let Some(pound) = outer(attributes(expr)) => pound,
        Expr::Array(expr) => expr.bracket_token.span.open(),
        Expr::Async(expr) => expr.async_token.span,
        Expr::Block(expr) => labelled(&expr.label, expr.block.brace_token.span.open()),
        Expr::ForLoop(expr) => labelled(&expr.label, expr.for_token.span),
        Expr::If(expr) => expr.if_token.span,
        Expr::Let(expr) => expr.let_token.span,
        Expr::Lit(expr) => expr.lit.span(),
        Expr::Loop(expr) => labelled(&expr.label, expr.loop_token.span),
        Expr::Macro(expr) => expr.mac.path.span(),
        Expr::Match(expr) => expr.match_token.span,
        Expr::Paren(expr) => expr.paren_token.span.open(),
        Expr::Reference(expr) => expr.and_token.span,
        Expr::Repeat(expr) => expr.bracket_token.span.open(),
        Expr::Return(expr) => expr.return_token.span,
        Expr::Struct(expr) if expr.qself.is_none() => expr.path.span(),
        Expr::Tuple(expr) => expr.paren_token.span.open(),
        Expr::Unary(expr) => expr.op.span(),
        Expr::Unsafe(expr) => expr.unsafe_token.span,
        Expr::While(expr) => labelled(&expr.label, expr.while_token.span),
        _ => bare_name(expr).unwrap_or_else(|| expr.span()),
    }
}

fn last_token(expr: &Expr) -> Span {
    let expr = last_operand(expr);
    match expr {
        Expr::Array(expr) => expr.bracket_token.span.close(),
        Expr::Async(expr) => expr.block.brace_token.span.close(),
        Expr::Await(expr) => expr.await_token.span,
        Expr::Block(expr) => expr.block.brace_token.span.close(),
        Expr::Call(expr) => expr.paren_token.span.close(),
        Expr::Cast(expr) => expr.ty.span(),
        Expr::Field(expr) => expr.member.span(),
        Expr::ForLoop(expr) => expr.body.brace_token.span.close(),
        Expr::If(expr) => expr.then_branch.brace_token.span.close(),
        Expr::Index(expr) => expr.bracket_token.span.close(),
        Expr::Lit(expr) => expr.lit.span(),
        Expr::Loop(expr) => expr.body.brace_token.span.close(),
        Expr::Macro(expr) => expr.mac.delimiter.span().close(),
        Expr::Match(expr) => expr.brace_token.span.close(),
        Expr::MethodCall(expr) => expr.paren_token.span.close(),
        Expr::Paren(expr) => expr.paren_token.span.close(),
        Expr::Repeat(expr) => expr.bracket_token.span.close(),
        Expr::Struct(expr) => expr.brace_token.span.close(),
        Expr::Try(expr) => expr.question_token.span,
        Expr::Tuple(expr) => expr.paren_token.span.close(),
        Expr::Unsafe(expr) => expr.block.brace_token.span.close(),
        Expr::While(expr) => expr.body.brace_token.span.close(),
        _ => bare_name(expr).unwrap_or_else(|| expr.span()),
    }
}

fn bare_name(expr: &Expr) -> Option<Span> {
    match expr {
        Expr::Path(name) if name.qself.is_none() => name.path.get_ident().map(syn::Ident::span),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use syn::visit::{self, Visit};

    struct Compare(usize);

    impl Compare {
        fn check(&mut self, node: &(impl Extent + Spanned)) {
            let found = node.extent().range();
            assert_eq!(
                found,
                node.span().byte_range(),
                "{:?}",
                node.span().source_text()
            );
            self.0 += 1;
        }
    }

    impl Visit<'_> for Compare {
        fn visit_expr(&mut self, expr: &Expr) {
            self.check(expr);
            visit::visit_expr(self, expr);
        }

        fn visit_stmt(&mut self, stmt: &Stmt) {
            self.check(stmt);
            visit::visit_stmt(self, stmt);
        }
    }

    #[test]
    fn extents_are_those_that_printing_finds() {
        let block = "{ #[a] let x = [1, (2), -3][0] as u8; #[a] x.0.f::<T>()?.await += &mut *y;
            'a: loop { break 'a ..; } 'b: while let A = a..=b { continue; } 'c: { #![a] return }
            for _ in [0; 2] { m![] } if a {} else if b {} else { ::m!{} } fn f() {}
            match (a,) { _ => async move { <T>::f(move |x| S { x, ..y }) } }
            unsafe { const { &raw const a } }; m!(); a = b.. }";
        let mut compare = Compare(0);
        compare.visit_block(&syn::parse_str(block).unwrap());
        assert!(compare.0 > 60);
    }
}
