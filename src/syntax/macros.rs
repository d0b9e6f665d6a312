//! What a macro's tokens tell without expanding it.

use super::attributes::Attributes;
use super::cfg::{Cfg, first_that_holds};
use super::known_macros::KnownMacro;
use super::modules::PathPiece;
use super::nodes::{path_ends_with, string_literal};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, Macro, Token, token};

pub struct CfgBranch {
    pub condition: Cfg,
    pub span: Span,
    /// Without the braces around them.
    pub tokens: TokenStream,
}

/// An item among a macro's tokens.
pub(super) enum InnerItem {
    Parsed(Box<syn::Item>),
    Loose(LooseFunction),
}

/// A function whose signature is not Rust, as in `proptest!`.
pub(super) struct LooseFunction {
    pub attrs: Vec<Attribute>,
    pub name: Ident,
    pub start: Span,
    /// Its `async`, and all between its name and its body.
    pub signature: Vec<TokenTree>,
    pub body: Group,
}

/// The arguments of a macro that is called like a function. `stringify!` and `quote!` only show theirs.
pub(super) fn arguments(mac: &Macro) -> Option<Vec<Expr>> {
    match KnownMacro::of(mac) {
        Some(known) if known.quotes() => None,
        _ => mac.parse_body_with(argument_list).ok(),
    }
}

/// `a, b, name = c` or `a; n`.
pub fn argument_list(input: ParseStream) -> syn::Result<Vec<Expr>> {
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

/// The file of an `include!`, unless only a build knows it.
pub(super) fn included_path(mac: &Macro) -> Option<Vec<PathPiece>> {
    path_ends_with(&mac.path, "include").then(|| path_pieces(mac))?
}

/// The folder of an `automod::dir!(pub "src/parts")`.
pub(super) fn module_folder(mac: &Macro) -> Option<String> {
    let folder = |input: ParseStream| {
        input.parse::<syn::Visibility>()?;
        input.parse::<syn::LitStr>()
    };
    path_ends_with(&mac.path, "dir").then(|| Some(mac.parse_body_with(folder).ok()?.value()))?
}

fn path_pieces(mac: &Macro) -> Option<Vec<PathPiece>> {
    let mut pieces = Vec::new();
    for argument in arguments(mac)? {
        match argument {
            _ if let Some(text) = string_literal(&argument) => pieces.push(PathPiece::Text(text)),
            Expr::Macro(inner) if path_ends_with(&inner.mac.path, "concat") => {
                pieces.extend(path_pieces(&inner.mac)?)
            }
            Expr::Macro(inner) if path_ends_with(&inner.mac.path, "env") => {
                match path_pieces(&inner.mac)?.first()? {
                    PathPiece::Text(name) if name == "CARGO_MANIFEST_DIR" => {
                        pieces.push(PathPiece::ManifestDir)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        }
    }
    (!pieces.is_empty()).then_some(pieces)
}

/// The branches of a `cfg_if!` or a `cfg_select!`.
pub fn cfg_branches(mac: &Macro) -> Option<Vec<CfgBranch>> {
    let branch = match mac {
        _ if path_ends_with(&mac.path, "cfg_if") => if_branch,
        _ if path_ends_with(&mac.path, "cfg_select") => select_branch,
        _ => return None,
    };
    let all = |input: ParseStream| {
        let next = || (!input.is_empty()).then(|| branch(input));
        std::iter::from_fn(next).collect::<syn::Result<Vec<_>>>()
    };
    let mut branches = mac.parse_body_with(all).ok()?;
    let conditions = first_that_holds(branches.iter().map(|branch| branch.condition.clone()));
    for (branch, condition) in branches.iter_mut().zip(conditions) {
        branch.condition = condition;
    }
    Some(branches)
}

fn if_branch(input: ParseStream) -> syn::Result<CfgBranch> {
    input.parse::<Option<Token![else]>>()?;
    input.parse::<Option<Token![if]>>()?;
    let condition = Attributes::of(&Attribute::parse_outer(input)?).condition();
    braced_branch(input, condition)
}

fn select_branch(input: ParseStream) -> syn::Result<CfgBranch> {
    let condition = match input.parse::<Option<Token![_]>>()? {
        Some(_) => Cfg::ALWAYS,
        None => input.parse()?,
    };
    input.parse::<Token![=>]>()?;
    let branch = if input.peek(token::Brace) {
        braced_branch(input, condition)?
    } else {
        let value: Expr = input.parse()?;
        CfgBranch {
            condition,
            span: value.span(),
            tokens: value.to_token_stream(),
        }
    };
    input.parse::<Option<Token![,]>>()?;
    Ok(branch)
}

fn braced_branch(input: ParseStream, condition: Cfg) -> syn::Result<CfgBranch> {
    let group: Group = input.parse()?;
    Ok(CfgBranch {
        condition,
        span: group.span(),
        tokens: group.stream(),
    })
}

/// The items among any other tokens, at any depth.
pub(super) fn inner_items(tokens: TokenStream) -> Vec<InnerItem> {
    scan(tokens, |input| {
        if !starts_an_item(input) {
            return Err(input.error("no item"));
        }
        // An item is tried on tokens of its own, since syn reports leftovers inside brackets only at the end.
        let attempt = input.fork();
        if let Ok(item) = syn::parse2(up_to_item_end(&attempt)?) {
            input.advance_to(&attempt);
            return Ok(InnerItem::Parsed(Box::new(item)));
        }
        loose_function(input)
    })
}

pub(super) fn module_declarations(tokens: TokenStream) -> Vec<syn::ItemMod> {
    scan(tokens, |input| {
        Attribute::parse_outer(input).and_then(|attrs| {
            input.parse::<syn::Visibility>()?;
            if !input.peek(Token![mod]) || !input.peek3(Token![;]) {
                return Err(input.error("no declaration"));
            }
            Ok(syn::ItemMod {
                attrs,
                ..input.parse()?
            })
        })
    })
}

/// Takes what `wanted` accepts, and steps over or into everything else.
fn scan<T>(tokens: TokenStream, wanted: fn(ParseStream) -> syn::Result<T>) -> Vec<T> {
    let mut found = Vec::new();
    let each = |input: ParseStream| {
        while !input.is_empty() {
            let attempt = input.fork();
            if let Ok(one) = wanted(&attempt) {
                input.advance_to(&attempt);
                found.push(one);
            } else if let TokenTree::Group(group) = input.parse()? {
                found.extend(scan(group.stream(), wanted));
            }
        }
        Ok(())
    };
    // Any token is taken, so what was found is all there is.
    let _ = each.parse2(tokens);
    found
}

pub(super) fn starts_an_item(input: ParseStream) -> bool {
    const FIRST_WORDS: &str =
        "async const enum extern fn impl macro_rules mod pub static struct trait type union unsafe";
    let word = input.cursor().ident();
    input.peek(Token![#])
        || word.is_some_and(|(word, _)| FIRST_WORDS.split(' ').any(|first| word == first))
        || input.peek(Ident)
            && input.peek2(Token![!])
            && (input.peek3(token::Brace) || input.peek3(token::Paren))
}

/// Up to a `;`, or to braces that are no part of a value.
pub(super) fn up_to_item_end(input: ParseStream) -> syn::Result<TokenStream> {
    let mut tokens = TokenStream::new();
    let (mut has_no_value, mut in_value) = (false, false);
    loop {
        has_no_value |= input.peek(Token![impl])
            || input.peek(Token![struct])
            || input.peek(Token![enum])
            || input.peek(Token![trait])
            || input.peek(Token![fn]) && input.peek2(Ident);
        in_value |= !has_no_value && input.peek(Token![=]);
        let is_last = input.peek(Token![;]) || input.peek(token::Brace) && !in_value;
        tokens.extend([input.parse::<TokenTree>()?]);
        if is_last {
            return Ok(tokens);
        }
    }
}

fn loose_function(input: ParseStream) -> syn::Result<InnerItem> {
    let start = input.span();
    let attrs = Attribute::parse_outer(input)?;
    input.parse::<syn::Visibility>()?;
    let mut signature = Vec::from_iter(input.parse::<Option<Token![async]>>()?.into_token_stream());
    input.parse::<Token![fn]>()?;
    let name = input.parse()?;
    while !input.peek(Token![;]) {
        match input.parse()? {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                return Ok(InnerItem::Loose(LooseFunction {
                    attrs,
                    name,
                    start,
                    signature,
                    body,
                }));
            }
            token => signature.push(token),
        }
    }
    Err(input.error("no body"))
}
