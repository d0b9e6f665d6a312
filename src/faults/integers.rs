//! What the source alone tells about integers.

use crate::syntax::as_literal;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Expr, Type};

/// A primitive integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub signed: bool,
    bits: u32,
}

impl Integer {
    pub fn named(name: &str) -> Option<Integer> {
        let bits = match name.strip_prefix(['i', 'u'])? {
            "8" => 8,
            "16" => 16,
            "32" => 32,
            "64" | "size" => 64,
            "128" => 128,
            _ => return None,
        };
        let signed = name.starts_with('i');
        Some(Integer { signed, bits })
    }

    pub fn of(ty: &Type) -> Option<Integer> {
        match ty {
            Type::Path(named) => Integer::named(&named.path.get_ident()?.to_string()),
            _ => None,
        }
    }

    pub fn max(self) -> u128 {
        u128::MAX >> (128 - self.bits + u32::from(self.signed))
    }
}

pub fn literal(expr: &Expr) -> Option<&syn::LitInt> {
    match as_literal(expr)? {
        syn::Lit::Int(int) if !int.suffix().starts_with('f') => Some(int),
        _ => None,
    }
}

/// The value of an integer literal.
pub fn value(expr: &Expr) -> Option<u128> {
    literal(expr)?.base10_parse().ok()
}

/// A constant that a file declares.
#[derive(Clone, Copy)]
pub struct Constant {
    /// `None` if its type is not a primitive integer.
    pub ty: Option<Integer>,
    /// Its value, if that is a literal.
    pub value: Option<u128>,
}

/// A file's constants by name.
#[derive(Default)]
pub struct Constants(HashMap<String, Constant>);

impl Constants {
    pub fn of(tree: &syn::File) -> Constants {
        let mut constants = Constants::default();
        constants.visit_file(tree);
        constants
    }

    pub fn get(&self, name: &str) -> Option<Constant> {
        self.0.get(name).copied()
    }

    fn add(&mut self, name: &syn::Ident, ty: &Type, value: &Expr) {
        let constant = Constant {
            ty: Integer::of(ty),
            value: self::value(value),
        };
        let known = self.0.entry(name.to_string()).or_insert(constant);
        known.value = known.value.filter(|_| known.value == constant.value);
    }
}

impl Visit<'_> for Constants {
    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.add(&item.ident, &item.ty, &item.expr);
        visit::visit_item_const(self, item);
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.add(&item.ident, &item.ty, &item.expr);
    }
}
