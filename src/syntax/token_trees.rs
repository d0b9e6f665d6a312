//! Questions about token trees, and ways to rewrite them that keep their spans.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};

/// Offers the contents of every bracket, innermost first.
pub fn rewrite(tokens: TokenStream, change: &mut dyn FnMut(&mut Vec<TokenTree>)) -> TokenStream {
    let mut run: Vec<TokenTree> = tokens.into_iter().collect();
    for token in &mut run {
        if let TokenTree::Group(group) = token {
            *group = refill(group, rewrite(group.stream(), change));
        }
    }
    change(&mut run);
    run.into_iter().collect()
}

pub fn refill(group: &Group, tokens: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), tokens);
    refilled.set_span(group.span());
    refilled
}

pub fn is_word(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(ident) if words.iter().any(|word| ident == word))
}

pub fn is_punct(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

pub fn is_joint(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign && punct.spacing() == Spacing::Joint)
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// The identifiers among tokens, at any depth.
pub fn identifiers(tokens: TokenStream) -> Vec<String> {
    let of_token = |token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_token).collect()
}

/// Makes one identifier of each `$name`, with the span of both tokens, so that syn reads it.
pub fn with_metavariables_named(tokens: TokenStream, rename: fn(Ident) -> String) -> TokenStream {
    rewrite(tokens, &mut |run| {
        run.dedup_by(|next, dollar| match next {
            TokenTree::Ident(name) if is_punct(dollar, '$') => {
                let span = dollar.span().join(name.span()).unwrap_or(name.span());
                *dollar = Ident::new(&rename(syn::ext::IdentExt::unraw(name)), span).into();
                true
            }
            _ => false,
        })
    })
}
