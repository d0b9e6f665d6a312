//! Code in which a run-time switch would lie, found by the names that the project's text mentions.

use super::outline::Function;
use super::returns::Returns;
use crate::model::words;
use crate::model::{Edit, Item, ItemKind, SourceFile, Span};
use regex::Regex;
use std::collections::HashSet;

const ASKS_FOR_ITS_PLACE: &str = r"\b(?:line|column)!\s*\(|\bLocation::caller\b";
const LOOKS_AT_A_PLACE: &str = r"\.(?:line|column)\(\)|\bline!|\.rs:\d|\bLocation\b";

pub struct Hazards {
    /// For each file, where code depends on its own line or column.
    places: Vec<Vec<usize>>,
    /// `const fn`s that a doctest may have the compiler evaluate.
    evaluated_in_doctests: HashSet<String>,
    /// The words of every `compile_fail` doctest.
    in_compile_fail: HashSet<String>,
    /// Constants that can fail a build when they are evaluated.
    asserting_constants: HashSet<String>,
    const_fns: HashSet<String>,
}

impl Hazards {
    pub fn find(files: &[SourceFile], functions: &[Vec<Function>]) -> Hazards {
        let (mut in_compile_fail, mut evaluated) = (HashSet::new(), HashSet::new());
        let mut in_examples = HashSet::new();
        for (tag, code) in files.iter().flat_map(|file| examples(file.text.as_str())) {
            if tag.contains("compile_fail") {
                in_compile_fail.extend(words(code).map(str::to_owned));
            }
            in_examples.extend(words(code));
            evaluated.extend(constant_statements(code).flat_map(words).map(str::to_owned));
        }
        evaluated.extend(called_by_macros(files, &in_examples));
        evaluated.extend(in_compile_fail.iter().cloned());
        // There a guard's own error would count as a pass, and so tell of nothing.
        let must_fail = macro_rules(files, |name| in_compile_fail.contains(name));
        evaluated.extend(must_fail.flat_map(words).map(str::to_owned));
        let constants = files
            .iter()
            .flat_map(|file| file.items.iter().map(move |item| (file, item)));
        let asserting = constants.filter(|(file, item)| {
            item.kind == ItemKind::Constant
                && words(&file.text[item.span])
                    .any(|word| word.starts_with("assert") || word == "panic")
        });
        Hazards {
            places: places(files),
            const_fns: functions
                .iter()
                .flatten()
                .filter(|it| it.is_const)
                .map(|it| it.name.clone())
                .collect(),
            evaluated_in_doctests: with_const_callees(evaluated, files, functions),
            in_compile_fail,
            asserting_constants: asserting
                .filter_map(|(_, item)| item.path.last().cloned())
                .collect(),
        }
    }

    /// Whether a fault in this function could change what the compiler makes of a doctest.
    pub fn shows_in_doctest_builds(&self, file: &SourceFile, function: &Function) -> bool {
        if function.is_const && self.evaluated_in_doctests.contains(&function.name) {
            return true;
        }
        let can_fail_a_build = || {
            function.has_inline_const
                || words(&file.text[function.body])
                    .any(|word| self.asserting_constants.contains(word))
        };
        let leaks_its_type =
            function.returns != Returns::Named && self.in_compile_fail.contains(&function.name);
        leaks_its_type || (!self.in_compile_fail.is_empty() && can_fail_a_build())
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
fn called_by_macros(files: &[SourceFile], macros: &HashSet<&str>) -> Vec<String> {
    let rules = macro_rules(files, |name| macros.contains(name));
    let constants = Vec::from_iter(rules.flat_map(constant_statements));
    let called = |item: &Item| {
        let (name, above) = item.path.split_last()?;
        let call = format!("{}::{name}(", above.last().map_or("$crate", String::as_str));
        constants
            .iter()
            .any(|it| it.contains(&call))
            .then(|| name.clone())
    };
    files
        .iter()
        .flat_map(|file| &file.items)
        .filter_map(called)
        .collect()
}

fn macro_rules(
    files: &[SourceFile],
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &str> {
    let items = files
        .iter()
        .flat_map(|file| file.items.iter().map(move |item| (file, item)));
    items.filter_map(move |(file, item)| {
        let name = item.path.last()?.trim_end_matches('!');
        let rules = item
            .body
            .filter(|_| item.kind == ItemKind::Macro && is_wanted(name))?;
        Some(&file.text[rules])
    })
}

/// The tag and the text of each fenced example.
fn examples(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|example| example.split_once('\n'))
}

fn with_const_callees(
    mut names: HashSet<String>,
    files: &[SourceFile],
    functions: &[Vec<Function>],
) -> HashSet<String> {
    let all = files
        .iter()
        .zip(functions)
        .flat_map(|(file, functions)| functions.iter().map(move |function| (file, function)));
    let mut waiting: Vec<_> = all.filter(|(_, function)| function.is_const).collect();
    while let Some(found) = waiting
        .iter()
        .position(|(_, function)| names.contains(&function.name))
    {
        let (file, function) = waiting.swap_remove(found);
        names.extend(words(&file.text[function.body]).map(str::to_owned));
    }
    names
}

/// Macros and `#[track_caller]` functions pass the question on to their callers. Those count only
/// if some test looks at places, since logging macros are everywhere.
fn places(files: &[SourceFile]) -> Vec<Vec<usize>> {
    let pattern = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
    let in_code = |pattern: &Regex, file: &SourceFile| -> Vec<usize> {
        let is_comment = |at: usize| {
            file.text.as_str()[file.text.line_span(file.text.line_of(at)).start..at]
                .trim_start()
                .starts_with("//")
        };
        pattern
            .find_iter(file.text.as_str())
            .map(|found| found.start())
            .filter(|&at| !is_comment(at))
            .collect()
    };
    let direct = pattern(ASKS_FOR_ITS_PLACE);
    let found: Vec<Vec<usize>> = files.iter().map(|file| in_code(&direct, file)).collect();
    let askers = files.iter().zip(&found).flat_map(|(file, places)| {
        places
            .iter()
            .filter_map(move |&at| Some((file, file.item_at(at)?)))
    });
    let passes_on = askers.filter(|(file, item)| {
        item.kind == ItemKind::Macro || file.text[item.span].contains("track_caller")
    });
    let names: Vec<String> = passes_on
        .filter_map(|(_, item)| Some(regex::escape(item.path.last()?)))
        .collect();
    if names.is_empty() {
        return found;
    }
    let looks = pattern(LOOKS_AT_A_PLACE);
    if !files.iter().any(|file| {
        in_code(&looks, file)
            .into_iter()
            .any(|at| file.is_test_at(at))
    }) {
        return found;
    }
    let indirect = pattern(&format!(
        r"{ASKS_FOR_ITS_PLACE}|\b(?:{})\s*[(\[{{]",
        names.join("|")
    ));
    files.iter().map(|file| in_code(&indirect, file)).collect()
}
