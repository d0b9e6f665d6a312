//! A status for every assertion.

use super::has_whole_matrix;
use crate::evidence::{AssertionEntry, AssertionStatus, Evidence, Killer, TestEntry};
use crate::model::{Cause, CheckKind};
use std::collections::BTreeSet;

pub(super) fn judge(evidence: &mut Evidence) {
    let whole = has_whole_matrix(evidence);
    let seen = observe(evidence);
    for (assertion, seen) in evidence.assertions.iter_mut().zip(seen) {
        // A `panic!` on a failure path does its job by not running.
        let runs_only_to_fail = assertion.kind == CheckKind::Panic;
        (assertion.status, assertion.faults) = if !seen.kills.is_empty() {
            (Some(AssertionStatus::Fires), seen.kills)
        } else if !seen.would_kill.is_empty() {
            // It may be the first to fail on a fault that was left out.
            match whole {
                true => (Some(AssertionStatus::Masked), seen.would_kill),
                false => (None, Vec::new()),
            }
        } else {
            let status = match assertion.ran {
                _ if runs_only_to_fail => None,
                Some(false) if !seen.skipped => Some(AssertionStatus::NeverRan),
                Some(true) if whole && seen.tried && !seen.obscured => Some(AssertionStatus::Inert),
                _ => None,
            };
            (status, Vec::new())
        };
    }
}

#[derive(Clone, Default)]
struct Seen {
    kills: Vec<u32>,
    would_kill: Vec<u32>,
    /// A test that runs it reached a judged fault.
    tried: bool,
    /// A test that runs it failed in a way that may have hidden its failure.
    obscured: bool,
    /// It is in a test that the user skipped.
    skipped: bool,
}

fn observe(evidence: &Evidence) -> Vec<Seen> {
    let mut seen = vec![Seen::default(); evidence.assertions.len()];
    let mut tried = vec![false; evidence.tests.len()];
    let mut obscured: Vec<bool> = evidence.tests.iter().map(|test| test.flaky).collect();
    let mut failed = vec![BTreeSet::new(); evidence.tests.len()];
    for (index, fault) in (0..).zip(&evidence.faults) {
        if !fault.verdict.is_viable() {
            continue;
        }
        for &test in fault.reached_by.iter().flatten() {
            tried[test as usize] = true;
        }
        for &test in fault.unstable.iter().flatten() {
            obscured[test as usize] = true;
        }
        for killer in fault.kills() {
            tried[killer.test as usize] = true;
            obscured[killer.test as usize] |= may_hide_a_failure(evidence, killer);

            if let Some(check) = killer.assertion {
                failed[killer.test as usize].insert(check);
                push_once(&mut seen[check as usize].kills, index);
            }
            for &check in killer.also_fails.iter().flatten() {
                failed[killer.test as usize].insert(check);
                push_once(&mut seen[check as usize].would_kill, index);
            }
        }
    }
    let entry = |&check: &u32| &evidence.assertions[check as usize];
    for (index, test) in evidence.tests.iter().enumerate() {
        let checks = test.assertions.as_deref().unwrap_or_default();
        let should_panic = checks
            .iter()
            .any(|it| entry(it).kind == CheckKind::ShouldPanic);
        let failed: Vec<&AssertionEntry> = failed[index].iter().map(entry).collect();
        for check in checks {
            let seen = &mut seen[*check as usize];
            seen.tried |= tried[index];
            seen.obscured |=
                obscured[index] || may_fail_unseen(entry(check), test, should_panic, &failed);
        }
    }
    for (seen, check) in seen.iter_mut().zip(&evidence.assertions) {
        seen.skipped = check.ran == Some(false) && is_in_a_skipped_test(evidence, check);
    }
    seen
}

/// A skipped test is known by its name alone, so a namesake that ran in the check's file goes first.
fn is_in_a_skipped_test(evidence: &Evidence, check: &AssertionEntry) -> bool {
    let holds_it =
        |test: &TestEntry| test.file.as_ref() == Some(&check.file) && check.is_in(&test.name);
    let mut left_out = evidence.scope.tests_left_out.iter();
    left_out.any(|test| test.is_skipped() && check.is_in(&test.name))
        && !evidence.tests.iter().any(holds_it)
}

/// Whether a check can fail in this test with no kill to its name. `failed` are those that did fail in it.
fn may_fail_unseen(
    check: &AssertionEntry,
    test: &TestEntry,
    should_panic: bool,
    failed: &[&AssertionEntry],
) -> bool {
    let precedes = |other: &AssertionEntry| {
        (&check.file, &check.function) == (&other.file, &other.function) && check.line < other.line
    };
    let is_swallowed = should_panic && check.kind != CheckKind::ShouldPanic;
    // A helper's `?` hands its error to a check of the caller's.
    let is_handed_on =
        check.kind == CheckKind::Try && !check.is_in(&test.name) && !failed.is_empty();
    // The kill goes to the panic of the thread that it waits for.
    let gives_way = [".join()", ".recv()", ".recv_timeout("]
        .iter()
        .any(|call| check.text.contains(call));
    // Another crate's macro cannot be muted.
    let is_cut_off = failed
        .iter()
        .any(|it| it.kind == CheckKind::Macro && !precedes(it));
    is_swallowed || is_handed_on || gives_way || is_cut_off
}

fn may_hide_a_failure(evidence: &Evidence, killer: &Killer) -> bool {
    match killer.assertion {
        Some(check) => {
            let can_be_muted = evidence.assertions[check as usize].kind == CheckKind::Assert;
            can_be_muted && killer.also_fails.is_none()
        }
        // Some check failed, and it could be any that the test runs.
        None => killer.cause == Cause::Assertion,
    }
}

fn push_once(faults: &mut Vec<u32>, fault: u32) {
    if faults.last() != Some(&fault) {
        faults.push(fault);
    }
}

#[cfg(test)]
mod tests {
    use super::AssertionStatus::{Fires, Inert, Masked, NeverRan};
    use super::*;
    use crate::evidence::sample::{evidence, fault, kill};

    /// Checks 0 to 3 fire, are masked, are inert and never run.
    fn planted() -> Evidence {
        let killer = Killer {
            assertion: Some(0),
            also_fails: Some(vec![1]),
            ..kill(0, Cause::Assertion)
        };
        let mut planted = evidence(&["t", "idle"], [fault("g"), fault("f").killer(killer)]);
        for run_by in [&[0][..], &[0], &[0], &[]] {
            planted.add_check(CheckKind::Assert, "assert!(a)", run_by);
        }
        planted
    }

    fn killer(evidence: &mut Evidence) -> &mut Killer {
        &mut evidence.faults[1].killers.as_mut().unwrap()[0]
    }

    #[track_caller]
    fn check(change: fn(&mut Evidence), expected: [Option<AssertionStatus>; 4]) {
        let mut evidence = planted();
        change(&mut evidence);
        judge(&mut evidence);
        let statuses = Vec::from_iter(evidence.assertions.iter().map(|check| check.status));
        assert_eq!(statuses, expected);
        for check in &evidence.assertions {
            let has_faults = matches!(check.status, Some(Fires | Masked));
            assert_eq!(check.faults, Vec::from_iter(has_faults.then_some(1)));
        }
    }

    #[test]
    fn a_full_run_gives_every_status() {
        check(|_| {}, [Fires, Masked, Inert, NeverRan].map(Some));
    }

    #[test]
    fn a_partial_run_knows_only_what_fired_and_what_never_ran() {
        let known = [Some(Fires), None, None, Some(NeverRan)];
        check(|it| it.complete = false, known);
        check(|it| it.scope.shard = "0/2".parse().ok(), known);
        check(|it| it.scope.left_out.push("A filter.".into()), known);
        check(|it| it.scope.first_kill = true, known);
        check(|it| it.faults[1].killers_complete = Some(false), known);
    }

    #[test]
    fn inert_needs_a_fair_trial() {
        let unknown = [Some(Fires), Some(Masked), None, Some(NeverRan)];
        check(|it| it.assertions[2].ran = None, unknown);
        check(|it| it.faults[0].unstable = Some(vec![0]), unknown);
        check(
            |it| it.faults.push(fault("unplaced").killed_by(&[0])),
            unknown,
        );
        check(
            |it| {
                it.tests[0].assertions = Some(vec![0, 1]);
                it.tests[1].assertions = Some(vec![2]);
            },
            unknown,
        );
        check(
            |it| killer(it).also_fails = None,
            [Some(Fires), None, None, Some(NeverRan)],
        );
    }

    #[test]
    fn a_kill_that_cannot_be_muted_needs_no_second_look() {
        check(
            |it| {
                it.assertions[0].kind = CheckKind::Unwrap;
                killer(it).also_fails = None;
            },
            [Fires, Inert, Inert, NeverRan].map(Some),
        );
    }

    #[test]
    fn a_check_in_a_skipped_test_has_no_status() {
        fn skip(evidence: &mut Evidence, name: &str) {
            evidence.assertions[3].function = Some("idle".into());
            let test = (name.to_owned(), "skipped".to_owned());
            evidence.scope.tests_left_out.push(test.into());
        }
        let last = |status| [Some(Fires), Some(Masked), Some(Inert), status];
        check(|it| skip(it, "online::idle"), last(None));
        check(|it| skip(it, "not_idle"), last(Some(NeverRan)));
        let beside_a_namesake = |it: &mut Evidence| {
            skip(it, "online::idle");
            it.tests[1].file = Some("src/lib.rs".into());
        };
        check(beside_a_namesake, last(Some(NeverRan)));
    }

    #[test]
    fn a_helper_whose_name_ends_the_tests_name_is_still_a_helper() {
        check(
            |it| (it.tests[0].name, it.assertions[2].kind) = ("uses_t".into(), CheckKind::Try),
            [Some(Fires), Some(Masked), None, Some(NeverRan)],
        );
    }

    #[test]
    fn a_panic_on_a_failure_path_is_not_never_ran() {
        check(
            |it| it.assertions[3].kind = CheckKind::Panic,
            [Some(Fires), Some(Masked), Some(Inert), None],
        );
    }
}
