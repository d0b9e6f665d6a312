//! The one way from text to a syn tree.

use super::extent::span_of;
use super::{edition_2015, limits};
use crate::model::Text;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

/// Parses a file, or says at which line and why that fails.
///
/// A file that is one expression, as `include!` allows, comes back as the value of a `const _`.
/// Deep trees need a deep stack: call this on one of rayon's threads (see [`super::start_workers`]).
pub fn parse(text: &Text, edition: u16) -> Result<syn::File, String> {
    let explain = |span: proc_macro2::Span, cause: &dyn std::fmt::Display| {
        let place = span_of(text, &span);
        // syn gives an unexpected end of the file no place.
        let last = text.as_str().trim_end().len();
        let offset = if span.source_text().is_none() {
            last
        } else {
            place.start
        };
        format!("line {}: {cause}", text.line_of(offset))
    };
    let tokens: TokenStream = text.as_str()[text.code_start()..].parse().map_err(
        |error: proc_macro2::LexError| {
            let line = text.line_of(span_of(text, &error.span()).start);
            format!("line {line}: an unmatched bracket, an unfinished literal or comment, or a stray character")
        },
    )?;
    limits::check(&tokens).map_err(|(span, cause)| explain(span, &cause))?;
    let parsed = match edition {
        ..2018 => edition_2015::parse(tokens.clone()),
        2018..2021 => edition_2015::parse_with_bare_closure_traits(tokens.clone()),
        _ => syn::parse2(tokens.clone()),
    };
    parsed
        .or_else(|error| lone_expression(tokens).ok_or(error))
        .map_err(|error| explain(error.span(), &error))
}

/// Why a piece of code is past the limits, if it is. What is no code is past none.
pub fn excess(code: &str) -> Option<String> {
    let (_, cause) = limits::check(&code.parse().ok()?).err()?;
    Some(cause)
}

fn lone_expression(tokens: TokenStream) -> Option<syn::File> {
    let value = syn::parse2::<syn::Expr>(tokens).ok()?.into_token_stream();
    syn::parse2(quote_spanned!(value.span()=> const _: _ = #value;)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::IndexedFile;

    #[test]
    fn edition_2015_parses_with_true_spans() {
        for source in [
            "fn async(dyn: &dyn Tr, await: u8) { let try = try!(dyn.await); }",
            "trait T { fn f<F: Fn(u8) -> u8>(&self, Map<u8, ::a::B>, &mut [u8], named: u8); }",
            "fn f(a: Box<Fn(u8) -> u8 + Send>, b: &mut ::std::ops::FnMut(), c: &(Tr + 'static)) { E::Fn(1); }",
            "type F = Box<for<'a> Fn(&'a u8)>;",
            "fn f() { match 1 { 0...9 => {} } }",
        ] {
            let text = Text::new(format!("{source} fn last() {{}}"));
            let file = parse(&text, 2015).unwrap_or_else(|cause| panic!("{source}: {cause}"));
            let items: Vec<_> = file
                .items
                .iter()
                .map(|item| &text[span_of(&text, item)])
                .collect();
            assert_eq!(items, [source, "fn last() {}"]);
        }
    }

    #[test]
    fn a_failure_names_its_line() {
        for (source, line) in [
            ("\nfn async() {}", 2),
            ("#!/bin/x\n\nfn f() {", 3),
            ("\n\nstruct\n", 3),
        ] {
            let cause = parse(&Text::new(source), 2021).unwrap_err();
            assert!(cause.starts_with(&format!("line {line}: ")), "{cause}");
        }
    }

    #[test]
    fn deep_code_is_outlined_or_refused_but_never_overflows() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .stack_size(limits::WORKER_STACK_BYTES)
            .build()
            .unwrap();
        let outline = |open: &str, close: &str, times: usize| {
            let source = format!(
                "fn f() {{ {}x{} }}",
                open.repeat(times),
                close.repeat(times)
            );
            pool.install(|| IndexedFile::of(&Text::new(source), 2021).map(drop))
        };
        assert_eq!(outline("(", ")", 990), Ok(()));
        assert_eq!(outline("", " + 1", 20_000), Ok(()));
        assert_eq!(outline("!", "", 49_000), Ok(()));
        let table = format!("const T: [u8; 9] = [A | B, {}];", "1, ".repeat(30_000));
        assert!(parse(&Text::new(table), 2021).is_ok());
        for (open, close) in [("(", ")"), ("", ".f()"), ("|a, b| ", ""), ("f::<A, ", ">")] {
            assert!(
                outline(open, close, 26_000)
                    .unwrap_err()
                    .contains("the limit"),
                "{open}"
            );
        }
    }
}
