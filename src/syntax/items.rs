//! The walk over a syn tree that finds its items, their conditions and their links to other files.

use super::attributes::Attributes;
use super::cfg::Cfg;
use super::extent::{self, span_of};
use super::facts;
use super::known_macros::KnownMacro;
use super::macro_code::{Piece, code_in};
use super::macro_rules::{matches_tokens, rules};
use super::macros::{self, InnerItem};
use super::modules::{Destination, Link, Module, Modules, Nesting};
use super::nodes::{braces, path_ends_with};
use crate::model::{Item, ItemFacts, ItemKind, Span, Text};
use proc_macro2::TokenTree;
use quote::quote;
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident};

/// A file's items, each stretch that is under a condition, and its links to other files.
pub(super) fn items(text: &Text, file: &syn::File) -> (Vec<Item>, Vec<(Span, Cfg)>, Modules) {
    let mut walk = ItemWalk::new(text, Cfg::ALWAYS);
    let condition = Attributes::of(&file.attrs).condition();
    walk.modules.condition = (condition != Cfg::ALWAYS).then(|| condition.clone());
    walk.under(condition, Span::new(0, text.as_str().len()), |walk| {
        file.items.iter().for_each(|item| walk.visit_item(item));
    });
    (walk.items, walk.gates, walk.modules)
}

struct ItemWalk<'a> {
    text: &'a Text,
    items: Vec<Item>,
    gates: Vec<(Span, Cfg)>,
    modules: Modules,
    /// Of everything around the current node.
    condition: Cfg,
    path: Vec<String>,
    nesting: Vec<Nesting>,
}

impl<'a> ItemWalk<'a> {
    fn new(text: &'a Text, condition: Cfg) -> Self {
        ItemWalk {
            text,
            items: Vec::new(),
            gates: Vec::new(),
            modules: Modules::default(),
            condition,
            path: Vec::new(),
            nesting: Vec::new(),
        }
    }

    fn span(&self, node: impl Spanned) -> Span {
        span_of(self.text, &node.span())
    }

    /// The name as the user wrote it, without the `r#` that lets syn read a later keyword as a name.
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

    /// An item whose path is only its name so far.
    fn entry(&self, kind: ItemKind, name: String, node: impl Spanned) -> Item {
        Item {
            kind,
            path: vec![name],
            span: self.span(node),
            body: None,
            doc: String::new(),
            facts: ItemFacts::default(),
        }
    }

    fn under(&mut self, condition: Cfg, span: Span, inside: impl FnOnce(&mut Self)) {
        if condition == Cfg::ALWAYS {
            return inside(self);
        }
        let combined = self.condition.and(&condition);
        self.gates.push((span, combined.clone()));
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

    fn item(&mut self, mut item: Item, attrs: &[Attribute], inside: impl FnOnce(&mut Self)) {
        let attributes = Attributes::of(attrs);
        let mut condition = attributes.condition();
        if item.kind == ItemKind::Function && attributes.mark_a_test() {
            item.kind = ItemKind::Test {
                should_panic: attributes.has("should_panic"),
            };
        }
        if matches!(item.kind, ItemKind::Test { .. }) || attributes.has("bench") {
            condition = condition.and(&Cfg::test());
        }
        self.path.append(&mut item.path);
        (item.path, item.doc) = (self.path.clone(), attributes.doc());
        facts::add_attributes(&mut item.facts, &attributes);
        let span = item.span;
        self.items.push(item);
        self.under(condition, span, inside);
        self.path.pop();
    }

    fn function(
        &self,
        whole: impl Spanned,
        attrs: &[Attribute],
        signature: &syn::Signature,
        body: Option<&syn::Block>,
    ) -> Item {
        Item {
            body: body.map(|block| self.span(braces(block))),
            facts: facts::of_function(attrs, signature, body),
            ..self.entry(ItemKind::Function, self.name(&signature.ident), whole)
        }
    }

    fn link(&mut self, node: impl Spanned, to: Destination) {
        self.modules.links.push(Link {
            line: self.text.line_of(self.span(node).start),
            condition: self.condition.clone(),
            nesting: self.nesting.clone(),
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
        if path_ends_with(&mac.path, "include") || macros::cfg_branches(mac).is_some() {
            return self.visit_macro(mac);
        }
        if let Some(folder) = macros::module_folder(mac) {
            return self.link(&mac.path, Destination::Folder(folder));
        }
        if let Some(last) = mac.path.segments.last() {
            self.link(&mac.path, Destination::Call(self.name(&last.ident)));
        }
        let inner_items = macros::inner_items(mac.tokens.clone());
        if inner_items.is_empty() {
            let words = mac
                .tokens
                .clone()
                .into_iter()
                .filter_map(|token| match token {
                    TokenTree::Ident(word) => Some(word),
                    _ => None,
                });
            for word in BTreeSet::from_iter(words) {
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
                inner_items
                    .iter()
                    .for_each(|inner_item| walk.inner_item(inner_item));
            },
        );
    }

    fn inner_item(&mut self, inner_item: &InnerItem) {
        match inner_item {
            InnerItem::Parsed(item) => self.visit_item(item),
            InnerItem::Loose(function) => {
                let (name, body) = (self.name(&function.name), &function.body);
                let whole = whole(&[], function.start, body.span());
                let mut entry = self.entry(ItemKind::Function, name, whole);
                entry.body = Some(self.span(body));
                entry.facts = facts::of_loose_function(&function.signature, body.stream());
                self.item(entry, &function.attrs, |walk| {
                    if let Ok(block) = syn::parse2(quote!(#body)) {
                        walk.visit_block(&block);
                    }
                });
            }
        }
    }

    /// Takes the conditions in code whose items and modules may not exist as they are written.
    fn gates_in(&mut self, code: &[Piece]) {
        let mut walk = ItemWalk::new(self.text, self.condition.clone());
        code.iter().for_each(|piece| piece.visit(&mut walk));
        self.gates.extend(walk.gates);
    }

    /// The modules that a macro's rules declare belong where it is called, which may be in any file.
    fn modules_in_rules(&mut self, name: &Ident, mac: &syn::Macro) {
        for node in macros::module_declarations(mac.tokens.clone()) {
            let condition = Cfg::Unknown.and(&Attributes::of(&node.attrs).condition());
            let (name, module) = (self.name(name), self.module(&node));
            // Another macro may be what calls it, most likely from here.
            let outer = self.condition.clone();
            self.condition = outer.and(&condition);
            self.link(&node.ident, Destination::Guess(module.clone()));
            self.condition = outer;
            self.modules.in_macros.push((name, condition, module));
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
    ($($method:ident($node:ident: $type:ident) => $kind:ident, $body:expr $(, $facts:expr)?;)*) => {$(
        fn $method(&mut self, $node: &'ast syn::$type) {
            let mut entry = self.entry(ItemKind::$kind, self.name(&$node.ident), $node);
            entry.body = $body.map(|body| self.span(body));
            $(entry.facts = $facts;)?
            self.item(entry, &$node.attrs, |walk| visit::$method(walk, $node));
        }
    )*};
}

const NO_BODY: Option<proc_macro2::Span> = None;

/// Joins an item's ends. Printing the item to find them would print every body once for each item around it.
fn whole(attrs: &[Attribute], head: impl Spanned, end: proc_macro2::Span) -> proc_macro2::Span {
    let start = extent::outer(attrs).unwrap_or_else(|| head.span());
    start.join(end).unwrap_or(start)
}

impl<'ast> Visit<'ast> for ItemWalk<'_> {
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
        visit_item_const(node: ItemConst) => Constant, Some(&node.expr), facts::of_const(node);
        visit_item_static(node: ItemStatic) => Constant, Some(&node.expr), facts::of_static(node);
        visit_impl_item_const(node: ImplItemConst) => Constant, Some(&node.expr);
        visit_trait_item_const(node: TraitItemConst) => Constant, node.default.as_ref().map(|(_, value)| value);
        visit_foreign_item_static(node: ForeignItemStatic) => Constant, NO_BODY;
        visit_item_struct(node: ItemStruct) => Type, NO_BODY;
        visit_item_enum(node: ItemEnum) => Type, NO_BODY;
        visit_item_union(node: ItemUnion) => Type, NO_BODY;
        visit_item_type(node: ItemType) => Type, NO_BODY;
        visit_impl_item_type(node: ImplItemType) => Type, NO_BODY;
        visit_trait_item_type(node: TraitItemType) => Type, NO_BODY;
        visit_item_trait(node: ItemTrait) => Trait, NO_BODY;
    }

    fn visit_item_fn(&mut self, node: &'ast syn::ItemFn) {
        let (attrs, vis, sig, block) = (&node.attrs, &node.vis, &node.sig, &node.block);
        let whole = whole(attrs, quote!(#vis #sig), braces(block));
        let entry = self.function(whole, attrs, sig, Some(block));
        self.item(entry, attrs, |walk| visit::visit_item_fn(walk, node));
    }

    fn visit_impl_item_fn(&mut self, node: &'ast syn::ImplItemFn) {
        let (vis, default, sig) = (&node.vis, &node.modifiers.defaultness, &node.sig);
        let whole = whole(&node.attrs, quote!(#vis #default #sig), braces(&node.block));
        let entry = self.function(whole, &node.attrs, sig, Some(&node.block));
        self.item(entry, &node.attrs, |it| visit::visit_impl_item_fn(it, node));
    }

    fn visit_trait_item_fn(&mut self, node: &'ast syn::TraitItemFn) {
        let entry = self.function(node, &node.attrs, &node.sig, node.default.as_ref());
        self.item(entry, &node.attrs, |it| {
            visit::visit_trait_item_fn(it, node)
        });
    }

    fn visit_foreign_item_fn(&mut self, node: &'ast syn::ForeignItemFn) {
        let entry = self.function(node, &node.attrs, &node.sig, None);
        self.item(entry, &node.attrs, |it| {
            visit::visit_signature(it, &node.sig)
        });
    }

    fn visit_item_impl(&mut self, node: &'ast syn::ItemImpl) {
        let own = self.on_one_line(&node.self_ty);
        let name = match &node.trait_ {
            Some((path, _)) => format!("<{own} as {}>", self.on_one_line(path)),
            None => own,
        };
        let (default, safety, keyword) =
            (node.modifiers.defaultness, node.unsafety, node.impl_token);
        let head = quote!(#default #safety #keyword);
        let whole = whole(&node.attrs, head, node.brace_token.span.close());
        let entry = self.entry(ItemKind::Impl, name, whole);
        self.item(entry, &node.attrs, |it| visit::visit_item_impl(it, node));
    }

    fn visit_item_mod(&mut self, node: &'ast syn::ItemMod) {
        let module = self.module(node);
        let entry = self.entry(ItemKind::Module, module.name.clone(), node);
        self.item(entry, &node.attrs, |walk| match &node.content {
            None => walk.link(&node.ident, Destination::Module(module)),
            Some((_, items)) => {
                walk.nesting.push(Nesting::Module(module));
                items.iter().for_each(|item| walk.visit_item(item));
                walk.nesting.pop();
            }
        });
    }

    fn visit_item_macro(&mut self, node: &'ast syn::ItemMacro) {
        let Some(ident) = &node.ident else {
            return self.gated(&node.attrs, node, |walk| walk.item_macro(&node.mac));
        };
        let mut entry = self.entry(ItemKind::Macro, self.name(ident) + "!", node);
        entry.body = Some(self.span(node.mac.delimiter.span().join()));
        entry.facts = facts::of_tokens(node.mac.tokens.clone());
        entry.facts.matches_tokens = matches_tokens(&node.mac);
        // A macro that is not exported is compiled only if a call of it is.
        let used = match Attributes::of(&node.attrs).has("macro_export") {
            true => Cfg::ALWAYS,
            false => Cfg::Unknown,
        };
        self.item(entry, &node.attrs, |walk| {
            walk.modules_in_rules(ident, &node.mac);
            for rule in rules(&node.mac) {
                let body = rule.body.moved(walk.text.code_start());
                walk.under(used.clone(), body, |walk| walk.gates_in(&rule.code));
            }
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
                let statements = syn::Block::parse_within.parse2(branch.tokens);
                self.under(branch.condition, self.span(branch.span), |walk| {
                    statements
                        .iter()
                        .flatten()
                        .for_each(|it| walk.visit_stmt(it));
                });
            }
        } else if let Some(arguments) = macros::arguments(mac) {
            arguments.iter().for_each(|it| self.visit_expr(it));
        } else if KnownMacro::of(mac).is_none_or(KnownMacro::runs_its_arguments) {
            self.gates_in(&code_in(mac));
        }
    }

    fn visit_block(&mut self, node: &'ast syn::Block) {
        self.nesting.push(Nesting::Block);
        visit::visit_block(self, node);
        self.nesting.pop();
    }

    fn visit_stmt(&mut self, node: &'ast syn::Stmt) {
        let syn::Stmt::Expr(expression, _) = node else {
            return visit::visit_stmt(self, node);
        };
        // The attributes of `#[cfg(..)] a = b;` hang on `a`, but decide about the whole statement.
        let first = extent::first_operand(expression);
        self.gated(extent::attributes(first), node, |walk| {
            visit::visit_expr(walk, expression)
        });
    }

    fn visit_expr(&mut self, node: &'ast syn::Expr) {
        self.gated(extent::attributes(node), node, |walk| {
            visit::visit_expr(walk, node)
        });
    }

    fn visit_attribute(&mut self, _: &'ast Attribute) {}
}
