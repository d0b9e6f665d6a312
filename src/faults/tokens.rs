//! Splits any text into Rust tokens. `proc_macro2` cannot do it: an anchor's brackets need not balance.

use crate::model::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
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

impl Token<'_> {
    /// Line ends inside a string are the same to rustc, with or without a CR.
    pub fn same_text(&self, other: &Token) -> bool {
        self.text == other.text
            || self.text.contains('\n') && self.text.lines().eq(other.text.lines())
    }

    pub fn same_bond(&self, other: &Token) -> bool {
        self.bond == other.bond || self.bond == Bond::Loose || other.bond == Bond::Loose
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_character)
    }
}

pub fn tokenise(text: &str) -> Vec<Token<'_>> {
    tokenise_part(text, Span::new(0, text.len()))
}

/// The tokens of one stretch of a text, without comments.
pub fn tokenise_part(text: &str, part: Span) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut generics = OpenGenerics::default();
    let mut at = part.start;
    let mut operator_end = at;
    while at < part.end {
        let rest = &text[at..part.end];
        if let Some(length) = blank_length(rest) {
            at += length;
            continue;
        }
        let mut bond = Bond::Fused;
        if at >= operator_end {
            bond = generics.bond(&tokens, rest);
            operator_end = at + generics.operator_length(&tokens, rest);
        }
        let is_field =
            matches!(tokens.last(), Some(dot) if dot.text == "." && dot.bond == Bond::Free);
        let span = Span::new(at, at + token_length(rest, is_field));
        let text = &text[span.range()];
        tokens.push(Token { text, span, bond });
        at = span.end;
    }
    tokens
}

/// The comments of a stretch that lies between two tokens.
pub fn comments_in(text: &str, gap: Span) -> impl Iterator<Item = Span> {
    let mut at = gap.start;
    let blanks = std::iter::from_fn(move || {
        let rest = &text[at..gap.end];
        let blank = &rest[..blank_length(rest)?];
        let span = Span::new(at, at + blank.trim_end().len());
        at += blank.len();
        Some(span)
    });
    blanks.filter(|span| text[span.range()].starts_with('/'))
}

pub fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric() || !character.is_ascii() && !is_blank(character)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200e}' | '\u{200f}')
}

/// Counts the `<` that seem to open generics, to tell their `>` from the start of an operator.
#[derive(Default)]
struct OpenGenerics {
    here: usize,
    in_outer_brackets: Vec<usize>,
    just_closed: bool,
}

impl OpenGenerics {
    fn bond(&self, before: &[Token], rest: &str) -> Bond {
        let reopens = rest.starts_with('<') && before.last().is_some_and(|last| last.text == "<");
        match reopens || self.just_closed && rest.starts_with(['>', '=']) {
            true => Bond::Loose,
            false => Bond::Free,
        }
    }

    /// Takes in the operator or bracket that `rest` starts with.
    fn operator_length(&mut self, before: &[Token], rest: &str) -> usize {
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

fn opens_generics(before: &[Token], rest: &str) -> bool {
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

/// The length of the white space or comment that `rest` starts with.
fn blank_length(rest: &str) -> Option<usize> {
    if rest.starts_with("//") {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    if !rest.starts_with("/*") {
        return Some(run_length(rest, is_blank)).filter(|&length| length > 0);
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < rest.len() {
        match &rest.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn token_length(rest: &str, is_field: bool) -> usize {
    let word = word_length(rest);
    let after = &rest[word..];
    match &rest[..word] {
        "" | "b" | "c" if after.starts_with('"') => word + quoted_length(after, '"'),
        "" | "b" if after.starts_with('\'') => word + character_or_lifetime_length(after),
        "r" | "br" | "cr" => word + raw_length(after),
        "" => 1,
        _ if !is_field && rest.starts_with(|first: char| first.is_ascii_digit()) => {
            number_length(rest)
        }
        _ => word,
    }
}

fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(belongs).len()
}

fn word_length(text: &str) -> usize {
    run_length(text, is_word_character)
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return at + 1;
        } else if character == '\\' {
            characters.next();
        }
    }
    text.len()
}

fn character_or_lifetime_length(text: &str) -> usize {
    let mut inside = text.chars().skip(1);
    match (inside.next(), inside.next()) {
        (Some('\\'), _) | (_, Some('\'')) => quoted_length(text, '\''),
        _ => 1 + word_length(&text[1..]),
    }
}

/// What follows the `r` of a raw string or a raw identifier; nothing, if it is just an `r`.
fn raw_length(text: &str) -> usize {
    let hashes = run_length(text, |character| character == '#');
    let Some(inside) = text[hashes..].strip_prefix('"') else {
        let name = word_length(&text[hashes..]);
        return if hashes == 1 && name > 0 { 1 + name } else { 0 };
    };
    let end = format!("\"{}", &text[..hashes]);
    inside
        .find(&end)
        .map_or(text.len(), |at| hashes + 1 + at + end.len())
}

fn number_length(text: &str) -> usize {
    let is_digit = |character: char| character.is_ascii_digit();
    let mut length = word_length(text);
    if let Some(fraction) = text[length..].strip_prefix('.')
        && (fraction.starts_with(is_digit)
            || !fraction.starts_with('.') && word_length(fraction) == 0)
    {
        length += 1 + word_length(fraction);
    }
    if text[..length]
        .strip_suffix(['e', 'E'])
        .is_some_and(|it| it.ends_with(is_digit))
        && !text.starts_with("0x")
        && let Some(exponent) = text[length..].strip_prefix(['+', '-'])
    {
        length += 1 + word_length(exponent);
    }
    length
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
            (r##"r#"a"b"#r#fn r"##, r##"r#"a"b"# r#fn r"##),
            ("a/* /* ✂ */ b */ä// c\r\n)", "a ä )"),
        ] {
            let spaced = |token: &Token| match token.bond {
                Bond::Fused => token.text.to_owned(),
                _ => format!(" {}", token.text),
            };
            let actual: String = tokenise(text).iter().map(spaced).collect();
            assert_eq!(actual.trim_start(), expected);
        }
    }
}
