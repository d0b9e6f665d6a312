//! Splits any text into Rust tokens with rustc's lexer. Brackets need not balance.

use crate::model::Span;
use ra_ap_rustc_lexer::{FrontmatterAllowed, TokenKind, tokenize};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// A word, a literal, a comment, or one character of punctuation.
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    pub fn is_doc(&self) -> bool {
        let starts = ["///", "//!", "/**", "/*!"];
        starts.iter().any(|start| self.text.starts_with(start))
    }
}

/// The tokens and comments of one stretch of a text. What is never closed runs to the end.
pub fn lex(text: &str, part: Span) -> impl Iterator<Item = Token<'_>> {
    let (mut at, mut is_field) = (part.start, false);
    std::iter::from_fn(move || {
        let rest = text[at..part.end].trim_start_matches(is_blank);
        let first = tokenize(rest, FrontmatterAllowed::No).next()?;
        let length = match first.kind {
            // The lexer reads the fields of `pair.0.1` as one number.
            TokenKind::Literal { .. } if is_field && rest.starts_with(char::is_numeric) => {
                rest.len() - rest.trim_start_matches(is_word_character).len()
            }
            TokenKind::GuardedStrPrefix => 1,
            TokenKind::LineComment { .. } => rest[..first.len as usize].trim_end().len(),
            _ => first.len as usize,
        };
        let start = part.end - rest.len();
        at = start + length;
        let token = Token {
            text: &rest[..length],
            span: Span::new(start, at),
        };
        if !token.is_comment() {
            is_field = token.text == "." && !text[part.start..start].ends_with('.');
        }
        Some(token)
    })
}

/// The tokens of one stretch of a text, without its comments.
pub fn code_tokens(text: &str, part: Span) -> impl Iterator<Item = Token<'_>> {
    lex(text, part).filter(|token| !token.is_comment())
}

/// The text of each token, without comments.
pub fn tokens(code: &str) -> impl Iterator<Item = &str> {
    code_tokens(code, Span::new(0, code.len())).map(|token| token.text)
}

pub fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric() || !character.is_ascii() && !is_blank(character)
}

/// A byte-order mark is blank, so that text may be lexed from its first byte.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200e}' | '\u{200f}')
}
