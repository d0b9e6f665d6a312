//! Which tests marked each slot with no fault on, and so which must face a switched fault.

use super::sighting;
use super::suite_test::SuiteTest;
use crate::instrument::{Instrumentation, Placement, Probed};
use crate::model::{Cell, Form, Trial};
use crate::runtime::layout::{DIFFERS, UNSEEN};
use std::collections::BTreeSet;

pub struct Reach<'a> {
    plan: &'a Instrumentation<'a>,
    tests: &'a [SuiteTest],
    by_slot: Vec<Vec<(u32, u8)>>,
    /// The tests that read the text of any source.
    readers: Vec<&'a SuiteTest>,
}

impl<'a> Reach<'a> {
    pub fn new(plan: &'a Instrumentation<'a>, tests: &'a [SuiteTest]) -> Reach<'a> {
        let mut by_slot = vec![Vec::new(); plan.slots.count() as usize];
        for test in tests {
            for &(slot, bits) in &test.settled().marks {
                by_slot[slot as usize].push((test.id as u32, bits));
            }
        }
        let reads = |test: &&SuiteTest| !test.settled().read_sources.is_empty();
        Reach {
            plan,
            tests,
            by_slot,
            readers: tests.iter().filter(reads).collect(),
        }
    }

    fn at(&self, slot: u32) -> impl Iterator<Item = (u32, u8)> {
        self.by_slot[slot as usize].iter().copied()
    }

    fn entry(&self, function: usize) -> u32 {
        self.plan.probes.slot(Probed::Function(function))
    }

    pub fn trial(&self, fault: usize, cells: Vec<Cell>, complete: bool) -> Trial {
        let failing = cells
            .iter()
            .filter(|cell| cell.failure.is_some())
            .map(|cell| cell.test);
        let reached_by: BTreeSet<u32> = self.reached_by(fault).chain(failing).collect();
        let (slot, survives) = (
            self.plan.slots.of(fault),
            cells.iter().all(|it| it.failure.is_none()),
        );
        let sighting = || sighting::of_survivor(self.tests, slot, self.at(slot), &cells);
        Trial {
            sighting: survives.then(sighting).flatten(),
            reached_by: Some(Vec::from_iter(reached_by)),
            differs_in: self.differs_in(fault),
            cells,
            complete,
        }
    }

    pub fn reached_by(&self, fault: usize) -> impl Iterator<Item = u32> {
        let slots = self.plan.slots_that_show(fault);
        slots
            .into_iter()
            .flat_map(|slot| self.at(slot).map(|(test, _)| test))
    }

    pub fn tests_to_run(&self, fault: usize) -> Vec<u32> {
        let edits = &self.plan.faults[fault].edits;
        let reads_it = |test: &&&SuiteTest| {
            (edits.iter()).any(|it| test.settled().read_sources.contains(&it.file))
        };
        let readers = self.readers.iter().filter(reads_it).map(|it| it.id as u32);
        let tests = readers.chain(self.may_run_otherwise(fault));
        Vec::from_iter(tests.collect::<BTreeSet<u32>>())
    }

    /// A run with no fault in which a guard changed nothing is also a run with its fault, and it passed.
    /// That holds for a test that varies too, which has had more such runs than a cell would add.
    fn may_run_otherwise(&self, fault: usize) -> Vec<u32> {
        let Placement::Guard(guard) = &self.plan.placements[fault] else {
            // A copy may type or capture something otherwise, even on paths that miss the edit.
            let functions = self.plan.functions_of(fault).into_iter();
            let entering = functions.flat_map(|function| self.at(self.entry(function)));
            return entering.map(|(test, _)| test).collect();
        };
        let is_provable = guard.shape.proves_sameness();
        self.at(self.plan.slots.of(fault))
            .filter(|(_, bits)| !is_provable || bits & (DIFFERS | UNSEEN) != 0)
            .map(|(test, _)| test)
            .collect()
    }

    fn differs_in(&self, fault: usize) -> Option<Vec<u32>> {
        let marks = || self.at(self.plan.slots.of(fault));
        let is_observed =
            matches!(self.plan.placements[fault], Placement::Guard(_)) && marks().next().is_some();
        // Another literal is another value wherever it is used.
        let is_literal = self.plan.faults[fault].form == Form::Literal;
        let differs = |bits: u8| is_literal || bits & DIFFERS != 0;
        let is_known = is_observed && marks().all(|(_, bits)| differs(bits) || bits & UNSEEN == 0);
        is_known.then(|| marks().filter(|it| differs(it.1)).map(|it| it.0).collect())
    }
}
