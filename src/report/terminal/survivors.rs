//! The faults that no test caught, grouped by function.

use super::diagnostic::FaultDiagnostic;
use super::screen::Screen;
use crate::analysis::survival;
use crate::evidence::{Evidence, FaultEntry, Survival};
use crate::model::Verdict;
use crate::report::phrases::{by_function, uncaught, why_it_survived};
use crate::report::test_names::TestNames;
use crate::report::words::count;

const MOST_TESTS: usize = 3;
const LONGEST_RUN: usize = 6;

/// Survivors and flaky faults, with likely noise last. Empty if there are none.
pub fn survivors(evidence: &Evidence) -> String {
    let names = TestNames::of(evidence);
    let mut screen = Screen::default();
    for group in by_function(uncaught(evidence)) {
        let first = group[0];
        let noun = if first.noise.is_some() {
            "not caught, likely noise"
        } else {
            "not caught"
        };
        let place = match &first.function {
            Some(function) => format!("{function} ({})", first.file),
            None => first.file.clone(),
        };
        screen.heading(format!("{place}: {} {noun}", count(group.len(), "fault")));
        for fault in group {
            let mut diagnostic = judged(fault);
            diagnostic.longest_run = LONGEST_RUN;
            diagnostic.notes.splice(0..0, witnesses(fault, &names));
            screen.rendered(&diagnostic.render());
        }
    }
    screen.finish()
}

/// A fault with its verdict, and what was seen of it.
pub(super) fn judged(fault: &FaultEntry) -> FaultDiagnostic<'_> {
    let label = match survival(fault) {
        Some(why) => why_it_survived(fault, why),
        None if fault.verdict == Verdict::Flaky => "only unstable tests fail on it".to_owned(),
        None => fault.reason.clone().unwrap_or_default(),
    };
    let is_bad = fault.verdict.is_viable() && !fault.verdict.is_caught() && !fault.is_equivalent();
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
    let shown = Vec::from_iter(tests.iter().take(MOST_TESTS).map(|&test| names.get(test)));
    let text = match tests.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    };
    Some((label, text))
}
