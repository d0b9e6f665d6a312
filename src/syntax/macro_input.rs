//! The doc comments that macros get as tokens, and so may turn into code.

use super::lexer::{Token, is_word_character, lex};
use crate::model::{SourceFile, Span};

/// A file's tokens and comments, each with whether it can decide what is compiled.
pub fn lex_file(file: &SourceFile) -> impl Iterator<Item = (Token<'_>, bool)> {
    let text = file.text.as_str();
    let inputs = Vec::from_iter(file.items.iter().filter(|it| it.facts.is_macro_input));
    // The brackets that are open within a macro call, and the last three tokens.
    let (mut depth, mut last) = (0_usize, [""; 3]);
    lex(text, Span::new(file.text.code_start(), text.len())).map(move |mut token| {
        if !token.is_comment() {
            match token.text {
                "(" | "[" | "{" if depth > 0 || calls_a_macro(last) => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            last = [last[1], last[2], token.text];
            return (token, true);
        }
        let start = token.span.start;
        let is_seen = token.is_doc() && (depth > 0 || inputs.iter().any(|it| it.span.holds(start)));
        if is_seen && token.text.starts_with("//") {
            // A macro sees the spaces at the end of the line too.
            token.text = text[start..].lines().next().unwrap_or_default();
        }
        (token, is_seen)
    })
}

fn calls_a_macro(tokens: [&str; 3]) -> bool {
    match tokens {
        ["macro_rules", "!", _] => true,
        [_, name, "!"] => name.starts_with(is_word_character),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::sample_file;

    #[test]
    fn a_doc_comment_is_code_only_where_a_macro_gets_it() {
        for (source, is_code) in [
            ("m! { [] /** Doc. */ A }", true),
            ("fn f() { m!((/*! Doc. */)) }", true),
            ("macro_rules! m { () => { n!(/** Doc. */) } }", true),
            ("/** Doc. */ #[command] fn f() {}", true),
            ("/** Doc. */ #[tokio::test] fn f() {}", true),
            (
                "#[cfg_attr(a, service)] impl S { /** Doc. */ fn f() {} }",
                true,
            ),
            (
                "#[derive(Clone, Parser)] struct S { /** Doc. */ a: u8 }",
                true,
            ),
            ("fn f() { /** Doc. */ #[derive(Display)] struct S; }", true),
            ("m! { /* Plain. */ }", false),
            ("m! {} /** Doc. */ n! {}", false),
            (
                "/** Doc. */ #[macro_export] macro_rules! m { () => {} }",
                false,
            ),
            (
                "/** Doc. */ #[inline] #[rustfmt::skip] fn f() { m!() }",
                false,
            ),
            (
                "/** Doc. */ #[derive(Debug, serde::Serialize)] #[serde(a)] struct S;",
                false,
            ),
        ] {
            let file = sample_file("src/lib.rs", source);
            let comment = lex_file(&file).find(|(token, _)| token.is_comment());
            assert_eq!(comment.unwrap().1, is_code, "{source}");
        }
    }
}
