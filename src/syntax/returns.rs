//! What a function's result allows for a second body beside its own.

use super::facts::has_impl;
use crate::model::Returns;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, GenericArgument, PathArguments, TypeParamBound};

/// Gives also the type of an iterator's items, if it can be named.
pub fn returns(output: &syn::ReturnType, body: &syn::Block) -> (Returns, Option<String>) {
    let syn::ReturnType::Type(_, kind) = output else {
        return (Returns::Named, None);
    };
    let iterator = match &**kind {
        syn::Type::ImplTrait(opaque) => opaque.bounds.iter().find_map(iterator_arguments),
        _ => None,
    };
    match iterator {
        // A `return` would pass by what wraps the body's value.
        Some(arguments) if !has_return(body) => (Returns::Iterator, item_type(arguments)),
        _ if has_impl(kind) => (Returns::Opaque, None),
        _ => (Returns::Named, None),
    }
}

fn iterator_arguments(bound: &TypeParamBound) -> Option<&PathArguments> {
    let TypeParamBound::Trait(bound) = bound else {
        return None;
    };
    let names = ["Iterator", "DoubleEndedIterator", "ExactSizeIterator"];
    let last = bound.path.segments.last()?;
    let is_iterator = names.iter().any(|name| last.ident == name);
    is_iterator.then_some(&last.arguments)
}

fn item_type(arguments: &PathArguments) -> Option<String> {
    let PathArguments::AngleBracketed(list) = arguments else {
        return None;
    };
    let GenericArgument::AssocType(item) = list.args.first()? else {
        return None;
    };
    let text = item.ty.to_token_stream().to_string();
    (!has_impl(&item.ty) && !text.contains('\n')).then_some(text)
}

fn has_return(body: &syn::Block) -> bool {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_expr(&mut self, expression: &Expr) {
            match expression {
                Expr::Return(_) => self.0 = true,
                Expr::Closure(_) | Expr::Async(_) => {}
                _ => visit::visit_expr(self, expression),
            }
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut found = Find(false);
    found.visit_block(body);
    found.0
}
