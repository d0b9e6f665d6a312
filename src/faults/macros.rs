//! The code inside macro calls, where its meaning is known.

use super::filters;
use super::site::last_ident;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Token, token};

/// Macros that take expressions and commas, with or without a format string.
const TAKE_EXPRESSIONS: &[&str] = &[
    "anyhow",
    "assert",
    "assert_eq",
    "assert_ne",
    "bail",
    "ensure",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "panic",
    "pin",
    "print",
    "println",
    "ready",
    "smallvec",
    "todo",
    "try",
    "r#try",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// Macros whose arguments are never run.
const HOLD_NO_CODE: &[&str] = &[
    "cfg",
    "compile_error",
    "concat",
    "env",
    "include",
    "include_bytes",
    "include_str",
    "option_env",
    "stringify",
];

pub enum Contents {
    Expressions(Vec<Expr>),
    /// Items are statements too.
    Statements(Vec<syn::Stmt>),
    ImplItems(Vec<syn::ImplItem>),
}

/// Where a macro is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Expression,
    Item,
    ImplItem,
}

/// What a macro call holds, or `None` if only the macro can tell.
pub fn contents(call: &syn::Macro, position: Position) -> Option<Contents> {
    let name = last_ident(&call.path)?.to_string();
    let name = name.as_str();
    let contents = match (name, position) {
        ("macro_rules", _) => return None,
        _ if HOLD_NO_CODE.contains(&name) => Ok(Contents::Expressions(Vec::new())),
        ("cfg_if", Position::ImplItem) => call
            .parse_body_with(|input: ParseStream| branches(input, many))
            .map(Contents::ImplItems),
        ("cfg_if", _) => call
            .parse_body_with(|input: ParseStream| branches(input, syn::Block::parse_within))
            .map(Contents::Statements),
        (_, Position::Item) => call
            .parse_body_with(many)
            .map(|items| Contents::Statements(items.into_iter().map(syn::Stmt::Item).collect())),
        (_, Position::ImplItem) => call.parse_body_with(many).map(Contents::ImplItems),
        ("matches", _) => call.parse_body_with(matched).map(Contents::Expressions),
        _ if TAKE_EXPRESSIONS.contains(&name) || filters::of_macro(call).is_some() => {
            call.parse_body_with(arguments).map(Contents::Expressions)
        }
        _ => return None,
    };
    contents.ok()
}

/// Whether a macro is known to be called for what it does, and to let control go on.
pub fn is_for_effect(call: &syn::Macro) -> bool {
    let name = last_ident(&call.path)
        .map(ToString::to_string)
        .unwrap_or_default();
    let diverges = ["panic", "todo", "unimplemented", "unreachable"].contains(&name.as_str());
    TAKE_EXPRESSIONS.contains(&name.as_str()) && !diverges || filters::of_macro(call).is_some()
}

fn many<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let mut parsed = Vec::new();
    while !input.is_empty() {
        parsed.push(input.parse()?);
    }
    Ok(parsed)
}

/// Everything in the branches of `if #[cfg(..)] { .. } else { .. }`.
fn branches<T>(
    input: ParseStream,
    parse: fn(ParseStream) -> syn::Result<Vec<T>>,
) -> syn::Result<Vec<T>> {
    let mut parsed = Vec::new();
    while !input.is_empty() {
        if input.peek(token::Brace) {
            let branch;
            syn::braced!(branch in input);
            parsed.extend(parse(&branch)?);
        } else {
            input.parse::<proc_macro2::TokenTree>()?;
        }
    }
    Ok(parsed)
}

/// `a, b, name = c` or `a; n`.
fn arguments(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut parsed = Vec::new();
    while !input.is_empty() {
        if input.peek(syn::Ident) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
            input.parse::<syn::Ident>()?;
            input.parse::<Token![=]>()?;
        }
        parsed.push(input.parse()?);
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(parsed)
}

/// The value and the guard of `value, pattern if guard`.
fn matched(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut parsed = vec![input.parse()?];
    input.parse::<Token![,]>()?;
    syn::Pat::parse_multi_with_leading_vert(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        parsed.push(input.parse()?);
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(parsed)
}
