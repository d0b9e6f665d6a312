//! The faults that no test caught, grouped into gaps.

use super::diagnostic::FaultDiagnostic;
use super::screen::Screen;
use crate::analysis::{GateVerdict, NearestTests, gaps, survival};
use crate::evidence::{Evidence, FaultEntry};
use crate::model::Verdict;
use crate::report::Gated;
use crate::report::phrases::{counts, label_with_id, why_it_survived};
use crate::report::test_names::TestNames;
use crate::report::words::{abridged, count};
use itertools::Itertools;

const MAX_TESTS: usize = 3;
const LONGEST_RUN: usize = 6;
/// Up to this many faults are all shown in full. Past it, one stands for its gap.
const ALL_IN_FULL: usize = 6;
const MAX_BRIEF: usize = 2;
/// Past the first number of lines a gap gets only its heading, and past the second nothing.
const MAX_LINES: (usize, usize) = (70, 100);

pub struct Survivors {
    /// The most urgent come first. It is empty if there are none.
    pub text: String,
    /// What to do about a gate that fails with generated survivors.
    pub next_step: Option<String>,
}

/// Shows the survivors and flaky faults that are not accepted.
pub fn survivors(run: &Gated) -> Survivors {
    let evidence = run.evidence;
    let (names, nearest) = (TestNames::of(evidence), NearestTests::of(evidence));
    let (accepted, open) = run.accepted_and_not();
    let gaps = gaps(evidence, open, |it| run.is_new(it));
    let next_step = next_step(run, &gaps);
    let is_short = gaps.iter().map(Vec::len).sum::<usize>() <= ALL_IN_FULL;
    let (mut screen, mut gaps) = (Screen::default(), gaps.into_iter().peekable());
    while let Some(mut gap) = gaps.next_if(|_| is_short || screen.lines() < MAX_LINES.0) {
        screen.heading(heading(run, &gap));
        let leader = leader(&gap);
        gap.sort_by_key(|fault| !is_short && fault.id != leader.id);
        let (in_full, brief) = gap.split_at(if is_short { gap.len() } else { 1 });
        for fault in in_full {
            let mut diagnostic = judged(fault);
            diagnostic.longest_run = LONGEST_RUN;
            let tests = nearest_test(evidence, &nearest, &names, fault);
            diagnostic
                .notes
                .splice(0..0, tests.or_else(|| unstable(fault, &names)));
            screen.rendered(&diagnostic.render());
        }
        let brief = brief
            .iter()
            .map(|it| format!("{} {}", it.verdict.as_str(), label_with_id(it)));
        for line in abridged(brief, MAX_BRIEF) {
            screen.line(format!("  {line}"));
        }
    }
    if gaps.peek().is_some() {
        screen.heading("Further gaps");
    }
    while let Some(gap) = gaps.next_if(|_| screen.lines() < MAX_LINES.1) {
        screen.line(format!("  {} [{}]", heading(run, &gap), leader(&gap).id));
    }
    let left = gaps.map(|gap| gap.len()).sum();
    let hidden = counts([(left, "more"), (accepted.len(), "accepted")]);
    if !hidden.is_empty() {
        screen.gap();
        screen.line(format!(
            "Not caught, and shown in the written reports only: {hidden}."
        ));
    }
    Survivors {
        text: screen.finish(),
        next_step,
    }
}

/// The one that stands for a gap. More is known of those that tests reach, and the middle one is the most typical.
fn leader<'a>(gap: &[&'a FaultEntry]) -> &'a FaultEntry {
    let reached = Vec::from_iter(gap.iter().filter(|it| !it.is_unreached()));
    let middle = reached.get(reached.len().saturating_sub(1) / 2);
    middle.map_or(gap[0], |it| it)
}

fn next_step(run: &Gated, gaps: &[Vec<&FaultEntry>]) -> Option<String> {
    let mut leaders = gaps.iter().map(|gap| leader(gap));
    let first = leaders.find(|fault| fault.claims.is_none())?;
    (run.gate.verdict() == GateVerdict::Fails).then(|| {
        format!(
            "`cargo touchstone explain {}` shows a survivor; kill it with a test, or `accept` it",
            first.id
        )
    })
}

fn heading(run: &Gated, gap: &[&FaultEntry]) -> String {
    let (first, last) = (gap[0], gap[gap.len() - 1]);
    let lines = [first.line, last.line].iter().dedup().join("-");
    let place = match &first.function {
        Some(function) => format!("{function} ({}:{lines})", first.file),
        None => format!("{}:{lines}", first.file),
    };
    let what = match gap.iter().all(|it| it.is_unreached()) {
        true => "that no test reaches",
        false => "not caught",
    };
    let new = if run.is_new(first) { ", new" } else { "" };
    let noise = first.noise.as_ref().map_or("", |_| ", likely noise");
    format!("{place}: {} {what}{new}{noise}", count(gap.len(), "fault"))
}

/// It starts as a warning of rustc's does, styles and all, since that is how bacon tells one.
pub fn as_warning(fault: &FaultEntry, is_styled: bool) -> String {
    let mut diagnostic = judged(fault);
    diagnostic.longest_run = LONGEST_RUN;
    let text = format!(
        "\x1b[1m\x1b[33mwarning\x1b[0m\x1b[1m: \x1b[0m{}\n",
        diagnostic.render()
    );
    match is_styled {
        true => text,
        false => anstream::adapter::strip_str(&text).to_string(),
    }
}

/// A fault with its verdict, and what was seen of it.
pub(super) fn judged(fault: &FaultEntry) -> FaultDiagnostic<'_> {
    let label = match survival(fault) {
        Some(why) => why_it_survived(fault, why),
        None if fault.verdict == Verdict::Flaky => "only unstable tests fail on it".to_owned(),
        None => fault.reason.clone().unwrap_or_default(),
    };
    let is_bad = fault.is_open();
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

pub(super) fn nearest_test(
    evidence: &Evidence,
    nearest: &NearestTests,
    names: &TestNames,
    fault: &FaultEntry,
) -> Option<(&'static str, String)> {
    let index = survival(fault).and_then(|_| nearest.to(fault))?;
    let test = &evidence.tests[index as usize];
    let place = test.file.as_ref().zip(test.line);
    let place = place.map_or(String::new(), |(file, line)| format!(" at {file}:{line}"));
    let seen = fault
        .sighting
        .as_ref()
        .map_or(String::new(), |it| format!(" {}", it.text));
    Some(("nearest test", format!("{}{place}{seen}", names.get(index))))
}

fn unstable(fault: &FaultEntry, names: &TestNames) -> Option<(&'static str, String)> {
    let tests = fault
        .unstable
        .as_ref()?
        .iter()
        .map(|&it| names.get(it).to_owned());
    Some(("unstable", abridged(tests, MAX_TESTS).join(", ")))
}
