//! A file's tokens with its comments among them. syn drops comments.

use crate::faults::tokens::{comments_in, tokenise};
use crate::model::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// A block comment, or line comments on consecutive lines.
    Comment,
    /// An identifier, a keyword or a number.
    Word,
    Open,
    Close,
    Semicolon,
    /// A literal, or other punctuation.
    Other,
}

/// Any text will do: what is never closed runs to the end.
pub fn tokens(source: &str) -> Vec<(Token, Span)> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    for token in tokenise(source) {
        add_comments(&mut tokens, source, Span::new(at, token.span.start));
        let kind = match token.text {
            "{" => Token::Open,
            "}" => Token::Close,
            ";" => Token::Semicolon,
            text if token.is_word() && !text.contains(['"', '\'']) => Token::Word,
            _ => Token::Other,
        };
        tokens.push((kind, token.span));
        at = token.span.end;
    }
    add_comments(&mut tokens, source, Span::new(at, source.len()));
    tokens
}

fn add_comments(tokens: &mut Vec<(Token, Span)>, source: &str, gap: Span) {
    let mut may_go_on = false;
    for comment in comments_in(source, gap) {
        let text = &source[comment.range()];
        let line_ends = |last: Span| source[last.end..comment.start].matches('\n').count();
        // `//!` lines speak of another item than the rest.
        let is_alike = |last: Span| {
            text.starts_with("//")
                && text.starts_with("//!") == source[last.range()].starts_with("//!")
        };
        match tokens.last_mut() {
            Some((_, last)) if may_go_on && line_ends(*last) == 1 && is_alike(*last) => {
                last.end = comment.end
            }
            last => {
                // A comment after code ends with its line.
                let is_trailing = last.is_some_and(|(_, last)| line_ends(*last) == 0);
                may_go_on = text.starts_with("//") && !is_trailing;
                tokens.push((Token::Comment, comment));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn comments(source: &str) -> Vec<&str> {
        let comments = tokens(source).into_iter();
        let comments = comments.filter(|(token, _)| *token == Token::Comment);
        comments.map(|(_, span)| &source[span.range()]).collect()
    }

    #[test]
    fn literals_hide_comment_markers_and_comments_hide_quotes() {
        let cases: [(&str, &[&str]); 6] = [
            (r#"f("// no \" //") // yes"#, &["// yes"]),
            (
                r###"r#"" // no"# /* a /* b */ " */ x"###,
                &[r#"/* a /* b */ " */"#],
            ),
            (
                r#"fn f<'a>(c: &'a u8) { '"'; '\''; b'\\' } // yes"#,
                &["// yes"],
            ),
            (
                "r#type // a\r\n// b\r\n  /// c\r\n",
                &["// a", "// b\r\n  /// c"],
            ),
            ("//! a\n// b", &["//! a", "// b"]),
            ("/* never closed", &["/* never closed"]),
        ];
        for (source, expected) in cases {
            assert_eq!(comments(source), expected, "{source}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn tokens_hold_all_of_any_text(source in r#"[/*"'\\#rя名{ \n]{0,16}"#) {
            let held: String = tokens(&source).iter().map(|(_, span)| &source[span.range()]).collect();
            prop_assert_eq!(held.replace([' ', '\n'], ""), source.replace([' ', '\n'], ""));
        }
    }
}
