//! The faults that no test caught, grouped by function.

use super::diagnostic::FaultDiagnostic;
use super::screen::Screen;
use crate::analysis::{GateVerdict, survival};
use crate::evidence::{FaultEntry, Survival};
use crate::model::Verdict;
use crate::report::Gated;
use crate::report::phrases::{by_function, counts, label_with_id, uncaught, why_it_survived};
use crate::report::test_names::TestNames;
use crate::report::words::count;
use std::collections::BTreeSet;

const MAX_TESTS: usize = 3;
const LONGEST_RUN: usize = 6;
/// Past these numbers, for a function and in all, a fault gets one line.
const MAX_IN_FULL: (usize, usize) = (3, 20);
/// No function is begun once this many lines are taken.
const MAX_LINES: usize = 500;
const MAX_PLACES: usize = 12;

/// Survivors and flaky faults that are not accepted, with likely noise last. Empty if there are none.
pub fn survivors(run: &Gated) -> String {
    let names = TestNames::of(run.evidence);
    let (accepted, open): (Vec<_>, Vec<_>) =
        (uncaught(run.evidence).into_iter()).partition(|fault| run.acceptance(fault).is_some());
    let mut screen = Screen::default();
    let (mut left, mut in_full_left) = (open.len(), MAX_IN_FULL.1);
    for group in by_function(open) {
        if screen.lines() > MAX_LINES {
            break;
        }
        left -= group.len();
        screen.heading(heading(&group));
        // One test of that code is what all of these need.
        let is_folded = |it: &&FaultEntry| it.verdict == Verdict::Unreached && it.claims.is_none();
        let folds = group.iter().copied().filter(is_folded).count() > 1;
        let (folded, others): (Vec<_>, Vec<_>) =
            group.into_iter().partition(|it| folds && is_folded(it));
        let (in_full, brief) = others.split_at(others.len().min(MAX_IN_FULL.0).min(in_full_left));
        in_full_left -= in_full.len();
        for fault in in_full {
            let mut diagnostic = judged(fault);
            diagnostic.longest_run = LONGEST_RUN;
            diagnostic.notes.splice(0..0, witnesses(fault, &names));
            screen.rendered(&diagnostic.render());
        }
        if !in_full.is_empty() && brief.len() + folded.len() > 0 {
            screen.gap();
        }
        for fault in brief {
            let verdict = fault.verdict.as_str();
            screen.line(format!("  {verdict} {}", label_with_id(fault)));
        }
        if folds {
            screen.line(unreached(&folded));
        }
    }
    let hidden = counts([(left, "more"), (accepted.len(), "accepted")]);
    if !hidden.is_empty() {
        screen.gap();
        screen.line(format!(
            "Not caught, and shown in evidence.md only: {hidden}."
        ));
    }
    screen.finish()
}

/// What to do about a gate that fails with generated survivors.
pub fn next_step(run: &Gated) -> Option<String> {
    let is_open = |fault: &&FaultEntry| fault.claims.is_none() && run.acceptance(fault).is_none();
    let first = uncaught(run.evidence).into_iter().find(is_open)?;
    (run.gate.verdict() == GateVerdict::Fails).then(|| {
        format!(
            "`cargo touchstone explain {}` shows a survivor; kill it with a test, or `accept` it",
            first.id
        )
    })
}

fn heading(group: &[&FaultEntry]) -> String {
    let first = group[0];
    let noise = first.noise.as_ref().map_or("", |_| ", likely noise");
    let place = match &first.function {
        Some(function) => format!("{function} ({})", first.file),
        None => first.file.clone(),
    };
    format!("{place}: {} not caught{noise}", count(group.len(), "fault"))
}

fn unreached(faults: &[&FaultEntry]) -> String {
    let lines = BTreeSet::from_iter(faults.iter().map(|fault| fault.line));
    let mut places = Vec::from_iter(lines.iter().take(MAX_PLACES).map(u32::to_string));
    places.extend((lines.len() > MAX_PLACES).then(|| "…".to_owned()));
    let (file, places, number) = (&faults[0].file, places.join(", "), faults.len());
    format!("  unreached {file}:{places}: no test reaches {number} faults")
}

/// A fault with its verdict, and what was seen of it.
pub(super) fn judged(fault: &FaultEntry) -> FaultDiagnostic<'_> {
    let label = match survival(fault) {
        Some(why) => why_it_survived(fault, why),
        None if fault.verdict == Verdict::Flaky => "only unstable tests fail on it".to_owned(),
        None => fault.reason.clone().unwrap_or_default(),
    };
    let is_bad = fault.verdict.is_missed() && !fault.is_equivalent();
    let noise = fault.noise.clone().filter(|_| is_bad);
    FaultDiagnostic {
        fault,
        status: fault.verdict.as_str(),
        is_bad: is_bad && noise.is_none(),
        label,
        notes: Vec::from_iter(noise.map(|noise| ("likely noise", noise))),
        longest_run: usize::MAX,
    }
}

/// The tests that came closest to catching it.
fn witnesses(fault: &FaultEntry, names: &TestNames) -> Option<(&'static str, String)> {
    let (label, tests) = match survival(fault) {
        Some(Survival::Unnoticed) => ("differs in", &fault.differs_in),
        Some(_) => ("reached by", &fault.reached_by),
        None => ("unstable", &fault.unstable),
    };
    let tests = tests.as_ref()?;
    let shown = Vec::from_iter(tests.iter().take(MAX_TESTS).map(|&test| names.get(test)));
    let text = match tests.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    };
    Some((label, text))
}
