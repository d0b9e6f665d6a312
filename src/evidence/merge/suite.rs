//! One list of tests and one of assertions for all parts, and each part's faults in their terms.

use super::{Part, both};
use crate::evidence::{AssertionEntry, FaultEntry, TestEntry};
use camino::Utf8PathBuf;
use std::collections::{BTreeMap, HashMap};

pub struct Joined {
    pub tests: Vec<TestEntry>,
    pub assertions: Vec<AssertionEntry>,
    /// By part.
    pub faults: Vec<Vec<FaultEntry>>,
}

/// `flaky` joins what two parts say of one test.
pub fn join(parts: &mut [Part], flaky: fn(bool, bool) -> bool) -> Joined {
    let (assertions, check_indexes) = join_assertions(parts);
    let (mut tests, mut faults) = (Vec::<TestEntry>::new(), Vec::new());
    let mut by_key = HashMap::new();
    for (part, checks) in parts.iter_mut().zip(check_indexes) {
        let mut indexes = Vec::new();
        for mut test in std::mem::take(&mut part.evidence.tests) {
            renumber(&mut test.assertions, &checks);
            let index = *by_key.entry(test.key()).or_insert(tests.len());
            indexes.push(index as u32);
            match tests.get_mut(index) {
                None => tests.push(test),
                Some(known) => {
                    known.flaky = flaky(known.flaky, test.flaky);
                    known.assertions = both(known.assertions.take(), test.assertions);
                }
            }
        }
        let mut own = std::mem::take(&mut part.evidence.faults);
        for fault in &mut own {
            renumber_fault(fault, &indexes, &checks);
        }
        faults.push(own);
    }
    Joined {
        tests,
        assertions,
        faults,
    }
}

/// Gives also, for each part, the new index of each of its assertions.
fn join_assertions(parts: &[Part]) -> (Vec<AssertionEntry>, Vec<Vec<u32>>) {
    let place = |check: &AssertionEntry| (Utf8PathBuf::from(&check.file), check.line, check.column);
    let mut by_place: BTreeMap<_, AssertionEntry> = BTreeMap::new();
    for check in parts.iter().flat_map(|part| &part.evidence.assertions) {
        let known = by_place.entry(place(check)).or_insert(check.clone());
        known.ran = match (known.ran, check.ran) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (one, other) => one.and(other),
        };
    }
    let index: HashMap<_, u32> = by_place.keys().zip(0..).collect();
    let of_part = |part: &Part| {
        let checks = part.evidence.assertions.iter();
        checks.map(|check| index[&place(check)]).collect()
    };
    let indexes = parts.iter().map(of_part).collect();
    (by_place.into_values().collect(), indexes)
}

fn renumber_fault(fault: &mut FaultEntry, tests: &[u32], checks: &[u32]) {
    renumber(&mut fault.reached_by, tests);
    renumber(&mut fault.differs_in, tests);
    if let Some(sighting) = &mut fault.sighting {
        sighting.test = tests[sighting.test as usize];
    }
    renumber(&mut fault.unstable, tests);
    renumber(&mut fault.undecided, tests);
    if let Some(killers) = &mut fault.killers {
        for killer in killers.iter_mut() {
            killer.test = tests[killer.test as usize];
            killer.assertion = killer.assertion.map(|check| checks[check as usize]);
            renumber(&mut killer.also_fails, checks);
        }
        killers.sort_by_key(|killer| killer.test);
    }
}

fn renumber(indexes: &mut Option<Vec<u32>>, new: &[u32]) {
    if let Some(indexes) = indexes {
        for index in indexes.iter_mut() {
            *index = new[*index as usize];
        }
        indexes.sort_unstable();
    }
}
