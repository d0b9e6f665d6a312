//! Sentences and groupings that the terminal and the document both use.

use crate::analysis::{grouped, has_every_killer};
use crate::evidence::{AssertionEntry, AssertionStatus, Evidence, FaultEntry, Survival};
use crate::model::TestKind::{Doctest, Integration, Unit};
use crate::model::{CheckKind, FileEntry, FileStatus, Verdict};
use itertools::Itertools;
use std::collections::BTreeMap;

pub const PINNED: &str =
    "A suggestion pins what the code does today. Check that this is right before you keep it.";
pub const MACRO_BODY: &str = "it is in a macro's body, and so changes every expansion at once";

/// `PATH:LINE:COL: NAME`, as cargo-mutants spells a fault.
pub fn label(fault: &FaultEntry) -> String {
    let (file, line, column) = (&fault.file, fault.line, fault.column);
    format!("{file}:{line}:{column}: {}", fault.name)
}

/// `PATH:LINE:COL: NAME [ID]`.
pub fn label_with_id(fault: &FaultEntry) -> String {
    format!("{} [{}]", label(fault), fault.id)
}

/// Whether the user means this fault: by its name, its label, its former id or the start of its id.
pub fn is_called(fault: &FaultEntry, subject: &str) -> bool {
    fault.name == subject
        || label(fault) == subject
        || fault.oldest_id() == subject
        || (subject.len() >= 4 && fault.id.starts_with(subject))
}

/// A sentence for each file that could not be parsed.
pub fn unparsed(files: &[FileEntry]) -> impl Iterator<Item = String> {
    let unparsed = files.iter().filter(|it| it.status == FileStatus::Unparsed);
    unparsed.map(|file| {
        let reason = file.reason.as_deref().unwrap_or_default();
        format!("{} could not be parsed: {reason}", file.path)
    })
}

/// What was seen of a survivor. It names and counts no tests, since reach can vary between runs.
pub fn why_it_survived(fault: &FaultEntry, why: Survival) -> String {
    match (why, &fault.never_seen) {
        (Survival::Unreached, _) => "no test reaches it".into(),
        (Survival::NeverDiffers, Some(seen)) => format!("tests reach it, but {seen}"),
        (Survival::NeverDiffers, None) => "tests reach it, but the value never differs".into(),
        (Survival::Unnoticed, _) => "the value differs, and no test's check notices".into(),
        (Survival::Reached, _) => "tests reach it, and none fails".into(),
        (Survival::Unobserved, _) => "no test fails; whether any reaches it is not known".into(),
    }
}

/// `3 killed, 1 survived`, with no mention of what there is none of.
pub fn counts<'a>(parts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let parts = parts.into_iter().filter(|(number, _)| *number > 0);
    let mut parts = parts.map(|(number, word)| format!("{number} {word}"));
    parts.join(", ")
}

/// `9 (7 firing, 2 inert)`.
pub fn assertion_counts(evidence: &Evidence) -> String {
    let statuses = [
        (Some(AssertionStatus::Fires), "firing"),
        (Some(AssertionStatus::Masked), "masked"),
        (Some(AssertionStatus::Inert), "inert"),
        (Some(AssertionStatus::NeverRan), "never ran"),
        (None, "not known"),
    ];
    let checks = &evidence.assertions;
    let with = |status| checks.iter().filter(|it| it.status == status).count();
    total_and_parts(statuses.map(|(status, word)| (with(status), word)))
}

/// Most `unwrap`s and `?`s only set a test up. So they come last, and none is held to be inert.
pub fn assertions_with(evidence: &Evidence, status: AssertionStatus) -> Vec<&AssertionEntry> {
    let checks = evidence.assertions.iter();
    let mut checks = Vec::from_iter(checks.filter(|it| it.status == Some(status)));
    let sets_up = |it: &&AssertionEntry| matches!(it.kind, CheckKind::Unwrap | CheckKind::Try);
    checks.retain(|it| status != AssertionStatus::Inert || !sets_up(it));
    checks.sort_by_key(sets_up);
    checks
}

/// `4 (3 killed, 1 survived)`, or `0`. The parts must make up the whole.
pub fn total_and_parts<const N: usize>(parts: [(usize, &str); N]) -> String {
    match parts.iter().map(|(number, _)| number).sum::<usize>() {
        0 => "0".to_owned(),
        total => format!("{total} ({})", counts(parts)),
    }
}

pub const FILE_STATUSES: [(FileStatus, &str); 7] = [
    (FileStatus::Mutated, "mutated"),
    (FileStatus::NoFaults, "with no faults"),
    (FileStatus::Test, "of tests"),
    (FileStatus::NotCompiled, "not compiled"),
    (FileStatus::Excluded, "excluded"),
    (FileStatus::Unparsed, "unparsed"),
    (FileStatus::Orphan, "orphaned"),
];

/// Leaves out those of the packages that were not selected, unless they have faults.
pub fn own_files(files: &[FileEntry], selected: &[String]) -> Vec<FileEntry> {
    let is_own = |file: &&FileEntry| {
        let package = file.package.as_ref();
        file.status == FileStatus::Mutated || package.is_none_or(|it| selected.contains(it))
    };
    files.iter().filter(is_own).cloned().collect()
}

/// `3 (2 mutated, 1 of tests)`.
pub fn file_counts(files: &[FileEntry]) -> String {
    let with = |status| files.iter().filter(|file| file.status == status).count();
    total_and_parts(FILE_STATUSES.map(|(status, word)| (with(status), word)))
}

/// `5 (3 unit, 2 doc)`.
pub fn test_counts(evidence: &Evidence) -> String {
    let of = |kind| evidence.tests.iter().filter(|it| it.kind == kind).count();
    total_and_parts([
        (of(Unit), "unit"),
        (of(Integration), "integration"),
        (of(Doctest), "doc"),
    ])
}

/// A sentence for each way in which the run measured less than the whole matrix.
pub fn limits(evidence: &Evidence) -> Vec<String> {
    let scope = &evidence.scope;
    let mut limits = scope.left_out.clone();
    if let (Some(shard), true) = (scope.shard, limits.is_empty()) {
        limits.push(shard.sentence());
    }
    if !scope.other_families.is_empty() {
        let families = scope.families.join(", ");
        limits.push(format!("Only these families were judged: {families}."));
    }
    if !evidence.complete {
        limits.push("The run stopped before every fault had its verdict.".into());
    }
    if scope.first_kill || !has_every_killer(evidence) {
        limits.push("Faults stopped at their first kill, so not every killer is known.".into());
    }
    limits
}

/// The tests that prove nothing, under what they have in common.
pub fn weak_tests(evidence: &Evidence) -> [(&'static str, &[u32]); 3] {
    let found = &evidence.findings;
    let kill_nothing = found.tests_that_kill_nothing.as_deref().unwrap_or_default();
    let only_panic = found.tests_that_only_panic.as_deref().unwrap_or_default();
    [
        ("Tests that kill no fault", kill_nothing),
        ("Tests with no check", &found.tests_with_no_check),
        ("Tests that kill only through panics", only_panic),
    ]
}

/// What is wrong with one test, to follow "it".
pub fn weaknesses(evidence: &Evidence, test: u32) -> Vec<&'static str> {
    let words = [
        "kills no fault",
        "has no check",
        "kills only through panics",
    ];
    let kinds = weak_tests(evidence).into_iter().zip(words);
    let held = kinds.filter(|((_, tests), _)| tests.binary_search(&test).is_ok());
    held.map(|(_, words)| words).collect()
}

/// Survivors and flaky faults, with likely noise last.
pub fn uncaught(evidence: &Evidence) -> Vec<&FaultEntry> {
    let survivors = evidence.findings.survivors.iter();
    let survivors = survivors.map(|survivor| &evidence.faults[survivor.fault as usize]);
    let is_flaky = |fault: &&FaultEntry| fault.verdict == Verdict::Flaky && !fault.is_equivalent();
    let mut faults = Vec::from_iter(survivors.chain(evidence.faults.iter().filter(is_flaky)));
    faults.sort_by_key(|fault| fault.noise.is_some());
    faults
}

/// Groups in the order of their first faults. A function's likely noise is a group of its own.
pub fn by_function<'a>(faults: Vec<&'a FaultEntry>) -> Vec<Vec<&'a FaultEntry>> {
    let key = |fault: &&'a FaultEntry| (&fault.file, &fault.function, fault.noise.is_some());
    let mut groups = faults.iter().copied().into_group_map_by(key);
    let take = |fault| groups.remove(&key(fault));
    faults.iter().filter_map(take).collect()
}

/// A fault that two families give is under both.
pub fn by_family<'a>(
    faults: impl IntoIterator<Item = &'a FaultEntry>,
) -> BTreeMap<&'a String, Vec<&'a FaultEntry>> {
    grouped(faults.into_iter().flat_map(|fault| {
        let families = fault.also_in.iter().chain([&fault.family]);
        families.map(move |family| (family, fault))
    }))
}
