//! The last run's baseline, which stands for the tests that an edit cannot have reached.
//!
//! Such a test is not run at all. If it turns out to have a cell to run, the baseline is taken anew.

use super::baseline::Profile;
use super::bench::Bench;
use super::build::{DOC, Launch, Selector};
use super::shared::Measured;
use super::switch::{Placement, Plan, Reach};
use super::{Known, Untouched};
use crate::model::{Cell, Test};
use crate::project::sealed;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const FORMAT: &str = "2";

#[derive(Serialize, Deserialize)]
struct Stored {
    keys: Keys,
    /// Their marks are by slot.
    tests: Vec<Measured>,
    /// Each with whether it is ignored.
    doctests: Vec<(Test, bool)>,
}

#[derive(Serialize, Deserialize)]
struct Keys {
    /// Of each slot that is in use. That of a function covers its text, and all guards and copies in it.
    by_slot: Vec<Option<String>>,
    /// Of the functions and checks that have no probe.
    unwatched: Vec<String>,
}

pub struct Earlier {
    stored: Stored,
    untouched: Untouched,
}

/// What of an earlier baseline holds for one build.
#[derive(Default)]
pub struct StillKnown<'a> {
    /// By the test's key.
    tests: HashMap<&'a str, &'a Measured>,
    /// Today's slot for each earlier one.
    slots: Vec<Option<u32>>,
    /// Present if none of them need be compiled.
    pub doctests: Option<Vec<(Test, Option<Launch>)>>,
}

impl Earlier {
    pub fn recall(plan: &Plan) -> Option<Earlier> {
        let job = plan.job;
        let notes = job
            .ledger
            .notes()
            .filter(|_| job.options.baseline.is_none())?;
        Some(Earlier {
            stored: sealed::read(&notes.baseline, FORMAT)?,
            untouched: job.ledger.untouched(),
        })
    }

    /// Tests that share anything can be told only from runs beside each other, so then nothing is kept.
    pub fn store(plan: &Plan, profiles: &[Profile], doctests: &[(Test, bool)]) -> Result<()> {
        let Some(notes) = plan
            .job
            .ledger
            .notes()
            .filter(|_| !profiles.iter().any(Profile::leaves_traces))
        else {
            return Ok(());
        };
        let is_steady = |profile: &&Profile| {
            let runs_alone = match &profile.launch {
                Launch::Run { selector, .. } => !matches!(selector, Selector::Among(_)),
                // All that such a doctest asks is whether it compiles, which no probe sees.
                Launch::Settled(_) => false,
                Launch::Unbuilt => true,
            };
            runs_alone && !profile.varies && !profile.test.flaky
        };
        let stored = Stored {
            keys: Keys::of(plan),
            tests: profiles
                .iter()
                .filter(is_steady)
                .map(|it| Measured::of(it, |slot| slot))
                .collect(),
            doctests: doctests.to_vec(),
        };
        sealed::write(&notes.baseline, FORMAT, &stored)
    }

    pub fn still_known(&self, plan: &Plan) -> StillKnown<'_> {
        let (stored, keys) = (&self.stored, Keys::of(plan));
        if keys.unwatched != stored.keys.unwatched {
            return StillKnown::default();
        }
        let (then, now) = (stored.keys.slots(), keys.slots());
        let slot_now = |key: &Option<String>| {
            let key = key.as_deref()?;
            then[key].and(*now.get(key)?)
        };
        let slots = Vec::from_iter(stored.keys.by_slot.iter().map(slot_now));
        let stands = |it: &&Measured| self.untouched.names.contains_key(&it.key) && it.fits(&slots);
        let tests: HashMap<_, _> = stored
            .tests
            .iter()
            .filter(stands)
            .map(|it| (&*it.key, it))
            .collect();
        let doctest = |(test, is_ignored): &(Test, bool)| {
            let key = test.key();
            let name = match is_ignored {
                true => &test.name,
                false => tests.get(&*key).and(self.untouched.names.get(&key))?,
            };
            let test = Test {
                name: name.clone(),
                ..test.clone()
            };
            Some((test, (!is_ignored).then_some(Launch::Unbuilt)))
        };
        let doctests = self
            .untouched
            .same_doctests
            .then(|| stored.doctests.iter().map(doctest).collect());
        StillKnown {
            doctests: doctests.flatten(),
            tests,
            slots,
        }
    }
}

impl StillKnown<'_> {
    pub fn profile(&self, bench: &Bench, test: &Test, launch: &Launch) -> Option<Profile> {
        let measured = self.tests.get(&*test.key())?;
        // A doctest that was compiled after all has shown whether it still compiles.
        if matches!(launch, Launch::Settled(_)) {
            return None;
        }
        Some(Profile {
            is_earlier: true,
            ..measured.fill(Profile::new(bench, test, launch), &self.slots)
        })
    }
}

impl Keys {
    fn of(plan: &Plan) -> Keys {
        let mut by_slot = vec![None; plan.slot_count() as usize];
        let mut unwatched = Vec::new();
        for (unit, slot) in (0..).map_while(|slot| Some((plan.probes.unit_in(slot)?, slot))) {
            match plan.probes.is_on(unit) {
                true => by_slot[slot as usize] = Some(plan.unit_key(unit)),
                false => unwatched.push(plan.unit_key(unit)),
            }
        }
        for (fault, placement) in plan.placements.iter().enumerate() {
            let key = format!(
                "{}{}",
                plan.fault_key(fault),
                matches!(placement, Placement::Guard(_))
            );
            for function in plan.functions_of(fault) {
                if let Some(own) = &mut by_slot[function] {
                    *own = blake3::hash(format!("{own}{key}").as_bytes()).to_string();
                }
            }
            by_slot[plan.slot(fault) as usize] = Some(key);
        }
        Keys { by_slot, unwatched }
    }

    /// `None` for a key that twins share.
    fn slots(&self) -> HashMap<&str, Option<u32>> {
        let mut slots = HashMap::new();
        for (key, slot) in self.by_slot.iter().zip(0..) {
            if let Some(key) = key {
                slots
                    .entry(&**key)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(slot));
            }
        }
        slots
    }
}

/// Whether a test that was not run would have to be. The ledger must have the suite.
pub fn is_needed(plan: &Plan, profiles: &[Profile]) -> bool {
    if !profiles.iter().any(|it| it.is_earlier) {
        return false;
    }
    let (job, reach) = (plan.job, Reach::new(plan, profiles));
    let was_not_run = |test: &u32| profiles[*test as usize].is_earlier;

    let needs_one = |(fault, placement): (usize, &Placement)| {
        let mut tests = match placement {
            Placement::Settled(_) => return false,
            Placement::Rebuild => (0..profiles.len() as u32).collect(),
            Placement::Guard(_) | Placement::Copies(_) => reach.tests_to_run(fault),
        };
        let Known::Cells(known) = job.ledger.known(job.faults[fault]) else {
            return false;
        };
        if job.stops_at_first_kill(job.faults[fault]) {
            // The order in which the engines take them.
            tests.sort_by_key(|&test| {
                let Profile {
                    test: about, usual, ..
                } = &profiles[test as usize];
                let is_late = matches!(placement, Placement::Rebuild) && about.target_kind == DOC;
                (is_late, usual.steps, test)
            });
            let kills = |test: &u32| {
                known
                    .iter()
                    .any(|cell| cell.test == *test && cell.is_sure_kill())
            };
            tests.truncate(tests.iter().position(kills).unwrap_or(tests.len()));
        }
        tests
            .into_iter()
            .filter(was_not_run)
            .any(|test| !Cell::is_settled_in(&known, test))
    };
    plan.placements.iter().enumerate().any(needs_one)
}
