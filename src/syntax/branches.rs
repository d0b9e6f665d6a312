//! The branches that an expression holds directly.

use super::nodes::{else_block, has_let, path_ends_with, split_guard};
use crate::model::BranchKind;
use syn::{Expr, Stmt};

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Block(&'a syn::Block),
    /// An arm's, with no braces.
    Bare(&'a Expr),
}

pub struct Way<'a> {
    pub kind: BranchKind,
    pub body: Body<'a>,
    pub arm: Option<&'a syn::Arm>,
    /// The condition that decides on it, and the value that keeps control out.
    pub closed_by: Option<(&'a Expr, bool)>,
}

impl<'a> Way<'a> {
    pub fn of_block(kind: BranchKind, block: &'a syn::Block) -> Way<'a> {
        Way {
            kind,
            body: Body::Block(block),
            arm: None,
            closed_by: None,
        }
    }

    fn under(self, condition: &'a Expr, value: bool) -> Way<'a> {
        let closed_by = (!has_let(condition)).then_some((condition, value));
        Way { closed_by, ..self }
    }
}

impl<'a> Body<'a> {
    pub fn of(expression: &'a Expr) -> Body<'a> {
        match expression {
            Expr::Block(it) if it.label.is_none() && it.attrs.is_empty() => Body::Block(&it.block),
            _ => Body::Bare(expression),
        }
    }

    /// It does nothing, or only says that it cannot be entered.
    pub fn is_vacant(self) -> bool {
        let is_vacant = |expression: &Expr| match expression {
            Expr::Tuple(unit) => unit.elems.is_empty(),
            Expr::Macro(call) => is_unreachable(&call.mac),
            _ => false,
        };
        match self {
            Body::Bare(expression) => is_vacant(expression),
            Body::Block(block) => block.stmts.iter().all(|statement| match statement {
                Stmt::Item(_) => true,
                Stmt::Expr(expression, _) => is_vacant(expression),
                Stmt::Macro(call) => is_unreachable(&call.mac),
                Stmt::Local(_) => false,
            }),
        }
    }
}

fn is_unreachable(call: &syn::Macro) -> bool {
    path_ends_with(&call.path, "unreachable")
}

pub fn ways(expression: &Expr) -> Vec<Way<'_>> {
    use BranchKind::{Arm, Closure, Else, If, Loop};
    match expression {
        Expr::If(choice) => {
            let then = Way::of_block(If, &choice.then_branch).under(&choice.cond, false);
            let other = else_block(choice).map(|it| Way::of_block(Else, it));
            let other = other.map(|it| it.under(&choice.cond, true));
            std::iter::once(then).chain(other).collect()
        }
        Expr::Match(choice) => Vec::from_iter(choice.arms.iter().map(|arm| Way {
            kind: Arm,
            body: Body::of(&arm.body),
            arm: Some(arm),
            closed_by: split_guard(arm).1.map(|guard| (guard, false)),
        })),
        Expr::While(it) => vec![Way::of_block(Loop, &it.body).under(&it.cond, false)],
        Expr::ForLoop(syn::ExprForLoop { body, .. }) | Expr::Loop(syn::ExprLoop { body, .. }) => {
            vec![Way::of_block(Loop, body)]
        }
        Expr::Closure(it) if let Body::Block(block) = Body::of(&it.body) => {
            vec![Way::of_block(Closure, block)]
        }
        Expr::Async(it) => vec![Way::of_block(Closure, &it.block)],
        _ => Vec::new(),
    }
}

/// The block after the `else` of a `let`.
pub fn let_else(local: &syn::Local) -> Option<&syn::Block> {
    match &*local.init.as_ref()?.diverge.as_ref()?.1 {
        Expr::Block(otherwise) => Some(&otherwise.block),
        _ => None,
    }
}
