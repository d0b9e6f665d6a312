//! Reads the text of a `find` or a `replace`.

use super::outline::Outline;
use crate::faults::extent::bytes;
use crate::model::Span;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Block, Expr, Stmt};

/// `$name` is given to syn as an identifier that starts like this.
const HOLE: &str = "__touchstone_hole_";

/// syn recurses on brackets and operators, so text without a bound could overflow the stack.
const MAX_PUNCTUATION: usize = 200;

/// What is wrong with the text, and at which of its bytes.
#[derive(Debug)]
pub struct Mistake {
    pub message: String,
    pub span: Span,
    pub help: String,
}

impl Mistake {
    pub(super) fn new(message: impl Into<String>, span: Span, help: impl Into<String>) -> Mistake {
        Mistake {
            message: message.into(),
            span,
            help: help.into(),
        }
    }
}

pub(super) enum Code {
    Expression(Box<Expr>),
    Statements(Vec<Stmt>),
}

impl Code {
    pub fn parse(text: &str) -> Result<Code, Mistake> {
        let whole = Span::new(0, text.len());
        if text.bytes().filter(u8::is_ascii_punctuation).count() > MAX_PUNCTUATION {
            let help = "let holes stand for the parts that do not matter, or write a `[[fault]]`";
            return Err(Mistake::new("is too long", whole, help));
        }
        let Ok(tokens) = text.parse() else {
            let help = "check that every bracket, quote and comment is closed";
            return Err(Mistake::new("is not made of Rust tokens", whole, help));
        };
        let tokens = name_holes(tokens)?;
        match syn::parse2(tokens.clone()) {
            // On its own, `let x = y` is a statement that lacks its `;`.
            Ok(Expr::Let(_)) | Err(_) => {}
            Ok(expression) => return Ok(Code::Expression(Box::new(expression))),
        }
        let statements = Block::parse_within.parse2(tokens).map_err(|error| {
            let span = Some(bytes(error.span())).filter(|span| !span.is_empty());
            Mistake::new(
                format!("does not parse: {error}"),
                span.unwrap_or(whole),
                "write an expression, or a statement with its `;`, such as `$a.checked_add($b)`",
            )
        });
        statements.map(Code::Statements)
    }

    pub fn outline(&self) -> Outline {
        match self {
            Code::Expression(expression) => Outline::of_expression(expression),
            Code::Statements(statements) => Outline::of_statements(statements),
        }
    }
}

/// The name of the hole that a token is.
pub(super) fn hole(token: &str) -> Option<&str> {
    token.strip_prefix(HOLE)
}

fn name_holes(stream: TokenStream) -> Result<TokenStream, Mistake> {
    let mut named = Vec::new();
    let mut trees = stream.into_iter();
    while let Some(tree) = trees.next() {
        named.push(match tree {
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), name_holes(group.stream())?);
                inner.set_span(group.span());
                inner.into()
            }
            TokenTree::Punct(dollar) if dollar.as_char() == '$' => {
                let Some(TokenTree::Ident(name)) = trees.next() else {
                    let help = "a hole is written `$name`; there are no repetitions";
                    let span = bytes(dollar.span());
                    return Err(Mistake::new("has a `$` with no name", span, help));
                };
                let span = dollar.span().join(name.span()).unwrap_or(name.span());
                let name = syn::ext::IdentExt::unraw(&name);
                Ident::new(&format!("{HOLE}{name}"), span).into()
            }
            other => other,
        });
    }
    Ok(named.into_iter().collect())
}
