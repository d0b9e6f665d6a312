//! Puts patched code on one line, so that a copy of it moves no line of the original.

use crate::model::{Edit, Span, apply_edits};
use crate::syntax::macro_rules::readable;
use crate::syntax::{code_tokens, with_later_keywords_escaped};
use proc_macro2::TokenStream;

#[derive(Clone, Debug, Default)]
pub struct Flat {
    pub text: String,
    /// Offsets in `text`, each with the offset in the original file that the text from there stands for.
    pub origins: Vec<(usize, usize)>,
}

impl Flat {
    pub fn between(self, before: &str, after: &str) -> Flat {
        let start = self.origins.first().map(|&(_, origin)| (0, origin));
        let moved = self
            .origins
            .iter()
            .map(|&(at, origin)| (before.len() + at, origin));
        Flat {
            text: format!("{before}{}{after}", self.text),
            origins: start.into_iter().chain(moved).collect(),
        }
    }
}

/// `None` unless the patched stretch passes `is_sound`.
pub fn flatten(
    source: &str,
    edition: u16,
    span: Span,
    edits: &[&Edit],
    is_sound: fn(TokenStream) -> bool,
) -> Option<Flat> {
    let patched = apply_edits(source, span, edits.iter().copied());
    if !is_sound(readable(with_later_keywords_escaped(
        patched.parse().ok()?,
        edition,
    ))) {
        return None;
    }
    let (mut flat, mut written_to) = (Flat::default(), 0);
    for token in code_tokens(&patched, Span::new(0, patched.len())) {
        if token.span.start > written_to {
            flat.text.push(' ');
        }
        let (at, origin) = (
            flat.text.len(),
            origin_of(span.start + token.span.start, edits),
        );
        let last = flat.origins.last();
        if last.is_none_or(|&(last_at, last_origin)| last_origin + (at - last_at) != origin) {
            flat.origins.push((at, origin));
        }
        match token.text.contains('\n') {
            true => flat.text += &on_one_line(token.text),
            false => flat.text += token.text,
        }
        written_to = token.span.end;
    }
    Some(flat)
}

/// The offset in the original file that an offset in the patched one stands for.
fn origin_of(mut offset: usize, edits: &[&Edit]) -> usize {
    for edit in edits {
        if offset < edit.span.start {
            break;
        } else if offset < edit.span.start + edit.replacement.len() {
            return edit.span.start;
        }
        offset = offset - edit.replacement.len() + edit.span.len();
    }
    offset
}

/// rustc reads a CRLF in a literal as LF.
fn on_one_line(literal: &str) -> String {
    let literal = literal.replace("\r\n", "\n");
    match syn::parse_str(&literal) {
        Ok(syn::Lit::Str(text)) => proc_macro2::Literal::string(&text.value()).to_string(),
        Ok(syn::Lit::ByteStr(bytes)) => {
            proc_macro2::Literal::byte_string(&bytes.value()).to_string()
        }
        Ok(syn::Lit::CStr(text)) => proc_macro2::Literal::c_string(&text.value()).to_string(),
        _ => literal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_line_ends_go_and_every_token_keeps_its_origin() {
        let source = "{\r\n  /// Doc.\r\n  let a: &'a str = r\"x\r\ny\"; // end\r\n  a + b\r\n}";
        let plus = source.find('+').unwrap();
        let edit = Edit {
            file: "f".into(),
            span: Span::new(plus, plus + 1),
            replacement: "<<".into(),
        };
        let flat = flatten(source, 2021, Span::new(0, source.len()), &[&edit], |_| true).unwrap();
        assert_eq!(flat.text, r#"{ let a: &'a str = "x\ny"; a << b }"#);
        let b = flat.text.rfind('b').unwrap();
        let &(at, origin) = flat.origins.iter().rfind(|(at, _)| *at <= b).unwrap();
        assert_eq!(origin + b - at, source.rfind('b').unwrap());
    }
}
