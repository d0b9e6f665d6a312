//! Finds items that implement a rule for the tests alone: the rule holds, but in no code that runs.
//!
//! Names are compared as words, so an item that shares its name with one in use is never marked.

use super::mentions::Found;
use crate::model::{Item, ItemKind, MentionKind, Role, SourceFile, Span};
use crate::syntax::{Token, code_tokens};
use rayon::prelude::*;
use std::collections::HashSet;

pub fn mark_what_only_tests_use(files: &[SourceFile], found: &mut [Found]) {
    let watched: HashSet<&str> = found.iter().filter_map(implementing_name).collect();
    if watched.is_empty() {
        return;
    }
    let rust = files.par_iter().filter(|file| file.role != Role::Data);
    let uses: HashSet<(&str, bool)> = rust.flat_map_iter(|file| uses(file, &watched)).collect();
    for found in found {
        if let Some(name) = implementing_name(found)
            && let Some(item) = &mut found.mention.item
        {
            item.only_tests_use = uses.contains(&(name, true)) && !uses.contains(&(name, false));
        }
    }
}

/// The word that other code must write to use the item.
fn implementing_name<'a>(found: &Found<'a>) -> Option<&'a str> {
    let (file, item) = found.item?;
    if found.mention.kind != MentionKind::Implements || file.is_test_at(item.span.start) {
        return None;
    }
    // A trait's method is often called without being named, so its type stands for it.
    let of_trait = item.path.iter().find(|segment| segment.starts_with('<'));
    Some(plain_name(of_trait.or(item.path.last())?))
}

/// `Tank` for `<&'a mut water::Tank<T> as Fill>`, and `each` for `each!`.
fn plain_name(segment: &str) -> &str {
    let own = segment.trim_start_matches('<');
    let own = own.split(" as ").next().unwrap_or(own);
    let own = own.split('<').next().unwrap_or(own).trim_end_matches('!');
    own.rsplit([':', ' ', '&', '#']).next().unwrap_or(own)
}

/// Each watched name that the file uses, and whether a test does.
fn uses<'a>(file: &'a SourceFile, watched: &HashSet<&str>) -> HashSet<(&'a str, bool)> {
    let mut uses = HashSet::new();
    let text = file.text.as_str();
    let tokens = Vec::from_iter(code_tokens(text, Span::new(0, text.len())));
    let word_at = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let mut in_import = false;
    for (index, &Token { text, span }) in tokens.iter().enumerate() {
        let word = text.trim_start_matches("r#");
        in_import = word != ";" && (in_import || (word == "use" && word_at(index + 1) != "<"));
        if !watched.contains(word) {
            continue;
        }
        // An import is no use, unless it lets code reach the item by names that are not watched.
        let is_imported = in_import && !matches!(word_at(index + 1), "as" | ":");
        let before = index.checked_sub(1).map_or("", word_at);
        let is_own = file
            .item_at(span.start)
            .is_some_and(|item| is_part_of(item, word));
        if !is_imported && !is_own && !matches!(before, "fn" | "mod") {
            uses.insert((word, file.is_test_at(span.start)));
        }
    }
    uses
}

/// Whether an item is the definition of the type, constant or macro `name`, or in one of its impls.
fn is_part_of(item: &Item, name: &str) -> bool {
    // Modules and other functions may share a function's name, and call it.
    let is_owner = name.starts_with(char::is_uppercase) || item.kind == ItemKind::Macro;
    let owners = &item.path[..item
        .path
        .len()
        .saturating_sub(usize::from(item.is_function()))];
    is_owner && owners.iter().any(|segment| plain_name(segment) == name)
}
