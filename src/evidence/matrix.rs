//! Joins faults, checks and the lab's results into the entries of the evidence.

use super::{AssertionEntry, FaultEntry, Killer, SightingEntry, TestEntry};
use crate::faults;
use crate::model::{
    Check, CheckKind, Compiled, Failure, Fault, Form, Item, ItemKind, Judgement, Outcome,
    SourceFile, Suite, Test, TestKind, Verdict,
};
use crate::project::{Example, Project};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

const MAX_ASSERTION_CHARS: usize = 200;

pub struct Matrix {
    pub tests: Vec<TestEntry>,
    pub faults: Vec<FaultEntry>,
    pub assertions: Vec<AssertionEntry>,
}

impl Matrix {
    /// A fault that needed a judgement and has none is left out.
    pub fn new(
        project: &Project,
        faults: &[&Fault],
        checks: &[Check],
        suite: &Suite,
        mut judgements: HashMap<String, Judgement>,
    ) -> Matrix {
        let examples = Vec::from_iter(suite.tests.iter().map(|it| Example::of(project, it)));
        let judge = |(entry, fault): (FaultEntry, &&Fault)| match judgements.remove(&fault.id) {
            Some(judgement) => Some(judged(project, (suite, &examples), fault, entry, judgement)),
            None => (!fault.needs_judging()).then_some(entry),
        };
        let mut faults: Vec<FaultEntry> = unjudged_entries(project, faults)
            .into_iter()
            .zip(faults)
            .filter_map(judge)
            .collect();
        drop_needless_muted_runs(&mut faults, suite);
        let places = test_places(project);
        let tests: Vec<TestEntry> = suite
            .tests
            .iter()
            .zip(&examples)
            .map(|(test, example)| test_entry(project, test, example.as_ref(), &places, checks))
            .collect();
        let ran: HashSet<u32> = tests
            .iter()
            .flat_map(|test| test.assertions.iter().flatten().copied())
            .collect();
        let sees_checks = tests.iter().any(|test| test.assertions.is_some());
        let assertion = |(check, index): (&Check, u32)| {
            let is_seen = suite.watched_checks.binary_search(&index).is_ok()
                || check.kind == CheckKind::ShouldPanic
                    && sees_checks
                    && is_on_a_plain_test(project, check);
            assertion_entry(
                project,
                check,
                (is_seen || ran.contains(&index)).then(|| ran.contains(&index)),
            )
        };
        Matrix {
            assertions: checks.iter().zip(0..).map(assertion).collect(),
            tests,
            faults,
        }
    }
}

/// A muted run that could tell nothing new was made only because others had not finished yet.
/// Without those, the evidence is the same in whatever order cells finish.
fn drop_needless_muted_runs(faults: &mut [FaultEntry], suite: &Suite) {
    let kills = faults.iter().flat_map(FaultEntry::kills);
    let mut seen_failing: HashSet<u32> = kills.filter_map(|it| it.assertion).collect();
    for killer in faults
        .iter_mut()
        .flat_map(|it| it.killers.iter_mut().flatten())
    {
        let mut checks = suite.tests[killer.test as usize].checks.iter().flatten();
        if checks.all(|check| seen_failing.contains(check)) {
            killer.also_fails = None;
        }
        seen_failing.extend(killer.also_fails.iter().flatten());
    }
}

/// What is known of each fault with no build. The verdict means nothing unless it needs no judging.
pub fn unjudged_entries(project: &Project, faults: &[&Fault]) -> Vec<FaultEntry> {
    let same_function = |one: &&Fault, other: &&Fault| {
        one.file == other.file && one.function == other.function && one.claims.is_none()
    };
    let of_one_function = |faults: &[&Fault]| {
        let mut hashes = HashMap::new();
        let entry = |fault: &&Fault| {
            let file = file_of(project, fault);
            let item = file.item_at(fault.span.start).map(|item| item.span);
            let hash = hashes
                .entry(item)
                .or_insert_with(|| faults::function_hash(file, fault.span.start));
            FaultEntry {
                patch: faults::patch(project, fault),
                function_hash: hash.clone(),
                ..without_patch(file, fault)
            }
        };
        faults.iter().map(entry).collect::<Vec<_>>()
    };
    faults
        .par_chunk_by(same_function)
        .flat_map_iter(of_one_function)
        .collect()
}

/// As [`unjudged_entries`], less the patches and hashes, which take most of its time.
pub fn entries_without_patches(project: &Project, faults: &[&Fault]) -> Vec<FaultEntry> {
    let entry = |fault: &&Fault| without_patch(file_of(project, fault), fault);
    faults.par_iter().map(entry).collect()
}

fn file_of<'a>(project: &'a Project, fault: &Fault) -> &'a SourceFile {
    let file = project.file(&fault.file);
    file.expect("a fault lies in a file of the project")
}

fn without_patch(file: &SourceFile, fault: &Fault) -> FaultEntry {
    let start = file.text.position(fault.span.start);
    let end = file.text.position(fault.span.end);
    FaultEntry {
        id: fault.id.clone(),
        former_id: fault.former_id.clone(),
        name: fault.name.clone(),
        family: fault.family.clone(),
        also_in: fault.also_in.clone(),
        operator: fault.operator.clone(),
        function: fault.function.clone(),
        file: fault.file.to_string(),
        line: start.line,
        column: start.column,
        end_line: end.line,
        end_column: end.column,
        conditions: fault.conditions.clone(),
        in_macro_body: fault.in_macro_body,
        catalogue: fault.catalogue,
        in_changed_code: fault.in_changed_code,
        whole_body: matches!(fault.form, Form::Body { .. }),
        claims: fault.claims.clone(),
        verdict: match fault.compiled {
            _ if fault.excluded.is_some() => Verdict::Excluded,
            Compiled::No => Verdict::NotCompiled,
            Compiled::Maybe | Compiled::Yes => Verdict::default(),
        },
        reason: fault.excluded.clone(),
        noise: fault.noise.clone(),
        ..FaultEntry::default()
    }
}

fn judged(
    project: &Project,
    (suite, examples): (&Suite, &[Option<Example>]),
    fault: &Fault,
    entry: FaultEntry,
    judgement: Judgement,
) -> FaultEntry {
    let killer = |(test, failure): (u32, &Failure)| {
        let is_in_example = failure.at == suite.tests[test as usize].doctest_place();
        killer(
            test,
            failure,
            examples[test as usize].as_ref().filter(|_| is_in_example),
        )
    };
    let mut entry = FaultEntry {
        engine: Some(judgement.engine),
        verdict: judgement.outcome.verdict(),
        ..entry
    };
    if let Outcome::Ran(trial) = &judgement.outcome {
        entry.set_undecided(trial.complete.then(|| trial.undecided().collect()));
    }
    match judgement.outcome {
        Outcome::Unviable(error) => FaultEntry {
            reason: Some(error),
            ..entry
        },
        Outcome::NotCompiled => entry,
        Outcome::Ran(trial) => FaultEntry {
            killers: Some(trial.kills().map(killer).collect()),
            unstable: Some(
                trial
                    .failures()
                    .filter(|(_, failure)| failure.unstable)
                    .map(|(test, _)| test)
                    .collect(),
            ),
            never_seen: trial
                .differs_in
                .as_ref()
                .filter(|tests| tests.is_empty())
                .and_then(|_| faults::never_seen(project, fault)),
            sighting: trial.sighting.and_then(|it| {
                let differs = trial
                    .differs_in
                    .iter()
                    .flatten()
                    .any(|&test| test == it.test);
                let text = faults::sighted(project, &suite.functions, fault, it.seen, differs)?;
                Some(SightingEntry {
                    test: it.test,
                    text,
                })
            }),
            reached_by: trial.reached_by,
            differs_in: trial.differs_in,
            ..entry
        },
    }
}

fn killer(test: u32, failure: &Failure, example: Option<&Example>) -> Killer {
    let in_example =
        example.map(|it| (it.file.clone(), it.line + failure.below_fence.unwrap_or(0)));
    let at = in_example.or(failure.at.clone());
    Killer {
        test,
        cause: failure.cause,
        at: at.map(|(file, line)| format!("{file}:{line}")),
        message: failure.message.clone(),
        assertion: failure.check,
        also_fails: failure.also_fails.clone(),
        unconfirmed: false,
    }
}

/// Of a test that a macro makes, it is not known which attribute belongs to it.
fn is_on_a_plain_test(project: &Project, check: &Check) -> bool {
    let holder = project
        .file(&check.file)
        .and_then(|file| file.item_at(check.anchor));
    holder.is_some_and(|item| matches!(item.kind, ItemKind::Test { .. }))
}

type TestPlaces<'a> = HashMap<(&'a str, &'a str, String), (&'a SourceFile, &'a Item)>;

/// Each `#[test]` function by its package, its target and the name that libtest gives it.
fn test_places(project: &Project) -> TestPlaces<'_> {
    let mut places = TestPlaces::new();
    for file in &project.files {
        let is_test = |item: &&Item| {
            matches!(item.kind, ItemKind::Test { .. })
                && file.compiled_at(item.span.end - 1) != Compiled::No
        };
        for item in file.items.iter().filter(is_test) {
            for mount in &file.mounts {
                places.insert(
                    (&mount.package, &mount.target, mount.path_of(item)),
                    (file, item),
                );
            }
        }
    }
    places
}

fn test_entry(
    project: &Project,
    test: &Test,
    example: Option<&Example>,
    places: &TestPlaces,
    checks: &[Check],
) -> TestEntry {
    let place = places
        .get(&(&test.package, &test.binary, test.name.clone()))
        .filter(|_| test.kind != TestKind::Doctest);
    let mut assertions = test
        .checks
        .clone()
        .filter(|_| test.kind != TestKind::Doctest);
    if let (Some((file, item)), Some(assertions)) = (place, &mut assertions) {
        let first = checks
            .partition_point(|check| (&check.file, check.anchor) < (&file.path, item.span.start));
        let own = checks
            .iter()
            .zip(0..)
            .skip(first)
            .take_while(|(check, _)| check.file == file.path && item.span.holds(check.anchor));
        assertions.extend(
            own.filter(|(check, _)| check.kind == CheckKind::ShouldPanic)
                .map(|(_, index): (_, u32)| index),
        );
        assertions.sort_unstable();
    }
    let written_at = place.map(|(file, item)| {
        (
            file.path.clone(),
            file.text.line_of(item.body.unwrap_or(item.span).start),
        )
    });
    let written_at = written_at.or(example.map(|it| (it.file.clone(), it.line)));
    let (file, line) = written_at.or_else(|| test.doctest_place()).unzip();
    TestEntry {
        name: test.name.clone(),
        binary: test.binary.clone(),
        stable_name: test.stable_name.clone(),
        package: test.package.clone(),
        target_kind: test.target_kind.clone(),
        kind: test.kind,
        file: file.map(Into::into),
        line,
        doc: place
            .map(|(_, item)| item.doc.clone())
            .filter(|doc| !doc.is_empty()),
        seconds: test.micros as f64 / 1e6,
        flaky: test.flaky,
        uses_test_crates: place
            .is_some_and(|(file, _)| project.test_crates.are_used_in(&file.path)),
        only_compiles: test.only_compiles,
        assertions,
    }
}

fn assertion_entry(project: &Project, check: &Check, ran: Option<bool>) -> AssertionEntry {
    let text = &project
        .file(&check.file)
        .expect("a check lies in a file of the project")
        .text;
    let at = text.position(check.anchor);
    let mut source = text[check.span]
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    if let Some((cut, _)) = source.char_indices().nth(MAX_ASSERTION_CHARS) {
        source.replace_range(cut.., "…");
    }
    AssertionEntry {
        file: check.file.to_string(),
        line: at.line,
        column: at.column,
        kind: check.kind,
        text: source,
        function: check.function.clone(),
        ran,
        status: None,
        faults: Vec::new(),
    }
}
