//! What becomes of a node's value, and what runs after it.

use super::site::{Node, Site};
use syn::{Expr, ReturnType, Stmt, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flow {
    /// A `()` would do in its place, as far as the syntax tells.
    pub takes_unit: bool,
    pub next: Next,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    MoreCode,
    /// The innermost loop starts again.
    Loop,
    /// The function returns.
    Caller,
    /// Nothing may, since it ends the `else` of a `let`.
    Nothing,
}

impl<'a> Site<'a> {
    /// Of the offered node.
    pub fn flow(&self, node: Node<'a>) -> Flow {
        let (mut inner, mut takes_unit) = (node, false);
        for (depth, &parent) in self.parents.iter().rev().enumerate() {
            let ends = |takes_unit, next| Flow { takes_unit, next };
            match (parent, inner) {
                (Node::Stmt(Stmt::Expr(_, semicolon)), _) => takes_unit |= semicolon.is_some(),
                (Node::Stmt(Stmt::Local(local)), Node::Expr(part))
                    if local.init.iter().all(|it| !std::ptr::eq(&*it.expr, part)) =>
                {
                    return ends(false, Next::Nothing);
                }
                (Node::Block(block), Node::Stmt(stmt)) => {
                    if !block.stmts.last().is_some_and(|it| std::ptr::eq(it, stmt)) {
                        return ends(true, Next::MoreCode);
                    }
                }
                (Node::Expr(Expr::If(branch)), Node::Block(_)) => {
                    takes_unit |= branch.else_branch.is_none();
                }
                (Node::Expr(Expr::If(branch)), Node::Expr(part))
                    if !std::ptr::eq(part, &*branch.cond) => {}
                (Node::Arm(arm), Node::Expr(part)) if std::ptr::eq(part, &*arm.body) => {}
                (Node::Expr(Expr::Match(_)), Node::Arm(_))
                | (Node::Expr(Expr::Block(_) | Expr::Unsafe(_)), _) => {}
                (Node::Expr(Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)), Node::Block(_)) => {
                    return ends(true, Next::Loop);
                }
                (Node::Function(function), _) => {
                    let is_unit = function.sig.output == ReturnType::Default;
                    return match takes_unit && !is_unit {
                        true => ends(true, Next::MoreCode),
                        false => ends(is_unit, Next::Caller),
                    };
                }
                (Node::Expr(Expr::Return(_)), _) if depth > 0 && !takes_unit => {
                    return ends(
                        false,
                        self.result().map_or(Next::MoreCode, |_| Next::Caller),
                    );
                }
                _ => break,
            }
            inner = parent;
        }
        Flow {
            takes_unit,
            next: Next::MoreCode,
        }
    }

    /// The type that a `return` here gives, if that is written down.
    pub fn result(&self) -> Option<&'a Type> {
        let output = self.parents.iter().rev().find_map(|parent| match *parent {
            Node::Function(function) => Some(Some(&function.sig.output)),
            Node::Expr(Expr::Closure(closure)) => Some(Some(&closure.output)),
            Node::Expr(Expr::Async(_)) => Some(None),
            _ => None,
        });
        match output?? {
            ReturnType::Type(_, written) => Some(written),
            ReturnType::Default => None,
        }
    }
}
