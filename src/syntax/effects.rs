//! Code that matters beyond the place where it runs, followed through the project's own macros.

use super::lexer::{Token, code_tokens};
use crate::model::{Item, ItemFacts, ItemKind, SourceFile, Span, items_of};
use std::collections::HashSet;

/// The names whose use says more than their tokens do. The default knows none.
#[derive(Default)]
pub struct NonLocalEffects<'a> {
    /// Macros and functions that ask where they are called from.
    asking_their_place: HashSet<&'a str>,
    declaring_globals: HashSet<&'a str>,
    with_inline_const: HashSet<&'a str>,
}

impl<'a> NonLocalEffects<'a> {
    pub fn find(files: &'a [SourceFile]) -> NonLocalEffects<'a> {
        let passes_on = |(_, item): &(_, &Item)| {
            item.kind == ItemKind::Macro
                || item.facts.attributes.iter().any(|it| it == "track_caller")
        };
        let relays = Vec::from_iter(items_of(files).filter(passes_on).map(|(file, item)| {
            (
                item,
                Vec::from_iter(code_tokens(file.text.as_str(), item.span)),
            )
        }));
        let mut effects = NonLocalEffects::default();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (item, tokens) in &relays {
                let (name, is_macro) = (item.name(), item.kind == ItemKind::Macro);
                if (0..tokens.len()).any(|at| effects.asks_its_place(tokens, at)) {
                    has_grown |= effects.asking_their_place.insert(name);
                }
                if is_macro && effects.declares_globals(&item.facts) {
                    has_grown |= effects.declaring_globals.insert(name);
                }
                if is_macro && effects.has_inline_const(&item.facts) {
                    has_grown |= effects.with_inline_const.insert(name);
                }
            }
        }
        effects
    }

    pub fn declares_globals(&self, facts: &ItemFacts) -> bool {
        facts.declares_globals || calls_any(facts, &self.declaring_globals)
    }

    pub fn has_inline_const(&self, facts: &ItemFacts) -> bool {
        facts.has_inline_const || calls_any(facts, &self.with_inline_const)
    }

    /// Whether the value of the code at a token depends on its line or column.
    pub fn asks_its_place(&self, tokens: &[Token], at: usize) -> bool {
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let is_direct = match text(at) {
            "line" | "column" => text(at + 1) == "!" && text(at + 2) != "=",
            "caller" => at >= 2 && [text(at - 2), text(at - 1)] == [":", ":"],
            _ => false,
        };
        is_direct || self.asking_their_place.contains(text(at))
    }

    /// The offsets at which a file's code asks for its place.
    pub fn places(&self, file: &SourceFile) -> Vec<usize> {
        let text = file.text.as_str();
        let tokens = Vec::from_iter(code_tokens(text, Span::new(0, text.len())));
        let asking = (0..tokens.len()).filter(|&at| self.asks_its_place(&tokens, at));
        asking.map(|at| tokens[at].span.start).collect()
    }
}

fn calls_any(facts: &ItemFacts, macros: &HashSet<&str>) -> bool {
    facts.macros_called.iter().any(|it| macros.contains(&**it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::sample_file;

    #[test]
    fn a_place_is_asked_for_directly_or_through_any_chain_of_relays() {
        let relays = "macro_rules! outer { () => { here() } }
            #[track_caller] fn here() -> u32 { Location::caller().line() }
            /// Unlike a `track_caller` function.
            fn fixed() -> u32 { line!() }";
        for (code, expected) in [
            ("column![]", true),
            ("std::panic::Location::caller()", true),
            ("outer!()", true),
            ("fixed()", false),
            ("line != 3", false),
            ("env.caller()", false),
            ("\"line!()\" /* line!() */", false),
        ] {
            let user = format!("fn f() {{ {code} }}");
            let files = [
                sample_file("src/a.rs", relays),
                sample_file("src/b.rs", &user),
            ];
            let places = NonLocalEffects::find(&files).places(&files[1]);
            assert_eq!(!places.is_empty(), expected, "{code}");
        }
    }

    #[test]
    fn a_function_has_the_effects_of_the_macros_that_it_calls() {
        let files = [sample_file(
            "src/lib.rs",
            "fn a() { outer!(); } fn b() { checked!(); }
            macro_rules! outer { () => { inner!(); } }
            macro_rules! inner { () => { impl Tr for u8 {} } }
            macro_rules! checked { () => { const { assert!(N > 0) } } }",
        )];
        let effects = NonLocalEffects::find(&files);
        let of = |item: &Item| {
            [
                effects.declares_globals(&item.facts),
                effects.has_inline_const(&item.facts),
            ]
        };
        assert_eq!(of(&files[0].items[0]), [true, false]);
        assert_eq!(of(&files[0].items[1]), [false, true]);
    }
}
