//! Where the walk stands: what an operator may know about a node's surroundings.

use super::clues::Declarations;
use super::integers::Constants;
use super::print;
use crate::model::config::GenerateConfig;
use crate::model::{Edit, Repetition, SourceFile, Span};
use crate::syntax::{Extent, span_of};
use syn::{Expr, Pat};

/// A node that the walk offers, or has passed through.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a syn::Stmt),
    Function(Function<'a>),
    Block(&'a syn::Block),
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
    /// The parameters that have a plain name, each with that name. `self` is not among them.
    pub fn parameters(&self) -> impl Iterator<Item = (&'a syn::PatType, &'a syn::Ident)> + use<'a> {
        self.sig.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) => Some((typed, &name.ident)),
                _ => None,
            },
            syn::FnArg::Receiver(_) => None,
        })
    }
}

/// The innermost item around a node.
#[derive(Clone, Default)]
pub struct ItemScope<'a> {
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
    /// Present in a macro's rule. Outer ones come first.
    pub repetitions: Option<Vec<Repetition>>,
    /// The first catalogue with faults in such code, or 0 if every catalogue has them.
    pub catalogue: u32,
}

/// Something that holds wherever control has come this far.
#[derive(Clone, Copy)]
pub enum Condition<'a> {
    If(&'a Expr),
    Else(&'a Expr),
    While(&'a Expr),
    /// What is matched, and the arm's pattern with its guard.
    Arm(&'a Expr, &'a Pat),
}

#[derive(Clone)]
pub struct Site<'a> {
    pub file: &'a SourceFile,
    pub config: &'a GenerateConfig,
    pub declared: &'a Declarations,
    pub scope: ItemScope<'a>,
    /// Outermost first, without the node that is offered.
    pub parents: Vec<Node<'a>>,
    /// The conditions of earlier `if`s that would have left the block, so that they were false.
    pub exits: Vec<&'a Expr>,
    pub constants: &'a Constants,
}

impl<'a> Site<'a> {
    pub fn function(&self) -> Option<Function<'a>> {
        self.scope.function.as_ref().map(|(function, _)| *function)
    }

    /// The enclosing function's own name, or nothing.
    pub fn function_name(&self) -> String {
        self.function()
            .map_or_else(String::new, |it| it.sig.ident.to_string())
    }

    pub fn parent(&self) -> Option<Node<'a>> {
        self.parents.last().copied()
    }

    pub fn parent_expr(&self) -> Option<&'a Expr> {
        self.outer_exprs().next()
    }

    /// The expressions around the offered node, innermost first, up to a node of another kind.
    pub fn outer_exprs(&self) -> impl Iterator<Item = &'a Expr> {
        self.parents.iter().rev().map_while(|parent| match *parent {
            Node::Expr(expr) => Some(expr),
            _ => None,
        })
    }

    /// What holds at the offered node, innermost first, within the enclosing function.
    pub fn conditions(&self, node: Node<'a>) -> impl Iterator<Item = Condition<'a>> {
        (0..self.parents.len()).rev().filter_map(move |at| {
            let inner = self.parents.get(at + 1).copied().unwrap_or(node);
            Some(match (&self.parents[..=at], inner) {
                ([.., Node::Expr(Expr::If(branch))], Node::Block(_)) => Condition::If(&branch.cond),
                ([.., Node::Expr(Expr::If(branch))], Node::Expr(inner))
                    if !std::ptr::eq(inner, &*branch.cond) =>
                {
                    Condition::Else(&branch.cond)
                }
                ([.., Node::Expr(Expr::While(repeat))], Node::Block(_)) => {
                    Condition::While(&repeat.cond)
                }
                ([.., Node::Expr(Expr::Match(choice)), Node::Arm(arm)], Node::Expr(inner))
                    if std::ptr::eq(inner, &*arm.body) =>
                {
                    Condition::Arm(&choice.expr, &arm.pat)
                }
                _ => return None,
            })
        })
    }

    /// Whether this is inside a type, a pattern, a discriminant or an array's length.
    pub fn is_type_level(&self) -> bool {
        let mut parents = self.parents.iter();
        parents.any(|parent| matches!(parent, Node::TypeLevel))
    }

    /// A node's bytes in the file, with its attributes.
    pub fn span(&self, node: &impl Extent) -> Span {
        span_of(&self.file.text, node)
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
        match (&self.scope.function, &self.scope.holder) {
            (Some((_, function)), _) => format!("{what} in {function}"),
            (None, Some(holder)) if holder.ends_with('!') => format!("{what} in {holder}"),
            (None, _) => what.to_string(),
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
}

fn fuses(left: Option<char>, right: Option<char>) -> bool {
    let (Some(left), Some(right)) = (left, right) else {
        return false;
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_operator = |c: char| "+-*/%^&|<>=!".contains(c);
    is_word(left) && (is_word(right) || right == '"') || is_operator(left) && is_operator(right)
}
