//! What changed since older evidence. Faults are matched by id, and tests by their stable names.

use super::has_every_fault;
use crate::evidence::{Evidence, FaultEntry, TestEntry};
use crate::model::Verdict;
use std::collections::{HashMap, HashSet};

/// A flaky fault is not caught, and so counts as a survivor here.
#[derive(Debug, Default)]
pub struct Comparison<'a> {
    /// Survivors that are now caught.
    pub closed: Vec<&'a FaultEntry>,
    /// New survivors, each with its older verdict if it had one.
    pub opened: Vec<(&'a FaultEntry, Option<Verdict>)>,
    /// Older survivors that no test closed: they are gone, equivalent or no longer viable.
    pub vanished: Vec<&'a FaultEntry>,
    /// Older survivors that the new, partial run did not judge.
    pub not_judged: usize,
    pub still_open: usize,
    /// Faults that are still caught, but no longer by some tests.
    pub weakened: Vec<Weakened<'a>>,
    /// Caught faults that stopped at a first kill, so that a lost killer would not show.
    pub killers_unknown: usize,
    /// The faults that count in the scores of both runs, each as it was and as it is.
    pub shared: Vec<(&'a FaultEntry, &'a FaultEntry)>,
    /// The ids of those among `opened` that are of a kind which the older run did not look for.
    never_sought: HashSet<&'a str>,
}

impl<'a> Comparison<'a> {
    /// The survivors that a change to the code or the tests has brought.
    pub fn new_survivors(&self) -> impl Iterator<Item = &'a FaultEntry> {
        let opened = self.opened.iter().map(|&(fault, _)| fault);
        opened.filter(|it| !self.never_sought.contains(&*it.id))
    }
}

#[derive(Debug)]
pub struct Weakened<'a> {
    pub fault: &'a FaultEntry,
    /// Tests that now pass, as indexes into the old tests.
    pub now_pass: Vec<u32>,
    /// Tests that no longer run, likewise.
    pub gone: Vec<u32>,
}

pub fn compare<'a>(old: &'a Evidence, new: &'a Evidence) -> Comparison<'a> {
    let mut older: HashMap<&str, &FaultEntry> =
        HashMap::from_iter(old.faults.iter().map(|fault| (fault.id.as_str(), fault)));
    let new_tests: HashMap<String, u32> = new.tests.iter().map(TestEntry::key).zip(0..).collect();
    let in_new = |test: &TestEntry| new_tests.get(&test.key()).copied();
    let renumbered = Vec::from_iter(old.tests.iter().map(in_new));
    let mut comparison = Comparison::default();
    for fault in &new.faults {
        let before = (older.remove(fault.id.as_str())).or_else(|| older.remove(fault.oldest_id()));
        let counts = |it: &FaultEntry| it.verdict.is_viable() && !it.is_equivalent();
        let shared = before.filter(|it| counts(it) && counts(fault));
        comparison.shared.extend(shared.map(|it| (it, fault)));
        let was_sought = !old.scope.other_families.contains(&fault.family)
            && fault.catalogue <= old.scope.catalogue.max(1);
        if before.is_none() && fault.is_open() && !was_sought {
            comparison.never_sought.insert(&fault.id);
        }
        match (before.is_some_and(FaultEntry::is_open), fault.is_open()) {
            (true, true) => comparison.still_open += 1,
            (true, false) if fault.verdict.is_caught() => comparison.closed.push(fault),
            (true, false) => comparison.vanished.push(fault),
            (false, true) => comparison.opened.push((fault, before.map(|it| it.verdict))),
            (false, false) if !fault.verdict.is_caught() => {}
            (false, false) => match before.filter(|it| it.verdict.is_caught()) {
                Some(before) if fault.faced_every_test() => {
                    let lost = lost_killers(before, fault, &renumbered);
                    comparison.weakened.extend(lost);
                }
                Some(_) => comparison.killers_unknown += 1,
                None => {}
            },
        }
    }
    let unmatched = |fault: &&FaultEntry| fault.is_open() && older.contains_key(fault.id.as_str());
    let unmatched = old.faults.iter().filter(unmatched);
    if has_every_fault(new) {
        comparison.vanished.extend(unmatched);
    } else {
        comparison.not_judged = unmatched.count();
    }
    comparison
}

fn lost_killers<'a>(
    before: &FaultEntry,
    fault: &'a FaultEntry,
    renumbered: &[Option<u32>],
) -> Option<Weakened<'a>> {
    let killers: HashSet<u32> = fault.kills().iter().map(|killer| killer.test).collect();
    let (mut now_pass, mut gone) = (Vec::new(), Vec::new());
    for killer in before.kills() {
        match renumbered[killer.test as usize] {
            Some(test) if killers.contains(&test) || fault.undecided().contains(&test) => {}
            Some(_) => now_pass.push(killer.test),
            None => gone.push(killer.test),
        }
    }
    let any_lost = !now_pass.is_empty() || !gone.is_empty();
    any_lost.then_some(Weakened {
        fault,
        now_pass,
        gone,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};

    fn runs() -> (Evidence, Evidence) {
        let old = [
            fault("closed"),
            fault("open"),
            fault("deleted"),
            fault("reopened").killed_by(&[0]),
            fault("weakened").killed_by(&[0, 1, 2]),
            fault("steady").killed_by(&[0]),
        ];
        let new = [
            fault("steady").killed_by(&[1]),
            fault("weakened").killed_by(&[1]),
            fault("reopened"),
            fault("added"),
            fault("open"),
            fault("closed").killed_by(&[0]),
        ];
        let mut new = evidence(&["b", "a"], new);
        new.tests[1].name = "a (line 9)".into();
        (evidence(&["a", "b", "c"], old), new)
    }

    fn names<'a>(faults: &[&'a FaultEntry]) -> Vec<&'a str> {
        faults.iter().map(|fault| fault.name.as_str()).collect()
    }

    #[test]
    fn changes_are_found_whatever_the_order_of_faults_and_tests() {
        let (old, new) = runs();
        let found = compare(&old, &new);
        assert_eq!(names(&found.closed), ["closed"]);
        assert_eq!(names(&found.vanished), ["deleted"]);
        let opened = [
            (&new.faults[2], Some(Verdict::Killed)),
            (&new.faults[3], None),
        ];
        assert_eq!((found.opened, found.still_open), (opened.to_vec(), 1));
        let [weakened] = &found.weakened[..] else {
            panic!("{:?}", found.weakened)
        };
        assert_eq!(weakened.fault.name, "weakened");
        assert_eq!((&weakened.now_pass, &weakened.gone), (&vec![1], &vec![2]));
    }

    #[test]
    fn the_first_releases_evidence_is_matched_by_former_ids() {
        let (old, mut new) = runs();
        let id = std::mem::replace(&mut new.faults[5].id, "new".into());
        let first = id.clone();
        new.faults[5].former_id = Some(crate::model::FormerId { id, first });
        assert_eq!(names(&compare(&old, &new).closed), ["closed"]);
    }

    #[test]
    fn what_a_partial_run_did_not_measure_is_no_change() {
        let (old, mut new) = runs();
        new.scope.left_out.push("A diff.".into());
        new.faults[1].killers_complete = Some(false);
        let found = compare(&old, &new);
        assert_eq!((found.vanished.len(), found.not_judged), (0, 1));
        assert_eq!((found.weakened.len(), found.killers_unknown), (0, 1));
    }
}
