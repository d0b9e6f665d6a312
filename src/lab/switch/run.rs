//! Runs each switched fault against the tests that reach it.

use super::placement::{Placement, Shape};
use super::plan::Plan;
use crate::lab::baseline::Profile;
use crate::lab::bench::{Bench, Setup};
use crate::lab::build::Launch;
use crate::lab::cells::{Limits, Worker};
use crate::lab::runtime::layout::{DIFFERS, FATAL_CANARY, UNSEEN};
use crate::lab::trial::{Explained, Hearing};
use crate::model::{Engine, Outcome, Stop, Trial};
use anyhow::Result;
use std::collections::HashSet;

/// `compiled` holds the witnesses that the build left behind.
pub fn judge(
    bench: &Bench,
    plan: &Plan,
    profiles: &[Profile],
    explained: &Explained,
    compiled: &HashSet<String>,
) -> Result<()> {
    let job = bench.job;
    let is_switched = |fault: &usize| {
        matches!(
            plan.placements[*fault],
            Placement::Guard(_) | Placement::Copies(_)
        )
    };
    let faults: Vec<usize> = (0..job.faults.len()).filter(is_switched).collect();
    let reach = Reach::new(plan, profiles);
    let launches: Vec<Option<Launch>> = profiles
        .iter()
        .map(|profile| Some(profile.launch.clone()))
        .collect();
    bench
        .pool
        .with_a_worker(|worker| prove_the_instrument(bench, worker, plan, profiles))?;
    let judge_one = |worker: &mut Worker, &fault: &usize| {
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
            launches: &launches,
            explained,
            fault: job.faults[fault],
            active: plan.slot(fault),
            known: &known,
        };
        let (cells, complete) = hearing.run_all(worker, &reach.tests_to_run(fault))?;
        let mut trial = Trial {
            reached_by: None,
            differs_in: reach.differs_in(fault),
            cells,
            complete,
        };
        let mut reached_by: Vec<u32> = reach
            .reached_by(fault)
            .chain(trial.failures().map(|(test, _)| test))
            .collect();
        reached_by.sort_unstable();
        reached_by.dedup();
        trial.reached_by = Some(reached_by);
        job.record(fault, Engine::Switch, Outcome::Ran(trial))
    };
    bench.pool.each(&faults, judge_one).map(drop)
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
    candidates.sort_by_key(|profile| profile.usual.time);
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
        Some(profile) => Err(Stop::Bug(format!(
            "the built-in faults were misjudged, as by `{}`",
            profile.test.name
        ))
        .into()),
    }
}

/// Which tests marked each slot with no fault on.
struct Reach<'a> {
    plan: &'a Plan<'a>,
    profiles: &'a [Profile],
    by_slot: Vec<Vec<(u32, u8)>>,
}

impl<'a> Reach<'a> {
    fn new(plan: &'a Plan<'a>, profiles: &'a [Profile]) -> Reach<'a> {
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

    fn tests_to_run(&self, fault: usize) -> Vec<u32> {
        let entering = self
            .plan
            .functions_of(fault)
            .into_iter()
            .flat_map(|function| self.at(function as u32))
            .map(|(test, _)| test);
        let mut tests: Vec<u32> = match &self.plan.placements[fault] {
            Placement::Guard(guard) => {
                // Only an operator on primitives provably does nothing else when its value is the same.
                let is_provable = matches!(guard.shape, Shape::Operator { .. });
                let may_differ = |&(test, bits): &(u32, u8)| {
                    !is_provable
                        || bits & (DIFFERS | UNSEEN) != 0
                        || self.profiles[test as usize].varies
                };
                let reaching = self
                    .at(self.plan.slot(fault))
                    .filter(may_differ)
                    .map(|(test, _)| test);
                reaching
                    .chain(entering.filter(|&test| self.profiles[test as usize].reach_varies))
                    .collect()
            }
            // A copy may type or capture something otherwise, even on paths that miss the edit.
            _ => entering.collect(),
        };
        tests.sort_unstable();
        tests.dedup();
        tests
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
