//! Finds the code among a macro's tokens, whatever its grammar.
//!
//! What only looks like code is found too. The compiler refuses the faults that are made of that.

use super::macros::{starts_an_item, up_to_item_end};
use proc_macro2::extra::DelimSpan;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;
use syn::{Expr, Stmt, Token, token};

/// Between two separators, code is looked for at this many tokens. That keeps the work linear.
const MAX_ATTEMPTS: usize = 32;

pub enum Piece {
    /// All that lies between the macro's brackets, which stand in for the block's braces.
    Statements(syn::Block),
    Expression(Expr),
    Item(Box<syn::Item>),
}

impl Piece {
    pub fn visit<'a>(&'a self, walk: &mut impl Visit<'a>) {
        match self {
            Piece::Statements(block) => walk.visit_block(block),
            Piece::Expression(expression) => walk.visit_expr(expression),
            Piece::Item(item) => walk.visit_item(item),
        }
    }
}

/// In the order of the source.
pub fn code_in(call: &syn::Macro) -> Vec<Piece> {
    let is_braced = matches!(call.delimiter, syn::MacroDelimiter::Brace(_));
    code_between(*call.delimiter.span(), call.tokens.clone(), is_braced)
}

/// Unless `is_body`, `a; b` is taken for two arguments, as in `vec![a; b]`.
pub(super) fn code_between(brackets: DelimSpan, tokens: TokenStream, is_body: bool) -> Vec<Piece> {
    let declares = |it: &Stmt| matches!(it, Stmt::Local(_) | Stmt::Item(_));
    match syn::Block::parse_within.parse2(tokens.clone()) {
        Ok(stmts)
            if !matches!(stmts[..], [] | [Stmt::Expr(_, None)])
                && (is_body || stmts.iter().any(declares)) =>
        {
            let brace_token = token::Brace { span: brackets };
            vec![Piece::Statements(syn::Block { brace_token, stmts })]
        }
        _ => {
            let mut found = Vec::new();
            scan(tokens, &mut found);
            found
        }
    }
}

fn scan(tokens: TokenStream, found: &mut Vec<Piece>) {
    let each = |input: ParseStream| {
        let mut attempts = 0;
        while !input.is_empty() {
            if let Some((piece, end)) = (attempts < MAX_ATTEMPTS).then(|| next(input)).flatten() {
                found.extend(piece);
                while input.cursor() < end {
                    input.parse::<TokenTree>()?;
                }
                attempts = 0;
                continue;
            }
            attempts = if is_at_a_separator(input) {
                0
            } else {
                attempts + 1
            };
            if let TokenTree::Group(group) = input.parse()? {
                scan(group.stream(), found);
            }
        }
        Ok(())
    };
    // Any token is taken, so what was found is all there is.
    let _ = each.parse2(tokens);
}

/// What starts here, and where it ends. A type or an attribute is no piece, and is passed over.
fn next<'a>(input: &syn::parse::ParseBuffer<'a>) -> Option<(Option<Piece>, Cursor<'a>)> {
    let ahead = input.fork();
    if starts_an_item(input)
        && let Ok(item) = up_to_item_end(&ahead).and_then(syn::parse2::<syn::Item>)
        && !matches!(&item, syn::Item::Macro(call) if call.ident.is_none())
    {
        return Some((Some(Piece::Item(Box::new(item))), ahead.cursor()));
    }
    let ahead = input.fork();
    if input.peek(Token![#]) && input.peek2(token::Bracket) {
        let _: (Token![#], TokenTree) = (ahead.parse().ok()?, ahead.parse().ok()?);
        return Some((None, ahead.cursor()));
    }
    let after_type = ahead.parse::<syn::Type>().ok().map(|_| ahead.cursor());
    let ahead = input.fork();
    let is_expression = Expr::parse_with_earlier_boundary_rule(&ahead).is_ok();
    let end = ahead.cursor();
    // `Map<K, V>` starts as a comparison does.
    if input.peek(syn::Ident) && after_type.is_some_and(|it| is_expression && it > end) {
        return Some((None, after_type?));
    }
    is_expression.then_some(())?;
    // syn reports leftovers inside brackets only at the end of a whole parse.
    let tokens = tokens_between(input.cursor(), end);
    let ends_in_braces =
        matches!(tokens.last(), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Brace);
    (ends_in_braces || is_at_a_separator(&ahead)).then_some(())?;
    let expression = match syn::parse2(tokens.into_iter().collect()).ok()? {
        // Its left side may be a name, a pattern or a type.
        Expr::Assign(binding) => *binding.right,
        other => other,
    };
    Some((Some(Piece::Expression(expression)), end))
}

fn is_at_a_separator(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,]) || input.peek(Token![;]) || input.peek(Token![=>])
}

fn tokens_between(mut start: Cursor, end: Cursor) -> Vec<TokenTree> {
    let mut tokens = Vec::new();
    while let Some((token, rest)) = start.token_tree().filter(|_| start < end) {
        tokens.push(token);
        start = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Extent;

    #[track_caller]
    fn check(call: &str, expected: &[&str]) {
        let text = |piece: &Piece| match piece {
            Piece::Statements(block) => &call[block.extent().range()],
            Piece::Expression(expression) => &call[expression.extent().range()],
            Piece::Item(item) => &call[item.extent().range()],
        };
        let found = code_in(&syn::parse_str(call).unwrap());
        assert_eq!(Vec::from_iter(found.iter().map(text)), expected);
    }

    #[test]
    fn code_is_found_in_any_grammar() {
        check(
            "select! { a = one() => { b } (c, d) = two(), if e > 1 => f(c), }",
            &["one()", "{ b }", "two()", "e > 1", "f(c)"],
        );
        check(
            r#"json!({ "a": n + 1, "b": [1, { "c": !d }] })"#,
            &["n + 1", "1", "!d"],
        );
        check("m!(|a, b| a + b; 2)", &["|a, b| a + b", "2"]);
        check("m! { let a = 1; yield a; }", &["{ let a = 1; yield a; }"]);
        check("m! { what fn f() {} }", &["fn f() {}"]);
    }

    #[test]
    fn types_and_attributes_are_no_code() {
        check(
            "lazy_static! { #[a(1 + 2)] static ref A: Map<u8, u8> = new(3); }",
            &["new(3)"],
        );
    }
}
