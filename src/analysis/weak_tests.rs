//! Tests that prove nothing.

use super::has_whole_matrix;
use crate::evidence::{AssertionEntry, Evidence, Findings, TestEntry};
use crate::model::Cause;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// The findings about tests, and no others.
pub(super) fn find(evidence: &Evidence) -> Findings {
    let mut kills = vec![false; evidence.tests.len()];
    let mut kills_on_purpose = kills.clone();
    for killer in evidence.faults.iter().flat_map(|fault| fault.kills()) {
        kills[killer.test as usize] = true;
        // The compiler is the check of a doctest that stops, or starts, compiling.
        kills_on_purpose[killer.test as usize] |=
            matches!(killer.cause, Cause::Assertion | Cause::Build);
    }
    let undecided =
        HashSet::<&u32>::from_iter(evidence.faults.iter().flat_map(|it| it.undecided()));
    let may_kill = |index: usize| kills[index] || undecided.contains(&(index as u32));
    let tests_where = |holds: &dyn Fn(usize, &TestEntry) -> bool| -> Vec<u32> {
        let tests = (0..).zip(&evidence.tests);
        let found = tests.filter(|&(index, test)| holds(index as usize, test));
        found.map(|(index, _)| index).collect()
    };
    let any_judged = evidence.faults.iter().any(|it| it.verdict.is_viable());
    let known = any_judged && has_whole_matrix(evidence);
    let checks = evidence.assertions.iter();
    let by_holder = checks.into_group_map_by(|check| check.function.as_deref());
    Findings {
        tests_that_kill_nothing: known.then(|| {
            tests_where(&|index, test| !may_kill(index) && !test.flaky && !test.only_compiles)
        }),
        tests_with_no_check: tests_where(&|index, test| {
            let runs_none = test.assertions.as_ref().is_some_and(Vec::is_empty);
            runs_none
                && !test.uses_test_crates
                && !kills_on_purpose[index]
                && !may_hold_a_check(test, &by_holder)
        }),
        tests_that_only_panic: known
            .then(|| tests_where(&|index, _| kills[index] && !kills_on_purpose[index])),
        ..Findings::default()
    }
}

type ChecksByHolder<'a> = HashMap<Option<&'a str>, Vec<&'a AssertionEntry>>;

/// A test may hold a check without being seen to run it.
fn may_hold_a_check(test: &TestEntry, by_holder: &ChecksByHolder) -> bool {
    // A holder's path starts at its file, and so is some suffix of the test's name.
    let starts = test.name.match_indices("::").map(|(at, _)| at + 2);
    let suffixes = std::iter::once(0).chain(starts).map(|at| &test.name[at..]);
    let mut held = suffixes.filter_map(|it| by_holder.get(&Some(it))).flatten();
    match &test.file {
        Some(file) => held.any(|check| check.file == *file),
        // A macro makes this test, and may check what it returns, as quickcheck does.
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault, kill};
    use crate::model::CheckKind;

    fn planted() -> Evidence {
        let tests = ["sound", "idle", "smoke", "m::tests::guard", "doc", "flaky"];
        let killed = fault("f")
            .killed_by(&[0])
            .killer(kill(2, Cause::Panic))
            .killer(kill(4, Cause::Build));
        let mut planted = evidence(&tests, [killed]);
        planted.add_check(CheckKind::Assert, "assert!(a)", &[0, 1, 5]);
        planted.add_check(CheckKind::Panic, "panic!()", &[]);
        planted.assertions[1].function = Some("tests::guard".into());
        planted.tests[2].file = Some("src/lib.rs".into());
        planted.tests[3].file = Some("src/lib.rs".into());
        planted.tests[4].assertions = None;
        planted.tests[5].flaky = true;
        planted
    }

    #[test]
    fn each_kind_is_found_and_its_controls_are_not() {
        let weak = find(&planted());
        assert_eq!(weak.tests_that_kill_nothing, Some(vec![1, 3]));
        assert_eq!(weak.tests_with_no_check, [2]);
        assert_eq!(weak.tests_that_only_panic, Some(vec![2]));
    }

    #[test]
    fn an_undecided_test_is_not_said_to_kill_nothing() {
        let mut evidence = planted();
        evidence.faults[0].set_undecided(Some(vec![1]));
        assert_eq!(find(&evidence).tests_that_kill_nothing, Some(vec![3]));
    }

    #[test]
    fn a_namesake_in_another_file_lends_no_check() {
        let mut evidence = planted();
        evidence.tests[3].file = Some("src/m.rs".into());
        assert_eq!(find(&evidence).tests_with_no_check, [2, 3]);
    }

    #[test]
    fn a_test_that_a_macro_makes_may_have_a_check() {
        let mut evidence = planted();
        evidence.tests[2].file = None;
        assert!(find(&evidence).tests_with_no_check.is_empty());
    }

    #[test]
    fn a_partial_run_blames_no_test_for_a_lack_of_kills() {
        let mut evidence = planted();
        evidence.scope.left_out.push("A diff.".into());
        let weak = find(&evidence);
        assert_eq!(
            (weak.tests_that_kill_nothing, weak.tests_that_only_panic),
            (None, None)
        );
        assert_eq!(weak.tests_with_no_check, [2]);
    }
}
