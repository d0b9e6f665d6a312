//! Older syntax that syn no longer reads. Tokens are rewritten, but keep their spans.

use super::token_trees::{is_group, is_joint, is_punct, is_word, refill, rewrite};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote_spanned;

pub(super) fn parse(tokens: TokenStream) -> syn::Result<syn::File> {
    syn::parse2(tokens.clone()).or_else(|_| {
        let tokens = rewrite(tokens, &mut |run| {
            escape_later_keywords(run);
            name_anonymous_parameters(run);
        });
        parse_with_bare_closure_traits(tokens)
    })
}

/// Lets syn read a stretch of code that uses `await` or `dyn` as a name.
pub fn with_later_keywords_escaped(tokens: TokenStream, edition: u16) -> TokenStream {
    if edition >= 2018 {
        return tokens;
    }
    rewrite(tokens, &mut |run| escape_later_keywords(run))
}

/// Puts `dyn` before `Fn(..)` wherever the parser stumbles, since elsewhere it may be a bound or a variant.
pub(super) fn parse_with_bare_closure_traits(mut tokens: TokenStream) -> syn::Result<syn::File> {
    let mut mended = Vec::new();
    loop {
        let error = match syn::parse2(tokens.clone()) {
            Ok(file) => return Ok(file),
            Err(error) => error,
        };
        let place = error.span().byte_range().start;
        if mended.contains(&place) {
            return Err(error);
        }
        mended.push(place);
        tokens = rewrite(tokens, &mut |run| insert_dyn(run, place));
    }
}

fn escape_later_keywords(run: &mut [TokenTree]) {
    for at in 0..run.len() {
        let is_name = is_word(&run[at], &["async", "await", "try"])
            || is_word(&run[at], &["dyn"]) && !run.get(at + 1).is_some_and(starts_a_bound);
        if is_name {
            run[at] = Ident::new_raw(&run[at].to_string(), run[at].span()).into();
        }
    }
}

fn starts_a_bound(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(_) => !is_word(token, &["as", "in", "else", "if"]),
        // `dyn (Trait)` also reads as a call, but is rarer than one.
        _ => is_punct(token, '\'') || is_punct(token, '?'),
    }
}

/// `fn f(&self, u8);` becomes `fn f(&self, _: u8);`.
fn name_anonymous_parameters(run: &mut [TokenTree]) {
    for at in 0..run.len().saturating_sub(2) {
        if !is_word(&run[at], &["fn"]) || !matches!(run[at + 1], TokenTree::Ident(_)) {
            continue;
        }
        let rest = &mut run[at + 2..];
        let list =
            outside_angles(rest).find(|&index| is_group(&rest[index], Delimiter::Parenthesis));
        if let Some(TokenTree::Group(list)) = list.map(|index| &mut rest[index]) {
            *list = refill(list, with_names(list.stream().into_iter().collect()));
        }
    }
}

fn with_names(list: Vec<TokenTree>) -> TokenStream {
    let commas = outside_angles(&list).filter(|&at| is_punct(&list[at], ','));
    let mut named = TokenStream::new();
    let mut start = 0;
    for end in commas.map(|comma| comma + 1).chain([list.len()]) {
        let parameter = &list[start..end];
        if is_anonymous(parameter) {
            named.extend(quote_spanned!(parameter[0].span()=> _:));
        }
        named.extend(parameter.iter().cloned());
        start = end;
    }
    named
}

fn is_anonymous(parameter: &[TokenTree]) -> bool {
    let mut rest = parameter;
    while let [token, after @ ..] = rest {
        rest = match after {
            [second, after @ ..] if is_joint(token, ':') && is_punct(second, ':') => after,
            _ if is_punct(token, ':') || is_joint(token, '.') => return false,
            _ if is_word(token, &["self"])
                && !after.first().is_some_and(|next| is_joint(next, ':')) =>
            {
                return false;
            }
            _ => after,
        };
    }
    !parameter.is_empty()
}

/// The indexes of the tokens that no `<..>` encloses.
fn outside_angles(run: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0usize;
    (0..run.len()).filter(move |&at| {
        if is_punct(&run[at], '<') {
            depth += 1;
        } else if is_punct(&run[at], '>') && !(at > 0 && is_joint(&run[at - 1], '-')) {
            depth = depth.saturating_sub(1);
        }
        depth == 0
    })
}

fn insert_dyn(run: &mut Vec<TokenTree>, place: usize) {
    let Some(at) = run
        .iter()
        .position(|token| token.span().byte_range().start == place)
    else {
        return;
    };
    let path = start_of_closure_trait(run, at);
    if let Some(start) = start_of_binder(run, path.unwrap_or(at)).or(path) {
        run.insert(start, Ident::new("dyn", run[start].span()).into());
    }
}

/// Of the `std::ops::Fn` whose parameters are at an index.
fn start_of_closure_trait(run: &[TokenTree], at: usize) -> Option<usize> {
    let mut start = at.checked_sub(1)?;
    if !is_group(&run[at], Delimiter::Parenthesis)
        || !is_word(&run[start], &["Fn", "FnMut", "FnOnce"])
    {
        return None;
    }
    while start >= 2 && is_joint(&run[start - 2], ':') && is_punct(&run[start - 1], ':') {
        start -= 2;
        if start > 0 && is_word(&run[start - 1], &["std", "core", "ops"]) {
            start -= 1;
        }
    }
    Some(start)
}

/// Of the `for<'a>` that ends before an index.
fn start_of_binder(run: &[TokenTree], at: usize) -> Option<usize> {
    let open = run[..at].iter().rposition(|token| is_punct(token, '<'))?;
    let start = open.checked_sub(1)?;
    (is_word(&run[start], &["for"]) && is_punct(&run[at - 1], '>')).then_some(start)
}
