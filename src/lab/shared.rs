//! The suite's runs with no fault, in a form that another checkout of the same sources can take up.

use super::baseline::Profile;
use super::bench::Bench;
use super::build::{Launch, Selector};
use super::cells::Usual;
use super::switch::{Placement, Plan};
use crate::model::{Outcome, Test};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const RECORD_AGAIN: &str = "help: record it again with the options of this run, and with no filter";

#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    /// Whether each function and check had its probe.
    probes: Vec<bool>,
    /// With their ids.
    faults: Vec<(String, Standing)>,
    /// Their marks are indexes into the probes and then the faults, since slots depend on which faults a run takes.
    tests: Vec<Measured>,
}

/// How a fault was built, which decides what its marks tell.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Standing {
    Guard,
    Copies,
    Rebuild,
    Settled(Outcome),
}

/// A [`Profile`] with no paths.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Measured {
    pub key: String,
    micros: u64,
    flaky: bool,
    alone: bool,
    outward: bool,
    shares_a_process: bool,
    memory: u64,
    system_temp: bool,
    steps: u64,
    stretch: u64,
    time: Duration,
    marks: Vec<(u32, u8)>,
    varies: bool,
    reach_varies: bool,
}

impl Baseline {
    pub(super) fn new(plan: &Plan, profiles: &[Profile]) -> Baseline {
        let standing = |placement: &Placement| match placement {
            Placement::Guard(_) => Standing::Guard,
            Placement::Copies(_) => Standing::Copies,
            Placement::Rebuild => Standing::Rebuild,
            Placement::Settled(outcome) => Standing::Settled(outcome.clone()),
        };
        let index = |slot: u32| {
            let fault = plan.fault_in(slot);
            fault.map_or(slot, |fault| plan.probes.slots() + fault as u32)
        };
        let ids = plan.job.faults.iter().map(|fault| fault.id.clone());
        Baseline {
            probes: [&plan.probes.functions[..], &plan.probes.checks].concat(),
            faults: ids.zip(plan.placements.iter().map(standing)).collect(),
            tests: profiles.iter().map(|it| Measured::of(it, index)).collect(),
        }
    }

    /// Takes from a plan every guard and probe that the baseline's build did not have.
    pub(super) fn constrain(&self, plan: &mut Plan) -> Result<()> {
        ensure!(
            self.probes.len() == plan.probes.slots() as usize,
            "the baseline is of other functions\n{RECORD_AGAIN}"
        );
        let off = (0..).zip(&self.probes).filter(|(_, is_on)| !**is_on);
        let off: Vec<_> = off
            .filter_map(|(slot, _)| plan.probes.unit_in(slot))
            .collect();
        plan.leave_alone(&off);
        let standings: HashMap<_, _> = self.faults.iter().map(|(id, it)| (id, it)).collect();
        for (index, fault) in plan.job.faults.iter().enumerate() {
            let standing = standings.get(&fault.id).with_context(|| {
                format!(
                    "the baseline lacks the fault `{}`\n{RECORD_AGAIN}",
                    fault.name
                )
            })?;
            match (standing, &plan.placements[index]) {
                (Standing::Copies, Placement::Guard(_)) => plan.escalate(index),
                (Standing::Guard | Standing::Copies, _) => {}
                (Standing::Rebuild, _) => plan.placements[index] = Placement::Rebuild,
                (Standing::Settled(outcome), _) => {
                    plan.placements[index] = Placement::Settled(outcome.clone());
                }
            }
        }
        Ok(())
    }

    /// What running `tests` with no fault would show.
    pub(super) fn profiles(
        &self,
        bench: &Bench,
        plan: &Plan,
        tests: &[(Test, Launch)],
    ) -> Result<Vec<Profile>> {
        let taken = plan.job.faults.iter().enumerate();
        let taken: HashMap<_, _> = taken
            .map(|(index, it)| (&it.id, plan.slot(index)))
            .collect();
        let is_on = |&slot: &u32| {
            plan.probes
                .unit_in(slot)
                .is_some_and(|it| plan.probes.is_on(it))
        };
        let slots: Vec<Option<u32>> = (0..plan.probes.slots())
            .map(|slot| Some(slot).filter(is_on))
            .chain(self.faults.iter().map(|(id, _)| taken.get(id).copied()))
            .collect();
        let by_key: HashMap<_, _> = self.tests.iter().map(|it| (&it.key, it)).collect();
        let profile = |(test, launch): &(Test, Launch)| {
            let measured = by_key.get(&test.key()).with_context(|| {
                format!(
                    "the baseline lacks the test `{}`\n{RECORD_AGAIN}",
                    test.name
                )
            })?;
            Ok(measured.fill(Profile::new(bench, test, launch), &slots))
        };
        tests.iter().map(profile).collect()
    }
}

impl Measured {
    /// `index` gives what stands for a slot.
    pub fn of(profile: &Profile, index: impl Fn(u32) -> u32) -> Measured {
        Measured {
            key: profile.test.key(),
            micros: profile.test.micros,
            flaky: profile.test.flaky,
            alone: profile.habits.alone.load(Relaxed),
            outward: profile.habits.outward.load(Relaxed),
            shares_a_process: matches!(
                profile.launch,
                Launch::Run {
                    selector: Selector::Among(_),
                    ..
                }
            ),
            memory: profile.memory,
            system_temp: profile.system_temp,
            steps: profile.usual.steps,
            stretch: profile.usual.stretch,
            time: profile.usual.time,
            marks: profile
                .marks
                .iter()
                .map(|&(slot, bits)| (index(slot), bits))
                .collect(),
            varies: profile.varies,
            reach_varies: profile.reach_varies,
        }
    }

    /// Whether each of its marks has a slot.
    pub fn fits(&self, slots: &[Option<u32>]) -> bool {
        self.marks
            .iter()
            .all(|&(index, _)| matches!(slots.get(index as usize), Some(Some(_))))
    }

    pub fn fill(&self, mut profile: Profile, slots: &[Option<u32>]) -> Profile {
        (profile.test.micros, profile.test.flaky) = (self.micros, self.flaky);
        profile.habits.alone.store(self.alone, Relaxed);
        profile.habits.outward.store(self.outward, Relaxed);
        if let Launch::Run { selector, .. } = &mut profile.launch
            && self.shares_a_process
        {
            *selector = Selector::Among(profile.test.name.clone());
        }
        let mark = |&(index, bits): &(u32, u8)| Some(((*slots.get(index as usize)?)?, bits));
        let mut marks: Vec<(u32, u8)> = self.marks.iter().filter_map(mark).collect();
        marks.sort_unstable();
        Profile {
            memory: self.memory,
            system_temp: self.system_temp,
            usual: Usual {
                steps: self.steps,
                stretch: self.stretch,
                time: self.time,
            },
            marks,
            varies: self.varies,
            reach_varies: self.reach_varies,
            ..profile
        }
    }
}
