//! Reads the rules of a `macro_rules!` as code, with every span as it is in the file.
//!
//! Each `$name` becomes one token that fits its place, and each repetition stands once.

use super::extent::bytes;
use super::macro_code::{Piece, code_between};
use super::token_trees::{is_punct, is_word, refill};
use crate::model::{Repetition, Span};
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use std::collections::HashMap;
use syn::ext::IdentExt;

/// It takes the place of `$` in a name. Rust counts it as a letter.
const DOLLAR: char = '\u{2b9}';
/// A later macro can match the tokens of these fragments.
const OPEN_FRAGMENTS: [&str; 2] = ["tt", "literal"];

pub struct Rule {
    /// Of the body with its brackets. Like all spans here, it counts from the start of the parsed text.
    pub body: Span,
    pub code: Vec<Piece>,
    pub repetitions: Vec<Repetition>,
}

/// By name: a metavariable's kind of fragment, and how many repetitions are around it.
type Metavariables = HashMap<String, (String, usize)>;

pub fn rules(definition: &syn::Macro) -> Vec<Rule> {
    let rule = |(matcher, body): (Group, Group)| {
        let mut reader = Reader::default();
        declare(matcher.stream(), 0, &mut reader.declared);
        let tokens = reader.read(body.stream(), 0);
        Rule {
            body: bytes(body.span()),
            code: code_between(body.delim_span(), tokens, true),
            repetitions: reader.repetitions,
        }
    };
    halves(definition).into_iter().map(rule).collect()
}

/// Tokens of any rule, in a form that syn can read.
pub fn readable(tokens: TokenStream) -> TokenStream {
    Reader::default().read(tokens, 0)
}

/// Code that was printed from a rule's tree, as it is written in the rule.
pub fn as_written(printed: &str) -> String {
    (printed.replace(&format!("'{DOLLAR}"), "$")).replace(DOLLAR, "$")
}

/// Whether a rule is chosen by what an expression is made of, so that a guard there could choose another.
pub(super) fn matches_tokens(definition: &syn::Macro) -> bool {
    fn does(matcher: TokenStream) -> bool {
        let run = Vec::from_iter(matcher);
        let mut at = 0;
        while let Some(token) = run.get(at) {
            let repeated = repetition(&run[at..]);
            let is_telling = match token {
                _ if let Some((group, _)) = repeated => does(group.stream()),
                TokenTree::Group(group) => does(group.stream()),
                TokenTree::Literal(_) => true,
                TokenTree::Punct(sign) => !"$,;:=>#@".contains(sign.as_char()),
                word => is_word(word, &OPEN_FRAGMENTS) || is_word(word, &["true", "false"]),
            };
            if is_telling {
                return true;
            }
            at += repeated.map_or(1, |(_, length)| length);
        }
        false
    }
    let mut matchers = halves(definition).into_iter();
    matchers.any(|(matcher, _)| does(matcher.stream()))
}

/// The matcher and the body of each rule.
fn halves(definition: &syn::Macro) -> Vec<(Group, Group)> {
    let run = Vec::from_iter(definition.tokens.clone());
    let rule = |tokens: &[TokenTree]| match tokens {
        [TokenTree::Group(matcher), _, arrow, TokenTree::Group(body)] if is_punct(arrow, '>') => {
            Some((matcher.clone(), body.clone()))
        }
        _ => None,
    };
    run.windows(4).filter_map(rule).collect()
}

/// The group of a `$( .. ) , *` at the start of these tokens, and how many tokens it takes.
fn repetition(run: &[TokenTree]) -> Option<(&Group, usize)> {
    let [dollar, TokenTree::Group(group), rest @ ..] = run else {
        return None;
    };
    if !is_punct(dollar, '$') || group.delimiter() != Delimiter::Parenthesis {
        return None;
    }
    let is_count = |token: &TokenTree| "*+?".chars().any(|sign| is_punct(token, sign));
    let end = match rest {
        // In `$($term)+*` the first is the separator.
        [one, other, ..] if is_count(one) && is_count(other) => 1,
        _ => rest.iter().take(4).position(is_count)?,
    };
    Some((group, end + 3))
}

fn declare(matcher: TokenStream, depth: usize, declared: &mut Metavariables) {
    let run = Vec::from_iter(matcher);
    for (at, token) in run.iter().enumerate() {
        match &run[at..] {
            [_, TokenTree::Ident(name), _, TokenTree::Ident(kind), ..] if is_punct(token, '$') => {
                declared.insert(name.unraw().to_string(), (kind.to_string(), depth));
            }
            [TokenTree::Group(group), ..] => {
                let repeats = at > 0 && is_punct(&run[at - 1], '$');
                declare(group.stream(), depth + usize::from(repeats), declared);
            }
            _ => {}
        }
    }
}

#[derive(Default)]
struct Reader {
    declared: Metavariables,
    repetitions: Vec<Repetition>,
}

impl Reader {
    fn read(&mut self, tokens: TokenStream, depth: usize) -> TokenStream {
        let (run, mut read, mut at) = (Vec::from_iter(tokens), TokenStream::new(), 0);
        while at < run.len() {
            at += match &run[at..] {
                rest if let Some((group, length)) = repetition(rest) => {
                    let deep = self.declared.iter().filter(|(_, it)| it.1 > depth);
                    self.repetitions.push(Repetition {
                        whole: bytes(rest[0].span()).join(bytes(rest[length - 1].span())),
                        brackets: bytes(group.span()),
                        drivers: deep.map(|(name, _)| name.clone()).collect(),
                    });
                    read.extend(self.read(group.stream(), depth + 1));
                    length
                }
                [dollar, TokenTree::Ident(name), ..] if is_punct(dollar, '$') => {
                    let span = dollar.span().join(name.span()).unwrap_or(name.span());
                    read.extend(self.stand_in(&name.unraw().to_string(), span));
                    2
                }
                [TokenTree::Group(group), ..] => {
                    read.extend([TokenTree::from(refill(
                        group,
                        self.read(group.stream(), depth),
                    ))]);
                    1
                }
                rest => {
                    read.extend(rest.first().cloned());
                    1
                }
            };
        }
        read
    }

    fn stand_in(&self, name: &str, span: proc_macro2::Span) -> Vec<TokenTree> {
        let word = Ident::new(&format!("{DOLLAR}{name}"), span).into();
        let mut tokens: Vec<TokenTree> = match self.declared.get(name).map(|it| &*it.0) {
            Some("vis" | "item") => Vec::new(),
            Some("block") => vec![Group::new(Delimiter::Brace, TokenStream::new()).into()],
            Some("lifetime") => vec![Punct::new('\'', Spacing::Joint).into(), word],
            _ => vec![word],
        };
        tokens.iter_mut().for_each(|token| token.set_span(span));
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definition(rules: &str) -> syn::Macro {
        syn::parse_str(&format!("m! {{ {rules} }}")).unwrap()
    }

    #[test]
    fn a_function_is_read_through_its_metavariables() {
        let found = rules(&definition(
            "($(#[$a:meta])* $v:vis $f:ident $l:lifetime $b:block $($x:ident),*) => {
                $(#[$a])* $v fn $f<$l>($($x: &$l u8),*) -> u8 { if 0 $(+ $x)* > 1 $b; $($x)+* }
            }",
        ));
        let [Piece::Statements(block)] = &found[0].code[..] else {
            panic!("the body is one piece")
        };
        assert!(matches!(
            block.stmts[..],
            [syn::Stmt::Item(syn::Item::Fn(_))]
        ));
        assert_eq!(found[0].repetitions.len(), 4);
    }

    #[test]
    fn only_a_matcher_that_looks_inside_expressions_matches_tokens() {
        for (matcher, expected) in [
            ("$name:ident => $($value:expr),* $(,)?", false),
            ("0", true),
            ("$a:ident + $b:ident", true),
            ("$($any:tt)*", true),
            ("[$n:literal]", true),
        ] {
            let found = matches_tokens(&definition(&format!("({matcher}) => {{}}")));
            assert_eq!(found, expected, "{matcher}");
        }
    }
}
