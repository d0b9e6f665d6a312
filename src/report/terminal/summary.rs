//! All the counts of a run, and the account of faults and files before one.

use super::screen::Screen;
use crate::analysis::{Tally, grouped};
use crate::evidence::AssertionStatus::{Inert, NeverRan};
use crate::evidence::{BranchEntry, Evidence, FaultEntry};
use crate::model::{BranchKind, Engine, FileEntry, FileStatus, Verdict};
use crate::report::phrases::{
    assertion_counts, assertions_with, counts, file_counts, label_with_id, limits, own_files,
    test_counts, total_and_parts, weak_tests,
};
use crate::report::test_names::TestNames;
use crate::report::words::{count, percent};

const MAX_ITEMS: usize = 10;
const MAX_ORPHANS: usize = 3;

/// The first few weak spots of each kind, and then the counts.
pub fn summary(evidence: &Evidence) -> String {
    let mut screen = Screen::default();
    weak_spots(&mut screen, evidence, MAX_ITEMS);
    screen.gap();

    let tally = Tally::of(&evidence.faults);
    screen.field("Faults", verdict_counts(&tally));
    let engines = evidence.faults.iter().filter_map(|fault| fault.engine);
    let by = |engine| engines.clone().filter(|&it| it == engine).count();
    let engines = counts([
        (by(Engine::Switch), "by switch"),
        (by(Engine::Rebuild), "by rebuild"),
    ]);
    screen.fields("Engines", Some(engines).filter(|it| !it.is_empty()));
    screen.field("Tests", test_counts(evidence));
    let flaky = evidence.tests.iter().filter(|test| test.flaky);
    screen.fields("Flaky tests", flaky.map(|test| &test.name));
    screen.fields("Not run", tests_left_out(evidence));
    screen.field("Assertions", assertion_counts(evidence));
    screen.fields(
        "Branches",
        branch_counts(&evidence.branches, "viable fault"),
    );
    let own = own_files(&evidence.files, &evidence.scope.packages);
    files(&mut screen, &own, MAX_ORPHANS);
    screen.fields("Notices", &evidence.notices);
    screen.fields("Partial", limits(evidence));
    screen.fields("Score", scores(&tally));
    screen.finish()
}

/// Faults as `PATH:LINE:COL: NAME [ID]`, one to a line, and then the account of files. Of the
/// verdicts it reads only `excluded` and `not-compiled`, which need no build.
pub fn list(faults: &[FaultEntry], file_entries: &[FileEntry], branches: &[BranchEntry]) -> String {
    let mut screen = Screen::default();
    for fault in faults {
        let remark = match (fault.verdict, &fault.reason) {
            (Verdict::Excluded, Some(reason)) => format!(" (excluded: {reason})"),
            (Verdict::Excluded | Verdict::NotCompiled, _) => {
                format!(" ({})", fault.verdict.as_str())
            }
            _ => String::new(),
        };
        screen.line(label_with_id(fault) + &remark);
    }
    let bare = branches.iter().filter(|it| it.has_no_fault());
    screen.short_list("Branches with no fault", bare.map(branch_label), usize::MAX);
    screen.gap();
    let with = |verdict| faults.iter().filter(|it| it.verdict == verdict).count();
    let (excluded, off) = (with(Verdict::Excluded), with(Verdict::NotCompiled));
    let parts = total_and_parts([
        (faults.len() - excluded - off, "to judge"),
        (off, "not compiled"),
        (excluded, "excluded"),
    ]);
    screen.field("Faults", parts);
    screen.fields("Branches", branch_counts(branches, "fault"));
    files(&mut screen, file_entries, usize::MAX);
    screen.finish()
}

pub(super) fn weak_spots(screen: &mut Screen, evidence: &Evidence, most: usize) {
    let functions = evidence.findings.unchecked_functions.iter().flatten();
    let functions = functions.map(|it| format!("{}: {}", it.file, it.function));
    screen.short_list("Functions that run but are not checked", functions, most);
    let bare = evidence.branches.iter().filter(|it| it.has_no_fault());
    screen.short_list(
        "Branches with no viable fault",
        bare.map(branch_label),
        most,
    );
    let unentered = outermost(evidence.branches.iter().filter(|it| it.is_not_entered()));
    screen.short_list(
        "Branches that no test enters",
        unentered.map(branch_label),
        most,
    );
    let names = TestNames::of(evidence);
    for (heading, tests) in weak_tests(evidence) {
        screen.short_list(heading, tests.iter().map(|&test| names.get(test)), most);
    }
    for (status, heading) in [
        (NeverRan, "Assertions that never ran"),
        (Inert, "Assertions that no fault makes fail"),
    ] {
        let checks = assertions_with(evidence, status).into_iter();
        let checks = checks.map(|it| format!("{}:{}: {}", it.file, it.line, it.text));
        screen.short_list(heading, checks, most);
    }
}

fn branch_label(branch: &BranchEntry) -> String {
    let BranchEntry {
        file,
        line,
        column,
        kind,
        ..
    } = branch;
    let holder = match (&branch.function, kind) {
        (Some(name), BranchKind::Function) => format!(" {name}"),
        (Some(name), _) => format!(" in {name}"),
        (None, _) => String::new(),
    };
    format!("{file}:{line}:{column}: {}{holder}", kind.as_str())
}

/// What lies in a branch that no test enters goes without saying.
fn outermost<'a>(
    branches: impl Iterator<Item = &'a BranchEntry>,
) -> impl Iterator<Item = &'a BranchEntry> {
    let mut outer: Option<&BranchEntry> = None;
    branches.filter(move |&it| {
        let is_inside =
            outer.is_some_and(|outer| outer.file == it.file && it.line < outer.end_line);
        outer = outer.filter(|_| is_inside).or(Some(it));
        !is_inside
    })
}

/// `120 (2 with no viable fault, 7 that no test enters)`. `None` if there are none.
fn branch_counts(branches: &[BranchEntry], fault: &str) -> Option<String> {
    let with = |holds: fn(&BranchEntry) -> bool| branches.iter().filter(|it| holds(it)).count();
    let parts = counts([
        (
            with(BranchEntry::has_no_fault),
            &*format!("with no {fault}"),
        ),
        (with(|it| it.status.is_none()), "whose faults were left out"),
        (with(BranchEntry::is_not_entered), "that no test enters"),
    ]);
    match with(BranchEntry::counts) {
        0 => None,
        all if parts.is_empty() => Some(format!("{all}, each with a {fault}")),
        all => Some(format!("{all} ({parts})")),
    }
}

fn verdict_counts(tally: &Tally) -> String {
    total_and_parts([
        (tally.killed, "killed"),
        (tally.timeout, "timeout"),
        (tally.survived, "survived"),
        (tally.unreached, "unreached"),
        (tally.flaky, "flaky"),
        (tally.equivalent, "equivalent"),
        (tally.unviable, "unviable"),
        (tally.not_compiled, "not compiled"),
        (tally.excluded, "excluded"),
    ])
}

fn scores(tally: &Tally) -> Vec<String> {
    let viable = tally.viable();
    if viable == 0 {
        return vec!["none, since no fault is viable".to_owned()];
    }
    let at_least = match tally.maybe_checked {
        0 => "",
        _ => "at least ",
    };
    let (score, assertion_score) = (percent(tally.score()), percent(tally.assertion_score()));
    vec![
        format!("{score} ({} of {viable} caught)", tally.caught()),
        format!(
            "assertion score {assertion_score} ({at_least}{} of {viable} caught by a test's own check)",
            tally.checked
        ),
    ]
}

/// A line for each reason, since a suite can have thousands of ignored tests.
fn tests_left_out(evidence: &Evidence) -> Vec<String> {
    let left_out = evidence.scope.tests_left_out.iter();
    let by_reason = grouped(left_out.map(|test| (&test.reason, &test.name)));
    let lines = by_reason.iter().map(|(reason, names)| match names[..] {
        [name] => format!("{name}: {reason}"),
        _ => format!("{}: {reason}", count(names.len(), "test")),
    });
    let doctests = (!evidence.scope.doctests).then(|| "doctests".to_owned());
    lines.chain(doctests).collect()
}

fn files(screen: &mut Screen, files: &[FileEntry], most_orphans: usize) {
    screen.field("Files", file_counts(files));
    let with = |status| files.iter().filter(move |file| file.status == status);
    let unparsed = with(FileStatus::Unparsed).map(|file| match &file.reason {
        Some(reason) => format!("{}: {reason}", file.path),
        None => file.path.clone(),
    });
    screen.fields("Unparsed", unparsed);
    let orphans = with(FileStatus::Orphan).map(|it| format!("{}: no module leads to it", it.path));
    let more = orphans.clone().count().saturating_sub(most_orphans);
    let more = (more > 0).then(|| format!("and {more} more, which `list` names"));
    screen.fields("Orphans", orphans.take(most_orphans).chain(more));
    let in_macros: u32 = files.iter().filter_map(|it| it.lines_in_macros).sum();
    if in_macros > 0 {
        let text = count(in_macros as usize, "line") + " inside macros got no generated faults";
        screen.field("Macros", text);
    }
}
