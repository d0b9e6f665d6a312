//! Runs each switched fault against the tests that reach it.

use super::optimise::{SlowTests, may_be_optimised};
use super::prepare::Prepared;
use crate::instrument::Plan;
use crate::instrument::{Placement, Shape};
use crate::lab::Known;
use crate::lab::baseline::Profile;
use crate::lab::bench::{Bench, Setup};
use crate::lab::build::Launch;
use crate::lab::cells::{Limits, Worker};
use crate::lab::trial::{Explained, Hearing};
use crate::lab::workshop::Workshop;
use crate::model::{Cell, Engine, Outcome, Stop, Trial};
use crate::runtime::layout::{DIFFERS, FATAL_CANARY, NONE, UNSEEN};
use anyhow::Result;
use std::collections::{BTreeSet, HashSet};

/// `compiled` holds the witnesses that the build left behind.
pub fn judge(
    workshop: &mut Workshop,
    plan: &Plan,
    prepared: &Prepared,
    explained: &Explained,
    compiled: &HashSet<String>,
) -> Result<()> {
    let (job, profiles) = (workshop.job, &prepared.profiles);
    let reach = Reach::new(plan, profiles);
    let judge_all = |workshop: &Workshop, faults: &[usize], launches: &[Option<Launch>]| {
        let bench = &workshop.bench(plan, &prepared.sources, prepared.flavour)?;
        bench
            .pool
            .with_a_worker(|worker| prove_the_instrument(bench, worker, plan, profiles))?;
        bench.pool.each(faults, |worker, &fault| {
            let Some(known) = job.still_to_judge(fault, explained)? else {
                return Ok(());
            };
            if plan
                .witness(fault)
                .is_some_and(|witness| !compiled.contains(&witness))
            {
                return job.record(fault, Engine::Switch, Outcome::NotCompiled);
            }
            let hearing = Hearing {
                bench,
                profiles,
                launches,
                explained,
                fault: job.faults[fault],
                active: plan.slot(fault),
                known: &known,
                unseen: &[],
            };
            let (cells, complete) = hearing.run_all(worker, &reach.tests_to_run(fault))?;
            job.record(
                fault,
                Engine::Switch,
                Outcome::Ran(reach.trial(fault, cells, complete)),
            )
        })
    };
    let is_switched = |fault: &usize| {
        matches!(
            plan.placements[*fault],
            Placement::Guard(_) | Placement::Copies(_)
        )
    };
    let (others, exact): (Vec<usize>, Vec<usize>) = (0..job.faults.len())
        .filter(is_switched)
        .partition(|&fault| may_be_optimised(job.faults[fault]));
    let mut launches = Vec::from_iter(profiles.iter().map(|it| Some(it.launch.clone())));
    let slow_tests = SlowTests::find(workshop, prepared, &reach.cells_to_run(&others));
    if !slow_tests.are_worth_a_build() {
        return judge_all(workshop, &[exact, others].concat(), &launches).map(drop);
    }
    if !exact.is_empty() {
        judge_all(workshop, &exact, &launches)?;
    }
    for (test, launch) in slow_tests.optimise(workshop, plan, prepared)? {
        launches[test] = Some(launch);
    }
    judge_all(workshop, &others, &launches).map(drop)
}

/// One built-in fault must be killed and one must survive, or no verdict can be trusted.
fn prove_the_instrument(
    bench: &Bench,
    worker: &mut Worker,
    plan: &Plan,
    profiles: &[Profile],
) -> Result<()> {
    // A test function's own probe is the first thing that its process meets.
    let is_simple = |profile: &&Profile| {
        let enters = profile
            .test
            .functions
            .as_ref()
            .is_some_and(|functions| !functions.is_empty());
        enters
            && !profile.varies
            && !profile.shares_state()
            && matches!(
                profile.launch,
                Launch::Run {
                    must_fail: false,
                    ..
                }
            )
    };
    let mut candidates: Vec<&Profile> = profiles.iter().filter(is_simple).collect();
    candidates.sort_by_key(|profile| (profile.is_earlier, profile.usual.time));
    let limits = Limits::of_baseline(bench.job.options.timeout);
    let mut fails = |profile: &Profile, active: u32| -> Result<bool> {
        Ok(bench
            .run(worker, profile, &profile.launch, Setup::new(active, limits))?
            .failure
            .is_some())
    };
    // A test may run the code only in a child process whose end it does not look at.
    for profile in &candidates {
        if fails(profile, FATAL_CANARY)? && !fails(profile, plan.slot_count())? {
            return Ok(());
        }
    }
    match candidates.first() {
        None => Ok(()),
        Some(profile) if profile.is_earlier && fails(profile, NONE)? => {
            Err(Stop::Baseline(format!(
                "`{}` fails before any fault is applied\nhelp: reproduce it with `{}`",
                profile.test.name,
                profile.reproduction(&bench.job.project.cargo_arguments)
            ))
            .into())
        }
        Some(profile) => Err(Stop::Bug(format!(
            "the built-in faults were misjudged, as by `{}`",
            profile.test.name
        ))
        .into()),
    }
}

/// Which tests marked each slot with no fault on.
pub struct Reach<'a> {
    plan: &'a Plan<'a>,
    profiles: &'a [Profile],
    by_slot: Vec<Vec<(u32, u8)>>,
}

impl<'a> Reach<'a> {
    pub fn new(plan: &'a Plan<'a>, profiles: &'a [Profile]) -> Reach<'a> {
        let mut by_slot = vec![Vec::new(); plan.slot_count() as usize];
        for (profile, test) in profiles.iter().zip(0..) {
            profile
                .marks
                .iter()
                .for_each(|&(slot, bits)| by_slot[slot as usize].push((test, bits)));
        }
        Reach {
            plan,
            profiles,
            by_slot,
        }
    }

    fn at(&self, slot: u32) -> impl Iterator<Item = (u32, u8)> {
        self.by_slot[slot as usize].iter().copied()
    }

    fn trial(&self, fault: usize, cells: Vec<Cell>, complete: bool) -> Trial {
        let failing = cells
            .iter()
            .filter(|cell| cell.failure.is_some())
            .map(|cell| cell.test);
        let reached_by: BTreeSet<u32> = self.reached_by(fault).chain(failing).collect();
        Trial {
            reached_by: Some(Vec::from_iter(reached_by)),
            differs_in: self.differs_in(fault),
            cells,
            complete,
        }
    }

    /// For each test, how many of these faults it has yet to face.
    fn cells_to_run(&self, faults: &[usize]) -> Vec<u32> {
        let job = self.plan.job;
        let mut cells = vec![0; self.profiles.len()];
        for &fault in faults {
            if let Known::Cells(known) = job.ledger.known(job.faults[fault]) {
                let is_new =
                    |test: &u32| known.binary_search_by_key(test, |cell| cell.test).is_err();
                self.tests_to_run(fault)
                    .into_iter()
                    .filter(is_new)
                    .for_each(|test| cells[test as usize] += 1);
            }
        }
        cells
    }

    fn reached_by(&self, fault: usize) -> impl Iterator<Item = u32> {
        let own = self.plan.slot(fault);
        let slots = match &self.plan.placements[fault] {
            Placement::Copies(copies) => copies
                .iter()
                .map(|copy| copy.probe.map_or(copy.function as u32, |_| own))
                .collect(),
            _ => vec![own],
        };
        slots
            .into_iter()
            .flat_map(|slot| self.at(slot).map(|(test, _)| test))
    }

    /// A run with no fault in which a guard changed nothing is also a run with its fault, and it passed.
    /// That holds for a test that varies too, which has had more such runs than a cell would add.
    pub fn tests_to_run(&self, fault: usize) -> Vec<u32> {
        let Placement::Guard(guard) = &self.plan.placements[fault] else {
            // A copy may type or capture something otherwise, even on paths that miss the edit.
            let functions = self.plan.functions_of(fault).into_iter();
            let entering = functions.flat_map(|function| self.at(function as u32));
            return Vec::from_iter(entering.map(|(test, _)| test).collect::<BTreeSet<u32>>());
        };
        // Only an operator on primitives provably does nothing else when its value is the same.
        let is_provable = matches!(guard.shape, Shape::Operator { .. });
        self.at(self.plan.slot(fault))
            .filter(|(_, bits)| !is_provable || bits & (DIFFERS | UNSEEN) != 0)
            .map(|(test, _)| test)
            .collect()
    }

    fn differs_in(&self, fault: usize) -> Option<Vec<u32>> {
        let marks = || self.at(self.plan.slot(fault));
        let is_observed =
            matches!(self.plan.placements[fault], Placement::Guard(_)) && marks().next().is_some();
        let is_known =
            is_observed && marks().all(|(_, bits)| bits & DIFFERS != 0 || bits & UNSEEN == 0);
        is_known.then(|| {
            marks()
                .filter(|(_, bits)| bits & DIFFERS != 0)
                .map(|(test, _)| test)
                .collect()
        })
    }
}
