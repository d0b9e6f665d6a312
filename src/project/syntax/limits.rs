//! What keeps a recursive parser, and every walk of its trees, within the stack.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

pub const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_BRACKET_DEPTH: usize = 1_000;
/// Each operator, `.` or `else if` of a chain is one more level of the tree, with no bracket to show it.
const MAX_CHAIN_TOKENS: usize = 50_000;
/// Address space only: a page costs memory once it is touched.
const WORKER_STACK_BYTES: usize = if usize::BITS < 64 { 128 << 20 } else { 1 << 30 };

/// Gives rayon's threads stacks that hold any tree within the limits. Call it before rayon is first used.
///
/// A parallel iterator over one element stays on the calling thread; `rayon::scope` never does.
pub fn start_workers() {
    // This fails if the pool exists already, or if the system refuses such stacks; rayon's own pool then serves.
    let _ = rayon::ThreadPoolBuilder::new()
        .stack_size(WORKER_STACK_BYTES)
        .build_global();
}

/// Finds the first token past a limit, without recursion.
pub(super) fn check(tokens: &TokenStream) -> Result<(), (Span, String)> {
    let mut pending = vec![(tokens.clone(), 0, 0)];
    while let Some((stream, depth, outer_chain)) = pending.pop() {
        let mut chain = outer_chain;
        let mut after_block = false;
        for token in stream {
            chain = if starts_afresh(&token, after_block) {
                outer_chain
            } else {
                chain + 1
            };
            if chain > MAX_CHAIN_TOKENS {
                let cause =
                    format!("one expression is longer than the limit of {MAX_CHAIN_TOKENS} tokens");
                return Err((token.span(), cause));
            }
            after_block = false;
            if let TokenTree::Group(group) = token {
                if depth == MAX_BRACKET_DEPTH {
                    let cause =
                        format!("brackets nest deeper than the limit of {MAX_BRACKET_DEPTH}");
                    return Err((group.span_open(), cause));
                }
                after_block = group.delimiter() == Delimiter::Brace;
                pending.push((group.stream(), depth + 1, chain));
            }
        }
    }
    Ok(())
}

fn starts_afresh(token: &TokenTree, after_block: bool) -> bool {
    match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), ',' | ';' | '#'),
        TokenTree::Ident(word) => after_block && word != "else" && word != "as",
        TokenTree::Literal(_) => after_block,
        TokenTree::Group(_) => false,
    }
}
