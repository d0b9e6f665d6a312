//! What a macro's tokens tell without expanding it.

use super::PathPiece;
use crate::project::cfg::{Cfg, first_that_holds};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use std::collections::BTreeSet;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, Macro, Token, token};

pub(super) struct Branch {
    pub condition: Cfg,
    pub span: Span,
    pub statements: Vec<syn::Stmt>,
}

pub(super) enum Fragment {
    Item(Box<syn::Item>),
    /// A function whose signature is not Rust, as in `proptest!`.
    Function {
        attrs: Vec<Attribute>,
        name: Ident,
        start: Span,
        body: Group,
    },
}

fn is_named(mac: &Macro, name: &str) -> bool {
    mac.path
        .segments
        .last()
        .is_some_and(|last| last.ident == name)
}

pub(super) fn is_understood(mac: &Macro) -> bool {
    is_named(mac, "include") || cfg_branches(mac).is_some()
}

/// The arguments of a macro that is called like a function. `stringify!` and `quote!` only show theirs.
pub(super) fn arguments(mac: &Macro) -> Vec<Expr> {
    if ["stringify", "quote", "quote_spanned", "parse_quote"]
        .iter()
        .any(|name| is_named(mac, name))
    {
        return Vec::new();
    }
    let list = mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    list.into_iter().flatten().collect()
}

/// The file of an `include!`, unless only a build knows it.
pub(super) fn included_path(mac: &Macro) -> Option<Vec<PathPiece>> {
    is_named(mac, "include").then(|| path_pieces(mac))?
}

/// The folder of an `automod::dir!(pub "src/parts")`.
pub(super) fn module_folder(mac: &Macro) -> Option<String> {
    let folder = |input: ParseStream| {
        input.parse::<syn::Visibility>()?;
        input.parse::<syn::LitStr>()
    };
    is_named(mac, "dir").then(|| Some(mac.parse_body_with(folder).ok()?.value()))?
}

fn path_pieces(mac: &Macro) -> Option<Vec<PathPiece>> {
    let mut pieces = Vec::new();
    for argument in arguments(mac) {
        match argument {
            Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Str(text),
                ..
            }) => pieces.push(PathPiece::Text(text.value())),
            Expr::Macro(inner) if is_named(&inner.mac, "concat") => {
                pieces.extend(path_pieces(&inner.mac)?)
            }
            Expr::Macro(inner) if is_named(&inner.mac, "env") => {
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
pub(super) fn cfg_branches(mac: &Macro) -> Option<Vec<Branch>> {
    let branch = match mac {
        _ if is_named(mac, "cfg_if") => if_branch,
        _ if is_named(mac, "cfg_select") => select_branch,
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

fn if_branch(input: ParseStream) -> syn::Result<Branch> {
    input.parse::<Option<Token![else]>>()?;
    input.parse::<Option<Token![if]>>()?;
    let condition = super::attributes::Attributes::of(&Attribute::parse_outer(input)?).condition();
    braced_branch(input, condition)
}

fn select_branch(input: ParseStream) -> syn::Result<Branch> {
    let condition = match input.parse::<Option<Token![_]>>()? {
        Some(_) => Cfg::ALWAYS,
        None => input.parse()?,
    };
    input.parse::<Token![=>]>()?;
    let branch = if input.peek(token::Brace) {
        braced_branch(input, condition)?
    } else {
        let value: Expr = input.parse()?;
        let span = syn::spanned::Spanned::span(&value);
        Branch {
            condition,
            span,
            statements: vec![syn::Stmt::Expr(value, None)],
        }
    };
    input.parse::<Option<Token![,]>>()?;
    Ok(branch)
}

fn braced_branch(input: ParseStream, condition: Cfg) -> syn::Result<Branch> {
    let group: Group = input.parse()?;
    let statements = syn::Block::parse_within
        .parse2(group.stream())
        .unwrap_or_default();
    Ok(Branch {
        condition,
        span: group.span(),
        statements,
    })
}

/// The items among any other tokens, at any depth.
pub(super) fn fragments(tokens: TokenStream) -> Vec<Fragment> {
    scan(tokens, |input| {
        if !starts_an_item(input) {
            return Err(input.error("no item"));
        }
        // An item is tried on tokens of its own, since syn reports leftovers inside brackets only at the end.
        let attempt = input.fork();
        if let Ok(item) = syn::parse2(up_to_item_end(&attempt)?) {
            input.advance_to(&attempt);
            return Ok(Fragment::Item(Box::new(item)));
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

/// The words that stand outside any brackets.
pub(super) fn words(tokens: TokenStream) -> BTreeSet<Ident> {
    let word = |token| match token {
        TokenTree::Ident(word) => Some(word),
        _ => None,
    };
    tokens.into_iter().filter_map(word).collect()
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

fn starts_an_item(input: ParseStream) -> bool {
    const FIRST_WORDS: &[&str] = &[
        "async",
        "const",
        "enum",
        "extern",
        "fn",
        "impl",
        "macro_rules",
        "mod",
        "pub",
        "static",
        "struct",
        "trait",
        "type",
        "union",
        "unsafe",
    ];
    let word = input.cursor().ident();
    input.peek(Token![#])
        || word.is_some_and(|(word, _)| FIRST_WORDS.iter().any(|first| word == first))
        || input.peek(Ident)
            && input.peek2(Token![!])
            && (input.peek3(token::Brace) || input.peek3(token::Paren))
}

/// Up to a `;`, or to braces that are no part of a value.
fn up_to_item_end(input: ParseStream) -> syn::Result<TokenStream> {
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

fn loose_function(input: ParseStream) -> syn::Result<Fragment> {
    let start = input.span();
    let attrs = Attribute::parse_outer(input)?;
    input.parse::<syn::Visibility>()?;
    input.parse::<Option<Token![async]>>()?;
    input.parse::<Token![fn]>()?;
    let name = input.parse()?;
    while !input.peek(Token![;]) {
        if let TokenTree::Group(body) = input.parse()?
            && body.delimiter() == Delimiter::Brace
        {
            return Ok(Fragment::Function {
                attrs,
                name,
                start,
                body,
            });
        }
    }
    Err(input.error("no body"))
}
