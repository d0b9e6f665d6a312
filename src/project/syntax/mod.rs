//! The one way from text to a syn tree, and back from a node to its bytes.

mod edition_2015;
mod limits;

pub use limits::{MAX_FILE_BYTES, start_workers};

use crate::model::{Span, Text};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;

/// Parses a file, or says at which line and why that fails.
///
/// A file that is one expression, as `include!` allows, comes back as the value of a `const _`.
/// Deep trees need a deep stack: call this on one of rayon's threads (see [`start_workers`]).
pub fn parse(text: &Text, edition: u16) -> Result<syn::File, String> {
    let explain = |span: proc_macro2::Span, cause: &dyn std::fmt::Display| {
        let place = span_of(text, span);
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
            let line = text.line_of(span_of(text, error.span()).start);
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

/// The bytes of a node that [`parse`] made from this text, on this thread.
pub fn span_of(text: &Text, node: impl Spanned) -> Span {
    let (range, start) = (node.span().byte_range(), text.code_start());
    Span::new(range.start + start, range.end + start)
}

fn lone_expression(tokens: TokenStream) -> Option<syn::File> {
    let value = syn::parse2::<syn::Expr>(tokens).ok()?.into_token_stream();
    syn::parse2(quote_spanned!(value.span()=> const _: _ = #value;)).ok()
}
