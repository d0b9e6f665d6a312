//! What an operator is, and what it gives back.

use super::clues::effect;
use super::site::{Function, Node, Site};
use crate::model::{Edit, Form, Span};

/// One way to break code, with the explanation that the manual and `explain` show.
pub struct Operator {
    pub name: &'static str,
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
    Expr(fn(&Site, &syn::Expr) -> Option<Proposal>),
    /// An expression, for an operator that may make several faults of one.
    Several(fn(&Site, &syn::Expr) -> Vec<Proposal>),
    /// What a statement does for its effect alone. The statement is skipped if the answer is yes.
    Skip(fn(&Site, &syn::Expr) -> bool),
    Stmt(fn(&Site, &syn::Stmt) -> Vec<Proposal>),
    Match(fn(&Site, &syn::ExprMatch) -> Vec<Proposal>),
    Function(fn(&Site, &Function) -> Vec<Proposal>),
    /// Every node, for an operator that looks at several kinds.
    Any(fn(&Site, Node) -> Vec<Proposal>),
}

/// Anything that the walk offers nodes to: an operator, or a user's pattern.
pub(super) trait Proposer {
    fn name(&self) -> &str;
    fn propose(&self, site: &Site, node: Node) -> Vec<Proposal>;
}

impl Proposer for Operator {
    fn name(&self) -> &str {
        self.name
    }

    fn propose(&self, site: &Site, node: Node) -> Vec<Proposal> {
        match (&self.propose, node) {
            (Propose::Expr(propose), Node::Expr(expr)) => Vec::from_iter(propose(site, expr)),
            (Propose::Several(propose), Node::Expr(expr)) => propose(site, expr),
            (Propose::Skip(is_meant), Node::Stmt(stmt)) => {
                Vec::from_iter(site.skip(stmt, *is_meant))
            }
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

impl Proposal {
    pub(super) fn with_form(self, form: Form) -> Proposal {
        Proposal { form, ..self }
    }
}

impl Site<'_> {
    /// A proposal of edits that a report shows at `span`, named by [`Site::name`].
    pub(super) fn proposal(&self, what: &str, span: Span, edits: Vec<Edit>) -> Proposal {
        Proposal {
            name: self.name(what),
            span,
            edits,
            form: Form::Other,
        }
    }

    pub(super) fn replace(&self, what: &str, span: Span, replacement: &str) -> Proposal {
        self.proposal(what, span, vec![self.edit(span, replacement)])
    }

    /// A proposal that a whole condition have a fixed value.
    pub(super) fn force(&self, what: &str, span: Span, value: bool) -> Proposal {
        let form = Form::Condition { span, value };
        self.replace(what, span, &value.to_string()).with_form(form)
    }

    /// A proposal to leave out a statement, if it stands for an effect of the kind that is meant.
    pub(super) fn skip(
        &self,
        stmt: &syn::Stmt,
        is_meant: fn(&Site, &syn::Expr) -> bool,
    ) -> Option<Proposal> {
        effect(self, stmt).filter(|it| is_meant(self, it))?;
        let what = format!("skip {}", self.brief(stmt).trim_end_matches(';'));
        Some(self.replace(&what, self.span(stmt), ""))
    }
}
