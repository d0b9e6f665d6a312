//! Code as it appears in names and sentences.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;

const BRIEF_CHARS: usize = 60;

/// Source on one line, cut short if it is long. The work does not grow with the source.
pub fn brief(source: &str) -> String {
    let mut line = String::new();
    for word in source.split_whitespace() {
        let joins = line.is_empty() || line.ends_with(['(', '[']) || word.starts_with([')', ']']);
        let continues_chain = word.starts_with('.') && !word.starts_with("..");
        if word.starts_with([')', ']', '}']) && line.ends_with(',') {
            line.pop();
        }
        if !joins && !continues_chain {
            line.push(' ');
        }
        line.extend(word.chars().take(BRIEF_CHARS + 1));
        if let Some((cut, _)) = line.char_indices().nth(BRIEF_CHARS) {
            line.truncate(cut);
            return line + "…";
        }
    }
    line
}

/// Tokens spaced as cargo-mutants spaces them in names, so that filters written for it match.
pub fn tokens(node: &impl ToTokens) -> String {
    let mut printed = String::new();
    print_stream(node.to_token_stream(), &mut printed);
    printed
}

fn print_stream(stream: TokenStream, printed: &mut String) {
    let mut previous = None;
    for token in stream {
        if previous.is_some_and(|previous| is_spaced(printed, &previous, &token)) {
            printed.push(' ');
        }
        match &token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::None => ("", ""),
                };
                printed.push_str(open);
                print_stream(group.stream(), printed);
                printed.push_str(close);
            }
            leaf => printed.push_str(&leaf.to_string()),
        }
        previous = Some(token);
    }
}

fn is_spaced(printed: &str, left: &TokenTree, right: &TokenTree) -> bool {
    use TokenTree::{Group, Ident, Literal, Punct};
    match (left, right) {
        (Punct(_), _) if printed.ends_with([',', ';']) || printed.ends_with("->") => true,
        // Error values are spliced in as printed, so these must stay apart.
        (Punct(left), Punct(right))
            if left.spacing() == Spacing::Alone
                && matches!((left.as_char(), right.as_char()), (':', ':') | ('/', '*')) =>
        {
            true
        }
        (_, Punct(right)) if right.as_char() == '|' => !printed.ends_with('|'),
        (Punct(_), Ident(_) | Literal(_)) => {
            printed.ends_with(['=', '|']) || printed.ends_with("=>")
        }
        (Ident(_) | Literal(_), Ident(_) | Literal(_)) => true,
        (Ident(_) | Literal(_), Punct(right)) => !",;<>:.!".contains(right.as_char()),
        (Punct(_) | Group(_), _) | (_, Group(_)) => false,
    }
}
