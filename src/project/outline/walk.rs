//! The walk over a syn tree that fills an outline.

use super::attributes::{self, Attributes};
use super::macros::{self, Fragment};
use super::{Destination, Link, Module, Outline, Scope};
use crate::model::{Item, ItemKind, Span, Text};
use crate::project::cfg::Cfg;
use crate::project::span_of;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident};

pub(super) fn outline(text: &Text, file: &syn::File) -> Outline {
    let mut walk = Walk {
        text,
        found: Outline::default(),
        condition: Cfg::ALWAYS,
        path: Vec::new(),
        scopes: Vec::new(),
    };
    let condition = Attributes::of(&file.attrs).condition();
    walk.found.condition = (condition != Cfg::ALWAYS).then(|| condition.clone());
    walk.under(condition, Span::new(0, text.as_str().len()), |walk| {
        file.items.iter().for_each(|item| walk.visit_item(item));
    });
    walk.found
}

struct Walk<'a> {
    text: &'a Text,
    found: Outline,
    /// Of everything around the current node.
    condition: Cfg,
    path: Vec<String>,
    scopes: Vec<Scope>,
}

/// An item before its place in the file is known.
struct Entry {
    kind: ItemKind,
    name: String,
    span: Span,
    body: Option<Span>,
}

impl Walk<'_> {
    fn span(&self, node: impl Spanned) -> Span {
        span_of(self.text, node)
    }

    /// As the user wrote it, which the parser's own name for a later keyword is not.
    fn name(&self, ident: &Ident) -> String {
        let plain = ident.unraw().to_string();
        if self.text[self.span(ident)] == plain {
            plain
        } else {
            ident.to_string()
        }
    }

    fn on_one_line(&self, node: impl Spanned) -> String {
        let words: Vec<_> = self.text[self.span(node)].split_whitespace().collect();
        words
            .join(" ")
            .replace("< ", "<")
            .replace(", >", ">")
            .replace(" >", ">")
    }

    fn entry(
        &self,
        kind: ItemKind,
        ident: &Ident,
        node: impl Spanned,
        body: Option<Span>,
    ) -> Entry {
        Entry {
            kind,
            name: self.name(ident),
            span: self.span(node),
            body,
        }
    }

    fn under(&mut self, condition: Cfg, span: Span, inside: impl FnOnce(&mut Self)) {
        if condition == Cfg::ALWAYS {
            return inside(self);
        }
        let combined = self.condition.and(&condition);
        self.found.gates.push((span, combined.clone()));
        let outer = std::mem::replace(&mut self.condition, combined);
        inside(self);
        self.condition = outer;
    }

    fn gated(&mut self, attrs: &[Attribute], node: impl Spanned, inside: impl FnOnce(&mut Self)) {
        match Attributes::of(attrs).condition() {
            // Finding a span costs as much as printing the node.
            condition if condition == Cfg::ALWAYS => inside(self),
            condition => self.under(condition, self.span(node), inside),
        }
    }

    fn item(&mut self, mut entry: Entry, attrs: &[Attribute], inside: impl FnOnce(&mut Self)) {
        let attributes = Attributes::of(attrs);
        let mut condition = attributes.condition();
        if entry.kind == ItemKind::Function && attributes.mark_a_test() {
            entry.kind = ItemKind::Test {
                should_panic: attributes.has("should_panic"),
            };
        }
        if matches!(entry.kind, ItemKind::Test { .. }) || attributes.has("bench") {
            condition = condition.and(&Cfg::test());
        }
        self.path.push(entry.name);
        self.found.items.push(Item {
            kind: entry.kind,
            path: self.path.clone(),
            span: entry.span,
            body: entry.body,
            doc: attributes.doc(),
        });
        self.under(condition, entry.span, inside);
        self.path.pop();
    }

    fn link(&mut self, node: impl Spanned, to: Destination) {
        self.found.links.push(Link {
            line: self.text.line_of(self.span(node).start),
            condition: self.condition.clone(),
            scopes: self.scopes.clone(),
            to,
        });
    }

    fn module(&self, node: &syn::ItemMod) -> Module {
        Module {
            name: self.name(&node.ident),
            paths: Attributes::of(&node.attrs).paths(),
        }
    }

    /// A macro in place of items may keep any of its input, or none.
    fn item_macro(&mut self, mac: &syn::Macro) {
        if macros::is_understood(mac) {
            return self.visit_macro(mac);
        }
        if let Some(folder) = macros::module_folder(mac) {
            return self.link(&mac.path, Destination::Folder(folder));
        }
        if let Some(last) = mac.path.segments.last() {
            self.link(&mac.path, Destination::Call(self.name(&last.ident)));
        }
        let fragments = macros::fragments(mac.tokens.clone());
        if fragments.is_empty() {
            for word in macros::words(mac.tokens.clone()) {
                let module = Module {
                    name: self.name(&word),
                    paths: vec![(Cfg::Unknown, None)],
                };
                self.link(&word, Destination::Guess(module));
            }
            return;
        }
        self.under(
            Cfg::Unknown,
            self.span(mac.delimiter.span().join()),
            |walk| {
                fragments
                    .iter()
                    .for_each(|fragment| walk.fragment(fragment));
            },
        );
    }

    fn fragment(&mut self, fragment: &Fragment) {
        match fragment {
            Fragment::Item(item) => self.visit_item(item),
            Fragment::Function {
                attrs,
                name,
                start,
                body,
            } => {
                let block = self.span(body);
                let mut entry = self.entry(ItemKind::Function, name, *start, Some(block));
                entry.span = entry.span.join(block);
                self.item(entry, attrs, |walk| {
                    if let Ok(block) = syn::parse2(quote::quote!(#body)) {
                        walk.visit_block(&block);
                    }
                });
            }
        }
    }

    /// They belong where the macro is called, which may be in any file.
    fn modules_in_rules(&mut self, name: &Ident, mac: &syn::Macro) {
        for node in macros::module_declarations(mac.tokens.clone()) {
            let condition = Cfg::Unknown.and(&Attributes::of(&node.attrs).condition());
            let (name, module) = (self.name(name), self.module(&node));
            // Another macro may be what calls it, most likely from here.
            let outer = self.condition.clone();
            self.condition = outer.and(&condition);
            self.link(&node.ident, Destination::Guess(module.clone()));
            self.condition = outer;
            self.found.macro_modules.push((name, condition, module));
        }
    }
}

macro_rules! visit_gated {
    ($($method:ident: $node:ident,)*) => {$(
        fn $method(&mut self, node: &'ast syn::$node) {
            self.gated(&node.attrs, node, |walk| visit::$method(walk, node));
        }
    )*};
}

macro_rules! visit_items {
    ($($method:ident($node:ident: $type:ident) => $kind:ident, $name:expr, $body:expr;)*) => {$(
        fn $method(&mut self, $node: &'ast syn::$type) {
            let body = $body.map(|body| self.span(body));
            let entry = self.entry(ItemKind::$kind, &$name, $node, body);
            self.item(entry, &$node.attrs, |walk| visit::$method(walk, $node));
        }
    )*};
}

const NO_BODY: Option<proc_macro2::Span> = None;

fn braces(block: &syn::Block) -> proc_macro2::Span {
    block.brace_token.span.join()
}

impl<'ast> Visit<'ast> for Walk<'_> {
    visit_gated! {
        visit_arm: Arm,
        visit_field: Field,
        visit_field_pat: FieldPat,
        visit_field_value: FieldValue,
        visit_item_extern_crate: ItemExternCrate,
        visit_item_foreign_mod: ItemForeignMod,
        visit_item_use: ItemUse,
        visit_local: Local,
        visit_pat_type: PatType,
        visit_stmt_macro: StmtMacro,
        visit_variant: Variant,
    }

    visit_items! {
        visit_item_fn(node: ItemFn) => Function, node.sig.ident, Some(braces(&node.block));
        visit_impl_item_fn(node: ImplItemFn) => Function, node.sig.ident, Some(braces(&node.block));
        visit_trait_item_fn(node: TraitItemFn) => Function, node.sig.ident, node.default.as_ref().map(braces);
        visit_foreign_item_fn(node: ForeignItemFn) => Function, node.sig.ident, NO_BODY;
        visit_item_const(node: ItemConst) => Constant, node.ident, Some(&node.expr);
        visit_item_static(node: ItemStatic) => Constant, node.ident, Some(&node.expr);
        visit_impl_item_const(node: ImplItemConst) => Constant, node.ident, Some(&node.expr);
        visit_trait_item_const(node: TraitItemConst) => Constant, node.ident, node.default.as_ref().map(|(_, value)| value);
        visit_foreign_item_static(node: ForeignItemStatic) => Constant, node.ident, NO_BODY;
        visit_item_struct(node: ItemStruct) => Type, node.ident, NO_BODY;
        visit_item_enum(node: ItemEnum) => Type, node.ident, NO_BODY;
        visit_item_union(node: ItemUnion) => Type, node.ident, NO_BODY;
        visit_item_type(node: ItemType) => Type, node.ident, NO_BODY;
        visit_impl_item_type(node: ImplItemType) => Type, node.ident, NO_BODY;
        visit_trait_item_type(node: TraitItemType) => Type, node.ident, NO_BODY;
        visit_item_trait(node: ItemTrait) => Trait, node.ident, NO_BODY;
    }

    fn visit_item_impl(&mut self, node: &'ast syn::ItemImpl) {
        let own = self.on_one_line(&node.self_ty);
        let name = match &node.trait_ {
            Some((path, _)) => format!("<{own} as {}>", self.on_one_line(path)),
            None => own,
        };
        let entry = Entry {
            kind: ItemKind::Impl,
            name,
            span: self.span(node),
            body: None,
        };
        self.item(entry, &node.attrs, |walk| {
            visit::visit_item_impl(walk, node)
        });
    }

    fn visit_item_mod(&mut self, node: &'ast syn::ItemMod) {
        let module = self.module(node);
        let entry = self.entry(ItemKind::Module, &node.ident, node, None);
        self.item(entry, &node.attrs, |walk| match &node.content {
            None => walk.link(&node.ident, Destination::Module(module)),
            Some((_, items)) => {
                walk.scopes.push(Scope::Module(module));
                items.iter().for_each(|item| walk.visit_item(item));
                walk.scopes.pop();
            }
        });
    }

    fn visit_item_macro(&mut self, node: &'ast syn::ItemMacro) {
        let Some(ident) = &node.ident else {
            return self.gated(&node.attrs, node, |walk| walk.item_macro(&node.mac));
        };
        let rules = self.span(node.mac.delimiter.span().join());
        let mut entry = self.entry(ItemKind::Macro, ident, node, Some(rules));
        entry.name.push('!');
        self.item(entry, &node.attrs, |walk| {
            walk.modules_in_rules(ident, &node.mac)
        });
    }

    fn visit_impl_item_macro(&mut self, node: &'ast syn::ImplItemMacro) {
        self.gated(&node.attrs, node, |walk| walk.item_macro(&node.mac));
    }

    fn visit_trait_item_macro(&mut self, node: &'ast syn::TraitItemMacro) {
        self.gated(&node.attrs, node, |walk| walk.item_macro(&node.mac));
    }

    fn visit_macro(&mut self, mac: &'ast syn::Macro) {
        if let Some(pieces) = macros::included_path(mac) {
            self.link(&mac.path, Destination::Include(pieces));
        } else if let Some(branches) = macros::cfg_branches(mac) {
            for branch in branches {
                self.under(branch.condition, self.span(branch.span), |walk| {
                    branch
                        .statements
                        .iter()
                        .for_each(|statement| walk.visit_stmt(statement));
                });
            }
        } else {
            macros::arguments(mac)
                .iter()
                .for_each(|argument| self.visit_expr(argument));
        }
    }

    fn visit_block(&mut self, node: &'ast syn::Block) {
        self.scopes.push(Scope::Block);
        visit::visit_block(self, node);
        self.scopes.pop();
    }

    fn visit_stmt(&mut self, node: &'ast syn::Stmt) {
        let syn::Stmt::Expr(expression, _) = node else {
            return visit::visit_stmt(self, node);
        };
        // The attributes of `#[cfg(..)] a = b;` hang on `a`, but decide about the whole statement.
        let mut first = expression;
        while let Some(left) =
            left_operand(first).filter(|_| attributes::of_expression(first).is_empty())
        {
            first = left;
        }
        self.gated(attributes::of_expression(first), node, |walk| {
            visit::visit_expr(walk, expression)
        });
    }

    fn visit_expr(&mut self, node: &'ast syn::Expr) {
        self.gated(attributes::of_expression(node), node, |walk| {
            visit::visit_expr(walk, node)
        });
    }

    fn visit_attribute(&mut self, _: &'ast Attribute) {}
}

fn left_operand(expression: &syn::Expr) -> Option<&syn::Expr> {
    match expression {
        syn::Expr::Assign(node) => Some(&node.left),
        syn::Expr::Binary(node) => Some(&node.left),
        syn::Expr::Cast(node) => Some(&node.expr),
        _ => None,
    }
}
