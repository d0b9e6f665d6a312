//! Finds checks in parsed code.

use super::macro_names::{MacroNames, Meaning};
use crate::model::{Check, CheckKind, CheckSyntax, ItemKind, SourceFile, Span};
use crate::project::span_of;
use proc_macro2::TokenStream;
use proc_macro2::extra::DelimSpan;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ReturnType};

pub(super) fn checks(file: &SourceFile, names: &MacroNames, tree: &syn::File) -> Vec<Check> {
    let mut walk = Walk {
        file,
        names,
        frame: Frame::default(),
        found: Vec::new(),
    };
    walk.visit_file(tree);
    walk.found
}

pub(super) struct Walk<'a> {
    file: &'a SourceFile,
    names: &'a MacroNames<'a>,
    pub frame: Frame,
    found: Vec<Check>,
}

/// What is known about the function, closure or constant around the code.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub runs: Runs,
    /// A `?` hands on a `None` here, which is no failure.
    pub returns_option: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Runs {
    #[default]
    InTest,
    /// A `const fn`, where no probe can be called.
    Anywhere,
    InCompiler,
}

pub(super) struct MacroCall {
    pub segments: Vec<String>,
    pub path: Span,
    pub brackets: DelimSpan,
    pub tokens: TokenStream,
}

/// Methods whose closure returns an `Option`.
const TAKE_OPTION_CLOSURES: [&str; 4] = ["filter_map", "find_map", "map_while", "scan"];

/// How many arguments a method takes, if it is one of the `unwrap` family.
pub(super) fn unwrap_arity(method: &syn::Ident) -> Option<usize> {
    match method.to_string().as_str() {
        "unwrap" | "unwrap_err" => Some(0),
        "expect" | "expect_err" => Some(1),
        _ => None,
    }
}

impl Walk<'_> {
    pub fn span(&self, node: impl Spanned) -> Span {
        span_of(&self.file.text, node)
    }

    pub fn record(&mut self, kind: CheckKind, span: Span, anchor: usize, syntax: CheckSyntax) {
        let syntax = match self.frame.runs {
            Runs::InCompiler => return,
            _ if kind == CheckKind::Try && self.frame.returns_option => return,
            Runs::Anywhere => CheckSyntax::Opaque,
            Runs::InTest => syntax,
        };
        let function = self.file.item_at(anchor).map(|item| item.path.join("::"));
        self.found.push(Check {
            file: self.file.path.clone(),
            kind,
            span,
            anchor,
            syntax,
            function,
        });
    }

    pub fn inside(&mut self, frame: Frame, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.frame, frame);
        walk(self);
        self.frame = outer;
    }

    pub fn macro_call(&mut self, call: MacroCall) {
        let MacroCall {
            segments,
            path,
            brackets,
            tokens,
        } = call;
        match self.names.meaning(&segments, self.file, path.start) {
            Meaning::Check(kind) => {
                let (open, close) = (self.span(brackets.open()), self.span(brackets.close()));
                let arguments = Span::new(open.end, close.start);
                self.record(
                    kind,
                    path.join(close),
                    path.start,
                    CheckSyntax::Macro { path, arguments },
                );
                self.arguments(tokens);
            }
            Meaning::Expressions => self.arguments(tokens),
            Meaning::Unknown => self.tokens(tokens),
            Meaning::Inert => {}
        }
    }

    fn call_of(&self, call: &syn::Macro) -> MacroCall {
        MacroCall {
            segments: call
                .path
                .segments
                .iter()
                .map(|it| it.ident.to_string())
                .collect(),
            path: self.span(&call.path),
            brackets: *call.delimiter.span(),
            tokens: call.tokens.clone(),
        }
    }

    fn postfix(&mut self, kind: CheckKind, operand: &Expr, anchor: Span, end: Span) {
        let is_place = !matches!(
            operand,
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Await(_) | Expr::Try(_)
        );
        let operand = self.span(operand);
        self.record(
            kind,
            operand.join(end),
            anchor.start,
            CheckSyntax::Postfix { operand, is_place },
        );
    }

    fn function(&mut self, signature: &syn::Signature, walk: impl FnOnce(&mut Self)) {
        let runs = if signature.constness.is_some() {
            Runs::Anywhere
        } else {
            Runs::InTest
        };
        self.inside(
            Frame {
                runs,
                returns_option: is_option(&signature.output),
            },
            walk,
        );
    }

    fn closure(&mut self, closure: &syn::ExprClosure, must_return_option: bool) {
        let returns_option =
            must_return_option || is_option(&closure.output) || ends_in_option(&closure.body);
        self.inside(
            Frame {
                runs: Runs::InTest,
                returns_option,
            },
            |walk| walk.visit_expr(&closure.body),
        );
    }

    fn constant(&mut self, walk: impl FnOnce(&mut Self)) {
        self.inside(
            Frame {
                runs: Runs::InCompiler,
                returns_option: false,
            },
            walk,
        );
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.sig, |walk| visit::visit_item_fn(walk, item));
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.sig, |walk| visit::visit_impl_item_fn(walk, item));
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        self.function(&item.sig, |walk| visit::visit_trait_item_fn(walk, item));
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.closure(closure, false);
    }

    fn visit_expr_async(&mut self, block: &syn::ExprAsync) {
        let frame = Frame {
            runs: Runs::InTest,
            returns_option: tail(&block.block).is_some_and(ends_in_option),
        };
        self.inside(frame, |walk| walk.visit_block(&block.block));
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        // A file that is one expression is parsed as a constant that spans no more than its value.
        if self.span(item) == self.span(&item.expr) {
            return self.visit_expr(&item.expr);
        }
        self.constant(|walk| walk.visit_expr(&item.expr));
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        self.constant(|walk| walk.visit_expr(&item.expr));
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.constant(|walk| walk.visit_expr(&item.expr));
    }

    fn visit_trait_item_const(&mut self, item: &syn::TraitItemConst) {
        self.constant(|walk| visit::visit_trait_item_const(walk, item));
    }

    fn visit_expr_const(&mut self, block: &syn::ExprConst) {
        self.constant(|walk| walk.visit_block(&block.block));
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let is_conditional = match &attribute.meta {
            syn::Meta::List(list) if list.path.is_ident("cfg_attr") => list
                .tokens
                .clone()
                .into_iter()
                .any(|token| token.to_string() == "should_panic"),
            _ => false,
        };
        if is_conditional || attribute.path().is_ident("should_panic") {
            let span = self.span(attribute);
            let kind = self.file.item_at(span.start).map(|item| item.kind);
            if !is_conditional || kind == Some(ItemKind::Test { should_panic: true }) {
                self.record(
                    CheckKind::ShouldPanic,
                    span,
                    span.start,
                    CheckSyntax::Opaque,
                );
            }
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if unwrap_arity(&call.method) == Some(call.args.len()) {
            let (name, close) = (
                self.span(&call.method),
                self.span(call.paren_token.span.close()),
            );
            self.postfix(CheckKind::Unwrap, &call.receiver, name, close);
        }
        self.visit_expr(&call.receiver);
        for argument in &call.args {
            match argument {
                Expr::Closure(closure) => self.closure(
                    closure,
                    TAKE_OPTION_CLOSURES.iter().any(|it| call.method == it),
                ),
                _ => self.visit_expr(argument),
            }
        }
    }

    fn visit_expr_try(&mut self, expression: &syn::ExprTry) {
        let mark = self.span(expression.question_token);
        self.postfix(CheckKind::Try, &expression.expr, mark, mark);
        self.visit_expr(&expression.expr);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        match item.ident {
            Some(_) => self.rules(item.mac.tokens.clone()),
            None => self.visit_macro(&item.mac),
        }
    }

    fn visit_expr_macro(&mut self, expression: &syn::ExprMacro) {
        self.macro_call(self.call_of(&expression.mac));
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        self.macro_call(self.call_of(&statement.mac));
    }

    /// A call that stands as an item or a type is no check, whatever its name.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let call = self.call_of(call);
        if !matches!(
            self.names
                .meaning(&call.segments, self.file, call.path.start),
            Meaning::Inert
        ) {
            self.tokens(call.tokens);
        }
    }
}

fn is_option(output: &ReturnType) -> bool {
    matches!(output, ReturnType::Type(_, ty) if matches!(&**ty, syn::Type::Path(ty) if ends_with(&ty.path, "Option")))
}

fn ends_in_option(expression: &Expr) -> bool {
    match expression {
        Expr::Path(name) => ends_with(&name.path, "None"),
        Expr::Call(call) => {
            matches!(&*call.func, Expr::Path(name) if ends_with(&name.path, "Some"))
        }
        Expr::MethodCall(call) => call.method == "ok" || call.method == "then_some",
        Expr::Block(block) => tail(&block.block).is_some_and(ends_in_option),
        Expr::If(choice) => tail(&choice.then_branch).is_some_and(ends_in_option),
        Expr::Match(choice) => choice.arms.iter().any(|arm| ends_in_option(&arm.body)),
        _ => false,
    }
}

fn tail(block: &syn::Block) -> Option<&Expr> {
    match block.stmts.last()? {
        syn::Stmt::Expr(expression, None) => Some(expression),
        _ => None,
    }
}

fn ends_with(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}
