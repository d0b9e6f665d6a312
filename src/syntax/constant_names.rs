//! The walk that finds where a name in capitals only stands for its value, or is only imported.
//!
//! Anywhere else, such as in a type or a pattern, the compiler itself needs a constant's value.

use super::extent::span_of;
use super::functions::is_constant;
use super::nodes::last_name;
use crate::model::{ConstantNames, Text};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

pub fn constant_names(text: &Text, tree: &syn::File) -> ConstantNames {
    let mut walk = NameWalk {
        text,
        names: ConstantNames::default(),
    };
    walk.visit_file(tree);
    walk.names
}

struct NameWalk<'a> {
    text: &'a Text,
    names: ConstantNames,
}

impl NameWalk<'_> {
    fn start_of(&self, name: &syn::Ident) -> Option<usize> {
        let span = span_of(self.text, &name.span());
        (!self.text[span].contains(char::is_lowercase)).then_some(span.start)
    }

    /// What a late constant borrows first is kept alive for it.
    fn value(&mut self, value: &syn::Expr) {
        match value {
            syn::Expr::Reference(reference) => self.visit_expr(&reference.expr),
            value => self.visit_expr(value),
        }
    }

    /// What a macro makes of its tokens cannot be told, and rustc will say if one was no value.
    fn guess(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.names.values.extend(self.start_of(&name)),
                TokenTree::Group(group) => self.guess(group.stream()),
                _ => {}
            }
        }
    }
}

impl<'ast> Visit<'ast> for NameWalk<'_> {
    fn visit_expr_path(&mut self, value: &'ast syn::ExprPath) {
        let last = value.path.segments.last();
        (self.names.values).extend(last.and_then(|it| self.start_of(&it.ident)));
    }

    fn visit_use_name(&mut self, import: &'ast syn::UseName) {
        self.names.imports.extend(self.start_of(&import.ident));
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        let name = last_name(&call.path);
        // These take a pattern, or turn a name into text.
        if !(name.ends_with("matches") || name == "stringify" || name.starts_with("quote")) {
            self.guess(call.tokens.clone());
        }
    }

    /// What is built of constants and then borrowed lives for ever, and a raw pointer may count on that unseen.
    fn visit_expr_reference(&mut self, reference: &'ast syn::ExprReference) {
        if matches!(*reference.expr, syn::Expr::Path(_)) || !is_constant(&reference.expr) {
            self.visit_expr(&reference.expr);
        }
    }

    fn visit_item_const(&mut self, item: &'ast syn::ItemConst) {
        self.value(&item.expr);
    }

    fn visit_item_static(&mut self, item: &'ast syn::ItemStatic) {
        self.value(&item.expr);
    }

    fn visit_expr_repeat(&mut self, repeat: &'ast syn::ExprRepeat) {
        self.visit_expr(&repeat.expr);
    }

    fn visit_pat(&mut self, pattern: &'ast syn::Pat) {
        if let syn::Pat::Guard(guarded) = pattern {
            self.visit_expr(&guarded.guard);
        }
    }

    fn visit_item(&mut self, item: &'ast syn::Item) {
        if !matches!(item, syn::Item::Macro(_) | syn::Item::Enum(_)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_expr_const(&mut self, _: &'ast syn::ExprConst) {}
    fn visit_type(&mut self, _: &'ast syn::Type) {}
    fn visit_generic_argument(&mut self, _: &'ast syn::GenericArgument) {}
    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}

#[cfg(test)]
mod tests {
    use crate::syntax::sample_file;

    #[test]
    fn only_a_name_in_an_expression_is_a_value() {
        let source = "use m::{I, R as S}; enum E { N = N } fn f(_: [u8; N]) {
            match V + m::V { N | 0..=N if V => g::<{ N }>([V; N], const { N }), _ => log!(V, matches!(x, 1)) };
            matches!(x, N); (&V, &[N]); const C: &[u8] = &[V];
        }";
        let names = &sample_file("src/lib.rs", source).bodies.constant_names;
        let letters = |at: &std::collections::BTreeSet<usize>| {
            String::from_iter(at.iter().map(|&at| &source[at..=at]))
        };
        assert_eq!(letters(&names.values), "VVVVVVV");
        assert_eq!(letters(&names.imports), "I");
    }
}
