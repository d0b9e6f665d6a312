//! Reads the text of a `find` or a `replace`.

use super::skeleton::Skeleton;
use crate::model::Span;
use crate::syntax::{bytes, code_tokens, with_metavariables_named};
use syn::ext::IdentExt;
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
        let mut words = code_tokens(text, whole);
        while let Some(dollar) = words.find(|it| it.text == "$") {
            let is_name = |word: &str| syn::Ident::parse_any.parse_str(word).is_ok();
            if !words.next().is_some_and(|it| is_name(it.text)) {
                let help = "a hole is written `$name`; there are no repetitions";
                return Err(Mistake::new("has a `$` with no name", dollar.span, help));
            }
        }
        let tokens = with_metavariables_named(tokens, |name| format!("{HOLE}{name}"));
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

    pub fn skeleton(&self) -> Skeleton {
        match self {
            Code::Expression(expression) => Skeleton::of_expression(expression),
            Code::Statements(statements) => Skeleton::of_statements(statements),
        }
    }
}

/// The name of the hole that a token is.
pub(super) fn hole(token: &str) -> Option<&str> {
    token.strip_prefix(HOLE)
}
