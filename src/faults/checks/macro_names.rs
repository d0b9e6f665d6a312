//! What a macro call in test code is, going by its name.

use crate::model::{CheckKind, Compiled, Item, ItemKind, SourceFile};
use globset::{Glob, GlobMatcher};

pub(super) enum Meaning {
    Check(CheckKind),
    /// No check itself, but its arguments are expressions.
    Expressions,
    /// Its tokens do not run in the test.
    Inert,
    Unknown,
}

const STD_ASSERTS: [&str; 6] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
];
const PANICS: [&str; 4] = ["panic", "unreachable", "todo", "unimplemented"];
/// Assertions that lack the word `assert`.
const OTHER_ASSERTIONS: [&str; 17] = [
    "check",
    "ensure",
    "expect_that",
    "expect_pred",
    "expect_true",
    "expect_false",
    "expect_eq",
    "expect_ne",
    "expect_lt",
    "expect_le",
    "expect_gt",
    "expect_ge",
    "expect_near",
    "expect_float_eq",
    "check_eq",
    "check_ne",
    "debug_check",
];
const TAKE_EXPRESSIONS: [&str; 16] = [
    "vec",
    "format",
    "format_args",
    "print",
    "println",
    "eprint",
    "eprintln",
    "write",
    "writeln",
    "dbg",
    "matches",
    "pin",
    "try",
    "anyhow",
    "bail",
    "prop_assume",
];
const QUOTATIONS: [&str; 5] = [
    "stringify",
    "quote",
    "quote_spanned",
    "parse_quote",
    "parse_quote_spanned",
];
/// How the names of assertions start that the compiler decides.
const STATIC_ASSERTIONS: [&str; 13] = [
    "const_assert",
    "static_assert",
    "assert_impl",
    "assert_not_impl",
    "assert_eq_size",
    "assert_eq_align",
    "assert_type_eq",
    "assert_type_ne",
    "assert_obj_safe",
    "assert_trait_sub",
    "assert_trait_super",
    "assert_fields",
    "assert_cfg",
];

pub(super) struct MacroNames<'a> {
    /// The macros that test code defines.
    own: Vec<(&'a SourceFile, &'a Item)>,
    configured: Vec<GlobMatcher>,
}

impl<'a> MacroNames<'a> {
    pub fn new(files: &[&'a SourceFile], configured: &[String]) -> MacroNames<'a> {
        let items = files
            .iter()
            .flat_map(|&file| file.items.iter().map(move |item| (file, item)));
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
            own: items.filter(is_own).collect(),
            configured: globs.map(|glob| glob.compile_matcher()).collect(),
        }
    }

    /// `path` has at least one segment, and the call is at `offset` of `file`.
    pub fn meaning(&self, path: &[String], file: &SourceFile, offset: usize) -> Meaning {
        let name = path[path.len() - 1].trim_start_matches("r#");
        let is_from_std = matches!(path, [root, _] if root == "std" || root == "core");
        let mut definitions = self.own.iter().filter(|(home, item)| {
            item.path.last().and_then(|it| it.strip_suffix('!')) == Some(name)
                && !is_from_std
                && share_a_crate(home, file)
        });
        let may_be_shadowed = definitions
            .clone()
            .any(|(home, item)| !is_in_function(home, item));
        let is_in_scope =
            definitions.any(|(home, item)| home.path == file.path && reaches(file, item, offset));
        let is_std_name = STD_ASSERTS.contains(&name) || PANICS.contains(&name);
        let is_configured =
            |glob: &GlobMatcher| glob.is_match(name) || glob.is_match(path.join("::"));

        // Without name resolution, a definition far away may or may not hide one of std's macros.
        // Such a call stays a check, but nothing is assumed about its arguments.
        if is_in_scope || may_be_shadowed && !is_std_name {
            Meaning::Unknown
        } else if STD_ASSERTS.contains(&name)
            && !may_be_shadowed
            && (is_from_std || path.len() == 1)
        {
            Meaning::Check(CheckKind::Assert)
        } else if PANICS.contains(&name) {
            Meaning::Check(CheckKind::Panic)
        } else if self.configured.iter().any(is_configured) {
            Meaning::Check(CheckKind::Macro)
        } else if QUOTATIONS.contains(&name)
            || STATIC_ASSERTIONS.iter().any(|it| name.starts_with(it))
        {
            Meaning::Inert
        } else if name.split('_').any(|word| word == "assert") || OTHER_ASSERTIONS.contains(&name) {
            Meaning::Check(CheckKind::Macro)
        } else if TAKE_EXPRESSIONS.contains(&name) {
            Meaning::Expressions
        } else {
            Meaning::Unknown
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
    file.items
        .iter()
        .rfind(|it| it.span != item.span && it.span.encloses(item.span))
}

fn is_in_function(file: &SourceFile, item: &Item) -> bool {
    parent(file, item).is_some_and(|it| it.kind != ItemKind::Module)
}

/// Whether an offset lies in the textual scope of a macro's definition.
fn reaches(file: &SourceFile, definition: &Item, offset: usize) -> bool {
    definition.span.start <= offset
        && parent(file, definition).is_none_or(|it| it.span.holds(offset))
}
