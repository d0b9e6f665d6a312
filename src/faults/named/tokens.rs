//! Tokens for matching anchors, each with whether it is part of one operator with the one before.

use crate::model::Span;
use crate::syntax::{code_tokens, is_word_character};

#[derive(Clone, Copy, Debug)]
pub struct BondedToken<'a> {
    /// A word, a literal, or one character of punctuation.
    pub text: &'a str,
    pub span: Span,
    pub bond: Bond,
}

/// How a token holds on to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bond {
    Free,
    /// They are parts of one operator, as in `&&`.
    Fused,
    /// They look like one operator and are two, as at the end of `Vec<Vec<u8>>`.
    Loose,
}

/// Longer ones come before those that they start with.
const OPERATORS: [&str; 24] = [
    "<<=", ">>=", "...", "..=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>", "..",
];

impl BondedToken<'_> {
    /// Line ends inside a string are the same to rustc, with or without a CR.
    pub fn same_text(&self, other: &BondedToken) -> bool {
        self.text == other.text
            || self.text.contains('\n') && self.text.lines().eq(other.text.lines())
    }

    pub fn same_bond(&self, other: &BondedToken) -> bool {
        self.bond == other.bond || self.bond == Bond::Loose || other.bond == Bond::Loose
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_character)
    }
}

pub fn tokenise(text: &str) -> Vec<BondedToken<'_>> {
    tokenise_part(text, Span::new(0, text.len()))
}

/// The tokens of one stretch of a text, without comments.
pub fn tokenise_part(text: &str, part: Span) -> Vec<BondedToken<'_>> {
    let mut tokens: Vec<BondedToken> = Vec::new();
    let mut generics = OpenGenerics::default();
    let mut operator_end = part.start;
    for token in code_tokens(text, part) {
        let (at, mut bond) = (token.span.start, Bond::Fused);
        if at >= operator_end {
            let rest = &text[at..part.end];
            bond = generics.bond(&tokens, rest);
            operator_end = at + generics.operator_length(&tokens, rest);
        }
        let (text, span) = (token.text, token.span);
        tokens.push(BondedToken { text, span, bond });
    }
    tokens
}

/// Counts the `<` that seem to open generics, to tell their `>` from the start of an operator.
#[derive(Default)]
struct OpenGenerics {
    here: usize,
    in_outer_brackets: Vec<usize>,
    just_closed: bool,
}

impl OpenGenerics {
    fn bond(&self, before: &[BondedToken], rest: &str) -> Bond {
        let reopens = rest.starts_with('<') && before.last().is_some_and(|last| last.text == "<");
        match reopens || self.just_closed && rest.starts_with(['>', '=']) {
            true => Bond::Loose,
            false => Bond::Free,
        }
    }

    /// Takes in the operator or bracket that `rest` starts with.
    fn operator_length(&mut self, before: &[BondedToken], rest: &str) -> usize {
        let may_be_operator = matches!(
            rest.as_bytes(),
            [_, b'<' | b'>' | b'=' | b'.' | b':' | b'&' | b'|', ..]
        );
        let operators = if may_be_operator { &OPERATORS[..] } else { &[] };
        let operator = operators.iter().copied().find(|it| rest.starts_with(it));
        self.just_closed = false;
        match (operator, rest.as_bytes()[0]) {
            (None | Some("<<"), b'<') if opens_generics(before, rest) => {
                self.here += 1;
                return 1;
            }
            (_, b'>') if self.here >= if rest.starts_with(">>") { 2 } else { 1 } => {
                self.here -= 1;
                self.just_closed = true;
                return 1;
            }
            (Some("&&" | "||" | "=>"), _) | (None, b';') => self.here = 0,
            (None, b'(' | b'[' | b'{') => {
                self.in_outer_brackets.push(std::mem::take(&mut self.here))
            }
            (None, b')' | b']' | b'}') => self.here = self.in_outer_brackets.pop().unwrap_or(0),
            _ => {}
        }
        operator.map_or(1, str::len)
    }
}

fn opens_generics(before: &[BondedToken], rest: &str) -> bool {
    let after = rest.trim_start_matches('<');
    if after.starts_with(|next: char| next == ' ' || next.is_ascii_digit()) {
        return false;
    }
    match before {
        [.., keyword, _] if keyword.text == "fn" => true,
        [.., last] if last.is_word() => {
            last.text.starts_with(char::is_uppercase) || matches!(last.text, "impl" | "for" | "as")
        }
        [.., last] => !matches!(last.text, ")" | "]" | "?") && last.text.len() == 1,
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_end_where_rustc_ends_them() {
        for (text, expected) in [
            ("a>>=b&&!c", "a >>= b && ! c"),
            ("x: Vec<Vec<u8>>= y>>1", "x : Vec < Vec < u8 > > = y >> 1"),
            ("f(a < b, c >= d)", "f ( a < b , c >= d )"),
            ("Box<<T as U>::V>", "Box < < T as U > :: V >"),
            ("Box<fn()->[u8; 1<<N]>", "Box < fn ( ) -> [ u8 ; 1 << N ] >"),
            (
                "1.5e-3+1..2.max(t.0.1)",
                "1.5e-3 + 1 .. 2 . max ( t . 0 . 1 )",
            ),
            ("1usize-0x1e-1.", "1usize - 0x1e - 1."),
            (r#"&'a'"'b'\''"\"//"#, r#"& 'a' "'b'\''" \ "//"#),
            (r#"<'a>('"',b'\'')"#, r#"< 'a > ( '"' , b'\'' )"#),
            (r##"r#"a"b"# r#fn r"##, r##"r#"a"b"# r#fn r"##),
            ("a/* /* ✂ */ b */ä// c\r\n)", "a ä )"),
        ] {
            let spaced = |token: &BondedToken| match token.bond {
                Bond::Fused => token.text.to_owned(),
                _ => format!(" {}", token.text),
            };
            let actual: String = tokenise(text).iter().map(spaced).collect();
            assert_eq!(actual.trim_start(), expected);
        }
    }
}
