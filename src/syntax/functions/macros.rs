//! The walk's way through macro calls and definitions.

use super::FunctionWalk;
use crate::model::{BranchKind, BranchSyntax, Fragment, FunctionSyntax, MacroInput, Span};
use crate::syntax::branches::{Body, Way};
use crate::syntax::known_macros::KnownMacro;
use crate::syntax::macro_code::{Piece, code_in};
use crate::syntax::macro_rules::rules;
use crate::syntax::macros::arguments;
use crate::syntax::nodes::last_name;
use syn::visit::Visit;
use syn::{Expr, Stmt};

impl FunctionWalk<'_> {
    /// A call that stands as an expression or a statement.
    pub(super) fn call(&mut self, call: &syn::Macro) {
        if let Some(arguments) = plain_arguments(call) {
            return arguments.iter().for_each(|it| self.visit_expr(it));
        }
        let outer = self.place.clone();
        self.place.is_in_macro_code = true;
        match KnownMacro::of(call) {
            None | Some(KnownMacro::Wrapper) => self.input(call),
            Some(known) => {
                self.freeze(&call.delimiter.span().join());
                (self.place.is_frozen, self.place.is_text) = (true, true);
                if known.runs_its_arguments() {
                    self.pieces(&code_in(call));
                }
            }
        }
        self.place = outer;
    }

    /// A call that stands as an item.
    pub(super) fn declaration(&mut self, call: &syn::Macro) {
        if KnownMacro::of(call).is_none() {
            let name = last_name(&call.path) + "!";
            let body = self.span(&call.delimiter.span().join());
            self.fragment(Fragment::Input, name, self.span(call), body, |walk| {
                walk.input(call)
            });
        }
    }

    pub(super) fn definition(&mut self, name: &syn::Ident, definition: &syn::Macro) {
        let origin = self.text.code_start();
        for rule in rules(definition) {
            let outer = self.place.clone();
            (self.place.is_in_macro_code, self.place.is_in_rules) = (true, true);
            let repetitions = rule.repetitions.into_iter();
            (self.place.repetitions).extend(repetitions.map(|it| it.moved(origin)));
            let body = rule.body.moved(origin);
            self.fragment(Fragment::Rule, format!("{name}!"), body, body, |walk| {
                // A block in it is a branch of its own.
                let holds_code = match &rule.code[..] {
                    [Piece::Statements(block)] => walk.holds_code(block),
                    [Piece::Expression(it)] => has_a_value_of_its_own(it) && !is_a_block(it),
                    _ => false,
                };
                if let Some(fragment) = walk.current.as_mut().filter(|_| holds_code) {
                    fragment.branches.push(BranchSyntax {
                        kind: BranchKind::Macro,
                        span: body,
                        body,
                        closed_by: None,
                        probe: None,
                    });
                }
                walk.pieces(&rule.code);
            });
            self.place = outer;
        }
    }

    fn fragment(
        &mut self,
        kind: Fragment,
        name: String,
        item: Span,
        body: Span,
        inside: impl FnOnce(&mut Self),
    ) {
        let fragment = FunctionSyntax {
            name,
            item,
            body,
            fragment: Some(kind),
            ..FunctionSyntax::default()
        };
        self.walk(fragment, |walk| {
            walk.place.is_in_a_declaration = true;
            inside(walk);
        });
    }

    fn input(&mut self, call: &syn::Macro) {
        let input = MacroInput {
            name: last_name(&call.path),
            call: self.span(call),
        };
        if let Some(function) = &mut self.current {
            function.macro_inputs.push(input);
        }
        let outer = std::mem::replace(&mut self.place.is_in_an_input, true);
        self.pieces(&code_in(call));
        self.place.is_in_an_input = outer;
    }

    fn pieces(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            if let Piece::Expression(expression) = piece {
                self.value(expression);
                if let Body::Block(block) = Body::of(expression)
                    && self.holds_code(block)
                {
                    self.branch(Way::of_block(BranchKind::Macro, block));
                }
            }
            piece.visit(self);
        }
    }

    /// Outside a function, a block may only group items, and a macro in it may declare some.
    fn holds_code(&self, block: &syn::Block) -> bool {
        let is_in_a_function = self
            .current
            .as_ref()
            .is_some_and(|it| it.fragment.is_none());
        block.stmts.iter().any(|statement| match statement {
            Stmt::Local(_) => true,
            Stmt::Expr(Expr::Macro(_), _) | Stmt::Macro(_) => is_in_a_function,
            Stmt::Expr(expression, _) => is_in_a_function || has_a_value_of_its_own(expression),
            Stmt::Item(_) => false,
        })
    }
}

/// A name or a macro may stand for a type or for items.
fn has_a_value_of_its_own(expression: &Expr) -> bool {
    !matches!(expression, Expr::Path(_) | Expr::Macro(_))
}

fn is_a_block(expression: &Expr) -> bool {
    matches!(Body::of(expression), Body::Block(_))
}

/// `None` also for an `assert!` with no message, which turns its argument into text.
fn plain_arguments(call: &syn::Macro) -> Option<Vec<Expr>> {
    let arguments = super::is_plain(call).then(|| arguments(call))??;
    (!last_name(&call.path).ends_with("assert") || arguments.len() > 1).then_some(arguments)
}
