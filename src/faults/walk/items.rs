//! The walk's way through items: their names, and the attributes that keep faults out.

use super::Walker;
use crate::faults::macros::Position;
use crate::faults::print;
use crate::faults::site::{Function, Node};
use crate::faults::skips::has_skip;
use crate::model::Span;
use crate::syntax::{Extent, last_ident};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, Meta, TraitItem};

impl<'a> Walker<'a> {
    pub(super) fn file(&mut self, tree: &'a syn::File) {
        if has_skip(&tree.attrs) {
            let whole = Span::new(0, self.site.file.text.as_str().len());
            self.found.skipped.push(whole);
            self.found.modules.push((Vec::new(), 0));
        }
        tree.items.iter().for_each(|item| self.item(item));
    }

    pub(super) fn item(&mut self, item: &'a Item) {
        let attributes = match item {
            Item::Fn(item) => &item.attrs,
            Item::Const(item) => &item.attrs,
            Item::Static(item) => &item.attrs,
            Item::Impl(item) => &item.attrs,
            Item::Trait(item) => &item.attrs,
            Item::Mod(item) => &item.attrs,
            Item::Macro(item) => &item.attrs,
            Item::Enum(item) => &item.attrs,
            Item::Struct(item) => &item.attrs,
            _ => &[][..],
        };
        self.scoped(item, attributes, |walker| match item {
            Item::Fn(item) => walker.function(&item.sig, &item.block),
            Item::Const(item) => walker.constant(&item.ident, &item.ty, &item.expr),
            Item::Static(item) => walker.constant(&item.ident, &item.ty, &item.expr),
            Item::Impl(item) => walker.implementation(item),
            Item::Trait(item) => {
                walker.site.scope.prefix += &format!("{}::", item.ident);
                visit::visit_item_trait(walker, item);
            }
            Item::Mod(item) => walker.module(item),
            Item::Macro(item) => match &item.ident {
                Some(name) => walker.macro_definition(name, &item.mac),
                None => walker.macro_call(&item.mac, Position::Item),
            },
            _ => visit::visit_item(walker, item),
        });
    }

    pub(super) fn impl_item(&mut self, item: &'a ImplItem) {
        match item {
            ImplItem::Fn(method) => self.scoped(item, &method.attrs, |walker| {
                walker.site.scope.spared_by_classic |= method.sig.ident == "new";
                walker.function(&method.sig, &method.block);
            }),
            ImplItem::Const(constant) => self.scoped(item, &constant.attrs, |walker| {
                walker.constant(&constant.ident, &constant.ty, &constant.expr);
            }),
            ImplItem::Macro(call) => self.scoped(item, &call.attrs, |walker| {
                walker.macro_call(&call.mac, Position::ImplItem);
            }),
            _ => self.scoped(item, &[], |walker| visit::visit_impl_item(walker, item)),
        }
    }

    pub(super) fn trait_item(&mut self, item: &'a TraitItem) {
        match item {
            TraitItem::Fn(method) => self.scoped(item, &method.attrs, |walker| {
                walker.site.scope.spared_by_classic |= method.sig.ident == "new";
                match &method.default {
                    Some(block) => walker.function(&method.sig, block),
                    None => walker.visit_signature(&method.sig),
                }
            }),
            TraitItem::Const(constant) => self.scoped(item, &constant.attrs, |walker| {
                if let Some((_, value)) = &constant.default {
                    walker.constant(&constant.ident, &constant.ty, value);
                }
            }),
            _ => self.scoped(item, &[], |walker| visit::visit_trait_item(walker, item)),
        }
    }

    /// Walks an item, which sees nothing of the expressions around it.
    fn scoped(
        &mut self,
        item: &impl Extent,
        attributes: &[Attribute],
        inside: impl FnOnce(&mut Self),
    ) {
        self.note_skippable(item);
        if attributes.iter().any(is_test) {
            return;
        }
        if has_skip(attributes) {
            self.found.skipped.push(self.site.span(item));
        }
        let scope = self.site.scope.clone();
        let parents = std::mem::take(&mut self.site.parents);
        let exits = std::mem::take(&mut self.site.exits);
        for cfg in attributes.iter().filter(|it| it.path().is_ident("cfg")) {
            self.site.scope.cfgs += &print::tokens(&cfg.meta).replace([',', ' '], "");
        }
        inside(self);
        (self.site.scope, self.site.parents, self.site.exits) = (scope, parents, exits);
    }

    fn function(&mut self, sig: &'a syn::Signature, block: &'a syn::Block) {
        let function = Function { sig, block };
        let scope = &mut self.site.scope;
        let name = format!("{}{}", scope.prefix, sig.ident);
        scope.prefix = format!("{name}::");
        scope.holder = Some(name.clone());
        scope.function = Some((function, name));
        scope.spared_by_classic |= matches!(sig.safety, syn::Safety::Unsafe(_));
        self.enter(Node::Function(function), |walker| {
            walker.visit_signature(sig);
            walker.visit_block(block);
        });
    }

    fn constant(&mut self, name: &syn::Ident, ty: &'a syn::Type, value: &'a syn::Expr) {
        let scope = &mut self.site.scope;
        if scope.function.is_none() {
            scope.holder = Some(format!("{}{name}", scope.prefix));
        }
        self.enter(Node::Constant(ty), |walker| {
            walker.visit_type(ty);
            walker.visit_expr(value);
        });
    }

    fn implementation(&mut self, item: &'a syn::ItemImpl) {
        let scope = &mut self.site.scope;
        let ty = print::tokens(&item.self_ty);
        scope.prefix += &match &item.trait_ {
            Some((path, _)) => format!("<impl {} for {ty}>::", print::tokens(path)),
            None => format!("{ty}::"),
        };
        scope.implements = item.trait_.as_ref().and_then(|(path, _)| last_ident(path));
        scope.spared_by_classic |= scope.implements.is_some_and(|name| name == "Default");
        visit::visit_item_impl(self, item);
    }

    fn module(&mut self, item: &'a syn::ItemMod) {
        let name = item.ident.unraw().to_string();
        self.site.scope.prefix += &format!("{name}::");
        self.modules.push(name);
        if item.content.is_none() {
            let declared = self.site.span(&item.ident).start;
            self.found.modules.push((self.modules.clone(), declared));
        }
        visit::visit_item_mod(self, item);
        self.modules.pop();
    }
}

fn is_test(attribute: &Attribute) -> bool {
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => list.tokens.to_string() == "test",
        meta => last_ident(meta.path()).is_some_and(|name| name == "test"),
    }
}
