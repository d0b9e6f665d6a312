//! Macros that are defined beside the code, and that only tests call.

use crate::model::{Item, ItemKind, SourceFile, Span, items_of};
use std::collections::{HashMap, HashSet};

/// The names of those macros. An exported macro is never among them, since other crates may call it.
pub struct TestsOwnMacros<'a>(HashSet<&'a str>);

impl<'a> TestsOwnMacros<'a> {
    pub fn find(files: &'a [SourceFile]) -> TestsOwnMacros<'a> {
        let macros = items_of(files).filter(|(_, it)| it.kind == ItemKind::Macro);
        // By name: whether tests call it, and whether anything else may.
        let mut callers: HashMap<&str, (bool, bool)> = HashMap::new();
        for (_, item) in macros {
            let is_exported = item.facts.attributes.iter().any(|it| it == "macro_export");
            callers.entry(item.name()).or_default().1 |= is_exported;
        }
        for file in files {
            let text = file.text.as_str();
            for (at, _) in text.match_indices('!') {
                let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
                let name = &text[text[..at].trim_end_matches(is_part).len()..at];
                if let Some((by_tests, by_others)) = callers.get_mut(name)
                    && !file.item_at(at).is_some_and(|it| is_macro(it, name))
                {
                    *(if file.is_test_at(at) {
                        by_tests
                    } else {
                        by_others
                    }) = true;
                }
            }
        }
        callers.retain(|_, callers| *callers == (true, false));
        TestsOwnMacros(callers.into_keys().collect())
    }

    /// Their definitions in a file.
    pub fn spans_in(&self, file: &SourceFile) -> Vec<Span> {
        let is_own = |it: &&Item| it.kind == ItemKind::Macro && self.0.contains(it.name());
        file.items.iter().filter(is_own).map(|it| it.span).collect()
    }
}

fn is_macro(item: &Item, name: &str) -> bool {
    item.kind == ItemKind::Macro && item.name() == name
}
