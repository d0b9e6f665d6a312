//! Switches a fault in a constant that only function bodies name: a copy of each declares the faulty
//! constant for itself. Patterns, array lengths and promotions then see it as they would see the patch.

use super::constants::faulty_constant;
use super::survey::Survey;
use crate::model::{Compiled, Edit, Fault, ItemKind, SourceFile, Span, apply_edits, words};
use crate::syntax::{code_tokens, doc_comment};
use std::collections::BTreeSet;

/// They mean the same in every scope.
const PLAIN_WORDS: &str =
    "as true false bool f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

/// Edits inside functions that do all that the fault does.
pub fn shadows(survey: &Survey, fault: &Fault) -> Option<Vec<Edit>> {
    let (index, item, value) = faulty_constant(survey, fault)?;
    let file = &survey.files[index];
    let kind = item.facts.constant_type.as_deref()?;
    let faulty = apply_edits(file.text.as_str(), value, &fault.edits);
    let is_plain = |word: &str| {
        word.starts_with(|letter: char| letter.is_ascii_digit())
            || PLAIN_WORDS.split(' ').any(|plain| plain == word)
    };
    let is_simple = fault.compiled == Compiled::Yes
        && item.facts.is_const
        && !item.facts.is_public
        && item.facts.attributes.is_empty()
        && is_plain(kind)
        && words(&faulty).all(is_plain)
        && survey.function_around(index, item.span).is_none();
    let name = item.name();
    let placeholder = format!("{{{name}");
    let may_name_it = |other: &SourceFile| {
        let text = other.text.as_str();
        let is_beside = other.package == file.package;
        // What a build script writes is not among the files, and `paste!` joins names from parts.
        let hides_names = text.contains("OUT_DIR") || text.contains("[<") && text.contains("paste");
        // A derive may read a doc comment as a format.
        let mut docs = text.lines().filter_map(doc_comment);
        is_beside && hides_names
            || docs.any(|line| line.contains(&placeholder))
            || other.path != file.path && mentions(text, name).next().is_some()
    };
    if !is_simple || name.starts_with("r#") || survey.files.iter().any(may_name_it) {
        return None;
    }
    let user = |at: usize| {
        let user = survey.function_around(index, Span::at(at))?;
        let is_bare = !file.text.as_str()[..at].trim_end().ends_with("::");
        let shares_its_scope = module_at(file, at) == module_at(file, item.span.start)
            && survey.function(user).1.inner_items.is_empty();
        (is_bare && shares_its_scope && !file.is_test_at(at)).then_some(user)
    };
    let uses = mentions(file.text.as_str(), name).filter(|&at| !item.span.holds(at));
    let users: BTreeSet<usize> = uses.map(user).collect::<Option<_>>()?;
    let shadow = |&user: &usize| Edit {
        file: file.path.clone(),
        span: Span::at(survey.function(user).1.body.start + 1),
        replacement: format!(" const {name}: {kind} = {faulty}\n; "),
    };
    (!users.is_empty()).then(|| users.iter().map(shadow).collect())
}

/// Any part of a string counts, since a format such as `{:0WIDTH$}` or an attribute may name a constant in one.
fn mentions<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> {
    let searched = if text.contains(name) { text.len() } else { 0 };
    let naming = code_tokens(text, Span::new(0, searched)).filter(move |token| {
        if token.text.contains('"') {
            token.text.contains(name)
        } else {
            words(token.text).any(|word| word == name)
        }
    });
    naming.map(|token| token.span.start)
}

fn module_at(file: &SourceFile, offset: usize) -> Option<Span> {
    let module = file.items_at(offset).find(|it| it.kind == ItemKind::Module);
    module.map(|module| module.span)
}
