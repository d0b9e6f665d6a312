//! Named faults are always strict.

use super::finding::{Finding, about_fault, also};
use crate::evidence::{Evidence, FaultEntry};
use crate::model::{Claims, Verdict, nearest};
use itertools::Itertools;

pub fn check(evidence: &Evidence) -> Finding {
    let mut details = Vec::new();
    let (mut total, mut met, mut unrun, mut unsure) = (0, 0, 0, 0);
    for (fault, index) in evidence.faults.iter().zip(0..) {
        let Some(claims) = &fault.claims else {
            continue;
        };
        let mut is_sure = true;
        let mut complaints = Vec::from_iter(of_verdict(fault, claims));
        if fault.verdict.is_caught() {
            complaints.extend(of_killers(evidence, fault, claims, &mut is_sure));
        }
        total += 1;
        if complaints.is_empty() {
            *match (fault.verdict.is_viable(), is_sure) {
                (false, _) => &mut unrun,
                (true, false) => &mut unsure,
                (true, true) => &mut met,
            } += 1;
        }
        let detail = |what| about_fault(fault, index, format!("\"{}\" {what}", fault.name));
        details.extend(complaints.into_iter().map(detail));
    }
    let passes = details.is_empty();
    Finding {
        passes: (!passes || (met > 0 && unsure == 0)).then_some(passes),
        summary: format!(
            "{met} of {total} as expected{}{}",
            also(unrun, "excluded or for another cfg"),
            also(unsure, "with expectations that a first kill left unchecked")
        ),
        details,
    }
}

fn of_verdict(fault: &FaultEntry, claims: &Claims) -> Option<String> {
    let complaint = match (fault.verdict, claims.equivalent.is_some()) {
        (Verdict::Killed | Verdict::Timeout, false)
        | (Verdict::Survived | Verdict::Unreached, true)
        | (Verdict::Excluded, _) => return None,
        (Verdict::NotCompiled, _) if claims.cfg.is_some() => return None,
        (Verdict::Killed | Verdict::Timeout, true) => "is declared equivalent, but a test kills it",
        (Verdict::Survived, false) => "survives",
        (Verdict::Unreached, false) => "survives: no test runs it",
        (Verdict::Flaky, _) => "is flaky: only unstable tests stand against it",
        (Verdict::Unviable, _) => "is unviable: it does not compile, so it tests nothing",
        (Verdict::NotCompiled, _) => "is not compiled here; give it `cfg` to say when it applies",
    };
    Some(complaint.to_owned())
}

fn of_killers(
    evidence: &Evidence,
    fault: &FaultEntry,
    claims: &Claims,
    is_sure: &mut bool,
) -> Vec<String> {
    let must_fail = claims.killed_by.iter().map(|name| (name, true));
    let must_pass = claims.spares.iter().map(|name| (name, false));
    let mut complaints = Vec::new();
    for (name, must_fail) in must_fail.chain(must_pass) {
        let [test] = tests_named(evidence, name)[..] else {
            *is_sure = false;
            continue;
        };
        let kills = fault.kills().iter().any(|killer| killer.test == test);
        let holds = |tests: &Option<Vec<u32>>| tests.as_ref().map(|all| all.contains(&test));
        let was_tried = fault.faced_every_test() && !fault.undecided().contains(&test)
            || holds(&fault.reached_by) == Some(false);
        let is_unstable = holds(&fault.unstable) == Some(true);
        let complaint = match (must_fail, kills) {
            (true, true) => continue,
            (false, true) => "but that test fails",
            (_, false) if is_unstable => "which is unstable",
            (_, false) if !was_tried => {
                *is_sure = false;
                continue;
            }
            (true, false) => "but that test passes",
            (false, false) => continue,
        };
        let claim = if must_fail { "be killed by" } else { "spare" };
        complaints.push(format!("should {claim} {name}, {complaint}"));
    }
    complaints
}

/// Each name in `killed_by` or `spares` that does not mean exactly one test.
pub fn misnamed_tests(evidence: &Evidence) -> Vec<String> {
    let mut errors = Vec::new();
    // A fault for another platform may name that platform's tests.
    for fault in &evidence.faults {
        let Some(claims) = fault.claims.as_ref().filter(|_| fault.verdict.is_viable()) else {
            continue;
        };
        for (key, names) in [("killed_by", &claims.killed_by), ("spares", &claims.spares)] {
            for name in names {
                let why = match &tests_named(evidence, name)[..] {
                    [_] => continue,
                    [] => no_such_test(evidence, name),
                    several => several_tests(evidence, several),
                };
                errors.push(format!("`{key}` of \"{}\" names {name}, {why}", fault.name));
            }
        }
    }
    errors
}

fn tests_named(evidence: &Evidence, name: &str) -> Vec<u32> {
    let tests = evidence.tests.iter().zip(0..);
    let named = tests.filter(|(test, _)| test.stable_name.ends_with(last_part(name)));
    let named = named.filter(|(test, _)| test.is_named(name));
    named.map(|(_, index)| index).collect()
}

fn last_part(name: &str) -> &str {
    name.rsplit([':', ' ']).next().unwrap_or(name)
}

fn no_such_test(evidence: &Evidence, name: &str) -> String {
    let mut left_out = evidence.scope.tests_left_out.iter();
    if let Some(test) = left_out.find(|test| last_part(&test.name) == last_part(name)) {
        return format!("which did not run ({})", test.reason);
    }
    let names = evidence.tests.iter().map(|test| &test.stable_name);
    let near = nearest(last_part(name), names.map(|name| last_part(name)));
    let near = near.map_or(String::new(), |near| format!("; the nearest is {near}"));
    let doctests = match evidence.scope.doctests {
        true => "",
        false => " (doctests were left out)",
    };
    format!("which matches no test{doctests}{near}")
}

fn several_tests(evidence: &Evidence, tests: &[u32]) -> String {
    let tests = tests.iter().map(|&test| &evidence.tests[test as usize]);
    let mut paths = tests.map(|test| format!("{}::{}", test.binary, test.stable_name));
    let paths = paths.join(" and ");
    format!("which matches {paths}; write more of its path")
}
