//! The code inside macro calls whose grammar is known, or that hold plain items.

use crate::syntax::macros::{argument_list, cfg_branches};
use crate::syntax::{KnownMacro, path_ends_with};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Token};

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

/// What a macro call holds, or `None` if that must be searched for.
pub fn contents(call: &syn::Macro, position: Position) -> Option<Contents> {
    let known = KnownMacro::of(call);
    let is_cfg_if = path_ends_with(&call.path, "cfg_if");
    let contents = match (known, position) {
        (Some(known), _) if !known.holds_code() => Ok(Contents::Expressions(Vec::new())),
        (_, Position::ImplItem) if is_cfg_if => {
            return branches(call, many).map(Contents::ImplItems);
        }
        _ if is_cfg_if => {
            return branches(call, syn::Block::parse_within).map(Contents::Statements);
        }
        (_, Position::Item) => call
            .parse_body_with(many)
            .map(|items| Contents::Statements(items.into_iter().map(syn::Stmt::Item).collect())),
        (_, Position::ImplItem) => call.parse_body_with(many).map(Contents::ImplItems),
        (Some(KnownMacro::Matches), _) => call.parse_body_with(matched).map(Contents::Expressions),
        (Some(known), _) if known.takes_expressions() => call
            .parse_body_with(argument_list)
            .map(Contents::Expressions),
        _ => return None,
    };
    contents.ok()
}

/// Whether a macro is known to be called for what it does, and to let control go on.
pub fn is_for_effect(call: &syn::Macro) -> bool {
    KnownMacro::of(call).is_some_and(|it| it.takes_expressions() && it != KnownMacro::Panic)
}

fn many<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let mut parsed = Vec::new();
    while !input.is_empty() {
        parsed.push(input.parse()?);
    }
    Ok(parsed)
}

/// Everything in the branches of a `cfg_if!`.
fn branches<T>(call: &syn::Macro, parse: fn(ParseStream) -> syn::Result<Vec<T>>) -> Option<Vec<T>> {
    let mut parsed = Vec::new();
    for branch in cfg_branches(call)? {
        parsed.extend(parse.parse2(branch.tokens).ok()?);
    }
    Some(parsed)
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
