//! Finds checks in parsed code.

use crate::model::{CallForm, CheckKind, CheckSite, CheckSyntax, Frame, MacroCall, Runs, Span};
use crate::syntax::attributes::Attributes;
use crate::syntax::extent::{Extent, span_from};
use crate::syntax::nodes::path_ends_with;
use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ReturnType};

#[derive(Default)]
pub(super) struct CheckWalk {
    /// Where the text that was parsed starts in the file.
    origin: usize,
    pub frame: Frame,
    pub found: Vec<CheckSite>,
    /// The macro calls that are still to be read, each with its input.
    pub calls: Vec<(MacroCall, TokenStream)>,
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

impl CheckWalk {
    pub fn new(origin: usize) -> CheckWalk {
        CheckWalk {
            origin,
            ..CheckWalk::default()
        }
    }

    pub fn span(&self, node: &impl Extent) -> Span {
        span_from(self.origin, node)
    }

    pub fn record(&mut self, kind: CheckKind, span: Span, anchor: usize, syntax: CheckSyntax) {
        let syntax = match self.frame.runs {
            Runs::InCompiler => return,
            _ if kind == CheckKind::Try && self.frame.returns_option => return,
            Runs::Anywhere => CheckSyntax::Opaque,
            Runs::InTest => syntax,
        };
        self.found.push(CheckSite {
            kind,
            span,
            anchor,
            syntax,
        });
    }

    /// Records a check that no probe can wrap, and that starts at its anchor.
    pub fn record_opaque(&mut self, kind: CheckKind, span: Span) {
        self.record(kind, span, span.start, CheckSyntax::Opaque);
    }

    pub fn inside(&mut self, runs: Runs, returns_option: bool, walk: impl FnOnce(&mut Self)) {
        let frame = Frame {
            runs,
            returns_option,
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        walk(self);
        self.frame = outer;
    }

    fn put_off(&mut self, call: &syn::Macro, form: CallForm) {
        let (segments, brackets) = (
            call.path.segments.iter(),
            self.span(&call.delimiter.span().join()),
        );
        let found = MacroCall {
            segments: segments.map(|it| it.ident.to_string()).collect(),
            path: self.span(&call.path),
            input: brackets.inside(),
            form,
            frame: self.frame,
        };
        self.calls.push((found, call.tokens.clone()));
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
        let runs = match signature.constness {
            Some(_) => Runs::Anywhere,
            None => Runs::InTest,
        };
        self.inside(runs, is_option(&signature.output), walk);
    }

    fn closure(&mut self, closure: &syn::ExprClosure, must_return_option: bool) {
        let returns_option =
            must_return_option || is_option(&closure.output) || ends_in_option(&closure.body);
        self.inside(Runs::InTest, returns_option, |walk| {
            walk.visit_expr(&closure.body)
        });
    }

    fn constant(&mut self, walk: impl FnOnce(&mut Self)) {
        self.inside(Runs::InCompiler, false, walk);
    }
}

impl Visit<'_> for CheckWalk {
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
        let returns_option = tail(&block.block).is_some_and(ends_in_option);
        self.inside(Runs::InTest, returns_option, |walk| {
            walk.visit_block(&block.block)
        });
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        // A file that is one expression is parsed as a constant of the type `_`.
        if matches!(*item.ty, syn::Type::Infer(_)) {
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
        if !attribute.path().is_ident("doc")
            && Attributes::of(std::slice::from_ref(attribute)).has("should_panic")
        {
            self.record_opaque(CheckKind::ShouldPanic, self.span(&attribute.span()));
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        if unwrap_arity(&call.method) == Some(call.args.len()) {
            let (name, close) = (
                self.span(&call.method),
                self.span(&call.paren_token.span.close()),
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
        let mark = self.span(&expression.question_token.span);
        self.postfix(CheckKind::Try, &expression.expr, mark, mark);
        self.visit_expr(&expression.expr);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        match item.ident {
            Some(_) => self.put_off(&item.mac, CallForm::Rules),
            None => self.visit_macro(&item.mac),
        }
    }

    fn visit_expr_macro(&mut self, expression: &syn::ExprMacro) {
        self.put_off(&expression.mac, CallForm::Code);
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        self.put_off(&statement.mac, CallForm::Code);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.put_off(call, CallForm::Declaration);
    }
}

fn is_option(output: &ReturnType) -> bool {
    matches!(output, ReturnType::Type(_, ty) if matches!(&**ty, syn::Type::Path(ty) if path_ends_with(&ty.path, "Option")))
}

fn ends_in_option(expression: &Expr) -> bool {
    match expression {
        Expr::Path(name) => path_ends_with(&name.path, "None"),
        Expr::Call(call) => {
            matches!(&*call.func, Expr::Path(name) if path_ends_with(&name.path, "Some"))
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
