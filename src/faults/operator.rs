//! What an operator is, and what it gives back.

use super::site::{Function, Node, Site};
use crate::model::{Edit, Form, Span};

/// One way to break code, with the explanation that the manual and `explain` show.
pub struct Operator {
    pub name: &'static str,
    pub family: &'static str,
    /// What it does, and what it means if the fault survives.
    pub about: &'static str,
    /// Whole items, or statements of a function's body. A test runs the example.
    pub before: &'static str,
    /// One of the things that `before` becomes.
    pub after: &'static str,
    pub(super) propose: Propose,
}

/// The kind of node that an operator is offered.
pub(super) enum Propose {
    Expr(fn(&Site, &syn::Expr) -> Vec<Proposal>),
    Stmt(fn(&Site, &syn::Stmt) -> Vec<Proposal>),
    Match(fn(&Site, &syn::ExprMatch) -> Vec<Proposal>),
    Function(fn(&Site, &Function) -> Vec<Proposal>),
    /// Every node, for an operator that looks at several kinds.
    Any(fn(&Site, Node) -> Vec<Proposal>),
}

/// Anything that the walk offers nodes to: an operator, or a user's pattern.
pub(super) trait Proposer {
    fn family(&self) -> &str;
    fn name(&self) -> &str;
    fn propose(&self, site: &Site, node: Node) -> Vec<Proposal>;
}

impl Proposer for Operator {
    fn family(&self) -> &str {
        self.family
    }

    fn name(&self) -> &str {
        self.name
    }

    fn propose(&self, site: &Site, node: Node) -> Vec<Proposal> {
        match (&self.propose, node) {
            (Propose::Expr(propose), Node::Expr(expr)) => propose(site, expr),
            (Propose::Stmt(propose), Node::Stmt(stmt)) => propose(site, stmt),
            (Propose::Match(propose), Node::Expr(syn::Expr::Match(expr))) => propose(site, expr),
            (Propose::Function(propose), Node::Function(function)) => propose(site, &function),
            (Propose::Any(propose), _) => propose(site, node),
            _ => Vec::new(),
        }
    }
}

/// A fault as an operator sees it. Discovery adds its id, its exclusion and the rest.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub name: String,
    /// What a report points at.
    pub span: Span,
    /// In any order, but never overlapping. Insertions at one offset keep their order.
    pub edits: Vec<Edit>,
    pub form: Form,
}

impl Site<'_> {
    /// A proposal that a whole condition have a fixed value.
    pub(super) fn force(&self, what: &str, span: Span, value: bool) -> Proposal {
        self.replace(
            what,
            span,
            &value.to_string(),
            Form::Condition { span, value },
        )
    }

    /// A proposal of one edit, named by [`Site::name`].
    pub(super) fn replace(
        &self,
        what: &str,
        span: Span,
        replacement: &str,
        form: Form,
    ) -> Proposal {
        Proposal {
            name: self.name(what),
            span,
            edits: vec![self.edit(span, replacement)],
            form,
        }
    }
}
