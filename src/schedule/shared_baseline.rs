//! The suite's runs with no fault, in a form that another checkout of the same sources can take up.

use super::build::BuildConfig;
use super::suite_test::{SuiteTest, TestBaseline};
use crate::instrument::{Instrumentation, Placement, Probed};
use crate::model::{CATALOGUE, Fault, Outcome, Trial};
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
    /// Earlier releases left this out, and knew neither later faults nor the functions in macros' rules.
    #[serde(default)]
    catalogue: u32,
    /// Whether each branch had its probe.
    #[serde(default)]
    branches: Vec<bool>,
    /// A test counts on its cargo having all to do.
    #[serde(default)]
    pub(super) drops_nested_builds: bool,
    /// By the fault's id.
    faults: Vec<(String, Standing)>,
    /// Their marks are indexes into the probes, the faults, the constants and then the branches, since slots depend on which faults a run takes.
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
    pub(super) fn new(
        plan: &Instrumentation,
        config: &BuildConfig,
        tests: &[SuiteTest],
    ) -> SharedBaseline {
        let standing = |placement: &Placement| match placement {
            Placement::Guard(_) => Standing::Guard,
            Placement::Copies(_) => Standing::Copies,
            _ => outcome_of(placement).map_or(Standing::Rebuild, Standing::Settled),
        };
        let (constants, probes) = probes_of(plan, |_| true);
        let slot = |it: &Probed| plan.probes.slot(*it);
        let are_on = |probed: &[Probed]| probed.iter().map(|&it| plan.probes.is_on(it)).collect();
        let faults = (0..plan.faults.len()).map(|it| plan.slots.of(it));
        let slots = (probes.iter().map(slot).chain(faults)).chain(constants.iter().map(slot));
        let slots = slots.chain(branches_of(plan).map(|it| slot(&it)));
        let indexes: HashMap<u32, u32> = slots.zip(0..).collect();
        let index = |slot: u32| indexes.get(&slot).copied();
        let ids = plan.faults.iter().map(|fault| fault.id.clone());
        SharedBaseline {
            has_todays_ids: true,
            has_macros: true,
            drops_nested_builds: !config.keeps_nested_builds,
            catalogue: CATALOGUE,
            branches: plan.probes.branches.clone(),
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

    /// Whether its build could have had a probe.
    fn knew(&self, plan: &Instrumentation, probed: Probed) -> bool {
        match probed {
            Probed::Function(function) => {
                let (file, function) = plan.survey.function(function);
                let is_macro_code = function.facts.is_some() || function.fragment.is_some();
                (self.has_macros || !file.is_in_macro) && (self.catalogue > 1 || !is_macro_code)
            }
            Probed::Check(_) => true,
            Probed::Branch(branch) => self.branches.get(branch) == Some(&true),
        }
    }

    /// Takes from a plan every guard and probe that the baseline's build did not have.
    pub fn constrain(&self, plan: &mut Instrumentation) -> Result<()> {
        let (constants, probes) = probes_of(plan, |it| self.knew(plan, it));
        ensure!(
            self.probes.len() == probes.len(),
            "the baseline is of other functions\n{RECORD_AGAIN}"
        );
        let were_late = self.constants.iter().chain(std::iter::repeat(&false));
        let probes =
            (probes.into_iter().zip(&self.probes)).chain(constants.into_iter().zip(were_late));
        let mut off =
            Vec::from_iter(probes.filter_map(|(probed, is_on)| (!is_on).then_some(probed)));
        off.extend(plan.probes.all().filter(|&it| !self.knew(plan, it)));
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
            let later = (fault.catalogue > self.catalogue.max(1)).then_some(&&Standing::Rebuild);
            match standings
                .get(self.id_of(fault))
                .or(later)
                .with_context(lacks)?
            {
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
        let (constants, probes) = probes_of(plan, |it| self.knew(plan, it));
        let slot = |it: Probed| plan.probes.is_on(it).then(|| plan.probes.slot(it));
        let slots: Vec<Option<u32>> = (probes.into_iter().map(slot))
            .chain(self.faults.iter().map(|(id, _)| taken.get(id).copied()))
            .chain(constants.into_iter().chain(branches_of(plan)).map(slot))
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

/// Those of constants, and those of other functions and of checks.
fn probes_of(
    plan: &Instrumentation,
    is_known: impl Fn(Probed) -> bool,
) -> (Vec<Probed>, Vec<Probed>) {
    let probes = (plan.probes.all()).filter(|&it| !matches!(it, Probed::Branch(_)) && is_known(it));
    probes.partition(|probed| {
        matches!(probed, Probed::Function(it) if plan.survey.function(*it).1.constant.is_some())
    })
}

fn branches_of(plan: &Instrumentation) -> impl Iterator<Item = Probed> {
    (0..plan.probes.branches.len()).map(Probed::Branch)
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
