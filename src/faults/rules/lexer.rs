//! Just enough of Rust's lexer to tell comments from code. syn drops comments.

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
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let (token, length) = match first {
            _ if first.is_whitespace() || first == '\u{feff}' => {
                at += first.len_utf8();
                continue;
            }
            '/' if rest.starts_with("//") => {
                let is_trailing =
                    (tokens.last()).is_some_and(|(_, last)| !source[last.end..at].contains('\n'));
                (Token::Comment, line_comments(rest, is_trailing))
            }
            '/' if rest.starts_with("/*") => (Token::Comment, block_comment(rest)),
            '"' => (Token::Other, quoted(rest, b'"')),
            '\'' => (Token::Other, character(rest)),
            '{' => (Token::Open, 1),
            '}' => (Token::Close, 1),
            ';' => (Token::Semicolon, 1),
            _ if is_word(first) => {
                let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                match raw_string(&rest[..length], &rest[length..]) {
                    Some(string) => (Token::Other, length + string),
                    None => (Token::Word, length),
                }
            }
            _ => (Token::Other, first.len_utf8()),
        };
        tokens.push((token, Span::new(at, at + length)));
        at += length;
    }
    tokens
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A comment after code ends with its line, and `//!` lines speak of another item than the rest.
fn line_comments(text: &str, is_trailing: bool) -> usize {
    let is_inner = text.starts_with("//!");
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let goes_on = |line: &&str| {
        let line = line.trim_start();
        !is_trailing && line.starts_with("//") && line.starts_with("//!") == is_inner
    };
    let length = first + lines.take_while(goes_on).map(str::len).sum::<usize>();
    text[..length].trim_end().len()
}

fn block_comment(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return at + 2,
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

fn quoted(text: &str, quote: u8) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte == quote {
            return at + 1;
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}

/// A character literal, or just the tick of a lifetime.
fn character(text: &str) -> usize {
    let mut chars = text.chars().skip(1);
    match (chars.next(), chars.next()) {
        (Some('\\'), _) | (_, Some('\'')) => quoted(text, b'\''),
        _ => 1,
    }
}

fn raw_string(prefix: &str, text: &str) -> Option<usize> {
    if !matches!(prefix, "r" | "br" | "cr") {
        return None;
    }
    let hashes = text.len() - text.trim_start_matches('#').len();
    let inside = text[hashes..].strip_prefix('"')?;
    let end = inside.find(&format!("\"{}", &text[..hashes]));
    Some(end.map_or(text.len(), |end| end + 2 * (hashes + 1)))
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
