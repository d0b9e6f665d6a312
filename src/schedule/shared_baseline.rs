//! The suite's runs with no fault, in a form that another checkout of the same sources can take up.

use super::suite_test::{SuiteTest, TestBaseline};
use crate::instrument::{Instrumentation, Placement, Probed};
use crate::model::{Fault, Outcome, Trial};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const RECORD_AGAIN: &str = "help: record it again with the options of this run, and with no filter";
const REASON: &str = "the shared baseline was built that way";

#[derive(Debug, Serialize, Deserialize)]
pub struct SharedBaseline {
    /// Whether each function and check had its probe.
    probes: Vec<bool>,
    /// Whether each constant was late. The first release left this out, and had none.
    #[serde(default)]
    constants: Vec<bool>,
    /// The first release left this out, and gave other ids.
    #[serde(default)]
    has_todays_ids: bool,
    /// Earlier releases left this out, and did not count the functions of proc macros.
    #[serde(default)]
    has_macros: bool,
    /// By the fault's id.
    faults: Vec<(String, Standing)>,
    /// Their marks are indexes into the probes, the faults and then the constants, since slots depend on which faults a run takes.
    tests: Vec<TestBaseline>,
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

impl SharedBaseline {
    pub(super) fn new(plan: &Instrumentation, tests: &[SuiteTest]) -> SharedBaseline {
        let standing = |placement: &Placement| match placement {
            Placement::Guard(_) => Standing::Guard,
            Placement::Copies(_) => Standing::Copies,
            _ => outcome_of(placement).map_or(Standing::Rebuild, Standing::Settled),
        };
        let (constants, probes) = probes_of(plan, true);
        let slot = |it: &Probed| plan.probes.slot(*it);
        let are_on = |probed: &[Probed]| probed.iter().map(|&it| plan.probes.is_on(it)).collect();
        let faults = (0..plan.faults.len()).map(|it| plan.slots.of(it));
        let slots = (probes.iter().map(slot).chain(faults)).chain(constants.iter().map(slot));
        let indexes: HashMap<u32, u32> = slots.zip(0..).collect();
        let index = |slot: u32| indexes.get(&slot).copied();
        let ids = plan.faults.iter().map(|fault| fault.id.clone());
        SharedBaseline {
            has_todays_ids: true,
            has_macros: true,
            probes: are_on(&probes),
            constants: are_on(&constants),
            faults: ids.zip(plan.placements.iter().map(standing)).collect(),
            tests: Vec::from_iter(
                tests
                    .iter()
                    .map(|it| it.stored_baseline().renumbered(index)),
            ),
        }
    }

    fn id_of<'a>(&self, fault: &'a Fault) -> &'a String {
        let former = fault.former_id.as_ref().filter(|_| !self.has_todays_ids);
        former.map_or(&fault.id, |it| &it.id)
    }

    /// Takes from a plan every guard and probe that the baseline's build did not have.
    pub fn constrain(&self, plan: &mut Instrumentation) -> Result<()> {
        let (constants, probes) = probes_of(plan, self.has_macros);
        ensure!(
            self.probes.len() == probes.len(),
            "the baseline is of other functions\n{RECORD_AGAIN}"
        );
        let were_late = self.constants.iter().chain(std::iter::repeat(&false));
        let probes =
            (probes.into_iter().zip(&self.probes)).chain(constants.into_iter().zip(were_late));
        let mut off =
            Vec::from_iter(probes.filter_map(|(probed, is_on)| (!is_on).then_some(probed)));
        off.extend((plan.probes.all()).filter(|it| !self.has_macros && is_in_macro(plan, it)));
        plan.leave_alone(&off, REASON);
        let standings: HashMap<_, _> = self.faults.iter().map(|(id, it)| (id, it)).collect();
        for (index, fault) in plan.faults.iter().enumerate() {
            let lacks = || {
                format!(
                    "the baseline lacks the fault `{}`\n{RECORD_AGAIN}",
                    fault.name
                )
            };
            let placement = &mut plan.placements[index];
            match standings.get(self.id_of(fault)).with_context(lacks)? {
                Standing::Copies if matches!(placement, Placement::Guard(_)) => {
                    plan.escalate(index, REASON);
                }
                Standing::Guard | Standing::Copies => {}
                Standing::Rebuild => *placement = Placement::Rebuild(REASON),
                Standing::Settled(Outcome::Unviable(error)) => {
                    *placement = Placement::Rejected(error.clone());
                }
                Standing::Settled(_) => *placement = Placement::Unchanged,
            }
        }
        Ok(())
    }

    /// Gives `tests` what running them with no fault would show.
    pub(super) fn apply(&self, plan: &Instrumentation, tests: &mut [SuiteTest]) -> Result<()> {
        let taken = plan.faults.iter().enumerate();
        let taken: HashMap<_, _> = taken
            .map(|(at, it)| (self.id_of(it), plan.slots.of(at)))
            .collect();
        let (constants, probes) = probes_of(plan, self.has_macros);
        let slot = |it: Probed| plan.probes.is_on(it).then(|| plan.probes.slot(it));
        let slots: Vec<Option<u32>> = (probes.into_iter().map(slot))
            .chain(self.faults.iter().map(|(id, _)| taken.get(id).copied()))
            .chain(constants.into_iter().map(slot))
            .collect();
        let by_key: HashMap<_, _> = self.tests.iter().map(|it| (&it.key, it)).collect();
        for test in tests {
            let name = &test.test.name;
            let lacks = || format!("the baseline lacks the test `{name}`\n{RECORD_AGAIN}");
            let baseline = (*by_key.get(&test.test.key()).with_context(lacks)?).clone();
            test.set_baseline(baseline.renumbered(|index| *slots.get(index as usize)?));
        }
        Ok(())
    }
}

/// Those of constants, and all others.
fn probes_of(plan: &Instrumentation, has_macros: bool) -> (Vec<Probed>, Vec<Probed>) {
    let probes = (plan.probes.all()).filter(|it| has_macros || !is_in_macro(plan, it));
    probes.partition(|probed| {
        matches!(probed, Probed::Function(it) if plan.survey.function(*it).1.constant.is_some())
    })
}

fn is_in_macro(plan: &Instrumentation, probed: &Probed) -> bool {
    matches!(probed, Probed::Function(it) if plan.survey.function(*it).0.is_in_macro)
}

/// The outcome of a fault that needs no test.
pub fn outcome_of(placement: &Placement) -> Option<Outcome> {
    match placement {
        Placement::Rejected(error) => Some(Outcome::Unviable(error.clone())),
        Placement::Unchanged => Some(Outcome::Ran(Trial {
            complete: true,
            ..Default::default()
        })),
        Placement::Guard(_) | Placement::Copies(_) | Placement::Rebuild(_) => None,
    }
}
