//! What the switch engine needs to know of each function, as plain spans.

use super::inference::open_locals;
use super::returns::{Returns, returns};
use crate::model::{SourceFile, Span, Text};
use crate::project::{parse, span_of};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::HashSet;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

/// Macros that only evaluate their arguments, and declare no names.
const PLAIN_MACROS: [&str; 18] = [
    "vec",
    "format",
    "format_args",
    "write",
    "writeln",
    "print",
    "println",
    "eprint",
    "eprintln",
    "panic",
    "unreachable",
    "todo",
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
];

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    /// With its attributes.
    pub item: Span,
    /// With its braces.
    pub body: Span,
    pub is_const: bool,
    pub returns: Returns,
    /// The type of the items, if it returns an iterator.
    pub yields: Option<String>,
    /// It declares something that exists outside it, such as an `impl`, and so cannot be copied.
    pub declares_globals: bool,
    pub has_inline_const: bool,
    /// Where each loop's body starts.
    pub loop_heads: Vec<usize>,
    pub blocks: Vec<Block>,
    /// The bodies of arms and closures that are no blocks.
    pub branches: Vec<Span>,
    /// Closures and `async` blocks, which capture only what they mention.
    pub closures: Vec<Span>,
    /// Where no guard may stand: constants, what may be promoted to one, and other macros' arguments.
    pub frozen: Vec<Span>,
    /// Items and `const` blocks inside it, which are not run where they stand.
    pub inner_items: Vec<Span>,
    /// Literals with the signs and casts that decide their type.
    pub literals: Vec<Span>,
    /// `let` conditions and `await`s, which cannot move into a guard's operands.
    pub pinned: Vec<Span>,
    /// The values of `let` statements that name no type.
    pub untyped_values: Vec<Span>,
    /// Local variables whose type may come from how they are used.
    pub open_locals: HashSet<String>,
}

#[derive(Debug)]
pub struct Block {
    pub span: Span,
    pub statements: Vec<Statement>,
}

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    /// It ends in `;`, declares nothing and has no attributes, so it can move into a block.
    pub is_plain: bool,
}

/// The functions of a file, outer before inner.
pub fn functions(file: &SourceFile) -> Vec<Function> {
    let mut walk = Walk {
        text: &file.text,
        done: Vec::new(),
        current: None,
        frozen: false,
    };
    if let Ok(tree) = parse(&file.text, file.edition) {
        walk.visit_file(&tree);
    }
    walk.done.sort_by_key(|function| function.body.start);
    walk.done
}

struct Walk<'a> {
    text: &'a Text,
    done: Vec<Function>,
    current: Option<Function>,
    frozen: bool,
}

impl Walk<'_> {
    fn span(&self, node: impl Spanned) -> Span {
        span_of(self.text, node)
    }

    fn braces(&self, block: &syn::Block) -> Span {
        self.span(block.brace_token.span.join())
    }

    fn note(&mut self, note: impl FnOnce(&mut Function)) {
        if let Some(function) = self.current.as_mut().filter(|_| !self.frozen) {
            note(function);
        }
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
    ) {
        let body = self.braces(block);
        let start = attributes
            .first()
            .map_or(self.span(signature), |first| self.span(first));
        let (returns, yields) = returns(&signature.output, block);
        let function = Function {
            name: signature.ident.to_string(),
            item: start.join(self.span(signature)).join(body),
            body,
            is_const: signature.constness.is_some(),
            returns,
            yields,
            open_locals: open_locals(block),
            ..Function::default()
        };
        let outer = (
            self.current.replace(function),
            std::mem::take(&mut self.frozen),
        );
        self.visit_block(block);
        self.done.extend(self.current.take());
        (self.current, self.frozen) = outer;
    }

    fn freeze(&mut self, span: Span, inside: impl FnOnce(&mut Self)) {
        self.note(|function| function.frozen.push(span));
        let before = std::mem::replace(&mut self.frozen, true);
        inside(self);
        self.frozen = before;
    }

    fn branch(&mut self, body: &Expr) {
        if !matches!(body, Expr::Block(_)) {
            let span = self.span(body);
            self.note(|function| function.branches.push(span));
        }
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

impl<'ast> Visit<'ast> for Walk<'_> {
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

    fn visit_item(&mut self, item: &'ast syn::Item) {
        if self.current.is_none() {
            return visit::visit_item(self, item);
        }
        let span = self.span(item);
        let is_global = match item {
            // An `impl` of a type that the function itself declares is copied with that type.
            syn::Item::Impl(block) => {
                let name = self.text[self.span(&block.self_ty)]
                    .split(['<', ' '])
                    .next()
                    .unwrap_or_default();
                let body = self
                    .current
                    .as_ref()
                    .map_or("", |function| &self.text[function.body]);
                !["struct", "enum"]
                    .iter()
                    .any(|kind| body.contains(&format!("{kind} {name}")))
            }
            _ => ["no_mangle", "export_name", "macro_export"]
                .iter()
                .any(|word| self.text[span].contains(word)),
        };
        // A copy has no doc comments, and a derive may read them.
        let has_read_docs = ["derive", "///"]
            .iter()
            .all(|word| self.text[span].contains(word));
        self.note(|function| {
            function.declares_globals |= is_global || has_read_docs;
            function.inner_items.push(span);
        });
        self.freeze(span, |walk| visit::visit_item(walk, item));
    }

    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        if item.ident.is_none() {
            self.items_in(item.mac.tokens.clone());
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
            Statement {
                span,
                is_plain: declares_nothing && !self.text[span].starts_with(['#', '/']),
            }
        };
        let outlined = Block {
            span: self.braces(block),
            statements: block.stmts.iter().map(statement).collect(),
        };
        self.note(|function| function.blocks.push(outlined));
        visit::visit_block(self, block);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        if let Some(value) = local
            .init
            .as_ref()
            .filter(|_| !matches!(local.pat, syn::Pat::Type(_)))
        {
            let span = self.span(&value.expr);
            self.note(|function| function.untyped_values.push(span));
        }
        visit::visit_local(self, local);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.branch(&arm.body);
        visit::visit_arm(self, arm);
    }

    fn visit_type(&mut self, kind: &'ast syn::Type) {
        self.freeze(self.span(kind), |_| {});
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.freeze(self.span(argument), |_| {});
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        match plain_arguments(call) {
            Some(arguments) => arguments
                .iter()
                .for_each(|argument| self.visit_expr(argument)),
            None => self.freeze(self.span(call.delimiter.span().join()), |_| {}),
        }
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. }) => {
                let head = self.braces(body).start + 1;
                self.note(|function| function.loop_heads.push(head));
            }
            Expr::Closure(_) | Expr::Async(_) => {
                let span = self.span(expression);
                self.note(|function| function.closures.push(span));
                if let Expr::Closure(closure) = expression {
                    self.branch(&closure.body);
                }
            }
            Expr::Let(syn::ExprLet {
                let_token: syn::token::Let { span },
                ..
            })
            | Expr::Await(syn::ExprAwait {
                await_token: syn::token::Await { span },
                ..
            }) => {
                let span = self.span(*span);
                self.note(|function| function.pinned.push(span));
            }
            Expr::Const(_) => {
                let span = self.span(expression);
                self.note(|function| {
                    function.has_inline_const = true;
                    function.inner_items.push(span);
                });
                return self.freeze(span, |_| {});
            }
            Expr::Repeat(repeat) => {
                self.visit_expr(&repeat.expr);
                return self.freeze(self.span(&repeat.len), |_| {});
            }
            Expr::Reference(reference) if is_constant(&reference.expr) => {
                return self.freeze(self.span(expression), |_| {});
            }
            Expr::MethodCall(call)
                if matches!(*call.receiver, Expr::Array(_) | Expr::Repeat(_))
                    && is_constant(&call.receiver) =>
            {
                self.freeze(self.span(&call.receiver), |_| {});
            }
            _ if is_literal(expression) => {
                let span = self.span(expression);
                return self.note(|function| function.literals.push(span));
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

fn is_plain(call: &syn::Macro) -> bool {
    call.path
        .segments
        .last()
        .is_some_and(|last| PLAIN_MACROS.iter().any(|name| last.ident == name))
}

/// `None` also for an `assert!` with no message, which turns its argument into text.
fn plain_arguments(call: &syn::Macro) -> Option<Vec<Expr>> {
    let name = call
        .path
        .segments
        .last()
        .filter(|_| is_plain(call))?
        .ident
        .to_string();
    if name == "vec" {
        let list = TokenTree::from(Group::new(Delimiter::Bracket, call.tokens.clone()));
        return match syn::parse2(list.into()).ok()? {
            Expr::Repeat(repeat) => Some(vec![*repeat.expr, *repeat.len]),
            Expr::Array(array) => Some(array.elems.into_iter().collect()),
            _ => None,
        };
    }
    let arguments = call
        .parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated)
        .ok()?;
    (!name.ends_with("assert") || arguments.len() > 1).then(|| arguments.into_iter().collect())
}

fn is_literal(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        Expr::Paren(inner) => is_literal(&inner.expr),
        _ => false,
    }
}

/// Whether a reference to it may be promoted to a `'static` one.
fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase)),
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
