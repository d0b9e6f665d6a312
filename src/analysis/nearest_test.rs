//! The test from which one that kills a survivor is best begun.

use crate::evidence::{Evidence, FaultEntry};
use itertools::Itertools;
use std::collections::HashMap;

pub struct NearestTests<'a> {
    evidence: &'a Evidence,
    /// How many faults each test reaches. The fewer, the more it is about any one of them.
    breadth: Vec<u32>,
    /// The faults that some test reaches, by their file and function.
    reached: HashMap<(&'a str, Option<&'a str>), Vec<&'a FaultEntry>>,
}

impl<'a> NearestTests<'a> {
    pub fn of(evidence: &'a Evidence) -> NearestTests<'a> {
        let mut breadth = vec![0; evidence.tests.len()];
        for &test in evidence.faults.iter().flat_map(reaching) {
            breadth[test as usize] += 1;
        }
        let reached = evidence.faults.iter().filter(|it| !reaching(it).is_empty());
        let reached = reached.into_group_map_by(|it| holder(it));
        NearestTests {
            evidence,
            breadth,
            reached,
        }
    }

    pub fn to(&self, fault: &FaultEntry) -> Option<u32> {
        self.all_to(fault).first().copied()
    }

    /// First the one that showed something of it. Then those in which its value differs, or else those that
    /// reach it, or else those that come closest in its function.
    pub fn all_to(&self, fault: &FaultEntry) -> Vec<u32> {
        let differing = fault.differs_in.as_deref().unwrap_or_default();
        let own = [differing, reaching(fault)];
        let tests = own.into_iter().find(|it| !it.is_empty()).or_else(|| {
            let near = self.reached.get(&holder(fault))?.iter();
            Some(reaching(
                near.min_by_key(|it| it.line.abs_diff(fault.line))?,
            ))
        });
        let is_hard_to_find = |test: u32| self.evidence.tests[test as usize].file.is_none();
        let tests = tests.unwrap_or_default().iter().copied();
        let tests =
            tests.sorted_by_key(|&test| (is_hard_to_find(test), self.breadth[test as usize]));
        let sighted = fault.sighting.iter().map(|it| it.test);
        sighted.chain(tests).unique().collect()
    }
}

fn holder(fault: &FaultEntry) -> (&str, Option<&str>) {
    (&fault.file, fault.function.as_deref())
}

fn reaching(fault: &FaultEntry) -> &[u32] {
    fault.reached_by.as_deref().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};

    #[test]
    fn it_is_the_narrowest_of_those_that_come_closest() {
        let at = |line: u32, tests: &[u32]| {
            fault(&line.to_string())
                .with(|it| (it.line, it.reached_by) = (line, Some(tests.into())))
        };
        let faults = [
            at(1, &[0, 1]),
            at(2, &[0, 1]).with(|it| it.differs_in = Some(vec![0])),
            at(8, &[0]),
            at(9, &[]),
            at(10, &[]).with(|it| it.function = Some("other".into())),
        ];
        let evidence = evidence(&["wide", "narrow"], faults);
        let nearest = NearestTests::of(&evidence);
        assert_eq!(
            Vec::from_iter(evidence.faults.iter().map(|it| nearest.to(it))),
            [Some(1), Some(0), Some(0), Some(0), None]
        );
    }
}
