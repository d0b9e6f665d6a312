//! The words in names. A list of words is one string with spaces between them.

use crate::syntax::{callee, last_name, member_name};
use proc_macro2::{TokenStream, TokenTree};
use syn::Expr;

pub fn is_one_of(name: &str, list: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

/// The words of a name in any casing, in lower case: `is`, `dirty` for `isDirty`.
pub fn words_of_name(name: &str) -> impl Iterator<Item = String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if letter.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.push(letter.to_ascii_lowercase());
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric());
    Vec::from_iter(words.filter(|it| !it.is_empty()).map(String::from)).into_iter()
}

pub fn has_word(name: &str, list: &str) -> bool {
    words_of_name(name).any(|word| is_one_of(&word, list))
}

/// The name of what an expression calls, or nothing.
pub fn called(expr: &Expr) -> String {
    callee(expr).map_or_else(String::new, ToString::to_string)
}

/// What the code calls a value: `dirty` for `*self.dirty.borrow_mut()`.
pub fn subject(expr: &Expr) -> String {
    const ACCESSORS: &str =
        "borrow borrow_mut lock read write unwrap expect as_ref as_mut get get_mut load";
    match expr {
        Expr::Path(path) => last_name(&path.path),
        Expr::Field(field) => member_name(&field.member),
        Expr::Index(index) => subject(&index.expr),
        Expr::Paren(inner) => subject(&inner.expr),
        Expr::Reference(inner) => subject(&inner.expr),
        Expr::Try(inner) => subject(&inner.expr),
        Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => subject(&unary.expr),
        Expr::MethodCall(call) if is_one_of(&called(expr), ACCESSORS) => subject(&call.receiver),
        _ => called(expr),
    }
}

/// Whether code uses a name, also as `{name}` in a format string.
pub fn mentions(code: TokenStream, name: &str) -> bool {
    code.into_iter().any(|tree| match tree {
        TokenTree::Ident(word) => word == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Literal(text) => text.to_string().contains(&format!("{{{name}")),
        TokenTree::Punct(_) => false,
    })
}
