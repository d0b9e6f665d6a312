//! A file's tokens with its comments among them. syn drops comments.

use crate::model::Span;
use crate::syntax::{Token, lex};

/// Line comments on consecutive lines become one token.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut may_go_on) = (Vec::<Token>::new(), false);
    for token in lex(source, Span::new(0, source.len())) {
        let is_line_comment = token.text.starts_with("//");
        let line_ends = |last: &Token| {
            source[last.span.end..token.span.start]
                .matches('\n')
                .count()
        };
        // `//!` lines speak of another item than the rest.
        let is_alike = |last: &Token| token.text.starts_with("//!") == last.text.starts_with("//!");
        match tokens.last_mut() {
            Some(last)
                if may_go_on && is_line_comment && line_ends(last) == 1 && is_alike(last) =>
            {
                last.span.end = token.span.end;
                last.text = &source[last.span.range()];
            }
            last => {
                // A comment after code ends with its line.
                may_go_on = is_line_comment && last.is_none_or(|last| line_ends(last) > 0);
                tokens.push(token);
            }
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn comments(source: &str) -> Vec<&str> {
        let comments = tokens(source).into_iter();
        let comments = comments.filter(Token::is_comment);
        comments.map(|token| token.text).collect()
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
            let held: String = tokens(&source).iter().map(|token| token.text).collect();
            prop_assert_eq!(held.replace([' ', '\n'], ""), source.replace([' ', '\n'], ""));
        }
    }
}
