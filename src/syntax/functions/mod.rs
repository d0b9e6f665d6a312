//! The walk that finds where guards and probes can stand in each function.

mod macros;

use super::branches::{Body, Way, let_else, ways};
use super::extent::{Extent, span_of};
use super::facts::{is_const, of_function};
use super::inference::open_locals;
use super::known_macros::KnownMacro;
use super::nodes::last_name;
use super::returns::returns;
use crate::model::{
    BlockSyntax, BranchKind, BranchSyntax, ConstantSyntax, Fragment, FunctionSyntax, Probe,
    Repetition, Span, StatementSyntax, Text,
};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

/// The functions, constants and fragments of a file, outer before inner.
pub fn functions(text: &Text, tree: &syn::File) -> Vec<FunctionSyntax> {
    let mut walk = FunctionWalk {
        text,
        done: Vec::new(),
        current: None,
        place: Place::default(),
    };
    walk.visit_file(tree);
    walk.done.sort_by_key(|function| function.body.start);
    walk.done
}

struct FunctionWalk<'a> {
    text: &'a Text,
    done: Vec<FunctionSyntax>,
    current: Option<FunctionSyntax>,
    place: Place,
}

/// What is around the node that is visited.
#[derive(Clone, Default)]
struct Place {
    is_frozen: bool,
    /// The type of the `impl` around, if that has no trait and no parameters.
    owner: Option<String>,
    /// In a macro that stands as an item, or in a macro's rules.
    is_in_a_declaration: bool,
    /// In a macro's rules, or in a call that stands as an expression or a statement.
    is_in_macro_code: bool,
    is_in_rules: bool,
    /// In the input of an unknown macro, within the current function.
    is_in_an_input: bool,
    /// In the input of a macro that is known to show it.
    is_text: bool,
    repetitions: Vec<Repetition>,
}

impl FunctionWalk<'_> {
    fn span(&self, node: &impl Extent) -> Span {
        span_of(self.text, node)
    }

    /// Adds a node to one of the current function's lists, unless no guard can stand there anyway.
    fn note(&mut self, node: &impl Extent, list: fn(&mut FunctionSyntax) -> &mut Vec<Span>) {
        if let Some(function) = self.current.as_mut().filter(|_| !self.place.is_frozen) {
            list(function).push(span_of(self.text, node));
        }
    }

    /// As `note`, for a node that a guard or a probe may wrap.
    fn note_whole(&mut self, node: &impl Extent, list: fn(&mut FunctionSyntax) -> &mut Vec<Span>) {
        if self.is_whole(self.span(node)) {
            self.note(node, list);
        }
    }

    fn is_whole(&self, span: Span) -> bool {
        !self.place.repetitions.iter().any(|it| it.cuts(span))
    }

    /// In a macro's rule, a block may be a metavariable.
    fn is_written(&self, block: &syn::Block) -> bool {
        !self.text[self.span(block)].starts_with('$')
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
    ) {
        if self.place.is_text || !self.is_written(block) {
            return;
        }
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
            facts: (self.place.is_in_macro_code)
                .then(|| of_function(attributes, signature, Some(block))),
            ..FunctionSyntax::default()
        };
        self.walk(function, |walk| {
            walk.branch(Way::of_block(BranchKind::Function, block));
            walk.visit_block(block);
        });
    }

    /// A constant in a function is copied with the function, and a macro may turn one in its input
    /// into anything. Neither gets an entry of its own.
    fn constant(&mut self, name: &syn::Ident, kind: &syn::Type, value: &Expr, is_static: bool) {
        if self.current.is_some()
            || self.place.is_in_a_declaration
            || matches!(kind, syn::Type::Infer(_))
        {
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
            owner: self.place.owner.clone(),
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

    fn walk(&mut self, mut function: FunctionSyntax, inside: impl FnOnce(&mut Self)) {
        if self.place.is_text {
            return;
        }
        function.is_in_rules = self.place.is_in_rules;
        function.is_in_a_declaration = self.place.is_in_a_declaration;
        let outer = (self.current.replace(function), self.place.clone());
        (self.place.is_frozen, self.place.is_in_an_input) = (false, false);
        inside(self);
        self.done.extend(self.current.take());
        (self.current, self.place) = outer;
    }

    fn freeze(&mut self, node: &impl Extent) {
        self.note(node, |function| &mut function.frozen);
    }

    fn bare_body(&mut self, body: &Expr) {
        if !matches!(body, Expr::Block(_)) {
            self.note_whole(body, |function| &mut function.bare_bodies);
            self.value(body);
        }
    }

    /// A block around a place would move or copy what is there.
    fn value(&mut self, value: &Expr) {
        let is_place = match value {
            Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Paren(_) => true,
            _ => false,
        };
        let is_in_a_fragment = self
            .current
            .as_ref()
            .is_some_and(|it| it.fragment.is_some());
        if is_in_a_fragment && !is_place && !super::has_let(value) {
            self.note_whole(value, |function| &mut function.values);
        }
    }

    fn branch(&mut self, way: Way) {
        let (body, probe) = match way.body {
            Body::Block(block) => (self.span(block), Probe::Before(self.span(block).start + 1)),
            Body::Bare(value) => (self.span(value), Probe::Around(self.span(value))),
        };
        let has_probe = way.kind != BranchKind::Function && !self.place.is_frozen;
        let branch = BranchSyntax {
            kind: way.kind,
            span: way.arm.map_or(body, |arm| self.span(arm)),
            body,
            closed_by: way.closed_by.map(|(it, value)| (self.span(it), value)),
            probe: (has_probe && self.is_whole(body)).then_some(probe),
        };
        if let Some(function) = self.current.as_mut().filter(|_| !way.body.is_vacant()) {
            function.branches.push(branch);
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
                Expr::Lit(_) => return self.note_whole(whole, |it| &mut it.literals),
                _ => break,
            };
        }
        self.visit_expr(inner);
        types.into_iter().rev().for_each(|kind| self.freeze(kind));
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
        match self.place.owner {
            Some(_) => self.constant(&item.ident, &item.ty, &item.expr, false),
            None => self.visit_expr(&item.expr),
        }
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        let name = match &*item.self_ty {
            syn::Type::Path(own) if item.trait_.is_none() => own.path.get_ident(),
            _ => None,
        };
        let outer = std::mem::replace(&mut self.place.owner, name.map(ToString::to_string));
        visit::visit_item_impl(self, item);
        self.place.owner = outer;
    }

    fn visit_item(&mut self, item: &'ast syn::Item) {
        // A macro such as `thread_local!` evaluates it at run time. Else rustc rejects the guards.
        if let syn::Item::Static(item) = item
            && self.current.as_ref().and_then(|it| it.fragment) == Some(Fragment::Input)
            && !self.place.is_frozen
        {
            self.value(&item.expr);
            return self.visit_expr(&item.expr);
        }
        self.note(item, |function| &mut function.inner_items);
        self.freeze(item);
        let before = std::mem::replace(&mut self.place.is_frozen, true);
        visit::visit_item(self, item);
        self.place.is_frozen = before;
    }

    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        match &item.ident {
            Some(name) => self.definition(name, &item.mac),
            None => self.declaration(&item.mac),
        }
    }

    fn visit_impl_item_macro(&mut self, item: &'ast syn::ImplItemMacro) {
        let outer = std::mem::replace(&mut self.place.is_in_macro_code, true);
        self.declaration(&item.mac);
        self.place.is_in_macro_code = outer;
    }

    fn visit_trait_item_macro(&mut self, item: &'ast syn::TraitItemMacro) {
        let outer = std::mem::replace(&mut self.place.is_in_macro_code, true);
        self.declaration(&item.mac);
        self.place.is_in_macro_code = outer;
    }

    fn visit_block(&mut self, block: &'ast syn::Block) {
        if !self.is_written(block) {
            return;
        }
        let statement = |statement: &Stmt| {
            let span = self.span(statement);
            let declares_nothing = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_some(),
                Stmt::Macro(call) => call.semi_token.is_some() && is_plain(&call.mac),
                Stmt::Local(_) | Stmt::Item(_) => false,
            };
            StatementSyntax {
                span: Repetition::widen(&self.place.repetitions, span),
                is_plain: declares_nothing
                    && self.is_whole(span)
                    && !self.text[span].starts_with(['#', '/']),
            }
        };
        let outlined = BlockSyntax {
            span: self.span(block),
            statements: block.stmts.iter().map(statement).collect(),
        };
        if let Some(function) = self.current.as_mut().filter(|_| !self.place.is_frozen) {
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
        match (let_else(local), &local.init) {
            (Some(otherwise), _) => self.branch(Way::of_block(BranchKind::Else, otherwise)),
            (None, Some(value)) => self.value(&value.expr),
            (None, None) => {}
        }
        visit::visit_local(self, local);
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        if let Stmt::Expr(value, _) = statement
            && super::extent::attributes(super::extent::first_operand(value)).is_empty()
        {
            self.value(value);
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        self.bare_body(&arm.body);
        visit::visit_arm(self, arm);
    }

    fn visit_type(&mut self, kind: &'ast syn::Type) {
        self.freeze(kind);
    }

    fn visit_generic_argument(&mut self, argument: &'ast syn::GenericArgument) {
        self.freeze(&argument.span());
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.call(call);
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        ways(expression).into_iter().for_each(|it| self.branch(it));
        match expression {
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. }) => {
                let head = self.span(body).start + 1;
                // In a macro, only the branch's own probe counts steps, since that can be withdrawn alone.
                let is_free =
                    !self.place.is_frozen && !self.place.is_in_an_input && self.is_written(body);
                if let Some(function) = self.current.as_mut().filter(|_| is_free) {
                    function.loop_heads.push(head);
                }
            }
            Expr::Closure(closure) => {
                self.note(expression, |function| &mut function.closures);
                self.bare_body(&closure.body);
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
    fn no_guard_stands_where_a_macro_is_known_to_show_it() {
        let source = r#"fn f() { unimplemented!("{}", a); vec![b; c]; assert!(d); other!(e); }"#;
        let file = sample_file("src/lib.rs", source);
        let frozen = file.bodies.functions[0].frozen.iter();
        assert_eq!(Vec::from_iter(frozen.map(|&it| &file.text[it])), ["(d)"]);
    }
}
