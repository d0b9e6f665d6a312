//! Where the walk stands: what an operator may know about a node's surroundings.

use super::clues::Declarations;
use super::extent::Extent;
use super::integers::Constants;
use super::operator::Proposal;
use super::print;
use crate::model::config::GenerateConfig;
use crate::model::{Edit, Form, SourceFile, Span};
use syn::{Expr, Pat};

/// A node that the walk offers, or has passed through.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a syn::Stmt),
    Function(Function<'a>),
    Block,
    Arm(&'a syn::Arm),
    /// A field of a struct literal.
    Field(&'a syn::FieldValue),
    /// A macro whose contents the walk has parsed.
    Macro(&'a syn::Macro),
    /// A constant or a static, with its type.
    Constant(&'a syn::Type),
    /// A type, a pattern, a discriminant or an array's length: only constants can stand below it.
    TypeLevel,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub sig: &'a syn::Signature,
    pub block: &'a syn::Block,
}

impl<'a> Function<'a> {
    /// The parameters that have a plain name, with their types. `self` is not among them.
    pub fn parameters(&self) -> impl Iterator<Item = (&'a syn::Ident, &'a syn::Type)> + use<'a> {
        self.sig.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) => Some((&name.ident, &*typed.ty)),
                _ => None,
            },
            syn::FnArg::Receiver(_) => None,
        })
    }
}

/// The innermost item around a node.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    /// Inline modules, impls, traits and functions, each followed by `::`.
    pub prefix: String,
    /// The enclosing function, and its name as faults show it.
    pub function: Option<(Function<'a>, String)>,
    /// The name of the enclosing function or constant.
    pub holder: Option<String>,
    /// The `cfg` attributes of the items around, which tell twins apart.
    pub cfgs: String,
    /// It is in `new`, `impl Default` or an `unsafe fn`, which `classic` leaves alone.
    pub spared_by_classic: bool,
    /// It is in an impl of this trait.
    pub implements: Option<&'a syn::Ident>,
    pub in_macro: bool,
}

/// Something that holds wherever control has come this far.
#[derive(Clone, Copy)]
pub enum Guard<'a> {
    If(&'a Expr),
    Else(&'a Expr),
    While(&'a Expr),
    /// What is matched, and the arm's pattern with its guard.
    Arm(&'a Expr, Span),
}

#[derive(Clone)]
pub struct Site<'a> {
    pub file: &'a SourceFile,
    pub config: &'a GenerateConfig,
    pub declared: &'a Declarations,
    pub scope: Scope<'a>,
    /// Outermost first, without the node that is offered.
    pub parents: Vec<Node<'a>>,
    /// Outermost first, within the enclosing function.
    pub guards: Vec<Guard<'a>>,
    /// The conditions of earlier `if`s that would have left the block, so that they were false.
    pub exits: Vec<&'a Expr>,
    pub constants: &'a Constants,
    /// What [`crate::model::Text::code_start`] gives.
    pub origin: usize,
}

impl<'a> Site<'a> {
    pub fn function(&self) -> Option<Function<'a>> {
        self.scope.function.as_ref().map(|(function, _)| *function)
    }

    pub fn parent(&self) -> Option<Node<'a>> {
        self.parents.last().copied()
    }

    pub fn parent_expr(&self) -> Option<&'a Expr> {
        match self.parent()? {
            Node::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    /// Whether this is inside a type, a pattern, a discriminant or an array's length.
    pub fn is_type_level(&self) -> bool {
        let mut parents = self.parents.iter();
        parents.any(|parent| matches!(parent, Node::TypeLevel))
    }

    /// A node's bytes in the file, with its attributes.
    pub fn span(&self, node: &impl Extent) -> Span {
        let start = node.first().byte_range().start;
        let end = node.last().byte_range().end;
        Span::new(self.origin + start, self.origin + end)
    }

    /// A node as it is written.
    pub fn text(&self, node: &impl Extent) -> &'a str {
        &self.file.text[self.span(node)]
    }

    /// A node on one short line, for a name or a sentence.
    pub fn brief(&self, node: &impl Extent) -> String {
        print::brief(self.text(node))
    }

    /// A fault's name: `what`, and the function that it is in.
    pub fn name(&self, what: impl std::fmt::Display) -> String {
        match &self.scope.function {
            Some((_, function)) => format!("{what} in {function}"),
            None => what.to_string(),
        }
    }

    /// An edit, with a space added wherever it would otherwise fuse with a neighbouring token.
    pub fn edit(&self, span: Span, replacement: &str) -> Edit {
        let source = self.file.text.as_str();
        let before = source[..span.start].chars().next_back();
        let after = source[span.end..].chars().next();
        let gap = |left, right| if fuses(left, right) { " " } else { "" };
        let replacement = if replacement.is_empty() {
            gap(before, after).to_owned()
        } else {
            let lead = gap(before, replacement.chars().next());
            let trail = gap(replacement.chars().next_back(), after);
            format!("{lead}{replacement}{trail}")
        };
        Edit {
            file: self.file.path.clone(),
            span,
            replacement,
        }
    }

    /// The two edits that put a stretch in parentheses.
    pub fn parenthesise(&self, span: Span) -> [Edit; 2] {
        [
            self.edit(Span::at(span.start), "("),
            self.edit(Span::at(span.end), ")"),
        ]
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

fn fuses(left: Option<char>, right: Option<char>) -> bool {
    let (Some(left), Some(right)) = (left, right) else {
        return false;
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_operator = |c: char| "+-*/%^&|<>=!".contains(c);
    is_word(left) && (is_word(right) || right == '"') || is_operator(left) && is_operator(right)
}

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
