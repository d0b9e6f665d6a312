//! Code in which a run-time switch would lie, found by the names that the project's text mentions.

use crate::model::{
    Edit, FunctionSyntax, Item, ItemFacts, ItemKind, Returns, Role, SourceFile, Span, items_of,
    words,
};
use crate::syntax::NonLocalEffects;
use rayon::prelude::*;
use regex::Regex;
use std::collections::{HashMap, HashSet};

const LOOKS_AT_A_PLACE: &str = r"\.(?:line|column)\(\)|\bline!|\.rs:\d|\bLocation\b";

pub struct Hazards<'a> {
    effects: NonLocalEffects<'a>,
    /// For each file, where code depends on its own line or column.
    places: Vec<Vec<usize>>,
    /// `const fn`s that a doctest may have the compiler evaluate.
    evaluated_in_doctests: HashSet<&'a str>,
    in_examples: HashSet<&'a str>,
    /// The words of every `compile_fail` doctest.
    in_compile_fail: HashSet<&'a str>,
    /// Constants that can fail a build when they are evaluated.
    asserting_constants: HashSet<&'a str>,
    const_fns: HashSet<&'a str>,
    /// The project's own macros, each with whether it chooses a rule by what an expression is made of.
    macros: HashMap<&'a str, bool>,
    /// Those whose expansions may be what some test expects the compiler to reject.
    macros_that_must_fail: HashSet<&'a str>,
}

impl<'a> Hazards<'a> {
    pub fn find(files: &'a [SourceFile]) -> Hazards<'a> {
        let (mut in_compile_fail, mut evaluated) = (HashSet::new(), HashSet::new());
        let mut in_examples = HashSet::new();
        for (tag, code) in files.iter().flat_map(|file| examples(file.text.as_str())) {
            if tag.contains("compile_fail") {
                in_compile_fail.extend(words(code));
            }
            in_examples.extend(words(code));
            evaluated.extend(constant_statements(code).flat_map(words));
        }
        evaluated.extend(called_by_macros(files, &in_examples));
        evaluated.extend(&in_compile_fail);
        // There a guard's own error would count as a pass, and so tell of nothing.
        evaluated.extend(macro_rules(files, &in_compile_fail).flat_map(words));
        let asserting = items_of(files).filter(|(file, item)| {
            item.kind == ItemKind::Constant
                && words(&file.text[item.span])
                    .any(|word| word.starts_with("assert") || word == "panic")
        });
        let effects = NonLocalEffects::find(files);
        let mut macros = HashMap::new();
        for (_, item) in items_of(files).filter(|(_, it)| it.kind == ItemKind::Macro) {
            *macros.entry(item.name()).or_default() |= item.facts.matches_tokens;
        }
        Hazards {
            macros,
            macros_that_must_fail: macros_that_must_fail(files, &in_compile_fail),
            places: places(files, &effects),
            effects,
            const_fns: const_fns(files).map(|(name, _)| name).collect(),
            evaluated_in_doctests: with_const_callees(evaluated, files),
            in_examples,
            in_compile_fail,
            asserting_constants: asserting.map(|(_, item)| item.name()).collect(),
        }
    }

    /// Whether a fault in this function could change what the compiler makes of a doctest.
    pub fn shows_in_doctest_builds(&self, file: &SourceFile, function: &FunctionSyntax) -> bool {
        let name = function.name.as_str();
        if function.is_const && self.evaluated_in_doctests.contains(name) {
            return true;
        }
        let item = file
            .item_at(function.body.start)
            .filter(|_| function.is_in_rules);
        if item.is_some_and(|it| self.macros_that_must_fail.contains(it.name())) {
            return true;
        }
        let can_fail_a_build = || {
            facts_of(file, function).is_some_and(|facts| self.effects.has_inline_const(facts))
                || words(&file.text[function.body])
                    .any(|word| self.asserting_constants.contains(word))
        };
        let leaks_its_type =
            function.returns != Returns::Named && self.in_compile_fail.contains(name);
        leaks_its_type || (!self.in_compile_fail.is_empty() && can_fail_a_build())
    }

    /// A copy would declare a global twice. It also has no doc comments, which a macro may read.
    pub fn prevents_copies(&self, file: &SourceFile, function: &FunctionSyntax) -> bool {
        let would_differ = |facts: &ItemFacts| {
            self.effects.declares_globals(facts) || facts.holds_macro_input && facts.holds_docs
        };
        function.fragment.is_some()
            || function.constant.is_none() && facts_of(file, function).is_none_or(would_differ)
    }

    pub fn is_an_own_macro(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    /// Whether a guard among a macro's arguments could make it choose another rule.
    pub fn matches_tokens(&self, name: &str) -> bool {
        self.macros.get(name) == Some(&true)
    }

    pub fn is_in_an_example(&self, name: &str) -> bool {
        self.in_examples.contains(name)
    }

    pub fn is_a_const_fn(&self, name: &str) -> bool {
        self.const_fns.contains(name)
    }

    pub fn depends_on_its_place(&self, file: usize, span: Span) -> bool {
        self.places[file].iter().any(|&place| span.holds(place))
    }

    /// Whether the edit adds or drops lines above code that knows its line.
    pub fn moves_a_place(&self, index: usize, file: &SourceFile, edit: &Edit) -> bool {
        let lines = |text: &str| text.matches('\n').count();
        self.places[index]
            .last()
            .is_some_and(|&last| last >= edit.span.end)
            && lines(&file.text[edit.span]) != lines(&edit.replacement)
    }
}

fn constant_statements(code: &str) -> impl Iterator<Item = &str> {
    code.split(';').filter(|statement| {
        words(&statement.replace("'static", "").replace("*const", ""))
            .any(|word| word == "const" || word == "static")
    })
}

/// The project's functions that these macros plainly call in a constant. A doctest's error tells of any other.
fn called_by_macros<'a>(files: &'a [SourceFile], macros: &HashSet<&str>) -> Vec<&'a str> {
    let constants = Vec::from_iter(macro_rules(files, macros).flat_map(constant_statements));
    let is_called = |item: &&Item| {
        let owner = item
            .path
            .iter()
            .nth_back(1)
            .map_or("$crate", String::as_str);
        let call = format!("{owner}::{}(", item.name());
        constants.iter().any(|it| it.contains(&call))
    };
    let items = files.iter().flat_map(|file| &file.items);
    items.filter(is_called).map(Item::name).collect()
}

fn macro_rules<'a>(
    files: &'a [SourceFile],
    names: &HashSet<&str>,
) -> impl Iterator<Item = &'a str> {
    items_of(files)
        .filter(|(_, item)| item.kind == ItemKind::Macro && names.contains(item.name()))
        .filter_map(|(file, item)| Some(&file.text[item.body?]))
}

/// The tag and the text of each fenced example. The whole text is searched, since a macro may make docs of strings.
fn examples(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = |fence| text.split(fence).skip(1).step_by(2);
    let examples = fenced("```").chain(fenced("~~~"));
    examples.filter_map(|example| example.split_once('\n'))
}

/// The macros that `compile_fail` doctests call, at any depth, or files that only a test compiles.
fn macros_that_must_fail<'a>(
    files: &'a [SourceFile],
    in_doctests: &HashSet<&'a str>,
) -> HashSet<&'a str> {
    let is_a_case =
        |it: &&SourceFile| it.role == Role::Orphan && it.path.iter().any(|it| it == "tests");
    let cases = files
        .iter()
        .filter(is_a_case)
        .flat_map(|it| words(it.text.as_str()));
    let mut named = HashSet::<&str>::from_iter(in_doctests.iter().copied().chain(cases));
    let mut waiting = Vec::from_iter(items_of(files).filter(|(_, it)| it.kind == ItemKind::Macro));
    let mut found = HashSet::new();
    while let Some(next) = waiting.iter().position(|(_, it)| named.contains(it.name())) {
        let (_, item) = waiting.swap_remove(next);
        found.insert(item.name());
        named.extend(item.facts.macros_called.iter().map(String::as_str));
    }
    found
}

fn facts_of<'a>(file: &'a SourceFile, function: &'a FunctionSyntax) -> Option<&'a ItemFacts> {
    (function.facts.as_ref()).or_else(|| Some(&file.item_at(function.body.start)?.facts))
}

/// The name and the body of each.
fn const_fns(files: &[SourceFile]) -> impl Iterator<Item = (&str, &str)> {
    items_of(files)
        .filter(|(_, item)| item.is_function() && item.facts.is_const)
        .filter_map(|(file, item)| Some((item.name(), &file.text[item.body?])))
}

fn with_const_callees<'a>(
    mut names: HashSet<&'a str>,
    files: &'a [SourceFile],
) -> HashSet<&'a str> {
    let mut waiting = Vec::from_iter(const_fns(files));
    while let Some(found) = waiting.iter().position(|(name, _)| names.contains(name)) {
        names.extend(words(waiting.swap_remove(found).1));
    }
    names
}

/// Macros and `#[track_caller]` functions pass the question on to their callers. Those count only
/// if some test looks at places, since logging macros are everywhere.
fn places(files: &[SourceFile], effects: &NonLocalEffects) -> Vec<Vec<usize>> {
    let looks = Regex::new(LOOKS_AT_A_PLACE).expect("a valid pattern");
    let a_test_looks = |file: &SourceFile| {
        let line_at = |at| &file.text[file.text.line_span(file.text.line_of(at))];
        let mut found = looks.find_iter(file.text.as_str()).map(|it| it.start());
        found.any(|at| file.is_test_at(at) && !line_at(at).trim_start().starts_with("//"))
    };
    let effects = match files.iter().any(a_test_looks) {
        true => effects,
        false => &NonLocalEffects::default(),
    };
    files.par_iter().map(|file| effects.places(file)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::sample_file;

    #[test]
    fn a_function_that_declares_a_global_or_shows_its_docs_is_not_copied() {
        for (body, expected) in [
            (r#"#[unsafe(link_section = ".x")] static A: u8 = 0;"#, true),
            ("implement!();", true),
            ("/** Help. */ #[derive(Parser)] struct S;", true),
            ("/// Prose.\n#[derive(Clone)] struct S;", false),
        ] {
            let rules = "macro_rules! implement { () => { impl Tr for u8 {} } }";
            let files = [sample_file(
                "src/lib.rs",
                &format!("{rules} fn f() {{ {body} }}"),
            )];
            let function = files[0].bodies.functions.last().unwrap();
            assert_eq!(
                Hazards::find(&files).prevents_copies(&files[0], function),
                expected,
                "{body}"
            );
        }
    }

    #[test]
    fn a_doctest_may_evaluate_a_const_fn_between_either_kind_of_fence() {
        for fence in ["```", "~~~"] {
            let docs = format!("/// {fence}\n/// const A: u8 = f();\n/// {fence}\n");
            let source = docs + "const fn f() { g() } const fn g() {} const fn h() {}";
            let files = [sample_file("src/lib.rs", &source)];
            let (hazards, functions) = (Hazards::find(&files), files[0].bodies.functions.iter());
            let shown = functions.map(|it| hazards.shows_in_doctest_builds(&files[0], it));
            assert_eq!(Vec::from_iter(shown), [true, true, false]);
        }
    }
}
