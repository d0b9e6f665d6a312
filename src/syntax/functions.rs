//! The walk that finds where guards and probes can stand in each function.

use super::extent::{Extent, span_of};
use super::facts::is_const;
use super::inference::open_locals;
use super::known_macros::KnownMacro;
use super::macros::arguments;
use super::nodes::last_name;
use super::returns::returns;
use crate::model::{BlockSyntax, ConstantSyntax, FunctionSyntax, Span, StatementSyntax, Text};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

/// The functions and constants of a file, outer before inner.
pub fn functions(text: &Text, tree: &syn::File) -> Vec<FunctionSyntax> {
    let mut walk = FunctionWalk {
        text,
        done: Vec::new(),
        current: None,
        frozen: false,
        owner: None,
        is_in_a_macro: false,
    };
    walk.visit_file(tree);
    walk.done.sort_by_key(|function| function.body.start);
    walk.done
}

struct FunctionWalk<'a> {
    text: &'a Text,
    done: Vec<FunctionSyntax>,
    current: Option<FunctionSyntax>,
    frozen: bool,
    /// The type of the `impl` around, if that has no trait and no parameters.
    owner: Option<String>,
    is_in_a_macro: bool,
}

impl FunctionWalk<'_> {
    fn span(&self, node: &impl Extent) -> Span {
        span_of(self.text, node)
    }

    /// Adds a node to one of the current function's lists, unless no guard can stand there anyway.
    fn note(&mut self, node: &impl Extent, list: fn(&mut FunctionSyntax) -> &mut Vec<Span>) {
        if let Some(function) = self.current.as_mut().filter(|_| !self.frozen) {
            list(function).push(span_of(self.text, node));
        }
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
    ) {
        let body = self.span(block);
        let start = attributes.first().map(|first| self.span(&first.span()));
        let item = self.span(&signature.span()).join(body);
        let (returns, yields) = returns(&signature.output, block);
        let function = FunctionSyntax {
            name: signature.ident.to_string(),
            item: start.map_or(item, |start| start.join(item)),
            body,
            is_const: is_const(attributes, signature),
            returns,
            yields,
            open_locals: open_locals(block),
            ..FunctionSyntax::default()
        };
        self.walk(function, |walk| walk.visit_block(block));
    }

    /// One inside a function is copied with that, and a macro may make anything of one.
    fn constant(&mut self, name: &syn::Ident, kind: &syn::Type, value: &Expr, is_static: bool) {
        if self.current.is_some() || self.is_in_a_macro || matches!(kind, syn::Type::Infer(_)) {
            return self.visit_expr(value);
        }
        let borrowed = match value {
            Expr::Reference(reference) => Some(&*reference.expr),
            _ => None,
        };
        let is_temporary =
            |it: &Expr| !matches!(it, Expr::Path(_) | Expr::Index(_) | Expr::Field(_));
        let constant = ConstantSyntax {
            name: self.span(&name.span()),
            kind: self.span(kind),
            owner: self.owner.clone(),
            is_place: is_static || matches!(kind, syn::Type::Array(_)),
            borrows_a_temporary: borrowed.is_some_and(is_temporary),
            is_promotable: borrowed.is_some_and(is_constant),
        };
        let as_a_block = syn::Block {
            brace_token: Default::default(),
            stmts: vec![Stmt::Expr(value.clone(), None)],
        };
        let function = FunctionSyntax {
            name: self.text[constant.name].to_owned(),
            item: constant.name.join(self.span(value)),
            body: self.span(value),
            is_const: true,
            constant: Some(constant),
            open_locals: open_locals(&as_a_block),
            ..FunctionSyntax::default()
        };
        self.walk(function, |walk| walk.visit_expr(value));
    }

    fn walk(&mut self, function: FunctionSyntax, inside: impl FnOnce(&mut Self)) {
        let outer = (
            self.current.replace(function),
            std::mem::take(&mut self.frozen),
        );
        inside(self);
        self.done.extend(self.current.take());
        (self.current, self.frozen) = outer;
    }

    fn freeze(&mut self, node: &impl Extent) {
        self.note(node, |function| &mut function.frozen);
    }

    fn branch(&mut self, body: &Expr) {
        if !matches!(body, Expr::Block(_)) {
            self.note(body, |function| &mut function.branches);
        }
    }

    /// Takes a whole chain at once, since looking for its end from each link would take quadratic time.
    fn signs_and_casts(&mut self, whole: &Expr) {
        let (mut inner, mut types) = (whole, Vec::new());
        loop {
            inner = match inner {
                Expr::Unary(syn::ExprUnary { expr, .. })
                | Expr::Paren(syn::ExprParen { expr, .. }) => expr,
                Expr::Cast(cast) => {
                    types.push(&cast.ty);
                    &cast.expr
                }
                Expr::Lit(_) => return self.note(whole, |function| &mut function.literals),
                _ => break,
            };
        }
        self.visit_expr(inner);
        types.into_iter().rev().for_each(|kind| self.freeze(kind));
    }

    /// Finds the items in a macro such as `cfg_if!`, wherever its braces hold some.
    fn items_in(&mut self, tokens: TokenStream) {
        if let Ok(file) = syn::parse2::<syn::File>(tokens.clone()) {
            return self.visit_file(&file);
        }
        for token in tokens {
            if let TokenTree::Group(group) = token
                && group.delimiter() == Delimiter::Brace
            {
                self.items_in(group.stream());
            }
        }
    }
}

impl<'ast> Visit<'ast> for FunctionWalk<'_> {
    fn visit_item_fn(&mut self, item: &'ast syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &'ast syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &'ast syn::TraitItemFn) {
        if let Some(block) = &item.default {
            self.function(&item.attrs, &item.sig, block);
        }
    }

    fn visit_item_const(&mut self, item: &'ast syn::ItemConst) {
        self.constant(&item.ident, &item.ty, &item.expr, false);
    }

    fn visit_item_static(&mut self, item: &'ast syn::ItemStatic) {
        match item.mutability {
            syn::StaticMutability::None => self.constant(&item.ident, &item.ty, &item.expr, true),
            _ => self.visit_expr(&item.expr),
        }
    }

    fn visit_impl_item_const(&mut self, item: &'ast syn::ImplItemConst) {
        match self.owner {
            Some(_) => self.constant(&item.ident, &item.ty, &item.expr, false),
            None => self.visit_expr(&item.expr),
        }
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        let name = match &*item.self_ty {
            syn::Type::Path(own) if item.trait_.is_none() => own.path.get_ident(),
            _ => None,
        };
        let outer = std::mem::replace(&mut self.owner, name.map(ToString::to_string));
        visit::visit_item_impl(self, item);
        self.owner = outer;
    }

    fn visit_item(&mut self, item: &'ast syn::Item) {
        self.note(item, |function| &mut function.inner_items);
        self.freeze(item);
        let before = std::mem::replace(&mut self.frozen, true);
        visit::visit_item(self, item);
        self.frozen = before;
    }

    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        if item.ident.is_none() {
            let outer = std::mem::replace(&mut self.is_in_a_macro, true);
            self.items_in(item.mac.tokens.clone());
            self.is_in_a_macro = outer;
        }
    }

    fn visit_block(&mut self, block: &'ast syn::Block) {
        let statement = |statement: &Stmt| {
            let span = self.span(statement);
            let declares_nothing = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_some(),
                Stmt::Macro(call) => call.semi_token.is_some() && is_plain(&call.mac),
                Stmt::Local(_) | Stmt::Item(_) => false,
            };
            StatementSyntax {
                span,
                is_plain: declares_nothing && !self.text[span].starts_with(['#', '/']),
            }
        };
        let outlined = BlockSyntax {
            span: self.span(block),
            statements: block.stmts.iter().map(statement).collect(),
        };
        if let Some(function) = self.current.as_mut().filter(|_| !self.frozen) {
            function.blocks.push(outlined);
        }
        visit::visit_block(self, block);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        if let Some(value) = &local.init
            && !matches!(local.pat, syn::Pat::Type(_))
        {
            self.note(&value.expr, |function| &mut function.untyped_values);
        }
        visit::visit_local(self, local);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.branch(&arm.body);
        visit::visit_arm(self, arm);
    }

    fn visit_type(&mut self, kind: &'ast syn::Type) {
        self.freeze(kind);
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.freeze(&argument.span());
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        match plain_arguments(call) {
            Some(arguments) => arguments.iter().for_each(|it| self.visit_expr(it)),
            None => self.freeze(&call.delimiter.span().join()),
        }
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. }) => {
                let head = self.span(body).start + 1;
                if let Some(function) = self.current.as_mut().filter(|_| !self.frozen) {
                    function.loop_heads.push(head);
                }
            }
            Expr::Closure(closure) => {
                self.note(expression, |function| &mut function.closures);
                self.branch(&closure.body);
            }
            Expr::Async(_) => self.note(expression, |function| &mut function.closures),
            Expr::Let(test) => self.note(&test.let_token.span, |function| &mut function.pinned),
            Expr::Await(it) => self.note(&it.await_token.span, |function| &mut function.pinned),
            Expr::Const(_) => {
                self.note(expression, |function| &mut function.inner_items);
                return self.freeze(expression);
            }
            Expr::Repeat(repeat) => {
                self.visit_expr(&repeat.expr);
                return self.freeze(&repeat.len);
            }
            Expr::Reference(it) if is_constant(&it.expr) => return self.freeze(expression),
            Expr::MethodCall(call)
                if matches!(*call.receiver, Expr::Array(_) | Expr::Repeat(_))
                    && is_constant(&call.receiver) =>
            {
                self.freeze(&call.receiver);
            }
            Expr::Lit(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Paren(_) => {
                return self.signs_and_casts(expression);
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

fn is_plain(call: &syn::Macro) -> bool {
    KnownMacro::of(call).is_some_and(KnownMacro::is_plain)
}

/// `None` also for an `assert!` with no message, which turns its argument into text.
fn plain_arguments(call: &syn::Macro) -> Option<Vec<Expr>> {
    let arguments = is_plain(call).then(|| arguments(call))??;
    (!last_name(&call.path).ends_with("assert") || arguments.len() > 1).then_some(arguments)
}

/// Whether a reference to it may be promoted to a `'static` one.
pub fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Path(path) => last_name(&path.path).starts_with(char::is_uppercase),
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Repeat(repeat) => is_constant(&repeat.expr),
        Expr::Binary(binary) => is_constant(&binary.right) && is_constant(&binary.left),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        Expr::Call(call) => is_constant(&call.func) && call.args.iter().all(is_constant),
        Expr::Struct(value) => value.fields.iter().all(|field| is_constant(&field.expr)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::sample_file;

    #[test]
    fn guards_can_stand_in_the_arguments_of_plain_macros_only() {
        let source = r#"fn f() { unimplemented!("{}", a); vec![b; c]; assert!(d); other!(e); }"#;
        let file = sample_file("src/lib.rs", source);
        let frozen = file.bodies.functions[0].frozen.iter();
        assert_eq!(
            Vec::from_iter(frozen.map(|&it| &file.text[it])),
            ["(d)", "(e)"]
        );
    }
}
