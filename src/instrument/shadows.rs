//! Switches a fault in a constant that only function bodies name: a copy of each declares the faulty
//! constant for itself. Patterns, array lengths and promotions then see it as they would see the patch.

use super::constants::free_constant_at;
use super::survey::Survey;
use crate::faults::tokens;
use crate::model::{Compiled, Edit, Fault, ItemKind, SourceFile, Span, apply_edits, words};
use std::collections::BTreeSet;

/// They mean the same in every scope.
const PLAIN_WORDS: &str =
    "as true false bool f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

/// Edits inside functions that do all that the fault does.
pub fn shadows(survey: &Survey, fault: &Fault) -> Option<Vec<Edit>> {
    let first = fault.edits.first()?;
    let index = survey.file_index(&first.file)?;
    let file = &survey.files[index];
    let item = free_constant_at(file, first.span.start)?;
    let value = item.body?;
    let is_inside = |edit: &Edit| edit.file == first.file && value.encloses(edit.span);
    if fault.compiled != Compiled::Yes || !fault.edits.iter().all(is_inside) {
        return None;
    }
    let constant: syn::ItemConst = syn::parse_str(&file.text[item.span]).ok()?;
    let kind = quote::ToTokens::to_token_stream(&constant.ty).to_string();
    let faulty = apply_edits(file.text.as_str(), value, &fault.edits);
    let is_plain = |word: &str| {
        word.starts_with(|letter: char| letter.is_ascii_digit())
            || PLAIN_WORDS.split(' ').any(|plain| plain == word)
    };
    let is_simple = !matches!(constant.vis, syn::Visibility::Public(_))
        && constant.attrs.iter().all(|it| it.path().is_ident("doc"))
        && is_plain(&kind)
        && words(&faulty).all(is_plain)
        && survey.function_around(index, item.span).is_none();
    let name = constant.ident.to_string();
    let placeholder = format!("{{{name}");
    let may_name_it = |other: &SourceFile| {
        let text = other.text.as_str();
        // What a build script writes is not among the files.
        (other.package == file.package && text.contains("OUT_DIR"))
            // A derive may read a doc comment as a format, and `paste!` joins names from parts.
 || (other.package == file.package && text.contains("[<") && text.contains("paste"))
 || text.lines().any(|line| line.contains("///") && line.contains(&placeholder))
 || (other.path != file.path && mentions(text, &name).next().is_some())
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
    let uses = mentions(file.text.as_str(), &name).filter(|&at| !item.span.holds(at));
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
    let searched = if text.contains(name) { text } else { "" };
    let naming = tokens(searched).filter(move |token| {
        if token.contains('"') {
            token.contains(name)
        } else {
            words(token).any(|word| word == name)
        }
    });
    naming.map(move |token| token.as_ptr().addr() - text.as_ptr().addr())
}

fn module_at(file: &SourceFile, offset: usize) -> Option<Span> {
    let mut items = file.items.iter();
    let module = items.rfind(|it| it.kind == ItemKind::Module && it.span.holds(offset));
    module.map(|module| module.span)
}
