//! What a macro call in test code is, going by its name.

use crate::model::{CheckKind, Compiled, Item, ItemKind, MacroCall, SourceFile, items_of};
use crate::syntax::{KnownMacro, MacroMeaning};
use globset::{Glob, GlobMatcher};

pub(super) struct MacroNames<'a> {
    /// The macros that test code defines.
    own: Vec<(&'a SourceFile, &'a Item)>,
    configured: Vec<GlobMatcher>,
}

impl<'a> MacroNames<'a> {
    pub fn new(files: &[&'a SourceFile], configured: &[String]) -> MacroNames<'a> {
        let is_own = |(file, item): &(&SourceFile, &Item)| {
            let inside = item.span.end - 1;
            item.kind == ItemKind::Macro
                && file.is_test_at(inside)
                && file.compiled_at(inside) != Compiled::No
        };
        // What is no glob has brackets in it, and so is no macro's name either.
        let globs = configured
            .iter()
            .filter_map(|name| Glob::new(name.trim_end_matches('!')).ok());
        MacroNames {
            own: items_of(files.iter().copied()).filter(is_own).collect(),
            configured: globs.map(|glob| glob.compile_matcher()).collect(),
        }
    }

    pub fn meaning(&self, file: &SourceFile, call: &MacroCall) -> MacroMeaning {
        let (path, offset) = (&call.segments[..], call.path.start);
        let name = path[path.len() - 1].trim_start_matches("r#");
        let is_from_std = matches!(path, [root, _] if root == "std" || root == "core");
        let mut definitions = self.own.iter().filter(|(home, item)| {
            item.name() == name && !is_from_std && share_a_crate(home, file)
        });
        let may_be_shadowed = definitions
            .clone()
            .any(|(home, item)| !is_in_function(home, item));
        let is_in_scope =
            definitions.any(|(home, item)| home.path == file.path && reaches(file, item, offset));
        let is_std = !may_be_shadowed && (is_from_std || path.len() == 1);
        let is_configured =
            |glob: &GlobMatcher| glob.is_match(name) || glob.is_match(path.join("::"));

        // Without name resolution, a definition far away may or may not hide one of std's macros.
        // Such a call stays a check, but nothing is assumed about its arguments.
        use KnownMacro::*;
        match KnownMacro::named(name) {
            _ if is_in_scope => MacroMeaning::Unknown,
            Some(Assert | DebugAssert) if is_std => MacroMeaning::Check(CheckKind::Assert),
            Some(Assert | DebugAssert) => MacroMeaning::Check(CheckKind::Macro),
            Some(Panic) => MacroMeaning::Check(CheckKind::Panic),
            _ if may_be_shadowed => MacroMeaning::Unknown,
            _ if self.configured.iter().any(is_configured) => MacroMeaning::Check(CheckKind::Macro),
            Some(Assertion | Ensure) => MacroMeaning::Check(CheckKind::Macro),
            Some(Stringify | Quote | StaticAssertion) => MacroMeaning::Inert,
            Some(Plain | Wrapper | Matches | Shows) => MacroMeaning::Expressions,
            Some(Log | NoCode) | None => MacroMeaning::Unknown,
        }
    }
}

fn share_a_crate(one: &SourceFile, other: &SourceFile) -> bool {
    let mut pairs = one
        .mounts
        .iter()
        .flat_map(|a| other.mounts.iter().map(move |b| (a, b)));
    pairs.any(|(a, b)| a.package == b.package && a.target == b.target)
}

fn parent<'a>(file: &'a SourceFile, item: &Item) -> Option<&'a Item> {
    file.item_around(item.span, |it| it.span != item.span)
}

fn is_in_function(file: &SourceFile, item: &Item) -> bool {
    parent(file, item).is_some_and(|it| it.kind != ItemKind::Module)
}

/// Whether an offset lies in the textual scope of a macro's definition.
fn reaches(file: &SourceFile, definition: &Item, offset: usize) -> bool {
    definition.span.start <= offset
        && parent(file, definition).is_none_or(|it| it.span.holds(offset))
}
