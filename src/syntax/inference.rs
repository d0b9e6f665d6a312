//! Finds the local variables whose type may come from how they are used.
//!
//! A guard keeps the original code beside the faulty one, where it still steers inference. If a
//! fault removes a use of such a variable, only a whole copy of the body types it as the patch would.

use super::nodes::untyped;
use std::collections::HashSet;
use syn::visit::{self, Visit};
use syn::{Expr, Pat};

/// Methods whose result is whatever the caller wants.
const OPEN_METHODS: &str =
    "into try_into collect parse sum product unzip partition cast as_ref as_mut borrow extract";
/// Methods whose result has one type, whatever they are called on.
const CLOSED_METHODS: &str = "len count is_empty to_string is_some is_none contains";

pub fn open_locals(body: &syn::Block) -> HashSet<String> {
    let mut locals = Locals::default();
    locals.visit_block(body);
    locals.open
}

#[derive(Default)]
struct Locals {
    open: HashSet<String>,
    /// The pattern being visited binds a value that is open.
    binding_open: bool,
}

impl Locals {
    fn bind(&mut self, pattern: &Pat, is_open: bool) {
        self.binding_open =
            is_open && !matches!(pattern, Pat::Type(typed) if !has_holes(&typed.ty));
        self.visit_pat(pattern);
        self.binding_open = false;
    }

    fn is_open(&self, value: &Expr) -> bool {
        match value {
            Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Int(number) => number.suffix().is_empty(),
                syn::Lit::Float(number) => number.suffix().is_empty(),
                _ => false,
            },
            Expr::Path(path) => path
                .path
                .get_ident()
                .is_some_and(|name| name == "None" || self.open.contains(&name.to_string())),
            Expr::Cast(cast) => has_holes(&cast.ty),
            Expr::Field(field) => self.is_open(&field.base),
            Expr::Index(index) => self.is_open(&index.expr),
            Expr::Unary(unary) => self.is_open(&unary.expr),
            Expr::Reference(reference) => self.is_open(&reference.expr),
            Expr::Paren(inner) => self.is_open(&inner.expr),
            Expr::Try(tried) => self.is_open(&tried.expr),
            Expr::Await(awaited) => self.is_open(&awaited.base),
            Expr::Binary(binary) => match binary.op {
                syn::BinOp::Shl(_) | syn::BinOp::Shr(_) => self.is_open(&binary.left),
                _ => self.is_open(&binary.right) && self.is_open(&binary.left),
            },
            Expr::Range(range) => range
                .start
                .iter()
                .chain(&range.end)
                .all(|end| self.is_open(end)),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|part| self.is_open(part)),
            Expr::MethodCall(call) if CLOSED_METHODS.split(' ').any(|name| call.method == name) => {
                false
            }
            Expr::MethodCall(call) => {
                call.turbofish.is_none() && OPEN_METHODS.split(' ').any(|name| call.method == name)
                    || self.is_open(&call.receiver)
            }
            Expr::Call(call) => {
                !matches!(&*call.func, Expr::Path(path) if path.path.segments.first().is_some_and(|first| first.ident == "Self" || first.ident == "String"))
            }
            _ => true,
        }
    }
}

impl<'ast> Visit<'ast> for Locals {
    fn visit_local(&mut self, local: &'ast syn::Local) {
        match &local.init {
            Some(value) => {
                self.visit_local_init(value);
                self.bind(&local.pat, self.is_open(&value.expr));
            }
            // Dropping its first assignment breaks a later use, whatever its type.
            None => self.bind(untyped(&local.pat), true),
        }
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::ForLoop(each) => self.bind(&each.pat, self.is_open(&each.expr)),
            Expr::Let(test) => self.bind(&test.pat, self.is_open(&test.expr)),
            Expr::Match(choice) => {
                let is_open = self.is_open(&choice.expr);
                choice
                    .arms
                    .iter()
                    .for_each(|arm| self.bind(&arm.pat, is_open));
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_pat_ident(&mut self, name: &'ast syn::PatIdent) {
        if self.binding_open && !name.ident.to_string().starts_with(char::is_uppercase) {
            self.open.insert(name.ident.to_string());
        }
        visit::visit_pat_ident(self, name);
    }

    fn visit_item(&mut self, _: &'ast syn::Item) {}
}

fn has_holes(kind: &syn::Type) -> bool {
    struct FindHole(bool);
    impl Visit<'_> for FindHole {
        fn visit_type_infer(&mut self, _: &syn::TypeInfer) {
            self.0 = true;
        }
    }
    let mut found = FindHole(false);
    found.visit_type(kind);
    found.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_open_unless_its_value_or_annotation_gives_its_type() {
        let body = "{ let a = Vec::new(); let b: Vec<_> = x.collect(); let c = 0; let d: u8; let e = c + 1; for f in 0..9 {}
                      let p: u8 = 0; let q = a.len(); let r = self.items.first(); let s = 1u8; for t in 0..q {} }";
        let mut open: Vec<String> = open_locals(&syn::parse_str(body).unwrap())
            .into_iter()
            .collect();
        open.sort();
        assert_eq!(open, ["a", "b", "c", "d", "e", "f"]);
    }
}
