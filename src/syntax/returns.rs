//! Whether a function's return type lets a copy of its body stand beside the original.

use super::facts::has_impl;
use super::nodes::{generic_arguments, path_ends_with, trait_path};
use crate::model::Returns;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, GenericArgument};

/// The kind of return type, and the type of an iterator's items if that can be named.
pub fn returns(output: &syn::ReturnType, body: &syn::Block) -> (Returns, Option<String>) {
    let syn::ReturnType::Type(_, kind) = output else {
        return (Returns::Named, None);
    };
    let names = ["Iterator", "DoubleEndedIterator", "ExactSizeIterator"];
    let is_iterator = |path: &&syn::Path| names.iter().any(|name| path_ends_with(path, name));
    let iterator = match &**kind {
        syn::Type::ImplTrait(opaque) => opaque
            .bounds
            .iter()
            .filter_map(trait_path)
            .find(is_iterator),
        _ => None,
    };
    match iterator {
        // A `return` would pass by what wraps the body's value.
        Some(path) if !has_return(body) => (Returns::Iterator, item_type(path)),
        _ if has_impl(kind) => (Returns::Opaque, None),
        _ => (Returns::Named, None),
    }
}

fn item_type(iterator: &syn::Path) -> Option<String> {
    let GenericArgument::AssocType(item) = *generic_arguments(iterator).first()? else {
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
