//! Puts patched code on one line, so that a copy of it moves no line of the original.

use crate::model::{Edit, Span, apply_edits};
use crate::project::with_later_keywords_escaped;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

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
    let tokens: TokenStream = patched.parse().ok()?;
    let mut writer = Writer {
        patched: &patched,
        span,
        edits,
        flat: Flat::default(),
        written_to: 0,
    };
    writer.stream(tokens.clone());
    is_sound(with_later_keywords_escaped(tokens, edition)).then_some(writer.flat)
}

struct Writer<'a> {
    patched: &'a str,
    span: Span,
    edits: &'a [&'a Edit],
    flat: Flat,
    written_to: usize,
}

impl Writer<'_> {
    fn stream(&mut self, tokens: TokenStream) {
        for token in tokens {
            let range = token.span().byte_range();
            let text = &self.patched[range.clone()];
            match token {
                // The tokens that stand for a doc comment.
                _ if text.starts_with("//") || text.starts_with("/*") => {}
                TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                    self.write(range.start, range.start + 1, &text[..1]);
                    self.stream(group.stream());
                    self.write(range.end - 1, range.end, &text[text.len() - 1..]);
                }
                TokenTree::Literal(_) if text.contains('\n') => {
                    self.write(range.start, range.end, &on_one_line(text))
                }
                _ => self.write(range.start, range.end, text),
            }
        }
    }

    fn write(&mut self, start: usize, end: usize, text: &str) {
        // A lifetime's quote and name may share their bytes.
        if end <= self.written_to {
            return;
        }
        if start > self.written_to {
            self.flat.text.push(' ');
        }
        let (at, origin) = (self.flat.text.len(), self.origin_of(start));
        if self
            .flat
            .origins
            .last()
            .is_none_or(|&(last_at, last_origin)| last_origin + (at - last_at) != origin)
        {
            self.flat.origins.push((at, origin));
        }
        self.flat
            .text
            .push_str(&text[self.written_to.saturating_sub(start)..]);
        self.written_to = end;
    }

    fn origin_of(&self, patched_offset: usize) -> usize {
        let mut offset = self.span.start + patched_offset;
        for edit in self.edits {
            if offset < edit.span.start {
                break;
            } else if offset < edit.span.start + edit.replacement.len() {
                return edit.span.start;
            }
            offset = offset - edit.replacement.len() + edit.span.len();
        }
        offset
    }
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
